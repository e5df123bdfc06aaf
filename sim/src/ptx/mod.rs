//! The syntax of PTX: text goes in, and a tree that borrows from it comes out.
//!
//! The parser knows the directives, but no instructions. To it an instruction is an opcode,
//! modifiers and operands, and [`crate::load`] decides what they mean.

pub(crate) mod ast;
mod body;
mod declarations;
mod lexer;
mod parser;
mod types;

pub(crate) use declarations::parse;
pub(crate) use types::{Space, Type, Version};

/// What is wrong with a piece of PTX, before it is known where that piece is.
#[derive(Debug)]
pub(crate) struct Invalid(pub(crate) String);

impl Invalid {
    pub(crate) fn at(self, line: u32) -> Error {
        Error {
            line,
            message: self.0,
        }
    }
}

/// What is wrong with a module, and where.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {message}")]
pub(crate) struct Error {
    line: u32,
    message: String,
}

/// Makes an [`Invalid`] from a format string.
macro_rules! invalid {
    ($($format:tt)*) => { $crate::ptx::Invalid(format!($($format)*)) };
}
pub(crate) use invalid;
