//! Cuts a text into tokens, without yet giving them a meaning.
//!
//! A backslash before a line's end, a *splice*, can stand anywhere, even inside a token. It is rare, so
//! each loop runs over plain bytes and looks for one only where it stops.

use super::bytes::Start;
use super::token::Token;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Word,
    /// Digits, with any fraction, exponent and letters after them.
    Number,
    String,
    Sign(Token),
    Hash,
    /// `##`.
    Paste,
    /// A character that GLSL does not have.
    Stray,
    /// A `/*` with no end.
    OpenComment,
    /// The end of the text, or of a directive's line. Nothing is consumed.
    End,
}

/// What the end of a line is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineEnd {
    Blank,
    Stop,
}

#[derive(Clone, Copy)]
pub struct Lexer<'t> {
    pub text: &'t [u8],
    /// Where the latest token starts.
    pub start: usize,
    /// Where reading goes on.
    pub at: usize,
    /// Where the latest splice ends.
    spliced: usize,
    /// Where the first token of the latest line starts.
    line_start: usize,
}

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

impl<'t> Lexer<'t> {
    /// Reads from the middle of a line.
    pub fn within(text: &'t [u8], at: usize) -> Self {
        Self { text, start: at, at, spliced: 0, line_start: usize::MAX }
    }

    /// Reads a whole file.
    pub fn new(text: &'t [u8]) -> Self {
        let mut lexer = Self::within(text, Self::first_byte(text));
        lexer.skip_blanks(LineEnd::Blank);
        Self { line_start: lexer.at, ..lexer }
    }

    pub fn first_byte(text: &[u8]) -> usize {
        if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 }
    }

    /// The latest token, with its splices.
    #[inline]
    pub fn bytes(&self) -> &'t [u8] {
        &self.text[self.start..self.at]
    }

    #[inline]
    pub fn is_spliced(&self) -> bool {
        self.spliced > self.start
    }

    /// Whether the latest token is the first of its line.
    pub fn is_first_in_line(&self) -> bool {
        self.line_start == self.start
    }

    /// Where the next line starts, once this one is read.
    pub fn next_line(&self) -> usize {
        self.at + self.line_end_at(self.at)
    }

    /// The length of the line's end that is there, or 0.
    fn line_end_at(&self, at: usize) -> usize {
        match self.text.get(at..) {
            Some([b'\r', b'\n', ..]) => 2,
            Some([b'\r' | b'\n', ..]) => 1,
            _ => 0,
        }
    }

    /// Passes any splices, and tells whether there was one.
    #[cold]
    fn splice(&mut self) -> bool {
        let before = self.at;
        while self.text.get(self.at) == Some(&b'\\') && self.line_end_at(self.at + 1) > 0 {
            self.at += 1 + self.line_end_at(self.at + 1);
            self.spliced = self.at;
        }
        self.at > before
    }

    /// The very next byte.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        if self.text.get(self.at) == Some(&b'\\') {
            self.splice();
        }
        self.text.get(self.at).copied()
    }

    #[inline]
    fn eat_if(&mut self, is_wanted: impl Fn(u8) -> bool) -> bool {
        let is_there = self.peek().is_some_and(is_wanted);
        self.at += usize::from(is_there);
        is_there
    }

    #[inline]
    pub fn eat(&mut self, wanted: u8) -> bool {
        self.eat_if(|byte| byte == wanted)
    }

    /// Stops at a backslash too, unless it is wanted.
    #[inline]
    fn run(&mut self, is_wanted: impl Fn(u8) -> bool) {
        let rest = &self.text[self.at..];
        self.at += rest.iter().position(|&byte| !is_wanted(byte)).unwrap_or(rest.len());
    }

    #[inline]
    fn eat_while(&mut self, is_wanted: impl Fn(u8) -> bool + Copy) {
        self.run(is_wanted);
        while self.text.get(self.at) == Some(&b'\\') && self.splice() {
            self.run(is_wanted);
        }
    }

    /// Passes spaces and comments. It stops at a comment that has no end.
    #[inline]
    pub fn skip_blanks(&mut self, line_end: LineEnd) {
        let mut is_new_line = false;
        while let Some(&byte) = self.text.get(self.at) {
            match byte {
                b'0'..=b'[' | b']'.. => break,
                b' ' | b'\t' | 0x0b | 0x0c => self.at += 1,
                b'\n' | b'\r' if line_end == LineEnd::Blank => {
                    (self.at, is_new_line) = (self.at + 1, true);
                }
                b'/' if self.skip_comment() => {}
                b'\\' if self.splice() => {}
                _ => break,
            }
        }
        if is_new_line {
            self.line_start = self.at;
        }
    }

    /// At a slash: passes the comment that it starts, if it does and that has an end.
    fn skip_comment(&mut self) -> bool {
        let slash = self.at;
        self.at += 1;
        if self.eat(b'/') {
            loop {
                self.run(|byte| !is_line_end(byte) && byte != b'\\');
                if !self.splice() && !self.eat(b'\\') {
                    return true;
                }
            }
        }
        if self.eat(b'*') {
            while self.at < self.text.len() {
                self.run(|byte| byte != b'*');
                if self.eat(b'*') && self.eat(b'/') {
                    return true;
                }
            }
        }
        self.at = slash;
        false
    }

    /// Passes the rest of a line that has no meaning, and gives it. It stops at a comment with no end.
    pub fn skip_line(&mut self) -> &'t [u8] {
        let start = self.at;
        loop {
            self.run(|byte| !is_line_end(byte) && byte != b'/' && byte != b'\\');
            match self.text.get(self.at) {
                Some(b'/') if self.skip_comment() => {}
                Some(b'\\') if self.splice() => {}
                Some(b'/') if { *self }.next(LineEnd::Stop) == Class::OpenComment => break,
                Some(b'/' | b'\\') => self.at += 1,
                _ => break,
            }
        }
        &self.text[start..self.at]
    }

    /// What stands before `close` in this line, which is passed too.
    pub fn until(&mut self, close: u8) -> Option<&'t [u8]> {
        let start = self.at;
        self.run(|byte| byte != close && !is_line_end(byte));
        let inside = &self.text[start..self.at];
        self.eat(close).then_some(inside)
    }

    pub fn next(&mut self, line_end: LineEnd) -> Class {
        self.skip_blanks(line_end);
        self.start = self.at;
        let Some(&first) = self.text.get(self.at) else { return Class::End };
        self.at += 1;
        match Start::of(first) {
            Start::Word => {
                self.eat_word();
                Class::Word
            }
            Start::Digit => self.number(first),
            Start::Lone(sign) | Start::Brace(sign) => Class::Sign(sign),
            Start::Operator(Token::Dot) => match self.peek() {
                Some(b'0'..=b'9') => self.number(first),
                _ => Class::Sign(Token::Dot),
            },
            _ => self.operator(first),
        }
    }

    fn eat_word(&mut self) {
        self.eat_while(|byte| Start::of(byte).continues_word());
    }

    fn operator(&mut self, first: u8) -> Class {
        use Token::*;
        let (alone, with_equals) = match first {
            b'=' => (Assign, Equal),
            b'*' => (Star, StarAssign),
            b'+' if self.eat(first) => return Class::Sign(Increment),
            b'+' => (Plus, PlusAssign),
            b'-' if self.eat(first) => return Class::Sign(Decrement),
            b'-' => (Minus, MinusAssign),
            b'/' if self.eat(b'*') => {
                self.at = self.text.len();
                return Class::OpenComment;
            }
            b'/' => (Slash, SlashAssign),
            b'%' => (Percent, PercentAssign),
            b'!' => (Bang, NotEqual),
            b'<' if self.eat(first) => (ShiftLeft, ShiftLeftAssign),
            b'<' => (Less, LessEqual),
            b'>' if self.eat(first) => (ShiftRight, ShiftRightAssign),
            b'>' => (Greater, GreaterEqual),
            b'&' if self.eat(first) => return Class::Sign(And),
            b'&' => (Ampersand, AmpersandAssign),
            b'|' if self.eat(first) => return Class::Sign(Or),
            b'|' => (Bar, BarAssign),
            b'^' if self.eat(first) => return Class::Sign(Xor),
            b'^' => (Caret, CaretAssign),
            b'#' => return if self.eat(first) { Class::Paste } else { Class::Hash },
            b'"' => return self.string(),
            b'\n' | b'\r' => {
                self.at -= 1;
                return Class::End;
            }
            _ => {
                // The later bytes of a UTF-8 character.
                self.run(|byte| matches!(byte, 0x80..0xc0));
                return Class::Stray;
            }
        };
        Class::Sign(if self.eat(b'=') { with_equals } else { alone })
    }

    /// Unlike C's, a number ends at a second point, and at a sign after a hexadecimal `e`.
    fn number(&mut self, first: u8) -> Class {
        let is_digit = |byte: u8| byte.is_ascii_digit();
        self.eat_while(is_digit);
        if first != b'.' && self.eat(b'.') {
            self.eat_while(is_digit);
        }
        if self.eat_if(|byte| matches!(byte, b'e' | b'E')) {
            self.eat_if(|byte| matches!(byte, b'+' | b'-'));
        }
        self.eat_word();
        Class::Number
    }

    #[cold]
    fn string(&mut self) -> Class {
        while let Some(byte) = self.peek().filter(|&byte| !is_line_end(byte)) {
            self.at += 1;
            match byte {
                b'"' => return Class::String,
                b'\\' => _ = self.eat_if(|byte| matches!(byte, b'"' | b'\\')),
                _ => {}
            }
        }
        Class::Stray
    }
}

/// A token's bytes without its splices.
pub fn unspliced(bytes: &[u8]) -> impl Iterator<Item = u8> {
    let mut lexer = Lexer::within(bytes, 0);
    core::iter::from_fn(move || lexer.peek().inspect(|_| lexer.at += 1))
}
