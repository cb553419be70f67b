//! Every fuzz target, on seeded inputs and on the inputs that once made it fail.

use std::fs;
use std::panic::catch_unwind;
use std::path::Path;

use warpsmith_tests::fuzz::{TARGETS, run, seeded_inputs};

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

/// `fuzz/run` saves a finding as `findings/TARGET.NAME.hex`.
#[test]
fn saved_findings_stay_fixed() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("findings");
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let path = entry.unwrap().path();
        let target = path.file_prefix().unwrap();
        let &(_, body, _) = TARGETS.iter().find(|(name, ..)| target == *name).unwrap();
        let text = fs::read_to_string(&path).unwrap();
        let bytes =
            text.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace);
        println!("{}", path.display());
        run(body, &bytes.map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect::<Vec<_>>());
    }
}
