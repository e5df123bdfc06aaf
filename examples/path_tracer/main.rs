//! A small path tracer, with `glam`, traits and enums in the kernel.
//!
//! Usage: `path_tracer [FILE.png]`

mod scene;
#[path = "../support/mod.rs"]
mod support;

use std::error::Error;

use glam::Vec3A;
use rand::prelude::*;
use rand_xoshiro::Xoshiro128Plus;
use unisycl::prelude::*;

use self::scene::{Material, Object, Plane, Ray, Sphere, nearest_hit};

const WIDTH: usize = 480;
const HEIGHT: usize = 270;
const SAMPLES: u32 = 16;
const MAX_BOUNCES: u32 = 6;

/// Draws a band of the picture, whose first row is `top`.
#[sycl_kernel]
fn render(
    item: Item<2>,
    top: usize,
    spheres: &[Object<Sphere>],
    floor: Object<Plane>,
    pixel: &mut [u8; 3],
) {
    let (row, column) = (top + item.id()[0], item.id()[1]);
    let mut rng = Xoshiro128Plus::seed_from_u64((row * WIDTH + column) as u64);
    let sample = |_| {
        let x = (column as f32 + rng.random::<f32>() - WIDTH as f32 / 2.0) / HEIGHT as f32;
        let y = (HEIGHT as f32 / 2.0 - row as f32 - rng.random::<f32>()) / HEIGHT as f32;
        let ray = Ray {
            origin: Vec3A::new(0.0, 1.5, 6.0),
            direction: Vec3A::new(x, y - 0.15, -1.4).normalize(),
        };
        trace(ray, spheres, floor, &mut rng)
    };
    let light = (0..SAMPLES).map(sample).sum::<Vec3A>() / SAMPLES as f32;
    *pixel = light
        .to_array()
        .map(|channel| (255.0 * channel.powf(1.0 / 2.2)) as u8);
}

/// The light that arrives along a ray. Device code has no recursion, so the bounces are a loop.
fn trace(
    mut ray: Ray,
    spheres: &[Object<Sphere>],
    floor: Object<Plane>,
    rng: &mut impl Rng,
) -> Vec3A {
    let mut filter = Vec3A::ONE;
    for _ in 0..MAX_BOUNCES {
        let Some(hit) = nearest_hit(&[floor], ray, nearest_hit(spheres, ray, None)) else {
            let sky = Vec3A::ONE.lerp(Vec3A::new(0.3, 0.55, 1.0), ray.direction.y.abs().sqrt());
            return filter * sky;
        };
        let tint;
        (ray, tint) = hit.scatter(ray, rng);
        filter *= tint;
    }
    Vec3A::ZERO
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = support::output_path("path_tracer.png");
    let device = Device::select()?;
    let queue = Queue::new(&device)?;

    let ball = |x, z, radius, material| Object {
        shape: Sphere {
            centre: Vec3A::new(x, radius, z),
            radius,
        },
        material,
    };
    let gold = Material::Metal {
        colour: Vec3A::new(0.9, 0.7, 0.35),
        roughness: 0.08,
    };
    let spheres = queue.upload(&[
        ball(
            -2.1,
            -0.3,
            1.0,
            Material::Matte(Vec3A::new(0.75, 0.15, 0.12)),
        ),
        ball(0.0, 0.0, 1.0, Material::Glass { index: 1.5 }),
        ball(2.1, -0.3, 1.0, gold),
        ball(0.9, 1.6, 0.35, Material::Matte(Vec3A::new(0.1, 0.3, 0.7))),
    ])?;
    let floor = Object {
        shape: Plane { height: 0.0 },
        material: Material::Chequered,
    };

    let mut pixels = queue.zeroed(WIDTH * HEIGHT)?;
    support::draw_in_bands(HEIGHT, |rows| {
        let band = pixels.slice_mut(rows.start * WIDTH..rows.end * WIDTH)?;
        let arguments = (rows.start, &spheres, Value(floor), band);
        queue.parallel_for([rows.len(), WIDTH], arguments, render)
    })?;
    support::write_png(&path, WIDTH, &queue.download(&pixels)?)?;
    println!("wrote {}, computed on {}", path.display(), device.name());
    Ok(())
}
