//! The NVIDIA checker accepts ptxas's code, and each rule catches what it is for.

use std::fs;
use std::mem::MaybeUninit;

use warpsmith::{Finding, Limits, Target};
use warpsmith_tests::shared;

fn findings(code: &[u8], target: &str, limits: Limits) -> Vec<Finding> {
    let mut storage = vec![MaybeUninit::uninit(); 1 << 20];
    let mut found = Vec::new();
    let target = Target::from_name(target).unwrap();
    warpsmith::check(code, target, limits, &mut storage, |finding| found.push(finding)).unwrap();
    found
}

#[test]
#[ignore = "needs ../shared"]
fn ptxas_kernels_pass_and_fail_without_their_waits() {
    const WAITS: u64 = 0x3f << 11 | 0x3f << 32 | 0x3f << 53;
    let folder = shared().join("foreign");
    let (mut kernels, mut wrong) = (0, Vec::new());
    for kernel in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let Ok(mut code) = fs::read(kernel.join("sm50.bin")) else { continue };
        kernels += 1;
        wrong.extend(
            findings(&code, "sm50", Limits::default())
                .iter()
                .map(|finding| format!("{:?} {finding}", kernel.file_name().unwrap())),
        );
        for control in code.as_chunks_mut::<8>().0.iter_mut().step_by(4) {
            *control = (u64::from_le_bytes(*control) & !WAITS).to_le_bytes();
        }
        assert_ne!(findings(&code, "sm50", Limits::default()), [], "{kernel:?}");
    }
    assert!(kernels > 50 && wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs ../shared"]
fn mesas_programs_pass() {
    let mut wrong = Vec::new();
    for target in ["sm20", "sm30", "sm35", "sm50"] {
        let files = fs::read_dir(shared().join("vectors").join(target))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let programs: Vec<_> = files
            .filter(|path| path.extension().is_some_and(|extension| extension == "bin"))
            .collect();
        assert!(programs.len() > 20);
        for path in programs {
            let mut found = findings(&fs::read(&path).unwrap(), target, Limits::default());
            // Mesa numbers reuse flags by its own operands, so some of them mark no register.
            found.retain(|finding| target != "sm50" || finding.rule != "control-code");
            wrong.extend(found.iter().map(|finding| format!("{path:?} {finding}")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
