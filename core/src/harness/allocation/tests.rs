//! Right and wrong assignments of small functions.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::Checker;
use crate::pass::dataflow::{Dataflow, Effect, Event, Flow, Place};

/// Statements such as `R0 = add R1 R2`, between semicolons. `&` joins those that happen at once.
struct Text<'t>(&'t str, bool);

fn place(name: &str) -> Place {
    let number: u8 = name[1..].parse().unwrap();
    match &name[..1] {
        "v" => Place::Virtual(number.into()),
        "s" => Place::Slot(number.into()),
        "#" => Place::Constant(number.into()),
        _ => Place::Register(number),
    }
}

impl Dataflow for Text<'_> {
    fn is_original(&self) -> bool {
        self.1
    }

    fn describe(&self, tell: &mut dyn FnMut(Event<'_>)) {
        for group in self.0.split(';') {
            for statement in group.split('&') {
                let (results, rest) = statement.split_once('=').unwrap_or(("", statement));
                let mut words = rest.split_whitespace();
                let name = &words.next().unwrap();
                let reads: &Vec<_> = &words.map(place).collect();
                let writes: &Vec<_> = &results.split_whitespace().map(place).collect();
                tell(match (*name, &reads[..]) {
                    ("if", _) => Event::Flow(Flow::If),
                    ("else", _) => Event::Flow(Flow::Else),
                    ("block", _) => Event::Flow(Flow::Block),
                    ("loop", _) => Event::Flow(Flow::Loop),
                    ("end", _) => Event::Flow(Flow::End),
                    ("break", _) => Event::Flow(Flow::Break(0)),
                    ("break2", _) => Event::Flow(Flow::Break(1)),
                    ("copy", &[from]) => Event::Copy { to: writes[0], from },
                    ("clobber", &[place]) => Event::Clobber(place),
                    ("pair", &[Place::Register(register)]) => {
                        Event::Aligned { register, alignment: 2 }
                    }
                    ("load", _) => Event::Compute { name, effect: Effect::Observes, reads, writes },
                    ("store", _) => Event::Compute { name, effect: Effect::Acts, reads, writes },
                    _ => Event::Compute { name, effect: Effect::Pure, reads, writes },
                });
            }
            tell(Event::Land);
        }
    }
}

fn fault(original: &str, allocated: &str) -> Option<String> {
    let mut checker = Checker::default();
    checker.check(&Text(original, true)).unwrap();
    checker.check(&Text(allocated, false)).err().map(|fault| fault.to_string())
}

/// `right` is proved, and each of the edits makes it wrong.
#[track_caller]
fn proves_only(original: &str, right: &str, edits: &[(&str, &str)]) {
    assert_eq!(fault(original, right), None);
    for (from, to) in edits {
        assert!(fault(original, &right.replace(from, to)).is_some(), "`{from}` as `{to}`");
    }
}

#[test]
fn a_fault_names_the_operation_and_both_places() {
    assert_eq!(
        fault("v0 = a; v1 = b; store v0 v1", "R0 = a; R0 = b; store R0 R0").unwrap(),
        "`store` reads R0, which may not hold the value of v0"
    );
}

#[test]
fn operations_may_move_but_not_vanish_or_pass_a_store() {
    proves_only(
        "v0 = a; v1 = load; store v0; v2 = load; store v1 v2",
        "R1 = load; R0 = a; store R0; R0 = load; store R1 R0",
        &[
            ("R1 R0", "R0 R1"),
            ("; store R1 R0", ""),
            ("store R0; R0 = load", "R2 = load; store R0; R0 = copy R2"),
        ],
    );
}

#[test]
fn spills_and_constants_are_followed() {
    proves_only(
        "v0 = a; v1 = b; v2 = copy #7; if; store v0 v1 v2; end",
        "R0 = a; s0 = copy R0; R0 = b; s1 = copy R0; if; R1 = copy s0; R2 = copy #7; store R1 R0 R2; end",
        &[("s1 =", "s0 ="), ("copy s0", "copy s1"), ("s0 = copy R0;", ""), ("#7", "#8")],
    );
}

#[test]
fn clobbers_groups_and_alignment_count() {
    proves_only(
        "v0 = a; v1 = b; store v1 v0",
        "R2 = a; R3 = b; clobber R0; R2 = copy R3 & R3 = copy R2; pair R2; store R2 R3",
        &[("clobber R0", "clobber R2"), ("&", ";"), ("pair R2", "pair R3")],
    );
}

#[test]
fn a_value_must_arrive_on_every_path() {
    proves_only(
        "v0 = a; if; v1 = b; v2 = copy v1; else; v2 = copy v0; end; store v2 v0",
        "R0 = a; if; R1 = b; else; R1 = copy R0; end; store R1 R0",
        &[("R1 = copy R0;", ""), ("R1 = b", "R0 = b; R1 = copy R0"), ("else;", "")],
    );
    proves_only(
        "v0 = a; loop; block; v1 = b; if; break2; end; end; v0 = c; end; store v0",
        "R0 = a; loop; block; R1 = b; if; break2; end; end; R0 = c; end; store R0",
        &[("R1 = b", "R0 = b")],
    );
}

#[test]
fn a_value_must_survive_the_back_edge() {
    proves_only(
        "v0 = a; loop; store v0; v1 = b; store v1; end",
        "R0 = a; loop; store R0; R1 = b; store R1; end",
        &[("R1", "R0")],
    );
}

#[test]
fn a_fault_that_takes_several_rounds_to_arrive_is_found() {
    proves_only(
        "v0 = a; v1 = copy v0; v2 = copy v0; loop; store v0; v0 = copy v1; v1 = copy v2; v2 = f v2; end",
        "R0 = a; R1 = copy R0; R2 = copy R0; loop; store R0; R0 = copy R1; R1 = copy R2; R2 = f R2; end",
        &[
            ("R1 = copy R2;", ""),
            ("R0 = copy R1", "R0 = copy R2"),
            ("R1 = copy R2; R2 = f R2", "R2 = f R2; R1 = copy R2"),
        ],
    );
}
