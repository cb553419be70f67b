//! Images, atomic operations and barriers.

use super::call::Call;
use super::table::{Group, group};
use crate::error::{Result, unsupported};
use crate::front::glsl::language::{Feature, Language};
use crate::front::glsl::ty::Base;
use crate::front::shared::atomic::{Access, Ordering, scope, semantics};
use crate::front::shared::image::Query;
use crate::front::shared::lookup::extract;
use crate::front::shared::pointer::Pointer;
use crate::front::shared::types::ImageType;
use crate::interface::Stage;
use crate::ir::{AtomicOp, ImageOp, Sign, Value};
use Atomic::*;

pub const ALL_MEMORY: u32 = semantics::DEVICE_MEMORY | semantics::SHARED;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Atomic {
    Load,
    Store,
    Add,
    Subtract,
    Increment,
    /// Alone in giving the new value.
    Decrement,
    Min,
    Max,
    And,
    Or,
    Xor,
    Exchange,
    CompSwap,
}

pub const TABLE: &[Group] = &[
    group! {
        folds: false, if has_atomics;
        Scalar atomicAdd(Memory, Scalar, MaybeOrder) for NUMBERS => Atomically(Add);
        Scalar atomicAnd(Memory, Scalar, MaybeOrder) for INTEGERS => Atomically(And);
        Scalar atomicOr(Memory, Scalar, MaybeOrder) for INTEGERS => Atomically(Or);
        Scalar atomicXor(Memory, Scalar, MaybeOrder) for INTEGERS => Atomically(Xor);
        Scalar atomicExchange(Memory, Scalar, MaybeOrder) for NUMBERS => Atomically(Exchange);
        Scalar atomicCompSwap(Memory, Scalar, Scalar, MaybeOrders) for INTEGERS => Atomically(CompSwap);
    },
    group! {
        folds: false, if |language, base| has_atomics(language, base) && has_extremes(language, base);
        Scalar atomicMin(Memory, Scalar, MaybeOrder) for NUMBERS => Atomically(Min);
        Scalar atomicMax(Memory, Scalar, MaybeOrder) for NUMBERS => Atomically(Max);
    },
    group! {
        folds: false,
        if |language, base| has_image_atomics(language, base, false) && has_extremes(language, base);
        Scalar imageAtomicMin(Updated, At, Scalar, MaybeOrder) for WORDS | FLOAT => Atomically(Min);
        Scalar imageAtomicMax(Updated, At, Scalar, MaybeOrder) for WORDS | FLOAT => Atomically(Max);
    },
    group! {
        folds: false,
        if |language, base| language.has(Feature::MemoryScopeSemantics) && has_atomics(language, base);
        Scalar atomicLoad(Memory, Order) for NUMBERS => Atomically(Load);
        Void atomicStore(Memory, Scalar, Order) for NUMBERS => Atomically(Store);
        Scalar imageAtomicLoad(Read, At, Order) for WORDS | FLOAT => Atomically(Load);
        Void imageAtomicStore(Written, At, Scalar, Order) for WORDS | FLOAT => Atomically(Store);
    },
    group! {
        folds: false, if |language, _| language.has(Feature::AtomicCounters);
        Uint atomicCounter(Counter) => Atomically(Load);
        Uint atomicCounterIncrement(Counter) => Atomically(Increment);
        Uint atomicCounterDecrement(Counter) => Atomically(Decrement);
    },
    group! {
        folds: false, if |language, _| language.since(460, 0);
        Uint atomicCounterAdd(Counter, Uint) => Atomically(Add);
        Uint atomicCounterSubtract(Counter, Uint) => Atomically(Subtract);
        Uint atomicCounterMin(Counter, Uint) => Atomically(Min);
        Uint atomicCounterMax(Counter, Uint) => Atomically(Max);
        Uint atomicCounterAnd(Counter, Uint) => Atomically(And);
        Uint atomicCounterOr(Counter, Uint) => Atomically(Or);
        Uint atomicCounterXor(Counter, Uint) => Atomically(Xor);
        Uint atomicCounterExchange(Counter, Uint) => Atomically(Exchange);
        Uint atomicCounterCompSwap(Counter, Uint, Uint) => Atomically(CompSwap);
    },
    group! {
        folds: false, if |language, _| language.has(Feature::AtomicCounterOps);
        Uint atomicCounterAddARB(Counter, Uint) => Atomically(Add);
        Uint atomicCounterSubtractARB(Counter, Uint) => Atomically(Subtract);
        Uint atomicCounterMinARB(Counter, Uint) => Atomically(Min);
        Uint atomicCounterMaxARB(Counter, Uint) => Atomically(Max);
        Uint atomicCounterAndARB(Counter, Uint) => Atomically(And);
        Uint atomicCounterOrARB(Counter, Uint) => Atomically(Or);
        Uint atomicCounterXorARB(Counter, Uint) => Atomically(Xor);
        Uint atomicCounterExchangeARB(Counter, Uint) => Atomically(Exchange);
        Uint atomicCounterCompSwapARB(Counter, Uint, Uint) => Atomically(CompSwap);
    },
    group! {
        folds: false, if |language, _| language.has(Feature::ImageLoadStore);
        Gen imageLoad(Read, At) for WORDS | FLOAT in Four => Run(load_texel);
        Void imageStore(Written, At, Gen) for WORDS | FLOAT in Four => Run(store_texel);
    },
    group! {
        folds: false, if |language, _| language.has(Feature::ImageSize);
        Extent imageSize(Measured) for WORDS | FLOAT => Run(|call| query(call, Query::Size(None)));
    },
    group! {
        folds: false, if |language, _| language.has(Feature::TextureImageSamples);
        Int imageSamples(Multisampled) for WORDS | FLOAT => Run(|call| query(call, Query::Samples));
    },
    group! {
        folds: false, if |language, base| has_image_atomics(language, base, false);
        Scalar imageAtomicAdd(Updated, At, Scalar, MaybeOrder) for WORDS | FLOAT => Atomically(Add);
        Scalar imageAtomicAnd(Updated, At, Scalar, MaybeOrder) for WORDS => Atomically(And);
        Scalar imageAtomicOr(Updated, At, Scalar, MaybeOrder) for WORDS => Atomically(Or);
        Scalar imageAtomicXor(Updated, At, Scalar, MaybeOrder) for WORDS => Atomically(Xor);
        Scalar imageAtomicCompSwap(Updated, At, Scalar, Scalar, MaybeOrders) for WORDS =>
            Atomically(CompSwap);
    },
    group! {
        folds: false,
        if |language, base| has_image_atomics(language, base, language.has(Feature::Es31Compatibility));
        Scalar imageAtomicExchange(Updated, At, Scalar, MaybeOrder) for WORDS | FLOAT =>
            Atomically(Exchange);
    },
    group! {
        folds: false, if |language, _| matches!(language.stage, Stage::Compute | Stage::TessControl);
        Void barrier() => Barrier;
    },
    group! {
        folds: false, if |language, _| language.has(Feature::ImageLoadStore) || has_compute(language);
        Void memoryBarrier() => Run(|call| fence(call, scope::DEVICE, ALL_MEMORY));
    },
    group! {
        folds: false, if |language, _| has_compute(language);
        Void memoryBarrierAtomicCounter() => Run(fence_device_memory);
        Void memoryBarrierBuffer() => Run(fence_device_memory);
        Void memoryBarrierImage() => Run(fence_device_memory);
    },
    group! {
        folds: false, if |language, _| language.stage == Stage::Compute;
        Void memoryBarrierShared() => Run(|call| fence(call, scope::DEVICE, semantics::SHARED));
        Void groupMemoryBarrier() => Run(|call| fence(call, scope::WORKGROUP, ALL_MEMORY));
    },
    group! {
        folds: false, if |language, _| language.has(Feature::MemoryScopeSemantics);
        Void memoryBarrier(Order) => Run(|call| call.draft.memory_barrier(ordering(call, 0)?));
        Void controlBarrier(Scope, Order) =>
            Run(|call| call.draft.control_barrier(call.literal(0)?, ordering(call, 1)?));
    },
];

fn has_compute(language: &Language) -> bool {
    language.has(Feature::ComputeShader) || language.stage == Stage::Compute
}

fn has_atomics(language: &Language, base: Base) -> bool {
    match base {
        _ if base.width().is_narrow() => false,
        Base::Float | Base::Double => language.has(Feature::AtomicFloat),
        Base::Int64 | Base::Uint64 => language.has(Feature::AtomicInt64),
        _ => language.has(Feature::StorageBufferObject) || language.stage == Stage::Compute,
    }
}

fn has_extremes(language: &Language, base: Base) -> bool {
    !base.is_float() || language.has(Feature::AtomicFloatMinMax)
}

fn has_image_atomics(language: &Language, base: Base, takes_floats: bool) -> bool {
    language.has(Feature::ImageAtomics)
        && (base != Base::Float || takes_floats || language.has(Feature::AtomicFloat))
}

/// What the arguments from `first` on ask for. With none, nothing is ordered.
fn ordering(call: &Call, first: usize) -> Result<Ordering> {
    if call.arguments.len() <= first {
        return Ok(Ordering { scope: scope::DEVICE, semantics: 0 });
    }
    let semantics = call.literal(first + 1)? | call.literal(first + 2)?;
    Ok(Ordering { scope: call.literal(first)?, semantics })
}

pub fn fence(call: &mut Call, scope: u32, semantics: u32) -> Result<()> {
    call.draft.memory_barrier(Ordering { scope, semantics })
}

fn fence_device_memory(call: &mut Call) -> Result<()> {
    fence(call, scope::DEVICE, semantics::DEVICE_MEMORY)
}

pub fn barrier(call: &mut Call) -> Result<()> {
    let ordering = Ordering { scope: scope::WORKGROUP, semantics: semantics::SHARED };
    call.draft.control_barrier(scope::WORKGROUP, ordering)
}

/// Runs `access` on the texel that the first arguments name, and gives it the next argument's index.
/// The texel is in the pool only for that time, since the result must come first there.
fn with_texel(
    call: &mut Call,
    access: &dyn Fn(&mut Call, ImageType, u32, usize) -> Result<Value>,
) -> Result<Value> {
    let (image, descriptor) = call.image()?;
    let sample = call.optional(2).filter(|_| image.shape.multisampled);
    let start = call.draft.push_texel(image, descriptor, &call.vector(1), sample)?;
    let result = access(call, image, start, 2 + usize::from(sample.is_some()));
    call.draft.pool.truncate(start as usize);
    result
}

fn access_texel(call: &mut Call, op: ImageOp) -> Result<Value> {
    with_texel(call, &|call, image, start, data| {
        let texel = call.draft.texel_at(image, start)?;
        call.draft.access_texel(texel, op, &call.vector(data))
    })
}

fn load_texel(call: &mut Call) -> Result<()> {
    let vector = access_texel(call, ImageOp::Load)?;
    let components = extract(&mut call.draft.builder, vector, 4)?;
    call.give(&components)
}

fn store_texel(call: &mut Call) -> Result<()> {
    access_texel(call, ImageOp::Store).map(drop)
}

pub fn query(call: &mut Call, query: Query) -> Result<()> {
    let (image, start) = call.image()?;
    let answer = call.draft.query(image, start, query)?;
    call.give(&answer)
}

pub fn access(call: &mut Call, atomic: Atomic) -> Result<()> {
    let old = match call.ty(0).is_opaque() {
        true => with_texel(call, &|call, image, start, data| {
            access_at(call, atomic, &Pointer::to_texel(image, start), data)
        })?,
        false => access_at(call, atomic, &call.place()?, 1)?,
    };
    match atomic {
        Store => Ok(()),
        Decrement => {
            let minus_one = call.draft.builder.u32(u32::MAX)?;
            let new = call.draft.builder.iadd(old, minus_one)?;
            call.give(&[new])
        }
        _ => call.give(&[old]),
    }
}

/// The arguments from `first` on are the data, and then any ordering.
fn access_at(call: &mut Call, atomic: Atomic, pointer: &Pointer, first: usize) -> Result<Value> {
    let base = call.result.base();
    let update = |op| Access::Update(op);
    let access = match (atomic, base.sign()) {
        (Load, _) => Access::Load,
        (Store, _) => Access::Store,
        (Exchange, _) => update(AtomicOp::Exchange),
        _ if base.is_float() && !cfg!(feature = "khr-extensions") => {
            return Err(unsupported!("atomic arithmetic on floats"));
        }
        (Min, _) if base.is_float() => update(AtomicOp::FMin),
        (Max, _) if base.is_float() => update(AtomicOp::FMax),
        _ if base.is_float() => update(AtomicOp::FAdd),
        (Add | Subtract | Increment | Decrement, _) => update(AtomicOp::Add),
        (Min, Sign::Signed) => update(AtomicOp::SMin),
        (Min, Sign::Unsigned) => update(AtomicOp::UMin),
        (Max, Sign::Signed) => update(AtomicOp::SMax),
        (Max, Sign::Unsigned) => update(AtomicOp::UMax),
        (And, _) => update(AtomicOp::And),
        (Or, _) => update(AtomicOp::Or),
        (Xor, _) => update(AtomicOp::Xor),
        (CompSwap, _) => update(AtomicOp::CompareExchange),
    };
    let data: &[Value] = match atomic {
        Load => &[],
        Increment => &[call.draft.builder.u32(1)?],
        Decrement => &[call.draft.builder.u32(u32::MAX)?],
        Subtract => &[call.draft.builder.ineg(call.scalar(first)?)?],
        CompSwap => &[call.scalar(first + 1)?, call.scalar(first)?],
        _ => &[call.scalar(first)?],
    };
    call.draft.access_atomically(pointer, ordering(call, first + data.len())?, access, data)
}
