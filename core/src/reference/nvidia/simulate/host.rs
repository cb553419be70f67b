//! What a warp needs from the world around it.

use super::fault;
use crate::chip::nvidia::{Interpolation, OutMode, PixelInfo, Size, Space, SpecialReg};
use crate::reference::trace::Access;
use crate::reference::view::nvidia::attribute_space;
use crate::reference::world::{Cause, Location, TextureUnit, absent, read_padded};

/// A handle has the number of its image below this bit, and of its sampler from there up.
pub const SAMPLER_SHIFT: u32 = 20;
const BANK_BYTES: usize = 1 << 16;

pub struct Host<'a> {
    pub resources: &'a mut dyn Resources,
    pub pipeline: &'a mut dyn Pipeline,
    /// The block's shared memory.
    pub shared: &'a mut [u8],
}

/// What a driver binds. Textures, samplers and images go by their handles.
pub trait Resources: TextureUnit {
    fn bank(&self, _bank: u8) -> Result<&[u8], Cause> {
        absent("constants")
    }

    fn constant(&self, at: Access, bytes: &mut [u8]) -> Result<(), Cause> {
        let bank = self.bank(u8::try_from(at.slot).unwrap_or(u8::MAX))?;
        read_padded(bank.get(..BANK_BYTES).unwrap_or(bank), at.address, bytes);
        Ok(())
    }

    /// Whether local and shared memory are reached as global memory is.
    fn holds_all_memory(&self) -> bool {
        false
    }

    /// The local or shared memory that a generic address stands for, and the address there.
    fn window_at(&self, _address: u64) -> Option<(Space, u64)> {
        None
    }

    /// If a texture slot holds all of global memory, with addresses as coordinates: a texel's size.
    fn memory_texture(&self, _slot: u16) -> Option<Size> {
        None
    }

    /// Reads global memory.
    fn read(&mut self, at: Access, bytes: &mut [u8]) -> Result<(), Cause>;

    /// Writes global memory.
    fn write(&mut self, at: Access, bytes: &[u8]) -> Result<(), Cause>;

    /// The handle in a word of the driver's bank.
    fn handle(&self, _slot: u16) -> Result<u32, Cause> {
        absent("textures")
    }

    /// On Fermi, a handle for what two units hold.
    fn unit_handle(&self, _texture: u32, _sampler: u32) -> Result<u32, Cause> {
        absent("textures")
    }

    /// On Fermi, where x and y are in the first layer of a unit's image, unless they are outside it.
    fn texel_address(
        &self,
        _unit: u32,
        _at: [u32; 2],
        _in_texels: bool,
    ) -> Result<Option<u64>, Cause> {
        absent("images")
    }

    /// Before Maxwell, converts a texel and stores it in the image that lies at `address`.
    fn write_texel(
        &mut self,
        _address: u64,
        _format: Option<u32>,
        _components: [u32; 4],
    ) -> Result<(), Cause> {
        absent("images")
    }
}

/// One lane's access to one word of attribute space.
#[derive(Clone, Copy, Debug)]
pub struct AttributeAccess {
    pub lane: usize,
    pub address: u32,
    pub output: bool,
    pub patch: bool,
    /// The value of the instruction's vertex operand.
    pub vertex: u32,
}

impl AttributeAccess {
    pub fn of_words(self, words: u8) -> Access {
        let space = attribute_space(self.output, self.patch);
        Access::new(space, self.vertex, self.lane, self.address.into(), 4 * u32::from(words))
    }

    /// The access to a later word of the same vector.
    pub fn word(self, word: usize) -> Self {
        Self { address: self.address.wrapping_add(4 * word as u32), ..self }
    }
}

/// The fixed-function hardware around one stage.
pub trait Pipeline {
    /// A special register that depends on the stage, if this stage has it.
    fn special(&self, _lane: usize, _register: SpecialReg) -> Option<u32> {
        None
    }

    fn required_special(&self, lane: usize, register: SpecialReg) -> Result<u32, Cause> {
        let missing = || fault!("special register {:#x} has no value in this stage", register.0);
        self.special(lane, register).ok_or_else(missing)
    }

    fn load(&self, _access: AttributeAccess) -> Result<u32, Cause> {
        absent("attributes to load")
    }

    fn store(&mut self, _access: AttributeAccess, _value: u32) -> Result<(), Cause> {
        absent("attributes to store")
    }

    /// The vertex operand for an entry of the warp's list of input vertices, counted from the start
    /// of the list or else of a lane's own primitive.
    fn vertex(&self, _index: u32, _of_lane: Option<usize>) -> Result<u32, Cause> {
        absent("input primitives")
    }

    /// Takes the lane's output handle, and returns the next.
    fn emit(
        &mut self,
        _lane: usize,
        _mode: OutMode,
        _handle: u32,
        _stream: u32,
    ) -> Result<u32, Cause> {
        absent("output primitives")
    }

    /// Whether this is the geometry stage.
    fn emits(&self) -> bool {
        false
    }

    /// Whether the lanes are quads of pixels, which have derivatives.
    fn has_quads(&self) -> bool {
        false
    }

    /// The value of an attribute's plane, before any multiplier.
    fn interpolate(
        &self,
        _lane: usize,
        _address: u32,
        _mode: Interpolation,
        _at: Location,
    ) -> Result<u32, Cause> {
        absent("attributes to interpolate")
    }

    fn pixel(&self, _lane: usize, _info: PixelInfo, _sample: u32) -> Result<u32, Cause> {
        absent("pixels")
    }
}

/// Each buffer starts just below a multiple of 4 GiB, so that a lost carry shows, and far from the
/// next, so that a stray address reaches none.
const FIRST_BUFFER: u64 = 0x1_ffff_ff00;
const BUFFER_SPACING: u64 = 1 << 33;

/// Where a host puts its `index`th buffer in global memory.
pub fn buffer_address(index: usize) -> u64 {
    FIRST_BUFFER + index as u64 * BUFFER_SPACING
}

/// The buffer that an address would belong to, and the offset into it.
pub fn buffer_at(address: u64) -> Option<(usize, usize)> {
    let distance = address.checked_sub(FIRST_BUFFER)?;
    Some((
        (distance / BUFFER_SPACING).try_into().ok()?,
        (distance % BUFFER_SPACING).try_into().ok()?,
    ))
}

/// A word of a constant bank. Past its end a bank reads as 0.
pub fn word_at(bank: &[u8], offset: usize) -> u32 {
    let rest = bank.get(offset..).unwrap_or_default();
    match rest.first_chunk() {
        Some(&word) => u32::from_le_bytes(word),
        None => rest.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)),
    }
}
