//! Declaring a stage's inputs and outputs. Each scalar of them gets a slot that says what it is.

use super::built_in::BuiltIn;
use super::globals::{Global, Heritage, Qualifiers, Spelling};
use super::layout::{Extent, Layout, Leaves, Position, WORDS_IN_LOCATION};
use super::pointer::{Home, Pointer};
use super::ports::Varying;
use super::system::COLOR_TARGETS;
use super::types::{Kind, TypeId};
use super::{Draft, Source, built_in, fits};
use crate::chip::capabilities::broadcasts_color;
use crate::error::{Result, malformed, unsupported};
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
    pub clip_distances: u32,
    pub cull_distances: u32,
}

pub struct Varyings<'f> {
    pub slots: List<'f, Slot>,
    pub taken: [Taken; 2],
    pub written: AttributeSet,
    /// What had been written at the first place where a loop emits a vertex.
    pub emitted_in_loop: Option<AttributeSet>,
    /// The words of the used variables on the side that is being declared.
    claimed: AttributeSet,
    pub(super) reads_position: bool,
    /// What is captured in each transform feedback buffer.
    pub(super) feedback_extents: [Extent; FEEDBACK_BUFFERS],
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
            claimed: AttributeSet::default(),
            reads_position: false,
            feedback_extents: [Extent::EMPTY; FEEDBACK_BUFFERS],
        }
    }
}

impl<'s> Draft<'_, '_, 's> {
    pub fn declare_varyings(&mut self, globals: &mut [Global], names: &dyn Spelling) -> Result<()> {
        for direction in [Direction::In, Direction::Out] {
            let (mut varyings, ports) = self.place_side(globals, direction, names)?;
            compact_sort_by(&mut varyings, |a, b| a.turn < b.turn);
            self.varyings.claimed = AttributeSet::default();
            for varying in varyings.iter_mut() {
                let global = &mut globals[varying.global];
                let ports = &ports[varying.first_port..][..varying.ports];
                (self.at, self.culprit) = (global.at, global.name);
                if ports.iter().all(|port| port.seat.is_some() || port.is_inherited) {
                    varying.first_slot = Some(self.varyings.slots.len());
                    self.declare_varying(global, varying, ports, names)?;
                }
            }
            self.place_cull_distances();
            for output in varyings.iter().filter(|_| direction == Direction::Out) {
                let global = &globals[output.global];
                (self.at, self.culprit) = (global.at, global.name);
                self.capture(global, output, names)?;
            }
        }
        self.culprit = None;
        self.settle_feedback_strides()
    }

    /// They follow the clip distances of the stage that writes them.
    fn place_cull_distances(&mut self) {
        let before = self.request.options.previous_stage;
        let before = before.and_then(|stage| stage.linkage.first_cull_distance);
        for slot in self.varyings.slots.iter_mut() {
            let Wire::CullDistance(index) = slot.wire else { continue };
            let own = self.varyings.taken[slot.direction as usize].clip_distances;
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
        self.add_slots(varying, ports)?;
        // OpenGL lets vertex inputs alias, and an inherited array may be longer than its output.
        let may_overlap = varying.direction == Direction::In
            && (self.shader.stage == Stage::Vertex || ports.iter().all(|port| port.is_inherited));
        if global.is_used && !may_overlap {
            self.refuse_overlap(first)?;
        }
        self.shader.modes.broadcast_color |= global.heritage == Heritage::Broadcast;
        self.reflect_varying(global, varying, ports, names)?;
        let home = match varying.direction {
            Direction::In => Home::Inputs(first as u32),
            Direction::Out => Home::Outputs(first as u32),
        };
        let mut pointer = Pointer::new(home, Position::new(global.ty, Layout::Scalars));
        pointer.outer_arrays = varying.per_vertex.into();
        self.place_global(global, pointer)
    }

    /// Of two outputs in one place one would be lost, and of two inputs one would read the other's value.
    /// SPIR-V does not say which are used.
    fn refuse_overlap(&mut self, first: usize) -> Result<()> {
        let Varyings { slots, claimed, .. } = &mut self.varyings;
        for slot in slots[first..].iter().filter(|_| self.habits.source != Source::Spirv) {
            let Wire::Attribute(low) = slot.wire else { continue };
            for word in [low].into_iter().chain(low.offset(1).filter(|_| slot.ty == Type::B64)) {
                if claimed.contains(word) {
                    return Err(match slot.direction {
                        Direction::In => {
                            malformed!("another input has this location and component")
                        }
                        Direction::Out => {
                            malformed!("another output has this location and component")
                        }
                    });
                }
                claimed.insert(word);
            }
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
                    true if block.is_empty() => name,
                    true => self.dotted(block, name)?,
                    false if !varying.is_block && global.name == varying.qualifiers.name => name,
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
            match varying.direction {
                Direction::In => self.shader.inputs.push(variable)?,
                Direction::Out => self.shader.outputs.push(variable)?,
            }
        }
        Ok(())
    }

    fn dotted(&self, block: &str, member: &str) -> Result<&'s str> {
        let mut text = block.bytes().chain([b'.']).chain(member.bytes());
        let bytes = self.lasting.slice(block.len() + 1 + member.len(), 0)?;
        bytes.fill_with(|| text.next().unwrap_or(0));
        Ok(core::str::from_utf8(bytes).unwrap_or_default())
    }

    /// To how many targets the code itself writes the colour at location 0.
    pub(super) fn color_copies(&self) -> u32 {
        let by_chip = broadcasts_color(self.request.options.target);
        if self.shader.modes.broadcast_color && !by_chip { COLOR_TARGETS } else { 1 }
    }

    fn add_slots(&mut self, varying: &Varying, ports: &[Port]) -> Result<()> {
        let Varying { ty, direction, qualifiers: whole, .. } = *varying;
        let block = self.types[ty].innermost;
        let seated = |port: &Port, element: u32, qualifiers| Qualifiers {
            location: port.seat.map(|it| it.location.saturating_add(element * it.stride)),
            component: port.seat.map(|seat| seat.component),
            ..qualifiers
        };
        let whole = ports.first().map_or(whole, |port| seated(port, 0, whole));
        if self.types[block].kind != Kind::Struct || whole.built_in.is_some() {
            return self.add_part(Part { ty, direction, qualifiers: whole, in_block: false });
        }
        let elements = self.types[ty].scalars().checked_div(self.types[block].scalars());
        let mut next = whole.location;
        for element in 0..elements.unwrap_or(0) {
            let mut ports = ports.iter().filter(|_| varying.is_block);
            for index in 0..self.types[block].length as usize {
                let member = self.types.members_of(block)[index];
                let own = member.qualifiers;
                let mut qualifiers = Qualifiers {
                    location: next,
                    interpolation: own.interpolation.or(whole.interpolation),
                    sampling: own.sampling.or(whole.sampling),
                    patch: whole.patch,
                    ..own
                };
                if let Some(port) = own.built_in.is_none().then(|| ports.next()).flatten() {
                    qualifiers = seated(port, element, qualifiers);
                }
                self.add_part(Part { ty: member.ty, direction, qualifiers, in_block: true })?;
                next = next.map(|location| location.saturating_add(self.locations_of(member.ty)));
            }
        }
        Ok(())
    }

    fn add_part(&mut self, part: Part) -> Result<()> {
        if self.types[part.ty].has_opaque {
            return Err(unsupported!("an image or a sampler as an input or output"));
        }
        let (mut leaves, mut index) = (Leaves::new(Position::new(part.ty, Layout::Locations)), 0);
        while let Some(leaf) = leaves.next(&self.types) {
            let wire = match (part.qualifiers.built_in, part.qualifiers.location) {
                (Some(built_in), _) => {
                    self.built_in_wire(built_in, index, part.direction, part.in_block)
                }
                (None, Some(location)) => Wire::Attribute(self.located(&part, location, &leaf)?),
                (None, None) => Wire::Nothing,
            };
            self.add_slot(&part, wire, leaf.ty)?;
            index += 1;
        }
        Ok(())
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
            return Err(too_many(COLOR_TARGETS));
        }
        let at = if patch { Attribute::patch } else { Attribute::generic };
        at(location, word % WORDS_IN_LOCATION).ok_or_else(|| too_many(Attribute::LOCATIONS))
    }

    fn add_slot(&mut self, part: &Part, wire: Wire, scalar: TypeId) -> Result<()> {
        let (Part { direction, qualifiers, .. }, info) = (*part, &self.types[scalar]);
        let (ty, is_float, is_signed) = (info.scalar, info.is_float, info.is_signed);
        let is_built_in_word = qualifiers.built_in.is_some() && !matches!(wire, Wire::System(..));
        fits(ty == Type::B32 || !is_built_in_word || wire == Wire::Unavailable)?;
        let interpolation = match qualifiers.built_in {
            Some(BuiltIn::FragCoord | BuiltIn::PointCoord) => Interpolation::Linear,
            Some(BuiltIn::PrimitiveId | BuiltIn::Layer | BuiltIn::ViewportIndex) => {
                Interpolation::Flat
            }
            _ if !is_float || ty == Type::B64 => Interpolation::Flat,
            _ => qualifiers.interpolation.unwrap_or(Interpolation::Perspective),
        };
        let sampling = qualifiers.sampling.unwrap_or(Location::Center);
        if (self.shader.stage, direction) == (Stage::Fragment, Direction::In) {
            self.varyings.reads_position |= qualifiers.built_in == Some(BuiltIn::FragCoord);
            self.shader.modes.per_sample |= sampling == Location::Sample
                || matches!(wire, Wire::System(BuiltIn::SampleId | BuiltIn::SamplePosition, _));
        }
        let is_held = direction == Direction::Out && self.shader.stage != Stage::TessControl;
        let variable = if is_held { Some(self.builder.variable(ty)?) } else { None };
        Ok(self.varyings.slots.push(Slot {
            wire,
            ty,
            is_float,
            is_signed,
            interpolation,
            sampling,
            direction,
            variable,
        })?)
    }
}
