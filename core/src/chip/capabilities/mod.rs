//! What each chip can do, and its quirks, as far as the compiler cares.

#[cfg(feature = "glsl")]
pub mod facilities;
#[cfg(feature = "any-nvidia")]
pub mod nvidia;
#[cfg(feature = "any-terascale")]
pub mod terascale;

/// Whether the chip can send one colour to every target. Elsewhere the code must export each copy.
#[cfg(feature = "high-level")]
pub const fn broadcasts_color(target: super::Target) -> bool {
    !matches!(target.isa, super::Isa::Evergreen | super::Isa::Cayman)
}

/// Whether one primitive can go to several viewports, and its layer can count from its viewport's.
#[cfg(feature = "compiler")]
pub const fn has_viewport_masks(target: super::Target) -> bool {
    matches!(target.isa, super::Isa::Sm52 | super::Isa::Sm53)
}

/// Whether a program's state says how floats round, and whether denormals are kept.
#[cfg(feature = "compiler")]
pub const fn has_float_modes(target: super::Target) -> bool {
    matches!(target.isa, super::Isa::Evergreen | super::Isa::Cayman)
}

/// How far an array of resources may reach without asking more of the chip than single ones do.
#[cfg(feature = "high-level")]
pub fn most_slots(target: super::Target, tables: &super::StageAbi) -> super::SetSlots {
    let (isa, uniform, any) = (target.isa, tables.uniform_banks, u32::MAX);
    let (uniform, storage, texture, image) = match () {
        () if isa.is_maxwell() => (uniform, any, any, any),
        () if isa.is_kepler() => (uniform, any, 128, tables.image_records.slots),
        () if isa.is_nvidia() => (uniform, any, 16, 8),
        // Two banks stay for the driver's values and the constant tables.
        () => (14, 8, 18, 8),
    };
    super::SetSlots { uniform, storage, texture, image }
}
