//! Operations across the lanes of a subgroup.

use spirv::{GroupOperation, Op as Spv};

use super::Translator;
use super::arithmetic::Class;
use super::ids::Operation;
use crate::error::{Result, unsupported};
use crate::front::shared::math::lanes::{
    self, LaneSet, Source, first_active_lane, has_lane, highest_lane, lane, lowest_lane, shuffle,
};
use crate::front::shared::math::linear::components;
use crate::front::shared::math::scan::{Span, count_lanes, scan};
use crate::front::shared::{fits, wrong_type};
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::{Op, Type, Value, Vote};

fn reduction(op: Spv, ty: Type) -> Option<Op> {
    let logical = matches!(
        op,
        Spv::GroupNonUniformLogicalAnd
            | Spv::GroupNonUniformLogicalOr
            | Spv::GroupNonUniformLogicalXor
    );
    let reduction = match op {
        Spv::GroupNonUniformIAdd => Op::IAdd,
        Spv::GroupNonUniformFAdd => Op::FAdd,
        Spv::GroupNonUniformIMul => Op::IMul,
        Spv::GroupNonUniformFMul => Op::FMul,
        Spv::GroupNonUniformSMin => Op::IMin(Signed),
        Spv::GroupNonUniformUMin => Op::IMin(Unsigned),
        Spv::GroupNonUniformFMin => Op::FMin,
        Spv::GroupNonUniformSMax => Op::IMax(Signed),
        Spv::GroupNonUniformUMax => Op::IMax(Unsigned),
        Spv::GroupNonUniformFMax => Op::FMax,
        Spv::GroupNonUniformBitwiseAnd | Spv::GroupNonUniformLogicalAnd => Op::And,
        Spv::GroupNonUniformBitwiseOr | Spv::GroupNonUniformLogicalOr => Op::Or,
        Spv::GroupNonUniformBitwiseXor | Spv::GroupNonUniformLogicalXor => Op::Xor,
        _ => return None,
    };
    (logical == (ty == Type::Bool)).then_some(reduction)
}

impl Translator<'_, '_, '_> {
    /// The operands start after any scope.
    pub fn subgroup(&mut self, op: Spv, operation: Operation) -> Result<()> {
        let first = || operation.operands.get(0);
        let result = match op {
            Spv::GroupNonUniformAll | Spv::SubgroupAllKHR => {
                return self.apply(operation, &[Class::Bool], Op::Vote(Vote::All));
            }
            Spv::GroupNonUniformAny | Spv::SubgroupAnyKHR => {
                return self.apply(operation, &[Class::Bool], Op::Vote(Vote::Any));
            }
            Spv::GroupNonUniformBallot | Spv::SubgroupBallotKHR => {
                let condition = self.scalar(first()?, Type::Bool)?;
                let lanes = self.draft.builder.emit(Op::Ballot, &[condition])?;
                let words =
                    components(4, |index| lanes::word(&mut self.draft.builder, lanes, index))?;
                return self.define_values(operation, &words);
            }
            Spv::GroupNonUniformElect => lanes::elect(&mut self.draft.builder)?,
            Spv::GroupNonUniformAllEqual | Spv::SubgroupAllEqualKHR => self.all_equal(first()?)?,
            Spv::GroupNonUniformInverseBallot => {
                let (lanes, own) = (self.lanes(first()?)?, lane(&mut self.draft.builder)?);
                has_lane(&mut self.draft.builder, lanes, own)?
            }
            Spv::GroupNonUniformBallotBitExtract => {
                let (lanes, lane) =
                    (self.lanes(first()?)?, self.index(operation.operands.get(1)?)?);
                has_lane(&mut self.draft.builder, lanes, lane)?
            }
            Spv::GroupNonUniformBallotFindLSB => {
                self.lanes(first()?).map(|lanes| lowest_lane(&mut self.draft.builder, lanes))??
            }
            Spv::GroupNonUniformBallotFindMSB => {
                self.lanes(first()?).map(|lanes| highest_lane(&mut self.draft.builder, lanes))??
            }
            Spv::GroupNonUniformBallotBitCount => self.count_lanes(operation)?,
            _ => {
                let Some(lane) = self.source_lane(op, operation)? else {
                    return self.scan(op, operation);
                };
                return self.componentwise(operation, &[Class::Any], &|b, [value, ..]| {
                    shuffle(b, value, lane)
                });
            }
        };
        self.define_values(operation, &[result])
    }

    fn lanes(&mut self, id: u32) -> Result<Value> {
        let [low, high] = self.words(id)?;
        Ok(lanes::from_words(&mut self.draft.builder, low, high)?)
    }

    fn count_lanes(&mut self, operation: Operation) -> Result<Value> {
        let lanes = self.lanes(operation.operands.get(1)?)?;
        let among = match GroupOperation::from_u32(operation.operands.get(0)?) {
            Some(GroupOperation::Reduce) => None,
            Some(GroupOperation::InclusiveScan) => Some(LaneSet::UpToOwn),
            _ => Some(LaneSet::Below),
        };
        Ok(count_lanes(&mut self.draft.builder, lanes, among)?)
    }

    fn all_equal(&mut self, id: u32) -> Result<Value> {
        let ty = self.operand(id)?.ty;
        let (scalar, is_float) = (self.draft.types[ty].scalar, self.draft.types[ty].is_float);
        let values = self.components(id, scalar)?;
        Ok(lanes::all_equal(&mut self.draft.builder, &values, is_float)?)
    }

    /// The lane that is read from, if the instruction reads just one.
    fn source_lane(&mut self, op: Spv, operation: Operation) -> Result<Option<Value>> {
        if matches!(op, Spv::GroupNonUniformBroadcastFirst | Spv::SubgroupFirstInvocationKHR) {
            return Ok(Some(first_active_lane(&mut self.draft.builder)?));
        }
        if super::instruction::within(op, Spv::GroupNonUniformIAdd, Spv::GroupNonUniformLogicalXor)
        {
            return Ok(None);
        }
        let given = self.index(operation.operands.get(1)?)?;
        if cfg!(feature = "khr-extensions") && op == Spv::GroupNonUniformRotateKHR {
            let cluster = operation.operands.get(2).ok().map(|id| self.index(id)).transpose()?;
            return Ok(Some(lanes::rotated(&mut self.draft.builder, given, cluster)?));
        }
        let source = match op {
            Spv::GroupNonUniformShuffleXor => Source::Xor,
            Spv::GroupNonUniformShuffleUp => Source::Up,
            Spv::GroupNonUniformShuffleDown => Source::Down,
            Spv::GroupNonUniformQuadBroadcast => Source::InQuad,
            Spv::GroupNonUniformQuadSwap => Source::AcrossQuad,
            _ => Source::Given,
        };
        Ok(Some(source.lane(&mut self.draft.builder, given)?))
    }

    /// A reduction or a scan.
    fn scan(&mut self, op: Spv, operation: Operation) -> Result<()> {
        let ty = self.draft.types[operation.ty].scalar;
        let values = self.components(operation.operands.get(1)?, ty)?;
        fits(values.len() == self.draft.types[operation.ty].scalars() as usize)?;
        let combine = reduction(op, ty).ok_or_else(wrong_type)?;
        let span = match GroupOperation::from_u32(operation.operands.get(0)?) {
            Some(GroupOperation::Reduce) => Span::All,
            Some(GroupOperation::InclusiveScan) => Span::Inclusive,
            Some(GroupOperation::ExclusiveScan) => Span::Exclusive,
            Some(GroupOperation::ClusteredReduce) => {
                Span::Cluster(self.index(operation.operands.get(2)?)?)
            }
            _ => return Err(unsupported!("a partitioned subgroup operation")),
        };
        let totals = scan(&mut self.draft.builder, combine, span, &values)?;
        self.define_values(operation, &totals)
    }
}
