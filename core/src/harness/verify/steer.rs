//! Changes a trial so that a branch is likely to go the other way.
//!
//! It walks back from the condition to an input, and inverts each operation on the way, taking the
//! other operands to keep the values that they had. It is a guess, which the next run tests.

use alloc::vec;
use alloc::vec::Vec;

use super::Random;
use super::trial::{Trace, Trial, bindings};
use crate::ir::{Comparison, Denormals, Op, RegionKind, Rounding, Shader, Type, Value, evaluate};

/// How many values one attempt visits at most.
const MAX_WISHES: usize = 200;

/// The wish that the bits of a value under a mask be these.
#[derive(Clone, Copy)]
struct Wish {
    value: Value,
    bits: u64,
    mask: u64,
}

pub struct Steering<'a, 's> {
    pub shader: &'a Shader<'s>,
    pub trace: &'a Trace,
    pub trial: &'a mut Trial,
    pub random: &'a mut Random,
}

type Wishes = Vec<Wish>;

fn whole(value: Value, bits: u64) -> Wish {
    Wish { value, bits, mask: u64::MAX }
}

impl Steering<'_, '_> {
    pub fn steer(&mut self, condition: Value, truth: bool) {
        let mut wishes = vec![whole(condition, truth.into())];
        for _ in 0..MAX_WISHES {
            let Some(wish) = wishes.pop() else { break };
            let mask = wish.mask & self.shader.body.ty(wish.value).mask();
            let is_granted =
                self.trace.witnesses[wish.value].is_some_and(|bits| (bits ^ wish.bits) & mask == 0);
            if !is_granted {
                wishes.extend(self.follow(Wish { mask, ..wish }));
            }
        }
    }

    fn seen(&self, value: Value) -> u64 {
        self.shader.body.constant(value).or(self.trace.witnesses[value]).unwrap_or(0)
    }

    fn float(&self, bits: u64, like: Value) -> f64 {
        match self.shader.body.ty(like) {
            Type::B64 => f64::from_bits(bits),
            _ => f32::from_bits(bits as u32).into(),
        }
    }

    fn wish_float(&self, value: Value, number: f64) -> Wishes {
        let number = if number.is_nan() { 1.0 } else { number.clamp(-1e6, 1e6) };
        let is_wide = self.shader.body.ty(value) == Type::B64;
        vec![whole(
            value,
            if is_wide { number.to_bits() } else { (number as f32).to_bits().into() },
        )]
    }

    /// The position of an operand that is not a constant.
    fn choose(&mut self, args: &[Value]) -> Option<usize> {
        let free: Vec<_> =
            (0..args.len()).filter(|&n| self.shader.body.constant(args[n]).is_none()).collect();
        (!free.is_empty()).then(|| self.random.pick(&free))
    }

    fn follow(&mut self, wish: Wish) -> Wishes {
        let body = &self.shader.body;
        let (op, args) = (body.op(wish.value), body.args(wish.value));
        if self.grant(op, args, wish) {
            return Vec::new();
        }
        match op {
            Op::Phi => return self.follow_phi(args, wish),
            Op::Select => {
                let arm = self.choose_arm(&args[1..], wish);
                return vec![
                    whole(args[0], u64::from(arm == 0)),
                    Wish { value: args[1 + arm], ..wish },
                ];
            }
            Op::And | Op::Or
                if body.ty(wish.value) == Type::Bool && (op == Op::And) == (wish.bits == 1) =>
            {
                return args.iter().map(|&value| Wish { value, ..wish }).collect();
            }
            _ => {}
        }
        let Some(chosen) = self.choose(args) else { return Vec::new() };
        match op {
            Op::FCmp(comparison, _) | Op::ICmp(comparison, _) => {
                let comparison = if wish.bits == 1 { comparison } else { comparison.inverse() };
                let comparison = if chosen == 0 { comparison } else { comparison.swapped() };
                self.satisfy(op.reads_floats(), comparison, args[chosen], args[1 - chosen])
            }
            Op::Convert { from, to, .. } => {
                let back = Op::Convert { from: to, to: from, rounding: Rounding::Nearest };
                let bits =
                    evaluate(back, to.ty(), [wish.bits & wish.mask, 0, 0, 0], Denormals::Keep);
                vec![whole(args[0], bits.unwrap_or(0))]
            }
            _ if op.reads_floats() => self.invert_float(op, args, chosen, wish),
            _ => vec![self.invert_integer(op, args, chosen, wish)],
        }
    }

    /// Changes an input, if the value is one.
    fn grant(&mut self, op: Op, args: &[Value], wish: Wish) -> bool {
        let change = |shift: u32| {
            move |old: u32| {
                old & !(wish.mask >> shift) as u32 | ((wish.bits & wish.mask) >> shift) as u32
            }
        };
        match op {
            Op::Input(attribute) | Op::Interpolate { attribute, .. } => {
                self.trial.batch.edit(attribute, change(0))
            }
            Op::System(value) => self.trial.batch.set_system_value(value, change(0)(0)),
            Op::Load { .. } | Op::Atomic { .. } => {
                let Some(words) = self.trace.reads.get(&wish.value) else { return false };
                let skipped = if self.random.one_in(2) { 0 } else { words.len() - 1 };
                for &(buffer, offset) in &words[skipped..] {
                    self.trial.edit_word(buffer, offset, change(0));
                    self.trial.edit_word(buffer, offset.wrapping_add(4), change(32));
                }
            }
            Op::Extract(component) => {
                let body = &self.shader.body;
                let device = &mut self.trial.device;
                let (table, component) = match body.op(args[0]) {
                    Op::Texture(texture) if texture.compare => return false,
                    Op::Texture(_) => (&mut device.textures, usize::from(component)),
                    _ => (&mut device.images, usize::from(component)),
                };
                for binding in bindings(self.shader, body.args(args[0])[0]) {
                    let Some(texture) = table.get_mut(&binding) else { continue };
                    for texel in texture.texels() {
                        let mut words = texture.load(texel);
                        words[component] = change(0)(words[component]);
                        texture.store(texel, words);
                    }
                }
            }
            _ => return false,
        }
        true
    }

    /// Prefers an arm that is not a constant of the wrong value.
    fn choose_arm(&mut self, arms: &[Value], wish: Wish) -> usize {
        let is_possible = |&arm: &usize| {
            self.shader
                .body
                .constant(arms[arm])
                .is_none_or(|bits| (bits ^ wish.bits) & wish.mask == 0)
        };
        let possible: Vec<_> = (0..arms.len()).filter(is_possible).collect();
        if possible.is_empty() {
            self.random.below(arms.len() as u32) as usize
        } else {
            self.random.pick(&possible)
        }
    }

    fn follow_phi(&mut self, args: &[Value], wish: Wish) -> Wishes {
        let body = &self.shader.body;
        let arm = self.choose_arm(args, wish);
        let mut wishes = vec![Wish { value: args[arm], ..wish }];
        let marker =
            Value::range(Value::new(0)..wish.value).rfind(|&value| body.op(value) != Op::Phi);
        let Some(Op::End(id)) = marker.map(|marker| body.op(marker)) else { return wishes };
        // The ifs around the edge must be taken too.
        let region = body.region(id);
        let is_edge = |&value: &Value| body.op(value) == Op::Break { region: id, edge: arm as u16 };
        let edge = match region.kind {
            RegionKind::If if arm == 0 && body.falls_into(region.middle) => {
                region.middle.previous()
            }
            RegionKind::If => region.end.previous(),
            _ => Value::range(region.head..region.end).find(is_edge).unwrap_or(region.end),
        };
        let inside = body.regions()[id.index()..].iter().take_while(|inner| inner.head <= edge);
        for around in inside.filter(|inner| inner.kind == RegionKind::If && edge < inner.end) {
            wishes.push(whole(body.args(around.head)[0], u64::from(edge < around.middle)));
        }
        wishes
    }

    /// Makes `value COMPARISON other` hold.
    fn satisfy(
        &mut self,
        is_float: bool,
        comparison: Comparison,
        value: Value,
        other: Value,
    ) -> Wishes {
        let direction: i64 = match comparison {
            Comparison::Eq => 0,
            Comparison::Ne => self.random.pick(&[1, 1, 1, -1]),
            Comparison::Lt => -1,
            Comparison::Gt => 1,
            Comparison::Le => -i64::from(self.random.below(2)),
            Comparison::Ge => self.random.below(2).into(),
        };
        if !is_float {
            let step = direction * self.random.pick(&[1, 1, 2, 4, 8]);
            return vec![whole(value, self.seen(other).wrapping_add_signed(step))];
        }
        let other = self.float(self.seen(other), other);
        let step = self.random.pick(&[0.5 * other.abs().max(1e-6), 0.0625, 0.5, 3.0]);
        self.wish_float(value, other + direction as f64 * step)
    }

    fn invert_float(&mut self, op: Op, args: &[Value], chosen: usize, wish: Wish) -> Wishes {
        let wanted = self.float(wish.bits, wish.value);
        let seen = |n: usize| self.float(self.seen(args[n]), args[n]);
        let number = match (op, chosen) {
            (Op::FAdd, _) => wanted - seen(1 - chosen),
            (Op::FMul, _) => wanted / seen(1 - chosen),
            (Op::FFma, 2) => wanted - seen(0) * seen(1),
            (Op::FFma, _) => (wanted - seen(2)) / seen(1 - chosen),
            (Op::FDiv, 0) => wanted * seen(1),
            (Op::FDiv, _) => seen(0) / wanted,
            (Op::FNeg, _) => -wanted,
            (Op::FRcp, _) => 1.0 / wanted,
            (Op::FRsq, _) => 1.0 / (wanted * wanted),
            (Op::FSqrt, _) => wanted * wanted,
            (Op::FExp2, _) => libm::log2(wanted),
            (Op::FLog2, _) => libm::exp2(wanted),
            (Op::FMin | Op::FMax, _) if self.random.one_in(2) => {
                return args.iter().flat_map(|&arg| self.wish_float(arg, wanted)).collect();
            }
            _ => wanted,
        };
        self.wish_float(args[chosen], number)
    }

    fn invert_integer(&mut self, op: Op, args: &[Value], chosen: usize, wish: Wish) -> Wish {
        let Wish { bits, mask, .. } = wish;
        let other = args.get(usize::from(chosen == 0)).map_or(0, |&arg| self.seen(arg));
        let shift = other as u32 % self.shader.body.ty(wish.value).bits();
        let (bits, mask) = match (op, chosen) {
            (Op::Not, _) => (!bits, mask),
            (Op::INeg, _) => (bits.wrapping_neg(), mask),
            (Op::IAdd, _) => (bits.wrapping_sub(other), mask),
            (Op::Xor, _) => (bits ^ other, mask),
            (Op::And, _) if other & mask != 0 => (bits, mask & other),
            (Op::Or, _) if !other & mask != 0 => (bits, mask & !other),
            (Op::IMul, _) => (bits.checked_div(other).unwrap_or(1), u64::MAX),
            (Op::IDiv(_), 0) => (bits.wrapping_mul(other), u64::MAX),
            (Op::Shl, 0) => (bits >> shift, mask >> shift),
            (Op::Shr(_), 0) => (bits << shift, mask << shift),
            (Op::BitExtract(_), 0) => {
                (bits << shift, (mask & !(u64::MAX << self.seen(args[2]).min(32))) << shift)
            }
            (Op::High, _) => (bits << 32, mask << 32),
            (Op::Pack, 1) => (bits >> 32, mask >> 32),
            (Op::Load { .. } | Op::Shl | Op::Shr(_) | Op::BitExtract(_), _) => {
                (self.random.below(4).into(), u64::MAX)
            }
            _ => (bits, mask),
        };
        Wish { value: args[chosen], bits, mask }
    }
}
