//! The legality rules of TeraScale programs. `docs/terascale-listings.md` names them.

mod cemu;
mod clause;
mod fetch;
mod flow;
mod group;
mod ports;
mod transfers;

use super::super::{Finding, Limits};
use super::chip::Chip;
use super::code::{Code, Flaw, Unreadable, clause_extent};
use crate::chip::terascale::{AluExtension, Cf, Register};

struct Checker<'a> {
    code: Code<'a>,
    chip: Chip,
    limits: Limits,
    control_end: u32,
    /// The instruction that findings are about.
    address: u32,
    report: &'a mut dyn FnMut(Finding),
}

/// Control flow nests, so one pass in program order covers every path.
pub fn check<'a>(code: Code<'a>, limits: Limits, report: &'a mut dyn FnMut(Finding)) {
    let control_end = code.control_end();
    let mut checker = Checker { code, chip: code.chip, limits, control_end, address: 0, report };
    let mut nesting = flow::Nesting::default();
    let mut transfers = transfers::Transfers::default();
    let mut extension: Option<AluExtension> = None;
    for address in 0..control_end {
        checker.address = address;
        let Some(cf) = checker.readable(code.cf(address)) else { continue };
        let prefix = extension.take();
        let takes_prefix = prefix.is_none() || matches!(cf, Cf::Alu(_));
        checker.require(takes_prefix, "kcache", "no ALU clause follows ALU_EXTENDED");
        nesting.visit(&mut checker, &cf);
        transfers.visit(&mut checker, &cf, nesting.depth() > 0);
        let is_placed = clause_extent(&cf).is_none_or(|clause| clause.start >= control_end);
        checker.require(is_placed, "layout", "the clause lies among the control flow");
        match cf {
            Cf::AluExtended(prefix) => extension = Some(prefix),
            Cf::Alu(clause) if is_placed => checker.alu_clause(&clause, prefix),
            Cf::Fetch(clause) if is_placed => checker.fetch_clause(&clause, &mut transfers),
            _ => {}
        }
    }
    checker.address = control_end.saturating_sub(1);
    nesting.finish(&mut checker);
    transfers.finish(&mut checker);
    if limits.emulators && code.chip.gx2 {
        cemu::check(code, limits, checker.report);
    }
}

impl Checker<'_> {
    fn require(&mut self, holds: bool, rule: &'static str, message: &'static str) {
        if !holds {
            self.conflict(None, rule, message);
        }
    }

    fn conflict(&mut self, cause: Option<u32>, rule: &'static str, message: &'static str) {
        let [address, cause] = [Some(self.address), cause].map(|at| Some(at?.saturating_mul(8)));
        (self.report)(Finding {
            address: address.unwrap_or(0),
            rule,
            message,
            cause,
            is_note: false,
        });
    }

    fn readable<T>(&mut self, read: Result<T, Unreadable>) -> Option<T> {
        read.inspect_err(|&Unreadable { address, why }| {
            let rule = match why {
                Flaw::Undecodable => "undecodable",
                Flaw::TooManySlots => "slot",
                Flaw::PastTheEnd | Flaw::SplitGroup => "layout",
            };
            self.address = address;
            self.require(false, rule, why.text());
        })
        .ok()
    }

    /// `count` registers from `first` on, outside an ALU clause or through an index.
    fn require_declared(&mut self, first: Register, count: u8) {
        let end = u32::from(first.number) + u32::from(count);
        let usable = if self.chip.is_clause_temporary(124) { 124 } else { 128 };
        let declared = self.limits.registers.map_or(usable, |declared| declared.min(usable));
        self.require(end <= declared, "register-count", "the register is past the declared count");
    }
}
