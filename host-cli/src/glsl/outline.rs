//! Every file that a shader could include, whichever branches are taken, each read once.

use std::collections::HashMap;

use super::Includes;
use super::lines::{Line, lines, split_name};

/// The main file is the first.
pub struct File<'t> {
    /// Each with the file that it includes. One that cannot be found is in a branch that the
    /// compilation did not take.
    pub lines: Vec<(Line<'t>, Option<usize>)>,
    pub has_pragma_once: bool,
    /// Whether all of it is in a conditional that only its first inclusion enters.
    pub has_guard: bool,
}

/// `defines` are the macros from the command line.
pub fn outline<'t>(
    text: &'t str,
    includes: &'t Includes,
    defines: &[(&str, &str)],
) -> Vec<File<'t>> {
    let mut texts = vec![(includes.name.as_str(), text)];
    let (mut indices, mut files) = (HashMap::from([(texts[0].0, 0)]), Vec::new());
    while let Some(&(name, text)) = texts.get(files.len()) {
        let mut find = |line: &Line<'_>| {
            let (path, is_quoted) = line.include()?;
            let source = includes.find(name, path, is_quoted).ok()?;
            Some(*indices.entry(&source.name).or_insert_with(|| {
                texts.push((&source.name, &source.text));
                texts.len() - 1
            }))
        };
        let resolve = |line| {
            let included = find(&line);
            (line, included)
        };
        let lines: Vec<_> = lines(text).map(resolve).collect();
        let has_pragma_once = lines.iter().any(|(line, _)| line.is_pragma_once());
        files.push(File { lines, has_pragma_once, has_guard: false });
    }

    // A macro guards a file only if nothing else defines or undefines it.
    let directives = files.iter().flat_map(File::directives);
    let changes = directives.filter(|(name, _)| matches!(*name, "define" | "undef"));
    let mut counts = HashMap::new();
    for text in changes.map(|(_, rest)| rest).chain(defines.iter().map(|&(name, _)| name)) {
        *counts.entry(split_name(text).0.to_owned()).or_insert(0) += 1;
    }
    for file in &mut files {
        file.has_guard = file.guard().is_some_and(|name| counts.get(name) == Some(&1));
    }
    files
}

impl File<'_> {
    pub fn directives(&self) -> impl Iterator<Item = (&str, &str)> {
        self.lines.iter().filter_map(|(line, _)| line.directive())
    }

    /// The macro that a conditional around all of the file tests, and then defines.
    fn guard(&self) -> Option<&str> {
        let mut lines = self.lines.iter().map(|(line, _)| line).filter(|line| !line.is_blank());
        let guard = lines.find(|line| !line.is_pragma_once())?.wants_undefined()?;
        let (mut depth, mut is_defined) = (0, false);
        while let Some(line) = lines.next() {
            match (line.directive().unwrap_or_default(), depth) {
                (("if" | "ifdef" | "ifndef", _), _) => depth += 1,
                (("endif", _), 0) => {
                    return (is_defined && lines.next().is_none()).then_some(guard);
                }
                (("endif", _), _) => depth -= 1,
                (("elif" | "else", _), 0) => break,
                (("define", rest), 0) => is_defined |= split_name(rest).0 == guard,
                _ => {}
            }
        }
        None
    }
}
