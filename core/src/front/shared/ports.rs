//! Finds a place for each input and output that is no built-in.

use super::globals::{Class, Global, Heritage, Qualifiers, Spelling};
use super::layout::{Layout, WORDS_IN_LOCATION};
use super::system::COLOR_TARGETS;
use super::types::{Kind, TypeId, mix};
use super::varyings::Direction;
use super::{Draft, Source, built_in};
use crate::chip::Locations;
use crate::error::Result;
use crate::interface::{Attribute, Port, Seat, Stage};
use crate::link::locations::{Partner, Side, too_many};
use crate::link::stages;
use crate::storage::List;

/// An input or an output, as one vertex has it.
#[derive(Clone, Copy)]
pub struct Varying {
    /// Its index among the globals.
    pub global: usize,
    pub ty: TypeId,
    pub direction: Direction,
    pub qualifiers: Qualifiers,
    /// Whether the variable is an array with one of these for each vertex.
    pub per_vertex: bool,
    /// Whether each member that is no built-in has a port of its own.
    pub is_block: bool,
    /// Whether those are reflected one by one, since they need not be neighbours.
    pub is_scattered: bool,
    pub first_port: usize,
    pub ports: usize,
    /// Set once it is declared.
    pub first_slot: Option<usize>,
    /// Those with the lowest are declared first.
    pub turn: usize,
}

impl<'f, 's> Draft<'_, 'f, 's> {
    pub(super) fn locations_of(&self, ty: TypeId) -> u32 {
        self.types[ty].extents[Layout::Locations].size.div_ceil(WORDS_IN_LOCATION)
    }

    fn has_long_vectors(&self, ty: TypeId) -> bool {
        let inner = self.types[ty].innermost;
        match self.types[inner].kind {
            Kind::Vector => self.locations_of(inner) > 1,
            Kind::Matrix => self.locations_of(self.types[inner].element) > 1,
            _ => false,
        }
    }

    /// Lists one side's variables and their ports. A port that is left with no seat is unused.
    pub(super) fn place_side(
        &mut self,
        globals: &[Global],
        direction: Direction,
        names: &dyn Spelling,
    ) -> Result<(List<'f, Varying>, List<'f, Port<'s>>)> {
        let class = if direction == Direction::In { Class::Input } else { Class::Output };
        let side = || globals.iter().enumerate().filter(|(_, global)| global.class == class);
        let mut varyings = List::with_capacity(self.scratch, side().count());
        let mut ports = List::with_capacity(self.scratch, side().count());
        let (partner, limit) = match (self.shader.stage, direction) {
            (Stage::Vertex, Direction::In) => (Partner::Application, Attribute::LOCATIONS),
            (Stage::Fragment, Direction::Out) => (Partner::Application, COLOR_TARGETS),
            _ => (Partner::Stage, Attribute::LOCATIONS),
        };
        // SPIR-V does not keep the order of declarations, which Mesa's rules need.
        let (options, is_glsl) = (self.request.options, self.habits.source != Source::Spirv);
        let rule = if is_glsl { options.abi.locations } else { Locations::Plain };
        let before = options.previous_stage.and_then(|stage| stage.linkage.outputs);
        let before =
            before.filter(|_| is_glsl && direction == Direction::In && partner == Partner::Stage);

        for (index, global) in side() {
            (self.at, self.culprit) = (global.at, global.name);
            let mut varying = self.varying(global, index, direction, ports.len());
            if self.spend_on(varying.ty)? > Attribute::COUNT as u32 {
                match global.is_used {
                    true => return Err(too_many(Attribute::LOCATIONS)),
                    false => continue,
                }
            }
            self.add_ports(global, &mut varying, &mut ports, names)?;
            for port in &mut ports[varying.first_port..] {
                varying.is_scattered |=
                    varying.is_block && !port.is_located && rule == Locations::Mesa;
                port.seat =
                    before.map_or(Ok(port.seat), |outputs| stages::seat_of(port, outputs))?;
            }
            varyings.push(varying)?;
        }
        self.culprit = None;

        let reserved = before.unwrap_or_default().iter().fold(0, |mask, port| mask | port.mask());
        let runs = Side { ports: &mut ports, rule, partner, reserved, limit }
            .place(|port| before.is_none() || port.is_inherited, self.scratch)?;
        for (turn, &(first, _)) in (globals.len()..).zip(runs.iter()) {
            let port = &ports[first as usize];
            let index = varyings.partition_point(|varying| varying.global < port.owner as usize);
            varyings[index].turn = turn;
            if (rule, partner) == (Locations::Mesa, Partner::Application) {
                self.shader.open_locations |= port.mask();
            }
        }
        if (direction, partner) == (Direction::Out, Partner::Stage) {
            self.shader.linkage = stages::offer(&ports, self.lasting)?;
        }
        Ok((varyings, ports))
    }

    fn varying(
        &self,
        global: &Global,
        index: usize,
        direction: Direction,
        first_port: usize,
    ) -> Varying {
        let (mut qualifiers, inner) = (global.qualifiers, self.types[global.ty].innermost);
        let members = || self.types.members_of(inner).iter().map(|member| &member.qualifiers);
        qualifiers.patch |= members().any(|member| member.patch);
        let per_vertex = self.types[global.ty].kind == Kind::Array
            && !qualifiers.patch
            && qualifiers.built_in.is_none_or(built_in::belongs_to_vertex)
            && matches!(
                (self.shader.stage, direction),
                (Stage::TessControl, _) | (Stage::TessEvaluation | Stage::Geometry, Direction::In)
            );
        let has_built_ins = members().any(|member| member.built_in.is_some());
        let has_locations = members().any(|member| member.location.is_some());
        Varying {
            global: index,
            ty: if per_vertex { self.types[global.ty].element } else { global.ty },
            direction,
            qualifiers,
            per_vertex,
            is_block: qualifiers.built_in.is_none()
                && (self.types[inner].is_block || has_built_ins || has_locations),
            is_scattered: has_built_ins,
            first_port,
            ports: 0,
            first_slot: None,
            turn: index,
        }
    }

    /// Two structs are one type only if their members have the same names, in the same order.
    fn shape_with_names(&mut self, ty: TypeId, names: &dyn Spelling) -> Result<u32> {
        let (mut shape, mut pending) = (self.types[ty].shape, List::new(self.scratch));
        let mut next = Some(ty);
        while let Some(inner) = next.map(|ty| self.types[ty].innermost) {
            for index in 0..self.types.members_of(inner).len() {
                let member = self.types.members_of(inner)[index];
                let name = member.qualifiers.name.map(|name| names.copy(name, self.scratch));
                let name = name.transpose()?.unwrap_or_default();
                self.spend(name.len() as u32 / 4)?;
                shape = name.bytes().chain([0]).map(u32::from).fold(shape, mix);
                pending.push(member.ty)?;
            }
            next = pending.pop();
        }
        Ok(shape)
    }

    fn add_ports(
        &mut self,
        global: &Global,
        varying: &mut Varying,
        ports: &mut List<Port<'s>>,
        names: &dyn Spelling,
    ) -> Result<()> {
        let Varying { ty, qualifiers, .. } = *varying;
        let seat = |location: u32, own: &Qualifiers, stride| Seat {
            location: location.saturating_add(own.blend_index),
            component: own.component.unwrap_or(0),
            stride,
        };
        let whole = Port {
            block: "",
            name: "",
            shape: 0,
            owner: varying.global as u32,
            locations: self.locations_of(ty),
            elements: 1,
            has_long_vectors: self.has_long_vectors(ty),
            per_patch: qualifiers.patch,
            is_used: global.is_used,
            is_inherited: global.heritage == Heritage::Compatibility || varying.is_scattered,
            is_located: qualifiers.location.is_some(),
            seat: qualifiers.location.map(|location| seat(location, &qualifiers, 0)),
        };
        if varying.is_block {
            let block = self.types[ty].innermost;
            // The compatibility profile's varyings are members of `gl_PerVertex` in some stages only.
            let name = self.types[block].name.or(qualifiers.name).filter(|_| !whole.is_inherited);
            let (name, stride) = (self.name(name, names)?, self.locations_of(block));
            let elements = self.types[ty].scalars().checked_div(self.types[block].scalars());
            let mut next = qualifiers.location;
            for index in 0..self.types[block].length as usize {
                let member = self.types.members_of(block)[index];
                if member.qualifiers.built_in.is_some() {
                    continue;
                }
                let (location, locations) =
                    (member.qualifiers.location.or(next), self.locations_of(member.ty));
                next = location.map(|location| location.saturating_add(locations));
                ports.push(Port {
                    block: name,
                    name: self.name(member.qualifiers.name, names)?,
                    shape: self.shape_with_names(member.ty, names)?,
                    locations,
                    elements: elements.unwrap_or(0),
                    is_located: location.is_some(),
                    seat: location.map(|location| seat(location, &member.qualifiers, stride)),
                    ..whole
                })?;
            }
        } else if qualifiers.built_in.is_none() {
            let name = self.name(qualifiers.name.or(global.name), names)?;
            ports.push(Port { name, shape: self.shape_with_names(ty, names)?, ..whole })?;
        }
        varying.ports = ports.len() - varying.first_port;
        Ok(())
    }
}
