//! Sends lanes to the arms of a dense switch through a table in the shader's constant data.
//!
//! The ifs stay, so that liveness and allocation see every path, but they test nothing. Each names the case
//! that its arm is, and a table holds those numbers until the code has addresses.

use super::Selector;
use super::integer::{SHIFT_LEFT, min_max};
use super::ladders::{Dense, Ladder};
use super::operands::Kind;
use crate::back::nvidia::machine::{Case, Operand};
use crate::back::nvidia::operations::IADD;
use crate::chip::nvidia::ConstIndexing;
use crate::ir::{Body, RegionId, Value};
use crate::storage::{Arena, Full, List};

const ENTRY_BYTES: usize = size_of::<u32>();
/// What `LDC`'s offset reaches. It also keeps the cases within 16 bits.
const MAX_DATA_BYTES: usize = 32 << 10;

/// How an if gets to its arms.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    Undecided,
    Test,
    Table(Case),
}

pub struct JumpTables<'f> {
    /// For each region, unless there are to be no tables.
    choices: &'f mut [Choice],
    ladder: Ladder<'f>,
    targets: List<'f, u16>,
}

impl<'f> JumpTables<'f> {
    pub fn new(body: &Body, allowed: bool, arena: Arena<'f>) -> Result<Self, Full> {
        let regions = if allowed { body.regions().len() } else { 0 };
        Ok(Self {
            choices: arena.slice(regions, Choice::Undecided)?,
            ladder: Ladder::new(arena),
            targets: List::new(arena),
        })
    }
}

impl Selector<'_, '_, '_> {
    /// The case that an if's arm is, if a table leads there. The first if of a table has the address to go to.
    pub(super) fn case_of(&mut self, region: RegionId) -> Option<(Case, Operand)> {
        let mut address = Operand::NONE;
        if *self.tables.choices.get(region.index())? == Choice::Undecided {
            let decided = self.decide(region);
            address = self.or_refuse(decided);
        }
        match self.tables.choices[region] {
            Choice::Table(case) => Some((case, address)),
            _ => None,
        }
    }

    /// Settles the ladder that starts at an if, and gives the address to go to if it gets a table.
    fn decide(&mut self, region: RegionId) -> Result<Operand, Full> {
        let JumpTables { choices, ladder, .. } = &mut self.tables;
        let dense = ladder.climb(self.body, region)?;
        // No rung is looked at twice, which keeps this linear.
        ladder.rungs.iter().for_each(|rung| choices[rung.region] = Choice::Test);
        let fits = |dense: &Dense| {
            self.data.len() + (dense.entries + 2) * ENTRY_BYTES <= MAX_DATA_BYTES
                && usize::from(self.out.cases) + dense.rungs < u16::MAX.into()
        };
        match dense.filter(fits).zip(ladder.selector) {
            Some((dense, selector)) => self.look_up(dense, selector),
            None => Ok(Operand::NONE),
        }
    }

    fn look_up(&mut self, dense: Dense, selector: Value) -> Result<Operand, Full> {
        let first_case = self.out.cases;
        self.out.cases += dense.rungs as u16 + 1;
        for index in 0..dense.rungs {
            let rung = self.tables.ladder.rungs[index];
            let case =
                Case { number: first_case + index as u16, is_last: index + 1 == dense.rungs };
            self.tables.choices[rung.region] = Choice::Table(case);
            // An arm may use a comparison too, and nothing between the rungs will run.
            self.instructions(rung.start, self.body.region(rung.region).head);
        }

        let JumpTables { ladder, targets, .. } = &mut self.tables;
        targets.resize(dense.entries + 1, 0)?;
        ladder.targets(dense, targets);
        let start = self.data.len().next_multiple_of(ENTRY_BYTES);
        self.data.resize(start, 0)?;
        self.out.first_jump_table.get_or_insert(start as u32);
        for &target in targets.iter() {
            self.data.extend_from_slice(&u32::from(first_case + target).to_le_bytes())?;
        }

        let mut index = self.register(selector);
        if dense.least_key != 0 {
            let bias =
                Kind::Integer.any_immediate(self.immediate(dense.least_key.wrapping_neg() as u32));
            index = self.emit(IADD, &[index, bias]);
        }
        let limit = Operand::imm(dense.entries as u32);
        let index = self.emit(min_max(false), &[index, limit, Operand::TRUE]);
        let offset = self.emit(SHIFT_LEFT, &[index, Operand::imm(ENTRY_BYTES.ilog2())]);
        let bank = self.abi.data_bank;
        Ok(self.load_constant(bank, offset, start as u32, ConstIndexing::Offset, 1))
    }
}
