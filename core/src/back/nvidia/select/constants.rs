//! Replaces moves of neighbouring constants by one wide load.

use super::memory::size_of_words;
use super::sweep::GAP;
use crate::back::nvidia::machine::{Code, File, Function, Inst, Operand, Role, Virtual};
use crate::chip::nvidia::{ConstIndexing, Op};
use crate::error::Result;
use crate::storage::Arena;

const WORD_BYTES: u16 = 4;
const MAX_WORDS: usize = 4;
/// The later words are loaded this many instructions early at most.
const REACH: usize = 24;

/// The position of a move, and its result.
type Move = (usize, Virtual);

/// The register, bank and offset of a move from a constant bank.
#[inline]
fn moved(function: &Function, inst: &Inst) -> Option<(Virtual, u8, u16)> {
    let (bank, offset) = inst.src[0].as_constant().filter(|_| matches!(inst.code, Code::Copy))?;
    let result = inst.dst[0].first()?;
    (function.registers[result].role == Role::Plain).then_some((result, bank, offset))
}

/// Leaves gaps, and returns a position that none lies before.
pub fn merge_constant_moves(function: &mut Function, widest: u16, scratch: Arena) -> Result<usize> {
    // Empty until some register has another name.
    let mut renamed: &mut [Virtual] = &mut [];
    let mut first_load = function.insts.len();
    for index in 0..function.insts.len() {
        if !function.insts[index].src[0].is_constant() {
            continue;
        }
        let Some((start, moves)) = run_at(function, index, widest) else { continue };
        let first = moves[0].1;
        let mut vector = Operand::scalar(first).spanning(moves.len());
        if function.registers[first].span == 1 {
            if renamed.is_empty() {
                renamed = scratch.slice_with(function.registers.len(), Virtual::new)?;
            }
            vector = function.add_register(File::Words, Role::Plain, moves.len())?;
        }
        for (lane, &(position, result)) in vector.registers().zip(&moves) {
            if lane != result {
                renamed[result] = lane;
            }
            function.insts[position] = GAP;
        }
        let op = Op::Ldc { size: size_of_words(moves.len()), indexing: ConstIndexing::Offset };
        function.insts[index] = Inst::new(Code::Op(op), &[vector], &[Operand::ZERO, start]);
        first_load = first_load.min(index);
    }
    if !renamed.is_empty() {
        for inst in &mut function.insts[first_load..] {
            for source in &mut inst.src {
                if let Some(first) = source.first().filter(|&first| renamed[first] != first) {
                    *source = source.renamed(renamed[first]);
                }
            }
        }
    }
    Ok(first_load)
}

/// The widest aligned run of moves that one load can serve from `index`, and the constant that it starts at.
#[inline]
fn run_at(
    function: &Function,
    index: usize,
    widest: u16,
) -> Option<(Operand, heapless::Vec<Move, MAX_WORDS>)> {
    const LINE_BYTES: u16 = MAX_WORDS as u16 * WORD_BYTES;
    let (_, bank, offset) = moved(function, &function.insts[index])?;
    let mut line = [None; MAX_WORDS];
    for (position, inst) in (index..).zip(&function.insts[index..]).take(REACH) {
        match moved(function, inst) {
            Some((result, other_bank, other))
                if (other_bank, other / LINE_BYTES, other % WORD_BYTES)
                    == (bank, offset / LINE_BYTES, 0) =>
            {
                line[usize::from(other % LINE_BYTES / WORD_BYTES)]
                    .get_or_insert((position, result));
                if line.iter().all(Option::is_some) {
                    break;
                }
            }
            None if !inst.code.is_ordinary() => break,
            _ => {}
        }
    }

    [4, 2].into_iter().filter(|&words| words <= widest && offset % WORD_BYTES == 0).find_map(
        |words| {
            let start = offset - offset % (words * WORD_BYTES);
            let mut moves = heapless::Vec::new();
            for &found in &line[usize::from(start % LINE_BYTES / WORD_BYTES)..][..words.into()] {
                moves.push(found?).ok()?;
            }
            can_be_vector(function, &moves).then(|| (Operand::constant(bank.into(), start), moves))
        },
    )
}

/// Scalars can get a new vector. Lanes must already be one, in the right order.
fn can_be_vector(function: &Function, moves: &[Move]) -> bool {
    let (first, register) = (moves[0].1, function.registers[moves[0].1]);
    if register.span == 1 {
        return moves.iter().all(|&(_, result)| function.registers[result].span == 1);
    }
    usize::from(register.span) >= moves.len()
        && usize::from(register.lane) % moves.len() == 0
        && moves.iter().enumerate().all(|(lane, &(_, result))| result == first.offset(lane))
}
