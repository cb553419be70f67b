//! Operations across the lanes of a subgroup.

use spirv::{GroupOperation, Op as Spv};

use super::Translator;
use super::arithmetic::Class;
use super::ids::Operation;
use crate::error::{Result, unsupported};
use crate::front::shared::math::common::bit_count;
use crate::front::shared::math::lanes::{
    self, LaneSet, active_lanes, existing, first_active_lane, has_lane, highest_lane, lane,
    lowest_lane, shuffle,
};
use crate::front::shared::math::linear::components;
use crate::front::shared::{fits, wrong_type};
use crate::ir::Comparison::{Eq, Le, Lt};
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::{Op, Type, Value, Vote};

const QUAD_LANES: u64 = 4;

/// A reduction's operation, and the bits of the value that it leaves alone.
fn reduction(op: Spv, ty: Type) -> Option<(Op, u64)> {
    let float = |x: f64| if ty == Type::B64 { x.to_bits() } else { (x as f32).to_bits().into() };
    let logical = matches!(
        op,
        Spv::GroupNonUniformLogicalAnd
            | Spv::GroupNonUniformLogicalOr
            | Spv::GroupNonUniformLogicalXor
    );
    let reduction = match op {
        Spv::GroupNonUniformIAdd => (Op::IAdd, 0),
        Spv::GroupNonUniformFAdd => (Op::FAdd, 0),
        Spv::GroupNonUniformIMul => (Op::IMul, 1),
        Spv::GroupNonUniformFMul => (Op::FMul, float(1.0)),
        Spv::GroupNonUniformSMin => (Op::IMin(Signed), ty.sign_bit() - 1),
        Spv::GroupNonUniformUMin => (Op::IMin(Unsigned), u64::MAX),
        Spv::GroupNonUniformFMin => (Op::FMin, float(f64::INFINITY)),
        Spv::GroupNonUniformSMax => (Op::IMax(Signed), ty.sign_bit()),
        Spv::GroupNonUniformUMax => (Op::IMax(Unsigned), 0),
        Spv::GroupNonUniformFMax => (Op::FMax, float(f64::NEG_INFINITY)),
        Spv::GroupNonUniformBitwiseAnd | Spv::GroupNonUniformLogicalAnd => (Op::And, u64::MAX),
        Spv::GroupNonUniformBitwiseOr | Spv::GroupNonUniformLogicalOr => (Op::Or, 0),
        Spv::GroupNonUniformBitwiseXor | Spv::GroupNonUniformLogicalXor => (Op::Xor, 0),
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
            Spv::GroupNonUniformElect => {
                let (own, first) =
                    (lane(&mut self.draft.builder)?, first_active_lane(&mut self.draft.builder)?);
                self.draft.builder.ucmp(Eq, own, first)?
            }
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
        let lanes = self.draft.builder.pack(low, high)?;
        Ok(existing(&mut self.draft.builder, lanes)?)
    }

    fn count_lanes(&mut self, operation: Operation) -> Result<Value> {
        let mut lanes = self.lanes(operation.operands.get(1)?)?;
        let b = &mut self.draft.builder;
        let scan = GroupOperation::from_u32(operation.operands.get(0)?);
        if scan != Some(GroupOperation::Reduce) {
            let inclusive = scan == Some(GroupOperation::InclusiveScan);
            let counted = if inclusive { LaneSet::UpToOwn } else { LaneSet::Below }.build(b)?;
            lanes = b.and(lanes, counted)?;
        }
        Ok(bit_count(b, lanes)?)
    }

    fn all_equal(&mut self, id: u32) -> Result<Value> {
        let ty = self.operand(id)?.ty;
        let (scalar, is_float) = (self.draft.types[ty].scalar, self.draft.types[ty].is_float);
        let values = self.components(id, scalar)?;
        let b = &mut self.draft.builder;
        let (first, mut all) = (first_active_lane(b)?, b.bool(true)?);
        for own in values {
            let other = shuffle(b, own, first)?;
            let equal = match scalar {
                Type::Bool => b.xor(own, other).and_then(|differ| b.not(differ))?,
                _ if is_float => b.fcmp(Eq, own, other)?,
                _ => b.ucmp(Eq, own, other)?,
            };
            all = b.and(all, equal)?;
        }
        Ok(b.emit(Op::Vote(Vote::All), &[all])?)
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
        let b = &mut self.draft.builder;
        let own = lane(b)?;
        Ok(Some(match op {
            Spv::GroupNonUniformShuffleXor => b.xor(own, given)?,
            Spv::GroupNonUniformShuffleUp => b.isub(own, given)?,
            Spv::GroupNonUniformShuffleDown => b.iadd(own, given)?,
            Spv::GroupNonUniformQuadBroadcast => {
                let quad = b.with_integer(Op::And, own, !(QUAD_LANES - 1))?;
                b.or(quad, given)?
            }
            Spv::GroupNonUniformQuadSwap => {
                // The directions are horizontal, vertical and diagonal.
                let flipped = b.with_integer(Op::IAdd, given, 1)?;
                b.xor(own, flipped)?
            }
            _ => given,
        }))
    }

    /// A reduction or a scan. Any lanes may be missing, so it loops over those that are active.
    fn scan(&mut self, op: Spv, operation: Operation) -> Result<()> {
        let ty = self.draft.types[operation.ty].scalar;
        let values = self.components(operation.operands.get(1)?, ty)?;
        fits(values.len() == self.draft.types[operation.ty].scalars() as usize)?;
        let (combine, identity) = reduction(op, ty).ok_or_else(wrong_type)?;
        let totals = self.draft.declare_variables(operation.ty)?;
        let b = &mut self.draft.builder;
        let (left, active, identity) =
            (b.variable(Type::B64)?, active_lanes(b)?, b.constant(ty, identity)?);
        b.write(left, active)?;
        (0..values.len()).try_for_each(|index| b.write(totals.offset(index), identity))?;

        let done = b.begin_loop()?;
        let lanes = b.read(left)?;
        let source = lowest_lane(b, lanes)?;
        let counts = self.is_in_scan(operation, source)?;
        let b = &mut self.draft.builder;
        for (index, &own) in values.iter().enumerate() {
            let (total, other) = (b.read(totals.offset(index))?, shuffle(b, own, source)?);
            let combined = b.emit(combine, &[total, other])?;
            let total = b.select(counts, combined, total)?;
            b.write(totals.offset(index), total)?;
        }
        let below = b.with_integer(Op::IAdd, lanes, u64::MAX)?;
        let lanes = b.and(lanes, below)?;
        b.write(left, lanes)?;
        let finished = b.with_integer(Op::ICmp(Eq, Unsigned), lanes, 0)?;
        b.break_if(finished, done)?;
        b.end()?;
        self.read_variables(operation, totals)
    }

    /// Whether the value of lane `source` counts for this one.
    fn is_in_scan(&mut self, operation: Operation, source: Value) -> Result<Value> {
        let own = lane(&mut self.draft.builder)?;
        Ok(match GroupOperation::from_u32(operation.operands.get(0)?) {
            Some(GroupOperation::Reduce) => self.draft.builder.bool(true)?,
            Some(GroupOperation::InclusiveScan) => self.draft.builder.ucmp(Le, source, own)?,
            Some(GroupOperation::ExclusiveScan) => self.draft.builder.ucmp(Lt, source, own)?,
            Some(GroupOperation::ClusteredReduce) => {
                let (size, apart) =
                    (self.index(operation.operands.get(2)?)?, self.draft.builder.xor(source, own)?);
                self.draft.builder.ucmp(Lt, apart, size)?
            }
            _ => return Err(unsupported!("a partitioned subgroup operation")),
        })
    }
}
