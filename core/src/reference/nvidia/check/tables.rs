//! Finds the targets of the branches that take theirs from constants.
//!
//! One pass in the order of addresses follows the registers through the sequence that compilers use:
//!
//! ```text
//! IMNMX.U32 R0, R0, 0x4, PT    // five entries
//! SHL R0, R0, 0x2
//! LDC R0, c[0x1][R0+0x20]      // from here on
//! BRX R0 -0x48
//! ```
//!
//! Without the minimum, a table ends at the next one, or at a word that leads to no instruction.

use super::{Banks, word_index};
use crate::chip::nvidia::*;
use crate::reference::nvidia::code::{Code, Slot};
use crate::reference::nvidia::effects::{Location, has_computed_target, is_relative, writes};
use crate::storage::{Arena, BitSet, Full, List};

const ENTRY_BYTES: usize = 4;
const ENTRY_SHIFT: u32 = ENTRY_BYTES.ilog2();
const BANK_BYTES: usize = 1 << 16;

/// Consecutive words of a bank.
#[derive(Clone, Copy)]
struct Words {
    bank: u8,
    offset: u16,
    count: Option<u32>,
}

/// What is known of a register.
#[derive(Clone, Copy)]
enum Value {
    Unknown,
    /// It is less than this.
    Index(u32),
    /// The offset of one of this many entries.
    Scaled(Option<u32>),
    Entry(Words),
}

#[derive(Clone, Copy)]
struct Table {
    branch: u32,
    words: Words,
    /// What its entries are added to.
    origin: u32,
}

pub struct Tables<'a, 'c> {
    code: Code<'c>,
    banks: Banks<'c>,
    /// In the order of their branches.
    tables: List<'a, Table>,
    /// Each table's bank and offset, in order.
    starts: List<'a, (u8, u16)>,
}

struct Registers([Value; 1 << u8::BITS]);

impl Registers {
    fn get(&self, source: Src) -> Value {
        match source.operand {
            _ if source != Src::new(source.operand) => Value::Unknown,
            Operand::Reg(Reg::ZERO) => Value::Scaled(Some(1)),
            Operand::Reg(Reg(number)) => self.0[usize::from(number)],
            _ => Value::Unknown,
        }
    }

    /// The words that a constant with an index can be.
    fn indexed(&self, index: Src, constant: Src) -> Option<Words> {
        match (self.get(index), constant.operand) {
            (Value::Scaled(count), Operand::Const { bank, offset }) => {
                Some(Words { bank, offset, count })
            }
            _ => None,
        }
    }

    fn result(&self, instruction: &Instruction) -> Option<Value> {
        let [a, b, c, _] = instruction.src;
        let scaled = |index| match self.get(index) {
            Value::Index(count) => Value::Scaled(Some(count)),
            _ => Value::Scaled(None),
        };
        Some(match (instruction.op, b.operand) {
            (Op::MOV, _) => self.get(a),
            (Op::Imnmx { signed: false, step: MinMaxStep::Whole }, Operand::Imm(last))
                if c == Src::PT =>
            {
                Value::Index(last.checked_add(1)?)
            }
            (Op::Shl { extended: false, .. }, Operand::Imm(ENTRY_SHIFT)) => scaled(a),
            (Op::Shf { right: false, extended: false, .. }, Operand::Imm(ENTRY_SHIFT))
                if a == Src::RZ =>
            {
                scaled(c)
            }
            (Op::Ldc { size: Size::B32, indexing: ConstIndexing::Offset }, _) => {
                Value::Entry(self.indexed(a, b)?)
            }
            _ => return None,
        })
    }

    fn table(&self, slot: &Slot, instruction: &Instruction) -> Option<Table> {
        let [a, b, ..] = instruction.src;
        let (words, distance) = match (self.get(a), b.operand) {
            (_, Operand::None) => (self.indexed(Src::RZ, a)?, 0),
            (Value::Entry(words), Operand::Imm(distance)) => (words, distance),
            _ => (self.indexed(a, b)?, 0),
        };
        Some(Table { branch: slot.address, words, origin: slot.next.wrapping_add(distance) })
    }
}

impl<'a, 'c> Tables<'a, 'c> {
    /// `named` are the words that the code names as targets, where nothing is known of a register.
    pub fn find(
        code: Code<'c>,
        banks: Banks<'c>,
        named: &BitSet,
        arena: Arena<'a>,
    ) -> Result<Self, Full> {
        let (mut tables, mut starts) = (List::new(arena), List::new(arena));
        let mut registers = Registers([Value::Unknown; _]);
        for slot in code.slots().take_while(|_| !banks.is_empty()) {
            if named.contains(word_index(slot.address)) || slot.instruction.is_none() {
                registers.0.fill(Value::Unknown);
            }
            let Some(instruction) = &slot.instruction else { continue };
            if is_relative(instruction.op)
                && has_computed_target(instruction)
                && let Some(table) = registers.table(&slot, instruction)
            {
                tables.push(table)?;
                starts.push((table.words.bank, table.words.offset))?;
            }
            let result =
                registers.result(instruction).filter(|_| instruction.guard == Guard::ALWAYS);
            for location in writes(code.isa, instruction) {
                if let Location::Reg(Reg(number)) = location {
                    registers.0[usize::from(number)] = result.unwrap_or(Value::Unknown);
                }
            }
        }
        starts.sort_unstable();
        Ok(Self { code, banks, tables, starts })
    }

    /// The targets of the branch at an address, if its table is known and has any.
    pub fn targets(&self, branch: u32) -> Option<impl Iterator<Item = u32> + Clone + use<'c>> {
        let index = self.tables.binary_search_by_key(&branch, |table| table.branch).ok()?;
        let Table { words: Words { bank, offset, count }, origin, .. } = self.tables[index];
        let (_, data) = self.banks.iter().find(|(number, _)| *number == u32::from(bank))?;
        let next = self.starts.get(self.starts.partition_point(|&start| start <= (bank, offset)));
        let end = match next {
            Some(&(next_bank, start)) if next_bank == bank && count.is_none() => start.into(),
            _ => BANK_BYTES,
        };
        let (entries, _) = data.get(offset.into()..end.min(data.len()))?.as_chunks::<ENTRY_BYTES>();
        let entries = entries.get(..count.map_or(entries.len(), |count| count as usize))?;
        let code = self.code;
        let targets = entries
            .iter()
            .map(move |&entry| origin.wrapping_add(u32::from_le_bytes(entry)))
            // No table leads to the start, and padding is made of zeros.
            .take_while(move |&target| count.is_some() || target != 0 && code.at(target).is_some());
        targets.clone().next().and(Some(targets))
    }

    pub fn all_targets(&self) -> impl Iterator<Item = u32> {
        self.tables.iter().filter_map(|table| self.targets(table.branch)).flatten()
    }
}
