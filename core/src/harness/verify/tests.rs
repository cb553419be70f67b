//! Each back end shows its allocation to the checker, and a fault ends the verification.

use core::fmt::{self, Display};

use super::{Failure, observe};
use crate::chip::Target;
use crate::options::{Language, Options};
use crate::pass::dataflow::{Dataflow, Event};
use crate::pass::{Form, Machine, Pass};
use crate::{compile, front};

const SHADER: &str = "warpsmith-ir 1
    .stage vertex
    %a = input(location0.x) 0
    %b = input(location1.x) 0
    %c = fmin %a, %b
    %d = fexp2 %c
    output(position.x) %d";

/// A function in which something overwrites each result at once.
struct Overwritten<'f>(&'f dyn Dataflow);

impl Display for Overwritten<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("overwritten")
    }
}

impl Machine for Overwritten<'_> {
    fn dataflow(&self) -> Option<&dyn Dataflow> {
        Some(self)
    }
}

impl Dataflow for Overwritten<'_> {
    fn is_original(&self) -> bool {
        self.0.is_original()
    }

    fn describe(&self, tell: &mut dyn FnMut(Event<'_>)) {
        self.0.describe(&mut |event| {
            tell(event);
            if let Event::Compute { writes, .. } = event {
                writes.iter().for_each(|&place| tell(Event::Clobber(place)));
            }
        });
    }
}

fn compile_with_fault(target: Target, faulty: Option<Pass>) -> Result<(), Failure> {
    let options = &Options { language: Language::Ir, ..Options::new(target) };
    observe(&mut |_, _| Ok(()), |memory, observer| {
        let spoil = &mut |pass, form: Form<'_, '_>| match form {
            Form::Machine(machine, part) if Some(pass) == faulty => {
                observer(pass, Form::Machine(&Overwritten(machine.dataflow().unwrap()), part))
            }
            _ => observer(pass, form),
        };
        let context = &mut compile::start(options, memory)?;
        context.observer = Some(spoil);
        compile::translate(front::read(SHADER.as_bytes(), context)?, context).map(drop)
    })
}

#[test]
fn a_misplaced_value_is_blamed_on_its_step() {
    for name in ["sm20", "sm30", "sm53", "r700", "cayman"] {
        let target = Target::from_name(name).unwrap();
        assert_eq!(compile_with_fault(target, None), Ok(()));
        let failure = compile_with_fault(target, Some(Pass::Allocate));
        let is_blamed = matches!(failure, Err(Failure::Allocation { pass: Pass::Allocate, .. }));
        assert!(is_blamed, "{name}: {failure:?}");
    }
}
