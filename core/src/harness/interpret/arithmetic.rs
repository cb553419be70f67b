//! Operations on registers alone, and how doubt spreads through them.

use super::lanes::{Doubt, Subgroup, each, whole_quads};
use super::{Run, misplaced};
use crate::ir::{Axis, Denormals, Detail, Number, Op, Type, Value, Vote, evaluate};
use crate::reference::world::Cause;

pub fn is_nan(bits: u64, ty: Type) -> bool {
    match ty {
        Type::B64 => f64::from_bits(bits).is_nan(),
        _ => f32::from_bits(bits as u32).is_nan(),
    }
}

impl Run<'_, '_, '_> {
    #[inline]
    pub fn compute(&mut self, value: Value, op: Op, args: &[Value]) -> Result<(), Cause> {
        if matches!(op, Op::Resource(_)) && !self.interpreter.modes.non_uniform_indices {
            let mut indices = each(self.lanes.active).map(|lane| self.lanes.get(args[0], lane));
            let first = indices.next();
            let differs = indices.any(|index| Some(index) != first);
            self.forbid(
                if differs { u64::MAX } else { 0 },
                "a resource's index differs between lanes",
            )?;
        }
        let (body, lanes) = (self.body, &mut *self.lanes);
        match op {
            Op::Shared | Op::Array { .. } | Op::Table { .. } => return Ok(()),
            // A handle holds its element or its bits.
            Op::Resource(_) | Op::Bindless => {
                lanes.map(value, args, |lanes, lane| lanes.get(args[0], lane))
            }
            Op::Extract(component) => each(lanes.active).for_each(|lane| {
                lanes.set(value, lane, lanes.component(args[0], component.into(), lane).into())
            }),
            _ => {
                let ty = body.ty(*args.first().ok_or_else(|| misplaced(op))?);
                lanes.map(value, args, |lanes, lane| {
                    let mut bits = [0; 4];
                    for (slot, &arg) in bits.iter_mut().zip(args) {
                        *slot = lanes.get(arg, lane);
                    }
                    body.result(op, ty, bits).unwrap_or_default()
                })
            }
        }
        if self.is_strict() {
            let doubt = self.doubt_of(value, op, args);
            self.lanes.set_doubt(value, doubt);
        }
        Ok(())
    }

    fn doubt_of(&self, value: Value, op: Op, args: &[Value]) -> Doubt {
        let (lanes, ty) = (&*self.lanes, self.body.ty(value));
        let nans = |value: Value| {
            lanes.mask_where(|lane| is_nan(lanes.get(value, lane), self.body.ty(value)))
        };
        match op {
            Op::FNeg | Op::FAbs => lanes.doubt(args[0]),
            Op::Select => {
                let chosen =
                    lanes.doubt(args[1]).merge(lanes.mask_of(args[0]), lanes.doubt(args[2]));
                Doubt { undefined: chosen.undefined | lanes.doubtful(&args[..1]), ..chosen }
            }
            // One operand can settle the result, as it did before a branch became this operation.
            Op::And | Op::Or if ty == Type::Bool => {
                let settles = |arg: Value| {
                    let holds = lanes.mask_of(arg);
                    (if op == Op::Or { holds } else { !holds }) & !lanes.doubtful(&[arg])
                };
                Doubt::undefined(lanes.doubtful(args) & !settles(args[0]) & !settles(args[1]))
            }
            Op::IDiv(_) | Op::IRem(_) => {
                Doubt::undefined(lanes.doubtful(args) | !lanes.mask_of(args[1]))
            }
            Op::Convert { from: Number::F32 | Number::F64, to, .. }
                if !matches!(to, Number::F32 | Number::F64) =>
            {
                Doubt::undefined(lanes.undefined(args) | nans(args[0]))
            }
            Op::Convert { from: Number::F16, .. } => {
                Doubt { undefined: lanes.doubtful(args), any_nan: nans(value) }
            }
            Op::FCmp(..) => Doubt::undefined(lanes.undefined(args)),
            _ if op.reads_floats() => {
                Doubt { undefined: lanes.undefined(args), any_nan: nans(value) }
            }
            _ => Doubt::undefined(lanes.doubtful(args)),
        }
    }

    pub fn cross_lanes(&mut self, value: Value, op: Op, args: &[Value]) -> Result<(), Cause> {
        let (lanes, active) = (&*self.lanes, self.lanes.active);
        let all_if_any = |doubtful: u64| if doubtful & active == 0 { 0 } else { u64::MAX };
        let mut doubt = Doubt::undefined(all_if_any(lanes.doubtful(args)));
        let mut results = [0; 64];
        match op {
            Op::Derivative(axis, detail) => {
                for lane in each(lanes.active_quads()) {
                    results[lane] = self.derivative(args[0], axis, detail, lane);
                }
                doubt.undefined = whole_quads(lanes.undefined(args) | !active);
                doubt.any_nan = lanes.mask_where(|lane| is_nan(results[lane], Type::B32));
            }
            Op::Vote(Vote::All) => results.fill((lanes.mask_of(args[0]) == active).into()),
            Op::Vote(Vote::Any) => results.fill((lanes.mask_of(args[0]) != 0).into()),
            Op::Ballot => results.fill(lanes.mask_of(args[0])),
            _ => {
                let usable = active & !lanes.doubtful(&args[..1]);
                doubt.undefined = lanes.doubtful(&args[1..]);
                for lane in each(active) {
                    let source = lanes.word(args[1], lane);
                    let bit = 1u64.checked_shl(source).unwrap_or(0);
                    results[lane] =
                        lanes.get(args[0], if active & bit != 0 { source as usize } else { lane });
                    doubt.undefined |= u64::from(usable & bit == 0) << lane;
                }
            }
        }
        each(active).for_each(|lane| self.lanes.set(value, lane, results[lane]));
        self.lanes.set_doubt(value, doubt);
        Ok(())
    }

    fn derivative(&self, of: Value, axis: Axis, detail: Detail, lane: usize) -> u64 {
        let step = if axis == Axis::X { 1 } else { 2 };
        let from = if detail == Detail::Fine { lane & !step } else { lane & !3 };
        let negated = self.lanes.get(of, from) ^ Type::B32.sign_bit();
        let terms = [self.lanes.get(of, from | step), negated, 0, 0];
        // No float control reaches TeraScale's texture unit, which takes these.
        let denormals =
            if self.body.controls.any() { Denormals::Flush } else { self.body.denormals };
        evaluate(Op::FAdd, Type::B32, terms, denormals).unwrap_or_default()
    }
}

impl Subgroup {
    /// The lanes of the quads that are wholly active. Elsewhere derivatives are 0.
    pub fn active_quads(&self) -> u64 {
        !whole_quads(!self.active)
    }
}
