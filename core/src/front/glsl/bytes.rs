//! What the text's bytes are, for the lexer and for the shorter way that most tokens take.

use super::names::Key;
use super::token::Token;

/// What a byte starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Blank,
    Word,
    Digit,
    /// A sign, whatever follows.
    Lone(Token),
    Brace(Token),
    /// A sign, unless what follows makes it part of something longer.
    Operator(Token),
    Other,
}

const fn start_of(byte: u8) -> Start {
    use Start::{Brace, Lone, Operator};
    match byte {
        b' ' | b'\t'..=b'\r' => Start::Blank,
        b'a'..=b'z' | b'A'..=b'Z' | b'_' => Start::Word,
        b'0'..=b'9' => Start::Digit,
        b'(' => Lone(Token::LeftParen),
        b')' => Lone(Token::RightParen),
        b'[' => Lone(Token::LeftBracket),
        b']' => Lone(Token::RightBracket),
        b',' => Lone(Token::Comma),
        b';' => Lone(Token::Semicolon),
        b'?' => Lone(Token::Question),
        b':' => Lone(Token::Colon),
        b'~' => Lone(Token::Tilde),
        b'{' => Brace(Token::LeftBrace),
        b'}' => Brace(Token::RightBrace),
        b'.' => Operator(Token::Dot),
        b'=' => Operator(Token::Assign),
        b'*' => Operator(Token::Star),
        b'+' => Operator(Token::Plus),
        b'-' => Operator(Token::Minus),
        b'/' => Operator(Token::Slash),
        b'%' => Operator(Token::Percent),
        b'!' => Operator(Token::Bang),
        b'<' => Operator(Token::Less),
        b'>' => Operator(Token::Greater),
        b'&' => Operator(Token::Ampersand),
        b'|' => Operator(Token::Bar),
        b'^' => Operator(Token::Caret),
        _ => Start::Other,
    }
}

static STARTS: [Start; 256] = {
    let (mut table, mut byte) = ([Start::Other; 256], 0);
    while byte < table.len() {
        table[byte] = start_of(byte as u8);
        byte += 1;
    }
    table
};

impl Start {
    #[inline]
    pub fn of(byte: u8) -> Self {
        STARTS[usize::from(byte)]
    }

    #[inline]
    pub fn continues_word(self) -> bool {
        matches!(self, Self::Word | Self::Digit)
    }
}

/// How many bits at the start of eight bytes are a word's, unless all are.
///
/// It tests them all at once, since a loop over single bytes ends where no processor can foresee.
#[inline]
fn word_bits(chunk: u64) -> Option<u32> {
    const fn each(byte: u8) -> u64 {
        u64::from_ne_bytes([byte; Key::CHUNK])
    }
    const HIGH: u8 = 0x80;
    // A sum's high bit says that a byte has reached a bound.
    let within = |bytes: u64, first: u8, last: u8| {
        (bytes + each(HIGH - first)) & !(bytes + each(HIGH - 1 - last))
    };
    let ascii = chunk & !each(HIGH);
    let lower_case = ascii | each(b'a' - b'A');
    let fits =
        within(lower_case, b'a', b'z') | within(ascii, b'0', b'9') | within(ascii, b'_', b'_');
    let ends = (!fits | chunk) & each(HIGH);
    (ends != 0).then(|| ends.trailing_zeros() / u8::BITS * u8::BITS)
}

/// The length and the key of the word that a text starts with, unless it does not end within so many
/// chunks, or a splice or the text's end is near.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn plain_word(text: &[u8], most_chunks: usize) -> Option<(usize, Key)> {
    let mut key = Key::START;
    for (index, &chunk) in text.as_chunks().0.iter().take(most_chunks).enumerate() {
        let chunk = u64::from_le_bytes(chunk);
        if let Some(bits) = word_bits(chunk) {
            let (length, last) =
                (index * Key::CHUNK + (bits / u8::BITS) as usize, chunk & ((1 << bits) - 1));
            return ((chunk >> bits) as u8 != b'\\').then_some((length, key.with(last)));
        }
        key = key.with(chunk);
    }
    None
}
