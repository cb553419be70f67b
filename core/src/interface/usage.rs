//! What a finished shader touches, which a driver must know to set it up.

use super::{Attribute, AttributeSet, Interpolation, SystemValue};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub inputs: AttributeSet,
    pub outputs: AttributeSet,
    /// Outputs that a tessellation control shader reads back.
    pub outputs_read: AttributeSet,
    /// Fragment inputs that are in neither set are flat.
    pub perspective_inputs: AttributeSet,
    pub linear_inputs: AttributeSet,
    /// Fragment inputs that are evaluated at the centroid, or at the sample being shaded.
    pub centroid_inputs: AttributeSet,
    pub sample_inputs: AttributeSet,
    system_values: u32,
    /// One bit for each geometry stream that is emitted to.
    pub streams: u8,
    pub discards: bool,
    /// A storage buffer or an image.
    pub writes_memory: bool,
    /// Only the finished code can tell.
    pub units: Units,
    pub doubles: bool,
    pub barriers: bool,
}

/// The parts of an NVIDIA chip that a program's header must switch on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Units {
    /// Any load or store, of local memory too.
    pub memory: bool,
    pub global_stores: bool,
    pub doubles: bool,
}

impl Usage {
    pub fn interpolation(&self, input: Attribute) -> Interpolation {
        if self.perspective_inputs.contains(input) {
            Interpolation::Perspective
        } else if self.linear_inputs.contains(input) {
            Interpolation::Linear
        } else {
            Interpolation::Flat
        }
    }

    pub fn reads(&self, value: SystemValue) -> bool {
        self.system_values >> value as u32 & 1 != 0
    }

    pub fn add_read(&mut self, value: SystemValue) {
        self.system_values |= 1 << value as u32;
    }
}
