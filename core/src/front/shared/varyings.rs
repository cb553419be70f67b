//! Declaring a stage's inputs and outputs. Each scalar of them gets a slot that says what it is.

use super::built_in::BuiltIn;
use super::globals::{Global, Heritage, Qualifiers, Spelling};
use super::layout::{Extent, Layout, Leaves, Position, WORDS_IN_LOCATION};
use super::pointer::{Home, Pointer};
use super::ports::{Roster, Varying};
use super::system::COLOR_TARGETS;
use super::types::{Kind, Member, TypeId, TypeInfo};
use super::{Draft, built_in, fits};
use crate::chip::capabilities::broadcasts_color;
use crate::error::{Result, malformed, require, unsupported};
use crate::interface::{
    self, Attribute, AttributeSet, FEEDBACK_BUFFERS, Interpolation, Port, Stage,
};
use crate::ir::{Location, Type, Variable};
use crate::link::locations::too_many;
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
    CullDistance(u16),
    /// A component of a built-in that is not an attribute.
    System(BuiltIn, u16),
    /// Reads as zero, and ignores writes.
    Nothing,
    /// Blocks declare built-ins that the shader never uses, so only a use is an error.
    Unavailable,
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub wire: Wire,
    pub ty: Type,
    /// A narrow number passes between stages as a word of the same value, so its kind matters.
    pub is_float: bool,
    pub is_signed: bool,
    pub interpolation: Interpolation,
    pub sampling: Location,
    pub direction: Direction,
    /// Holds an output until it is stored. Tessellation control shaders have none.
    pub variable: Option<Variable>,
}

/// What the inputs, or the outputs, have taken so far.
#[derive(Clone, Copy, Default)]
pub struct Taken {
    pub clip_distances: u16,
    pub cull_distances: u16,
}

pub struct Varyings<'f> {
    pub slots: List<'f, Slot>,
    pub taken: [Taken; 2],
    pub written: AttributeSet,
    /// What had been written at the first place where a loop emits a vertex.
    pub emitted_in_loop: Option<AttributeSet>,
    /// The side that is being declared, and the words of its used variables.
    pub(super) side: Direction,
    claimed: AttributeSet,
    pub(super) reads_position: bool,
    /// What is captured in each transform feedback buffer.
    pub(super) feedback_extents: [Extent; FEEDBACK_BUFFERS],
}

/// A variable, or a member of one, that is being given slots.
struct Part {
    ty: TypeId,
    built_in: Option<BuiltIn>,
    location: Option<u32>,
    component: u32,
    interpolation: Option<Interpolation>,
    sampling: Option<Location>,
    is_patch: bool,
    in_block: bool,
}

impl Part {
    fn take_seat(&mut self, port: &Port, element: u32) {
        self.location = port.seat.map(|seat| seat.location.saturating_add(element * seat.stride));
        self.component = port.seat.map_or(0, |seat| seat.component);
    }
}

impl<'f> Varyings<'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        Self {
            slots: List::with_capacity(arena, 48),
            taken: Default::default(),
            written: AttributeSet::default(),
            emitted_in_loop: None,
            side: Direction::In,
            claimed: AttributeSet::default(),
            reads_position: false,
            feedback_extents: [Extent::EMPTY; FEEDBACK_BUFFERS],
        }
    }
}

impl<'s> Draft<'_, '_, 's> {
    #[inline(never)]
    pub fn declare_varyings(&mut self, globals: &mut [Global], names: &dyn Spelling) -> Result<()> {
        let mut roster =
            Roster { varyings: List::new(self.scratch), ports: List::new(self.scratch) };
        self.declare_side(Direction::In, globals, &mut roster, names)?;
        self.declare_side(Direction::Out, globals, &mut roster, names)?;
        for output in roster.varyings.iter() {
            let global = &globals[output.global];
            (self.at, self.culprit) = (global.at, global.name);
            self.capture(global, output, names)?;
        }
        self.culprit = None;
        self.settle_feedback_strides()
    }

    fn declare_side(
        &mut self,
        side: Direction,
        globals: &mut [Global],
        roster: &mut Roster<'_, 's>,
        names: &dyn Spelling,
    ) -> Result<()> {
        (self.varyings.side, self.varyings.claimed) = (side, AttributeSet::default());
        roster.varyings.clear();
        roster.ports.clear();
        self.place_side(globals, roster, names)?;
        compact_sort_by(&mut roster.varyings, |a, b| a.turn < b.turn);
        let reflected =
            if side == Direction::In { &mut self.shader.inputs } else { &mut self.shader.outputs };
        reflected.expect(roster.ports.len());
        for varying in roster.varyings.iter_mut() {
            let global = &mut globals[varying.global];
            let ports = &roster.ports[varying.first_port..][..varying.ports];
            (self.at, self.culprit) = (global.at, global.name);
            if ports.iter().all(|port| port.seat.is_some() || port.is_inherited) {
                varying.first_slot = Some(self.varyings.slots.len());
                self.declare_varying(global, varying, ports, names)?;
            }
        }
        if self.varyings.taken[side as usize].cull_distances > 0 {
            self.place_cull_distances();
        }
        Ok(())
    }

    /// They follow the clip distances of the stage that writes them.
    fn place_cull_distances(&mut self) {
        let before = self.request.options.previous_stage;
        let before = before.and_then(|stage| stage.linkage.first_cull_distance);
        for slot in self.varyings.slots.iter_mut() {
            let Wire::CullDistance(index) = slot.wire else { continue };
            let own = self.varyings.taken[slot.direction as usize].clip_distances.into();
            let index = u32::from(index);
            slot.wire = match before.filter(|_| slot.direction == Direction::In) {
                Some(first) if first.saturating_add(index) >= Attribute::DISTANCES => Wire::Nothing,
                first => built_in::distance(first.unwrap_or(own) + index),
            };
        }
    }

    fn declare_varying(
        &mut self,
        global: &mut Global,
        varying: &Varying,
        ports: &[Port<'s>],
        names: &dyn Spelling,
    ) -> Result<()> {
        let first = self.varyings.slots.len();
        self.add_slots(&global.qualifiers, varying, ports)?;
        // SPIR-V does not say which variables are used.
        if self.reads_glsl() && global.is_used {
            // OpenGL lets vertex inputs alias, and an inherited array may be longer than its output.
            let may_overlap = self.varyings.side == Direction::In
                && (self.shader.stage == Stage::Vertex
                    || ports.iter().all(|port| port.is_inherited));
            if !may_overlap {
                self.refuse_overlap(first)?;
            }
        }
        self.shader.modes.broadcast_color |= global.heritage == Heritage::Broadcast;
        self.reflect_varying(global, varying, ports, names)?;
        let home = match self.varyings.side {
            Direction::In => Home::Inputs(first as u32),
            Direction::Out => Home::Outputs(first as u32),
        };
        let mut pointer = Pointer::new(home, Position::new(global.ty, Layout::Scalars));
        pointer.outer_arrays = varying.per_vertex.into();
        self.place_global(global, &pointer)
    }

    /// Of two outputs in one place one would be lost, and of two inputs one would read the other's value.
    fn refuse_overlap(&mut self, first: usize) -> Result<()> {
        let Varyings { slots, claimed, side, .. } = &mut self.varyings;
        let overlap = match side {
            Direction::In => malformed!("another input has this location and component"),
            Direction::Out => malformed!("another output has this location and component"),
        };
        for slot in &slots[first..] {
            let Wire::Attribute(low) = slot.wire else { continue };
            let high = low.offset((slot.ty == Type::B64).into()).unwrap_or(low);
            require(!claimed.contains(low) && !claimed.contains(high), overlap)?;
            claimed.insert(low);
            claimed.insert(high);
        }
        Ok(())
    }

    fn reflect_varying(
        &mut self,
        global: &Global,
        varying: &Varying,
        ports: &[Port<'s>],
        names: &dyn Spelling,
    ) -> Result<()> {
        let apart = if varying.is_scattered { 1 } else { ports.len().max(1) };
        for ports in ports.chunks(apart) {
            let mask = ports.iter().fold(0, |mask, port| mask | port.mask());
            let (Some(last), Some(seat)) = (mask.checked_ilog2(), ports[0].seat) else { continue };
            let (Port { block, name, per_patch, .. }, location) = (ports[0], mask.trailing_zeros());
            let variable = interface::Variable {
                name: match varying.is_scattered {
                    true if block.is_empty() || !self.reads_glsl() => name,
                    true => self.joined(&[block, ".", name])?,
                    false if !varying.is_block && global.name == global.qualifiers.name => name,
                    false => self.name(global.name, names)?,
                },
                location,
                component: if varying.is_block && !varying.is_scattered {
                    0
                } else {
                    seat.component
                },
                locations: match global.heritage {
                    Heritage::Broadcast => self.color_copies(),
                    _ => last + 1 - location,
                },
                per_patch,
                ty: self.types.reflected(global.ty, true),
            };
            match self.varyings.side {
                Direction::In => self.shader.inputs.push(variable)?,
                Direction::Out => self.shader.outputs.push(variable)?,
            }
        }
        Ok(())
    }

    /// To how many targets the code itself writes the colour at location 0.
    pub(super) fn color_copies(&self) -> u32 {
        let by_chip = broadcasts_color(self.request.options.target);
        let broadcasts = self.reads_glsl() && self.shader.modes.broadcast_color;
        if broadcasts && !by_chip { COLOR_TARGETS } else { 1 }
    }

    fn add_slots(&mut self, whole: &Qualifiers, varying: &Varying, ports: &[Port]) -> Result<()> {
        let mut part = Part {
            ty: varying.ty,
            built_in: whole.built_in,
            location: whole.location,
            component: whole.component.unwrap_or(0),
            interpolation: whole.interpolation,
            sampling: whole.sampling,
            is_patch: varying.is_patch,
            in_block: false,
        };
        ports.first().into_iter().for_each(|port| part.take_seat(port, 0));
        let block = self.types[varying.ty].innermost;
        if self.types[block].kind != Kind::Struct || whole.built_in.is_some() {
            return self.add_part(&part);
        }
        let mut next = part.location;
        part.in_block = true;
        for element in 0..self.elements_of(varying.ty) {
            let mut ports = if varying.is_block { ports } else { &[] }.iter();
            for index in 0..self.types[block].length as usize {
                let Member { ty, qualifiers: own, .. } = &self.types.members_of(block)[index];
                (part.ty, part.built_in) = (*ty, own.built_in);
                (part.location, part.component) = (next, own.component.unwrap_or(0));
                part.interpolation = own.interpolation.or(whole.interpolation);
                part.sampling = own.sampling.or(whole.sampling);
                if own.built_in.is_none()
                    && let Some(port) = ports.next()
                {
                    part.take_seat(port, element);
                }
                self.add_part(&part)?;
                next = next.map(|location| location.saturating_add(self.locations_of(part.ty)));
            }
        }
        Ok(())
    }

    fn add_part(&mut self, part: &Part) -> Result<()> {
        if self.types[part.ty].has_opaque {
            return Err(unsupported!("an image or a sampler as an input or output"));
        }
        let (mut leaves, mut index) = (Leaves::new(Position::new(part.ty, Layout::Locations)), 0);
        while let count @ 1.. = leaves.next_run(&self.types) {
            let mut slot = self.first_slot(part, leaves.leaf.ty);
            if slot.direction == Direction::Out && self.shader.stage != Stage::TessControl {
                slot.variable = Some(self.builder.variables(slot.ty, count)?);
            }
            for component in 0..count {
                slot.wire = match (part.built_in, part.location) {
                    (Some(built_in), _) => {
                        self.wire_built_in(built_in, index, part.in_block, slot.ty)?
                    }
                    (None, Some(location)) => {
                        let word = leaves.leaf.offset + component * leaves.stride;
                        Wire::Attribute(self.located(part, location, word, slot.ty)?)
                    }
                    (None, None) => Wire::Nothing,
                };
                self.varyings.slots.push(slot)?;
                (slot.variable, index) = (slot.variable.map(|it| it.offset(1)), index + 1);
            }
        }
        Ok(())
    }

    fn wire_built_in(
        &mut self,
        built_in: BuiltIn,
        index: u32,
        in_block: bool,
        ty: Type,
    ) -> Result<Wire> {
        let wire = self.built_in_wire(built_in, index, self.varyings.side, in_block);
        fits(ty == Type::B32 || matches!(wire, Wire::System(..) | Wire::Unavailable)).map(|()| wire)
    }

    /// The attribute of the scalar that starts at one of a part's words.
    #[inline]
    fn located(&self, part: &Part, location: u32, word: u32, ty: Type) -> Result<Attribute> {
        let side = (self.shader.stage, self.varyings.side);
        let may_be_patch = matches!(
            side,
            (Stage::TessControl, Direction::Out) | (Stage::TessEvaluation, Direction::In)
        );
        if side.0 == Stage::Compute || part.is_patch && !may_be_patch {
            return Err(malformed!("this stage cannot have such an input or output"));
        }
        if part.component >= WORDS_IN_LOCATION || ty == Type::B64 && part.component % 2 == 1 {
            return Err(malformed!("a component is out of place"));
        }
        let word = part.component + word;
        let (location, component) =
            (location.saturating_add(word / WORDS_IN_LOCATION), word % WORDS_IN_LOCATION);
        if side == (Stage::Fragment, Direction::Out) && location >= COLOR_TARGETS {
            return Err(too_many(COLOR_TARGETS));
        }
        match part.is_patch {
            true => Attribute::patch(location, component),
            false => Attribute::generic(location, component),
        }
        .ok_or_else(|| too_many(Attribute::LOCATIONS))
    }

    /// What the scalars of one type in a part have in common.
    fn first_slot(&mut self, part: &Part, scalar: TypeId) -> Slot {
        let TypeInfo { scalar: ty, is_float, is_signed, .. } = self.types[scalar];
        let interpolation = match part.built_in {
            Some(BuiltIn::FragCoord | BuiltIn::PointCoord) => Interpolation::Linear,
            Some(BuiltIn::PrimitiveId | BuiltIn::Layer | BuiltIn::ViewportIndex) => {
                Interpolation::Flat
            }
            _ if !is_float || ty == Type::B64 => Interpolation::Flat,
            _ => part.interpolation.unwrap_or(Interpolation::Perspective),
        };
        let (sampling, direction) = (part.sampling.unwrap_or(Location::Center), self.varyings.side);
        if (self.shader.stage, direction) == (Stage::Fragment, Direction::In) {
            self.varyings.reads_position |= part.built_in == Some(BuiltIn::FragCoord);
            self.shader.modes.per_sample |= sampling == Location::Sample
                || matches!(part.built_in, Some(BuiltIn::SampleId | BuiltIn::SamplePosition));
        }
        let (wire, variable) = (Wire::Nothing, None);
        Slot { wire, ty, is_float, is_signed, interpolation, sampling, direction, variable }
    }
}
