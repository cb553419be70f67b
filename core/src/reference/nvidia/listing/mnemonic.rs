//! An operation's name and modifiers.

use core::fmt::{self, Formatter};

use super::{COMPONENTS, Letters, Text};
use crate::chip::nvidia::*;
use crate::reference::nvidia::effects::{is_half_precision, texture_of};

/// Writes each of the modifiers that is not empty, after a dot.
macro_rules! spell {
    ($f:expr, $($modifier:expr),+) => {
        dotted($f, &[$(Modifier::text($modifier)),+])
    };
}

trait Modifier {
    fn text(self) -> &'static str;
}

impl Modifier for &'static str {
    fn text(self) -> &'static str {
        self
    }
}

impl<T: Spelled> Modifier for T {
    fn text(self) -> &'static str {
        self.name()
    }
}

fn dotted(f: &mut Formatter, modifiers: &[&str]) -> fmt::Result {
    modifiers.iter().filter(|text| !text.is_empty()).try_for_each(|text| write!(f, ".{text}"))
}

fn when(set: bool, text: &'static str) -> &'static str {
    if set { text } else { "" }
}

fn unsigned(signed: bool) -> &'static str {
    when(!signed, "U32")
}

/// The types of two factors, which are left out if both are signed.
fn factor_types(signed_a: bool, signed_b: bool) -> &'static str {
    match (signed_a, signed_b) {
        (true, true) => "",
        (true, false) => "S32.U32",
        (false, true) => "U32.S32",
        (false, false) => "U32.U32",
    }
}

pub fn write(f: &mut Formatter, text: &Text) -> fmt::Result {
    let instruction = &text.instruction;
    let long = instruction.src.iter().any(|source| matches!(source.operand, Operand::LongImm(_)));
    let suffix = if is_half_precision(instruction.op) { "_32I" } else { "32I" };
    write!(f, "{}{}", name(instruction.op), when(long, suffix))?;
    // Each of these knows the modifiers of its own operations, and writes nothing for the others.
    float(f, instruction.op)?;
    integer(f, instruction.op)?;
    video(f, instruction)?;
    memory(f, text)?;
    texture(f, text)?;
    surface(f, instruction.op)?;
    flow(f, instruction.op)?;
    dotted(f, &[when(instruction.join, "S")])
}

#[rustfmt::skip]
fn name(op: Op) -> &'static str {
    use Op::*;
    match op {
        Fadd { .. } => "FADD", Fmul { .. } => "FMUL", Ffma { .. } => "FFMA", Fmnmx { .. } => "FMNMX",
        Fset { .. } => "FSET", Fsetp { .. } => "FSETP", Fcmp { .. } => "FCMP", Fchk => "FCHK.DIVIDE",
        Fswzadd { .. } => "FSWZADD", Mufu { .. } => "MUFU", Rro(_) => "RRO",
        Dadd { .. } => "DADD", Dmul { .. } => "DMUL", Dfma { .. } => "DFMA", Dmnmx => "DMNMX",
        Dset { .. } => "DSET", Dsetp { .. } => "DSETP",
        Hadd2 { .. } => "HADD2", Hmul2 { .. } => "HMUL2", Hfma2 { .. } => "HFMA2",
        Hset2 { .. } => "HSET2", Hsetp2 { .. } => "HSETP2", P2r { .. } => "P2R", R2p(_) => "R2P",
        Iadd { .. } => "IADD", Iadd3 { .. } => "IADD3", Iscadd { .. } => "ISCADD", Lea { .. } => "LEA",
        Imul { .. } => "IMUL", Imad { .. } => "IMAD", Xmad { .. } => "XMAD", Imnmx { .. } => "IMNMX",
        Iset { .. } => "ISET", Isetp { .. } => "ISETP", Icmp { .. } => "ICMP",
        Lop { .. } => "LOP", Lop3 { .. } => "LOP3.LUT", Shl { .. } => "SHL", Shr { .. } => "SHR",
        Shf { .. } => "SHF", Bfe { .. } => "BFE", Bfi => "BFI", Flo { .. } => "FLO", Popc => "POPC",
        Prmt(_) => "PRMT", F2f { .. } => "F2F", F2i { .. } => "F2I", I2f { .. } => "I2F", I2i { .. } => "I2I",
        Mov { .. } => "MOV", Sel => "SEL", Pset { .. } => "PSET", Psetp { .. } => "PSETP",
        Cset { .. } => "CSET", Csetp { .. } => "CSETP", S2r(_) => "S2R", Cs2r(_) => "CS2R",
        Vote(_) => "VOTE", Shfl(_) => "SHFL",
        Vadd { .. } => "VADD", Vabsdiff(_) => "VABSDIFF", Vmnmx { .. } => "VMNMX", Vmad { .. } => "VMAD",
        Vshl { .. } => "VSHL", Vshr { .. } => "VSHR", Vset { .. } => "VSET", Vsetp { .. } => "VSETP",
        Vector(VectorOp::Add { .. }, _) => "VADD", Vector(VectorOp::AbsDiff, _) => "VABSDIFF",
        Vector(VectorOp::MinMax { .. }, _) => "VMNMX", Vector(VectorOp::Set(_), _) => "VSET",
        Vector(VectorOp::Shift { right: false, .. }, _) => "VSHL",
        Vector(VectorOp::Shift { right: true, .. }, _) => "VSHR", Vector(VectorOp::Select, _) => "VSEL",
        Ld { .. } => "LD", St(_) => "ST", Ldc { .. } => "LDC", Atom(_) => "ATOM", Red(_) => "RED",
        Cctl { .. } => "CCTL", Cctll { .. } => "CCTLL", Membar(_) => "MEMBAR",
        Ald(_) => "ALD", Ast(_) => "AST", Al2p(_) => "AL2P", Ipa { .. } => "IPA", Isberd { .. } => "ISBERD",
        Pixld { .. } => "PIXLD", Out(_) => "OUT",
        Tex { .. } => "TEX", Tld { .. } => "TLD", Tld4 { .. } => "TLD4", Txd { .. } => "TXD",
        Tmml { .. } => "TMML", Txq { .. } => "TXQ", Texs { .. } => "TEXS", Tlds { .. } => "TLDS",
        Tld4s { .. } => "TLD4S", Txa { .. } => "TXA",
        Suld { .. } => "SULD", Sust { .. } => "SUST", Suatom { .. } => "SUATOM", Sured { .. } => "SURED",
        Bra { .. } => "BRA", Brx { .. } => "BRX", Jmp { .. } => "JMP", Cal { .. } => "CAL",
        Jmx { .. } => "JMX",
        Jcal { .. } => "JCAL", Pret { .. } => "PRET", Ssy => "SSY", Pbk => "PBK", Pcnt => "PCNT",
        Sync(_) => "SYNC", Brk(_) => "BRK", Cont(_) => "CONT", Ret(_) => "RET", Exit(_) => "EXIT",
        Kil(_) => "KIL", Sam => "SAM", Ram => "RAM", Bar(_) => "BAR", B2r => "B2R.RESULT",
        Depbar { .. } => "DEPBAR", Bpt { .. } => "BPT", Nop => "NOP",
        Fswz { .. } => "FSWZ", Isad { .. } => "ISAD", Imadsp(_) => "IMADSP", Ldslk { .. } => "LDSLK",
        Stsul { .. } => "STSUL", Vild { .. } => "VILD", Texdepbar(_) => "TEXDEPBAR",
        Sulea { .. } => "SULEA", Suclamp { .. } => "SUCLAMP", Subfm { .. } => "SUBFM",
        Sueau => "SUEAU", Suldga(_) => "SULDGA", Sustga(_) => "SUSTGA",
    }
}

fn float(f: &mut Formatter, op: Op) -> fmt::Result {
    let (flush, sat, bf) = (|set| when(set, "FTZ"), |set| when(set, "SAT"), |set| when(set, "BF"));
    match op {
        Op::Fadd { round, ftz, saturate } => spell!(f, flush(ftz), round, sat(saturate)),
        Op::Fmul { round, denormals, scale, saturate } => {
            spell!(f, denormals, scale, round, sat(saturate))
        }
        Op::Ffma { round, denormals, saturate } => spell!(f, denormals, round, sat(saturate)),
        Op::Fmnmx { ftz } => spell!(f, flush(ftz)),
        Op::Fset { compare, combine, ftz, float_result } => {
            spell!(f, bf(float_result), compare, flush(ftz), combine)
        }
        Op::Fsetp { compare, combine, ftz } => spell!(f, compare, flush(ftz), combine),
        Op::Fcmp { compare, ftz } => {
            spell!(f, when(compare != FloatCompare::Gt, compare.name()), flush(ftz))
        }
        Op::Fswzadd { round, ftz, ndv, .. } => spell!(f, flush(ftz), round, when(ndv, "NDV")),
        Op::Fswz { source, round, ftz, ndv, .. } => {
            spell!(f, source, flush(ftz), round, when(ndv, "NDV"))
        }
        Op::Mufu { function, saturate } => spell!(f, function, sat(saturate)),
        Op::Rro(reduction) => spell!(f, reduction),
        Op::Dadd { round } | Op::Dmul { round } | Op::Dfma { round } => spell!(f, round),
        Op::Dset { compare, combine, float_result } => {
            spell!(f, bf(float_result), compare, combine)
        }
        Op::Dsetp { compare, combine } => spell!(f, compare, combine),
        Op::Hadd2 { result, ftz, saturate } => spell!(f, result, flush(ftz), sat(saturate)),
        Op::Hmul2 { result, denormals, saturate } | Op::Hfma2 { result, denormals, saturate } => {
            spell!(f, result, denormals, sat(saturate))
        }
        Op::Hset2 { compare, combine, ftz, float_result } => {
            spell!(f, bf(float_result), compare, flush(ftz), combine)
        }
        Op::Hsetp2 { compare, combine, ftz, both } => {
            spell!(f, compare, when(both, "H_AND"), flush(ftz), combine)
        }
        Op::F2f { to, from, rounding, ftz, saturate } => {
            let rounding = match rounding {
                FloatRounding::Precision(round) => round.name(),
                FloatRounding::Integer(round) => round.name(),
                FloatRounding::Pass => "PASS",
            };
            spell!(f, flush(ftz), to, from, rounding, sat(saturate))
        }
        Op::F2i { to, from, round, ftz } => {
            spell!(f, flush(ftz), to, from, when(round != IntRound::Nearest, round.name()))
        }
        Op::I2f { to, from, round } => spell!(f, to, from, round),
        Op::I2i { to, from, saturate } => spell!(f, to, from, sat(saturate)),
        _ => Ok(()),
    }
}

fn integer(f: &mut Formatter, op: Op) -> fmt::Result {
    let (x, po, hi) = (|set| when(set, "X"), |set| when(set, "PO"), |set| when(set, "HI"));
    let (sat, w) = (|set| when(set, "SAT"), |set| when(set, "W"));
    match op {
        Op::Iadd { saturate, extended, plus_one } => {
            spell!(f, po(plus_one), sat(saturate), x(extended))
        }
        Op::Iadd3 { shift, extended } => spell!(f, shift, x(extended)),
        Op::Iscadd { plus_one, .. } => spell!(f, po(plus_one)),
        Op::Lea { high, extended, .. } => spell!(f, hi(high), x(extended)),
        Op::Imul { signed_a, signed_b, high } => {
            spell!(f, factor_types(signed_a, signed_b), hi(high))
        }
        Op::Imad { signed_a, signed_b, high, saturate, extended, plus_one } => {
            spell!(
                f,
                factor_types(signed_a, signed_b),
                hi(high),
                po(plus_one),
                sat(saturate),
                x(extended)
            )
        }
        Op::Xmad { signed_a, signed_b, shift_product, merge, addend, extended } => {
            let ty = |signed| when(signed_a || signed_b, if signed { "S16" } else { "U16" });
            spell!(
                f,
                ty(signed_a),
                ty(signed_b),
                when(shift_product, "PSL"),
                addend,
                when(merge, "MRG"),
                x(extended)
            )
        }
        Op::Imnmx { signed, step } => spell!(f, unsigned(signed), step),
        Op::Iset { compare, signed, combine, extended, float_result } => {
            spell!(f, when(float_result, "BF"), compare, unsigned(signed), x(extended), combine)
        }
        Op::Isetp { compare, signed, combine, extended } => {
            spell!(f, compare, unsigned(signed), x(extended), combine)
        }
        Op::Icmp { compare, signed } => spell!(f, compare, unsigned(signed)),
        Op::Lop { op, test, extended } => spell!(f, op, x(extended), test),
        Op::Lop3 { test, extended, .. } => spell!(f, x(extended), test),
        Op::Shl { wrap, extended } => spell!(f, w(wrap), x(extended)),
        Op::Shr { signed, wrap, reverse, extended } => {
            spell!(f, unsigned(signed), w(wrap), x(extended), when(reverse, "BREV"))
        }
        Op::Shf { right, ty, wrap, high, extended } => {
            let step = if high && extended {
                "XHI"
            } else if high {
                "HI"
            } else {
                x(extended)
            };
            spell!(f, if right { "R" } else { "L" }, w(wrap), ty, step)
        }
        Op::Bfe { signed, reverse } => spell!(f, unsigned(signed), when(reverse, "BREV")),
        Op::Flo { signed, shift_amount } => spell!(f, unsigned(signed), when(shift_amount, "SH")),
        Op::Isad { signed } => spell!(f, unsigned(signed)),
        Op::Imadsp(Some([a, b, c])) => spell!(f, a, b, c),
        Op::Imadsp(None) => spell!(f, "SD"),
        Op::Prmt(mode) => spell!(f, mode),
        _ => Ok(()),
    }
}

fn video(f: &mut Formatter, instruction: &Instruction) -> fmt::Result {
    // The types are left out when they are the widest signed ones that the form has.
    let immediate = matches!(instruction.src[1].operand, Operand::Imm(_));
    let types = |video: Video, signed_b: bool| {
        let widest = video.b.bits() == if immediate { 16 } else { 32 };
        let usual = video.a == IntType::S32 && widest && video.b.is_signed() == signed_b;
        (when(!usual, video.a.name()), when(!usual, video.b.name()))
    };
    let (sat, ud) = (
        |video: Video| when(video.saturate, "SAT"),
        |video: Video| when(!video.signed_result, "UD"),
    );
    match instruction.op {
        Op::Vadd { video, plus_one } => {
            let (a, b) = types(video, true);
            spell!(f, ud(video), a, b, when(plus_one, "PO"), sat(video), video.merge)
        }
        Op::Vabsdiff(video) => {
            let (a, b) = types(video, true);
            spell!(f, when(video.signed_result, "SD"), a, b, sat(video), video.merge)
        }
        Op::Vmnmx { video, max } => {
            let (a, b) = types(video, true);
            spell!(f, ud(video), a, b, when(max, "MX"), sat(video), video.merge)
        }
        Op::Vmad { video, scale, plus_one } => {
            let (a, b) = types(video, true);
            spell!(f, a, b, when(plus_one, "PO"), scale, sat(video))
        }
        Op::Vshl { video, wrap } | Op::Vshr { video, wrap } => {
            let (a, b) = types(video, false);
            spell!(f, ud(video), a, b, when(wrap, "W"), sat(video), video.merge)
        }
        Op::Vset { video, compare } => {
            let (a, b) = types(video, true);
            spell!(f, compare, a, b, video.merge)
        }
        Op::Vsetp { video, compare, combine } => {
            let (a, b) =
                if immediate { (video.a.name(), video.b.name()) } else { types(video, true) };
            spell!(f, compare, a, b, combine)
        }
        Op::Vector(op, modifiers) => vector(f, op, modifiers),
        _ => Ok(()),
    }
}

fn vector(f: &mut Formatter, op: VectorOp, vector: Vector) -> fmt::Result {
    let Vector { lanes, signed_a, signed_b, signed_result, saturate, merge, mask, .. } = vector;
    let ty = |signed| match (lanes, signed) {
        (VectorLanes::Four, false) => "U8",
        (VectorLanes::Four, true) => "S8",
        (VectorLanes::Two, false) => "U16",
        (VectorLanes::Two, true) => "S16",
    };
    let [a, b] = [signed_a, signed_b].map(|signed| when(!(signed_a && signed_b), ty(signed)));
    let ud = when(!signed_result, "UD");
    f.write_str(lanes.name())?;
    match op {
        VectorOp::Add { average } => spell!(f, ud, a, b, when(average, "AVRG")),
        VectorOp::AbsDiff => spell!(f, when(signed_result, "SD"), a, b),
        VectorOp::MinMax { max } => spell!(f, ud, a, b, when(max, "MX")),
        VectorOp::Set(compare) => spell!(f, compare, a, b),
        VectorOp::Shift { wrap, .. } => {
            // The last lane's mask is spelled `.W` too, so before it the clamp is not left out.
            const LAST_LANE: u8 = 0b1000;
            spell!(f, ud, when(!signed_a, a), if wrap { "W" } else { when(mask == LAST_LANE, "C") })
        }
        VectorOp::Select => spell!(f, ud, a, b),
    }?;
    spell!(f, when(saturate, "SAT"), merge)?;
    if mask == lanes.all() { Ok(()) } else { write!(f, ".{}", Letters("XYZW", mask)) }
}

fn memory(f: &mut Formatter, Text { instruction, isa, .. }: &Text) -> fmt::Result {
    let e = |wide| when(wide, "E");
    let indexed = instruction.src[0] != Src::RZ;
    match instruction.op {
        Op::Ld { access, .. } | Op::St(access) => {
            let uniform = matches!(instruction.op, Op::Ld { uniform: true, .. });
            let size = if uniform && access.size == Size::B32 { "32" } else { access.size.name() };
            f.write_str(access.space.name())?;
            spell!(f, e(access.wide), access.cache, when(uniform, "U"), size)
        }
        Op::Ldc { size, indexing } => spell!(f, size, indexing),
        Op::Atom(atomic) | Op::Red(atomic) => {
            let untyped = atomic.op == AtomicOp::CompareSwap && atomic.ty == AtomicType::U64;
            f.write_str(when(atomic.space == Space::Shared, "S"))?;
            spell!(f, e(atomic.wide), atomic.op, if untyped { "64" } else { atomic.ty.name() })
        }
        Op::Cctl { op, cache, wide, .. } => spell!(f, e(wide), cache, op),
        Op::Cctll { op, .. } => spell!(f, op),
        Op::Ldslk { size, .. } | Op::Stsul { size, .. } => spell!(f, size),
        Op::Membar(scope) => spell!(f, scope),
        Op::Ald(attributes) | Op::Ast(attributes) | Op::Al2p(attributes) => {
            let Attributes { words, output, patch, .. } = attributes;
            let physical =
                isa.is_maxwell() && indexed && !patch && !matches!(instruction.op, Op::Al2p(_));
            spell!(f, when(output, "O"), when(patch, "P"), when(physical, "PHYS"))?;
            if words > 1 { write!(f, ".{}", u32::from(words) * u32::BITS) } else { Ok(()) }
        }
        Op::Ipa { mode, at, saturate, .. } => {
            spell!(f, when(indexed, "IDX"), mode, at, when(saturate, "SAT"))
        }
        Op::Isberd { buffer, output, skew, size } => {
            let size = if size == Size::B32 { "32" } else { when(size != Size::U8, size.name()) };
            spell!(f, when(output, "O"), buffer, when(skew, "SKEW"), size)
        }
        Op::Pixld { info, .. } => spell!(f, info),
        Op::Out(mode) => spell!(f, mode),
        _ => Ok(()),
    }
}

fn texture(f: &mut Formatter, text: &Text) -> fmt::Result {
    let Some(texture) = texture_of(text.instruction.op) else { return Ok(()) };
    let b = match texture.binding {
        Binding::Bindless => "B",
        Binding::Units { indexed: true, .. } => "I",
        _ => "",
    };
    let (aoffi, dc, ms) = (|set| when(set, "AOFFI"), |set| when(set, "DC"), |set| when(set, "MS"));
    match text.instruction.op {
        Op::Tex { lod, offset, compare, ndv, .. } => {
            spell!(f, b, lod, aoffi(offset), dc(compare), when(ndv, "NDV"))
        }
        Op::Tld { lod, offset, multisample, clamp, .. } => {
            spell!(f, b, lod, aoffi(offset), ms(multisample), when(clamp, "CL"))
        }
        Op::Tld4 { component, offsets, compare, ndv, .. } => {
            spell!(f, component, b, offsets, dc(compare), when(ndv, "NDV"))
        }
        Op::Txd { offset, .. } => spell!(f, b, aoffi(offset)),
        Op::Tmml { ndv, .. } => spell!(f, b, "LOD", when(ndv, "NDV")),
        Op::Txa { ndv, .. } => spell!(f, when(ndv, "NDV")),
        Op::Texs { lod, compare, .. } => spell!(f, lod, dc(compare)),
        Op::Tlds { lod, offset, multisample, .. } => spell!(f, lod, aoffi(offset), ms(multisample)),
        Op::Tld4s { component, offset, compare, .. } => {
            spell!(f, component, aoffi(offset), dc(compare))
        }
        _ => spell!(f, b),
    }?;
    let phase = match text.control.reuse & 0b11 {
        1 => TexPhase::Independent,
        2 => TexPhase::Last,
        _ => texture.phase,
    };
    spell!(f, when(texture.no_dependents, "NODEP"), phase)
}

fn surface(f: &mut Formatter, op: Op) -> fmt::Result {
    let start = |f: &mut Formatter, surface: Surface, raw| {
        spell!(f, if raw { "D" } else { "P" }, when(surface.byte_addressed, "BA"), surface.dim)
    };
    match op {
        Op::Suld { surface, data, cache } | Op::Sust { surface, data, cache } => {
            start(f, surface, matches!(data, SurfaceData::Raw(_)))?;
            surface_data(f, cache, data, surface.clamp)
        }
        Op::Suldga(access) | Op::Sustga(access) => {
            spell!(f, if matches!(access.data, SurfaceData::Raw(_)) { "D" } else { "P" })?;
            surface_data(f, access.cache, access.data, access.clamp)?;
            spell!(f, access.ty)
        }
        Op::Sulea { surface, size } => spell!(f, surface.dim, size, surface.clamp),
        Op::Suclamp { layout, log2_bytes, two_d, signed, .. } => {
            write!(f, ".{}.R{}", layout.name(), 1u32.unbounded_shl(log2_bytes.into()))?;
            spell!(f, when(two_d, "2D"), unsigned(signed))
        }
        Op::Subfm { three_d } => spell!(f, when(three_d, "3D")),
        Op::Suatom { surface, raw, op, ty } | Op::Sured { surface, raw, op, ty } => {
            start(f, surface, raw)?;
            spell!(f, op, ty, surface.clamp)
        }
        _ => Ok(()),
    }
}

fn surface_data(
    f: &mut Formatter,
    cache: Cache,
    data: SurfaceData,
    clamp: SurfaceClamp,
) -> fmt::Result {
    spell!(f, cache)?;
    match data {
        SurfaceData::Raw(size) => spell!(f, size)?,
        SurfaceData::Formatted(0xf) => {}
        SurfaceData::Formatted(mask) => write!(f, ".{}", Letters(COMPONENTS, mask))?,
    }
    spell!(f, clamp)
}

fn flow(f: &mut Formatter, op: Op) -> fmt::Result {
    match op {
        Op::Pset { op, combine, float_result } => spell!(f, when(float_result, "BF"), op, combine),
        Op::Psetp { op, combine } => spell!(f, op, combine),
        Op::Cset { condition, combine, float_result } => {
            spell!(f, when(float_result, "BF"), condition, combine)
        }
        Op::Csetp { condition, combine } => spell!(f, condition, combine),
        Op::P2r { byte, .. } => spell!(f, byte),
        Op::Vote(mode) => spell!(f, mode),
        Op::Shfl(mode) => spell!(f, mode),
        Op::Bra { uniform, limit, .. } | Op::Jmp { uniform, limit, .. } => {
            spell!(f, when(uniform, "U"), when(limit, "LMT"))
        }
        Op::Brx { limit, .. } | Op::Jmx { limit, .. } => spell!(f, when(limit, "LMT")),
        Op::Cal { no_increment } | Op::Jcal { no_increment } | Op::Pret { no_increment } => {
            spell!(f, when(no_increment, "NOINC"))
        }
        Op::Bar(mode) => spell!(f, mode),
        Op::Depbar { at_most, .. } => spell!(f, when(at_most.is_some(), "LE")),
        Op::Bpt { mode, .. } => spell!(f, mode),
        _ => Ok(()),
    }
}
