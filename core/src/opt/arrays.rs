//! Takes private arrays out of memory: into variables, or into constant tables.

use super::tables::{MAX_DATA_BYTES, Tables};
use crate::error::Result;
use crate::ir::{
    Body, Builder, Built, Cache, Comparison, Family, Folding, Op, RegionKind, Shader, Type, Value,
    Variable, rewrite,
};
use crate::storage::{Arena, List, Storage, compact_sort_by};

const WORD: u32 = 4;
/// The largest array that becomes variables.
const MAX_BYTES: u32 = 16 << 10;
/// An index that can reach this many words or fewer becomes selects.
const MAX_CHOICES: u32 = 4;

#[derive(Clone, Copy)]
enum Home {
    Memory,
    Variables(Variable),
    Table { start: u32 },
}

#[derive(Clone, Copy)]
struct Array {
    id: u32,
    bytes: u32,
    /// The most words that one access may reach.
    choices: u32,
    /// Where its words start in the list of stored constants, while nothing else is stored.
    constants: Option<usize>,
    home: Home,
    life: Life,
}

/// Where an array's variables are declared. Those that end early need no phis in the regions around them.
#[derive(Clone, Copy)]
enum Life {
    Unused,
    /// From its first access to the end of that arm. In a loop, nothing may be left from the trip
    /// before, so only the bytes that have been `set` there can be loaded.
    Arm {
        first: Value,
        end: Value,
        set: u32,
    },
    Whole,
}

/// A load or a store of an array.
struct Access {
    array: usize,
    offset: u32,
    /// The distance between the offsets that it may reach, unless its address is constant.
    stride: Option<u32>,
    ty: Type,
}

impl Life {
    /// Takes in the next access, which is in the arm that has this `arm_end`.
    fn extend(
        &mut self,
        access: &Access,
        is_store: bool,
        bytes: u32,
        value: Value,
        arm_end: Value,
    ) {
        let Self::Arm { end, set, .. } = self else { return };
        let reach = if access.stride.is_none() {
            access.offset.saturating_add(access.ty.bytes())
        } else {
            bytes
        };
        if value > *end || !is_store && reach > *set {
            *self = Self::Whole;
        } else if is_store && arm_end == *end && access.stride.is_none() && access.offset <= *set {
            *set = reach.max(*set);
        }
    }
}

pub fn promote(shader: &mut Shader<'_>, storage: &mut Storage<'_>, folding: Folding) -> Result<()> {
    if !shader.body.may_have(Family::Array)
        || !shader.body.ops().any(|op| matches!(op, Op::Array { .. }))
    {
        return Ok(());
    }
    let data = &mut shader.data;
    rewrite(&mut shader.body, storage, folding, |rewriter| {
        let old = rewriter.old;
        let (arrays, constants) = survey(old, rewriter.scratch)?;
        // A function that is inlined twice brings its table twice.
        let mut tables = Tables::new(rewriter.scratch);
        for array in arrays.iter_mut() {
            let words = (array.bytes / WORD) as usize;
            if array.choices > 2
                && let Some(first) = array.constants
                && let Some(start) =
                    tables.add(data, words, &|at| constants[first + at].unwrap_or(0))?
            {
                array.home = Home::Table { start };
            } else if array.choices <= MAX_CHOICES && array.bytes <= MAX_BYTES {
                array.home = Home::Variables(Variable::new(0));
                if let Life::Whole = array.life {
                    array.declare(&mut rewriter.builder)?;
                }
            }
        }
        rewriter.replace_each(|builder, value, args| {
            let Some(access) = access(old, value, arrays) else { return Ok(None) };
            let array = &mut arrays[access.array];
            if matches!(array.life, Life::Arm { first, .. } if first == value) {
                array.declare(builder)?;
            }
            Ok(replace(builder, array, &access, args, data)?)
        })
    })
}

impl Array {
    fn declare(&mut self, builder: &mut Builder) -> Built<()> {
        if let Home::Variables(first) = &mut self.home {
            *first = builder.variables(Type::B32, self.bytes / WORD)?;
        }
        Ok(())
    }
}

#[inline]
fn access(body: &Body, value: Value, arrays: &[Array]) -> Option<Access> {
    let (Op::Load { offset, .. } | Op::Store { offset, .. }) = body.op(value) else { return None };
    let args = body.args(value);
    let Op::Array { id, .. } = body.op(args[0]) else { return None };
    let array = arrays.binary_search_by_key(&id, |array| array.id).ok()?;
    let ty = body.ty(args.get(2).copied().unwrap_or(value));
    Some(match body.constant(args[1]) {
        Some(address) => {
            Access { array, offset: offset.wrapping_add(address as u32), stride: None, ty }
        }
        None => {
            let stride = 1 << body.possible_bits(args[1]).trailing_zeros().min(MAX_BYTES.ilog2());
            Access { array, offset, stride: Some(stride.max(ty.bits() / 8)), ty }
        }
    })
}

fn survey<'f>(body: &Body, arena: Arena<'f>) -> Result<(&'f mut [Array], &'f [Option<u32>])> {
    let mut arrays = List::new(arena);
    for op in body.ops() {
        if let Op::Array { id, bytes } = op {
            let bytes = bytes.get();
            arrays.push(Array {
                id,
                bytes,
                choices: 1,
                constants: None,
                home: Home::Memory,
                life: Life::Unused,
            })?;
        }
    }
    compact_sort_by(&mut arrays, |a, b| a.id < b.id);
    let mut previous = None;
    arrays.retain(|array| previous.replace(array.id) != Some(array.id));

    follow_accesses(body, &mut arrays);

    let mut constants = List::new(arena);
    for array in
        arrays.iter_mut().filter(|array| array.choices > 1 && array.bytes <= MAX_DATA_BYTES)
    {
        array.constants = Some(constants.len());
        constants.resize(constants.len() + (array.bytes / WORD) as usize, None)?;
    }
    if constants.is_empty() {
        return Ok((arrays.into_slice(), &[]));
    }
    let is_store = |&value: &Value| matches!(body.op(value), Op::Store { .. });
    for value in body.values().filter(is_store) {
        let Some(access) = access(body, value, &arrays) else { continue };
        let array = &mut arrays[access.array];
        let Some(first) = array.constants else { continue };
        let words = &mut constants[first..first + (array.bytes / WORD) as usize];
        let stored = body.constant(body.args(value)[2]).filter(|_| access.stride.is_none());
        let agrees = stored.is_some_and(|bits| {
            (0..access.ty.bits() / 32).all(|half| {
                let bits = (bits >> (32 * half)) as u32;
                let word = words.get_mut((access.offset / WORD + half) as usize);
                word.is_some_and(|word| *word.get_or_insert(bits) == bits)
            })
        });
        if !agrees {
            array.constants = None;
        }
    }
    Ok((arrays.into_slice(), constants.into_slice()))
}

/// Finds each array's choices and its life.
fn follow_accesses(body: &Body, arrays: &mut [Array]) {
    let (mut innermost, mut loops) = (None, 0);
    for value in body.values() {
        match body.op(value) {
            Op::If(id) | Op::Block(id) => innermost = Some(id),
            Op::Loop(id) => (innermost, loops) = (Some(id), loops + 1),
            Op::End(id) => {
                innermost = body.region(id).parent;
                loops -= u32::from(body.region(id).kind == RegionKind::Loop);
            }
            op => {
                let Some(access) = access(body, value, arrays) else { continue };
                let array = &mut arrays[access.array];
                let choices = access.stride.map_or(1, |stride| array.bytes.div_ceil(stride));
                array.choices = array.choices.max(choices);
                let arm_end = match innermost.map(|id| body.region(id)) {
                    Some(region) if value < region.middle => region.middle,
                    Some(region) => region.end,
                    None => Value::new(body.len()),
                };
                if let Life::Unused = array.life {
                    let set = if loops == 0 { u32::MAX } else { 0 };
                    array.life = Life::Arm { first: value, end: arm_end, set };
                }
                array.life.extend(
                    &access,
                    matches!(op, Op::Store { .. }),
                    array.bytes,
                    value,
                    arm_end,
                );
            }
        }
    }
}

fn replace(
    builder: &mut Builder,
    array: &Array,
    access: &Access,
    args: &[Value],
    data: &[u8],
) -> Built<Option<Value>> {
    let (address, stored) = (args[1], args.get(2).copied());
    let size = access.ty.bits() / 8;
    let fits = |offset: u32| offset.checked_add(size).is_some_and(|end| end <= array.bytes);
    let mut result = builder.constant(access.ty, 0)?;
    match (array.home, access.stride) {
        (Home::Memory, _) => return Ok(None),
        (Home::Table { .. }, _) if stored.is_some() => {}
        (_, None) if !fits(access.offset) => {}
        (Home::Table { start }, None) => {
            let bytes = &data[(start + access.offset) as usize..][..size as usize];
            result = builder.constant(
                access.ty,
                bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)),
            )?;
        }
        (Home::Table { start }, Some(_)) => {
            let table = builder.emit(Op::table(start, array.bytes), &[])?;
            let load = Op::Load { offset: access.offset, cache: Cache::Constant };
            result = builder.emit_typed(load, access.ty, &[table, address])?;
        }
        (Home::Variables(first), None) => {
            let element = first.offset((access.offset / WORD) as usize);
            match stored {
                Some(value) => write(builder, element, value)?,
                None => result = read(builder, element, access.ty)?,
            }
        }
        (Home::Variables(first), Some(stride)) => {
            let start = access.offset % stride / size * size;
            for offset in
                (start..array.bytes).step_by(stride as usize).filter(|&offset| fits(offset))
            {
                let element = first.offset((offset / WORD) as usize);
                let wanted = builder.u32(offset.wrapping_sub(access.offset))?;
                let hit = builder.ucmp(Comparison::Eq, address, wanted)?;
                let present = read(builder, element, access.ty)?;
                match stored {
                    Some(value) => builder
                        .select(hit, value, present)
                        .and_then(|new| write(builder, element, new))?,
                    None if offset == start => result = present,
                    None => result = builder.select(hit, present, result)?,
                }
            }
        }
    }
    Ok(Some(result))
}

fn read(builder: &mut Builder, first: Variable, ty: Type) -> Built {
    let low = builder.read(first)?;
    if ty != Type::B64 {
        return Ok(low);
    }
    let high = builder.read(first.offset(1))?;
    builder.pack(low, high)
}

fn write(builder: &mut Builder, first: Variable, value: Value) -> Built<()> {
    if builder.ty(value) != Type::B64 {
        return builder.write(first, value);
    }
    let (low, high) = (builder.low(value)?, builder.high(value)?);
    builder.write(first, low)?;
    builder.write(first.offset(1), high)
}
