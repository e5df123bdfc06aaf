//! Turns each row of a matrix into probabilities. A work-group takes one row, of any length, and its
//! items agree on the row's maximum and sum with two group reductions.

use unisycl::prelude::*;

const GROUP_SIZE: usize = 128;

#[sycl_kernel(work_group_size = GROUP_SIZE)]
fn softmax(item: NdItem, scores: View<f32, 2>, probabilities: View<Shared<f32>, 2>) {
    let (group, row) = (item.group(), item.group_id());
    let (scores, probabilities) = (scores.row(row), probabilities.row(row));
    // Neighbouring items take neighbouring columns, which a GPU fetches together.
    let own_columns = || (item.local_id()..scores.len()).step_by(GROUP_SIZE);

    // With the maximum subtracted, no exponential overflows.
    let own_max = own_columns().fold(f32::NEG_INFINITY, |max, column| max.max(scores[column]));
    let max = group.reduce(own_max, f32::max);
    let weight = |column: usize| (scores[column] - max).exp();

    let sum: f32 = group.reduce(own_columns().map(weight).sum(), |a, b| a + b);
    for column in own_columns() {
        probabilities[column].set(weight(column) / sum);
    }
}

fn main() -> unisycl::Result<()> {
    let shape @ [rows, columns] = [40, 1000];
    let scores = Vec::from_iter((0..rows * columns).map(|i| 100.0 + 5.0 * (i as f32).sin()));

    let device = Device::select()?;
    let queue = Queue::new(&device)?;
    let (input, mut output) = (queue.upload(&scores)?, queue.zeroed(scores.len())?);
    queue.parallel_for(
        NdRange::new(rows * GROUP_SIZE, GROUP_SIZE),
        (input.view(shape)?, output.view_mut(shape)?.shared()),
        softmax,
    )?;

    let probabilities = queue.download(&output)?;
    for (scores, probabilities) in scores.chunks(columns).zip(probabilities.chunks(columns)) {
        let weights = scores.iter().map(|&score| f64::from(score).exp());
        let sum: f64 = weights.clone().sum();
        for (weight, &actual) in weights.zip(probabilities) {
            let expected = weight / sum;
            let error = (f64::from(actual) / expected - 1.0).abs();
            assert!(error < 1e-5, "{actual} is not {expected}");
        }
    }
    println!("{rows} rows of {columns} are right on {}", device.name());
    Ok(())
}
