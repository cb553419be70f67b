//! Why a command failed, and how that is shown.

use std::fmt;
use std::io::Write;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use warpsmith::{ErrorKind, Place};

pub type Result<T> = std::result::Result<T, Failure>;

/// Who or what is to blame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Blame {
    Input,
    /// The input is valid, but the chip or the compiler lacks something that it needs.
    Unsupported,
    Usage,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub blame: Blame,
    /// Empty if the causes have been shown already.
    pub messages: Vec<Message>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub is_warning: bool,
    text: String,
    file: Option<String>,
    excerpt: Option<Excerpt>,
}

/// A line of an input, and the bytes of it that are at fault.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Excerpt {
    number: usize,
    line: String,
    span: Range<usize>,
}

/// The part of a line to point at.
#[derive(Clone, Copy)]
pub enum Mark<'a> {
    /// Counted in characters from 1.
    Column(usize),
    /// The first place where this stands, or else the whole line.
    Token(&'a str),
}

impl Message {
    pub fn new(text: impl fmt::Display) -> Self {
        Self { is_warning: false, text: text.to_string(), file: None, excerpt: None }
    }

    pub fn warning(text: impl fmt::Display) -> Self {
        Self { is_warning: true, ..Self::new(text) }
    }

    /// Names the file, unless a more exact one is known already.
    pub fn in_file(mut self, path: &Path) -> Self {
        self.file.get_or_insert_with(|| path.display().to_string());
        self
    }

    /// Points at line `number` of `source`, counted from 1.
    pub fn at_line(self, source: &str, number: usize, mark: Mark<'_>) -> Self {
        let line = source.lines().nth(number.wrapping_sub(1)).unwrap_or_default();
        let span = match mark {
            Mark::Column(column) => {
                let mut characters = line.char_indices().skip(column.saturating_sub(1));
                characters.next().map_or(line.len()..line.len(), |(at, c)| at..at + c.len_utf8())
            }
            Mark::Token(token) => {
                let token =
                    if token.is_empty() || !line.contains(token) { line.trim() } else { token };
                line.find(token).map_or(0..0, |at| at..at + token.len())
            }
        };
        Self { excerpt: Some(Excerpt { number, line: line.to_owned(), span }), ..self }
    }

    /// Points at some bytes of `source`, whose line is to be shown as `number`.
    pub fn at_bytes(self, source: &str, number: usize, bytes: Range<usize>) -> Self {
        let first = source.floor_char_boundary(bytes.start);
        let start = source[..first].rfind('\n').map_or(0, |end| end + 1);
        let line = source[start..].lines().next().unwrap_or_default().to_owned();
        let span = first - start..line.ceil_char_boundary(bytes.end.max(first) - start);
        Self { excerpt: Some(Excerpt { number, line, span }), ..self }
    }

    /// Prints it to standard error.
    pub fn show(&self) {
        // There is nowhere left to report a failure to report.
        let _ = writeln!(anstream::stderr().lock(), "{}", self.render(&Renderer::styled()));
    }

    fn render(&self, renderer: &Renderer) -> String {
        let level = if self.is_warning { Level::WARNING } else { Level::ERROR };
        let group = match &self.excerpt {
            Some(Excerpt { number, line, span }) => level.primary_title(&self.text).element(
                Snippet::source(line)
                    .line_start(*number)
                    .path(self.file.as_deref())
                    .annotation(AnnotationKind::Primary.span(span.clone())),
            ),
            None => Group::with_title(level.primary_title(self.to_string())),
        };
        renderer.render(&[group])
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, &self.excerpt) {
            (Some(file), Some(excerpt)) => write!(f, "{file}:{}: ", excerpt.number)?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(excerpt)) => write!(f, "line {}: ", excerpt.number)?,
            (None, None) => {}
        }
        f.write_str(&self.text)
    }
}

impl Failure {
    pub fn new(text: impl fmt::Display) -> Self {
        Message::new(text).into()
    }

    pub fn usage(text: impl fmt::Display) -> Self {
        Self { blame: Blame::Usage, ..Self::new(text) }
    }

    pub fn unsupported(text: impl fmt::Display) -> Self {
        Self { blame: Blame::Unsupported, ..Self::new(text) }
    }

    pub fn over_limit(limit: impl fmt::Display, what: &str) -> Self {
        Self::new(format!("over the limit of {limit} {what}"))
    }

    /// A failure whose causes have been shown already.
    pub fn shown() -> Self {
        Self { blame: Blame::Input, messages: Vec::new() }
    }

    /// Success only if there are none.
    pub fn from_findings(findings: Vec<String>) -> Result<()> {
        let messages: Vec<Message> = findings.into_iter().map(Message::new).collect();
        if messages.is_empty() { Ok(()) } else { Err(Self { blame: Blame::Input, messages }) }
    }

    /// All results, or else one failure with the messages of all.
    pub fn gather<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
        let (mut values, mut messages, mut worst) = (Vec::new(), Vec::new(), None);
        for result in results {
            match result {
                Ok(value) => values.push(value),
                Err(failure) => {
                    worst = worst.max(Some(failure.blame));
                    messages.extend(failure.messages);
                }
            }
        }
        worst.map_or(Ok(values), |blame| Err(Self { blame, messages }))
    }

    /// An error of the core, with an excerpt if it points into `input`.
    pub fn from_core(error: warpsmith::Error, input: &[u8]) -> Self {
        let message = match error.place {
            Some(Place::Text { line, column }) => Message::new(error.kind).at_line(
                &String::from_utf8_lossy(input),
                line as usize,
                Mark::Column(column as usize),
            ),
            _ => Message::new(error),
        };
        let blame = match error.kind {
            ErrorKind::Unsupported(_)
            | ErrorKind::UnsupportedCapability(_)
            | ErrorKind::UnsupportedInstruction(_)
            | ErrorKind::ChipLacks { .. }
            | ErrorKind::Limit { .. } => Blame::Unsupported,
            _ => Blame::Input,
        };
        Self { blame, messages: vec![message] }
    }

    pub fn in_file(self, path: &Path) -> Self {
        let messages = self.messages.into_iter().map(|message| message.in_file(path)).collect();
        Self { messages, ..self }
    }

    /// Points at a whole line of `source`, unless a more exact place is known already.
    pub fn at_line(self, source: &str, number: usize) -> Self {
        let place = |message: Message| match message.excerpt {
            None => message.at_line(source, number, Mark::Token("")),
            Some(_) => message,
        };
        Self { messages: self.messages.into_iter().map(place).collect(), ..self }
    }

    /// The first error, for a reader who knows that it is about `path`.
    pub fn within(&self, path: &Path) -> String {
        let first = self.messages.iter().find(|message| !message.is_warning);
        let Some(mut message) = first.cloned() else { return String::new() };
        message.file.take_if(|file| *file == path.display().to_string());
        message.to_string()
    }

    pub fn status(&self) -> u8 {
        if self.blame == Blame::Usage { 2 } else { 1 }
    }

    /// Prints every message to standard error.
    pub fn show(&self) {
        self.messages.iter().for_each(Message::show);
    }
}

impl From<Message> for Failure {
    fn from(message: Message) -> Self {
        Self { blame: Blame::Input, messages: vec![message] }
    }
}

impl From<warpsmith::Error> for Failure {
    fn from(error: warpsmith::Error) -> Self {
        Self::from_core(error, &[])
    }
}
