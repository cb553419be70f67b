//! `compare`: what changed between two runs of `compile --stats`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::failure::{Failure, Mark, Message, Result};
use crate::files;

/// Less is better for all but `occupancy`.
const FIGURES: [&str; 12] = [
    "instructions",
    "bundles",
    "clauses",
    "stalls",
    "code_bytes",
    "registers",
    "cycles",
    "occupancy",
    "local_bytes",
    "stack_entries",
    "peak_bytes",
    "compile_us",
];

#[derive(clap::Args)]
pub struct Compare {
    /// The statistics before a change
    before: PathBuf,
    /// The statistics after it
    after: PathBuf,
    /// Also list each shader in which this figure changed, the most hurt last
    #[arg(long, value_name = "FIGURE", value_parser = FIGURES)]
    list: Option<String>,
}

#[derive(Deserialize)]
struct Row {
    input: String,
    #[serde(flatten)]
    figures: BTreeMap<String, Value>,
}

/// The rows by input.
type Run = BTreeMap<String, Row>;

struct Change<'r> {
    input: &'r str,
    before: f64,
    after: f64,
    /// Positive if the shader was hurt.
    harm: f64,
}

fn read(path: &Path) -> Result<Run> {
    let (text, mut run) = (files::read_text(path)?, Run::new());
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        let bad =
            |why: String| Message::new(why).in_file(path).at_line(&text, number, Mark::Token(""));
        let row: Row = serde_json::from_str(line).map_err(|error| bad(error.to_string()))?;
        for name in FIGURES {
            if let Some(value) = row.figures.get(name).filter(|value| !value.is_number()) {
                return Err(bad(format!("`{name}` must be a number, not {value}")).into());
            }
        }
        if let Some(row) = run.insert(row.input.clone(), row) {
            return Err(bad(format!("a second line for {}", row.input)).into());
        }
    }
    Ok(run)
}

fn changes<'r>(before: &'r Run, after: &Run, figure: &str) -> Vec<Change<'r>> {
    let change = |(input, row): (&'r String, &Row)| {
        let value = |row: &Row| row.figures.get(figure)?.as_f64();
        let (before, after) = (value(row)?, value(after.get(input)?)?);
        let sign = if figure == "occupancy" { -1.0 } else { 1.0 };
        Some(Change { input, before, after, harm: sign * (after - before) / before.max(1.0) })
    };
    before.iter().filter_map(change).collect()
}

fn line(name: &str, before: f64, after: f64) -> String {
    let percent = if before == after { 0.0 } else { 100.0 * (after - before) / before };
    format!("{name:14} {before:>10.0} {after:>10.0} {percent:>+8.2}%")
}

impl Compare {
    pub fn perform(&self) -> Result<()> {
        let (before, after) = (read(&self.before)?, read(&self.after)?);
        if !before.keys().any(|input| after.contains_key(input)) {
            return Err(Failure::new("the two runs have no input in common"));
        }
        let mut report = String::new();
        for (word, run, other) in [("lost", &before, &after), ("gained", &after, &before)] {
            for input in run.keys().filter(|input| !other.contains_key(*input)) {
                let _ = writeln!(report, "{word}: {input}");
            }
        }
        for (input, old) in &before {
            let Some(new) = after.get(input) else { continue };
            let has = |row: &Row, figure: &str| row.figures.contains_key(figure);
            for figure in FIGURES.into_iter().filter(|it| has(old, it) != has(new, it)) {
                let word = if has(old, figure) { "lost" } else { "gained" };
                let _ = writeln!(report, "{word}: `{figure}` of {input}");
            }
        }
        let mut listed = changes(&before, &after, self.list.as_deref().unwrap_or_default());
        listed.sort_by(|a, b| a.harm.total_cmp(&b.harm));
        for change in listed.iter().filter(|change| change.harm != 0.0) {
            let word = if change.harm > 0.0 { "hurt" } else { "helped" };
            let _ =
                writeln!(report, "{} {}", line(word, change.before, change.after), change.input);
        }
        report += "total              before      after    change helped   hurt\n";
        for figure in FIGURES {
            let changes = changes(&before, &after, figure);
            let Some((old, new)) = changes
                .iter()
                .map(|it| (it.before, it.after))
                .reduce(|a, b| (a.0 + b.0, a.1 + b.1))
            else {
                continue;
            };
            let helped = changes.iter().filter(|change| change.harm < 0.0).count();
            let hurt = changes.iter().filter(|change| change.harm > 0.0).count();
            let _ = writeln!(report, "{} {helped:>6} {hurt:>6}", line(figure, old, new));
        }
        files::print(report)
    }
}
