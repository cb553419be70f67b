//! Compiles and verifies seeded programs, and prints a few reduced cases for each kind of failure.
//!
//! `cargo run -p warpsmith-tests --example programs -- FIRST_SEED COUNT [TARGET...]`

use std::collections::BTreeMap;
use std::process::ExitCode;

use warpsmith::Target;
use warpsmith_tests::programs::{Case, Verdict, reduce, signature};

const CASES_PER_KIND: usize = 4;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let number = |index: usize| arguments.get(index).and_then(|word| word.parse::<u64>().ok());
    let named: Option<Vec<_>> =
        arguments.iter().skip(2).map(|name| Target::from_name(name)).collect();
    let (Some(first), Some(count), Some(named)) = (number(0), number(1), named) else {
        eprintln!("usage: programs FIRST_SEED COUNT [TARGET...]");
        return ExitCode::from(2);
    };
    let targets = if named.is_empty() { Target::ALL } else { &named };
    std::panic::set_hook(Box::new(|_| {}));

    let (mut tally, mut failures) = (BTreeMap::<String, u64>::new(), BTreeMap::<_, Vec<_>>::new());
    for seed in first..first + count {
        let case = Case::from_seed(seed, targets);
        let outcome = match case.run() {
            Ok(Verdict::Verified(report)) if report.values > 0 => "verified".into(),
            Ok(Verdict::Verified(_)) => "compared nothing".into(),
            Ok(Verdict::Refused(error)) => format!("refused: {}", error.kind),
            Err(failure) => {
                let outcome = format!("failed: {}", signature(&failure));
                println!("seed {seed} on {}: {failure}", case.target);
                failures.entry(outcome.clone()).or_default().push((seed, case, failure));
                outcome
            }
        };
        *tally.entry(outcome).or_default() += 1;
    }
    tally.iter().for_each(|(outcome, count)| println!("{count:6} {outcome}"));
    for cases in failures.values_mut() {
        cases.sort_by_key(|(_, case, _)| case.text.len());
    }
    for rank in 0..CASES_PER_KIND {
        for (seed, case, failure) in failures.values().filter_map(|cases| cases.get(rank)) {
            let (case, failure) = reduce(case, failure.clone());
            println!("\n# Seed {seed}: {failure}\n{case}");
        }
    }
    if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
