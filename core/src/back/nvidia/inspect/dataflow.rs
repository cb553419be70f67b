//! Describes a function to the allocation checker.

use super::{Stage, View};
use crate::back::nvidia::machine::{Code, File, Inst, Operand, Routine};
use crate::back::nvidia::operations::{Ordering, Unit};
use crate::chip::capabilities::nvidia::TextureArguments;
use crate::chip::nvidia::{self as isa, Access, Op, Pred, Reg, Space};
use crate::ir::RegionKind;
use crate::pass::dataflow::{Dataflow, Effect, Event, Flow, Place};

/// Room for a fragment's results, which are more than any instruction names.
type Places = heapless::Vec<Place, 40>;
type Tell<'t> = dyn FnMut(Event<'_>) + 't;

/// A routine returns a double.
const RESULT: [Place; 2] = [Place::Register(0), Place::Register(1)];

impl Dataflow for View<'_> {
    fn is_original(&self) -> bool {
        matches!(self.stage, Stage::Selected)
    }

    fn describe(&self, tell: &mut Tell<'_>) {
        let mut given = Places::new();
        let insts = &self.function.insts;
        for (index, inst) in insts.iter().enumerate() {
            match inst.code {
                Code::Give(Reg(fixed)) => given.extend([Place::Register(fixed)]),
                Code::Call(routine) => self.call(routine, &core::mem::take(&mut given), tell),
                _ => {}
            }
            match self.as_copy(inst) {
                Some((to, from)) => tell(Event::Copy { to, from }),
                None => self.operation(inst, tell),
            }
            let goes_on = matches!(
                (inst.code, insts.get(index + 1).map(|next| next.code)),
                (Code::Give(_), Some(Code::Give(_))) | (Code::Take(_), Some(Code::Take(_)))
            );
            if !goes_on {
                tell(Event::Land);
            }
            flow(inst.code).into_iter().for_each(|flow| tell(Event::Flow(flow)));
        }
        given.extend((0..self.function.reserved).map(Place::Register));
        tell(Event::Compute { name: &"the end", effect: Effect::Acts, reads: &given, writes: &[] });
    }
}

fn flow(code: Code) -> Option<Flow> {
    Some(match code {
        Code::Open { kind: RegionKind::If, .. } => Flow::If,
        Code::Open { kind: RegionKind::Block, .. } => Flow::Block,
        Code::Open { kind: RegionKind::Loop, .. } => Flow::Loop,
        Code::Else => Flow::Else,
        Code::End => Flow::End,
        Code::Break { through_block } => Flow::Break(through_block.into()),
        Code::Halt | Code::Unreachable => Flow::Stop,
        _ => return None,
    })
}

impl View<'_> {
    /// The registers of an operand.
    fn words(&self, place: Operand) -> impl Iterator<Item = Place> {
        let fixed =
            place.as_reg().filter(|&register| register != Reg::ZERO).map(|Reg(number)| number);
        let first = place.first().map(|first| self.function.registers[first]);
        let words = (0..).zip(place.registers()).map(move |(word, register)| match first {
            Some(first) if self.is_allocated() => match first.file {
                File::Words => Place::Register(first.home.saturating_add(word)),
                File::Predicates => Place::Predicate(first.home),
            },
            _ => Place::Virtual(register.index() as u32),
        });
        words.chain(fixed.map(Place::Register))
    }

    fn scalar(&self, place: Operand) -> Place {
        let constant = |kind: u64, bits: u32| Place::Constant(kind << u32::BITS | u64::from(bits));
        self.words(place).next().unwrap_or(match place.unpacked(&self.function.immediates) {
            isa::Operand::Reg(Reg::ZERO) => constant(0, 0),
            isa::Operand::Imm(bits) | isa::Operand::LongImm(bits) => constant(0, bits),
            isa::Operand::Pred(Pred::TRUE) => constant(1, 0),
            isa::Operand::Const { bank, offset } => constant(2 + u64::from(bank), offset.into()),
            _ => Place::Nowhere,
        })
    }

    fn slot(&self, access: Access, address: Operand) -> Option<Place> {
        let offset = u32::try_from(access.offset).ok()?;
        let is_slot = access.space == Space::Local && offset >= self.function.first_slot?;
        (is_slot && address == Operand::ZERO).then_some(Place::Slot(offset / 4))
    }

    /// Where an instruction moves a value to and from, if that is all that it does.
    ///
    /// A predicate counts as the same value as the word that the spiller keeps it in. Selection
    /// makes the same instructions for any word, where they lose bits, so those are operations.
    fn as_copy(&self, inst: &Inst) -> Option<(Place, Place)> {
        let [a, b, c, _] = inst.src;
        let result = self.scalar(inst.dst[0]);
        let plain = |source: Operand| (source == source.bare()).then(|| self.scalar(source));
        match inst.code {
            Code::Copy => Some((result, plain(a)?)),
            Code::Give(Reg(fixed)) => {
                Some((Place::Register(fixed), plain(a).unwrap_or(Place::Nowhere)))
            }
            Code::Take(Reg(fixed)) => Some((result, Place::Register(fixed))),
            Code::Op(Op::Ld { access, .. }) => Some((result, self.slot(access, a)?)),
            Code::Op(Op::St(access)) => Some((self.slot(access, a)?, plain(b)?)),
            Code::PredicateToWord if [a, b] == [Operand::ZERO, Operand::imm(1)] => {
                Some((result, plain(c.inverted())?))
            }
            Code::WordToPredicate if [b, c] == [Operand::ZERO, Operand::TRUE] => {
                Some((result, plain(a)?))
            }
            _ => None,
        }
    }

    /// It loses whatever the routine's code writes, which is not taken from the allocator's count.
    fn call(&self, routine: Routine, reads: &[Place], tell: &mut Tell<'_>) {
        if let Stage::Allocated { routines, .. } = self.stage
            && let Some(Some(function)) = routines.get(routine as usize)
        {
            let callee = View { function, stage: self.stage };
            let written = function.insts.iter().flat_map(|inst| inst.dst);
            written
                .flat_map(|place| callee.words(place))
                .for_each(|word| tell(Event::Clobber(word)));
        }
        let name = &format_args!("the call of {routine:?}");
        tell(Event::Compute { name, effect: Effect::Acts, reads, writes: &RESULT });
    }

    fn operation(&self, inst: &Inst, tell: &mut Tell<'_>) {
        if matches!(inst.code, Code::Call(_) | Code::Else | Code::End) {
            return;
        }
        self.constraints(inst, tell);
        let mut reads: Places = inst.src.iter().flat_map(|&source| self.words(source)).collect();
        let mut writes: Places = inst.dst.iter().flat_map(|&place| self.words(place)).collect();
        match inst.code {
            Code::Op(Op::Iadd { extended: true, .. }) => reads.extend([Place::Carry]),
            Code::AddWithCarry => writes.extend([Place::Carry]),
            _ => {}
        }
        let effect = match Ordering::of(inst) {
            Ordering::Free | Ordering::Carry => Effect::Pure,
            Ordering::Reads => Effect::Observes,
            Ordering::Writes => Effect::Acts,
        };
        let name = &self.line(inst, |f, _| f.write_str("_"));
        tell(Event::Compute { name, effect, reads: &reads, writes: &writes });
    }

    /// What the hardware asks of an instruction's registers. No `Place` is asked for its alignment.
    fn constraints(&self, inst: &Inst, tell: &mut Tell<'_>) {
        let Stage::Allocated { chip, .. } = self.stage else { return };
        let is_packed = chip.texture_arguments == TextureArguments::Packed
            && matches!(inst.code, Code::Op(op) if Unit::of(op) == Unit::Texture);
        let operands = inst.src.into_iter().chain(inst.dst);
        for (position, place) in operands.enumerate() {
            if let (Place::Register(register), words) =
                (self.scalar(place), place.registers().count())
            {
                let alignment =
                    if is_packed && position == 1 { 4 } else { words.next_power_of_two() };
                tell(Event::Aligned { register, alignment: alignment as u8 });
            }
        }
        // The immediate then goes through the result's register.
        let hardware = |operand: Operand| operand.allocated(&self.function.registers);
        if inst.accumulates() && hardware(inst.src[2]) != hardware(inst.dst[0]) {
            tell(Event::Clobber(self.scalar(inst.dst[0])));
            tell(Event::Land);
        }
    }
}
