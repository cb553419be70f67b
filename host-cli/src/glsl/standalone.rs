//! Makes one text of a shader, its includes and the macros from the command line.
//!
//! Nothing is expanded and no conditional is decided, so a program that compiles the text can still
//! choose between its variants. Each `#include` gives way to its file, between `#line` directives.
//! `#pragma once` becomes a guard, since which inclusion is the first may depend on a conditional.

use std::fmt::Write;

use super::Includes;
use crate::failure::{Failure, Result};

/// As much as the core reads.
const MAX_BYTES: usize = 4 << 20;
const MAX_DEPTH: usize = 64;
/// Before this version of desktop GLSL, `#line` numbers its own line and not the next.
const NUMBERS_NEXT_LINE: u32 = 330;

/// A line as the preprocessor sees it, which comments and backslashes may spread over several.
struct Line<'t> {
    text: &'t str,
    /// Without its comments and splices.
    bare: String,
}

struct Joiner<'i> {
    includes: &'i Includes,
    result: String,
    numbers_own_line: bool,
    /// The files under way.
    open: Vec<&'i str>,
    /// The files with `#pragma once`, and whether each has been included outside any conditional.
    once: Vec<(&'i str, bool)>,
}

/// `unstated` is the version of a shader with no `#version`.
pub fn standalone(
    text: &str,
    includes: &Includes,
    defines: &[(&str, &str)],
    unstated: u32,
) -> Result<String> {
    let first = lines(text).find(|line| !line.bare.trim().is_empty());
    let version = first.as_ref().and_then(|line| line.directive("version"));
    let number = version.and_then(|words| words.split_whitespace().next()?.parse().ok());
    let number = number.unwrap_or(unstated);
    let numbers_own_line = number < NUMBERS_NEXT_LINE && ![100, 300, 310, 320].contains(&number);
    let (result, open, once) = Default::default();
    let mut joiner = Joiner { includes, result, numbers_own_line, open, once };

    let mut head = 0;
    if version.is_some() {
        let blank = lines(text).take_while(|line| line.bare.trim().is_empty());
        head = blank.chain(first).map(|line| line.text.len()).sum();
    }
    let (head, body) = text.split_at(head);
    joiner.put(head);
    let first_line = 1 + head.lines().count();
    for (name, text) in defines {
        let bare_name = name.split('(').next().unwrap_or(name);
        joiner.put(&format!("#undef {bare_name}\n#define {name} {text}"));
    }
    if !defines.is_empty() {
        joiner.number_next_line(first_line);
    }
    joiner.file(&includes.name, body, first_line, true)?;
    Ok(joiner.result)
}

impl<'i> Joiner<'i> {
    fn put(&mut self, text: &str) {
        self.result += text;
        if !text.is_empty() && !text.ends_with('\n') {
            self.result.push('\n');
        }
    }

    fn number_next_line(&mut self, number: usize) {
        let _ = writeln!(self.result, "#line {}", number - usize::from(self.numbers_own_line));
    }

    /// `is_certain` says that no conditional is open around the file.
    fn file(
        &mut self,
        name: &'i str,
        text: &str,
        mut number: usize,
        is_certain: bool,
    ) -> Result<()> {
        if self.open.len() > MAX_DEPTH {
            return Err(Failure::over_limit(MAX_DEPTH, "nested includes"));
        }
        self.open.push(name);
        let mut conditionals = 0usize;
        for line in lines(text) {
            if self.result.len() > MAX_BYTES {
                return Err(Failure::over_limit(MAX_BYTES, "bytes of GLSL, with its includes"));
            }
            number += line.text.lines().count();
            conditionals += usize::from(line.directive("if").is_some());
            conditionals = conditionals.saturating_sub(line.directive("endif").is_some().into());
            // A file that cannot be found is in a branch that the compilation did not take.
            let found = line.include().map(|(path, quoted)| self.includes.find(name, path, quoted));
            match found {
                Some(Ok(source)) => {
                    self.include(&source.name, &source.text, is_certain && conditionals == 0)?;
                    self.number_next_line(number);
                }
                _ if line.is_pragma_once() => self.put(&"\n".repeat(line.text.lines().count())),
                _ => self.put(line.text),
            }
            // A `#line` in a branch that is skipped does nothing.
            let ends_branch = ["el", "endif"].iter().any(|name| line.directive(name).is_some());
            if ends_branch && text.contains("include") {
                self.number_next_line(number);
            }
        }
        self.open.pop();
        Ok(())
    }

    fn include(&mut self, name: &'i str, text: &str, is_certain: bool) -> Result<()> {
        // One that includes itself has a guard, or the compilation would have failed.
        if self.open.contains(&name) || self.once.contains(&(name, true)) {
            return Ok(());
        }
        let guard = lines(text).any(|line| line.is_pragma_once()).then(|| {
            let known = self.once.iter().position(|&(other, _)| other == name);
            self.once.push((name, is_certain));
            known.unwrap_or(self.once.len() - 1)
        });
        if let Some(guard) = guard {
            self.put(&format!("#ifndef WARPSMITH_ONCE_{guard}\n#define WARPSMITH_ONCE_{guard}"));
        }
        self.number_next_line(1);
        self.file(name, text, 1, is_certain)?;
        self.put(if guard.is_some() { "#endif" } else { "" });
        Ok(())
    }
}

impl Line<'_> {
    /// The rest of a directive whose name starts with `name`.
    fn directive(&self, name: &str) -> Option<&str> {
        Some(self.bare.trim().strip_prefix('#')?.trim_start().strip_prefix(name)?.trim_start())
    }

    fn is_pragma_once(&self) -> bool {
        self.directive("pragma") == Some("once")
    }

    /// The path, and whether it is in quotes.
    fn include(&self) -> Option<(&str, bool)> {
        let rest = self.directive("include")?;
        let between = |open, close| rest.strip_prefix(open)?.strip_suffix(close);
        between('"', '"').map(|path| (path, true)).or(between('<', '>').map(|path| (path, false)))
    }
}

fn lines(mut rest: &str) -> impl Iterator<Item = Line<'_>> {
    std::iter::from_fn(move || {
        let (start, mut bare) = (rest, String::new());
        // What ends the comment or the path that is open.
        let mut closer = "";
        while let Some(next) = rest.chars().next() {
            let mut eat = |text: &str| rest.strip_prefix(text).map(|after| rest = after).is_some();
            match closer {
                _ if eat("\\\n") => {}
                "*/" if eat(closer) => closer = "",
                _ if closer != "*/" && eat("\n") => break,
                "" if eat("/*") => (closer, bare) = ("*/", bare + " "),
                "" if eat("//") => closer = "\n",
                _ => {
                    rest = &rest[next.len_utf8()..];
                    bare.extend((!matches!(closer, "*/" | "\n")).then_some(next));
                    closer = match (closer, next) {
                        ("", '"') => "\"",
                        ("", '<') if bare.trim_end_matches(['<', ' ']).ends_with("include") => ">",
                        ("\"", '"') | (">", '>') => "",
                        _ => closer,
                    };
                }
            }
        }
        (!start.is_empty()).then(|| Line { text: &start[..start.len() - rest.len()], bare })
    })
}
