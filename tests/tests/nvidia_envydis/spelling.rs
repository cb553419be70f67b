//! Instructions in envydis's words.

use warpsmith::internals::chip::Isa;
use warpsmith::internals::chip::nvidia::*;
use warpsmith::internals::reference::nvidia::Decoded;
use warpsmith::internals::reference::nvidia::effects::{dst_operand, texture_of};

fn source(src: Src) -> String {
    let operand = match src.operand {
        Operand::None => String::new(),
        Operand::Reg(Reg::ZERO) => "0x0".into(),
        Operand::Pred(Pred::TRUE) => "0x1".into(),
        Operand::Reg(Reg(number)) => format!("$r{number}"),
        Operand::Pred(Pred(number)) => format!("$p{number}"),
        Operand::Imm(bits) | Operand::LongImm(bits) => format!("{bits:#x}"),
        Operand::Const { bank, offset } => format!("c{bank}[{offset:#x}]"),
    };
    format!("{} {} {} {operand}", when(src.neg, "neg"), when(src.abs, "abs"), when(src.not, "not"))
}

fn address(space: &str, base: Src, offset: i32) -> String {
    let distance = format!("{}{:#x}", when(offset < 0, "-"), offset.unsigned_abs());
    match (source(base).trim(), offset) {
        ("0x0", _) => format!("{space}[{distance}]"),
        (base, 0) => format!("{space}[{base}]"),
        (base, _) => format!("{space}[{base}{}{distance}]", when(offset > 0, "+")),
    }
}

fn when(set: bool, word: &str) -> &str {
    if set { word } else { "" }
}

fn name(modifier: impl Spelled) -> String {
    modifier.name().to_lowercase()
}

fn int(signed: bool) -> &'static str {
    if signed { "s32" } else { "u32" }
}

fn size(size: Size) -> String {
    if size.bytes() < 4 { name(size) } else { format!("b{}", size.bytes() * 8) }
}

fn int_round(round: IntRound) -> &'static str {
    match round {
        IntRound::Nearest => "rni",
        IntRound::Floor => "rmi",
        IntRound::Ceil => "rpi",
        IntRound::Trunc => "rzi",
    }
}

/// An instruction, with its operands spelled as envydis does.
pub struct Spelling {
    isa: Isa,
    /// envydis prints the idle top bit of an integer comparison.
    unordered: bool,
    instruction: Instruction,
    dst: [String; MAX_DSTS],
    src: [String; MAX_SRCS],
}

impl Spelling {
    pub fn text(isa: Isa, Decoded { instruction, ignored }: Decoded) -> String {
        let mut dst = instruction.dst.map(|dst| source(Src::new(dst_operand(dst))));
        dst[0] += when(instruction.sets_cc, " $c");
        let this = Self {
            isa,
            unordered: ignored != 0,
            instruction,
            dst,
            src: instruction.src.map(source),
        };
        let parts =
            [Self::float, Self::integer, Self::conversion, Self::memory, Self::texture, Self::flow];
        let body = parts.iter().find_map(|part| part(&this)).unwrap_or_default();
        let guard = source(instruction.guard.into());
        format!(
            "{} {} {body}",
            when(instruction.join, "join"),
            when(instruction.guard != Guard::ALWAYS, &guard)
        )
    }

    /// The source with no sign, for where envydis puts the sign elsewhere.
    fn unsigned(&self, index: usize) -> String {
        source(self.instruction.src[index].with_neg(false))
    }

    fn sum(&self, first: usize, second: usize) -> &'static str {
        let src = self.instruction.src;
        if src[first].neg {
            "subr"
        } else if src[second].neg {
            "sub"
        } else {
            "add"
        }
    }

    fn min_or_max(&self) -> &'static str {
        if self.instruction.src[2] == Src::PT { "min" } else { "max" }
    }

    fn combined(&self, op: BoolOp, index: usize) -> String {
        let idle = op == BoolOp::And && self.instruction.src[index] == Src::PT;
        if idle { String::new() } else { format!("{} {}", name(op), self.src[index]) }
    }

    fn float(&self) -> Option<String> {
        let ([d, q], [a, b, c, _]) = (&self.dst, &self.src);
        let (flush, sat) = (|set| when(set, "ftz"), |set| when(set, "sat"));
        let src = self.instruction.src;
        let product = || {
            format!(
                "{} {} {}",
                when(src[0].neg != src[1].neg, "neg"),
                self.unsigned(0),
                self.unsigned(1)
            )
        };
        let factors =
            || format!("{} {d} {} {}", when(src[1].neg, "neg"), self.unsigned(0), self.unsigned(1));
        Some(match self.instruction.op {
            Op::Fadd { round, ftz, saturate } => {
                format!("add {} {} {} f32 {d} {a} {b}", flush(ftz), sat(saturate), name(round))
            }
            Op::Fmul { round, denormals, scale, saturate } => {
                let scale = name(scale).replace('d', "div").replace('m', "mul");
                format!(
                    "mul {scale} {} {} {} f32 {}",
                    name(denormals),
                    sat(saturate),
                    name(round),
                    factors()
                )
            }
            Op::Ffma { round, denormals, saturate } => format!(
                "fma {} {} {} f32 {d} {} {c}",
                name(denormals),
                sat(saturate),
                name(round),
                product()
            ),
            Op::Fmnmx { ftz } => format!("{} {} f32 {d} {a} {b}", self.min_or_max(), flush(ftz)),
            Op::Fset { compare, combine, ftz, float_result } => {
                format!(
                    "set {} {} {d} {} f32 {a} {b} {}",
                    flush(ftz),
                    when(float_result, "f32"),
                    name(compare),
                    self.combined(combine, 2)
                )
            }
            Op::Fsetp { compare, combine, ftz } => format!(
                "set {} {d} {q} {} f32 {a} {b} {}",
                flush(ftz),
                name(compare),
                self.combined(combine, 2)
            ),
            Op::Fcmp { compare, ftz } => {
                format!("slct {} {d} {a} {b} {} f32 {c}", flush(ftz), name(compare))
            }
            Op::Fswz { source, lanes, round, ftz, ndv } => {
                let from = ["l0", "l1", "l2", "l3", "dx", "dy"]
                    [QuadSource::ALL.iter().position(|known| *known == source)?];
                let lanes = lanes.map(|lane| match lane {
                    SwizzleOp::Add => "add",
                    SwizzleOp::BMinusA => "subr",
                    SwizzleOp::AMinusB => "sub",
                    SwizzleOp::MoveB => "mov2",
                });
                format!(
                    "quadop {} {} f32 {} {d} {} {from} {a} {b}",
                    flush(ftz),
                    name(round),
                    lanes.join(" "),
                    when(ndv, "dall")
                )
            }
            Op::Mufu { function, saturate } => {
                let function = name(function).replace("rsq", "rsqrt");
                format!(
                    "{function} {} {} {d} {a}",
                    sat(saturate),
                    when(!function.ends_with('h') || self.isa == Isa::Sm35, "f32")
                )
            }
            Op::Rro(reduction) => format!("pre{} f32 {d} {a}", name(reduction).replace("cos", "")),
            Op::Dadd { round } => format!("add {} f64 {d} {a} {b}", name(round)),
            Op::Dmul { round } => format!("mul {} f64 {}", name(round), factors()),
            Op::Dfma { round } => format!("fma {} f64 {d} {} {c}", name(round), product()),
            Op::Dmnmx => format!("{} f64 {d} {a} {b}", self.min_or_max()),
            Op::Dset { compare, combine, float_result } => format!(
                "set {} {d} {} f64 {a} {b} {}",
                when(float_result, "f32"),
                name(compare),
                self.combined(combine, 2)
            ),
            Op::Dsetp { compare, combine } => {
                format!("set {d} {q} {} f64 {a} {b} {}", name(compare), self.combined(combine, 2))
            }
            _ => return None,
        })
    }

    fn integer(&self) -> Option<String> {
        let ([d, q], [a, b, c, _]) = (&self.dst, &self.src);
        let (carry, high) = (|set| when(set, "$c"), |set| when(set, "high"));
        let [x, y, z] = [0, 1, 2].map(|index| self.unsigned(index));
        Some(match self.instruction.op {
            Op::Iadd { saturate, extended, .. } => format!(
                "{} {} {d} {x} {y} {}",
                self.sum(0, 1),
                when(saturate, "sat"),
                carry(extended)
            ),
            Op::Iscadd { shift, .. } => format!("{} {d} shl {x} {shift:#x} {y}", self.sum(0, 1)),
            Op::Imul { signed_a, signed_b, high: upper } => {
                format!("mul {} {d} {} {a} {} {b}", high(upper), int(signed_a), int(signed_b))
            }
            Op::Imad { signed_a, signed_b, high: upper, extended, .. } => {
                format!(
                    "{} {d} mul {} {} {x} {} {y} {z} {}",
                    self.sum(0, 2),
                    high(upper),
                    int(signed_a),
                    int(signed_b),
                    carry(extended)
                )
            }
            Op::Imadsp(None) => format!("mad sd {d} {a} {b} {c}"),
            // envydis has the two widths of `b` the wrong way round.
            Op::Imadsp(Some([first, second, third])) => format!(
                "mad {} {d} {a} {b} {c}",
                [
                    first,
                    if second == IntField::U24 { IntField::U16Low } else { IntField::U24 },
                    third
                ]
                .map(|field| name(field).replace("h0", "l").replace("h1", "h"))
                .join(" ")
            ),
            Op::Imnmx { signed, step } => {
                let (low, step) = (
                    step == MinMaxStep::Low,
                    name(step).replace("xlo", "low").replace("xhi", "high"),
                );
                format!("{} {step} {} {d} {a} {b} {}", self.min_or_max(), int(signed), carry(low))
            }
            Op::Iset { compare, signed, combine, extended, float_result } => {
                format!(
                    "set {} {d} {} {} {a} {b} {} {}",
                    when(float_result, "f32"),
                    name(compare),
                    int(signed),
                    carry(extended),
                    self.combined(combine, 2)
                )
            }
            Op::Isetp { compare, signed, combine, extended } => {
                format!(
                    "set {d} {q} {}{} {} {a} {b} {} {}",
                    name(compare),
                    when(self.unordered, "u"),
                    int(signed),
                    carry(extended),
                    self.combined(combine, 2)
                )
            }
            Op::Icmp { compare, signed } => {
                format!("slct {d} {a} {b} {} {} {c}", name(compare), int(signed))
            }
            // There envydis reads an immediate's sign twice, the second time as an inversion.
            Op::Lop { op, .. }
                if self.isa == Isa::Sm35
                    && matches!(self.instruction.src[1].operand, Operand::Imm(bits) if (bits as i32) < 0) =>
            {
                format!("{} {d} {a} not {b}", name(op))
            }
            Op::Lop { op, .. } => format!("{} {d} {a} {b}", name(op).replace("pass_b", "mov2")),
            Op::Shl { wrap, .. } => format!("shl {} {d} {a} {b}", when(wrap, "wrap")),
            Op::Shr { signed, wrap, .. } => {
                format!("shr {} {} {d} {a} {b}", int(signed), when(wrap, "wrap"))
            }
            Op::Shf { right, ty, wrap, high: upper, .. } => format!(
                "{}shf {} {d} {} {a} {c} {} {b}",
                if right { 'r' } else { 'l' },
                high(upper),
                name(ty),
                when(wrap, "wrap")
            ),
            Op::Bfe { signed, reverse } => {
                format!("ext {} {} {d} {a} {b}", when(reverse, "rev"), int(signed))
            }
            Op::Bfi => format!("ins {d} {a} {b} {c}"),
            Op::Flo { signed, shift_amount } => {
                format!("bfind {} {} {d} {a}", when(shift_amount, "shiftamt"), int(signed))
            }
            Op::Popc => format!("popc {d} {a} {b}"),
            // envydis prints an immediate selector last there, and in the middle on every other chip.
            Op::Prmt(mode) if self.isa == Isa::Sm35 && b.contains("0x") => {
                format!("prmt {} {d} {a} {c} {b}", name(mode))
            }
            Op::Prmt(mode) => format!("prmt {} {d} {a} {b} {c}", name(mode)),
            Op::Vshl { video, .. } => format!(
                "vshl {} {d} {} {a} {} u32 {b} {c}",
                int(video.signed_result),
                name(video.a),
                name(self.instruction.src[1].part)
            ),
            Op::Mov { lanes: 0xf } => format!("mov {d} {a}"),
            Op::Mov { lanes } => format!("l{} mov {d} {a}", lanes.ilog2()),
            Op::Sel => format!("selp {d} {a} {b} {c}"),
            _ => return None,
        })
    }

    fn conversion(&self) -> Option<String> {
        let (d, a) = (&self.dst[0], &self.src[0]);
        let part = match self.instruction.src[0].part {
            _ if self.isa == Isa::Sm35 => "",
            Part::B1 | Part::H1 => "0x1",
            Part::B2 => "0x2",
            Part::B3 => "0x3",
            _ => "0x0",
        };
        let (flush, sat) = (|set| when(set, "ftz"), |set| when(set, "sat"));
        Some(match self.instruction.op {
            Op::F2f { to, from, rounding, ftz, saturate } => {
                let rounding = match rounding {
                    FloatRounding::Precision(round) => name(round),
                    FloatRounding::Integer(round) => int_round(round).into(),
                    FloatRounding::Pass => "pass".into(),
                };
                format!(
                    "cvt {} {} {rounding} {} {d} {} {a} {}",
                    flush(ftz),
                    sat(saturate),
                    name(to),
                    name(from),
                    when(from.bits() < 32, part)
                )
            }
            Op::F2i { to, from, round, ftz } => format!(
                "cvt {} {} {} {d} {} {a}",
                flush(ftz),
                int_round(round),
                name(to),
                name(from)
            ),
            Op::I2f { to, from, round } => format!(
                "cvt {} {} {d} {} {} {a}",
                name(round),
                name(to),
                name(from),
                when(from.bits() < 32, part)
            ),
            Op::I2i { to, from, saturate } => format!(
                "cvt {} {} {d} {} {} {a}",
                sat(saturate),
                name(to),
                name(from),
                when(from.bits() < 32, part)
            ),
            _ => return None,
        })
    }

    fn memory(&self) -> Option<String> {
        let ([d, q], [a, b, c, e]) = (&self.dst, &self.src);
        let (base, later) = (self.instruction.src[0], self.isa == Isa::Sm35);
        let place = |access: Access| {
            let space =
                if access.space == Space::Generic { "g".into() } else { name(access.space) };
            format!(
                "{} {} {}",
                size(access.size),
                name(access.cache),
                address(&space, base, access.offset)
            )
        };
        let attribute = |offset: i32| {
            if later { format!("a[{offset:#x}]") } else { address("a", base, offset) }
        };
        let kind = |of: Attributes| {
            format!("{} {} b{}", when(of.patch, "patch"), when(of.output, "out"), of.words * 32)
        };
        let ty = |atomic: Atomic| {
            if atomic.ty == AtomicType::U32 {
                "u32".into()
            } else {
                name(atomic.ty).replace(".ftz.rn", "")
            }
        };
        let bound = |surface: Surface, handle: usize| {
            let dim = name(surface.dim).replace("2d_array", "e2d");
            format!("{dim} {} {a}", address("img", self.instruction.src[handle], 0))
        };
        Some(match self.instruction.op {
            Op::Ld { access, .. } => format!("ld {d} {}", place(access)),
            Op::St(access) => format!("st {} {b}", place(access)),
            Op::Ldc { size: bytes, .. } => {
                let Operand::Const { bank, offset } = self.instruction.src[1].operand else {
                    return None;
                };
                format!(
                    "ld {} {d} {}",
                    size(bytes),
                    address(&format!("c{bank}"), base, (offset as i16).into())
                )
            }
            Op::Ldslk { size: bytes, offset } => {
                format!("ld lock {} {q} {d} {}", size(bytes), address("s", base, offset))
            }
            Op::Stsul { offset, .. } => format!(
                "st unlock {} {} {b}",
                when(self.isa != Isa::Sm20, d),
                address("s", base, offset)
            ),
            Op::Red(atomic) => format!(
                "red {} {} {} {b}",
                name(atomic.op),
                ty(atomic),
                address("g", base, atomic.offset)
            ),
            Op::Atom(atomic) => {
                let operands = format!("{d} {} {b}", address("g", base, atomic.offset));
                match (atomic.op, self.instruction.src[1].operand) {
                    (AtomicOp::CompareSwap, Operand::Reg(Reg(first))) => {
                        format!("cas {operands} $r{}", first + 1)
                    }
                    (AtomicOp::Exchange, _) if !later => format!("exch {operands}"),
                    _ => format!("ld {} {} {operands}", name(atomic.op), ty(atomic)),
                }
            }
            Op::Cctl { op, offset, .. } => {
                format!("cctl {} {} {}", name(op), when(!later, "0x0"), address("g", base, offset))
            }
            Op::Membar(scope) => format!("membar {}", name(scope)),
            Op::Ald(of) => format!(
                "ld {} {d} {} {} {b}",
                kind(of),
                attribute(of.offset.into()),
                when(later, a)
            ),
            Op::Ast(of) => format!(
                "st {} {} {b} {} {c}",
                kind(of),
                attribute(of.offset.into()),
                when(later, a)
            ),
            Op::Al2p(of) => format!("al2p {} {d} {a} {:#x}", when(of.output, "out"), of.offset),
            Op::Vild { offset } => format!("ld {d} {}", address("p", base, offset.into())),
            Op::Ipa { offset, mode, at, saturate } => {
                let mode = if mode == Interpolation::Multiply {
                    "mul".into()
                } else {
                    name(mode).replace("constant", "flat")
                };
                let at = name(at).replace("centroid", "cent").replace("offset", "off");
                format!(
                    "interp {mode} {at} {} f32 {d} {} {b} {} {c}",
                    when(saturate, "sat"),
                    attribute(offset.into()),
                    when(later, a)
                )
            }
            Op::Pixld { info, offset } => format!(
                "pixinfo {d} {q} {} {}",
                name(info).replace("my_index", "sampleid"),
                address("pix", base, offset.into())
            ),
            Op::Out(mode) => format!(
                "out {} {d} {a} {b}",
                name(mode).replace("_then_", " ").replace("cut", "restart")
            ),
            Op::Suld { surface, data: SurfaceData::Raw(bytes), cache } => {
                format!("suldb {} {} {d} {}", size(bytes), name(cache), bound(surface, 1))
            }
            Op::Sust { surface, data: SurfaceData::Formatted(0xf), cache } => {
                format!("sustp {} {} {b}", name(cache), bound(surface, 2))
            }
            Op::Sulea { surface, size: bytes } => {
                format!("suleab {q} {d} {} {}", size(bytes), bound(surface, 1))
            }
            Op::Suclamp { layout, log2_bytes, signed, offset, .. } => format!(
                "suclamp {} {} r{} {q} {d} {a} {b} {offset:#x}",
                int(signed),
                name(layout),
                1 << log2_bytes
            ),
            Op::Subfm { three_d } => format!("subfm {} {q} {d} {a} {b} {c}", when(three_d, "3d")),
            Op::Sueau => format!("sueau {d} {a} {b} {c}"),
            Op::Suldga(SurfaceAccess { data: SurfaceData::Raw(bytes), cache, ty, .. }) => {
                format!(
                    "suldgb {} {} {} {d} {} {b} {c}",
                    size(bytes),
                    name(cache),
                    name(ty),
                    address("g", base, 0)
                )
            }
            Op::Sustga(SurfaceAccess { data: SurfaceData::Formatted(0xf), cache, ty, .. }) => {
                format!("sustgp {} {} {} {c} {b} {e}", name(cache), name(ty), address("g", base, 0))
            }
            _ => return None,
        })
    }

    fn texture(&self) -> Option<String> {
        let texture = texture_of(self.instruction.op)?;
        let level = |lod| match lod {
            Lod::Zero => "lzero",
            Lod::Bias => "lbias",
            Lod::Level => "llod",
            _ => "",
        };
        let (off, shadow, dall) =
            (|set| when(set, "off"), |set| when(set, "shadow"), |set| when(set, "dall"));
        let dim = name(texture.dim);
        let dim = dim.strip_prefix("array_").map_or(format!("t{dim}"), |dim| format!("a{dim}"));
        let head = match self.instruction.op {
            Op::Tex { lod, offset, compare, ndv, .. } => format!(
                "tex {dim} {} {} {} {}",
                level(lod),
                off(offset),
                shadow(compare),
                dall(ndv)
            ),
            Op::Tld { lod, offset, multisample, .. } => {
                format!("texfetch {dim} {} {} {}", level(lod), off(offset), when(multisample, "ms"))
            }
            Op::Tld4 { component, offsets, compare, .. } => {
                let offsets = name(offsets).replace("aoffi", "off").replace("ptp", "off8");
                format!("texgather {dim} {} {offsets} {}", name(component), shadow(compare))
            }
            Op::Txd { offset, .. } => format!("texgrad {dim} {}", off(offset)),
            Op::Txq { query: TexQuery::Dimension, .. } => "texquery tdims".into(),
            Op::Txq { query: TexQuery::TextureType, .. } => "texquery ttype".into(),
            _ => return None,
        };
        let binding = match (texture.binding, self.isa) {
            (Binding::Units { image, sampler, indexed }, _) => {
                format!("{} $t{image} $s{sampler}", when(indexed, "ind"))
            }
            (Binding::Slot(slot), Isa::Sm35) => format!("c[{:#x}]", slot * 4),
            (Binding::Slot(slot), _) => format!("$t{} $s{}", slot & 0xff, slot >> 8),
            (Binding::Bindless, Isa::Sm35) => "ind".into(),
            (Binding::Bindless, _) => "ind $t255 $s31".into(),
        };
        let second = when(self.instruction.src[1] != Src::RZ, &self.src[1]);
        Some(format!(
            "{head} {} mask{:x} {} {binding} {} {second}",
            name(texture.phase),
            texture.mask,
            self.dst[0],
            self.src[0]
        ))
    }

    fn flow(&self) -> Option<String> {
        let ([d, q], [a, b, c, _]) = (&self.dst, &self.src);
        let always = Condition::True;
        Some(match self.instruction.op {
            Op::Pset { op, combine, .. } => {
                format!("set {d} {a} {} {}", self.combined(op, 1), self.combined(combine, 2))
            }
            Op::Psetp { op, combine } => {
                format!("set {d} {q} {a} {} {}", self.combined(op, 1), self.combined(combine, 2))
            }
            Op::S2r(register) => format!("mov {d} ${}", special_name(register)),
            Op::Vote(mode) => format!("vote {} {d} {q} {a}", name(mode).replace("eq", "uni")),
            Op::Shfl(mode) => format!("shfl {} {q} {d} {a} {b} {c}", name(mode)),
            Op::Bar(BarrierMode::Sync) if self.isa == Isa::Sm35 => format!("bar sync {a} {b} {c}"),
            Op::Bar(BarrierMode::Sync) => format!("bar popc 0x1 0x0 {a} {b} {c}"),
            Op::Texdepbar(count) => format!("texbar {count:#x}"),
            Op::Bra { condition, uniform: false, limit: false } if condition == always => {
                format!("bra {a}")
            }
            Op::Jcal { no_increment: true } => format!("call {a}").replace("0x", "abs 0x"),
            Op::Pret { no_increment: true } => format!("preret {a}"),
            Op::Ssy => format!("joinat {a}"),
            Op::Pbk => format!("prebrk {a}"),
            Op::Pcnt => format!("precont {a}"),
            Op::Brk(Condition::True) => "brk".into(),
            Op::Cont(Condition::True) => "cont".into(),
            Op::Ret(Condition::True) => "ret".into(),
            Op::Exit(Condition::True) => "exit".into(),
            Op::Kil(Condition::True) => "discard".into(),
            Op::Sam => "quadon".into(),
            Op::Ram => "quadpop".into(),
            Op::Nop => "nop".into(),
            _ => return None,
        })
    }
}

fn special_name(register: SpecialReg) -> String {
    match register.0 {
        0x10 => "vtxcnt".into(),
        0x11 => "invoc".into(),
        // Maxwell has no such registers, so nvdisasm has no names for them.
        0x29..=0x2b => format!("ntid{}", ["x", "y", "z"][usize::from(register.0 - 0x29)]),
        0x2d..=0x2f => format!("nctaid{}", ["x", "y", "z"][usize::from(register.0 - 0x2d)]),
        _ => {
            let name = register
                .name()
                .unwrap_or_default()
                .to_lowercase()
                .replace("sr_", "")
                .replace('.', "");
            name.strip_suffix("mask")
                .map_or(name.clone(), |relation| format!("lanemask_{relation}"))
        }
    }
}
