//! The accuracy of the built-in functions, against `libm` and the bounds that Vulkan sets.
//!
//! The builder folds constant operands with the IR's evaluator, so this measures each expansion
//! with correctly rounded primitives.

use std::f64::consts::PI;

use fastrand::Rng;
use warpsmith::internals::front::shared::math::packing::{self, Field};
use warpsmith::internals::front::shared::math::{common, exponential, linear, trigonometry};
use warpsmith::internals::ir::{Builder, Built, Denormals, Folding, Rounding, Sign, Type, Value};
use warpsmith::internals::storage::Storage;

const SAMPLES: u32 = 4000;
/// 4096 units in the last place, where they are smallest.
const INVERSE_TRIGONOMETRY: f64 = 4096.0 / (1 << 24) as f64;
const ULP: f64 = f32::EPSILON as f64;

fn evaluate<R: IntoIterator<Item = Value>>(
    operands: &[(Type, u64)],
    function: impl FnOnce(&mut Builder, &[Value]) -> Built<R>,
) -> Vec<u64> {
    let mut memory = Vec::<u8>::with_capacity(1 << 16);
    let arena = Storage::new(memory.spare_capacity_mut()).unwrap().arena();
    let mut b = Builder::new(arena, Folding::Inexact, Denormals::Flush, 32);
    let operands: Vec<_> =
        operands.iter().map(|&(ty, bits)| b.constant(ty, bits).unwrap()).collect();
    let results = function(&mut b, &operands).unwrap();
    results.into_iter().map(|value| b.body().constant(value).unwrap()).collect()
}

fn word(x: f32) -> (Type, u64) {
    (Type::B32, x.to_bits().into())
}

fn floats<R: IntoIterator<Item = Value>>(
    operands: &[f32],
    function: impl FnOnce(&mut Builder, &[Value]) -> Built<R>,
) -> Vec<f64> {
    let operands: Vec<_> = operands.iter().copied().map(word).collect();
    evaluate(&operands, function)
        .into_iter()
        .map(|bits| f32::from_bits(bits as u32).into())
        .collect()
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], relative: f64, absolute: f64) {
    let near = |(found, expected): (&f64, &f64)| {
        (found - expected).abs() <= absolute.max(relative * expected.abs())
    };
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(near),
        "{found:?}, not {expected:?}"
    );
}

/// Points spread evenly over a range, and those of their small multiples that are in it.
fn points(low: f64, high: f64) -> impl Iterator<Item = f32> {
    let even =
        (0..=SAMPLES).map(move |step| low + (high - low) * f64::from(step) / f64::from(SAMPLES));
    even.flat_map(|x| [x, x * 1e-2, x * 1e-6])
        .filter(move |x| (low..=high).contains(x))
        .map(|x| x as f32)
}

#[test]
fn functions_of_one_number_are_accurate() {
    type Case = (fn(&mut Builder, Value) -> Built, fn(f64) -> f64, [f64; 2], f64, f64);
    let cases: [Case; 15] = [
        (trigonometry::asin, libm::asin, [-1.0, 1.0], INVERSE_TRIGONOMETRY, 0.0),
        (trigonometry::acos, libm::acos, [-1.0, 1.0], INVERSE_TRIGONOMETRY, 0.0),
        (trigonometry::atan, libm::atan, [-100.0, 100.0], INVERSE_TRIGONOMETRY, 0.0),
        (trigonometry::atan, libm::atan, [-3e38, 3e38], INVERSE_TRIGONOMETRY, 0.0),
        (trigonometry::tan, libm::tan, [-PI, PI], 3.0 * ULP, 0.0),
        (exponential::exp, libm::exp, [-8.0, 8.0], 8.0 * ULP, 0.0),
        (exponential::log, libm::log, [1e-6, 1e3], 3.0 * ULP, 0.0),
        (exponential::sinh, libm::sinh, [-8.0, 8.0], 8.0 * ULP, 2.0 * ULP),
        (exponential::cosh, libm::cosh, [-8.0, 8.0], 8.0 * ULP, 0.0),
        (exponential::tanh, libm::tanh, [-200.0, 200.0], 0.0, 3.0 * ULP),
        (exponential::asinh, libm::asinh, [-100.0, 100.0], 3.0 * ULP, 2.0 * ULP),
        (exponential::acosh, libm::acosh, [1.0, 100.0], 3.0 * ULP, 4.0 * ULP),
        (exponential::atanh, libm::atanh, [-0.999, 0.999], 3.0 * ULP, 2.0 * ULP),
        (common::fract, |x| x - libm::floor(x), [-9.0, 9.0], ULP, 0.0),
        (common::sign, |x| if x == 0.0 { 0.0 } else { x.signum() }, [-9.0, 9.0], 0.0, 0.0),
    ];
    for (function, reference, [low, high], relative, absolute) in cases {
        for x in points(low, high) {
            assert_near(
                &floats(&[x], |b, x| Ok([function(b, x[0])?])),
                &[reference(x.into())],
                relative,
                absolute,
            );
        }
    }
}

#[test]
fn functions_of_several_numbers_are_accurate() {
    let random = &mut Rng::with_seed(1);
    for _ in 0..SAMPLES {
        let exponent = random.choice([0.5, 1.0, 2.0, 3.0, 4.0, -1.7, 2.2]).unwrap();
        let operands = [random.f32() * 8.0 - 4.0, random.f32() * 8.0 - 4.0, random.f32(), exponent];
        let [x, y, t, e] = operands.map(f64::from);
        let found = floats(&operands, |b, v| Ok([trigonometry::atan2(b, v[0], v[1])?]));
        assert_near(&found, &[libm::atan2(x, y)], INVERSE_TRIGONOMETRY, 0.0);
        let found = floats(&operands, |b, v| {
            let (low, high) = (b.f32(-2.0)?, b.f32(2.0)?);
            Ok([
                exponential::pow(b, v[2], v[3])?,
                common::mix(b, v[0], v[1], v[2])?,
                common::smooth_step(b, low, high, v[0])?,
                common::step(b, v[0], v[1])?,
                common::remainder(b, v[0], high, Rounding::Down)?,
                common::remainder(b, v[0], high, Rounding::Zero)?,
            ])
        });
        let s = ((x + 2.0) / 4.0).clamp(0.0, 1.0);
        let expected = [
            libm::pow(t, e),
            x * (1.0 - t) + y * t,
            s * s * (3.0 - 2.0 * s),
            f64::from(y >= x),
            x.rem_euclid(2.0),
            x % 2.0,
        ];
        assert_near(&found, &expected, 16.0 * ULP, 8.0 * ULP);
    }
    assert_eq!(floats(&[0.0], |b, v| Ok([trigonometry::atan2(b, v[0], v[0])?])), [0.0]);
}

#[test]
fn exponents_are_split_and_joined_exactly() {
    let random = &mut Rng::with_seed(2);
    for _ in 0..SAMPLES {
        let (single, double) = (f32::from_bits(random.u32(..)), f64::from_bits(random.u64(..)));
        if !single.is_normal() || !double.is_normal() {
            continue;
        }
        let ((short, narrow), (long, wide)) = (libm::frexpf(single), libm::frexp(double));
        for (ty, whole, significand, exponent) in [
            (Type::B32, word(single).1, word(short).1, narrow),
            (Type::B64, double.to_bits(), long.to_bits(), wide),
        ] {
            let exponent = exponent.cast_unsigned().into();
            assert_eq!(
                evaluate(&[(ty, whole)], |b, v| common::frexp(b, v[0])),
                [significand, exponent]
            );
            let joined = evaluate(&[(ty, significand), (Type::B32, exponent)], |b, v| {
                Ok([common::ldexp(b, v[0], v[1])?])
            });
            assert_eq!(joined, [whole]);
        }
    }
    let vanished = evaluate(&[word(f32::MAX), (Type::B32, 1 << 31)], |b, v| {
        Ok([common::ldexp(b, v[0], v[1])?])
    });
    assert_eq!(vanished, [0]);
}

#[test]
fn the_signed_modulo_has_the_sign_of_the_divisor() {
    for (x, y) in (-9..=9i32).flat_map(|x| [-4, -3, 1, 3, 4].map(|y: i32| (x, y))) {
        let operands = [x, y].map(|number| (Type::B32, number.cast_unsigned().into()));
        let expected = x - y * libm::floor(f64::from(x) / f64::from(y)) as i32;
        assert_eq!(
            evaluate(&operands, |b, v| Ok([common::integer_modulo(b, v[0], v[1])?])),
            [expected.cast_unsigned().into()]
        );
    }
}

#[test]
fn packing_rounds_clamps_and_unpacks() {
    let cases = [
        (
            Field::Normalized(Sign::Unsigned, 8),
            &[0.2, -1.0, 7.0, 0.6][..],
            0x99ff_0033,
            &[0.2, 0.0, 1.0, 0.6][..],
        ),
        (Field::Normalized(Sign::Signed, 16), &[-3.0, 1.0], 0x7fff_8001, &[-1.0, 1.0]),
        (Field::Half, &[1.0, -2.5], 0xc100_3c00, &[1.0, -2.5]),
    ];
    for (field, components, packed, unpacked) in cases {
        let operands: Vec<_> = components.iter().copied().map(word).collect();
        assert_eq!(evaluate(&operands, |b, v| Ok([packing::pack(b, field, v)?])), [packed]);
        let unpack = |b: &mut Builder, v: &[Value]| {
            linear::components(field.per_word(), |i| packing::unpack(b, field, v[0], i))
        };
        assert_near(&floats(&[f32::from_bits(packed as u32)], unpack), unpacked, ULP, 0.0);
    }
}

#[test]
fn a_matrix_times_its_inverse_is_the_identity() {
    let random = &mut Rng::with_seed(3);
    for size in (2..=4).cycle().take(90) {
        let identity: Vec<_> =
            (0..size * size).map(|index| f64::from(index % (size + 1) == 0)).collect();
        let matrix: Vec<_> = identity.iter().map(|&one| 4.0 * one as f32 + random.f32()).collect();
        let product = floats(&matrix, |b, m| {
            linear::inverse(b, m).and_then(|inverse| linear::product(b, m, &inverse, size))
        });
        assert_near(&product, &identity, 0.0, 8.0 * ULP);
    }
    assert_eq!(
        floats(&[2., 0., 1., 1., 3., 2., 1., 1., 4.], |b, m| Ok([linear::determinant(b, m)?])),
        [18.0]
    );
}

#[test]
fn geometry_follows_the_textbook() {
    // A ray at an angle with a sine of 0.6, and the normal that it meets.
    let rays = [0.6, -0.8, 0.0, 0.0, 1.0, 0.0, 4.0 / 3.0, 2.0];
    let check = |function: fn(&mut Builder, &[Value]) -> Built<linear::Components>,
                 expected: [f64; 3]| {
        assert_near(&floats(&rays, function), &expected, 0.0, 4.0 * ULP);
    };
    check(|b, v| linear::reflect(b, &v[..3], &v[3..6]), [0.6, 0.8, 0.0]);
    check(|b, v| linear::refract(b, &v[..3], &v[3..6], v[6]), [0.8, -0.6, 0.0]);
    check(|b, v| linear::refract(b, &v[..3], &v[3..6], v[7]), [0.0; 3]);
    check(|b, v| linear::cross(b, &v[..3], &v[3..6]), [0.0, 0.0, 0.6]);
    check(|b, v| linear::face_forward(b, &v[..3], &v[3..6], &v[3..6]), [-0.6, 0.8, 0.0]);
    check(|b, v| linear::normalize(b, &[v[4], v[7], v[7]]), [1.0 / 3.0, 2.0 / 3.0, 2.0 / 3.0]);
}
