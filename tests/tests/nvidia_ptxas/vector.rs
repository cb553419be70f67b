//! PTX's video operations on two halves and four bytes, against the manual's definitions.
//!
//! `sm35` has an instruction for each, and on `sm50` ptxas spells out all but one `vabsdiff4`.

use fastrand::Rng;

use crate::kernels::{ROW_WORDS, THREADS, input};
use crate::ptxas::Build;
use crate::{MAXWELL, output};

type Definition = fn(i32, i32) -> i32;

/// A comparison's name is a modifier of `vset`.
const OPERATIONS: [(&str, Definition); 12] = [
    ("vadd", |a, b| a + b),
    ("vsub", |a, b| a - b),
    ("vavrg", |a, b| if a + b >= 0 { (a + b + 1) >> 1 } else { (a + b) >> 1 }),
    ("vabsdiff", |a, b| (a - b).abs()),
    ("vmin", i32::min),
    ("vmax", i32::max),
    ("eq", |a, b| (a == b).into()),
    ("ne", |a, b| (a != b).into()),
    ("lt", |a, b| (a < b).into()),
    ("le", |a, b| (a <= b).into()),
    ("gt", |a, b| (a > b).into()),
    ("ge", |a, b| (a >= b).into()),
];

/// The selectors of four bytes that `sm35` takes with no `PRMT`.
const NATIVE: [&str; 2] = [
    "0000 1111 2222 3333 3210 4321 5432 6543 3201 3012 0213 3120 1230 2310",
    "4444 5555 6666 7777 7654 6543 5432 4321 4567 6745 5476",
];

struct Operation {
    name: &'static str,
    definition: Definition,
    lanes: u32,
    /// Whether the result, `a` and `b` are signed.
    signed: [bool; 3],
    modifier: &'static str,
    mask: u32,
    /// A digit for each lane, with the last lane's first.
    selectors: [String; 2],
}

impl Operation {
    fn random(random: &mut Rng) -> Self {
        let (name, definition) = random.choice(OPERATIONS).unwrap();
        let lanes = if random.bool() { 2 } else { 4 };
        let modifiers =
            if name.starts_with('v') { &["", ".add", ".sat"][..] } else { &["", ".add"] };
        Self {
            name,
            definition,
            lanes,
            signed: [(); 3].map(|()| random.bool()),
            modifier: random.choice(modifiers).unwrap(),
            mask: random.u32(1..1 << lanes),
            selectors: NATIVE.map(|native| match lanes {
                2 => format!("{}{}", random.u32(..4), random.u32(..4)),
                _ => random.choice(Vec::from_iter(native.split(' '))).unwrap().into(),
            }),
        }
    }

    /// The one that Maxwell keeps.
    fn of_maxwell(modifier: &'static str) -> Self {
        let ((name, definition), selectors) = (OPERATIONS[3], ["3210", "7654"].map(String::from));
        Self { name, definition, lanes: 4, signed: [false; 3], modifier, mask: 0xf, selectors }
    }

    fn counted_lanes(&self) -> impl DoubleEndedIterator<Item = u32> {
        (0..self.lanes).filter(|lane| self.mask >> lane & 1 != 0)
    }

    fn ptx(&self) -> String {
        let Self { name, lanes, modifier, selectors: [of_a, of_b], .. } = self;
        let [d, a, b] = self.signed.map(|signed| if signed { "s32" } else { "u32" });
        let head = match name.starts_with('v') {
            true => format!("{name}{lanes}.{d}.{a}.{b}"),
            false => format!("vset{lanes}.{a}.{b}.{name}"),
        };
        let part = if *lanes == 2 { 'h' } else { 'b' };
        let mask: String = self.counted_lanes().rev().map(|lane| lane.to_string()).collect();
        format!("{head}{modifier} $r.{part}{mask}, w0.{part}{of_a}, w1.{part}{of_b}, w2;")
    }

    fn result(&self, a: u32, b: u32, c: u32) -> u32 {
        let bits = u32::BITS / self.lanes;
        let (size, pool) = (1 << bits, u64::from(b) << u32::BITS | u64::from(a));
        let least = |signed: bool| if signed { -size / 2 } else { 0 };
        self.counted_lanes().fold(c, |word, lane| {
            let [a, b] = [0, 1].map(|index| {
                let digit = self.selectors[index].chars().rev().nth(lane as usize).unwrap();
                let (raw, least) =
                    (pool >> (bits * digit.to_digit(8).unwrap()), least(self.signed[1 + index]));
                (raw as u16 as i32 - least) % size + least
            });
            let (value, least) = ((self.definition)(a, b), least(self.signed[0]));
            let value = match self.modifier {
                ".add" => return word.wrapping_add_signed(value),
                ".sat" => value.clamp(least, least + size - 1),
                _ => value,
            };
            let field = (size as u32 - 1) << (lane * bits);
            word & !field | (value as u32) << (lane * bits) & field
        })
    }
}

#[test]
#[ignore = "needs ptxas 11"]
fn vector_video_operations_give_what_the_manual_defines() {
    let (mut random, input) = (Rng::with_seed(4), input());
    let mut operations = Vec::from(["", ".add"].map(Operation::of_maxwell));
    operations.resize_with(640, || Operation::random(&mut random));
    let mut wrong = Vec::new();
    for some in operations.chunks(64) {
        let lines: Vec<_> = some.iter().map(Operation::ptx).collect();
        for build in [Build("sm35", "-O3"), MAXWELL] {
            let found = output(&lines, false, 0, build);
            for (operation, row) in some.iter().zip(found.chunks(ROW_WORDS).skip(1)) {
                let mut threads =
                    input.as_chunks().0.iter().zip(row.chunks(4)).take(THREADS as usize);
                wrong.extend(threads.find_map(|(&[a, b, c, _], found)| {
                    (operation.result(a, b, c) != found[0]).then(|| {
                        format!(
                            "{build:?}: {} of {:x?} gave {:#x}",
                            operation.ptx(),
                            [a, b, c],
                            found[0]
                        )
                    })
                }));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
