//! How a shader meets the pipeline around it. The IR, the back ends, the containers and the
//! simulators' hosts all speak in these terms.

mod attribute;
mod blending;
mod emulator_faults;
mod float_controls;
#[cfg(feature = "any-terascale")]
mod gx2_budget;
mod image;
#[cfg(feature = "compiler")]
mod linkage;
mod modes;
mod nvidia_attributes;
mod program;
mod reflection;
#[cfg(feature = "compiler")]
mod slots;
#[cfg(feature = "any-terascale")]
mod terascale_patches;
#[cfg(feature = "any-terascale")]
mod terascale_varyings;
mod usage;

pub use attribute::{Attribute, AttributeSet, Interpolation, SystemValue};
pub use blending::{BlendEquation, BlendEquations};
pub use emulator_faults::{EmulatorFault, EmulatorFaults};
#[cfg(feature = "compiler")]
pub use float_controls::FloatControl;
pub use float_controls::FloatControls;
#[cfg(feature = "any-terascale")]
pub use gx2_budget::Gx2Budget;
#[cfg(any(feature = "any-nvidia", feature = "glsl"))]
pub use image::Channel;
#[cfg(feature = "compiler")]
pub use image::Dimension;
pub use image::{ImageFormat, Shape};
#[cfg(any(feature = "spirv", feature = "dxbc"))]
pub use linkage::Tessellator;
#[cfg(feature = "compiler")]
pub use linkage::{Link, Linkage, Route};
#[cfg(feature = "high-level")]
pub use linkage::{Port, Seat, run_mask};
pub use modes::FEEDBACK_BUFFERS;
pub use modes::{DepthBound, Domain, Modes, Primitive, Spacing, Winding};
#[cfg(any(feature = "any-nvidia", feature = "dksh"))]
pub use nvidia_attributes::{attribute_address, system_value_address};
pub use program::{CopyShader, Program};
#[cfg(feature = "compiler")]
pub use reflection::ResourceId;
#[cfg(any(feature = "high-level", feature = "gsh", feature = "dxbc"))]
pub use reflection::subscript;
pub use reflection::{Capture, Member, Reflection, Resource, ResourceKind, Subroutine, Variable};
#[cfg(any(feature = "high-level", feature = "dxbc"))]
pub use reflection::{Scalar, ValueType};
#[cfg(feature = "compiler")]
pub use slots::{BUFFER_ALIGNMENT, spare_uniform_slot};
#[cfg(feature = "any-terascale")]
pub use terascale_patches::{LEVEL_WORDS, lds_word};
#[cfg(feature = "any-terascale")]
pub use terascale_varyings::{
    DEPTH_EXPORT, FIRST_POSITION, Outlet, Varying, Varyings, ring_attribute, ring_word, set_bits,
};
#[cfg(feature = "compiler")]
pub use usage::Units;
pub use usage::Usage;

pub use crate::chip::Stage;
