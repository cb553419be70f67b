//! The functions of fragment and geometry shaders, clocks, and hints.

use super::bits::same;
use super::call::Call;
use super::table::{Group, group};
use crate::error::Result;
use crate::front::glsl::language::{Feature, Language};
use crate::front::shared::math::common::filter_width;
use crate::front::shared::system::Sampling;
use crate::front::shared::wrong_type;
use crate::interface::{Stage, SystemValue};
use crate::ir::Axis::{self, X, Y};
use crate::ir::Detail::{self, Coarse, Fine};
use crate::ir::Op;

pub const TABLE: &[Group] = &[
    group! {
        folds: true, if |language, _| in_fragments(language, Feature::StandardDerivatives);
        Gen dFdx(Gen) for SINGLES => Run(|call| derivative(call, Some(X), None));
        Gen dFdy(Gen) for SINGLES => Run(|call| derivative(call, Some(Y), None));
        Gen fwidth(Gen) for SINGLES => Run(|call| derivative(call, None, None));
    },
    group! {
        folds: true, if |language, _| in_fragments(language, Feature::DerivativeControl);
        Gen dFdxFine(Gen) for SINGLES => Run(|call| derivative(call, Some(X), Some(Fine)));
        Gen dFdyFine(Gen) for SINGLES => Run(|call| derivative(call, Some(Y), Some(Fine)));
        Gen fwidthFine(Gen) for SINGLES => Run(|call| derivative(call, None, Some(Fine)));
        Gen dFdxCoarse(Gen) for SINGLES => Run(|call| derivative(call, Some(X), Some(Coarse)));
        Gen dFdyCoarse(Gen) for SINGLES => Run(|call| derivative(call, Some(Y), Some(Coarse)));
        Gen fwidthCoarse(Gen) for SINGLES => Run(|call| derivative(call, None, Some(Coarse)));
    },
    group! {
        folds: false, if |language, _| in_fragments(language, Feature::MultisampleInterpolation);
        Gen interpolateAtCentroid(GenInput) for SINGLES => Run(interpolate);
        Gen interpolateAtSample(GenInput, Int) for SINGLES => Run(interpolate);
        Gen interpolateAtOffset(GenInput, Vec2) for SINGLES => Run(interpolate);
    },
    group! {
        folds: false, if |language, _| in_fragments(language, Feature::Demote);
        Bool helperInvocationEXT() => Run(|call| system(call, SystemValue::Helper));
    },
    group! {
        folds: false, if |language, _| language.stage == Stage::Fragment && language.is_vulkan();
        Gen subpassLoad(Attachment) for WORDS | FLOAT in Four => Run(load_attachment);
    },
    group! {
        folds: false, if |language, _| language.stage == Stage::Geometry;
        Void EmitVertex() => EmitVertex;
        Void EndPrimitive() => Run(end_primitive);
    },
    group! {
        folds: false,
        if |language, _| {
            language.stage == Stage::Geometry && language.has(Feature::GpuShader5) && !language.is_es()
        };
        Void EmitStreamVertex(Stream) => EmitVertex;
        Void EndStreamPrimitive(Stream) => Run(end_primitive);
    },
    group! {
        folds: false, if |language, _| language.has(Feature::ShaderClock);
        Uint64 clockARB() => Run(|call| system(call, SystemValue::Clock));
        Uvec2 clock2x32ARB() => Run(clock_in_halves);
    },
    group! {
        folds: false, if |language, _| language.has(Feature::RealtimeClock);
        Uint64 clockRealtimeEXT() => Run(|call| system(call, SystemValue::Clock));
        Uvec2 clockRealtime2x32EXT() => Run(clock_in_halves);
    },
    group! {
        folds: false, if |language, _| language.has(Feature::ExpectAssume);
        Void assumeEXT(Bool) => Run(|_| Ok(()));
        Gen expectEXT(Gen, Gen) for INTEGERS | BOOL => Each(same);
    },
];

fn in_fragments(language: &Language, feature: Feature) -> bool {
    language.stage == Stage::Fragment && language.has(feature)
}

/// With no axis it is the sum of both magnitudes. GLSL defines that of a constant as zero.
fn derivative(call: &mut Call, axis: Option<Axis>, detail: Option<Detail>) -> Result<()> {
    let detail = detail.unwrap_or(call.draft.request.derivative);
    call.each(&mut |b, a| match axis {
        _ if b.body().constant(a.x).is_some() => b.f32(0.0),
        Some(axis) => a.apply(b, Op::Derivative(axis, detail)),
        None => filter_width(b, a.x, detail),
    })
}

fn interpolate(call: &mut Call) -> Result<()> {
    let sampling = match call.vector(1)[..] {
        [] => Sampling::Centroid,
        [sample] => Sampling::at_sample(&mut call.draft.builder, sample)?,
        [x, y] => Sampling::Offset([x, y]),
        _ => return Err(wrong_type()),
    };
    call.draft.interpolate(&call.place()?, sampling)
}

fn load_attachment(call: &mut Call) -> Result<()> {
    let ((image, start), zero) = (call.image()?, call.draft.builder.u32(0)?);
    let mut lookup = call.draft.fetch(image, start, &[zero; 2])?;
    lookup.level = Some(call.optional(1).unwrap_or(zero));
    let texel = lookup.components(&mut call.draft.builder)?;
    call.give(&texel)
}

pub fn stream(call: &Call) -> Result<u32> {
    if call.arguments.is_empty() { Ok(0) } else { call.literal(0) }
}

fn end_primitive(call: &mut Call) -> Result<()> {
    call.draft.end_primitive(stream(call)?)
}

fn system(call: &mut Call, value: SystemValue) -> Result<()> {
    let value = call.draft.system(value)?;
    call.give(&[value])
}

fn clock_in_halves(call: &mut Call) -> Result<()> {
    let clock = call.draft.system(SystemValue::Clock)?;
    let halves = [call.draft.builder.low(clock)?, call.draft.builder.high(clock)?];
    call.give(&halves)
}
