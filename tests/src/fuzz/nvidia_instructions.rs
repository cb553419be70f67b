//! Makes NVIDIA instructions that an encoder accepts, with values at the edges of their fields.

use arbitrary::{Arbitrary, Result, Unstructured};
use warpsmith::internals::back::nvidia::encode::encode;
use warpsmith::internals::chip::Isa;
use warpsmith::internals::chip::nvidia::*;

/// A number of any length, so that every field meets values just inside and just outside it.
fn number(u: &mut Unstructured) -> Result<u32> {
    let length = u.int_in_range(0..=32)?;
    let bits = if u.ratio(1, 4)? { u32::MAX } else { u.arbitrary()? };
    let value = bits.checked_shr(length).unwrap_or(0);
    Ok(match u.int_in_range(0..=7)? {
        0 => !value,
        1 => !value << 2,
        2 | 3 => value << 2,
        4 => bits << 12,
        _ => value,
    })
}

fn small(u: &mut Unstructured) -> Result<u8> {
    Ok(u.arbitrary::<u8>()? >> u.int_in_range(0..=7)?)
}

fn register(u: &mut Unstructured) -> Result<Reg> {
    Ok(if u.ratio(1, 6)? { Reg::ZERO } else { Reg(small(u)?) })
}

fn predicate(u: &mut Unstructured) -> Result<Pred> {
    Ok(Pred(u.int_in_range(0..=11)?.min(Pred::TRUE.0)))
}

/// The results and sources of an operation: `r` is a register, `p` a predicate, and `v` any value.
fn signature(isa: Isa, op: Op) -> (&'static str, &'static str) {
    use Op::*;
    match op {
        Popc if !isa.is_maxwell() => ("r", "rv"),
        S2r(_) | Cs2r(_) => ("r", ""),
        Mufu { .. } | Al2p(_) | Isberd { .. } | Txq { .. } | Txa { .. } => ("r", "r"),
        Rro(_) | Flo { .. } | Popc | Mov { .. } => ("r", "v"),
        F2f { .. } | F2i { .. } | I2f { .. } | I2i { .. } => ("r", "v"),
        Ld { .. } => ("r", "r"),
        Fadd { .. } | Fmul { .. } | Dadd { .. } | Dmul { .. } | Iadd { .. } => ("r", "rv"),
        Iscadd { .. } | Imul { .. } | Shl { .. } | Shr { .. } | Bfe { .. } => ("r", "rv"),
        Ldc { .. } | Out(_) | Suld { .. } => ("r", "rv"),
        Fswzadd { .. } | Atom(_) | Ald(_) => ("r", "rr"),
        Tex { .. } | Tld { .. } | Tld4 { .. } | Txd { .. } | Tmml { .. } => ("r", "rr"),
        Texs { .. } | Tlds { .. } | Tld4s { .. } => ("rr", "rr"),
        Ffma { .. } | Fcmp { .. } | Dfma { .. } | Imad { .. } | Xmad { .. } => ("r", "rvv"),
        Icmp { .. } | Bfi | Prmt(_) => ("r", "rvv"),
        Iadd3 { .. } | Shf { .. } | Vadd { .. } | Vabsdiff(_) | Vmnmx { .. } => ("r", "rvr"),
        Vmad { .. } | Vshl { .. } | Vshr { .. } | Vset { .. } => ("r", "rvr"),
        Fmnmx { .. } | Fset { .. } | Dmnmx | Dset { .. } => ("r", "rvp"),
        Imnmx { .. } | Iset { .. } | Sel => ("r", "rvp"),
        Fsetp { .. } | Dsetp { .. } | Isetp { .. } | Vsetp { .. } => ("pp", "rvp"),
        Vector(VectorOp::Select, _) => ("r", "rvp"),
        Vector(..) => ("r", "rvr"),
        Fchk => ("p", "rv"),
        Hadd2 { result, .. } | Hmul2 { result, .. } if result.merges() => ("r", "rvr"),
        Hfma2 { result, .. } if result.merges() => ("r", "rvvr"),
        Hadd2 { .. } | Hmul2 { .. } | P2r { .. } => ("r", "rv"),
        Hfma2 { .. } => ("r", "rvv"),
        Hset2 { .. } => ("r", "rvp"),
        Hsetp2 { .. } => ("pp", "rvp"),
        R2p(_) => ("", "rv"),
        Lea { high: false, .. } | Lop { .. } => ("rp", "rv"),
        Lea { .. } | Lop3 { .. } => ("rp", "rvr"),
        Pset { .. } => ("r", "ppp"),
        Psetp { .. } => ("pp", "ppp"),
        Cset { .. } => ("r", "p"),
        Csetp { .. } => ("pp", "p"),
        Vote(_) => ("rp", "p"),
        Shfl(_) => ("rp", "rvv"),
        St(_) | Red(_) => ("", "rr"),
        Cctl { .. } | Cctll { .. } => ("", "r"),
        Ast(_) => ("", "rrr"),
        Ipa { .. } => ("r", "rrr"),
        Pixld { .. } => ("rp", "r"),
        Sust { .. } | Sured { .. } => ("", "rrv"),
        Suatom { .. } => ("r", "rrv"),
        Bra { .. } | Jmp { .. } | Cal { .. } | Jcal { .. } | Pret { .. } => ("", "v"),
        Ssy | Pbk | Pcnt => ("", "v"),
        Brx { .. } | Jmx { .. } => ("", "rv"),
        Bar(BarrierMode::Count | BarrierMode::All | BarrierMode::Any) if isa < Isa::Sm35 => {
            ("rp", "vvp")
        }
        Bar(_) => ("", "vvp"),
        B2r => ("rp", ""),
        Sync(_) | Brk(_) | Cont(_) | Ret(_) | Exit(_) | Kil(_) | Sam | Ram | Nop => ("", ""),
        Membar(_) | Depbar { .. } | Bpt { .. } => ("", ""),
        Texdepbar(_) => ("", ""),
        Fswz { .. } => ("r", "rr"),
        Isad { .. } | Imadsp(_) | Sueau => ("r", "rvv"),
        Ldslk { .. } => ("rp", "r"),
        Stsul { .. } => ("p", "rr"),
        Vild { .. } => ("r", "r"),
        Sulea { .. } | Suclamp { .. } => ("rp", "rv"),
        Subfm { .. } => ("rp", "rvv"),
        Suldga(_) => ("r", "rvp"),
        Sustga(_) => ("", "rrvp"),
    }
}

/// Draws an operation's numbers again, since uniform ones would hardly ever fit.
fn redraw_numbers(op: &mut Op, u: &mut Unstructured) -> Result<()> {
    use Op::*;
    match op {
        Iscadd { shift, .. } | Lea { shift, .. } => *shift = small(u)?,
        Mov { lanes } => *lanes = small(u)?,
        Ld { access, .. } | St(access) => access.offset = number(u)? as i32,
        Atom(atomic) | Red(atomic) => atomic.offset = number(u)? as i32,
        Cctl { offset, .. } | Ldslk { offset, .. } | Stsul { offset, .. } => {
            *offset = number(u)? as i32
        }
        Cctll { offset, .. } => *offset = number(u)? as i32,
        Vector(op, vector) => redraw_vector(op, vector, u)?,
        Vild { offset } => *offset = number(u)? as i16,
        Texdepbar(pending) => *pending = small(u)?,
        Suclamp { log2_bytes, offset, .. } => {
            (*log2_bytes, *offset) = (u.int_in_range(0..=5)?, number(u)? as i8 >> 1)
        }
        Ald(attributes) | Ast(attributes) | Al2p(attributes) => {
            attributes.words = u.int_in_range(0..=5)?;
            attributes.offset = number(u)? as i16 >> u.int_in_range(3..=15)?;
        }
        Ipa { offset, .. } => *offset = number(u)? as u16 >> u.int_in_range(3..=15)?,
        Tex { texture, .. }
        | Tld { texture, .. }
        | Tld4 { texture, .. }
        | Txd { texture, .. }
        | Tmml { texture, .. }
        | Txq { texture, .. }
        | Txa { texture, .. }
        | Texs { texture, .. }
        | Tlds { texture, .. }
        | Tld4s { texture, .. } => redraw_texture(texture, u)?,
        Suld { data: SurfaceData::Formatted(mask), .. }
        | Sust { data: SurfaceData::Formatted(mask), .. }
        | Sustga(SurfaceAccess { data: SurfaceData::Formatted(mask), .. }) => *mask = small(u)?,
        Depbar { mask, at_most } => {
            (*mask, *at_most) = (small(u)?, at_most.and(Some((small(u)?, small(u)?))));
        }
        Bpt { code, .. } => *code = number(u)?,
        _ => {}
    }
    Ok(())
}

fn redraw_vector(op: &mut VectorOp, vector: &mut Vector, u: &mut Unstructured) -> Result<()> {
    const SELECTORS: &[u16] = &[
        0x00, 0x01, 0x11, 0x13, 0x22, 0x23, 0x30, 0x33, 0x1111, 0x3333, 0x4321, 0x6543, 0x3201,
        0x0213, 0x2310, 0x4444, 0x7777, 0x4567, 0x5476,
    ];
    // Maxwell has only this one.
    if u.arbitrary()? {
        (*op, vector.lanes) = (VectorOp::AbsDiff, VectorLanes::Four);
        vector.merge = *u.choose(&[VectorMerge::Replace, VectorMerge::Add])?;
    }
    let mut redraw = |usual| match u.arbitrary()? {
        true => Ok(usual),
        false => u.choose(SELECTORS).copied().map(Selector),
    };
    let [a, b] = vector.lanes.usual_selectors(*op);
    (vector.a, vector.b) = (redraw(a)?, redraw(b)?);
    vector.mask = u.int_in_range(0..=vector.lanes.all() + 1)?;
    Ok(())
}

fn redraw_texture(texture: &mut Texture, u: &mut Unstructured) -> Result<()> {
    texture.mask = if u.arbitrary()? { 0xf } else { u.int_in_range(0..=16)? };
    if u.arbitrary()? {
        (texture.dim, texture.phase) = (TexDim::D2, TexPhase::None);
    }
    match &mut texture.binding {
        Binding::Slot(slot) => *slot >>= u.int_in_range(2..=10)?,
        Binding::Units { sampler, .. } => *sampler = small(u)?,
        Binding::Bindless => {}
    }
    Ok(())
}

fn source(kind: char, u: &mut Unstructured) -> Result<Src> {
    Ok(match (kind, u.int_in_range(0..=6)?) {
        ('p', _) => Src::new(Operand::Pred(predicate(u)?)),
        ('r', _) | (_, 0..=1) => Src::new(Operand::Reg(register(u)?)),
        (_, 2) => Src::constant(small(u)? >> 2, number(u)? as u16),
        (_, 3) => Src::long_imm(number(u)?),
        _ => Src::imm(number(u)?),
    })
}

/// An instruction with plain operands. The first four bytes of its input choose the operation.
fn plain(isa: Isa, choice: [u8; 4], short: bool, u: &mut Unstructured) -> Result<Instruction> {
    let mut modifiers = u.arbitrary::<[u8; 32]>()?;
    // Zeros are the defaults, which some forms insist on.
    if u.arbitrary()? {
        let kept = u.arbitrary::<u32>()? & u.arbitrary::<u32>()?;
        (0..32).filter(|byte| kept >> byte & 1 == 0).for_each(|byte| modifiers[byte] = 0);
    }
    let mut op = Op::arbitrary(&mut Unstructured::new(&[&choice[..], &modifiers].concat()))?;
    redraw_numbers(&mut op, u)?;
    let mut instruction = Instruction { short, ..Instruction::new(op, [], []) };
    let (results, sources) = signature(isa, op);
    for (dst, kind) in instruction.dst.iter_mut().zip(results.chars()) {
        *dst = if kind == 'p' { Dst::Pred(predicate(u)?) } else { Dst::Reg(register(u)?) };
    }
    for (src, kind) in instruction.src.iter_mut().zip(sources.chars()) {
        *src = source(kind, u)?;
    }
    if let (Dst::Reg(result), [_, b, c, _]) = (instruction.dst[0], &mut instruction.src)
        && matches!((b.operand, c.operand), (Operand::LongImm(_), Operand::Reg(_)))
        && u.ratio(3, 4)?
    {
        c.operand = Operand::Reg(result);
    }
    if let Op::Hadd2 { result, .. } | Op::Hmul2 { result, .. } | Op::Hfma2 { result, .. } = op
        && let (true, Dst::Reg(old)) = (result.merges(), instruction.dst[0])
    {
        instruction.src[sources.len() - 1].operand = Operand::Reg(old);
    }
    if let Op::Ld { access, .. } | Op::St(access) = op
        && access.space == Space::Generic
        && u.ratio(1, 4)?
    {
        instruction.src[sources.len()] = source('p', u)?;
    }
    Ok(instruction)
}

/// Changes one thing, whether or not the form can express it.
fn decorate(instruction: &mut Instruction, u: &mut Unstructured) -> Result<()> {
    let src = &mut instruction.src[u.int_in_range(0..=2)?];
    match u.int_in_range(0..=11)? {
        0..=2 => src.neg = true,
        3 => src.abs = true,
        4 => src.not = true,
        5 | 6 => src.part = u.arbitrary()?,
        7 => instruction.sets_cc = true,
        8 => instruction.guard = u.arbitrary()?,
        9 => instruction.join = true,
        10 => instruction.src[u.int_in_range(0..=3)?] = u.arbitrary()?,
        _ => instruction.dst[u.int_in_range(0..=1)?] = u.arbitrary()?,
    }
    Ok(())
}

/// An instruction and its word, or `None` if every try at the chosen operation was refused.
pub fn encoded(isa: Isa, address: u32, u: &mut Unstructured) -> Result<Option<(Instruction, u64)>> {
    let (choice, short) = (u.arbitrary()?, isa == Isa::Sm20 && u.ratio(1, 2)?);
    let accepted = |it: Instruction| Some((it, encode(isa, &it, address).ok()?));
    for _ in 0..16 {
        let Some(mut best) = accepted(plain(isa, choice, short, u)?) else { continue };
        for _ in 0..u.int_in_range(0..=12)? {
            let mut changed = best.0;
            decorate(&mut changed, u)?;
            best = accepted(changed).unwrap_or(best);
        }
        return Ok(Some(best));
    }
    Ok(None)
}
