//! An instruction's operands.

use core::fmt::{self, Display, Formatter};

use super::float::{Float, half_value};
use super::{COMPONENTS, Letters, Numbers, Text, set_bits};
use crate::chip::nvidia::*;
use crate::reference::nvidia::effects::{
    atomic_words, branch_condition, dst_operand, is_half_precision, texture_of,
};
use crate::reference::nvidia::timing::reuse_bits;

/// How an immediate is printed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Number {
    Signed,
    Unsigned,
    Single,
    Double,
    /// The high half, then the low one.
    Halves,
}

fn number_style(instruction: &Instruction) -> Number {
    use Op::*;
    let long = instruction.src.iter().any(|source| matches!(source.operand, Operand::LongImm(_)));
    match instruction.op {
        F2f { from: FloatType::F64, .. } | F2i { from: FloatType::F64, .. } => Number::Double,
        Dadd { .. } | Dmul { .. } | Dfma { .. } | Dmnmx | Dset { .. } | Dsetp { .. } => {
            Number::Double
        }
        Fadd { .. } | Fmul { .. } | Ffma { .. } | Fmnmx { .. } | Fset { .. } | Fsetp { .. } => {
            Number::Single
        }
        Fcmp { .. } | Fchk | Rro(_) | Mufu { .. } | F2f { .. } | F2i { .. } => Number::Single,
        Mov { .. } | Lop { .. } if long => Number::Unsigned,
        Jmp { .. } | Jcal { .. } => Number::Unsigned,
        op if is_half_precision(op) => Number::Halves,
        _ => Number::Signed,
    }
}

fn float_value(bits: u32, style: Number) -> Option<f64> {
    let sign = if bits >> 31 == 0 { 1.0 } else { -1.0 };
    match style {
        // nvdisasm calls every single-precision NaN quiet. A conversion need not keep its sign.
        Number::Single if f32::from_bits(bits).is_nan() => Some(f64::NAN.copysign(sign)),
        Number::Single => Some(f32::from_bits(bits).into()),
        Number::Double => Some(f64::from_bits(u64::from(bits) << 32)),
        Number::Signed | Number::Unsigned | Number::Halves => None,
    }
}

fn halves(bits: u32) -> [u16; 2] {
    [(bits >> u16::BITS) as u16, bits as u16]
}

/// The bits of an immediate that is printed as a NaN, if they are not those of the plain quiet NaN.
pub fn unusual_nan(instruction: &Instruction) -> Option<u32> {
    let style = number_style(instruction);
    let plain = if style == Number::Double { 0x7ff8_0000 } else { 0x7fc0_0000 };
    instruction.src.iter().find_map(|source| match source.operand {
        Operand::Imm(bits) | Operand::LongImm(bits) if style == Number::Halves => {
            let unusual = |half: u16| half_value(half).is_nan() && half << 1 != 0x7e00 << 1;
            halves(bits).into_iter().any(unusual).then_some(bits)
        }
        Operand::Imm(bits) | Operand::LongImm(bits) => {
            (float_value(bits, style)?.is_nan() && bits << 1 != plain << 1).then_some(bits)
        }
        _ => None,
    })
}

/// nvdisasm drops this sign, though it is a bit of the word.
pub fn has_negated_zero(instruction: &Instruction) -> bool {
    let b = instruction.src[1];
    let adds = matches!(instruction.op, Op::Vadd { .. } | Op::Vector(VectorOp::Add { .. }, _));
    adds && b.operand == Operand::Imm(0) && b.neg
}

struct Signed(i32);

impl Display for Signed {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:#x}", if self.0 < 0 { "-" } else { "" }, self.0.unsigned_abs())
    }
}

/// A source, with how it is to be printed.
struct Source {
    src: Src,
    style: Number,
    reuse: bool,
    /// nvdisasm puts a space inside a constant that could have a selector.
    spaced: bool,
    /// With its number of digits.
    selector: Option<(Selector, usize)>,
}

/// A source that needs no context.
pub struct Plain(pub Src);

impl Display for Plain {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Source { src: self.0, style: Number::Signed, reuse: false, spaced: false, selector: None }
            .fmt(f)
    }
}

impl Display for Source {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Src { operand, neg, abs, not, part } = self.src;
        let when = |set, text| if set { text } else { "" };
        let (bar, dot, part) = (when(abs, "|"), when(part != Part::Whole, "."), part.name());
        let prefix = format_args!("{}{}{bar}", when(neg, "-"), when(not, "~"));
        let selector = fmt::from_fn(|f| match self.selector {
            Some((Selector(parts), digits)) => write!(f, ".{parts:0digits$x}"),
            None => Ok(()),
        });
        let suffix = format_args!("{dot}{part}{selector}{bar}{}", when(self.reuse, ".reuse"));
        match operand {
            Operand::None => Ok(()),
            Operand::Pred(Pred::TRUE) => write!(f, "{}PT", when(not, "!")),
            Operand::Pred(Pred(number)) => write!(f, "{}P{number}", when(not, "!")),
            Operand::Reg(Reg::ZERO) => write!(f, "{prefix}RZ{suffix}"),
            Operand::Reg(Reg(number)) => write!(f, "{prefix}R{number}{suffix}"),
            Operand::Const { bank, offset } => {
                let (space, offset) = (when(self.spaced, " "), Signed((offset as i16).into()));
                write!(f, "{prefix}c[{bank:#x}]{space}[{offset}]{suffix}")
            }
            Operand::Imm(bits) | Operand::LongImm(bits) if self.style == Number::Halves => {
                let [high, low] = halves(bits).map(|half| Float(half_value(half)));
                write!(f, "{high}, {low}")
            }
            Operand::Imm(bits) | Operand::LongImm(bits) => {
                match float_value(bits, self.style) {
                    Some(value) => Float(value).fmt(f)?,
                    None if self.style == Number::Signed => Signed(bits as i32).fmt(f)?,
                    None => write!(f, "{bits:#x}")?,
                }
                write!(
                    f,
                    "{}{}{}{dot}{part}",
                    when(neg, ".NEG"),
                    when(abs, ".ABS"),
                    when(not, ".INV")
                )
            }
        }
    }
}

/// A register plus an offset. With no register the offset is a field of `bits` bits, and unsigned.
struct Address {
    base: Src,
    offset: i32,
    bits: u32,
}

impl Display for Address {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match (self.base, self.offset) {
            (base, 0) => write!(f, "[{}]", Plain(base)),
            (Src::RZ, offset) => {
                write!(f, "[{:#x}]", offset as u32 & u32::MAX >> (u32::BITS - self.bits))
            }
            (base, offset) => write!(f, "[{}+{}]", Plain(base), Signed(offset)),
        }
    }
}

/// The list that is being written.
struct Operands<'a, 'f> {
    f: &'a mut Formatter<'f>,
    text: &'a Text,
    separator: &'static str,
}

pub fn write(f: &mut Formatter, text: &Text) -> fmt::Result {
    let mut list = Operands { f, text, separator: " " };
    let op = text.instruction.op;
    if let Some(texture) = texture_of(op) {
        return list.texture(texture);
    }
    if let Some(condition) = branch_condition(op).filter(|condition| *condition != Condition::True)
    {
        list.push(format_args!("CC.{}", condition.name()))?;
    }
    list.memory()
        .or_else(|| list.attribute())
        .or_else(|| list.control())
        .unwrap_or_else(|| list.computation())
}

impl Operands<'_, '_> {
    fn push(&mut self, operand: impl Display) -> fmt::Result {
        write!(self.f, "{}{operand}", core::mem::replace(&mut self.separator, ", "))
    }

    fn hex(&mut self, value: impl fmt::LowerHex) -> fmt::Result {
        self.push(format_args!("{value:#x}"))
    }

    fn dst(&mut self, index: usize) -> fmt::Result {
        let Instruction { dst, sets_cc, .. } = self.text.instruction;
        if dst[index] == Dst::None {
            return Ok(());
        }
        self.push(Plain(Src::new(dst_operand(dst[index]))))?;
        self.f.write_str(if sets_cc && index == 0 { ".CC" } else { "" })
    }

    fn dst_unless(&mut self, index: usize, unused: Dst) -> fmt::Result {
        if self.text.instruction.dst[index] == unused { Ok(()) } else { self.dst(index) }
    }

    fn src(&mut self, index: usize) -> fmt::Result {
        let Text { instruction, control, isa } = self.text;
        let mut source = Source {
            src: instruction.src[index],
            style: number_style(instruction),
            reuse: reuse_bits(instruction)[index].is_some_and(|bit| control.reuse >> bit & 1 != 0),
            spaced: false,
            selector: None,
        };
        match (instruction.op, &mut source.src.operand) {
            (_, Operand::None) => return Ok(()),
            // nvdisasm prints the field, although the hardware extends its sign.
            (Op::Iadd3 { .. } | Op::R2p(_), Operand::Imm(bits)) => *bits &= 0xf_ffff,
            (Op::Vadd { .. } | Op::Vmad { .. }, Operand::Imm(bits)) => {
                let field = i32::from(*bits as u16);
                return self.push(Signed(if source.src.neg { -field } else { field }));
            }
            (Op::Vector(VectorOp::Add { .. }, vector), Operand::Imm(bits)) => {
                let field = (*bits & !(u32::MAX << vector.lanes.bits())) as i32;
                return self.push(Signed(if source.src.neg { -field } else { field }));
            }
            (Op::Vector(op, Vector { lanes, a, b, .. }), _) if index < 2 => {
                let selector = [a, b][index];
                source.selector = (selector != lanes.usual_selectors(op)[index])
                    .then_some((selector, lanes.count() as usize));
            }
            (Op::Xmad { signed_b: true, .. }, Operand::Imm(bits)) => *bits = *bits as i16 as u32,
            (Op::Xmad { .. }, _) => source.spaced = index == 1,
            (Op::F2f { from, .. }, _) => source.spaced = from == FloatType::F16 && isa.is_maxwell(),
            (Op::F2i { .. } | Op::I2f { .. } | Op::I2i { .. }, _) => {
                source.spaced = isa.is_maxwell()
            }
            _ => {}
        }
        self.push(source)
    }

    fn src_unless(&mut self, index: usize, unused: Src) -> fmt::Result {
        if self.text.instruction.src[index] == unused { Ok(()) } else { self.src(index) }
    }

    fn sources_from(&mut self, first: usize) -> fmt::Result {
        (first..MAX_SRCS).try_for_each(|index| self.src(index))
    }

    fn computation(&mut self) -> fmt::Result {
        let op = self.text.instruction.op;
        match op {
            Op::Lop { .. } | Op::Lop3 { .. } | Op::Lea { .. } => {
                self.dst_unless(1, Dst::PT).and_then(|()| self.dst(0))
            }
            Op::Shfl(_) | Op::Suclamp { .. } | Op::Subfm { .. } => {
                self.dst(1).and_then(|()| self.dst(0))
            }
            Op::Vote(_) => self.dst_unless(0, Dst::RZ).and_then(|()| self.dst(1)),
            Op::B2r => self.dst(0).and_then(|()| self.dst_unless(1, Dst::PT)),
            _ => self.dst(0).and_then(|()| self.dst(1)),
        }?;
        match op {
            Op::Cset { .. } | Op::Csetp { .. } => self.push(Flags::ConditionCode.name())?,
            Op::P2r { flags, .. } | Op::R2p(flags) => self.push(flags.name())?,
            _ => {}
        }
        // The old value that a merge keeps is not printed.
        let printed = match op {
            Op::Hadd2 { .. } | Op::Hmul2 { .. } => 2,
            Op::Hfma2 { .. } => 3,
            Op::R2p(_) if self.text.instruction.src[1] == Src::imm(Flags::USUAL_MASK) => 1,
            _ => MAX_SRCS,
        };
        (0..printed).try_for_each(|index| self.src(index))?;
        match op {
            Op::Iscadd { shift: value, .. } | Op::Lop3 { table: value, .. } => self.hex(value),
            Op::Lea { shift, .. } if shift != 0 => self.hex(shift),
            Op::Mov { lanes } if op != Op::MOV => self.hex(lanes),
            Op::Texdepbar(count) => self.hex(count),
            Op::Suclamp { offset, .. } => self.push(Signed(offset.into())),
            Op::Fswzadd { lanes, .. } | Op::Fswz { lanes, .. } => {
                self.push("")?;
                lanes.iter().try_for_each(|lane| self.f.write_str(lane.name()))
            }
            Op::S2r(register) | Op::Cs2r(register) => match register.name() {
                Some(name) => self.push(name),
                None => self.push(format_args!("SR{}", register.0)),
            },
            _ => Ok(()),
        }
    }

    /// The results, the address in the first source, and the other sources.
    fn access(&mut self, offset: i32, bits: u32) -> fmt::Result {
        let instruction = self.text.instruction;
        match instruction.op {
            Op::Ldslk { .. } | Op::Sulea { .. } => self.dst(1).and_then(|()| self.dst(0)),
            _ => self.dst_unless(0, Dst::PT).and_then(|()| self.dst_unless(1, Dst::PT)),
        }?;

        self.push(Address { base: instruction.src[0], offset, bits })?;
        self.sources_from(1)?;
        match (instruction.op, instruction.src[1].operand) {
            (Op::Atom(Atomic { op: AtomicOp::CompareSwap, ty, .. }), Operand::Reg(Reg(first))) => {
                self.push(Plain(Src::reg(first.saturating_add(atomic_words(ty)))))
            }
            _ => Ok(()),
        }
    }

    fn memory(&mut self) -> Option<fmt::Result> {
        Some(match self.text.instruction.op {
            Op::Ld { access, .. } | Op::St(access) => {
                self.access(access.offset, if access.space == Space::Generic { 32 } else { 24 })
            }
            Op::Red(atomic) if !self.text.isa.is_maxwell() => self.access(atomic.offset, 32),
            Op::Atom(atomic) | Op::Red(atomic) => {
                self.access(atomic.offset, if atomic.space == Space::Shared { 24 } else { 20 })
            }
            Op::Cctl { op: CacheOp::InvalidateAll, offset: 0, .. }
            | Op::Cctll { op: CacheOp::InvalidateAll, offset: 0 }
                if self.text.instruction.src[0] == Src::RZ =>
            {
                Ok(())
            }
            Op::Cctl { offset, .. } => self.access(offset, 32),
            Op::Pixld { offset, .. } => self.access(offset.into(), 8),
            Op::Isberd { .. }
            | Op::Suld { .. }
            | Op::Sust { .. }
            | Op::Suatom { .. }
            | Op::Sured { .. } => self.access(0, 32),
            Op::Sulea { .. } | Op::Suldga(_) | Op::Sustga(_) => self.access(0, 32),
            Op::Ldslk { offset, .. } | Op::Stsul { offset, .. } | Op::Cctll { offset, .. } => {
                self.access(offset, 24)
            }
            Op::Vild { offset } => self.dst(0).and_then(|()| {
                let address =
                    Address { base: self.text.instruction.src[0], offset: offset.into(), bits: 16 };
                self.push(format_args!("v{address}"))
            }),
            Op::Ldc { .. } => self.dst(0).and_then(|()| self.indexed_constant()),
            _ => return None,
        })
    }

    fn indexed_constant(&mut self) -> fmt::Result {
        match self.text.instruction.src {
            [base, Src { operand: Operand::Const { bank, offset }, .. }, ..] if base != Src::RZ => {
                let address = Address { base, offset: (offset as i16).into(), bits: 16 };
                self.push(format_args!("c[{bank:#x}]{address}"))
            }
            _ => self.src(1),
        }
    }

    fn attribute_access(&mut self, offset: i32) -> fmt::Result {
        let Text { instruction, isa, .. } = self.text;
        self.dst(0)?;
        match instruction.src[0] {
            Src::RZ if offset != 0 || matches!(instruction.op, Op::Ipa { .. }) => {
                self.push(format_args!("a[{offset:#x}]"))?
            }
            base => self.push(format_args!("a{}", Address { base, offset, bits: 32 }))?,
        }
        match instruction.op {
            Op::Ald(_) => self.src_unless(1, Src::RZ),
            Op::Ipa { .. } if instruction.src[0] != Src::RZ && isa.is_maxwell() => self
                .src(1)
                .and_then(|()| self.src_unless(2, Src::RZ))
                .and_then(|()| self.push("PT")),
            _ => self.src(1).and_then(|()| self.src_unless(2, Src::RZ)),
        }
    }

    fn attribute(&mut self) -> Option<fmt::Result> {
        Some(match self.text.instruction.op {
            Op::Ald(attributes) | Op::Ast(attributes) => {
                self.attribute_access(attributes.offset.into())
            }
            Op::Ipa { offset, .. } => self.attribute_access(offset.into()),
            Op::Al2p(attributes) => self.physical_address(attributes.offset),
            _ => return None,
        })
    }

    fn physical_address(&mut self, offset: i16) -> fmt::Result {
        self.dst(0)?;
        self.src_unless(0, Src::RZ)?;
        if offset == 0 { Ok(()) } else { self.push(Signed(offset.into())) }
    }

    fn control(&mut self) -> Option<fmt::Result> {
        Some(match self.text.instruction.op {
            Op::Brx { .. } | Op::Jmx { .. } => self.indirect_target(),
            Op::Bar(mode) => self.barrier(mode),
            Op::Depbar { mask, at_most } => self.dependencies(mask, at_most),
            Op::Bpt { code, .. } if code != 0 => self.hex(code),
            _ => return None,
        })
    }

    fn indirect_target(&mut self) -> fmt::Result {
        match self.text.instruction.src {
            [Src::RZ, Src { operand: Operand::Const { bank, offset: 0 }, .. }, ..] => {
                self.push(format_args!("c[{bank:#x}][RZ]"))
            }
            [_, Src { operand: Operand::Const { .. }, .. }, ..] => self.indexed_constant(),
            _ => {
                self.src(0)?;
                self.separator = " ";
                self.src_unless(1, Src::imm(0))
            }
        }
    }

    fn barrier(&mut self, mode: BarrierMode) -> fmt::Result {
        self.dst(0)?;
        self.dst(1)?;
        self.src(0)?;
        match mode {
            BarrierMode::Arrive => self.src(1),
            BarrierMode::Sync => self.src_unless(1, Src::imm(0)),
            _ => self.src_unless(1, Src::imm(0)).and_then(|()| self.src(2)),
        }
    }

    fn dependencies(&mut self, mask: u8, at_most: Option<(u8, u8)>) -> fmt::Result {
        if let Some((barrier, count)) = at_most {
            self.push(format_args!("SB{barrier}, {count:#x}"))?;
        }
        if mask == 0 {
            Ok(())
        } else {
            self.push(format_args!("{{{}}}", Numbers(set_bits(mask).rev())))
        }
    }

    fn texture(&mut self, texture: Texture) -> fmt::Result {
        let op = self.text.instruction.op;
        self.dst(1)?;
        self.dst(0)?;
        self.src(0)?;
        match op {
            Op::Tld4s { .. } | Op::Txd { .. } => self.src(1)?,
            Op::Txq { query, .. } => self.push(query.name())?,
            _ => self.src_unless(1, Src::RZ)?,
        }
        match texture.binding {
            Binding::Slot(slot) => self.hex(slot)?,
            Binding::Bindless => self.hex(0)?,
            Binding::Units { image, sampler, .. } => {
                self.push(format_args!("{image:#x}, {sampler:#x}"))?
            }
        }
        match op {
            Op::Tld4s { .. } => Ok(()),
            Op::Txq { .. } | Op::Txa { .. } => self.hex(texture.mask),
            Op::Texs { .. } | Op::Tlds { .. } => self
                .push(texture.dim.name())
                .and_then(|()| self.push(Letters(COMPONENTS, texture.mask))),
            _ => self.push(format_args!("{}, {:#x}", texture.dim.name(), texture.mask)),
        }
    }
}
