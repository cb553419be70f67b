//! Compiles `0000.in`, `0001.in` and so on from the debugger's directory into `0000.bin` and so on,
//! for the chip that the file `target` names. An input is GLSL if a file such as `0000.stage` names its
//! stage, and otherwise SPIR-V. Passes, errors and the stack's peak go to defmt.

#![no_std]
#![no_main]

use core::ffi::CStr;
use core::mem::MaybeUninit;

use semihosting::fs::{self, File};
use semihosting::io::Read;
use semihosting::process;
use static_cell::ConstStaticCell;
use warpsmith::{Language, Options, Stage, Target};
use {cortex_m as _, defmt_semihosting as _};

static INPUT: ConstStaticCell<[u8; 1 << 20]> = ConstStaticCell::new([0; _]);
static STORAGE: ConstStaticCell<[MaybeUninit<u8>; 4 << 20]> =
    ConstStaticCell::new([MaybeUninit::uninit(); _]);

#[cortex_m_rt::entry]
fn main() -> ! {
    let (input, storage) = (INPUT.take(), STORAGE.take());
    let target = read_name(c"target", input).and_then(Target::from_name);
    let mut options = Options::new(defmt::unwrap!(target));
    let mut path = [0; 16];
    for index in 0.. {
        options.stage =
            read_name(file_name(&mut path, index, "stage"), input).and_then(Stage::from_name);
        options.language = if options.stage.is_some() { Language::Glsl } else { Language::Spirv };
        let Some(shader) = read(file_name(&mut path, index, "in"), input) else { break };
        match warpsmith::compile(shader, &options, storage) {
            Ok(program) => {
                defmt::assert!(fs::write(file_name(&mut path, index, "bin"), program.code).is_ok());
            }
            Err(error) => defmt::error!("shader {=u32}: {}", index, error),
        }
    }
    defmt::info!("stack bytes: {=usize}", stack_peak());
    process::exit(0)
}

/// Without `core::fmt`, which the compiler does not need either.
fn file_name<'b>(buffer: &'b mut [u8; 16], index: u32, extension: &str) -> &'b CStr {
    let digits = [1000, 100, 10, 1].map(|place| b'0' + (index / place % 10) as u8);
    let name = digits.into_iter().chain(*b".").chain(extension.bytes()).chain([0]);
    buffer.iter_mut().zip(name).for_each(|(place, byte)| *place = byte);
    defmt::unwrap!(CStr::from_bytes_until_nul(buffer).ok())
}

fn read<'b>(path: &CStr, buffer: &'b mut [u8]) -> Option<&'b [u8]> {
    let mut file = File::open(path).ok()?;
    let contents = &mut buffer[..file.metadata().ok()?.len() as usize];
    file.read_exact(contents).ok()?;
    Some(contents)
}

fn read_name<'b>(path: &CStr, buffer: &'b mut [u8]) -> Option<&'b str> {
    str::from_utf8(read(path, buffer)?).ok()
}

/// The start-up code paints the whole stack, so the lowest word without paint marks the peak.
fn stack_peak() -> usize {
    unsafe extern "C" {
        static _stack_start: u32;
        static _stack_end: u32;
    }
    let (bottom, top) = (&raw const _stack_end, &raw const _stack_start);
    // SAFETY: the linker script puts RAM between these symbols, and the scan ends below live frames.
    let is_painted = |&address: &usize| unsafe {
        bottom.with_addr(address).read_volatile() == cortex_m_rt::STACK_PAINT_VALUE
    };
    top.addr()
        - bottom.addr()
        - 4 * (bottom.addr()..top.addr()).step_by(4).take_while(is_painted).count()
}

/// It reads neither the message nor the place, so the linker drops them. The host can give both.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    defmt::error!("panic");
    process::exit(1)
}
