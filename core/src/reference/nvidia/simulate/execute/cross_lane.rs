//! Special registers, votes and shuffles.

use super::super::lanes::Mask;
use super::super::warp::POISON;
use super::{Execution, Result};
use crate::chip::nvidia::{ShuffleMode, SpecialReg, VoteMode};

/// The lane that `lane` reads, unless that is outside its segment.
fn shuffle_source(mode: ShuffleMode, lane: usize, operand: u32, bounds: u32) -> Option<usize> {
    let [operand, clamp, segment] = [operand, bounds, bounds >> 8].map(|bits| bits as usize % 32);
    let first = lane & segment;
    let limit = first | clamp & !segment;
    let source = match mode {
        ShuffleMode::Up => return lane.checked_sub(operand).filter(|&source| source >= limit),
        ShuffleMode::Down => lane + operand,
        ShuffleMode::Butterfly => lane ^ operand,
        ShuffleMode::Index => first | operand & !segment,
    };
    (source <= limit).then_some(source)
}

impl Execution<'_, '_> {
    fn special_in(&self, lane: usize, register: SpecialReg) -> Result<u32> {
        Ok(match register {
            SpecialReg::LANE_ID => lane as u32,
            SpecialReg::LOCAL_HIGH_OFFSET => 0,
            SpecialReg::EQ_MASK => 1 << lane,
            SpecialReg::LT_MASK => Mask::first(lane).0,
            SpecialReg::LE_MASK => Mask::first(lane + 1).0,
            SpecialReg::GT_MASK => !Mask::first(lane + 1).0,
            SpecialReg::GE_MASK => !Mask::first(lane).0,
            SpecialReg::THREAD_KILL => Mask::all_if(self.warp.helpers.contains(lane)).0,
            SpecialReg::CLOCK_LO => self.warp.clock as u32,
            SpecialReg::CLOCK_HI => (self.warp.clock >> 32) as u32,
            _ => return self.host.pipeline.required_special(lane, register),
        })
    }

    pub(super) fn special(&mut self, register: SpecialReg) -> Result {
        let values = self.try_each(|lane| self.special_in(lane, register))?;
        self.write(0, &values);
        Ok(())
    }

    pub(super) fn vote(&mut self, mode: VoteMode) -> Result {
        let ballot = self.predicate(0) & self.lanes;
        let passes = match mode {
            VoteMode::All => ballot == self.lanes,
            VoteMode::Any => !ballot.is_empty(),
            VoteMode::Equal => ballot == self.lanes || ballot.is_empty(),
        };
        self.write_predicate(1, Mask::all_if(passes));
        self.give(|_| ballot.0)
    }

    pub(super) fn shuffle(&mut self, mode: ShuffleMode) -> Result {
        let (a, operand, bounds, lanes) = (self.bits(0)?, self.bits(1)?, self.bits(2)?, self.lanes);
        let sources = self.each(|lane| shuffle_source(mode, lane, operand[lane], bounds[lane]));
        self.write_predicate(1, lanes.matching(|lane| sources[lane].is_some()));
        self.give(|lane| {
            let source = sources[lane].unwrap_or(lane);
            if lanes.contains(source) { a[source] } else { POISON }
        })
    }
}
