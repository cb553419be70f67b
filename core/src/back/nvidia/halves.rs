//! Finds arithmetic on halves, and gives it to the instructions that do two lanes at once.
//!
//! The IR has such arithmetic as a sum or a product of singles that came from halves, whose result is at
//! once rounded to a half. The walk stops at each of those roundings, and looks a little way ahead for
//! another of the same kind whose operands exist already. The two pair if each operand of the one shares a
//! word with that of the other, as the components of a loaded vector and the results of an earlier pair
//! do. Halves that enter the arithmetic one by one are put together first. What has no partner runs in
//! both lanes.

use crate::error::Result;
use crate::ir::{
    Body, Builder, Built, Effect, Folding, Lanes, Number, Op, Rewriter, Rounding, Shader, Sign,
    Type, Value, half_bits, rewrite,
};
use crate::storage::{BitSet, Storage};

/// How many instructions ahead a partner may be.
const REACH: usize = 24;
const HALF_BITS: u64 = 16;
const LOW_HALF: u64 = 0xffff;
pub const SIGNS: u64 = 0x8000_8000;

const TO_HALF: Op = Op::Convert { from: Number::F32, to: Number::F16, rounding: Rounding::Nearest };
const TO_SINGLE: Op =
    Op::Convert { from: Number::F16, to: Number::F32, rounding: Rounding::Nearest };

#[derive(Clone, Copy, PartialEq, Eq)]
enum Half {
    Constant(u64),
    Low(Value),
    High(Value),
}

#[derive(Clone, Copy)]
struct Operand {
    half: Half,
    is_absolute: bool,
    is_negated: bool,
}

/// One lane's work.
#[derive(Clone)]
struct Lane {
    /// `FAdd`, `FMul` or `FFma`.
    op: Op,
    operands: heapless::Vec<Operand, 3>,
}

/// Where the low 16 bits of a word come from.
fn origin(body: &Body, mut word: Value) -> Half {
    if let Some((inner, LOW_HALF)) = body.with_constant(word, Op::And) {
        word = inner;
    }
    let field = body.made_by(word, Op::BitExtract(Sign::Unsigned));
    let field =
        field.map(|[inner, offset, count]| (inner, [offset, count].map(|it| body.constant(it))));
    match (body.constant(word), body.with_constant(word, Op::Shr(Sign::Unsigned)), field) {
        (Some(bits), ..) => Half::Constant(bits & LOW_HALF),
        (_, Some((inner, HALF_BITS)), _) => Half::High(inner),
        (.., Some((inner, [Some(0), Some(HALF_BITS)]))) => Half::Low(inner),
        (.., Some((inner, [Some(HALF_BITS), Some(HALF_BITS)]))) => Half::High(inner),
        _ => Half::Low(word),
    }
}

struct Finder<'a> {
    body: &'a Body<'a>,
    uses: &'a [u32],
    may_fuse: bool,
}

impl Finder<'_> {
    /// Takes a sign and then a magnitude off a single. The result says whether each was there.
    fn without_sign(&self, mut single: Value) -> (Value, [bool; 2]) {
        let found = [Op::FNeg, Op::FAbs]
            .map(|op| self.body.made_by(single, op).map(|[inner]| single = inner).is_some());
        (single, found)
    }

    /// The half that a single is equal to.
    fn operand(&self, single: Value) -> Option<Operand> {
        let (single, [is_negated, is_absolute]) = self.without_sign(single);
        let half = match self.body.constant(single) {
            Some(bits) => {
                let half = half_bits(f32::from_bits(bits as u32).into());
                let back = self.body.evaluate(TO_SINGLE, &[single], |_| Some(half));
                (back == Some(bits)).then_some(Half::Constant(half))?
            }
            None => origin(self.body, self.body.made_by::<1>(single, TO_SINGLE)?[0]),
        };
        Some(Operand { half, is_absolute, is_negated })
    }

    /// The work that a rounding to a half ends, if nothing else wants the single.
    fn unfused(&self, rounded: Value) -> Option<Lane> {
        let [single] = self.body.made_by(rounded, TO_HALF)?;
        let op = self.body.op(single);
        // A multiply-add of singles has rounded twice by then.
        let is_alike = matches!(op, Op::FAdd | Op::FMul) || op == Op::FFma && self.is_free(single);
        let operands = self.body.args(single).iter().map(|&it| self.operand(it));
        (is_alike && self.uses[single] == 1)
            .then(|| Some(Lane { op, operands: operands.collect::<Option<_>>()? }))?
    }

    fn is_free(&self, value: Value) -> bool {
        self.may_fuse && !self.body.inst(value).precise
    }

    /// The factors of a term that is a product with no other use.
    fn product(&self, term: Value) -> Option<[Operand; 2]> {
        let (single, [is_negated, is_absolute]) = self.without_sign(term);
        let [rounded] = self.body.made_by(single, TO_SINGLE)?;
        let is_only_term = [term, single, rounded].iter().all(|&it| self.uses[it] == 1);
        let Lane { op, operands } = self.unfused(rounded)?;
        let (a, b) = (operands[0], operands[1]);
        (op == Op::FMul && is_only_term && !is_absolute && self.is_free(rounded))
            .then_some([Operand { is_negated: a.is_negated != is_negated, ..a }, b])
    }

    fn lane(&self, rounded: Value) -> Option<Lane> {
        let lane = self.unfused(rounded)?;
        let sum = self.body.args(rounded)[0];
        if lane.op != Op::FAdd || !self.is_free(sum) {
            return Some(lane);
        }
        let fused = [1, 0].into_iter().find_map(|term| {
            let [a, b] = self.product(self.body.args(sum)[term])?;
            Some(Lane { op: Op::FFma, operands: [a, b, lane.operands[1 - term]].into() })
        });
        fused.or(Some(lane))
    }
}

impl Lane {
    /// The same work on the new body's values, if they are all older than `now`.
    fn renamed(mut self, rewriter: &Rewriter, now: Value) -> Option<Self> {
        for Operand { half, .. } in &mut self.operands {
            *half = match *half {
                Half::Low(word) | Half::High(word) if word >= now => return None,
                Half::Low(word) => origin(rewriter.builder.body(), rewriter.get(word)),
                Half::High(word) => Half::High(rewriter.get(word)),
                constant => constant,
            };
        }
        Some(self)
    }

    /// How many operands must be put together, if this can be the low lane of a pair and `high` the other.
    fn cost_beside(&self, high: &Self, body: &Body) -> Option<usize> {
        let is_single_file = |word| {
            matches!(body.op(word), TO_HALF | Op::Select)
                || body.made_by(word, Op::Widen).is_some_and(|[it]| body.op(it) == Op::Phi)
        };
        let costs = self.operands.iter().zip(&high.operands).map(|(a, b)| match (a.half, b.half) {
            (Half::Constant(_), Half::Constant(_)) => Some(0),
            _ if (a.is_absolute, a.is_negated) != (b.is_absolute, b.is_negated) => None,
            (a, b) if a == b => Some(0),
            (Half::Low(a), Half::High(b)) if a == b => Some(0),
            (Half::Low(a), Half::Low(b)) if is_single_file(a) && is_single_file(b) => Some(1),
            _ => None,
        });
        (self.op == high.op).then(|| costs.sum())?
    }

    /// The same with its first two operands exchanged, as the builder may have done to one of two lanes.
    fn commuted(&self) -> Self {
        let mut operands = self.operands.clone();
        operands.swap(0, 1);
        Self { operands, ..*self }
    }
}

/// One operand of both lanes.
fn source(b: &mut Builder, low: Operand, high: Operand) -> Built<(Value, Lanes)> {
    let signs = |it: Operand| {
        [it.is_absolute, it.is_negated].map(|is_so| u64::from(is_so) << (HALF_BITS - 1))
    };
    let (mut word, lanes) = match (low.half, high.half) {
        (Half::Constant(first), Half::Constant(second)) => {
            let signed = |bits: u64, [cleared, flipped]: [u64; 2]| bits & !cleared ^ flipped;
            let pair = signed(first, signs(low)) | signed(second, signs(high)) << HALF_BITS;
            return Ok((b.constant(Type::B32, pair)?, Lanes::Both));
        }
        (Half::Low(first), Half::Low(second)) if first != second => {
            let half = b.u32(HALF_BITS as u32)?;
            (b.emit(Op::BitInsert, &[first, second, half, half])?, Lanes::Both)
        }
        (Half::Low(word), Half::Low(_)) => (word, Lanes::Low),
        (Half::Low(word), _) => (word, Lanes::Both),
        (Half::High(word), _) | (_, Half::Low(word) | Half::High(word)) => (word, Lanes::High),
    };
    if low.is_absolute {
        word = b.with_integer(Op::And, word, !SIGNS)?;
    }
    if low.is_negated {
        word = b.with_integer(Op::Xor, word, SIGNS)?;
    }
    Ok((word, lanes))
}

/// Gives each lane's result in a word of its own.
fn build(b: &mut Builder, low: &Lane, high: &Lane) -> Built<[Value; 2]> {
    let (mut words, mut lanes) = ([Value::new(0); 3], [Lanes::Both; 3]);
    for (index, (&low, &high)) in low.operands.iter().zip(&high.operands).enumerate() {
        (words[index], lanes[index]) = source(b, low, high)?;
    }
    let op = match low.op {
        Op::FAdd => Op::HAdd(lanes[0], lanes[1]),
        Op::FMul => Op::HMul(lanes[0], lanes[1]),
        _ => Op::HFma(lanes[0], lanes[1], lanes[2]),
    };
    let pair = b.emit(op, &words[..low.operands.len()])?;
    Ok([
        b.with_integer(Op::And, pair, LOW_HALF)?,
        b.with_integer(Op::Shr(Sign::Unsigned), pair, HALF_BITS)?,
    ])
}

/// A later rounding that can share an instruction with `lane`: that, its work, and whether it takes the high lane.
fn partner(
    finder: &Finder,
    rewriter: &Rewriter,
    done: &BitSet,
    (value, lane): (Value, &Lane),
) -> Option<(Value, Lane, bool)> {
    let (old, new) = (rewriter.old, rewriter.builder.body());
    let ahead = Value::range(value.next()..Value::new(old.len())).take(REACH);
    let mut ahead = ahead.take_while(|&it| old.op(it).effect() != Effect::Control);
    ahead.find_map(|other| {
        let work = finder.lane(other).filter(|_| !done.contains(other.index()))?;
        let work = work.renamed(rewriter, value)?;
        let ways = [(false, true), (true, true), (false, false), (true, false)].into_iter();
        let ways = ways.filter_map(|(commutes, is_high)| {
            let work = if commutes { work.commuted() } else { work.clone() };
            let cost =
                if is_high { lane.cost_beside(&work, new) } else { work.cost_beside(lane, new) };
            Some((cost?, work, is_high))
        });
        ways.min_by_key(|way| way.0).map(|(_, work, is_high)| (other, work, is_high))
    })
}

/// Spares what reads a half the mask or the shift that took it out of its pair.
fn read_in_place(rewriter: &mut Rewriter, value: Value) -> Built<Option<Value>> {
    let op = rewriter.old.op(value);
    if !matches!(op, TO_SINGLE | Op::BitInsert) {
        return Ok(None);
    }
    let (args, b) = (rewriter.args(value), &mut rewriter.builder);
    let is_join = || args[2..].iter().all(|&it| b.body().constant(it) == Some(HALF_BITS));
    match (op, origin(b.body(), args[0])) {
        (TO_SINGLE, Half::Low(word)) => b.emit(op, &[word]).map(Some),
        (Op::BitInsert, Half::Low(word)) if is_join() => match origin(b.body(), args[1]) {
            Half::High(same) if same == word => Ok(Some(word)),
            Half::Low(high) => b.emit(op, &[word, high, args[2], args[3]]).map(Some),
            _ => Ok(None),
        },
        _ => Ok(None),
    }
}

pub fn pair_halves(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
) -> Result<()> {
    rewrite(&mut shader.body, storage, folding, |rewriter| {
        let body = rewriter.old;
        let uses = body.count_uses(rewriter.scratch)?;
        let finder = Finder { body, uses, may_fuse: folding == Folding::Inexact };
        let mut done = BitSet::new(rewriter.scratch, body.len())?;
        for value in body.values() {
            if done.contains(value.index()) {
                continue;
            }
            rewriter.builder.set_precise(body.inst(value).precise);
            let Some(lane) = finder.lane(value).and_then(|it| it.renamed(rewriter, value)) else {
                match read_in_place(rewriter, value)? {
                    Some(new) => rewriter.set(value, new),
                    None => rewriter.copy(value)?,
                }
                continue;
            };
            let Some((other, work, is_high)) = partner(&finder, rewriter, &done, (value, &lane))
            else {
                let [result, _] = build(&mut rewriter.builder, &lane, &lane)?;
                rewriter.set(value, result);
                continue;
            };
            done.insert(other.index());
            let (values, [low, high]) = match is_high {
                true => ([value, other], [&lane, &work]),
                false => ([other, value], [&work, &lane]),
            };
            let results = build(&mut rewriter.builder, low, high)?;
            values.into_iter().zip(results).for_each(|(old, new)| rewriter.set(old, new));
        }
        Ok(())
    })
}
