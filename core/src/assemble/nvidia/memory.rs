//! The syntax of memory, attribute, texture and surface operations.

use super::operands::{Number::Integer, Operands};
use super::suffixes::Suffixes;
use crate::chip::Isa;
use crate::chip::nvidia::*;
use crate::error::{Result, malformed};

const LOCAL_OFFSET_BITS: u32 = 24;

pub fn access(mnemonic: &str, m: &mut Suffixes, o: &mut Operands) -> Result<Option<Op>> {
    let space = Space::from_name(mnemonic.get(2..).unwrap_or_default()).unwrap_or_default();
    Ok(Some(match mnemonic {
        "LD" | "LDG" | "LDL" | "LDS" => {
            o.reg_result(0)?;
            let access = transfer(space, m, o)?;
            window_predicate(o)?;
            Op::Ld { access, uniform: m.flag("U") }
        }
        "ST" | "STG" | "STL" | "STS" => {
            let access = transfer(space, m, o)?;
            o.source(Integer)?;
            window_predicate(o)?;
            Op::St(access)
        }
        "LDC" => {
            o.reg_result(0)?;
            let (index, constant) = o.constant()?;
            o.push(Src::new(Operand::Reg(index)));
            o.push(Src::new(constant));
            Op::Ldc { size: size(m), indexing: m.optional() }
        }
        "ATOM" | "ATOMS" => {
            o.reg_result(0)?;
            let (space, bits) =
                if mnemonic == "ATOM" { (Space::Global, 20) } else { (Space::Shared, 24) };
            Op::Atom(atomic(space, bits, m, o)?)
        }
        "RED" => Op::Red(atomic(Space::Global, if o.isa.is_maxwell() { 20 } else { 32 }, m, o)?),
        "CCTL" => {
            let offset = optional_address(o, i32::BITS)?;
            Op::Cctl { op: m.required()?, cache: m.optional(), wide: m.flag("E"), offset }
        }
        "CCTLL" => Op::Cctll { op: m.required()?, offset: optional_address(o, LOCAL_OFFSET_BITS)? },
        "MEMBAR" => Op::Membar(m.required()?),
        _ => return Ok(None),
    }))
}

fn optional_address(o: &mut Operands, bits: u32) -> Result<i32> {
    if o.more() {
        return o.address(bits);
    }
    o.push(Src::RZ);
    Ok(0)
}

pub fn size(m: &mut Suffixes) -> Size {
    if m.flag("32") { Size::B32 } else { m.optional() }
}

/// The predicate of a generic access, which it lacks if that is `PT`.
fn window_predicate(o: &mut Operands) -> Result<()> {
    if !o.scanner.keyword("PT") && o.sees_predicate() { o.source(Integer) } else { Ok(()) }
}

fn transfer(space: Space, m: &mut Suffixes, o: &mut Operands) -> Result<Access> {
    Ok(Access {
        space,
        size: size(m),
        cache: m.optional(),
        wide: m.flag("E"),
        offset: o.address(if space == Space::Generic { 32 } else { 24 })?,
    })
}

/// A pair of halves has one encoding, which tools spell in three ways.
fn atomic_type(m: &mut Suffixes) -> AtomicType {
    let halves = |m: &mut Suffixes| m.flag("F16x2.RN") || m.flag("F16x2");
    m.find().or_else(|| halves(m).then_some(AtomicType::F16x2)).unwrap_or_default()
}

fn atomic(space: Space, offset_bits: u32, m: &mut Suffixes, o: &mut Operands) -> Result<Atomic> {
    let (op, offset) = (m.required()?, o.address(offset_bits)?);
    let ty = if m.flag("64") { AtomicType::U64 } else { atomic_type(m) };
    o.source(Integer)?;
    if let (AtomicOp::CompareSwap, Operand::Reg(first)) = (op, o.instruction.src[1].operand) {
        let second = first.index() + if ty == AtomicType::U64 { 2 } else { 1 };
        let follows =
            |word: &str| word.strip_prefix('R')?.parse().ok().filter(|&it: &usize| it == second);
        o.word(
            malformed!("the new value must be in the registers after the expected one"),
            follows,
        )?;
    }
    Ok(Atomic { space, op, ty, wide: m.flag("E"), offset })
}

pub fn attribute(mnemonic: &str, m: &mut Suffixes, o: &mut Operands) -> Result<Option<Op>> {
    Ok(Some(match mnemonic {
        "ALD" => {
            o.reg_result(0)?;
            let offset = o.attribute()?;
            o.optional_register()?;
            Op::Ald(attributes(m, offset))
        }
        "AST" => {
            let offset = o.attribute()?;
            o.source(Integer)?;
            o.optional_register()?;
            Op::Ast(attributes(m, offset))
        }
        "AL2P" => {
            o.reg_result(0)?;
            o.optional_register()?;
            Op::Al2p(attributes(m, o.integer_or(0)?))
        }
        "IPA" => {
            // Like `.PHYS`, it only repeats that the address has a register.
            m.flag("IDX");
            o.reg_result(0)?;
            let offset = o.attribute()?;
            o.optional_register()?;
            o.optional_register()?;
            o.scanner.keyword("PT");
            Op::Ipa { offset, mode: m.optional(), at: m.optional(), saturate: m.flag("SAT") }
        }
        "ISBERD" => {
            o.reg_result(0)?;
            o.bare_address()?;
            let size = if m.flag("32") { Size::B32 } else { m.find().unwrap_or(Size::U8) };
            Op::Isberd { buffer: m.optional(), output: m.flag("O"), skew: m.flag("SKEW"), size }
        }
        "PIXLD" => {
            o.reg_result(0)?;
            o.optional_pred_result(1)?;
            Op::Pixld { info: m.optional(), offset: o.address(i8::BITS)? }
        }
        "OUT" => {
            o.plain(2, Integer)?;
            Op::Out(m.required()?)
        }
        _ => return Ok(None),
    }))
}

fn attributes(m: &mut Suffixes, offset: i16) -> Attributes {
    m.flag("PHYS");
    let words = [("64", 2), ("96", 3), ("128", 4)].into_iter().find(|(bits, _)| m.flag(bits));
    let words = words.map_or(1, |(_, words)| words);
    Attributes { offset, words, output: m.flag("O"), patch: m.flag("P") }
}

/// Components as letters in their order, such as `RGA`.
fn components(word: &str) -> Option<u8> {
    let (mut rest, mut mask) = (word, 0);
    for (bit, component) in Component::ALL.iter().enumerate() {
        if let Some(after) = rest.strip_prefix(component.name()) {
            (rest, mask) = (after, mask | 1 << bit);
        }
    }
    (rest.is_empty() && mask != 0).then_some(mask)
}

/// Fermi's two units, or the slot, which is 0 in a bindless operation.
fn binding(m: &mut Suffixes, o: &mut Operands) -> Result<Binding> {
    let start = o.scanner;
    if o.isa == Isa::Sm20 {
        return Ok(Binding::Units {
            image: o.integer()?,
            sampler: o.integer()?,
            indexed: m.flag("I"),
        });
    }
    match (m.flag("B"), o.integer()?) {
        (false, slot) => Ok(Binding::Slot(slot)),
        (true, 0) => Ok(Binding::Bindless),
        (true, _) => Err(start.error(malformed!("a bindless operation has slot 0"))),
    }
}

fn dimension(o: &mut Operands) -> Result<TexDim> {
    o.word(malformed!("expected a dimension, such as `2D`"), TexDim::from_name)
}

fn texture(m: &mut Suffixes, isa: Isa, binding: Binding, dim: TexDim, mask: u8) -> Texture {
    // On Maxwell the phase only repeats bits of the control code.
    let phase = m.find().filter(|_| !isa.is_maxwell()).unwrap_or_default();
    Texture { binding, dim, mask, no_dependents: m.flag("NODEP"), phase }
}

/// `d, a, b, slot, dimension, mask`
fn full_form(m: &mut Suffixes, o: &mut Operands) -> Result<Texture> {
    o.plain(1, Integer)?;
    o.optional_register()?;
    let (binding, dim, mask) = (binding(m, o)?, dimension(o)?, o.integer()?);
    Ok(texture(m, o.isa, binding, dim, mask))
}

/// `e, d, a, b, slot`, and if it is `whole` then `dimension, components`.
fn short_form(m: &mut Suffixes, o: &mut Operands, whole: bool) -> Result<Texture> {
    o.reg_result(1)?;
    o.plain(1, Integer)?;
    o.optional_register()?;
    let binding = Binding::Slot(o.integer()?);
    if !whole {
        return Ok(texture(m, o.isa, binding, TexDim::D2, 0xf));
    }
    let (dim, mask) =
        (dimension(o)?, o.word(malformed!("expected components, such as `RGBA`"), components)?);
    Ok(texture(m, o.isa, binding, dim, mask))
}

pub fn sample(mnemonic: &str, m: &mut Suffixes, o: &mut Operands) -> Result<Option<Op>> {
    Ok(Some(match mnemonic {
        "TEX" => {
            let [offset, compare, ndv] = ["AOFFI", "DC", "NDV"].map(|it| m.flag(it));
            Op::Tex { texture: full_form(m, o)?, lod: m.optional(), offset, compare, ndv }
        }
        "TLD" => {
            let [offset, multisample, clamp] = ["AOFFI", "MS", "CL"].map(|it| m.flag(it));
            Op::Tld { texture: full_form(m, o)?, lod: m.required()?, offset, multisample, clamp }
        }
        "TLD4" => {
            // The first `.B` of `TLD4.B.B` is the component.
            let (component, offsets) = (m.required()?, m.optional());
            let [compare, ndv] = ["DC", "NDV"].map(|it| m.flag(it));
            Op::Tld4 { texture: full_form(m, o)?, component, offsets, compare, ndv }
        }
        "TXD" => Op::Txd { texture: full_form(m, o)?, offset: m.flag("AOFFI") },
        "TMML" => {
            m.flag("LOD");
            Op::Tmml { texture: full_form(m, o)?, ndv: m.flag("NDV") }
        }
        "TXA" => {
            o.plain(1, Integer)?;
            let (binding, mask) = (binding(m, o)?, o.integer()?);
            Op::Txa { texture: texture(m, o.isa, binding, TexDim::D2, mask), ndv: m.flag("NDV") }
        }
        "TXQ" => {
            o.plain(1, Integer)?;
            let query = o.word(malformed!("expected a query"), TexQuery::from_name)?;
            let (binding, mask) = (binding(m, o)?, o.integer()?);
            Op::Txq { texture: texture(m, o.isa, binding, TexDim::D2, mask), query }
        }
        "TEXS" => {
            Op::Texs { texture: short_form(m, o, true)?, lod: m.optional(), compare: m.flag("DC") }
        }
        "TLDS" => {
            let [offset, multisample] = ["AOFFI", "MS"].map(|it| m.flag(it));
            Op::Tlds { texture: short_form(m, o, true)?, lod: m.required()?, offset, multisample }
        }
        "TLD4S" => {
            let [offset, compare] = ["AOFFI", "DC"].map(|it| m.flag(it));
            Op::Tld4s {
                texture: short_form(m, o, false)?,
                component: m.required()?,
                offset,
                compare,
            }
        }
        _ => return Ok(None),
    }))
}

pub fn is_raw(m: &mut Suffixes) -> Result<bool> {
    match (m.flag("D"), m.flag("P")) {
        (raw, formatted) if raw != formatted => Ok(raw),
        _ => Err(m.error(malformed!("a surface operation needs either `.D` or `.P`"))),
    }
}

/// In a formatted access, `.BA` is two components.
pub fn surface_of(m: &mut Suffixes, raw: bool) -> Result<Surface> {
    Ok(Surface { dim: m.required()?, byte_addressed: raw && m.flag("BA"), clamp: m.optional() })
}

pub fn surface_data(m: &mut Suffixes, raw: bool) -> SurfaceData {
    if raw {
        SurfaceData::Raw(size(m))
    } else {
        SurfaceData::Formatted(m.read_one(components).unwrap_or(0xf))
    }
}

pub fn surface(mnemonic: &str, m: &mut Suffixes, o: &mut Operands) -> Result<Option<Op>> {
    let (result, sources) = match mnemonic {
        "SULD" => (true, 1),
        "SUATOM" => (true, 2),
        "SUST" | "SURED" => (false, 2),
        _ => return Ok(None),
    };
    if result {
        o.reg_result(0)?;
    }
    o.bare_address()?;
    o.sources(sources, Integer)?;
    let raw = is_raw(m)?;
    let surface = surface_of(m, raw)?;
    Ok(Some(match mnemonic {
        "SULD" => Op::Suld { surface, data: surface_data(m, raw), cache: m.optional() },
        "SUST" => Op::Sust { surface, data: surface_data(m, raw), cache: m.optional() },
        "SUATOM" => Op::Suatom { surface, raw, op: m.required()?, ty: atomic_type(m) },
        _ => Op::Sured { surface, raw, op: m.required()?, ty: atomic_type(m) },
    }))
}
