//! ptxas's code for Kepler and for the Switch's Maxwell, in the checker and the simulator.
//!
//! Our compiler takes no part. A kernel must give the words that a GPU gave, or else the same words
//! as its build for `sm50`, whose instructions, encodings and timing are all different.

mod kernels;
mod ptxas;
mod vector;

use std::fs;

use fastrand::Rng;
use kernels::{ROW_WORDS, THREADS, input, kernel, variants};
use ptxas::{Build, Kernel};
use serde_json::Value;

const MAXWELL: Build = Build("sm50", "-O3");

fn words(list: &Value) -> Vec<u32> {
    list.as_array().unwrap().iter().map(|word| word.as_u64().unwrap() as u32).collect()
}

/// Whether an output is what its case expects, within the case's tolerance.
fn is_expected(case: &Value, found: &[u32]) -> bool {
    let (compare, expected) = (&case["compare"], words(&case["expected"]));
    let is_near = |[a, b]: [f64; 2], distance: u64| {
        let most = compare["abs"].as_f64().unwrap();
        distance <= compare["ulp"].as_u64().unwrap()
            || most > 0.0 && (a - b).abs() <= most
            || compare["any_nan"] == true && a.is_nan() && b.is_nan()
    };
    // A double's high word is a row after its low word.
    let row = (words(&case["grid"])[0] * words(&case["block"])[0]) as usize;
    let double = |words: &[u32], at: usize| u64::from(words[at + row]) << 32 | u64::from(words[at]);
    (0..expected.len()).all(|at| match compare["mode"].as_str().unwrap() {
        "exact" => expected[at] == found[at],
        "f32" => {
            let [a, b] = [expected[at], found[at]];
            is_near([a, b].map(|bits| f32::from_bits(bits).into()), a.abs_diff(b).into())
        }
        _ if at / row % 2 == 1 => true,
        _ => {
            let [a, b] = [double(&expected, at), double(found, at)];
            is_near([a, b].map(f64::from_bits), a.abs_diff(b))
        }
    })
}

#[test]
#[ignore = "needs ../shared and ptxas 11"]
fn kepler_kernels_give_a_gpus_words() {
    let (mut kernels, mut failures) = (0, Vec::new());
    for folder in warpsmith_tests::files_in(warpsmith_tests::shared().join("foreign")) {
        let Ok(ptx) = fs::read_to_string(folder.join("kernel.ptx")) else { continue };
        // Kepler has no such instruction.
        if ptx.contains("lop3") {
            continue;
        }
        kernels += 1;
        let case: Value =
            serde_json::from_slice(&fs::read(folder.join("case.json")).unwrap()).unwrap();
        let size = ["grid", "block"].map(|key| words(&case[key]).try_into().unwrap());
        let fill =
            vec![case["output_fill"].as_u64().unwrap() as u32; words(&case["expected"]).len()];
        // So few registers make some kernels spill.
        for flags in ["-O0", "-O1", "-O3", "-O3 -maxrregcount 16"] {
            let kernel = Kernel::build(&ptx, Build("sm35", flags)).unwrap();
            match kernel.run(size, &words(&case["input"]), &fill) {
                Ok(found) if is_expected(&case, &found) => {}
                result => failures.push(format!("{folder:?} {flags}: {:?}", result.err())),
            }
        }
    }
    println!("{kernels} kernels");
    assert!(kernels > 50 && failures.is_empty(), "{}", failures.join("\n"));
}

fn output(operations: &[String], chained: bool, seed: u64, build: Build) -> Vec<u32> {
    let zeros = vec![0; ROW_WORDS * (1 + operations.len())];
    Kernel::build(&kernel(operations, chained, seed), build)
        .and_then(|kernel| kernel.run([[1; 3], [THREADS, 1, 1]], &input(), &zeros))
        .unwrap_or_else(|error| panic!("{build:?}, seed {seed}: {error}"))
}

#[track_caller]
fn assert_same(operations: &[String], expected: &[u32], found: &[u32], build: Build) {
    // The first row is what all the operations left in memory, so it says the least.
    let mut order = (ROW_WORDS..expected.len()).chain(0..ROW_WORDS);
    if let Some(at) = order.find(|&at| expected[at] != found[at]) {
        let operation = (at / ROW_WORDS).checked_sub(1).map(|index| &operations[index]);
        panic!("{build:?}: {operation:?} gave {:#x}, not {:#x}", found[at], expected[at]);
    }
}

fn assert_builds_agree(operations: &[String], chained: bool, seed: u64, builds: &[Build]) {
    let expected = output(operations, chained, seed, MAXWELL);
    for &build in builds {
        assert_same(operations, &expected, &output(operations, chained, seed, build), build);
    }
}

/// The variants of each line.
fn operations() -> Vec<Vec<String>> {
    let lines = include_str!("operations.txt").lines();
    lines.filter(|line| !line.is_empty() && !line.starts_with("//")).map(variants).collect()
}

#[test]
#[ignore = "needs ptxas 11"]
fn each_operation_gives_on_kepler_what_it_does_on_maxwell() {
    let operations = operations().concat();
    println!("{} operations", operations.len());
    for (some, seed) in operations.chunks(16).zip(0..) {
        assert_builds_agree(some, false, seed, &[Build("sm35", "-O3"), Build("sm35", "-O0")]);
    }
}

#[test]
#[ignore = "needs ptxas 11"]
fn chains_of_operations_give_on_kepler_what_they_do_on_maxwell() {
    let operations = operations();
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let mut any = || {
            let line = random.choice(&operations)?;
            random.choice(line).cloned()
        };
        let chain: Vec<_> = (0..16).filter_map(|_| any()).collect();
        assert_builds_agree(&chain, true, seed, &[Build("sm35", "-O3"), Build("sm35", "-O1")]);
    }
}

/// Does `operation` to each half of the sources in turn, as the doubles `T`, `U` and `V`. It leaves
/// its half in `j`. An `xor` with 0 keeps immediates out of the conversions, which the decoder lacks.
fn in_doubles(operation: &str) -> String {
    let lane = |half: char| {
        let widen = |(source, double)| {
            format!("xor.b32 v, u, {source}; mov.b32 {{h, i}}, v; cvt.f64.f16 {double}, {half};")
        };
        [("$a", 'T'), ("$b", 'U'), ("$c", 'V')].map(widen).concat() + operation
    };
    format!(
        "mov.u32 u, %tid.y; {} cvt.u32.u16 t, j; {} cvt.u16.u32 h, t; mov.b32 $r, {{h, j}};",
        lane('h'),
        lane('i')
    )
}

#[test]
#[ignore = "needs ptxas 11"]
fn half_precision_gives_what_doubles_round_to() {
    let rounded = |sum: &str| format!("{sum} cvt.rn.f16.f64 j, T;");
    let test = |compare: &str, truth: &str| {
        format!("setp.{compare}.f64 x, T, U; selp.b16 j, {truth}, 0, x;")
    };
    let pairs = [
        ("add.f16x2 $r, $a, $b;", rounded("add.rn.f64 T, T, U;")),
        ("sub.sat.f16x2 $r, $a, $b;", rounded("sub.rn.f64 T, T, U; cvt.sat.f64.f64 T, T;")),
        ("mul.f16x2 $r, $a, $b;", rounded("mul.rn.f64 T, T, U;")),
        ("fma.rn.f16x2 $r, $a, $b, $c;", rounded("fma.rn.f64 T, T, U, V;")),
        (
            "abs.f16x2 t, $a; neg.f16x2 u, $c; fma.rn.f16x2 $r, t, $b, u;",
            rounded("abs.f64 T, T; neg.f64 V, V; fma.rn.f64 T, T, U, V;"),
        ),
        (
            "mov.b32 {h, i}, $a; mul.f16 h, h, h; mul.f16 i, i, i; mov.b32 $r, {h, i};",
            rounded("mul.rn.f64 T, T, T;"),
        ),
        ("set.lt.f16x2.f16x2 $r, $a, $b;", test("lt", "0x3c00")),
        ("set.neu.u32.f16x2 $r, $a, $b;", test("neu", "0xffff")),
        (
            "setp.gtu.f16x2 x|y, $a, $b; selp.b16 h, 5, 0, x; selp.b16 i, 5, 0, y; mov.b32 $r, {h, i};",
            test("gtu", "5"),
        ),
    ];
    for seed in 0..12 {
        let mut chain: Vec<_> = pairs.iter().chain(&pairs).collect();
        Rng::with_seed(seed).shuffle(&mut chain);
        let (halves, doubles): (Vec<_>, Vec<_>) =
            chain.into_iter().map(|(half, double)| (half.to_string(), in_doubles(double))).unzip();
        let chained = seed % 2 == 0;
        let expected = output(&doubles, chained, seed, MAXWELL);
        for build in [Build("sm53", "-O3"), Build("sm53", "-O0")] {
            assert_same(&halves, &expected, &output(&halves, chained, seed, build), build);
        }
    }
}
