//! A cursor over the tokens, and the small phrases that declarations and statements share.

use super::ast::Literal;
use super::lexer::{self, Token};
use super::{Error, Type, invalid};

pub(super) struct Parser<'a> {
    tokens: Vec<(Token<'a>, u32)>,
    next: usize,
}

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a str) -> Result<Self, Error> {
        Ok(Self {
            tokens: lexer::tokenize(text)?,
            next: 0,
        })
    }

    /// Parses the `+8` or `+-8` after a name, if there is one.
    pub(super) fn offset(&mut self) -> Result<u64, Error> {
        if self.eat(Token::Punct('+')) {
            self.integer()
        } else {
            Ok(0)
        }
    }

    pub(super) fn literal(&mut self) -> Result<Literal, Error> {
        let negative = self.eat(Token::Punct('-'));
        let literal = self.take("a number", |token| match token {
            Token::Number(text) => lexer::literal(text),
            _ => None,
        })?;
        Ok(match literal {
            _ if !negative => literal,
            Literal::Integer(value) => Literal::Integer(value.wrapping_neg()),
            Literal::F32(bits) => Literal::F32(bits ^ (1 << 31)),
            Literal::F64(bits) => Literal::F64(bits ^ (1 << 63)),
        })
    }

    pub(super) fn integer(&mut self) -> Result<u64, Error> {
        let line = self.line();
        self.literal()?
            .to_bits(Type::U64)
            .map_err(|invalid| invalid.at(line))
    }

    pub(super) fn count(&mut self) -> Result<u32, Error> {
        let line = self.line();
        let value = self.integer()?;
        value
            .try_into()
            .map_err(|_| invalid!("{value} is too large").at(line))
    }

    pub(super) fn name(&mut self) -> Result<&'a str, Error> {
        self.take("a name", |token| match token {
            Token::Name(name) => Some(name),
            _ => None,
        })
    }

    pub(super) fn string(&mut self) -> Result<&'a str, Error> {
        self.take("a string", |token| match token {
            Token::String(text) => Some(text),
            _ => None,
        })
    }

    pub(super) fn ty(&mut self) -> Result<Type, Error> {
        self.take("a type", |token| Type::from_name(token.dotted()?))
    }

    /// Parses items with commas between them, and then `close`.
    pub(super) fn separated<T>(
        &mut self,
        close: char,
        mut item: impl FnMut(&mut Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let mut items = Vec::new();
        while !self.eat(Token::Punct(close)) {
            if !items.is_empty() && !self.eat(Token::Punct(',')) {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Skips the rest of a directive that ends with its line.
    pub(super) fn skip_line(&mut self, line: u32) {
        while self.line() == line && self.advance() != Token::End {}
    }

    /// Consumes the next token, which `convert` must accept.
    pub(super) fn take<T>(
        &mut self,
        expected: &str,
        convert: impl FnOnce(Token<'a>) -> Option<T>,
    ) -> Result<T, Error> {
        let value = convert(self.peek()).ok_or_else(|| self.unexpected(expected))?;
        self.advance();
        Ok(value)
    }

    pub(super) fn expect(&mut self, token: Token<'_>) -> Result<(), Error> {
        if self.eat(token) {
            Ok(())
        } else {
            Err(self.unexpected(&token.to_string()))
        }
    }

    pub(super) fn eat(&mut self, token: Token<'_>) -> bool {
        let found = self.peek() == token;
        if found {
            self.advance();
        }
        found
    }

    pub(super) fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.next += usize::from(token != Token::End);
        token
    }

    pub(super) fn peek(&self) -> Token<'a> {
        self.tokens[self.next].0
    }

    pub(super) fn peek_second(&self) -> Token<'a> {
        self.tokens
            .get(self.next + 1)
            .map_or(Token::End, |entry| entry.0)
    }

    pub(super) fn line(&self) -> u32 {
        self.tokens[self.next].1
    }

    pub(super) fn unexpected(&self, expected: &str) -> Error {
        invalid!("expected {expected}, found {}", self.peek()).at(self.line())
    }
}
