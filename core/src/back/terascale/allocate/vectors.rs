//! Decides which variables share a register, since a fetch or an export names only one.
//!
//! Selection copies each operand of such a node. A copy goes if its source can join the register.

use crate::back::terascale::machine::{Arg, Function, Node, Purpose, Var, Work};
use crate::back::terascale::operations::is_double;
use crate::chip::terascale::Channel;

#[derive(Clone, Copy)]
struct Member {
    var: Var,
    /// What it is a copy of, or else itself.
    source: Var,
    /// The one that it is bound to.
    channel: Option<Channel>,
}

/// The variables that would share one register.
#[derive(Clone, Copy)]
struct Plan {
    room: [Member; 4],
    count: usize,
    register: Option<u8>,
}

pub fn form_vectors(function: &mut Function) {
    let next = |function: &Function, from: usize, is_wanted: fn(&Node) -> bool| {
        Some(from + function.nodes[from..].iter().position(is_wanted)?)
    };
    let mut from = if function.fetches.is_empty() { function.nodes.len() } else { 0 };
    while let Some(index) = next(function, from, |node| matches!(node.work, Work::Fetch(_))) {
        let mut last = None;
        for row in function.nodes[index].rows() {
            if let Some(var) = function.rows[row].result.var()
                && let Some(last) = last.replace(var)
            {
                function.join_rings(last, var);
            }
        }
        from = index + 1;
    }
    from = 0;
    while let Some(index) = next(function, from, may_read_copies) {
        let node = &{ function.nodes[index] };
        if node.compute().is_none() {
            for n in 0..node.parts() {
                let operands = &function.column(node, n)[..node.row_count()];
                if operands.iter().any(|it| it.var().is_some()) {
                    form_vector(function, node, operands);
                }
            }
        } else if node.compute().is_some_and(|compute| is_double(compute.op)) {
            for (row, n) in node.rows().flat_map(|row| [(row, 0), (row, 1), (row, 2)]) {
                form_vector(function, node, &[function.rows[row].sources[n]]);
            }
        }
        from = index + 1;
    }
}

#[inline]
fn may_read_copies(node: &Node) -> bool {
    match node.work {
        Work::Alu(_) => node.parts() > 1,
        work => matches!(work, Work::Fetch(_) | Work::Control(_)),
    }
}

/// The variable that another is a copy of.
#[inline]
fn copied(function: &Function, copy: Var) -> Option<Var> {
    let node = function.vars[copy].producer()?;
    let producer = Some(&function.nodes[node]).filter(|node| node.has_purpose(Purpose::Gather))?;
    function.row(producer).sources[0].plain_var()
}

#[inline(never)]
fn form_vector(function: &mut Function, reader: &Node, operands: &[Arg]) {
    let (mut plan, mut has_copies) = (Plan::EMPTY, false);
    for var in operands.iter().filter_map(|arg| arg.var()) {
        if !plan.contains(var) {
            let source = copied(function, var).unwrap_or(var);
            has_copies |= source != var;
            plan.push(Member { var, source, channel: function.vars[var].channel });
        }
    }
    if has_copies {
        let wanted = plan;
        for copy in wanted.members().iter().filter(|member| member.source != member.var) {
            plan.replace(function, copy);
        }
        drop_copies(function, reader, &wanted, &plan);
    }
    // A lone operand keeps the ring that it has.
    let members = plan.members();
    let Some(mut before) = members.last().map(|last| last.var) else { return };
    for member in members {
        function.vars[member.var].channel = member.channel;
        if members.len() > 1 {
            function.vars[core::mem::replace(&mut before, member.var)].mate = member.var;
        }
    }
}

/// Those that are wanted and not in the plan.
#[inline]
fn drop_copies(function: &mut Function, reader: &Node, wanted: &Plan, plan: &Plan) {
    for copy in wanted.members().iter().filter(|member| !plan.contains(member.var)) {
        // What is left of it leads to its source.
        let variable = &mut function.vars[copy.var];
        let (node, reads) = (variable.producer(), core::mem::take(&mut variable.reads));
        variable.mate = copy.source;
        function.vars[copy.source].reads += reads;
        node.into_iter().for_each(|node| function.delete(node));
    }
    let vars = &function.vars[..];
    for row in &mut function.rows[reader.rows()] {
        for arg in &mut row.sources {
            if let Some(copy) = arg.var().map(|var| &vars[var]).filter(|it| it.reads == 0) {
                *arg = arg.renamed(copy.mate);
            }
        }
    }
}

impl Plan {
    const EMPTY: Self = Self {
        room: [Member { var: Var::new(0), source: Var::new(0), channel: None }; 4],
        count: 0,
        register: None,
    };

    #[inline]
    fn members(&self) -> &[Member] {
        &self.room[..self.count]
    }

    #[inline]
    fn contains(&self, var: Var) -> bool {
        self.members().iter().any(|member| member.var == var)
    }

    #[inline]
    fn push(&mut self, member: Member) -> Option<()> {
        *self.room.get_mut(self.count)? = member;
        self.count += 1;
        Some(())
    }

    /// Takes in the whole ring of a copy's source, if that can stand in for the copy and fits.
    #[inline]
    fn replace(&mut self, function: &Function, copy: &Member) -> Option<()> {
        let place = self.members().iter().position(|member| member.var == copy.var)?;
        (!self.contains(copy.source)).then_some(())?;
        let source = &function.vars[copy.source];
        if source.mate == copy.source && source.channel.is_none() {
            self.room[place].var = copy.source;
        } else {
            *self = self.with_ring(function, copy.source).filter(|it| !it.contains(copy.var))?;
        }
        Some(())
    }

    /// The plan with all of a variable's ring in it, in place of the copies that it makes needless.
    fn with_ring(&self, function: &Function, first: Var) -> Option<Self> {
        let mut plan = Self { register: self.register, ..Self::EMPTY };
        for var in function.ring(first) {
            let variable = &function.vars[var];
            plan.push(Member { var, source: var, channel: variable.channel })?;
            if variable.register.is_some_and(|own| *plan.register.get_or_insert(own) != own) {
                return None;
            }
        }
        let ring = plan.count;
        for member in self.members() {
            let is_free = |channel: Option<Channel>| channel.is_none() || member.channel.is_none();
            let stand_in = plan.room[..ring].iter_mut().find(|it| {
                it.var == member.source && (is_free(it.channel) || it.channel == member.channel)
            });
            match stand_in {
                Some(it) => it.channel = it.channel.or(member.channel),
                None => plan.push(*member)?,
            }
        }
        let mut taken = 0u8;
        for channel in plan.members().iter().filter_map(|member| member.channel) {
            if taken >> channel as u8 & 1 != 0 {
                return None;
            }
            taken |= 1 << channel as u8;
        }
        Some(plan)
    }
}
