//! The subroutine that reads vertex buffers for a TeraScale vertex program.

use core::ffi::c_void;

use crate::error::{Error, Failure, Status, report};
use crate::memory::{fill, items};
use crate::options::choose;
use crate::program::Program;

/// cbindgen:ignore
const MOST_ATTRIBUTES: usize = 32;

/// Where one input of a vertex shader lies in vertex data.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct VertexAttribute {
    /// The input's location.
    pub location: u32,
    /// The vertex buffer, from 0 to 15.
    pub buffer: u32,
    /// Bytes into an element of that buffer.
    pub offset: u16,
    /// Whether the buffer has an element for each instance, and not for each vertex.
    pub per_instance: bool,
    /// From 1 to 4. The rest are 0, and the last 1.
    pub components: u8,
    /// The width of each: 8, 16 or 32.
    pub bits: u8,
    /// A `WarpsmithVertexNumber`.
    pub number: u32,
    /// A `WarpsmithVertexPacking`, which takes the place of `bits`.
    pub packing: u32,
    /// The stored component that the input's x, y, z and w each get. BGRA data needs 2, 1, 0, 3. Four
    /// zeros keep the stored order.
    pub order: [u8; 4],
    /// With `per_instance`, how many instances share an element. 0 is the same as 1. The element is exact
    /// while the instance's number times this fits 32 bits.
    pub divisor: u32,
    /// Whether each component, or the packed word, is stored with its highest byte first.
    pub big_endian: bool,
}

/// How the components of a vertex attribute become numbers.
#[repr(C)]
pub enum VertexNumber {
    /// Floats of 16 or 32 bits.
    Float,
    /// Unsigned integers that stand for 0 to 1.
    Unorm,
    /// Signed integers that stand for -1 to 1.
    Snorm,
    /// Unsigned integers that stay integers.
    Uint,
    /// Signed integers that stay integers.
    Sint,
    /// Unsigned integers that become floats of the same value.
    Uscaled,
    /// Signed integers that do.
    Sscaled,
}

/// Components of unequal widths in one word, which are named from its lowest bits up.
#[repr(C)]
pub enum VertexPacking {
    /// Each has `bits`.
    None,
    /// As in Vulkan's `A2B10G10R10`.
    Bits10_10_10_2,
    /// Floats with no sign, as in `B10G11R11`.
    Bits11_11_10,
    /// As in `B5G6R5`.
    Bits5_6_5,
    /// As in `A1R5G5B5`.
    Bits5_5_5_1,
    /// As in `R5G5B5A1`.
    Bits1_5_5_5,
    /// As in `R4G4B4A4`.
    Bits4_4_4_4,
    /// As in `R4G4`.
    Bits4_4,
}

impl VertexAttribute {
    fn read(&self) -> Result<warpsmith::VertexAttribute, Failure> {
        use warpsmith::VertexNumber::*;
        use warpsmith::VertexPacking::*;
        let mut attribute = warpsmith::VertexAttribute::new(self.location);
        (attribute.buffer, attribute.offset) = (self.buffer, self.offset);
        (attribute.components, attribute.bits) = (self.components, self.bits);
        attribute.per_instance = self.per_instance;
        (attribute.divisor, attribute.big_endian) = (self.divisor, self.big_endian);
        let numbers = [Float, Unorm, Snorm, Uint, Sint, Uscaled, Sscaled];
        attribute.number = choose(&numbers, self.number, "no such kind of number")?;
        let packings = [
            Bits10_10_10_2,
            Bits11_11_10,
            Bits5_6_5,
            Bits5_5_5_1,
            Bits1_5_5_5,
            Bits4_4_4_4,
            Bits4_4,
        ];
        let packing = |index| choose(&packings, index, "no such packing");
        attribute.packing = self.packing.checked_sub(1).map(packing).transpose()?;
        if self.order != [0; 4] {
            attribute.order = self.order;
        }
        Ok(attribute)
    }
}

/// Writes the fetch shader that a TeraScale vertex program calls, for up to 32 attributes. Those that the
/// program does not read are left out. On the Wii U, GX2 builds this itself.
///
/// `*size` is the size of `out` on entry, and the size of the code on return, also when the status
/// is `WARPSMITH_STATUS_OUTPUT_TOO_SMALL`. `error` may be null.
///
/// # Safety
/// Each pointer must be valid for its size, and `out` must overlap no other argument.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn warpsmith_write_fetch_shader(
    program: Option<&Program>,
    attributes: *const VertexAttribute,
    count: usize,
    out: *mut c_void,
    size: Option<&mut usize>,
    error: Option<&mut Error>,
) -> Status {
    report(error, || {
        let Program(program) = program.ok_or(Failure::Argument("`program` is null"))?;
        let mut all = heapless::Vec::<_, MOST_ATTRIBUTES>::new();
        // SAFETY: the caller vouches for the pointer.
        for attribute in unsafe { items(attributes, count)? } {
            all.push(attribute.read()?)
                .map_err(|_| Failure::Argument("over the limit of 32 attributes"))?;
        }
        // SAFETY: as above.
        unsafe { fill(out, size, |out| warpsmith::write_fetch_shader(program, &all, out)) }
    })
}
