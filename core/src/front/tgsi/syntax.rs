//! The words, registers and instructions of one line.

use super::texture::Target;
use crate::error::{Failure, Result, malformed, unsupported};
use crate::front::shared::limits::lines;
use crate::ir::Cache;
use crate::names::named_enum;

pub const ALL_CHANNELS: u8 = 0xf;

named_enum! {
    File {
        Null = "NULL",
        Constant = "CONST",
        Input = "IN",
        Output = "OUT",
        Temporary = "TEMP",
        Sampler = "SAMP",
        Address = "ADDR",
        Immediate = "IMM",
        System = "SV",
        Image = "IMAGE",
        SamplerView = "SVIEW",
        Buffer = "BUFFER",
        Memory = "MEMORY",
        ConstantBuffer = "CONSTBUF",
        Counter = "HWATOMIC",
    }
}

#[derive(Clone, Copy)]
pub struct Cursor<'t> {
    /// Where the line starts in the whole text.
    offset: usize,
    text: &'t [u8],
    at: usize,
    /// Where the latest token starts.
    token: usize,
    /// The length of the line, with the empty ones before it.
    span: usize,
}

/// The lines that are not empty, from some place in the text on.
#[derive(Clone, Copy)]
pub struct Lines<'t> {
    text: &'t [u8],
    next: usize,
}

/// A channel of a register that is added to an index.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Indirect {
    pub file: File,
    pub index: u32,
    pub channel: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Index {
    /// It wraps if it is negative.
    pub base: u32,
    pub indirect: Option<Indirect>,
}

#[derive(Clone, Copy)]
pub struct Operand {
    pub place: usize,
    pub file: File,
    /// The vertex, or the buffer of a constant or a counter.
    pub dimension: Option<Index>,
    pub index: Index,
    /// The declared array that an indirect index stays in.
    pub array: Option<u32>,
    pub swizzle: [u8; 4],
    /// The channels that it names, for a destination.
    pub mask: u8,
    pub negate: bool,
    pub absolute: bool,
}

pub struct Instruction<'t> {
    pub opcode: &'t str,
    pub saturate: bool,
    pub precise: bool,
    /// The destinations, then the sources, then any offset that no target comes before.
    pub all: heapless::Vec<Operand, 7>,
    pub target: Option<Target>,
    pub offsets: heapless::Vec<Operand, 4>,
    pub cache: Cache,
    /// Only a call needs it: the nesting says where the others lead.
    pub label: Option<u32>,
}

impl<'t> Lines<'t> {
    pub fn new(text: &'t [u8]) -> Self {
        Self { text, next: 0 }
    }

    pub fn position(&self) -> u32 {
        self.next as u32
    }

    pub fn go_to(&mut self, position: u32) {
        self.next = position as usize;
    }
}

impl<'t> Iterator for Lines<'t> {
    type Item = Cursor<'t>;

    fn next(&mut self) -> Option<Cursor<'t>> {
        let rest = self.text.get(self.next..)?;
        let mut all = lines(rest)
            .map(|(start, end)| (Cursor::new(self.next + start, &rest[start..end]), end));
        let (line, span) = all.find(|(line, _)| !line.is_empty())?;
        drop(all);
        self.next += span + 1;
        Some(Cursor { span, ..line })
    }
}

impl<'t> Cursor<'t> {
    pub fn new(offset: usize, text: &'t [u8]) -> Self {
        let at = text.len() - text.trim_ascii_start().len();
        Self { offset, text, at, token: at, span: text.len() }
    }

    /// How many instructions the line counts as, so that padding cannot make inlining slow.
    pub fn weight(&self) -> u32 {
        const USUAL_BYTES: usize = 128;
        (1 + self.span / USUAL_BYTES) as u32
    }

    /// The line's first word after any number, and its place.
    pub fn opcode(&mut self) -> Result<(&'t str, usize)> {
        let mut word = self.word()?;
        if word.bytes().all(|byte| byte.is_ascii_digit()) {
            self.expect(b':')?;
            word = self.word()?;
        }
        Ok((word, self.place()))
    }

    pub fn is_empty(&self) -> bool {
        self.text[self.at..].trim_ascii_start().is_empty()
    }

    /// The place of the token that was looked at last.
    pub fn place(&self) -> usize {
        self.offset + self.token
    }

    fn peek(&mut self) -> Option<u8> {
        self.at = self.text.len() - self.text[self.at..].trim_ascii_start().len();
        self.token = self.at;
        self.text.get(self.at).copied()
    }

    pub fn eat(&mut self, sign: u8) -> bool {
        let (before, found) = (self.token, self.peek() == Some(sign));
        if found {
            self.at += 1
        } else {
            self.token = before
        }
        found
    }

    pub fn expect(&mut self, sign: u8) -> Result<()> {
        if self.eat(sign) {
            return Ok(());
        }
        self.peek();
        Err(match sign {
            b'[' | b']' => malformed!("a square bracket is missing"),
            b'(' | b')' => malformed!("a parenthesis is missing"),
            b'{' | b'}' => malformed!("a brace is missing"),
            b'|' => malformed!("a bar is missing"),
            b':' => malformed!("a colon is missing"),
            _ => malformed!("a dot is missing"),
        })
    }

    pub fn finish(&mut self) -> Result<()> {
        self.peek().map_or(Ok(()), |_| Err(malformed!("the line should end here")))
    }

    fn run(&mut self, belongs: impl Fn(u8) -> bool) -> Option<&'t str> {
        self.peek();
        let rest = &self.text[self.at..];
        let run = &rest[..rest.iter().take_while(|&&byte| belongs(byte)).count()];
        self.at += run.len();
        str::from_utf8(run).ok().filter(|run| !run.is_empty())
    }

    pub fn word(&mut self) -> Result<&'t str> {
        let word = self.run(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        word.ok_or(malformed!("a name or a number should be here"))
    }

    /// Any number, as it is written.
    pub fn numeral(&mut self) -> Result<&'t str> {
        let numeral = self.run(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
        numeral.ok_or(malformed!("a number should be here"))
    }

    pub fn number(&mut self) -> Result<u32> {
        self.word()?.parse().map_err(|_| malformed!("a 32-bit whole number should be here"))
    }

    /// A number between two signs, if the first is there.
    pub fn enclosed(&mut self, [open, close]: &[u8; 2]) -> Result<Option<u32>> {
        if !self.eat(*open) {
            return Ok(None);
        }
        let number = self.number()?;
        self.expect(*close).map(|()| Some(number))
    }

    pub fn file(&mut self) -> Result<File> {
        File::from_name(self.word()?).ok_or(unsupported!("this register file"))
    }

    /// A swizzle, filled up with its last channel, and the set of channels in it.
    pub fn channels(&mut self) -> Result<([u8; 4], u8)> {
        if !self.eat(b'.') {
            return Ok(([0, 1, 2, 3], ALL_CHANNELS));
        }
        let (mut swizzle, mut mask) = ([0; 4], 0);
        for (position, letter) in self.word()?.bytes().enumerate() {
            let channel = b"xyzw".iter().position(|&name| name == letter).filter(|_| position < 4);
            let channel = channel.ok_or(malformed!("this is not a swizzle or a mask"))? as u8;
            swizzle[position..].fill(channel);
            mask |= 1 << channel;
        }
        Ok((swizzle, mask))
    }

    /// What is inside a pair of square brackets, and any array's number after them.
    fn index(&mut self) -> Result<(Index, Option<u32>)> {
        let mut indirect = None;
        if self.peek().is_some_and(|byte| byte.is_ascii_alphabetic()) {
            let file = self.file()?;
            self.expect(b'[')?;
            let index = self.number()?;
            self.expect(b']')?;
            indirect = Some(Indirect { file, index, channel: self.channels()?.0[0] });
        }
        let base = match indirect {
            Some(_) if self.eat(b'-') => self.number()?.wrapping_neg(),
            Some(_) if !self.eat(b'+') => 0,
            _ => self.number()?,
        };
        self.expect(b']')?;
        Ok((Index { base, indirect }, self.enclosed(b"()")?))
    }

    fn operand(&mut self) -> Result<Operand> {
        self.peek();
        let (place, negate, absolute, file) =
            (self.place(), self.eat(b'-'), self.eat(b'|'), self.file()?);
        self.expect(b'[')?;
        let (mut dimension, (mut index, mut array)) = (None, self.index()?);
        if self.eat(b'[') {
            (dimension, (index, array)) = (Some(index), self.index()?);
        }
        let (swizzle, mask) = self.channels()?;
        if absolute {
            self.expect(b'|')?;
        }
        Ok(Operand { place, file, dimension, index, array, swizzle, mask, negate, absolute })
    }

    fn starts_operand(mut self) -> bool {
        self.word().is_err() || self.eat(b'[')
    }
}

impl Operand {
    /// The channels that a destination writes.
    pub fn written(&self) -> impl Iterator<Item = usize> + use<> {
        let mask = self.mask;
        (0..4).filter(move |channel| mask >> channel & 1 != 0)
    }
}

pub fn wrong_count() -> Failure {
    malformed!("the number of operands is wrong")
}

impl<'t> Instruction<'t> {
    /// `name` is the opcode with its suffixes, and the cursor is after it.
    pub fn parse(name: &'t str, place: usize, line: &mut Cursor<'t>) -> Result<Self> {
        let plain = name.strip_suffix("_PRECISE").unwrap_or(name);
        let opcode = plain.strip_suffix("_SAT").unwrap_or(plain);
        let mut instruction = Self {
            opcode,
            saturate: opcode.len() < plain.len(),
            precise: plain.len() < name.len(),
            all: heapless::Vec::new(),
            target: None,
            offsets: heapless::Vec::new(),
            cache: Cache::Cached,
            label: None,
        };
        let mut more = !matches!(line.peek(), None | Some(b':'));
        while more {
            if line.starts_operand() {
                let (operand, Self { all, offsets, target, .. }) =
                    (line.operand()?, &mut instruction);
                let pushed =
                    if target.is_some() { offsets.push(operand) } else { all.push(operand) };
                pushed.map_err(|_| wrong_count().at(place))?;
            } else {
                instruction.qualify(line.word()?)?;
            }
            more = line.eat(b',');
        }
        if line.eat(b':') {
            instruction.label = Some(line.number()?);
        }
        line.finish().map(|()| instruction)
    }

    fn qualify(&mut self, word: &str) -> Result<()> {
        match (word, self.cache) {
            ("VOLATILE", _) => self.cache = Cache::Volatile,
            ("COHERENT", Cache::Cached | Cache::Streaming) => self.cache = Cache::Coherent,
            ("STREAM_CACHE_POLICY", Cache::Cached) => self.cache = Cache::Streaming,
            ("COHERENT" | "STREAM_CACHE_POLICY" | "RESTRICT" | "UNKNOWN", _) => {}
            _ if word.starts_with("PIPE_FORMAT_") => {}
            _ => self.target = Some(Target::named(word)?),
        }
        Ok(())
    }

    pub fn operands<const N: usize>(&self) -> Result<&[Operand; N]> {
        self.all.as_slice().try_into().map_err(|_| wrong_count())
    }
}
