//! What the functions emit.

use core::mem::MaybeUninit;

use super::*;
use crate::front::shared::Request;
use crate::front::shared::descriptor::Descriptor;
use crate::front::shared::layout::{Layout, Position};
use crate::front::shared::math::lanes;
use crate::front::shared::pointer::{Home, Pointer};
use crate::front::shared::types::TypeInfo;
use crate::ir::{
    Comparison, Denormals, Detail, Effect, Folding, Op, Type, Value, check_signature, fits_stage,
};
use crate::options::Options;
use crate::storage::Storage;

/// Makes the argument's scalar with a given number, counted over all arguments.
type Source<'a> = &'a dyn Fn(&mut Draft, Base, Passing, u32) -> Value;

fn with_draft(stage: Stage, run: impl FnOnce(&mut Draft)) {
    let options = Options::new(target());
    let (folding, denormals) = (Folding::Inexact, Denormals::Flush);
    let request = Request { options: &options, folding, denormals, derivative: Detail::Fine };
    let mut buffer = Vec::<u8>::with_capacity(1 << 20);
    let buffer: &mut [MaybeUninit<u8>] = buffer.spare_capacity_mut();
    let storage = Storage::new(buffer).unwrap();
    run(&mut Draft::new(&request, stage, storage.arena(), storage.arena(), Default::default())
        .unwrap());
}

fn constant(draft: &mut Draft, base: Base, number: f64) -> Value {
    match base.is_float() {
        true => draft.builder.float(base.width(), number),
        false => draft.builder.constant(base.width(), number as i64 as u64),
    }
    .unwrap()
}

/// A value that the builder knows nothing about.
fn unknown(draft: &mut Draft, base: Base, passing: Passing, number: u32) -> Value {
    if passing == Passing::Constant {
        return constant(draft, base, 1.0);
    }
    let b = &mut draft.builder;
    let (number, lane) = (b.u32(number + 1).unwrap(), lanes::lane(b).unwrap());
    let word = b.xor(lane, number).unwrap();
    match base.width() {
        Type::Bool => b.ucmp(Comparison::Lt, word, lane).unwrap(),
        Type::B64 => b.pack(word, lane).unwrap(),
        ty => b.narrow(ty, word).unwrap(),
    }
}

fn scalars(ty: Ty) -> Vec<Base> {
    match ty {
        _ if ty.is_numeric() => vec![ty.base(); ty.scalars() as usize],
        Ty::FOUR_OFFSETS => vec![Base::Int; 8],
        _ => Vec::new(),
    }
}

/// The base of each scalar that a call gives.
fn results(signature: &Signature) -> Vec<Base> {
    let outputs = signature.parameters().iter().filter(|it| it.passing == Passing::Out);
    core::iter::once(signature.result).chain(outputs.map(|it| it.ty)).flat_map(scalars).collect()
}

/// Gives the first instruction that is the call's own, and the results.
fn call(draft: &mut Draft, signature: &Signature, source: Source) -> Result<(usize, Vec<Value>)> {
    let (mut arguments, mut count) = (Vec::new(), 0);
    for &Parameter { ty, passing } in signature.parameters() {
        let (start, bases) = (draft.pool_end(), scalars(ty));
        if passing == Passing::Out {
            arguments.push(Argument::Out(ty));
            continue;
        }
        if passing == Passing::Memory || ty == Ty::COUNTER {
            let base = bases.first().copied().unwrap_or(Base::Uint);
            let id = draft.types.add(&TypeInfo::scalar(base.width(), base.is_float()))?;
            let pointer = Pointer::new(Home::Shared, Position::new(id, Layout::Packed));
            arguments.push(Argument::Place(ty, draft.keep_pointer(&pointer)?));
            continue;
        }
        if ty.is_opaque() {
            let handle = draft.builder.u32(0)?;
            let descriptor = Descriptor::bindless(&mut draft.builder, handle)?;
            draft.pool.extend_from_slice(&[descriptor.scalars(); 2].concat())?;
        }
        for base in bases {
            let value = source(draft, base, passing, count);
            draft.pool.push(value)?;
            count += 1;
        }
        arguments.push(Argument::Value(ty, Run { start, len: draft.pool_end() - start }));
    }
    let (first, start) = (draft.builder.body().len(), draft.pool.len());
    emit(draft, signature.function, signature.result, &arguments)?;
    Ok((first, draft.pool[start..].to_vec()))
}

fn each_overload(words: &str, check: impl Fn(&mut Draft, &str, &Signature)) {
    let language = language(words);
    let all: Vec<_> = names().iter().flat_map(|name| declarations(name, &language)).collect();
    assert!(all.len() > 100);
    for (declaration, signature) in all {
        with_draft(language.stage, |draft| check(draft, &declaration, &signature));
    }
}

#[test]
#[cfg_attr(miri, ignore)]
fn every_overload_gives_sound_code_of_its_type() {
    for words in [
        "460 compatibility frag all EXT_gpu_shader4 NV_gpu_shader5",
        "460 frag vulkan all",
        "460 comp all",
        "460 geom",
        "100 es frag all",
    ] {
        each_overload(words, |draft, declaration, signature| {
            let stage = draft.shader.stage;
            let lacks_place = |it: &Parameter| {
                let is_memory = it.passing == Passing::Memory || it.ty == Ty::COUNTER;
                it.passing == Passing::Interpolant || is_memory && stage != Stage::Compute
            };
            if signature.parameters().iter().any(lacks_place) {
                return;
            }
            let called = call(draft, signature, &unknown);
            let (first, values) = called.unwrap_or_else(|why| panic!("{declaration}: {why:?}"));
            let body = draft.builder.body();
            let widths = results(signature).into_iter().map(Base::width);
            assert!(values.iter().map(|&value| body.ty(value)).eq(widths), "{declaration}");
            for value in
                body.values().skip(first).filter(|&it| body.op(it).effect() != Effect::Control)
            {
                let (op, ty, args) = (body.op(value), body.ty(value), body.args(value));
                let is_sound =
                    op == Op::Phi || check_signature(&draft.shader, body, op, ty, args).is_ok();
                assert!(
                    is_sound && fits_stage(op, stage),
                    "{declaration}: {}",
                    body.display(value)
                );
            }
        });
    }
}

#[test]
#[cfg_attr(miri, ignore)]
fn constants_fold_where_the_signature_says_so() {
    each_overload("460 frag all", |draft, declaration, signature| {
        if signature.folds {
            draft.builder.set_folding(Folding::Exact);
            let source: Source = &|draft, base, _, number| constant(draft, base, number.into());
            let (_, values) = call(draft, signature, source).unwrap();
            let is_constant = |&value| draft.builder.body().constant(value).is_some();
            assert!(values.iter().all(is_constant), "{declaration}");
        }
    });
}

#[test]
#[cfg_attr(miri, ignore)]
fn precise_reaches_every_operation_that_could_fuse() {
    each_overload("460 frag all", |draft, declaration, signature| {
        if signature.folds {
            draft.builder.set_precise(true);
            call(draft, signature, &unknown).unwrap();
            let body = draft.builder.body();
            let mut arithmetic =
                body.values().filter(|&it| matches!(body.op(it), Op::FAdd | Op::FMul | Op::FFma));
            assert!(arithmetic.all(|value| body.inst(value).precise), "{declaration}");
        }
    });
}

#[test]
fn arguments_and_results_are_in_the_specifications_order() {
    #[rustfmt::skip]
    let cases: [(&str, &[f64], &[f64]); 23] = [
        ("float atan(float, float)", &[1.0, 0.0], &[core::f64::consts::FRAC_PI_2]),
        ("vec2 mod(vec2, float)", &[-1.0, 7.0, 4.0], &[3.0, 3.0]),
        ("vec2 step(float, vec2)", &[2.0, 1.0, 2.0], &[0.0, 1.0]),
        ("vec2 smoothstep(float, float, vec2)", &[1.0, 3.0, 2.0, 9.0], &[0.5, 1.0]),
        ("ivec2 clamp(ivec2, int, int)", &[-5.0, 5.0, -1.0, 2.0], &[-1.0, 2.0]),
        ("vec2 mix(vec2, vec2, bvec2)", &[1.0, 2.0, 3.0, 4.0, 0.0, 1.0], &[1.0, 4.0]),
        ("vec2 modf(vec2, vec2)", &[1.25, -2.5], &[0.25, -0.5, 1.0, -2.0]),
        ("double frexp(double, int)", &[12.0], &[0.75, 4.0]),
        ("int mid3(int, int, int)", &[3.0, -1.0, 2.0], &[2.0]),
        ("uint max(uint, uint)", &[4e9, 1.0], &[4e9]),
        ("bvec2 lessThan(ivec2, ivec2)", &[-1.0, 1.0, 0.0, 1.0], &[1.0, 0.0]),
        ("bvec2 equal(bvec2, bvec2)", &[0.0, 1.0, 0.0, 0.0], &[1.0, 0.0]),
        ("vec3 cross(vec3, vec3)", &[1.0, 0.0, 0.0, 0.0, 1.0, 0.0], &[0.0, 0.0, 1.0]),
        ("float faceforward(float, float, float)", &[2.0, 1.0, 1.0], &[-2.0]),
        ("mat2x3 outerProduct(vec3, vec2)", &[1.0, 2.0, 3.0, 1.0, 10.0], &[1.0, 2.0, 3.0, 10.0, 20.0, 30.0]),
        ("mat3x2 transpose(mat2x3)", &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], &[1.0, 4.0, 2.0, 5.0, 3.0, 6.0]),
        ("void imulExtended(int, int, int, int)", &[-2.0, 3.0], &[-1.0, -6.0]),
        ("uint usubBorrow(uint, uint, uint)", &[1.0, 2.0], &[4294967295.0, 1.0]),
        ("int bitfieldExtract(int, int, int)", &[12.0, 1.0, 3.0], &[-2.0]),
        ("uint bitfieldInsert(uint, uint, int, int)", &[1.0, 7.0, 4.0, 2.0], &[49.0]),
        ("int64_t bitCount(int64_t)", &[-2.0], &[63.0]),
        ("uint packUnorm4x8(vec4)", &[1.0, 0.0, 0.0, 0.0], &[255.0]),
        ("ivec2 unpackInt2x32(int64_t)", &[-2.0], &[-2.0, -1.0]),
    ];
    for (declaration, arguments, expected) in cases {
        let signature = find(declaration, &language("460 all")).unwrap();
        with_draft(Stage::Vertex, |draft| {
            let source: Source =
                &|draft, base, _, at| constant(draft, base, arguments[at as usize]);
            let (_, values) = call(draft, &signature, source).unwrap();
            let numbers = values.iter().zip(results(&signature)).map(|(&value, base)| {
                let bits = draft.builder.body().constant(value).unwrap();
                match base {
                    Base::Float => f32::from_bits(bits as u32).into(),
                    Base::Double => f64::from_bits(bits),
                    Base::Int => (bits as i32).into(),
                    _ => bits as f64,
                }
            });
            let numbers: Vec<f64> = numbers.collect();
            let is_near = numbers.iter().zip(expected).all(|(got, want)| (got - want).abs() < 1e-5);
            assert!(is_near && numbers.len() == expected.len(), "{declaration}: {numbers:?}");
        });
    }
}

/// The arguments' scalars are 1, 2, 3 and so on. The IR has the level before the reference.
#[test]
fn lookups_take_their_arguments_apart() {
    let language = language("460 compatibility frag all");
    #[rustfmt::skip]
    let cases = [
        ("vec4 textureOffset(sampler2DArray, vec3, ivec2, float)",
            "texture(bias, 2d_array, offset) 1.0 2.0 3 6.0 4 5"),
        ("vec4 textureLodOffset(sampler2D, vec2, float, ivec2)",
            "texture(explicit, 2d, offset) 1.0 2.0 3.0 4 5"),
        ("vec4 textureProj(sampler1D, vec4)",
            "texture(implicit, 1d) 0.25"),
        ("float textureProjLod(sampler2DShadow, vec4, float)",
            "texture(explicit, 2d, compare) 0.25 0.5 5.0 0.75"),
        ("vec4 shadow1D(sampler1DShadow, vec3)",
            "texture(implicit, 1d, compare) 1.0 3.0"),
        ("float texture(samplerCubeArrayShadow, vec4, float, float)",
            "texture(bias, cube_array, compare) 1.0 2.0 3.0 4 6.0 5.0"),
        ("float textureGradOffset(sampler1DArrayShadow, vec3, float, float, int)",
            "texture(gradient, 1d_array, compare, offset) 1.0 2 3.0 4.0 5.0 6"),
        ("vec4 textureGatherOffset(sampler2DShadow, vec2, float, ivec2)",
            "texture(gather.x, 2d, compare, offset) 1.0 2.0 3.0 4 5"),
        ("vec4 textureGather(sampler2D, vec2, int)",
            "texture(gather.w, 2d, floats) 1.0 2.0"),
        ("vec4 texelFetchOffset(sampler2DRect, ivec2, ivec2)",
            "texture(fetch, rect, offset) 1 2 0 3 4"),
        ("vec4 texelFetch(sampler2DMSArray, ivec3, int)",
            "texture(fetch, 2d_ms_array) 1 2 3 4"),
        ("int imageAtomicCompSwap(iimage2DMS, ivec2, int, int, int)",
            "image(compare_exchange, 2d_ms, volatile) 1 2 3 5 4"),
    ];
    for (declaration, expected) in cases {
        with_draft(Stage::Fragment, |draft| {
            let source: Source = &|draft, base, _, at| constant(draft, base, (at + 1).into());
            call(draft, &find(declaration, &language).unwrap(), source).unwrap();
            let body = draft.builder.body();
            let lookup =
                body.values().find(|&it| matches!(body.op(it), Op::Texture(_) | Op::Image { .. }));
            let lookup = lookup.unwrap();
            let bits = body.args(lookup).iter().filter_map(|&value| body.constant(value));
            let numbers: Vec<_> = bits
                .map(|bits| match bits {
                    0..100 => format!("{bits}"),
                    _ => format!("{:?}", f32::from_bits(bits as u32)),
                })
                .collect();
            assert_eq!(format!("{} {}", body.op(lookup), numbers.join(" ")), expected);
        });
    }
}
