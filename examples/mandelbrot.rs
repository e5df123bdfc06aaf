//! Draws the Mandelbrot set with a closure kernel.
//!
//! Usage: `mandelbrot [FILE.png]`

mod support;

use std::error::Error;

use unisycl::prelude::*;

const WIDTH: usize = 960;
const HEIGHT: usize = 720;
const MAX_STEPS: u32 = 200;

/// The steps that `z = z² + c` takes to escape, if it does. Helpers need no attribute.
fn escape_time(c_re: f32, c_im: f32) -> Option<u32> {
    let (mut re, mut im) = (0.0, 0.0);
    (0..MAX_STEPS).find(|_| {
        (re, im) = (re * re - im * im + c_re, 2.0 * re * im + c_im);
        re * re + im * im > 4.0
    })
}

fn colour(steps: u32) -> [u8; 3] {
    let t = (steps as f32 / MAX_STEPS as f32).sqrt();
    [t * t * 1.6, t * 1.1, t.sqrt() * (1.3 - t)].map(|channel| (255.0 * channel) as u8)
}

#[sycl_host]
fn main() -> Result<(), Box<dyn Error>> {
    let path = support::output_path("mandelbrot.png");
    let device = Device::select()?;
    let queue = Queue::new(&device)?;
    let mut pixels = queue.zeroed::<[u8; 3]>(WIDTH * HEIGHT)?;

    let step = 3.2 / WIDTH as f32;
    support::draw_in_bands(HEIGHT, |rows| {
        let top = rows.start;
        queue.parallel_for(
            [rows.len(), WIDTH],
            (pixels.slice_mut(top * WIDTH..rows.end * WIDTH)?,),
            #[sycl_kernel]
            move |item, pixel| {
                let [row, column] = item.id();
                let steps =
                    escape_time(column as f32 * step - 2.2, (top + row) as f32 * step - 1.2);
                *pixel = steps.map_or([0; 3], colour);
            },
        )
    })?;

    support::write_png(&path, WIDTH, &queue.download(&pixels)?)?;
    println!("wrote {}, computed on {}", path.display(), device.name());
    Ok(())
}
