//! Shrinks a failing case by editing its text. Edits that leave it invalid simply fail otherwise.

use std::ops::Range;

use super::{Case, Test};

const MAX_ATTEMPTS: usize = 3000;

/// What stays the same in a failure's message while the program shrinks.
pub fn signature(failure: &str) -> String {
    let outline = failure
        .split_once(": ")
        .filter(|(_, detail)| detail.contains(", not ") && !detail.contains("traps"))
        .map_or(failure, |parts| parts.0);
    outline
        .split(' ')
        .filter(|word| !word.contains(|letter: char| letter.is_ascii_digit()))
        .collect::<Vec<_>>()
        .join(" ")
}

struct Reducer {
    case: Case,
    lines: Vec<String>,
    failure: String,
    /// Only the test that failed is run again.
    test: Test,
    attempts: usize,
}

/// Gives the smallest case found, and its failure.
pub fn reduce(case: &Case, failure: String) -> (Case, String) {
    let lines = case.text.lines().map(String::from).collect();
    let test =
        Test::ALL.into_iter().find(|&test| case.run_only(&[test]).is_err()).unwrap_or(Test::Code);
    let mut reducer = Reducer { case: case.clone(), lines, failure, test, attempts: 0 };
    let mut size = usize::MAX;
    while reducer.case.text.len() < size {
        size = reducer.case.text.len();
        reducer.remove_effects();
        reducer.remove_regions();
        reducer.simplify_lines();
    }
    (reducer.case, reducer.failure)
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', ',', ':']).filter(|word| !word.is_empty())
}

fn result_name(line: &str) -> Option<&str> {
    words(line).next().filter(|word| word.starts_with('%'))
}

/// Drops the instructions whose results nothing uses.
fn without_unused(mut lines: Vec<String>) -> Vec<String> {
    let mut used = std::collections::HashSet::new();
    for phi in lines.iter().filter(|line| line.contains("= phi")) {
        used.extend(words(phi).skip(1).map(String::from));
    }
    lines.reverse();
    lines.retain(|line| {
        let is_kept = line.contains("atomic")
            || line.contains("image")
            || result_name(line).is_none_or(|name| used.contains(name));
        used.extend(words(line).filter(|_| is_kept).map(String::from));
        is_kept
    });
    lines.reverse();
    lines
}

fn replace_name(lines: &mut [String], name: &str, with: &str) {
    for line in lines.iter_mut().filter(|line| line.contains(name)) {
        *line = format!("{line},").replace(&format!(" {name},"), &format!(" {with},"));
        line.pop();
    }
}

impl Reducer {
    fn attempt(&mut self, lines: Vec<String>) -> bool {
        if self.attempts >= MAX_ATTEMPTS {
            return false;
        }
        let lines = without_unused(lines);
        let case = Case { text: lines.join("\n") + "\n", ..self.case.clone() };
        let failure = case.run_only(&[self.test]).err();
        self.attempts +=
            usize::from(!failure.as_ref().is_some_and(|failure| failure.starts_with("malformed")));
        let Some(failure) =
            failure.filter(|failure| signature(failure) == signature(&self.failure))
        else {
            return false;
        };
        (self.case, self.lines, self.failure) = (case, lines, failure);
        true
    }

    /// Replaces each result in `range` with one of its operands or a constant, and removes the lines.
    fn remove(&mut self, range: Range<usize>, stand_in: impl Fn(&str) -> Option<String>) -> bool {
        let mut lines = self.lines.clone();
        for index in range.clone() {
            let line = lines[index].clone();
            if let Some(name) = result_name(&line) {
                let Some(with) = stand_in(&line) else { return false };
                replace_name(&mut lines[index + 1..], name, &with);
                replace_name(&mut lines[..index], name, &with);
            }
        }
        lines.drain(range);
        self.attempt(lines)
    }

    /// A region, with the phis after it.
    fn region_at(&self, head: usize) -> Option<Range<usize>> {
        let opens = |line: &str| matches!(words(line).next(), Some("if" | "block" | "loop"));
        let mut depth = 0;
        let length = self.lines[head..].iter().position(|line| {
            depth += i32::from(opens(line)) - i32::from(line.trim() == "end");
            depth <= 0
        })?;
        let phis = self.lines[head + length + 1..]
            .iter()
            .take_while(|line| line.contains("= phi"))
            .count();
        opens(&self.lines[head]).then_some(head..head + length + 1 + phis)
    }

    /// Tries to drop outputs and stores in ever smaller groups.
    fn remove_effects(&mut self) {
        let is_effect = |line: &str| {
            ["output(", "store(", "demote"].iter().any(|start| line.trim().starts_with(start))
        };
        for groups in [2, 4, 8] {
            for group in 0..groups {
                let count = self.lines.iter().filter(|line| is_effect(line)).count();
                let (dropped, mut numbers) =
                    (count * group / groups..count * (group + 1) / groups, 0..);
                let kept = self.lines.iter().filter(|line| {
                    !is_effect(line) || !numbers.next().is_some_and(|n| dropped.contains(&n))
                });
                let kept = kept.cloned().collect();
                if !dropped.is_empty() {
                    self.attempt(kept);
                }
            }
        }
    }

    fn remove_regions(&mut self) {
        let mut head = 0;
        while head < self.lines.len() {
            let removed = self.region_at(head).is_some_and(|range| {
                [0, 1].into_iter().any(|n| {
                    self.remove(range.clone(), |line| operand(line, n).or(Some(constant(line, 0))))
                })
            });
            head += usize::from(!removed);
        }
    }

    fn simplify_lines(&mut self) {
        // From the end, since dropping one result frees all that only it needed.
        let mut after = 0;
        while let Some(index) = self.lines.len().checked_sub(after + 1) {
            let line = self.lines[index].clone();
            let range = || index..index + 1;
            let removed = match result_name(&line) {
                None => {
                    !matches!(words(&line).next(), Some("if" | "else" | "end" | "block" | "loop"))
                        && self.remove(range(), |_| None)
                }
                Some(_) => {
                    (0..2).any(|n| self.remove(range(), |line| Some(constant(line, n))))
                        || (0..3).any(|n| self.remove(range(), |line| operand(line, n)))
                }
            };
            after += usize::from(!removed);
        }
    }
}

fn operand(line: &str, index: usize) -> Option<String> {
    let (_, operation) = line.split_once("= ")?;
    let operation = operation.trim_start_matches("precise ");
    let operands = operation.split_once(") ").or(operation.split_once(' '))?.1;
    operands.split(", ").nth(index).map(String::from)
}

/// One of two constants. The line does not say whether a result is a Boolean, so the second is one.
fn constant(line: &str, which: usize) -> String {
    match which {
        _ if line.contains(":b64 =") => ["1:b64", "1.5:b64"][which],
        _ if line.contains("cmp(") => ["false", "true"][which],
        _ => ["1", "true"][which],
    }
    .into()
}
