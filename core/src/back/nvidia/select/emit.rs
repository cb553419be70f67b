//! Adds instructions, and the registers that they write.

use super::Selector;
use crate::back::nvidia::machine::{Code, File, Inst, Operand, Role, padded};
use crate::chip::nvidia::{MAX_DSTS, MAX_SRCS, Op};

impl Selector<'_, '_, '_> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn append(&mut self, code: Code, dst: [Operand; MAX_DSTS], src: [Operand; MAX_SRCS]) {
        let appended = self.out.insts.push(Inst { code, dst, src });
        self.or_refuse(appended);
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn push(&mut self, code: Code, dst: &[Operand], src: &[Operand]) {
        self.append(code, padded(dst), padded(src));
    }

    pub(super) fn copy(&mut self, to: Operand, from: Operand) {
        self.push(Code::Copy, &[to], &[from]);
    }

    /// Adds an instruction of control flow.
    pub(super) fn mark(&mut self, code: Code, condition: Operand) {
        self.push(code, &[], &[condition]);
        self.block_start = self.out.insts.len();
    }

    pub(super) fn new_register(&mut self, file: File, role: Role, words: usize) -> Operand {
        let added = self.out.add_register(file, role, words);
        self.or_refuse(added)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn new_word(&mut self) -> Operand {
        let added = self.out.add_register(File::Words, Role::Plain, 1);
        self.or_refuse(added)
    }

    pub(super) fn new_vector(&mut self, words: usize) -> Operand {
        self.new_register(File::Words, Role::Plain, words)
    }

    pub(super) fn new_predicate(&mut self) -> Operand {
        self.new_register(File::Predicates, Role::Plain, 1)
    }

    /// Adds an operation whose result is a word.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn emit(&mut self, op: Op, src: &[Operand]) -> Operand {
        let [a, b, c] = padded(src);
        self.emit_word(&op, a, b, c)
    }

    #[inline(never)]
    pub(super) fn emit_word(&mut self, op: &Op, a: Operand, b: Operand, c: Operand) -> Operand {
        let has_test =
            matches!(op, Op::Lop { .. } | Op::Lop3 { .. } | Op::Pixld { .. } | Op::Shfl(_));
        let results = [self.new_word(), if has_test { Operand::TRUE } else { Operand::NONE }];
        self.append(Code::Op(*op), results, [a, b, c, Operand::NONE]);
        results[0]
    }

    /// Adds an operation whose one result is a vector.
    pub(super) fn emit_wide(&mut self, op: Op, words: usize, src: &[Operand]) -> Operand {
        let result = self.new_vector(words);
        self.push(Code::Op(op), &[result], src);
        result
    }

    /// Adds an operation whose result is a predicate.
    pub(super) fn emit_test(&mut self, op: Op, src: &[Operand; 3]) -> Operand {
        let result = self.new_predicate();
        self.push(Code::Op(op), &[result, Operand::TRUE], src);
        result
    }

    /// Adds an operation that has no result.
    pub(super) fn emit_effect(&mut self, op: Op, src: &[Operand]) -> Operand {
        self.push(Code::Op(op), &[], src);
        Operand::NONE
    }
}
