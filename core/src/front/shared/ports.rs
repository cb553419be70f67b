//! Finds a place for each input and output that is no built-in.

use super::globals::{Class, Global, Heritage, Spelling};
use super::layout::{Layout, WORDS_IN_LOCATION};
use super::system::COLOR_TARGETS;
use super::types::{Kind, TypeId, mix};
use super::varyings::Direction;
use super::{Draft, built_in};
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
    pub is_patch: bool,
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

/// The variables of one side, and their ports.
pub struct Roster<'f, 's> {
    pub varyings: List<'f, Varying>,
    pub ports: List<'f, Port<'s>>,
}

impl<'s> Draft<'_, '_, 's> {
    pub(super) fn locations_of(&self, ty: TypeId) -> u32 {
        self.types[ty].extents[Layout::Locations].size.div_ceil(WORDS_IN_LOCATION)
    }

    /// How many of its innermost type it holds.
    pub(super) fn elements_of(&self, ty: TypeId) -> u32 {
        let info = &self.types[ty];
        info.scalars().checked_div(self.types[info.innermost].scalars()).unwrap_or(0)
    }

    fn has_long_vectors(&self, ty: TypeId) -> bool {
        let inner = self.types[ty].innermost;
        match self.types[inner].kind {
            Kind::Vector => self.locations_of(inner) > 1,
            Kind::Matrix => self.locations_of(self.types[inner].element) > 1,
            _ => false,
        }
    }

    /// Lists the present side's variables and their ports. A port that is left with no seat is unused.
    #[inline(never)]
    pub(super) fn place_side(
        &mut self,
        globals: &[Global],
        Roster { varyings, ports }: &mut Roster<'_, 's>,
        names: &dyn Spelling,
    ) -> Result<()> {
        let direction = self.varyings.side;
        let class = if direction == Direction::In { Class::Input } else { Class::Output };
        let (partner, limit) = match (self.shader.stage, direction) {
            (Stage::Vertex, Direction::In) => (Partner::Application, Attribute::LOCATIONS),
            (Stage::Fragment, Direction::Out) => (Partner::Application, COLOR_TARGETS),
            _ => (Partner::Stage, Attribute::LOCATIONS),
        };
        // SPIR-V does not keep the order of declarations, which Mesa's rules need.
        let (options, is_glsl) = (self.request.options, self.reads_glsl());
        let rule = if is_glsl { options.abi.locations } else { Locations::Plain };
        let before = options.previous_stage.and_then(|stage| stage.linkage.outputs);
        let before =
            before.filter(|_| is_glsl && direction == Direction::In && partner == Partner::Stage);

        for (index, global) in globals.iter().enumerate() {
            if global.class != class {
                continue;
            }
            (self.at, self.culprit) = (global.at, global.name);
            let mut varying = self.varying(global, index, ports.len());
            if self.spend_on(varying.ty)? > Attribute::COUNT as u32 {
                match global.is_used || !is_glsl {
                    true => return Err(too_many(Attribute::LOCATIONS)),
                    false => continue,
                }
            }
            self.add_ports(global, &mut varying, ports, names)?;
            for port in ports[varying.first_port..].iter_mut().filter(|_| is_glsl) {
                varying.is_scattered |=
                    varying.is_block && !port.is_located && rule == Locations::Mesa;
                port.seat =
                    before.map_or(Ok(port.seat), |outputs| stages::seat_of(port, outputs))?;
            }
            varyings.push(varying)?;
        }
        self.culprit = None;

        let reserved = before.unwrap_or_default().iter().fold(0, |mask, port| mask | port.mask());
        let runs = Side { ports, rule, partner, reserved, limit }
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
            self.shader.linkage = stages::offer(ports, self.lasting)?;
        }
        Ok(())
    }

    fn varying(&self, global: &Global, index: usize, first_port: usize) -> Varying {
        let (info, built_in) = (&self.types[global.ty], global.qualifiers.built_in);
        let (mut is_patch, mut has_built_ins, mut has_locations) =
            (global.qualifiers.patch, false, false);
        for member in self.types.members_of(info.innermost) {
            is_patch |= member.qualifiers.patch;
            has_built_ins |= member.qualifiers.built_in.is_some();
            has_locations |= member.qualifiers.location.is_some();
        }
        let per_vertex = info.kind == Kind::Array
            && !is_patch
            && built_in.is_none_or(built_in::belongs_to_vertex)
            && matches!(
                (self.shader.stage, self.varyings.side),
                (Stage::TessControl, _) | (Stage::TessEvaluation | Stage::Geometry, Direction::In)
            );
        Varying {
            global: index,
            ty: if per_vertex { info.element } else { global.ty },
            is_patch,
            per_vertex,
            is_block: built_in.is_none()
                && (self.types[info.innermost].is_block || has_built_ins || has_locations),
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
                let member = &self.types.members_of(inner)[index];
                pending.push(member.ty)?;
                let name = member.qualifiers.name.map(|name| names.copy(name, self.scratch));
                let name = name.transpose()?.unwrap_or_default();
                self.spend(name.len() as u32 / 4)?;
                shape = mix(name.bytes().map(u32::from).fold(shape, mix), 0);
            }
            next = pending.pop();
        }
        Ok(shape)
    }

    /// Gives a variable one port, or a block one for each member that is no built-in.
    fn add_ports(
        &mut self,
        global: &Global,
        varying: &mut Varying,
        ports: &mut List<Port<'s>>,
        names: &dyn Spelling,
    ) -> Result<()> {
        let (ty, whole, block) = (varying.ty, &global.qualifiers, self.types[varying.ty].innermost);
        let is_predeclared = global.heritage == Heritage::Compatibility || varying.is_scattered;
        let mut port = Port {
            block: "",
            name: "",
            shape: 0,
            owner: varying.global as u32,
            locations: 0,
            elements: 1,
            has_long_vectors: self.has_long_vectors(ty),
            per_patch: varying.is_patch,
            is_used: global.is_used,
            is_inherited: is_predeclared && self.reads_glsl(),
            is_located: false,
            seat: None,
        };
        let (mut next, mut stride, mut parts) = (whole.location, 0, 1);
        if varying.is_block {
            // The compatibility profile's varyings are members of `gl_PerVertex` in some stages only.
            let name = self.types[block].name.or(whole.name).filter(|_| !is_predeclared);
            (port.block, port.elements) = (self.name(name, names)?, self.elements_of(ty));
            (stride, parts) = (self.locations_of(block), self.types[block].length as usize);
        }
        for index in 0..parts {
            let (ty, own, name) = match self.types.members_of(block).get(index) {
                Some(it) if varying.is_block => (it.ty, &it.qualifiers, it.qualifiers.name),
                _ => (ty, whole, whole.name.or(global.name)),
            };
            if own.built_in.is_some() {
                continue;
            }
            let location = own.location.or(next);
            (port.locations, port.is_located) = (self.locations_of(ty), location.is_some());
            next = location.map(|location| location.saturating_add(port.locations));
            port.seat = location.map(|location| Seat {
                location: location.saturating_add(own.blend_index),
                component: own.component.unwrap_or(0),
                stride,
            });
            port.name = self.name(name, names)?;
            port.shape = self.shape_with_names(ty, names)?;
            ports.push(port)?;
        }
        varying.ports = ports.len() - varying.first_port;
        Ok(())
    }
}
