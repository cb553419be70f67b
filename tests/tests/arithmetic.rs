//! Lowerings and inexact rules, compiled and simulated, against the host's own arithmetic.

use warpsmith::internals::harness::driver::simulator;
use warpsmith::internals::interface::Attribute;
use warpsmith::internals::reference::world::{Attributes, Device, Draw, Vertex};
use warpsmith::{Language, Options, Target, compile};

/// One of each way that the back ends do these operations.
const TARGETS: &[&str] = &["sm20", "sm35", "sm50", "r700", "cayman"];

/// Runs a body that makes `%r` from the 64-bit values `%a` and `%b`, or their low words `%x` and `%y`.
fn run(target: &str, body: &str, operands: &[(u64, u64)]) -> Vec<u64> {
    let text = format!(
        "warpsmith-ir 1\n.stage vertex\n\
         %x = input(location0.x) 0\n%xh = input(location0.y) 0\n%a = pack %x, %xh\n\
         %y = input(location0.z) 0\n%yh = input(location0.w) 0\n%b = pack %y, %yh\n\
         {}\n%low = low %r\n%high = high %r\noutput(position.x) %low\noutput(position.y) %high\n",
        body.replace(';', "\n")
    );
    let mut options = Options::new(Target::from_name(target).unwrap());
    options.language = Language::Ir;
    let mut memory = Vec::<u8>::with_capacity(1 << 20);
    let program = compile(text.as_bytes(), &options, memory.spare_capacity_mut()).unwrap();
    let vertex = |&(a, b): &(u64, u64)| {
        let mut inputs = Attributes::default();
        for (component, word) in (0..).zip([a, a >> 32, b, b >> 32]) {
            inputs.set(Attribute::generic(0, component).unwrap(), word as u32);
        }
        Vertex { index: 0, inputs }
    };
    let vertices: Vec<_> = operands.iter().map(vertex).collect();
    let mut executor = simulator(&program, options.abi).unwrap();
    let outputs = executor.vertices(&mut Device::default(), &Draw::default(), &vertices).unwrap();
    let word =
        |outputs: &Attributes, n| u64::from(outputs.get(Attribute::POSITION.offset(n).unwrap()));
    outputs.iter().map(|outputs| word(outputs, 0) | word(outputs, 1) << 32).collect()
}

/// `expected` gives `None` where the result is undefined.
fn check(body: &str, operands: &[(u64, u64)], expected: impl Fn(u64, u64) -> Option<u64>) {
    for target in TARGETS {
        for (&(a, b), found) in operands.iter().zip(run(target, body, operands)) {
            let wanted = expected(a, b).unwrap_or(found);
            assert_eq!(found, wanted, "`{body}` on {target} with {a:#x}, {b:#x}");
        }
    }
}

fn check_words(
    instruction: &str,
    operands: &[(u64, u64)],
    expected: impl Fn(u32, u32) -> Option<u32>,
) {
    check(&format!("%w = {instruction};%r = pack %w, 0"), operands, |a, b| {
        expected(a as u32, b as u32).map(u64::from)
    });
}

fn random(seed: u64) -> impl Iterator<Item = u64> {
    std::iter::successors(Some(seed), |state| Some(state.wrapping_add(0x9e37_79b9_7f4a_7c15))).map(
        |state| {
            let mixed = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb)
        },
    )
}

fn all_pairs(values: &[u64]) -> Vec<(u64, u64)> {
    values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))).collect()
}

/// Numbers of every magnitude below `2^bits`, and their negatives.
fn integers(bits: u32) -> Vec<u64> {
    let edges = [
        0,
        1,
        2,
        3,
        31,
        32,
        33,
        16_777_217,
        u32::MAX.into(),
        1 << 31,
        1 << (bits - 1),
        (1 << (bits - 1)) - 1,
    ];
    let spread = random(1).zip(0..20).map(|(number, n)| number >> (64 - bits + n * bits / 20));
    edges.into_iter().chain(spread).flat_map(|number| [number, number.wrapping_neg()]).collect()
}

#[test]
fn division_by_a_variable_is_exact() {
    let pairs = &all_pairs(&integers(32));
    check_words("idiv(unsigned) %x, %y", pairs, u32::checked_div);
    check_words("irem(unsigned) %x, %y", pairs, u32::checked_rem);
    check_words("idiv(signed) %x, %y", pairs, |x, y| {
        (x as i32).checked_div(y as i32).map(|q| q as u32)
    });
    check_words("irem(signed) %x, %y", pairs, |x, y| {
        (x as i32).checked_rem(y as i32).map(|r| r as u32)
    });
}

#[test]
fn division_by_a_constant_is_exact() {
    for divisor in (1..=20)
        .chain([641, 1000, 65_537])
        .chain(integers(32))
        .map(|number| number as u32)
        .filter(|&number| number != 0)
    {
        // A wrong multiplier shows first next to the largest multiples.
        let multiples = [u32::MAX, i32::MAX as u32].map(|most| most / divisor * divisor);
        let near = multiples
            .into_iter()
            .flat_map(|x| [x, x.wrapping_sub(1)])
            .flat_map(|x| [x, x.wrapping_neg()]);
        let dividends: &Vec<_> = &near.map(u64::from).chain(integers(32)).map(|x| (x, 0)).collect();
        check_words(&format!("idiv(unsigned) %x, {divisor}"), dividends, |x, _| Some(x / divisor));
        check_words(&format!("idiv(signed) %x, {divisor}"), dividends, |x, _| {
            (x as i32).checked_div(divisor as i32).map(|q| q as u32)
        });
        check_words(&format!("irem(signed) %x, {divisor}"), dividends, |x, _| {
            (x as i32).checked_rem(divisor as i32).map(|r| r as u32)
        });
    }
}

#[test]
fn wide_integers_work_as_pairs() {
    type Reference = fn(u64, u64) -> Option<u64>;
    let operations: [(&str, Reference); 15] = [
        ("iadd %a, %b", |a, b| Some(a.wrapping_add(b))),
        ("ineg %a", |a, _| Some(a.wrapping_neg())),
        ("iabs %a", |a, _| Some((a as i64).unsigned_abs())),
        ("imul %a, %b", |a, b| Some(a.wrapping_mul(b))),
        ("imul_high(unsigned) %a, %b", |a, b| Some(((u128::from(a) * u128::from(b)) >> 64) as u64)),
        ("imul_high(signed) %a, %b", |a, b| {
            Some(((i128::from(a as i64) * i128::from(b as i64)) >> 64) as u64)
        }),
        ("idiv(unsigned) %a, %b", u64::checked_div),
        ("irem(unsigned) %a, %b", u64::checked_rem),
        ("idiv(signed) %a, %b", |a, b| (a as i64).checked_div(b as i64).map(|q| q as u64)),
        ("irem(signed) %a, %b", |a, b| (a as i64).checked_rem(b as i64).map(|r| r as u64)),
        ("imin(signed) %a, %b", |a, b| Some((a as i64).min(b as i64) as u64)),
        ("imax(unsigned) %a, %b", |a, b| Some(a.max(b))),
        ("shl %a, %y", |a, b| Some(a.wrapping_shl(b as u32))),
        ("shr(unsigned) %a, %y", |a, b| Some(a.wrapping_shr(b as u32))),
        ("shr(signed) %a, %y", |a, b| Some((a as i64).wrapping_shr(b as u32) as u64)),
    ];
    let pairs = all_pairs(&integers(64));
    for (instruction, expected) in operations {
        check(&format!("%r = {instruction}"), &pairs, expected);
    }
}

fn check_doubles(instruction: &str, operands: &[(u64, u64)], expected: impl Fn(f64, f64) -> f64) {
    for target in TARGETS.iter().filter(|&&target| target != "r700") {
        for (&(a, b), found) in
            operands.iter().zip(run(target, &format!("%r = {instruction}"), operands))
        {
            let (a, b, found) = (f64::from_bits(a), f64::from_bits(b), f64::from_bits(found));
            let wanted = expected(a, b);
            let same = found.to_bits() == wanted.to_bits() || found.is_nan() && wanted.is_nan();
            assert!(
                same,
                "`{instruction}` on {target} with {a:e}, {b:e}: {found:e}, not {wanted:e}"
            );
        }
    }
}

#[test]
fn double_division_and_square_root_are_correctly_rounded() {
    let edges = [
        0.0,
        1.0,
        3.0,
        2f64.next_down(),
        1f64.next_up(),
        4f64.next_down(),
        5e-324,
        1.5e-323,
        f64::MIN_POSITIVE,
        f64::MAX,
        f64::INFINITY,
        f64::NAN,
    ];
    let edges: Vec<_> = edges.iter().flat_map(|&x| [x.to_bits(), (-x).to_bits()]).collect();
    let mut operands = all_pairs(&edges);
    operands.extend(random(2).zip(random(3)).take(4000));
    // Quotients that are just denormal, where rounding twice would go wrong.
    let with_exponent = |bits: u64, exponent: u64| bits >> 12 | exponent << 52;
    operands.extend(
        random(4)
            .zip(random(5))
            .take(4000)
            .map(|(a, b)| (with_exponent(a, 1), with_exponent(b, 1023 + a % 4))),
    );
    check_doubles("fdiv %a, %b", &operands, |a, b| a / b);
    check_doubles("fsqrt %a", &operands, |a, _| a.sqrt());
    check_doubles("fround(down) %a", &operands, |a, _| a.floor());
}

#[test]
fn inexact_rules_stay_within_a_few_roundings() {
    type Reference = fn(f64, f64) -> f64;
    let rules: [(&str, Reference); 13] = [
        ("%w = fdiv %x, %y", |x, y| x / y),
        ("%w = fsqrt %x", |x, _| x.sqrt()),
        ("%t = fsqrt %x;%w = frcp %t", |x, _| x.sqrt().recip()),
        ("%t = frcp %x;%w = frcp %t", |x, _| x),
        ("%t = fmul %x, 3.0;%w = fmul %t, 0.7", |x, _| x * 2.1),
        ("%t = fadd %x, 3.0;%w = fadd %t, -0.5", |x, _| x + 2.5),
        ("%t = flog2 %x;%u = fmul %t, 0.5;%w = fexp2 %u", |x, _| x.sqrt()),
        ("%t = flog2 %x;%u = fmul %t, 3.0;%w = fexp2 %u", |x, _| x.powi(3)),
        ("%t = flog2 %x;%u = fmul %t, 4.0;%w = fexp2 %u", |x, _| x.powi(4)),
        ("%t = fmin %x, 1.0;%w = fmax %t, 0.0", |x, _| x.clamp(0.0, 1.0)),
        ("%c = fcmp(gt, ordered) %x, %y;%w = select %c, %y, %x", f64::min),
        ("%c = fcmp(le, ordered) %x, %y;%w = select %c, %y, %x", f64::max),
        (
            "%p = fmul %x, %y;%q = fmul %y, %y;%s = fadd %p, %q;%n = fneg %s;%w = fadd %n, -9.0",
            |x, y| -(x * y + y * y) - 9.0,
        ),
    ];
    let values: Vec<u64> = random(6)
        .take(16)
        .map(|bits| ((bits >> 40) as f32 / 4e6 + 0.01).to_bits().into())
        .collect();
    let (operands, number) =
        (all_pairs(&values), |bits: u64| f64::from(f32::from_bits(bits as u32)));
    for ((body, expected), target) in
        rules.iter().flat_map(|rule| TARGETS.iter().map(move |target| (rule, target)))
    {
        for (&(x, y), found) in
            operands.iter().zip(run(target, &format!("{body};%r = pack %w, 0"), &operands))
        {
            let error = (number(found) / expected(number(x), number(y)) - 1.0).abs();
            assert!(
                error <= 2.5 * f64::from(f32::EPSILON),
                "`{body}` on {target} is off by {error:e}"
            );
        }
    }
}
