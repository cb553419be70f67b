//! The checker sees what the allocator has really assigned.

use alloc::boxed::Box;

use super::View;
use crate::back::terascale::conventions::REGISTERS;
use crate::back::terascale::schedule::{Pressure, schedule};
use crate::back::terascale::select::{Part, select};
use crate::back::terascale::{allocate, chip_of, prune};
use crate::chip::Abi;
use crate::chip::Target;
use crate::chip::terascale::Channel;
use crate::harness::allocation::{Checker, Fault};
use crate::options::{Language, Options};
use crate::pass::Machine;
use crate::{compile, front};

/// The input is still needed when the power has been made.
const SHADER: &str = "warpsmith-ir 1
    .stage vertex
    %a = input(location0.x) 0
    %power = fexp2 %a
    %root = fsqrt %power
    %sum = fadd %root, %a
    %product = fmul %sum, %power
    output(position.x) %product";

#[test]
fn two_live_values_in_one_channel_are_a_fault() {
    let target = Target::from_name("r700").unwrap();
    let options = Options { language: Language::Ir, ..Options::new(target) };
    let (mut memory, chip) =
        (Box::new_uninit_slice(1 << 20), &chip_of(target, &Abi::GENERIC).unwrap());
    let context = &mut compile::start(&options, &mut memory).unwrap();
    let mut shader = front::read(SHADER.as_bytes(), context).unwrap();
    (context.back_end.lower)(&mut shader, context).unwrap();
    let arena = context.storage.arena();
    let mut function = select(&shader, Part::Main, &options, chip, 0, arena).unwrap();
    prune::remove_dead_nodes(&mut function);
    allocate::form_vectors(&mut function);
    prune::compact(&mut function);
    // Every value is in x, so that one wrong register is enough.
    function.vars.iter_mut().for_each(|var| _ = var.channel.get_or_insert(Channel::X));
    let pressure = Pressure { comfortable: 32, reach: 16, window: 256, slides: true };
    let steps = &schedule(&mut function, chip, pressure, arena).unwrap().steps[..];

    let mut checker = Checker::default();
    let mut check = |view: View<'_>| checker.check(view.dataflow().unwrap());
    check(View::scheduled(&function, steps)).unwrap();
    allocate::assign(&mut function, steps, chip, REGISTERS, arena).unwrap().unwrap();
    assert_eq!(check(View::allocated(&function, steps)), Ok(()));

    let first = function.nodes.iter().find(|node| node.compute().is_some()).unwrap();
    let row = function.row(first);
    let (input, power) = row.sources[0].var().zip(row.result.var()).unwrap();
    assert_eq!(function.vars[power].channel, function.vars[input].channel);
    function.vars[power].register = function.vars[input].register;
    let fault = check(View::allocated(&function, steps));
    assert!(matches!(fault, Err(Fault::WrongValue { .. })), "{fault:?}");
}
