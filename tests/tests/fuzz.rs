//! Every fuzz target, on seeded inputs and on the inputs that once made it fail.

use std::panic::catch_unwind;
use std::path::Path;

use warpsmith_tests::files_in;
use warpsmith_tests::fuzz::{TARGETS, replay, run, seeded_inputs};

#[test]
fn seeded_inputs_reach_each_check_and_find_nothing() {
    let mut faults = Vec::new();
    for &(name, body, count) in TARGETS {
        let outcomes = seeded_inputs().take(count).map(|input| catch_unwind(|| run(body, &input)));
        let outcomes: Vec<_> = outcomes.map(Result::ok).collect();
        let share = |outcome| outcomes.iter().filter(|&&it| it == outcome).count();
        let (reached, findings) = (share(Some(true)), share(None));
        println!("{name}: of {count} inputs, {reached} reach the check and {findings} fail it");
        if findings > 0 || reached < count / 10 {
            faults.push(name);
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn saved_findings_stay_fixed() {
    let mut findings = files_in(Path::new(env!("CARGO_MANIFEST_DIR")).join("findings"));
    findings.retain(|path| catch_unwind(|| replay(path)).is_err());
    assert!(findings.is_empty(), "{findings:#?}");
}
