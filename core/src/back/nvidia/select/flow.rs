//! Regions and phis.
//!
//! Each way into a phi copies its operand to a register of the phi's own, and the phi copies from
//! there. No copy can then overwrite what another still needs, and the allocator removes most of them.

use core::ops::Range;

use super::{Selector, words_of};
use crate::back::nvidia::machine::{Code, File, Operand, Role, Virtual};
use crate::error::{internal, unsupported};
use crate::ir::{Edge, Op, RegionId, RegionKind, Type, Value};

/// The phis after a marker. The registers that carry their operands follow each other.
#[derive(Clone)]
struct Phis {
    values: Range<Value>,
    first_carrier: Virtual,
}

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
                    self.pass_operands(self.end_phis(id), Edge::FIRST);
                }
                self.recent.forget_from(self.first_registers[id]);
                self.mark(Code::Else, Operand::NONE);
            }
            Op::End(id) => {
                let (kind, phis) = (body.region(id).kind, self.end_phis(id));
                if body.falls_into(value) {
                    let next =
                        if kind == RegionKind::Loop { self.head_phis(id) } else { phis.clone() };
                    self.pass_operands(next, Edge::Last);
                }
                if kind != RegionKind::If {
                    self.labels.pop();
                }
                self.recent.forget_from(self.first_registers[id]);
                self.mark(Code::End, Operand::NONE);
                self.receive_operands(phis);
            }
            Op::Break { region, edge } => {
                self.pass_operands(self.end_phis(region), Edge::Numbered(edge.into()));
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
        self.first_registers[id] = Virtual::new(self.out.registers.len());
        self.declare_carriers(region.end);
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
        let phis = self.head_phis(id);
        self.declare_carriers(region.head);
        self.pass_operands(phis.clone(), Edge::FIRST);
        // What is kept for a loop is kept through all of it.
        self.recent.forget_from(Virtual::new(0));
        self.mark(code, condition);
        self.receive_operands(phis);
    }

    fn end_phis(&self, id: RegionId) -> Phis {
        let values = self.body.phis(self.body.region(id).end);
        Phis { values, first_carrier: self.first_registers[id] }
    }

    /// A loop's. Their carriers follow those of its end.
    fn head_phis(&self, id: RegionId) -> Phis {
        let Phis { values, first_carrier } = self.end_phis(id);
        let words = Value::range(values).map(|phi| words_of(self.body.ty(phi))).sum();
        let values = self.body.phis(self.body.region(id).head);
        Phis { values, first_carrier: first_carrier.offset(words) }
    }

    fn declare_carriers(&mut self, marker: Value) {
        for phi in Value::range(self.body.phis(marker)) {
            let ty = self.body.ty(phi);
            if !matches!(ty, Type::Bool | Type::B32 | Type::B64) && !ty.is_narrow() {
                self.refuse(unsupported!("a handle or a vector that is used after its region"));
            }
            let (file, words) = storage_of(ty);
            self.new_register(file, Role::Edge, words);
        }
    }

    fn pass_operands(&mut self, Phis { values, first_carrier: mut carrier }: Phis, edge: Edge) {
        for phi in Value::range(values) {
            let operand = edge.pick(self.body.args(phi));
            let (file, words) = storage_of(self.body.ty(phi));
            for index in 0..words {
                let source = match file {
                    File::Predicates => self.predicate(operand),
                    File::Words => self.half(operand, index),
                };
                self.copy(Operand::of_file(file, carrier), source);
                carrier = carrier.offset(1);
            }
        }
    }

    fn receive_operands(&mut self, Phis { values, first_carrier: mut carrier }: Phis) {
        for phi in Value::range(values) {
            let (file, words) = storage_of(self.body.ty(phi));
            let result = self.new_register(file, Role::Plain, words);
            for index in 0..words {
                self.copy(result.word(index), Operand::of_file(file, carrier));
                carrier = carrier.offset(1);
            }
            self.places[phi] = result;
        }
    }
}
