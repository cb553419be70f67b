//! A first look at the whole module: where its blocks are, how large the tables must be, and which of the
//! functions' variables can be *held*.
//!
//! Most variables are stored to whole and in one block only, and loaded before that block's construct ends.
//! Each load then gives the value that was last stored, so the builder need not hear of them. The survey
//! marks all the others. That is only a guess: the reading checks it, and starts again if it was wrong.
//!
//! It also marks the variables that an index chooses a part of at run time. No other needs to be in memory.

use super::constructs::{Block, BlockId};
use super::dominance::Node;
use super::ids::{DEFINED_TWICE, Definition, Entry, Mark, Marks, PAST_BOUND};
use super::numbers::{glsl, op};
use super::types::FIXED_TYPES;
use super::words::{CUT_SHORT, HEADER_WORDS, MISSING, Words};
use crate::error::{Result, require};
use crate::front::shared::Sizes;
use crate::storage::{Arena, List};

/// Roughly how many of each thing the reading will have.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub sizes: Sizes,
    pub globals: usize,
    pub notes: usize,
}

pub struct Survey<'f> {
    pub ids: &'f mut [Entry],
    pub marks: Marks<'f>,
    /// Each function has one for its parameters, before those with labels.
    pub blocks: List<'f, Block>,
    pub counts: Counts,
}

impl<'f> Survey<'f> {
    #[inline(never)]
    pub fn of(module: Words, bound: u32, arena: Arena<'f>) -> Result<Self> {
        let mut survey = Self {
            ids: arena.slice(bound as usize, Entry::UNDEFINED)?,
            marks: Marks(arena.slice(bound as usize, 0)?),
            blocks: List::new(arena),
            counts: Counts::default(),
        };
        let functions = survey.count_declarations(module)?;
        survey.look_at_functions(module, functions)?;
        survey.blocks.set_capacity(0)?;
        Ok(survey)
    }

    /// Gives the word of the first function.
    fn count_declarations(&mut self, module: Words) -> Result<u32> {
        // Counting every kind alike takes no branch that is hard to predict.
        let mut of_kind = [0; op::MemberDecorate as usize + 2];
        let mut at = HEADER_WORDS;
        loop {
            let (opcode, operands) = module.instruction(at).ok_or_else(|| module.fault(at))?;
            match opcode {
                op::Function => break,
                op::TypeStruct => self.counts.sizes.members += operands.len() as usize,
                op::Constant => self.note(operands.or_zero(1), Definition::Constant),
                _ => {}
            }
            of_kind[(opcode as usize).min(of_kind.len() - 1)] += 1;
            at += 1 + operands.len();
        }
        let (count, counts) = (|opcode: u32| of_kind[opcode as usize], &mut self.counts);
        counts.sizes.types = FIXED_TYPES + (op::TypeBool..op::TypeOpaque).map(count).sum::<usize>();
        counts.globals = count(op::Variable);
        counts.sizes.results = count(op::Constant) + count(op::ConstantComposite);
        let names = counts.globals + counts.sizes.members;
        counts.notes = names + count(op::Decorate) + count(op::MemberDecorate);
        Ok(at)
    }

    fn look_at_functions(&mut self, module: Words, mut at: u32) -> Result<()> {
        let (mut function, mut block) = (BlockId::new(0), BlockId::new(0));
        let (mut is_open, mut has_returned, mut last_call, mut longest) = (false, false, 0, 0);
        // The id of the block at which the innermost construct ends, or 0.
        let mut merge = 0;
        while at < module.len() {
            let (opcode, operands) = module.instruction(at).ok_or_else(|| module.fault(at))?;
            let (end, word) = (at + 1 + operands.len(), |index| operands.or_zero(index));
            match opcode {
                op::Function | op::Label => {
                    block = BlockId::new(self.blocks.len());
                    let (id, definition) = if opcode == op::Label {
                        self.blocks[function].returns_early = has_returned;
                        if let &Definition::Merge { outer } = self.finding(word(0)) {
                            merge = outer;
                        }
                        (operands.optional(0), Definition::Block(block))
                    } else {
                        (function, is_open, has_returned, merge) = (block, true, false, 0);
                        (operands.optional(1), Definition::Function(block))
                    };
                    let id =
                        self.define(id, definition).map_err(|failure| failure.at(at as usize))?;
                    self.blocks.push(Block::new(id, end, merge))?;
                }
                op::FunctionEnd => {
                    (is_open, longest) = (false, longest.max(at - self.blocks[function].start))
                }
                op::Return | op::ReturnValue => has_returned = true,
                op::Phi => self.blocks[block].has_phis = true,
                op::SelectionMerge | op::LoopMerge => {
                    if opcode == op::LoopMerge {
                        self.blocks[block].loop_merge = at;
                    }
                    self.note(word(0), Definition::Merge { outer: merge });
                    merge = word(0);
                }
                op::Variable if operands.len() <= 3 => self.note(word(1), Definition::Unwritten),
                op::Variable | op::FunctionParameter => {
                    self.note(word(1), Definition::Local(block))
                }
                op::Load => self.read(word(2)),
                op::Store => self.write(word(0), block),
                op::AccessChain | op::InBoundsAccessChain => self.chain(operands),
                op::CopyMemory => (0..2).for_each(|index| self.vary(word(index))),
                op::CopyObject => self.expose(word(2)),
                op::ExtInst if matches!(word(3), glsl::Modf | glsl::Frexp) => self.vary(word(5)),
                op::FunctionCall => {
                    for argument in operands.after(3).iter() {
                        self.read(argument);
                        // A parameter that is passed on is not followed any further.
                        if matches!(*self.finding(self.root(argument)), Definition::Local(it) if it == function)
                        {
                            self.expose(argument);
                        }
                    }
                    self.note(word(1), Definition::Call { earlier: last_call });
                    last_call = at;
                }
                _ => {}
            }
            at = end;
        }
        require(!is_open, CUT_SHORT.at(at as usize))?;
        // The longest function has usually been given most of the work, and often calls the others.
        self.counts.sizes.results += self.ids.len().min(longest as usize / 4);
        while let Some((_, operands)) = module.instruction(last_call).filter(|_| last_call != 0) {
            self.pass_arguments(module, operands);
            last_call = match *self.finding(operands.or_zero(1)) {
                Definition::Call { earlier } if earlier < last_call => earlier,
                _ => 0,
            };
        }
        Ok(())
    }

    fn define(&mut self, id: Option<u32>, definition: Definition) -> Result<u32> {
        let id = id.ok_or(MISSING)?;
        let entry = self.ids.get_mut(id as usize).ok_or(PAST_BOUND)?;
        require(entry.node == Node::NOWHERE, DEFINED_TWICE)?;
        *entry = Entry { definition, node: Node::ROOT };
        Ok(id)
    }

    #[inline]
    fn note(&mut self, id: u32, finding: Definition) {
        if let Some(Entry { definition, node: Node::NOWHERE }) = self.ids.get_mut(id as usize) {
            *definition = finding;
        }
    }

    #[inline]
    fn finding(&self, id: u32) -> &Definition {
        &self.ids.get(id as usize).unwrap_or(&Entry::UNDEFINED).definition
    }

    /// The variable or the parameter that a pointer leads into.
    #[inline]
    fn root(&self, pointer: u32) -> u32 {
        if let &Definition::PartOf(root) = self.finding(pointer) { root } else { pointer }
    }

    fn vary(&mut self, pointer: u32) {
        self.marks.set(self.root(pointer), Mark::Varies);
    }

    /// Assumes the worst of a variable.
    fn expose(&mut self, pointer: u32) {
        self.vary(pointer);
        self.marks.set(self.root(pointer), Mark::Indexed);
    }

    #[inline]
    fn read(&mut self, pointer: u32) {
        let varies = match *self.finding(pointer) {
            Definition::Unwritten => true,
            Definition::Local(block) => {
                matches!(self.finding(self.blocks[block].merge), Definition::Block(_))
            }
            _ => false,
        };
        if varies {
            self.marks.set(pointer, Mark::Varies);
        }
    }

    #[inline]
    fn write(&mut self, pointer: u32, block: BlockId) {
        match *self.finding(pointer) {
            Definition::Unwritten => self.note(pointer, Definition::Local(block)),
            Definition::Local(earlier) if earlier == block => {}
            _ => self.vary(pointer),
        }
    }

    fn chain(&mut self, operands: Words) {
        let base = operands.or_zero(2);
        self.read(base);
        let is_constant = |id| matches!(self.finding(id), Definition::Constant);
        let root = self.root(base);
        if !operands.after(3).iter().all(is_constant) {
            self.expose(root);
        } else if root != base {
            self.vary(root);
        }
        self.note(operands.or_zero(1), Definition::PartOf(root));
    }

    /// What a function does to its parameters it does to its arguments.
    fn pass_arguments(&mut self, module: Words, operands: Words) -> Option<()> {
        let &Definition::Function(head) = self.finding(operands.or_zero(2)) else { return None };
        let mut at = self.blocks[head].start;
        for argument in operands.after(3).iter() {
            let (opcode, parameter) = module.instruction(at)?;
            at += 1 + parameter.len();
            let parameter = parameter.or_zero(1);
            if opcode != op::FunctionParameter || self.marks.has(parameter, Mark::Indexed) {
                self.expose(argument);
            } else if self.marks.has(parameter, Mark::Varies) {
                self.vary(argument);
            }
        }
        None
    }
}
