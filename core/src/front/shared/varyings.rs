//! Declaring a stage's inputs and outputs. Each scalar of them gets a slot that says what it is.

use super::built_in::BuiltIn;
use super::globals::{Class, Global, Qualifiers, Spelling};
use super::layout::{Layout, Leaves, Position, WORDS_IN_LOCATION};
use super::pointer::{Home, Pointer};
use super::system::COLOR_TARGETS;
use super::types::{Kind, TypeId};
use super::{Draft, built_in, fits};
use crate::error::{Failure, Result, limit, malformed, unsupported};
use crate::interface::{self, Attribute, AttributeSet, Interpolation, Stage};
use crate::ir::{Location, Type, Variable};
use crate::storage::{Arena, List, compact_sort_by};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wire {
    /// A 64-bit scalar takes this word and the next.
    Attribute(Attribute),
    /// Its attribute is known once all clip distances are counted.
    CullDistance(u32),
    /// A component of a built-in that is not an attribute.
    System(BuiltIn, u32),
    /// Reads as zero, and ignores writes.
    Nothing,
    /// Blocks declare built-ins that the shader never uses, so only a use is an error.
    Unavailable,
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub wire: Wire,
    pub ty: Type,
    pub interpolation: Interpolation,
    pub sampling: Location,
    pub direction: Direction,
    /// Holds an output until it is stored. Tessellation control shaders have none.
    pub variable: Option<Variable>,
}

/// What the inputs, or the outputs, have taken so far.
#[derive(Clone, Copy, Default)]
pub struct Taken {
    /// A bit for each location of a vertex, and of the patch.
    locations: [u64; 2],
    pub clip_distances: u32,
    pub cull_distances: u32,
}

pub struct Varyings<'f> {
    pub slots: List<'f, Slot>,
    pub taken: [Taken; 2],
    pub written: AttributeSet,
    /// What had been written at the first place where a loop emits a vertex.
    pub emitted_in_loop: Option<AttributeSet>,
}

/// A variable, or a member of one, that is being given slots.
#[derive(Clone, Copy)]
struct Part {
    ty: TypeId,
    direction: Direction,
    qualifiers: Qualifiers,
    in_block: bool,
}

impl<'f> Varyings<'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        Self {
            slots: List::with_capacity(arena, 48),
            taken: Default::default(),
            written: AttributeSet::default(),
            emitted_in_loop: None,
        }
    }
}

fn too_many_locations(limit: u32) -> Failure {
    limit!("input or output locations", = limit)
}

fn location_mask(first: u32, count: u32) -> u64 {
    ((1 << count.min(Attribute::LOCATIONS + 1)) - 1) << first.min(Attribute::LOCATIONS - 1)
}

impl Draft<'_, '_, '_> {
    pub fn declare_varyings(&mut self, globals: &mut [Global], names: &dyn Spelling) -> Result<()> {
        let mut unplaced = List::new(self.scratch);
        for (index, global) in globals.iter_mut().enumerate() {
            self.at = global.at;
            match global.class {
                Class::Input | Class::Output if self.is_placed(global)? => {
                    self.declare_varying(global, true, names)?
                }
                Class::Input | Class::Output => unplaced.push(index)?,
                _ => {}
            }
        }
        // Only their names can make two stages agree. What faces the application keeps its order.
        let name = |index: usize| match (self.shader.stage, globals[index].class) {
            (Stage::Vertex, Class::Input) | (Stage::Fragment, Class::Output) => None,
            _ => globals[index].qualifiers.name,
        };
        compact_sort_by(&mut unplaced, |&a, &b| {
            let by_name = match (name(a), name(b)) {
                (Some(first), Some(second)) => names.compare(first, second),
                (first, second) => first.cmp(&second),
            };
            by_name.then(a.cmp(&b)).is_lt()
        });
        for &index in unplaced.iter() {
            self.at = globals[index].at;
            self.declare_varying(&mut globals[index], false, names)?;
        }
        for slot in self.varyings.slots.iter_mut() {
            if let Wire::CullDistance(index) = slot.wire {
                let clip_distances = self.varyings.taken[slot.direction as usize].clip_distances;
                slot.wire = built_in::distance(clip_distances + index);
            }
        }
        Ok(())
    }

    fn is_placed(&mut self, global: &Global) -> Result<bool> {
        let block = self.types[global.ty].innermost;
        self.spend(self.types[block].length)?;
        let placed = |qualifiers: &Qualifiers| {
            qualifiers.location.is_some() || qualifiers.built_in.is_some()
        };
        let members = self.types.members_of(block);
        Ok(placed(&global.qualifiers) || members.iter().any(|member| placed(&member.qualifiers)))
    }

    fn declare_varying(
        &mut self,
        global: &mut Global,
        placed: bool,
        names: &dyn Spelling,
    ) -> Result<()> {
        let direction = if global.class == Class::Input { Direction::In } else { Direction::Out };
        let mut qualifiers = global.qualifiers;
        let members = self.types.members_of(self.types[global.ty].innermost);
        qualifiers.patch |= members.iter().any(|member| member.qualifiers.patch);
        let per_vertex = self.types[global.ty].kind == Kind::Array
            && !qualifiers.patch
            && qualifiers.built_in.is_none_or(built_in::belongs_to_vertex)
            && matches!(
                (self.shader.stage, direction),
                (Stage::TessControl, _) | (Stage::TessEvaluation | Stage::Geometry, Direction::In)
            );
        let ty = if per_vertex { self.types[global.ty].element } else { global.ty };
        if self.spend_on(ty)? > Attribute::COUNT as u32 {
            return Err(too_many_locations(Attribute::LOCATIONS));
        }

        let taken =
            self.varyings.taken[direction as usize].locations[usize::from(qualifiers.patch)];
        if !placed {
            let count = self.locations_of(ty);
            let free =
                (0..Attribute::LOCATIONS).find(|&first| taken & location_mask(first, count) == 0);
            qualifiers.location = Some(free.ok_or(too_many_locations(Attribute::LOCATIONS))?);
        }
        let first = self.varyings.slots.len() as u32;
        let locations = self.add_slots(Part { ty, direction, qualifiers, in_block: false })?;
        self.varyings.taken[direction as usize].locations[usize::from(qualifiers.patch)] |=
            locations;
        self.reflect_varying(global, direction, qualifiers, locations, names)?;

        let home =
            if direction == Direction::In { Home::Inputs(first) } else { Home::Outputs(first) };
        let mut pointer = Pointer::new(home, Position::new(global.ty, Layout::Scalars));
        pointer.outer_arrays = per_vertex.into();
        self.place_global(global, pointer)
    }

    fn reflect_varying(
        &mut self,
        global: &Global,
        direction: Direction,
        qualifiers: Qualifiers,
        locations: u64,
        names: &dyn Spelling,
    ) -> Result<()> {
        let Some(last) = locations.checked_ilog2() else { return Ok(()) };
        let location = locations.trailing_zeros();
        let variable = interface::Variable {
            name: self.name(global.name, names)?,
            location,
            component: qualifiers.component.unwrap_or(0),
            locations: last + 1 - location,
            per_patch: qualifiers.patch,
            ty: self.types.reflected(global.ty),
        };
        Ok(match direction {
            Direction::In => self.shader.inputs.push(variable),
            Direction::Out => self.shader.outputs.push(variable),
        }?)
    }

    fn locations_of(&self, ty: TypeId) -> u32 {
        self.types[ty].extents[Layout::Locations].size.div_ceil(WORDS_IN_LOCATION)
    }

    /// Gives a mask of the locations that the variable takes.
    fn add_slots(&mut self, whole: Part) -> Result<u64> {
        let block = self.types[whole.ty].innermost;
        if self.types[block].kind != Kind::Struct || whole.qualifiers.built_in.is_some() {
            return self.add_part(whole);
        }
        let elements = self.types[whole.ty].scalars().checked_div(self.types[block].scalars());
        let (mut locations, mut next) = (0, whole.qualifiers.location.unwrap_or(0));
        for element in 0..elements.unwrap_or(0) {
            for index in 0..self.types[block].length as usize {
                let member = self.types.members_of(block)[index];
                let (own, shift) = (member.qualifiers, element * self.locations_of(block));
                let location = own.location.map_or(next, |first| first.saturating_add(shift));
                let qualifiers = Qualifiers {
                    location: Some(location),
                    interpolation: own.interpolation.or(whole.qualifiers.interpolation),
                    sampling: own.sampling.or(whole.qualifiers.sampling),
                    patch: whole.qualifiers.patch,
                    ..own
                };
                let taken =
                    self.add_part(Part { ty: member.ty, qualifiers, in_block: true, ..whole })?;
                (locations, next) =
                    (locations | taken, location.saturating_add(taken.count_ones()));
            }
        }
        Ok(locations)
    }

    fn add_part(&mut self, part: Part) -> Result<u64> {
        if self.types[part.ty].has_opaque {
            return Err(unsupported!("an image or a sampler as an input or output"));
        }
        let Qualifiers { built_in, location, blend_index, .. } = part.qualifiers;
        let location = location.unwrap_or(0).saturating_add(blend_index);
        let (mut leaves, mut index) = (Leaves::new(Position::new(part.ty, Layout::Locations)), 0);
        while let Some(leaf) = leaves.next(&self.types) {
            let wire = match built_in {
                Some(built_in) => {
                    self.built_in_wire(built_in, index, part.direction, part.in_block)
                }
                None => Wire::Attribute(self.located(&part, location, &leaf)?),
            };
            self.add_slot(&part, wire, leaf.ty)?;
            index += 1;
        }
        Ok(if built_in.is_some() { 0 } else { location_mask(location, self.locations_of(part.ty)) })
    }

    fn located(&self, part: &Part, location: u32, leaf: &Position) -> Result<Attribute> {
        let (stage, patch) = (self.shader.stage, part.qualifiers.patch);
        let component = part.qualifiers.component.unwrap_or(0);
        let words = self.types[leaf.ty].extents[Layout::Locations].size;
        let may_be_patch = matches!(
            (stage, part.direction),
            (Stage::TessControl, Direction::Out) | (Stage::TessEvaluation, Direction::In)
        );
        if stage == Stage::Compute || patch && !may_be_patch {
            return Err(malformed!("this stage cannot have such an input or output"));
        }
        if component >= WORDS_IN_LOCATION || !component.is_multiple_of(words) {
            return Err(malformed!("a component is out of place"));
        }
        let word = component + leaf.offset;
        let location = location.saturating_add(word / WORDS_IN_LOCATION);
        if (stage, part.direction) == (Stage::Fragment, Direction::Out) && location >= COLOR_TARGETS
        {
            return Err(too_many_locations(COLOR_TARGETS));
        }
        let at = if patch { Attribute::patch } else { Attribute::generic };
        at(location, word % WORDS_IN_LOCATION)
            .ok_or_else(|| too_many_locations(Attribute::LOCATIONS))
    }

    fn add_slot(&mut self, part: &Part, wire: Wire, scalar: TypeId) -> Result<()> {
        let (Part { direction, qualifiers, .. }, info) = (*part, &self.types[scalar]);
        let ty = info.scalar;
        let is_built_in_word = qualifiers.built_in.is_some() && !matches!(wire, Wire::System(..));
        fits(ty == Type::B32 || !is_built_in_word || wire == Wire::Unavailable)?;
        let interpolation = match qualifiers.built_in {
            Some(BuiltIn::FragCoord | BuiltIn::PointCoord) => Interpolation::Linear,
            Some(BuiltIn::PrimitiveId | BuiltIn::Layer | BuiltIn::ViewportIndex) => {
                Interpolation::Flat
            }
            _ if !info.is_float || ty != Type::B32 => Interpolation::Flat,
            _ => qualifiers.interpolation.unwrap_or(Interpolation::Perspective),
        };
        let sampling = qualifiers.sampling.unwrap_or(Location::Center);
        if (self.shader.stage, direction) == (Stage::Fragment, Direction::In) {
            self.shader.modes.per_sample |= sampling == Location::Sample
                || matches!(wire, Wire::System(BuiltIn::SampleId | BuiltIn::SamplePosition, _));
        }
        let is_held = direction == Direction::Out && self.shader.stage != Stage::TessControl;
        let variable = if is_held { Some(self.builder.variable(ty)?) } else { None };
        Ok(self.varyings.slots.push(Slot {
            wire,
            ty,
            interpolation,
            sampling,
            direction,
            variable,
        })?)
    }
}
