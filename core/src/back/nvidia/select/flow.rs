//! Regions and phis.
//!
//! Each way into a phi copies its operand to the phi's register, and the allocator removes most of
//! those copies. A loop's phis may still be needed when the next trip's are written, so each of them
//! has a second register that carries its operands, and is copied from there.

use super::{Selector, words_of};
use crate::back::nvidia::machine::{Code, File, Operand, Role, Virtual};
use crate::error::{internal, unsupported};
use crate::ir::{Edge, Op, RegionId, RegionKind, Type, Value};

fn storage_of(ty: Type) -> (File, usize) {
    (if ty == Type::Bool { File::Predicates } else { File::Words }, words_of(ty))
}

impl Selector<'_, '_, '_> {
    #[inline(never)]
    pub(super) fn flow(&mut self, value: Value) -> Operand {
        let body = self.body;
        match body.op(value) {
            Op::If(id) | Op::Block(id) | Op::Loop(id) => self.open(id),
            Op::Else(id) => {
                if body.falls_into(value) {
                    self.pass_operands(body.region(id).end, None, Edge::FIRST);
                }
                self.recent.forget_from(self.first_registers[id]);
                self.mark(Code::Else, Operand::NONE);
            }
            Op::End(id) => {
                let region = body.region(id);
                if body.falls_into(value) {
                    match region.kind {
                        RegionKind::Loop => self.pass_operands(
                            region.head,
                            Some(self.first_registers[id]),
                            Edge::Last,
                        ),
                        _ => self.pass_operands(value, None, Edge::Last),
                    }
                }
                if region.kind != RegionKind::If {
                    self.labels.pop();
                }
                self.recent.forget_from(self.first_registers[id]);
                self.mark(Code::End, Operand::NONE);
            }
            Op::Break { region, edge } => {
                self.pass_operands(body.region(region).end, None, Edge::Numbered(edge.into()));
                let through_block = self.labels.last() != Some(&region);
                self.mark(Code::Break { through_block }, Operand::NONE);
            }
            Op::Halt => self.mark(Code::Halt, Operand::NONE),
            Op::Unreachable => self.mark(Code::Unreachable, Operand::NONE),
            _ => return self.refuse(internal!("a phi does not follow a marker")),
        }
        Operand::NONE
    }

    fn open(&mut self, id: RegionId) {
        let region = self.body.region(id);
        let case = if region.kind == RegionKind::If { self.case_of(id) } else { None };
        let carriers = Virtual::new(self.out.registers.len());
        self.first_registers[id] = carriers;
        if region.kind == RegionKind::Loop {
            Value::range(self.body.phis(region.head))
                .for_each(|phi| _ = self.register_for(phi, Role::Edge));
        }
        self.place_end_phis(id);
        let condition = match case {
            Some((_, address)) => address,
            None if region.kind == RegionKind::If => self.predicate(self.body.args(region.head)[0]),
            None => {
                let pushed = self.labels.push(id);
                self.or_refuse(pushed);
                Operand::NONE
            }
        };
        let (splits, case) = (self.divergence.splits(id), case.map(|(case, _)| case));
        let code = Code::Open { kind: region.kind, splits, case };
        if region.kind != RegionKind::Loop {
            return self.mark(code, condition);
        }
        self.pass_operands(region.head, Some(carriers), Edge::FIRST);
        // What is kept for a loop is kept through all of it.
        self.recent.forget_from(Virtual::new(0));
        self.mark(code, condition);
        self.receive_operands(region.head, carriers);
    }

    fn register_for(&mut self, phi: Value, role: Role) -> Operand {
        let ty = self.body.ty(phi);
        if !matches!(ty, Type::Bool | Type::B32 | Type::B64) && !ty.is_narrow() {
            self.refuse(unsupported!("a handle or a vector that is used after its region"));
        }
        let (file, words) = storage_of(ty);
        self.new_register(file, role, words)
    }

    /// A phi in an if's arm that only serves the if's own phi shares its register, so a ladder of ifs copies once.
    fn place_end_phis(&mut self, id: RegionId) {
        let (body, region) = (self.body, self.body.region(id));
        // None is shared into a loop, where liveness would keep it alive from the head on.
        let label = if region.kind == RegionKind::Loop { Some(&id) } else { self.labels.last() };
        let oldest = label.map_or(Virtual::new(0), |&label| self.first_registers[label]);
        for phi in Value::range(body.phis(region.end)) {
            if self.places[phi].first().is_none_or(|shared| shared < oldest) {
                self.places[phi] = self.register_for(phi, Role::Joined);
            }
            for &operand in if region.kind == RegionKind::If { body.args(phi) } else { &[] } {
                if operand > region.head && body.op(operand) == Op::Phi && self.uses[operand] == 1 {
                    self.places[operand] = self.places[phi];
                }
            }
        }
    }

    /// Serves the phis after a marker. Those of a loop's head have carriers, which follow each other.
    fn pass_operands(&mut self, marker: Value, mut carrier: Option<Virtual>, edge: Edge) {
        for phi in Value::range(self.body.phis(marker)) {
            let operand = edge.pick(self.body.args(phi));
            let (file, words) = storage_of(self.body.ty(phi));
            let place = carrier.map_or(self.places[phi], |first| Operand::of_file(file, first));
            carrier = carrier.map(|first| first.offset(words));
            for index in 0..words {
                let source = match file {
                    File::Predicates => self.predicate(operand),
                    File::Words => self.half(operand, index),
                };
                if source != place.word(index) {
                    self.copy(place.word(index), source);
                }
            }
        }
    }

    fn receive_operands(&mut self, head: Value, mut carrier: Virtual) {
        for phi in Value::range(self.body.phis(head)) {
            let result = self.register_for(phi, Role::Plain);
            for index in 0..result.words() {
                self.copy(result.word(index), Operand::of_file(result.file(), carrier));
                carrier = carrier.offset(1);
            }
            self.places[phi] = result;
        }
    }
}
