//! How a shader meets the pipeline around it. The IR, the back ends, the containers and the
//! simulators' hosts all speak in these terms.

mod attribute;
mod image;
mod linkage;
mod modes;
mod nvidia_attributes;
mod program;
mod reflection;
mod terascale_varyings;
mod usage;

pub use attribute::{Attribute, AttributeSet, Interpolation, SystemValue};
pub use image::{Channel, Dimension, ImageFormat, Shape};
pub use linkage::{Linkage, Port, Seat, run_mask};
pub use modes::{DepthBound, Domain, FEEDBACK_BUFFERS, Modes, Primitive, Spacing, Winding};
pub use nvidia_attributes::{attribute_address, system_value_address};
pub use program::{CopyShader, Program};
pub use reflection::{
    Capture, Member, Reflection, Resource, ResourceId, ResourceKind, Scalar, ValueType, Variable,
};
pub use terascale_varyings::{Varying, Varyings, set_bits};
pub use usage::Usage;

pub use crate::chip::Stage;
