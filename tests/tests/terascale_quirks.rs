//! The simulator has each quirk that Mesa's r600 driver works round, so code that ignores one fails.

use warpsmith::internals::chip::terascale::ExportKind;
use warpsmith::internals::interface::{Dimension, ImageFormat, Shape};
use warpsmith::internals::reference::terascale::Code;
use warpsmith::internals::reference::terascale::simulate::{
    Bound, Limits, Machine, Memories, POISON, Resources, Store, View, Wave,
};
use warpsmith::internals::reference::world::{
    Binding, Cause, Device, Extent, Sampler, Texel, Texture, Trap,
};
use warpsmith_tests::terascale::{code, target};

/// Lanes 0 and 1, of which the second is a helper.
const LANES: usize = 2;

/// Texture resource 0, and the same as an image behind RAT 0 and resource 1. Resource 2 is a buffer.
fn bindings(texture: Texture) -> (Device, Resources) {
    let (mut device, mut resources, at) =
        (Device::default(), Resources::default(), Binding::default());
    device.step_limit = 1000;
    device.textures.insert(at, texture.clone());
    device.images.insert(at, texture);
    device.samplers.insert(at, Sampler::default());
    device.uniform_buffers.insert(at, [7u32, 8].map(u32::to_le_bytes).concat());
    let stores = [Store::Texture(at), Store::Image(at), Store::Uniform(at)];
    resources.views.extend(stores.map(|store| View { store, stride: 1 }).into_iter().enumerate());
    resources.rats.insert(0, Store::Image(at));
    resources.samplers.insert(0, at);
    (device, resources)
}

/// Each lane starts with `words` in R0.
fn run(chip: &str, texture: Texture, words: [u32; 4], listing: &str) -> Result<Wave, Trap> {
    let bytes = code(&format!("{listing}; NOP END_OF_PROGRAM"), chip);
    let limits = Limits::or_all(None, None, 0);
    let machine = Machine::new(Code::new(&bytes, target(chip)).unwrap(), limits);
    let (mut device, resources) = bindings(texture);
    let mut wave = Wave::default();
    wave.start(&machine, LANES);
    wave.valid = 1;
    (0..LANES).for_each(|lane| wave.preload(0, 0, lane, &words));
    let memories = &mut Memories::default();
    let mut bound = Bound { resources: &resources, device: &mut device, memories };
    machine.run(&mut wave, &mut bound.world(None))?;
    Ok(wave)
}

/// What a listing leaves in lane 0's R1.
fn result(chip: &str, texture: Texture, words: [u32; 4], listing: &str) -> Result<[u32; 4], Trap> {
    let wave = run(chip, texture, words, &format!("{listing}; EXPORT_DONE PIX0, R1.xyzw"))?;
    Ok([0, 1, 2, 3].map(|channel| wave.exported(ExportKind::Pixel, 0, channel, 0).unwrap()))
}

fn texture(
    dimension: Dimension,
    format: ImageFormat,
    samples: u32,
    red: fn(Texel) -> u32,
) -> Texture {
    let shape = Shape { dimension, arrayed: false, multisampled: samples > 1 };
    let extent = Extent { size: [4, 4, 1], samples, ..Extent::default() };
    let mut texture = Texture::new(shape, format, extent);
    texture.fill(|texel| [red(texel); 4]);
    texture
}

fn numbered(dimension: Dimension, format: ImageFormat) -> Texture {
    texture(dimension, format, 1, |texel| (4 * texel.at[1] + texel.at[0]) as u32)
}

fn plain() -> Texture {
    numbered(Dimension::D2, ImageFormat::R32ui)
}

#[test]
fn a_multisampled_texture_is_compressed_from_evergreen_on() {
    let pairs = || texture(Dimension::D2, ImageFormat::R32ui, 4, |texel| 10 + texel.sample / 2);
    let load = |chip, sample, modifier| {
        let listing = format!("TEX; LD R1.xyzw, R0.xyzw, t0, s0 {modifier}");
        result(chip, pairs(), [0, 0, 0, sample], &listing).unwrap()[0]
    };
    assert_eq!([0, 1, 2, 3].map(|sample| load("r700", sample, "")), [10, 10, 11, 11]);
    assert_eq!([0, 1, 2, 3].map(|fragment| load("cedar", fragment, "")), [11, 10, POISON, POISON]);
    assert_eq!(load("cedar", 0, "MOD(1)") & 0xffff, 0x0011);
}

#[test]
fn a_gather_of_integers_starts_half_a_texel_late() {
    let gather = |format| {
        let at = [1.25f32 / 4.0, 1.25 / 4.0, 0.0, 0.0].map(f32::to_bits);
        let listing = "TEX; GATHER4 R1.yzxw, R0.xy__, t0, s0";
        result("cedar", numbered(Dimension::D2, format), at, listing).unwrap()
    };
    assert_eq!(gather(ImageFormat::R32f), [4, 5, 1, 0]);
    assert_eq!(gather(ImageFormat::R32ui), [9, 10, 6, 5]);
}

#[test]
fn the_texture_cache_misses_what_a_rat_writes() {
    let listing = |selects| {
        format!(
            "MEM_RAT STORE_TYPED, WRITE_IND_ACK, RAT0, R0.xyzw INDEX(R0); WAIT_ACK
            TEX; LD R1.xyzw, R0.{selects}, t1, s0"
        )
    };
    assert_eq!(result("cedar", plain(), [1, 2, 0, 0], &listing("yx00")).unwrap()[0], 6);
    let trap = result("cedar", plain(), [1, 2, 0, 0], &listing("xy00")).unwrap_err();
    assert!(trap.to_string().contains("texture cache"), "{trap}");
}

#[test]
fn a_texel_buffer_has_no_swizzle_before_evergreen() {
    let fetch = |chip| {
        let buffer = numbered(Dimension::Buffer, ImageFormat::Rg32ui);
        result(chip, buffer, [3; 4], "VTX; VFETCH R1.xyzw, R0.x, b0 USE_CONST_FIELDS").unwrap()
    };
    assert_eq!(fetch("r700"), [3, 3, POISON, POISON]);
    assert_eq!(fetch("cypress"), [3, 3, 0, 1]);
}

#[test]
fn an_address_and_its_offset_wrap() {
    let listing = "TEX; VFETCH R1.x000, R0.x, b2 OFFSET(12) FORMAT(32) NUM(INT)";
    assert_eq!(result("cedar", plain(), [8u32.wrapping_neg(); 4], listing).unwrap()[0], 8);
}

#[test]
fn valid_pixel_mode_keeps_helpers_out_of_a_loop_and_brings_them_back() {
    // Only a lane that does the fetch leaves the loop.
    let listing = |mode| {
        format!(
            "LOOP_START_DX10 ADDR(out) {mode}; again:
            TEX VALID_PIX; VFETCH R0.x___, R0.y, b2 FORMAT(32) NUM(INT)
            ALU_BREAK; 0 x: PRED_SETE_INT ____.x, R0.x, 0.0 UPDATE_EXEC_MASK
            LOOP_END ADDR(again); out:; EXPORT_DONE PIX0, R0.xyzw"
        )
    };
    let wave = run("cypress", plain(), [0; 4], &listing("VALID_PIX")).unwrap();
    assert_eq!([0, 1].map(|lane| wave.exported(ExportKind::Pixel, 0, 0, lane)), [Some(7), Some(0)]);
    let trap = run("cypress", plain(), [0; 4], &listing("")).err().unwrap();
    assert_eq!(trap.cause, Cause::Runaway);
}

#[test]
fn a_colour_gap_hangs_r600_and_r700() {
    let listing = "EXPORT PIX0, R0.xyzw; EXPORT_DONE PIX2, R0.xyzw";
    let ends = |chip| run(chip, plain(), [0; 4], listing).is_ok();
    assert_eq!(["r600", "r700", "cedar"].map(ends), [false, false, true]);
    assert!(run("r700", plain(), [0; 4], &format!("EXPORT PIX1, R0.____; {listing}")).is_ok());
}

#[test]
fn a_geometry_thread_with_no_output_hangs_r600() {
    let ends = |chip, listing| {
        let mut wave = run(chip, plain(), [0; 4], listing).unwrap();
        wave.end_geometry(Code::new(&[], target(chip)).unwrap().chip).is_ok()
    };
    assert!(!ends("r600", "NOP") && ends("r600", "CUT_VERTEX") && ends("r700", "NOP"));
}
