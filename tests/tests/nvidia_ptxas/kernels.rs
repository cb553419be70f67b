//! Makes kernels out of lines of PTX, such as those of `operations.txt`.

use std::fmt::Write;

use fastrand::Rng;

pub const THREADS: u32 = 64;
/// The output is rows of this many words, four for each thread. The first row is `mine`, and each
/// operation has the next.
pub const ROW_WORDS: usize = 4 * THREADS as usize;
/// More than the chip has, so that ptxas must move some to registers.
const PREDICATES: u32 = 10;

const PROLOGUE: &str = "
.version 7.0
.target sm_50
.address_size 64
.const .align 8 .b32 table[8] = {1, 0x80008081, 0xdeadbeef, 7, 0x3f800000, -5, 99, 0x7fffffff};
.shared .align 1024 .b8 pool[1024];
.func (.reg .b32 r) scramble(.reg .b32 a, .reg .b32 b) {
    .reg .pred x;
    mul.lo.s32 r, a, b; setp.lt.s32 x, r, 0; @x ret; rem.u32 r, r, 77; ret;
}
.visible .entry k(.param .u64 in, .param .u64 out) {
    .local .align 16 .b8 array[64];
    .reg .b32 w<8>, slot, r, turns;
    .reg .b64 W<4>, input, mine, R;
    .reg .pred P<10>, q;
    ld.param.u64 input, [in]; ld.param.u64 mine, [out];
    mov.u32 r, %tid.x; mov.u32 slot, pool; mad.lo.u32 slot, r, 16, slot;
    mul.wide.u32 R, r, 16; add.s64 mine, mine, R; add.s64 R, R, input;
    ld.global.v4.b32 {w0, w1, w2, w3}, [R]; ld.global.v4.b32 {w4, w5, w6, w7}, [R+1024];
    ld.global.v2.b64 {W0, W1}, [R+2048]; ld.global.v2.b64 {W2, W3}, [R+3072];
    st.shared.v2.b64 [slot], {W0, W1};
    st.local.v2.b64 [array], {W0, W1}; st.local.v2.b64 [array+16], {W2, W3};
    st.local.v2.b64 [array+32], {W1, W2}; st.local.v2.b64 [array+48], {W3, W0};
";

/// Every line that a line with `<x,y>` in it stands for. There `\,` is a comma.
pub fn variants(line: &str) -> Vec<String> {
    let Some((before, rest)) = line.split_once('<') else { return vec![line.into()] };
    let (choices, after) = rest.split_once('>').unwrap();
    let choices = choices.replace("\\,", "\0");
    let lines = choices.split(',').map(|it| format!("{before}{}{after}", it.replace('\0', ",")));
    lines.flat_map(|line| variants(&line)).collect()
}

/// Four rows of words, with many that are special as integers or as floats.
pub fn input() -> Vec<u32> {
    const SPECIAL: [u32; 9] =
        [0, 1, 0xffff, 0x1_0000, 0x3f80_0000, 0x7f80_0000, 0x7fff_ffff, 1 << 31, u32::MAX];
    let mut random = Rng::with_seed(35);
    let word = |_| match random.u32(..8) {
        0 => SPECIAL[random.usize(..SPECIAL.len())],
        1 => random.u32(..70),
        2 => random.u32(..) & 0x83ff_ffff | 0x4000_0000,
        3 => random.u32(..) & 0x80ff_ffff | 0x3f00_0000,
        _ => random.u32(..),
    };
    (0..4 * ROW_WORDS).map(word).collect()
}

/// An immediate, a constant or a register, moved to `name`.
fn any_source(name: char, random: &mut Rng) -> String {
    let (bits, file, registers, immediates) = if name == 'B' {
        (64, 'W', 4, ["3", "-9", "0x4008000000000000", "0x3fd3333333333333"])
    } else {
        (32, 'w', 8, ["3", "-9", "0xc1200000", "0x3e99999a"])
    };
    let choice = random.usize(..registers);
    match random.u32(..5) {
        0 => format!("mov.b{bits} {name}, {};", immediates[choice % 4]),
        1 => format!("ld.const.b{bits} {name}, [table+{}];", choice * bits / 8),
        _ => format!("mov.b{bits} {name}, {file}{choice};"),
    }
}

/// An operation in a scope of its own, with its operands chosen.
fn scoped(operation: &str, random: &mut Rng) -> String {
    let sources = ['b', 'c', 'B'].map(|name| any_source(name, random)).concat();
    let operation = operation
        .replace("$a", &format!("w{}", random.u32(..8)))
        .replace("$A", &format!("W{}", random.u32(..4)))
        .replace("$C", &format!("W{}", random.u32(..4)))
        .replace("$p", &format!("P{}", random.u32(..PREDICATES)))
        .replace('$', "");
    format!(
        "{{ .reg .b16 h, i, j; .reg .b32 b, c, t, u, v; .reg .b64 B, T, U, V; .reg .pred x, y;
        {sources}\n{operation} }}"
    )
}

/// A kernel that does the operations in turn, and stores each result. If they are `chained`, each
/// result becomes a later source, and some are in a loop or behind a branch.
pub fn kernel(operations: &[String], chained: bool, seed: u64) -> String {
    let (mut random, mut ptx) = (Rng::with_seed(seed), PROLOGUE.to_owned());
    for n in 0..PREDICATES {
        writeln!(ptx, "setp.lt.s32 P{n}, w{}, w{};", n % 8, (n + 1 + n / 8) % 8).unwrap();
    }
    for (operation, row) in operations.iter().zip(1..) {
        let (predicate, word) = (random.u32(..PREDICATES), random.u32(..8));
        let offset = 4 * ROW_WORDS * row;
        let (store, keep) = if operation.contains("$R") {
            (format!("st.global.b64 [mine+{offset}], R;"), format!("mov.b64 W{}, R;", word / 2))
        } else if operation.contains("$q") {
            let store = format!("selp.b32 r, 7, 2, q; st.global.b32 [mine+{offset}], r;");
            (store, format!("mov.pred P{predicate}, q;"))
        } else {
            (format!("st.global.b32 [mine+{offset}], r;"), format!("mov.b32 w{word}, r;"))
        };
        let body = format!(
            "{}\n{store} {}",
            scoped(operation, &mut random),
            if chained { &keep } else { "" }
        );
        let may_diverge =
            chained && !["sync", "bar.", "active"].iter().any(|it| operation.contains(it));
        match random.u32(..8) {
            0 if may_diverge => writeln!(ptx, "@P{predicate} bra L{row}; {body} L{row}:"),
            1 if may_diverge => writeln!(
                ptx,
                "and.b32 turns, w{word}, 3; L{row}: {body}
                setp.ne.u32 q, turns, 0; sub.s32 turns, turns, 1; @q bra L{row};"
            ),
            _ => writeln!(ptx, "{body}"),
        }
        .unwrap();
    }
    ptx + "ret;\n}\n"
}
