//! Saves the examples' pictures.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The program's argument, or else `default`.
pub(crate) fn output_path(default: &str) -> PathBuf {
    env::args_os().nth(1).unwrap_or(default.into()).into()
}

pub(crate) fn write_png(
    path: &Path,
    width: usize,
    pixels: &[[u8; 3]],
) -> Result<(), Box<dyn Error>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, (pixels.len() / width) as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder
        .write_header()?
        .write_image_data(pixels.as_flattened())?;
    Ok(fs::write(path, bytes).map_err(|error| format!("{}: {error}", path.display()))?)
}
