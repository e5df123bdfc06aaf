use unisycl::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum Token {
    End,
    Word(&'static str),
}

#[sycl_kernel]
fn step(item: Item, tokens: &[Token]) {
    assert!(tokens[item.id()] == Token::End);
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&queue.upload(&[Token::End, Token::Word("a")])?,), step)?;
    Ok(())
}
