//! Decides which variables share a register, since a fetch or an export names only one.
//!
//! Selection copies each operand of such a node. A copy goes if its source can join the register.

use crate::back::terascale::machine::{Function, Node, NodeId, Purpose, Var, Work};
use crate::chip::terascale::Channel;

/// The variables that would share one register, with the channels that they are bound to.
#[derive(Clone, Default)]
struct Plan {
    members: heapless::Vec<(Var, Option<Channel>), 4>,
    register: Option<u8>,
}

/// An operand that is still a copy of a variable.
#[derive(Clone, Copy)]
struct Copied {
    copy: Var,
    node: NodeId,
    source: Var,
}

pub fn form_vectors(function: &mut Function) {
    for index in 0..function.nodes.len() {
        let node = function.nodes[index];
        if let Work::Fetch(_) = node.work {
            let results: heapless::Vec<Var, 4> = function.written(&node).take(4).collect();
            for pair in results.windows(2) {
                function.join_rings(pair[0], pair[1]);
            }
        }
    }
    for index in 0..function.nodes.len() {
        let node = function.nodes[index];
        let width = match node.work {
            Work::Fetch(_) | Work::Control(_) => 4,
            Work::Alu(_) if node.results().len() > 1 => 1,
            _ => continue,
        };
        for first in node.sources().step_by(width) {
            form_vector(function, &node, first..node.sources().end.min(first + width));
        }
    }
}

fn copied(function: &Function, copy: Var) -> Option<Copied> {
    let node = function.vars[copy].producer?;
    let producer = Some(&function.nodes[node]).filter(|node| node.has_purpose(Purpose::Gather))?;
    Some(Copied { copy, node, source: function.sources(producer)[0].plain_var()? })
}

fn form_vector(function: &mut Function, node: &Node, operands: core::ops::Range<usize>) {
    let mut plan = Plan::default();
    let mut copies = heapless::Vec::<Copied, 4>::new();
    for var in function.args[operands].iter().filter_map(|arg| arg.var()) {
        if !plan.contains(var) {
            plan.members.extend([(var, function.vars[var].channel)]);
            copies.extend(copied(function, var));
        }
    }
    let mut dropped = heapless::Vec::<Copied, 4>::new();
    for copy in &copies {
        if plan.contains(copy.copy)
            && let Some(better) = plan.with_ring(function, copy.source, &copies)
            && !better.contains(copy.copy)
        {
            let gone = |other: &&Copied| plan.contains(other.copy) && !better.contains(other.copy);
            dropped.extend(copies.iter().filter(gone).copied());
            plan = better;
        }
    }
    for copy in dropped {
        function.nodes[copy.node].delete();
        for arg in
            function.args[node.sources()].iter_mut().filter(|arg| arg.var() == Some(copy.copy))
        {
            arg.number = copy.source.index() as u32;
        }
    }
    // An operand of a wide node that was no copy keeps the ring that it has.
    if plan.members.len() == 1 {
        function.vars[plan.members[0].0].channel = plan.members[0].1;
        return;
    }
    for (index, &(var, channel)) in plan.members.iter().enumerate() {
        function.vars[var].mate = plan.members[(index + 1) % plan.members.len()].0;
        function.vars[var].channel = channel;
    }
}

impl Plan {
    fn contains(&self, var: Var) -> bool {
        self.members.iter().any(|&(member, _)| member == var)
    }

    /// The plan with all of a variable's ring in it, in place of the copies that it makes needless.
    fn with_ring(&self, function: &Function, var: Var, copies: &[Copied]) -> Option<Self> {
        if self.contains(var) {
            return None;
        }
        let mut plan = Self { members: heapless::Vec::new(), register: self.register };
        for member in function.ring(var) {
            plan.members.push((member, function.vars[member].channel)).ok()?;
            if let Some(register) = function.vars[member].register
                && *plan.register.get_or_insert(register) != register
            {
                return None;
            }
        }
        let ring = plan.members.len();
        for &(member, wanted) in &self.members {
            let source = copies.iter().find(|copy| copy.copy == member).map(|copy| copy.source);
            let stand_in = plan.members[..ring].iter_mut().find(|(var, channel)| {
                Some(*var) == source
                    && (channel.is_none() || wanted.is_none() || *channel == wanted)
            });
            match stand_in {
                Some((_, channel)) => *channel = channel.or(wanted),
                None => plan.members.push((member, wanted)).ok()?,
            }
        }
        let mut taken = 0u8;
        for channel in plan.members.iter().filter_map(|&(_, channel)| channel) {
            if taken >> channel as u8 & 1 != 0 {
                return None;
            }
            taken |= 1 << channel as u8;
        }
        Some(plan)
    }
}
