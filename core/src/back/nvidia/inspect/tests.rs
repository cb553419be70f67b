//! The checker sees what the allocator has really assigned.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use core::mem::MaybeUninit;

use super::View;
use crate::back::nvidia::allocate::{Constraints, allocate};
use crate::back::nvidia::machine::{Code, Expected, File, Function, Inst, Operand, Role};
use crate::back::nvidia::operations::test_integer;
use crate::back::nvidia::select::{Entry, select};
use crate::chip::Target;
use crate::chip::capabilities::nvidia::Chip;
use crate::chip::nvidia::{IntCompare, Op, Reg};
use crate::harness::allocation::{Checker, Fault};
use crate::options::{Language, Options};
use crate::pass::Machine;
use crate::storage::Storage;
use crate::{compile, front};

const TARGET: Target = Target::GM20B;

fn check(checker: &mut Checker, view: View<'_>) -> Result<(), Fault> {
    checker.check(view.dataflow().unwrap())
}

/// Allocates a vertex shader, which must be proved, and checks it again after a change.
fn check_changed(body: &str, schedules: bool, change: impl Fn(&mut Function)) -> Result<(), Fault> {
    let options = Options { language: Language::Ir, ..Options::new(TARGET) };
    let (mut memory, chip) = (Box::new_uninit_slice(1 << 20), &Chip::of(TARGET.isa));
    let context = &mut compile::start(&options, &mut memory).unwrap();
    let text = format!("warpsmith-ir 1\n.stage vertex\n{body}");
    let mut shader = front::read(text.as_bytes(), context).unwrap();
    let (entry, arena) = (Entry::Shader { jump_tables: true }, context.storage.arena());
    let mut function = select(&mut shader, options.abi, chip, entry, 0, arena, arena).unwrap();
    let checker = &mut Checker::default();
    check(checker, View::selected(&function)).unwrap();

    let constraints =
        Constraints { registers: 32, free_registers: 32, clobbers: Default::default(), schedules };
    allocate(&mut function, &constraints, context).unwrap();
    assert_eq!(check(checker, View::allocated(&function, chip, &[])), Ok(()));

    change(&mut function);
    check(checker, View::allocated(&function, chip, &[]))
}

/// The second result of the instructions that `picks` gets the register of the first.
fn with_shared_home(body: &str, picks: impl Fn(Code) -> bool) -> Result<(), Fault> {
    check_changed(body, false, |function| {
        let mut picked = function.insts.iter().filter(|inst| picks(inst.code));
        let [first, second] = [(); 2].map(|()| picked.next().unwrap().dst[0].first().unwrap());
        function.registers[second].home = function.registers[first].home;
    })
}

#[test]
fn two_live_values_in_one_register_are_a_fault() {
    let body = "%a = input(location0.x) 0
        %b = input(location1.x) 0
        %c = fmul %a, %b
        output(position.x) %c";
    let fault = with_shared_home(body, |code| matches!(code, Code::Op(Op::Ald(_))));
    assert!(matches!(fault, Err(Fault::WrongValue { .. })), "{fault:?}");
}

#[test]
fn a_spilled_predicate_is_followed_through_its_word() {
    let test =
        |n| format!("%in{n} = input(location{n}.x) 0\n%p{n} = icmp(ne, unsigned) %in{n}, 0\n");
    let branch = |n| format!("if %p{n}\noutput(location{n}.x) 1.0\nend\n");
    let body: String = (0..12).map(test).chain((0..12).chain(0..12).map(branch)).collect();
    let fault = with_shared_home(&body, |code| code == Code::PredicateToWord);
    assert!(matches!(fault, Err(Fault::WrongValue { .. })), "{fault:?}");
}

/// `word = ..; test = word != 0; flag = test ? 1 : 0; give word`, with the word in R0.
fn with_flag_in(home: u8) -> Result<(), Fault> {
    let mut memory = [MaybeUninit::uninit(); 4096];
    let storage = Storage::new(&mut memory).unwrap();
    let mut function =
        Function::new(storage.arena(), Expected { insts: 4, registers: 4, immediates: 0 }).unwrap();
    let [word, test, flag] = [File::Words, File::Predicates, File::Words]
        .map(|file| function.add_register(file, Role::Plain, 1).unwrap());
    let compare = Code::Op(test_integer(IntCompare::Ne));
    let choices = [Operand::ZERO, Operand::imm(1), test.inverted()];
    let insts = [
        Inst::new(Code::Take(Reg(0)), &[word], &[]),
        Inst::new(compare, &[test, Operand::TRUE], &[word, Operand::ZERO, Operand::TRUE]),
        Inst::new(Code::Op(Op::Sel), &[flag], &choices),
        Inst::new(Code::Give(Reg(0)), &[], &[word]),
    ];
    function.insts.extend_from_slice(&insts).unwrap();
    let checker = &mut Checker::default();
    check(checker, View::selected(&function)).unwrap();
    function.registers[flag.first().unwrap()].home = home;
    check(checker, View::allocated(&function, &Chip::of(TARGET.isa), &[]))
}

#[test]
fn a_word_does_not_survive_the_way_through_a_predicate() {
    assert_eq!(with_flag_in(1), Ok(()));
    assert!(matches!(with_flag_in(0), Err(Fault::WrongValue { .. })));
}

/// The copy out of the phi's register must stay above the copy into it, though nothing joins the two.
#[test]
fn a_loop_of_one_block_reads_its_phi_before_it_writes_it() {
    let body = "%a = input(location0.x) 0
        loop $always
        %b = phi %a, 0
        output(position.x) %b
        end
        unreachable";
    assert_eq!(check_changed(body, true, |_| {}), Ok(()));
}
