//! Makes one text of a shader, its includes and the macros from the command line.
//!
//! Nothing is expanded and no conditional is decided, so a program that compiles the text can still
//! choose between its variants. Each `#include` gives way to its file, between `#line` directives.
//!
//! A file with a guard or `#pragma once` is left out where it has certainly been read: after an
//! inclusion in a branch that is still open. Elsewhere it is put in again, and `#pragma once` becomes a
//! guard, since which inclusion is the first then depends on a conditional.
//!
//! A file's own `#line` may be in a branch too. So if a file has both that and includes, it keeps its
//! numbering in two macros, from which the `#line` after each include is worked out.

use warpsmith::glsl::{MAX_BYTES, MAX_INCLUDE_DEPTH};

use super::Includes;
use super::lines::Line;
use super::outline::{File, outline};
use crate::failure::{Failure, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    MaybeUnread,
    UnderWay,
    /// Another inclusion would give nothing.
    Spent,
}

/// How things stood at an `#if` whose `#endif` has not come.
struct Conditional {
    /// The length of [`Joiner::spent`]. A guard has none: where it is skipped, an earlier inclusion
    /// has read what it holds.
    spent: Option<usize>,
    renumberings: usize,
}

/// Where the next line is: its file, and its number in that file's text.
#[derive(Clone, Copy)]
struct Place {
    file: usize,
    line: usize,
    has_numbering_macros: bool,
}

struct Joiner<'f> {
    files: &'f [File<'f>],
    line_offset: usize,
    result: String,
    /// What the files have given counts against the limit too, even where it is blanked out.
    bytes_read: usize,
    states: Vec<State>,
    /// The files in that state, in the order in which they came to it.
    spent: Vec<usize>,
    conditionals: Vec<Conditional>,
    /// How many `#line` directives have been added.
    renumberings: usize,
}

/// The line after `#line N` is numbered N plus `line_offset`.
pub fn standalone(
    text: &str,
    includes: &Includes,
    defines: &[(&str, &str)],
    line_offset: u32,
) -> Result<String> {
    let files = &outline(text, includes, defines);
    let mut joiner = Joiner {
        files,
        line_offset: line_offset as usize,
        result: String::new(),
        bytes_read: 0,
        states: vec![State::MaybeUnread; files.len()],
        spent: Vec::new(),
        conditionals: Vec::new(),
        renumberings: 0,
    };
    // Nothing may come before `#version`.
    let lines = files[0].lines.iter().map(|(line, _)| line);
    let is_version = |line: &Line<'_>| matches!(line.directive(), Some(("version", _)));
    let first = lines.clone().zip(1..).find(|(line, _)| !line.is_blank());
    let head = first.filter(|(line, _)| is_version(line)).map_or(0, |(_, count)| count);
    lines.take(head).for_each(|line| joiner.put(line.text));
    defines.iter().for_each(|(name, text)| joiner.define(name, text));
    joiner.file(0, head, 0)?;
    Ok(joiner.result)
}

impl Place {
    /// What `#line` adds to a line's number in the text.
    fn shift_macro(self) -> String {
        format!("WARPSMITH_SHIFT_{}", self.file)
    }

    /// What `__FILE__` is.
    fn file_macro(self) -> String {
        format!("WARPSMITH_FILE_{}", self.file)
    }
}

impl Joiner<'_> {
    fn put(&mut self, text: &str) {
        self.result += text;
        if !text.ends_with('\n') {
            self.result.push('\n');
        }
    }

    fn put_blank(&mut self, line: &Line<'_>) {
        self.put(&"\n".repeat(line.height()));
    }

    fn define(&mut self, name: &str, text: &str) {
        let bare_name = name.split('(').next().unwrap_or(name);
        self.put(&format!("#undef {bare_name}\n#define {name} {text}"));
    }

    fn renumber(&mut self, next: Place) {
        self.renumberings += 1;
        self.put(&match next.has_numbering_macros {
            true => format!("#line {} + {} {}", next.line, next.shift_macro(), next.file_macro()),
            false => format!("#line {} 0", next.line - self.line_offset),
        });
    }

    /// Puts in all but the first `head` lines of a file.
    fn file(&mut self, index: usize, head: usize, depth: u32) -> Result<()> {
        let file = &self.files[index];
        let (head, body) = file.lines.split_at(head);
        let mut next = Place {
            file: index,
            line: 1 + head.iter().map(|(line, _)| line.height()).sum::<usize>(),
            has_numbering_macros: body.iter().any(|(_, included)| included.is_some())
                && file.directives().any(|(name, _)| name == "line"),
        };
        if next.has_numbering_macros {
            self.define(&next.shift_macro(), &format!("0 - {}", self.line_offset));
            self.define(&next.file_macro(), "0");
        }
        if depth > 0 || self.result.len() > head.iter().map(|(line, _)| line.text.len()).sum() {
            self.renumber(next);
        }
        self.states[index] = State::UnderWay;
        let mut is_guard_next = file.has_guard;
        for (line, included) in body {
            next.line += line.height();
            match (*included, line.directive().unwrap_or_default().0) {
                (Some(included), _) => self.include(line, included, next, depth + 1)?,
                (_, "if" | "ifdef" | "ifndef") => {
                    let spent = (!std::mem::take(&mut is_guard_next)).then_some(self.spent.len());
                    self.conditionals.push(Conditional { spent, renumberings: self.renumberings });
                    self.put(line.text);
                }
                (_, "elif" | "else") => self.end_branch(line, next),
                (_, "endif") => {
                    self.end_branch(line, next);
                    self.conditionals.pop();
                }
                (_, "line") => self.own_renumbering(line, next),
                _ if line.is_pragma_once() => self.put_blank(line),
                _ => self.put(line.text),
            }
            self.bytes_read += line.text.len();
            if self.result.len().max(self.bytes_read) > MAX_BYTES as usize {
                return Err(Failure::over_limit(MAX_BYTES, "bytes of GLSL, with its includes"));
            }
        }
        let is_once = file.has_guard || file.has_pragma_once;
        self.states[index] = if is_once { State::Spent } else { State::MaybeUnread };
        self.spent.extend(is_once.then_some(index));
        Ok(())
    }

    fn include(&mut self, line: &Line<'_>, index: usize, next: Place, depth: u32) -> Result<()> {
        // One that includes itself has a guard, or the compilation would have failed.
        if self.states[index] != State::MaybeUnread {
            self.put_blank(line);
            return Ok(());
        }
        if depth > MAX_INCLUDE_DEPTH {
            return Err(Failure::over_limit(MAX_INCLUDE_DEPTH, "nested includes"));
        }
        let needs_guard = self.files[index].has_pragma_once;
        if needs_guard {
            self.put(&format!("#ifndef WARPSMITH_ONCE_{index}\n#define WARPSMITH_ONCE_{index}"));
        }
        self.file(index, 0, depth)?;
        if needs_guard {
            self.put("#endif");
        }
        self.renumber(next);
        Ok(())
    }

    fn end_branch(&mut self, line: &Line<'_>, next: Place) {
        self.put(line.text);
        let Some(&Conditional { spent, renumberings }) = self.conditionals.last() else { return };
        for index in self.spent.drain(spent.unwrap_or(self.spent.len())..) {
            self.states[index] = State::MaybeUnread;
        }
        // In a branch that is skipped, the added lines count and `#line` does nothing.
        if self.renumberings > renumberings {
            self.renumber(next);
        }
    }

    fn own_renumbering(&mut self, line: &Line<'_>, next: Place) {
        if let Some((number, file)) = line.renumbering().filter(|_| next.has_numbering_macros) {
            self.renumberings += 1;
            self.define(&next.shift_macro(), &format!("({number}) - {}", next.line));
            file.inspect(|file| self.define(&next.file_macro(), file));
        }
        self.put(line.text);
    }
}
