//! Gives locations to the inputs and outputs that have none.
//!
//! What the source places is reserved first. The rest is cut into *runs*, each of which needs
//! neighbouring locations: a variable, or under Mesa's rules one member of a block. The rules differ in
//! the order of the runs, and in whether one may go back into a gap.

use core::cmp::Reverse;
use core::ops::Range;

use super::free_run;
use crate::chip::Locations;
use crate::error::{Failure, Result, limit};
use crate::interface::{Attribute, Port, Seat, Stage, Variable, run_mask};
use crate::ir::{Op, Shader};
use crate::storage::{Arena, List, compact_sort_by};

/// Mesa's rules and the compatibility profile's variables come only from GLSL.
const HAS_GLSL: bool = cfg!(feature = "glsl");

/// The compatibility profile's varyings have fixed locations, so that stages which are compiled apart
/// agree whichever of them each names. They are those that TGSI's get.
const INHERITED: [(&str, u32); 7] = [
    ("gl_ClipVertex", 18),
    ("gl_FrontColor", 19),
    ("gl_FrontSecondaryColor", 20),
    ("gl_BackColor", 21),
    ("gl_BackSecondaryColor", 22),
    ("gl_FogFragCoord", 23),
    ("gl_TexCoord", 24),
];

/// Who is on the other side of some ports.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Partner {
    /// They are vertex inputs or fragment outputs.
    Application,
    Stage,
}

/// The ports of one side of a stage, and how to place them.
pub struct Side<'a, 's> {
    pub ports: &'a mut [Port<'s>],
    pub rule: Locations,
    pub partner: Partner,
    /// Locations of a vertex that are not to be given out.
    pub reserved: u64,
    pub limit: u32,
}

pub fn too_many(limit: u32) -> Failure {
    limit!("input or output locations", = limit)
}

impl Side<'_, '_> {
    /// Seats the ports that are `wanted` and have no seat, and gives their runs in the order of that.
    /// An unused one goes without, if the used ones would not fit otherwise.
    pub fn place<'f>(
        &mut self,
        wanted: impl Fn(&Port) -> bool,
        arena: Arena<'f>,
    ) -> Result<List<'f, (u32, u32)>> {
        let mut runs = List::new(arena);
        for (index, port) in (0..).zip(self.ports.iter()) {
            let joins = |&(first, end): &(u32, u32)| {
                let is_whole = self.rule == Locations::Plain && !port.is_inherited;
                is_whole && end == index && self.ports[first as usize].owner == port.owner
            };
            match runs.last_mut() {
                _ if port.seat.is_some() || !wanted(port) => {}
                Some(run) if joins(run) => run.1 += 1,
                _ => runs.push((index, index + 1))?,
            }
        }
        if runs.is_empty() {
            return Ok(runs);
        }
        compact_sort_by(&mut runs, |a, b| self.rank(a.0) < self.rank(b.0));
        if !self.seat_all(&runs) {
            for &(first, end) in runs.iter() {
                self.ports[span(first, end)].iter_mut().for_each(|port| port.seat = None);
            }
            runs.retain(|&mut (first, _)| self.ports[first as usize].is_used);
            if !self.seat_all(&runs) {
                return Err(too_many(self.limit));
            }
        }
        Ok(runs)
    }

    fn rank(&self, index: u32) -> impl Ord {
        let port = &self.ports[index as usize];
        let (size, name) = match (self.partner, self.rule) {
            (Partner::Application, Locations::Plain) => (0, ""),
            // Mesa counts a `dvec3` or a `dvec4` as one location here.
            (Partner::Application, Locations::Mesa) if port.has_long_vectors => {
                (port.locations / 2, "")
            }
            (Partner::Application, Locations::Mesa) => (port.locations, ""),
            (Partner::Stage, Locations::Plain) if !port.block.is_empty() => (0, port.block),
            (Partner::Stage, _) => (0, port.name),
        };
        let is_position = HAS_GLSL && port.is_inherited && port.name == "gl_Vertex";
        (!is_position, !port.is_inherited, Reverse(size), name, !port.block.is_empty(), index)
    }

    /// Returns whether there was room.
    fn seat_all(&mut self, runs: &[(u32, u32)]) -> bool {
        let (mut taken, mut floors) = ([self.reserved, 0], [0; 2]);
        self.ports.iter().for_each(|port| taken[usize::from(port.per_patch)] |= port.mask());
        for &(first, end) in runs {
            let ports = &mut self.ports[span(first, end)];
            let Port { name, elements, per_patch, is_inherited, .. } = ports[0];
            let (taken, floor) = (&mut taken[per_patch as usize], &mut floors[per_patch as usize]);
            let stride = ports.iter().map(|port| port.locations).fold(0, u32::saturating_add);
            let count = stride.saturating_mul(elements);
            let fixed = INHERITED.iter().find(|fixed| HAS_GLSL && is_inherited && fixed.0 == name);
            let fixed = fixed.and_then(|fixed| free_run(*taken, count, fixed.1..self.limit));
            let Some(mut location) = fixed.or(free_run(*taken, count, *floor..self.limit)) else {
                return false;
            };
            *taken |= run_mask(location, count);
            if (self.rule, self.partner, fixed) == (Locations::Mesa, Partner::Stage, None) {
                *floor = location + count;
            }
            for port in ports {
                port.seat = Some(Seat { location, component: 0, stride });
                location += port.locations;
            }
        }
        true
    }
}

fn span(first: u32, end: u32) -> Range<usize> {
    first as usize..end as usize
}

/// Takes the locations of the vertex inputs or fragment outputs that no live code uses, and gives them
/// to the others, as Mesa does. The variables in the shader's open locations come last, in the order in
/// which they were placed.
pub fn close_gaps(shader: &mut Shader<'_>) -> Result<()> {
    let open = shader.open_locations;
    if open == 0 || !HAS_GLSL {
        return Ok(());
    }
    let is_vertex = shader.stage == Stage::Vertex;
    let generic = |op| match op {
        Op::Input(attribute) if is_vertex => attribute.location().map(|at| (at, attribute)),
        Op::Output(attribute) if !is_vertex => attribute.location().map(|at| (at, attribute)),
        _ => None,
    };
    let live = shader.body.ops().filter_map(generic).fold(0, |live, (at, _)| live | 1 << at);
    let variables = if is_vertex { &mut shader.inputs } else { &mut shader.outputs };
    let mask = |variable: &Variable| run_mask(variable.location, variable.locations);
    variables.retain(|variable| mask(variable) & open == 0 || mask(variable) & live != 0);

    let mut moves: [u8; Attribute::LOCATIONS as usize] = core::array::from_fn(|at| at as u8);
    let (mut taken, mut given, mut fixed) = (0, 0, 0);
    for variable in variables.iter_mut() {
        if mask(variable) & open == 0 {
            taken |= if mask(variable) & live != 0 { mask(variable) } else { 0 };
            fixed += 1;
            continue;
        }
        let new = free_run(taken | given, variable.locations, 0..Attribute::LOCATIONS);
        let new = new.ok_or(too_many(Attribute::LOCATIONS))?;
        let old = moves.iter_mut().skip(variable.location as usize);
        old.zip(new..new + variable.locations).for_each(|(to, at)| *to = at as u8);
        variable.location = new;
        given |= mask(variable);
    }
    // One that has lost its location to another is no longer listed.
    let mut index = 0..;
    variables.retain(|variable| index.next() >= Some(fixed) || mask(variable) & given == 0);

    shader.open_locations = given;
    for value in shader.body.values() {
        let Some((at, old)) = generic(shader.body.op(value)) else { continue };
        let new = Attribute::generic(moves[at as usize].into(), old.component()).unwrap_or(old);
        shader.body.set_op(value, if is_vertex { Op::Input(new) } else { Op::Output(new) });
    }
    Ok(())
}
