//! glslang's log as messages with a file, a line and an excerpt.

use super::sources::File;
use crate::failure::{Mark, Message};

pub fn messages(log: &str, files: &[File]) -> Vec<Message> {
    let errors = log.lines().filter_map(|line| line.strip_prefix("ERROR: "));
    let is_summary = |error: &&str| {
        ["compilation errors.", "compilation terminated"].iter().any(|end| error.contains(end))
    };
    let mut messages: Vec<Message> = errors
        .filter(|error| !is_summary(error))
        .map(|error| located(error, files).unwrap_or_else(|| Message::new(error.trim())))
        .collect();
    if messages.is_empty() {
        messages.push(Message::new(log.trim()));
    }
    messages
}

/// Reads `FILE:LINE: 'TOKEN' : TEXT`.
fn located(error: &str, files: &[File]) -> Option<Message> {
    let (file, rest) = error.split_once(':')?;
    let (line, rest) = rest.split_once(": '")?;
    let (token, text) = rest.split_once("' : ")?;
    let (file, line) = (files.get(file.parse::<usize>().ok()?)?, line.parse().ok()?);
    let code = file.text.lines().nth(usize::saturating_sub(line, 1)).unwrap_or_default();
    let stray = code.split("//").next()?.matches(|c: char| !c.is_ascii()).next();
    let (token, text) = match stray.filter(|_| text.contains("LEFT_ANGLE")) {
        // glslang's preprocessor hands such a character to its parser as `<bad token>`.
        Some(character) => (character, "GLSL allows only ASCII outside comments"),
        // The parser's own stack is full.
        None if text.contains("memory exhausted") => {
            (token, "over the limit of 10000 unfinished parts of nested expressions and statements")
        }
        None => (token, text),
    };
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let message = Message::new(if token.is_empty() { text } else { format!("`{token}`: {text}") });
    Some(message.in_file(&file.path).at_line(&file.text, line, Mark::Token(token)))
}

/// The line of the first error, which tells how far glslang came.
pub fn first_line(log: &str) -> Option<usize> {
    log.lines().find_map(|line| line.strip_prefix("ERROR: ")?.split(':').nth(1)?.parse().ok())
}
