//! The arrays among the options, whose items the core spells differently.

use core::fmt::Write;

use crate::error::Failure;
use crate::glsl::Define;
use crate::memory::{Room, items, room_for};
use crate::options::{Options, choose};

/// The bits of a specialisation constant, which are taken as they are.
#[repr(C)]
pub struct Specialization {
    /// The constant's id.
    pub id: u32,
    /// Its bits, in the low end. A Boolean is 0 or 1.
    pub bits: u64,
}

/// A value for a specialisation constant, which is converted to the constant's type. One that the type
/// cannot hold, such as a float for an integer, is an error.
#[repr(C)]
pub struct Constant {
    /// The constant's id.
    pub id: u32,
    /// A `WarpsmithConstantKind`.
    pub kind: u32,
    /// The value, unless it is a float.
    pub integer: i64,
    /// The value, if it is a float.
    pub real: f64,
}

/// What a `WarpsmithConstant` holds.
#[repr(C)]
pub enum ConstantKind {
    /// `integer`, for any type.
    Integer,
    /// `integer`, read as a `uint64_t`.
    Unsigned,
    /// Whether `integer` is other than 0, for a Boolean or an integer.
    Bool,
    /// `real`, for a float or a double.
    Float,
}

/// Some components of an output, and where transform feedback puts them.
#[repr(C)]
pub struct StreamOutput {
    /// The output's location, or -1 for the position.
    pub location: i32,
    /// Its first component.
    pub component: u32,
    /// How many components.
    pub components: u32,
    /// The vertex stream of a geometry shader, and otherwise 0.
    pub stream: u32,
    /// The buffer, from 0 to 3.
    pub buffer: u32,
    /// Bytes into a vertex's record in that buffer.
    pub offset: u32,
}

impl Specialization {
    fn read(&self) -> Result<warpsmith::Specialization, Failure> {
        Ok(warpsmith::Specialization { id: self.id, bits: self.bits })
    }
}

impl Constant {
    fn read(&self) -> Result<(u32, warpsmith::Constant), Failure> {
        use warpsmith::Constant::{Bool, Float, Integer};
        let Self { id, kind, integer, real } = *self;
        let unsigned = integer.cast_unsigned();
        let readings =
            [Integer(integer.into()), Integer(unsigned.into()), Bool(integer != 0), Float(real)];
        Ok((id, choose(&readings, kind, "no such kind of constant")?))
    }
}

impl StreamOutput {
    fn read(&self) -> Result<warpsmith::StreamOutput, Failure> {
        let Self { location, component, components, stream, buffer, offset } = *self;
        let location = (location != -1).then_some(location.cast_unsigned());
        Ok(warpsmith::StreamOutput { location, component, components, stream, buffer, offset })
    }
}

pub(crate) struct Lists<'a> {
    specializations: &'a [Specialization],
    constants: &'a [Constant],
    stream_outputs: &'a [StreamOutput],
    defines: &'a [Define],
}

impl<'a> Lists<'a> {
    /// # Safety
    /// The pointers in `options`, and those in its macros, must be null or valid during `'a`.
    pub(crate) unsafe fn of(options: &Options) -> Result<Self, Failure> {
        // SAFETY: the caller vouches for the pointers.
        unsafe {
            Ok(Self {
                specializations: items(options.specializations, options.specialization_count)?,
                constants: items(options.constants, options.constant_count)?,
                stream_outputs: items(options.stream_outputs, options.stream_output_count)?,
                defines: items(options.glsl.defines, options.glsl.define_count)?,
            })
        }
    }

    /// What [`apply`](Self::apply) takes.
    pub(crate) fn room(&self) -> usize {
        room_for::<warpsmith::Specialization>(self.specializations.len())
            + room_for::<(u32, warpsmith::Constant)>(self.constants.len())
            + room_for::<warpsmith::StreamOutput>(self.stream_outputs.len())
            + room_for::<(&str, &str)>(self.defines.len())
    }

    pub(crate) fn apply<'m: 'a>(
        &self,
        options: &mut warpsmith::Options<'a>,
        room: &mut Room<'m>,
    ) -> Result<(), Failure> {
        options.specializations = room.place_all(self.specializations, Specialization::read)?;
        options.constants = room.place_all(self.constants, Constant::read)?;
        options.stream_outputs = room.place_all(self.stream_outputs, StreamOutput::read)?;
        // SAFETY: the maker of `self` vouches for the pointers.
        options.glsl.defines = room.place_all(self.defines, |it| unsafe { it.read() })?;
        Ok(())
    }

    /// Writes every item, for a caller that has no room. Their texts tell the lists apart.
    pub(crate) fn describe(&self, out: &mut impl Write) -> Result<(), Failure> {
        let mut add = |item: &dyn core::fmt::Debug| _ = write!(out, "{item:?}");
        self.specializations.iter().try_for_each(|it| it.read().map(|it| add(&it)))?;
        self.constants.iter().try_for_each(|it| it.read().map(|it| add(&it)))?;
        self.stream_outputs.iter().try_for_each(|it| it.read().map(|it| add(&it)))?;
        // SAFETY: the maker of `self` vouches for the pointers.
        self.defines.iter().try_for_each(|it| unsafe { it.read() }.map(|it| add(&it)))
    }
}
