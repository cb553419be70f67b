//! Legal Maxwell code that Ryujinx or yuzu misreads, by the source of their translators.
//!
//! Both trace each handle and address back to a word of a constant bank. This follows them, along
//! each run of instructions up to a jump, and says nothing of what was made before that.

use super::header::{is_tess_control, result_registers};
use crate::chip::nvidia::*;
use crate::reference::Limits;
use crate::reference::nvidia::code::Code;
use crate::reference::nvidia::effects::{
    Location, branch_condition, is_relative, reads, texture_of, writes,
};
use crate::reference::nvidia::rule::Rule;

/// Where deko3d keeps handles and addresses.
const DRIVER_BANK: u8 = 0;
/// The only bank in which both look for a jump table.
const TABLE_BANK: u8 = 1;
/// yuzu's `MAX_INDIRECT_CBUFS`.
const INDEXED_BANKS: u8 = 14;
const SR_PRIM_TYPE: SpecialReg = SpecialReg(0x10);
const SR_CLOCKS: core::ops::RangeInclusive<u8> = 0x50..=0x53;

/// What a register was last filled with.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Unknown,
    Immediate,
    /// Both take a guarded instruction for a branch, so its result is a choice of two values.
    GuardedImmediate,
    Word {
        bank: u8,
    },
    /// The `OR` of two words.
    Joined,
    /// The high half of an `LDC.64`.
    SecondWord,
    /// From one of the driver's tables, by a variable index.
    Indexed,
    /// A `BFI` of two words, and one of an immediate.
    InsertedWord,
    InsertedImmediate,
    /// From local memory.
    Reloaded,
    /// `SR_LANEID`, which is a control invocation's own output vertex.
    Lane,
    /// The steps to a jump table's entry: an unsigned minimum, a shift by 2, and the load.
    Clamped,
    Scaled,
    Case,
    Computed,
}

pub struct Emulators {
    origins: [Origin; 1 << u8::BITS],
    /// yuzu indexes a control shader's outputs by a variable that only a read of it declares.
    lacks_invocation: bool,
    is_tess_control: bool,
    /// The registers that hold an atomic's result, which nothing has read so far.
    unread: [bool; 1 << u8::BITS],
    /// How many registers the hardware may read at an `EXIT`.
    results: usize,
}

impl Emulators {
    pub fn new(code: Code, limits: &Limits) -> Self {
        let mut ops = code.slots().filter_map(|slot| Some(slot.instruction?.op));
        let lacks_invocation =
            is_tess_control(limits) && !ops.any(|op| op == Op::S2r(SpecialReg::INVOCATION_ID));
        Self {
            origins: [Origin::Unknown; _],
            lacks_invocation,
            is_tess_control: is_tess_control(limits),
            unread: [false; _],
            results: result_registers(code.isa, limits),
        }
    }

    /// Takes the instructions in the order of their addresses.
    pub fn check(
        &mut self,
        isa: crate::chip::Isa,
        instruction: &Instruction,
        report: impl FnMut(Rule),
    ) {
        let unused = self.drops_atomic_result(isa, instruction).then_some(Rule::EmulatorResult);
        [form(instruction), self.handle(instruction), self.operands(instruction), unused]
            .into_iter()
            .flatten()
            .for_each(report);
        let mut origin = self.result(instruction);
        for location in writes(isa, instruction) {
            if let Location::Reg(Reg(number)) = location {
                self.origins[usize::from(number)] = origin;
                if matches!(origin, Origin::Word { .. }) {
                    origin = Origin::SecondWord;
                }
            }
        }
        if instruction.guard == Guard::ALWAYS && branch_condition(instruction.op).is_some() {
            self.origins.fill(Origin::Unknown);
        }
    }

    /// Whether the instruction overwrites, or ends the thread with, a word from an atomic that is unread.
    fn drops_atomic_result(&mut self, isa: crate::chip::Isa, instruction: &Instruction) -> bool {
        let register = |location| match location {
            Location::Reg(Reg(number)) => Some(usize::from(number)),
            _ => None,
        };
        reads(isa, instruction).filter_map(register).for_each(|it| self.unread[it] = false);
        let is_certain = instruction.guard == Guard::ALWAYS;
        let written = || writes(isa, instruction).filter_map(register);
        let is_atomic = matches!(instruction.op, Op::Atom(_) | Op::Suatom { .. });
        let mut drops = false;
        for number in written() {
            drops |= is_certain && self.unread[number];
            self.unread[number] = is_atomic && written().count() == 1;
        }
        if branch_condition(instruction.op).is_some() {
            let ends = is_certain && instruction.op == Op::Exit(Condition::True);
            drops |= ends && self.unread.iter().skip(self.results).any(|&is_unread| is_unread);
            self.unread.fill(false);
        }
        drops
    }

    /// Of the register that is `index` places into a source.
    fn origin(&self, source: Src, index: u8) -> Origin {
        match source.operand {
            Operand::Reg(Reg::ZERO) | Operand::Imm(_) | Operand::LongImm(_) => Origin::Immediate,
            Operand::Reg(Reg(first)) => self.origins[usize::from(first.saturating_add(index))],
            Operand::Const { bank, .. } => Origin::Word { bank },
            _ => Origin::Unknown,
        }
    }

    fn result(&self, instruction: &Instruction) -> Origin {
        use Origin::{Immediate, Indexed, Unknown, Word};
        match (instruction.op, instruction.src.map(|source| self.origin(source, 0))) {
            (Op::Mov { .. }, [Immediate, ..]) if instruction.guard != Guard::ALWAYS => {
                Origin::GuardedImmediate
            }
            (Op::Ld { access: Access { space: Space::Local, .. }, .. }, _) => Origin::Reloaded,
            (Op::Mov { .. }, [source, ..]) | (Op::Ldc { .. }, [Immediate, source, ..]) => source,
            (Op::Ldc { .. }, [_, Word { bank: DRIVER_BANK }, ..]) => Indexed,
            (Op::Iadd { .. } | Op::Iadd3 { .. } | Op::Iscadd { .. } | Op::Lea { .. }, sources)
                if instruction.sets_cc && sources.contains(&Indexed) =>
            {
                Indexed
            }
            (Op::Bfi | Op::Lop { .. } | Op::Lop3 { .. }, sources) if sources.contains(&Indexed) => {
                Indexed
            }
            (Op::Imnmx { signed: false, .. }, _)
                if matches!(instruction.src[1].operand, Operand::Imm(_))
                    && instruction.src[2] == Src::PT =>
            {
                Origin::Clamped
            }
            (Op::Shl { .. }, [Origin::Clamped, ..]) if instruction.src[1] == Src::imm(2) => {
                Origin::Scaled
            }
            (
                Op::Ldc { indexing: ConstIndexing::Offset, .. },
                [Origin::Scaled, Word { bank: TABLE_BANK }, ..],
            ) => Origin::Case,
            (Op::S2r(SpecialReg::LANE_ID), _) => Origin::Lane,
            (Op::Lop { op: LogicOp::Or, .. }, [Word { .. }, Word { .. }, ..]) => Origin::Joined,
            (Op::Lop { op: LogicOp::Or, .. }, [Unknown, ..] | [_, Unknown, ..]) => Unknown,
            (Op::Bfi, [Immediate, ..]) => Origin::InsertedImmediate,
            (Op::Bfi, [Word { bank: DRIVER_BANK } | Origin::SecondWord, ..]) => {
                Origin::InsertedWord
            }
            _ => Origin::Computed,
        }
    }

    fn handle(&self, instruction: &Instruction) -> Option<Rule> {
        let [first, second, third, _] = instruction.src;
        let source = match instruction.op {
            Op::Suld { .. } => second,
            Op::Sust { .. } | Op::Suatom { .. } | Op::Sured { .. } => third,
            op if texture_of(op)?.binding != Binding::Bindless => return None,
            Op::Txd { .. } | Op::Txq { .. } => first,
            _ => second,
        };
        let is_signed = matches!(instruction.op, Op::Suatom { ty: AtomicType::S32, .. });
        match self.origin(source, 0) {
            _ if !matches!(source.operand, Operand::Reg(_)) => None,
            Origin::SecondWord | Origin::Indexed | Origin::InsertedWord => {
                Some(Rule::EmulatorHandle)
            }
            Origin::Word { bank: DRIVER_BANK } if is_signed => Some(Rule::EmulatorForm),
            _ if is_signed => Some(Rule::EmulatorAtomic),
            Origin::Unknown | Origin::Word { .. } | Origin::Joined => None,
            _ => Some(Rule::EmulatorBindless),
        }
    }

    fn operands(&self, instruction: &Instruction) -> Option<Rule> {
        let [first, second, ..] = instruction.src;
        let handle = |texture: Texture| u8::from(texture.binding == Binding::Bindless);
        let offsets = |source, index| match (self.origin(source, index), instruction.op) {
            (Origin::GuardedImmediate, _) | (Origin::InsertedImmediate, Op::Txd { .. }) => {
                Some(Rule::EmulatorOffsets)
            }
            _ => None,
        };
        match instruction.op {
            Op::Ld { access: Access { space: Space::Global, .. }, .. }
            | Op::St(Access { space: Space::Global, .. })
            | Op::Atom(Atomic { space: Space::Global, .. })
            | Op::Red(_) => match self.origin(first, 0) {
                Origin::Indexed => Some(Rule::EmulatorAddress),
                Origin::Reloaded => Some(Rule::EmulatorSpill),
                _ => None,
            },
            Op::Txd { texture, offset: true } => offsets(first, handle(texture) + 2),
            Op::Tex { texture, lod, offset: true, .. } => {
                offsets(second, handle(texture) + u8::from(!matches!(lod, Lod::Auto | Lod::Zero)))
            }
            Op::Tld4 { texture, offsets: GatherOffsets::Four, .. } => {
                offsets(second, handle(texture)).or(offsets(second, handle(texture) + 1))
            }
            Op::Ald(Attributes { patch: false, output: true, .. }) if self.is_tess_control => {
                let is_own = self.origin(second, 0) == Origin::Lane;
                Some(if is_own { Rule::EmulatorForm } else { Rule::EmulatorOutputs })
            }
            Op::Ldc { indexing: ConstIndexing::Segmented, .. } => {
                matches!(second.operand, Operand::Const { bank: INDEXED_BANKS.., .. })
                    .then_some(Rule::EmulatorForm)
            }
            Op::Brx { .. } => (self.origin(first, 0) != Origin::Case).then_some(Rule::EmulatorForm),
            Op::Ast(Attributes { patch: false, .. }) if self.lacks_invocation => {
                Some(Rule::EmulatorInvocation)
            }
            _ => None,
        }
    }
}

/// What is wrong with an instruction wherever it stands.
fn form(instruction: &Instruction) -> Option<Rule> {
    use Rule::{EmulatorAtomic, EmulatorForm, EmulatorLacks, EmulatorSamples, EmulatorTexture};
    let is_wide = |ty| matches!(ty, AtomicType::U64 | AtomicType::S64);
    let is_plain = |cache| matches!(cache, Cache::Default | Cache::Global);
    let is_constant = |source: &Src| matches!(source.operand, Operand::Const { .. });
    Some(match instruction.op {
        Op::Imul { .. } | Op::Imad { .. } | Op::Imadsp(_) | Op::Prmt(_) | Op::Fchk => EmulatorLacks,
        Op::Pret { .. } | Op::Jmp { .. } | Op::Jcal { .. } | Op::Sam | Op::Ram => EmulatorLacks,
        Op::Jmx { .. } | Op::Vector(..) | Op::Cctll { .. } | Op::Txa { .. } => EmulatorLacks,
        op if is_relative(op) && instruction.src.iter().any(is_constant) => EmulatorLacks,
        Op::Cs2r(_) | Op::Cctl { .. } | Op::B2r | Op::S2r(SR_PRIM_TYPE) => EmulatorLacks,
        Op::Ld { access, .. } | Op::St(access) if access.space == Space::Generic => EmulatorLacks,
        Op::Mufu { function: MufuFunction::Rcp64H | MufuFunction::Rsq64H, .. } => EmulatorLacks,
        Op::F2i { to: ty, .. } | Op::I2f { from: ty, .. } if ty.bits() == 64 => EmulatorLacks,

        Op::F2i { from: FloatType::F64, .. } if is_constant(&instruction.src[0]) => EmulatorForm,
        Op::Xmad { extended: true, .. } | Op::Xmad { addend: XmadAddend::SignFixUp, .. } => {
            EmulatorForm
        }
        Op::Xmad { .. } | Op::Iadd { extended: true, .. } | Op::Iadd3 { extended: true, .. }
            if instruction.sets_cc =>
        {
            EmulatorForm
        }
        Op::Texs { lod: Lod::Level, compare: true, .. } | Op::Sured { .. } => EmulatorForm,
        Op::Txd { texture, .. } if matches!(texture.dim, TexDim::D1 | TexDim::Array1D) => {
            EmulatorForm
        }
        Op::Tld { texture, offset: true, .. } if texture.dim == TexDim::Array2D => EmulatorForm,
        Op::Suld { cache, .. } | Op::Sust { cache, .. } if !is_plain(cache) => EmulatorForm,

        Op::Suatom { op: AtomicOp::CompareSwap, .. } => EmulatorAtomic,
        Op::Suatom {
            surface: Surface { dim: SurfaceDim::Array1D | SurfaceDim::Array2D, .. },
            ..
        } => EmulatorAtomic,
        Op::Atom(Atomic { op, ty, .. }) | Op::Red(Atomic { op, ty, .. })
            if is_wide(ty)
                || matches!(op, AtomicOp::CompareSwap | AtomicOp::Inc | AtomicOp::Dec) =>
        {
            EmulatorAtomic
        }
        Op::Pixld { .. } | Op::Ipa { at: SampleAt::Centroid | SampleAt::Offset, .. } => {
            EmulatorSamples
        }
        Op::Txd { .. } | Op::Tmml { .. } => EmulatorTexture,
        Op::Txq { query, .. } if query != TexQuery::Dimension => EmulatorTexture,
        Op::S2r(SpecialReg(number)) if SR_CLOCKS.contains(&number) => Rule::EmulatorClock,
        _ => return None,
    })
}
