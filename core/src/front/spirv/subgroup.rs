//! Operations across the lanes of a subgroup.

use super::Translator;
use super::componentwise::{Class, ONE_BOOL, Rule, Signature};
use super::numbers::{group, op};
use crate::error::{Result, unsupported};
use crate::front::shared::fits;
use crate::front::shared::math::lanes::{
    self, LaneSet, Source, first_active_lane, has_lane, highest_lane, lane, lowest_lane,
};
use crate::front::shared::math::scan::{Span, count_lanes, scan};
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::{Built, Op, Type, Vote};

/// What each instruction from `OpGroupNonUniformIAdd` on combines its operands with.
#[rustfmt::skip]
const REDUCTIONS: [Op; (op::GroupNonUniformLogicalXor + 1 - op::GroupNonUniformIAdd) as usize] = [
    Op::IAdd, Op::FAdd, Op::IMul, Op::FMul,
    Op::IMin(Signed), Op::IMin(Unsigned), Op::FMin, Op::IMax(Signed), Op::IMax(Unsigned), Op::FMax,
    Op::And, Op::Or, Op::Xor, Op::And, Op::Or, Op::Xor,
];

impl Translator<'_, '_, '_> {
    /// The operands start after any scope.
    #[inline(never)]
    pub fn subgroup(&mut self, opcode: u32) -> Result<()> {
        let result = match opcode {
            op::GroupNonUniformAll | op::SubgroupAllKHR => {
                return self.componentwise(ONE_BOOL, &Rule::Emit(Op::Vote(Vote::All)));
            }
            op::GroupNonUniformAny | op::SubgroupAnyKHR => {
                return self.componentwise(ONE_BOOL, &Rule::Emit(Op::Vote(Vote::Any)));
            }
            op::GroupNonUniformBallot | op::SubgroupBallotKHR => {
                let (condition, zero) = (self.scalar(0, Type::Bool), self.zero());
                let b = &mut self.draft.builder;
                let lanes = b.emit(Op::Ballot, &[condition])?;
                let words = [b.low(lanes)?, b.high(lanes)?, zero, zero];
                return self.give(&words);
            }
            op::GroupNonUniformElect => lanes::elect(&mut self.draft.builder),
            op::GroupNonUniformAllEqual | op::SubgroupAllEqualKHR => {
                let object = self.object(0);
                let is_float = self.info(object.ty).is_float;
                let values = self.span(object, self.info(object.ty).scalar);
                let (b, pool) = self.builder_and_pool();
                lanes::all_equal(b, values.of(pool), is_float)
            }
            op::GroupNonUniformInverseBallot..=op::GroupNonUniformBallotFindMSB => {
                self.ask_about_lanes(opcode)
            }
            op::GroupNonUniformIAdd..=op::GroupNonUniformLogicalXor => return self.scan(opcode),
            _ => {
                let rule = Rule::Shuffle(self.source_lane(opcode)?);
                return self.componentwise(Signature(1, Class::Any, Class::Any), &rule);
            }
        };
        self.give_one(result)
    }

    /// The instructions that take a ballot's result.
    fn ask_about_lanes(&mut self, opcode: u32) -> Built {
        let words = self.vector((opcode == op::GroupNonUniformBallotBitCount).into(), Type::B32);
        let second = self.ensure(words.len >= 2).into();
        let [low, high] = [0, second].map(|at: u32| self.pooled(words.start + at));
        let lanes = lanes::from_words(&mut self.draft.builder, low, high)?;
        let asked = match opcode {
            op::GroupNonUniformInverseBallot => lane(&mut self.draft.builder)?,
            op::GroupNonUniformBallotBitExtract => self.index(1),
            op::GroupNonUniformBallotFindLSB => return lowest_lane(&mut self.draft.builder, lanes),
            op::GroupNonUniformBallotFindMSB => {
                return highest_lane(&mut self.draft.builder, lanes);
            }
            _ => {
                let among = match self.word(0) {
                    group::Reduce => None,
                    group::InclusiveScan => Some(LaneSet::UpToOwn),
                    _ => Some(LaneSet::Below),
                };
                return count_lanes(&mut self.draft.builder, lanes, among);
            }
        };
        has_lane(&mut self.draft.builder, lanes, asked)
    }

    /// The lane that an instruction which reads just one reads from.
    fn source_lane(&mut self, opcode: u32) -> Built {
        if matches!(opcode, op::GroupNonUniformBroadcastFirst | op::SubgroupFirstInvocationKHR) {
            return first_active_lane(&mut self.draft.builder);
        }
        let given = self.index(1);
        if cfg!(feature = "khr-extensions") && opcode == op::GroupNonUniformRotateKHR {
            let cluster = (self.operands.len() > 2).then(|| self.index(2));
            return lanes::rotated(&mut self.draft.builder, given, cluster);
        }
        let source = match opcode {
            op::GroupNonUniformShuffleXor => Source::Xor,
            op::GroupNonUniformShuffleUp => Source::Up,
            op::GroupNonUniformShuffleDown => Source::Down,
            op::GroupNonUniformQuadBroadcast => Source::InQuad,
            op::GroupNonUniformQuadSwap => Source::AcrossQuad,
            _ => Source::Given,
        };
        source.lane(&mut self.draft.builder, given)
    }

    /// A reduction or a scan.
    fn scan(&mut self, opcode: u32) -> Result<()> {
        let ty = self.result_info().scalar;
        let values = self.vector(1, ty);
        fits((opcode >= op::GroupNonUniformLogicalAnd) == (ty == Type::Bool))?;
        let span = match self.word(0) {
            group::Reduce => Span::All,
            group::InclusiveScan => Span::Inclusive,
            group::ExclusiveScan => Span::Exclusive,
            group::ClusteredReduce => Span::Cluster(self.index(2)),
            _ => return Err(unsupported!("a partitioned subgroup operation")),
        };
        self.check()?;
        let combine = REDUCTIONS[(opcode - op::GroupNonUniformIAdd) as usize];
        let (b, pool) = self.builder_and_pool();
        let totals = scan(b, combine, span, values.of(pool))?;
        self.give(&totals)
    }
}
