//! Replaces moves of neighbouring constants by one wide load.

use super::memory::size_of_words;
use crate::back::nvidia::machine::{Code, File, Function, Inst, Place, Role, Source, Virtual};
use crate::chip::capabilities::nvidia::Chip;
use crate::chip::nvidia::{ConstIndexing, Op};
use crate::error::Result;
use crate::storage::{Arena, BitSet};

const WORD_BYTES: u16 = 4;
const MAX_WORDS: usize = 4;
/// The later words are loaded this many instructions early at most.
const REACH: usize = 24;

/// The register, bank and offset of a move from a constant bank.
fn moved(function: &Function, inst: &Inst) -> Option<(Virtual, u8, u16)> {
    let (Code::Copy, Place::Const { bank, offset }) = (inst.code, inst.src[0].place) else {
        return None;
    };
    inst.dst[0]
        .first()
        .filter(|&result| function.registers[result].role == Role::Plain)
        .map(|result| (result, bank, offset))
}

pub fn merge_constant_moves(function: &mut Function, chip: &Chip, scratch: Arena) -> Result<()> {
    if function.insts.iter().filter_map(|inst| moved(function, inst)).nth(1).is_none() {
        return Ok(());
    }
    let widths: &[usize] = if chip.four_word_constants { &[4, 2] } else { &[2] };
    let renamed = scratch.slice_with(function.registers.len(), Virtual::new)?;
    let mut merged = BitSet::new(scratch, function.insts.len())?;
    for index in 0..function.insts.len() {
        for source in &mut function.insts[index].src {
            if let Place::Virtual { first, .. } = &mut source.place {
                *first = renamed[*first];
            }
        }
        let Some((_, bank, offset)) =
            moved(function, &function.insts[index]).filter(|_| !merged.contains(index))
        else {
            continue;
        };
        for &words in widths {
            let start = offset - offset % (words as u16 * WORD_BYTES);
            let Some(moves) = neighbours(function, &merged, index, bank, start, words) else {
                continue;
            };
            let Some(vector) = vector_for(function, &moves)? else { continue };
            for (lane, &(position, result)) in vector.registers().zip(&moves) {
                renamed[result] = lane;
                if position != index {
                    merged.insert(position);
                }
            }
            let op = Op::Ldc { size: size_of_words(words), indexing: ConstIndexing::Offset };
            function.insts[index] = Inst::new(
                Code::Op(op),
                &[vector],
                &[Source::ZERO, Place::Const { bank, offset: start }.into()],
            );
            break;
        }
    }
    let mut indices = 0..;
    function.insts.retain(|_| indices.next().is_some_and(|index| !merged.contains(index)));
    Ok(())
}

type Moves = heapless::Vec<(usize, Virtual), MAX_WORDS>;

/// The position and the result of a move of each word from `start`, if all follow soon.
fn neighbours(
    function: &Function,
    merged: &BitSet,
    from: usize,
    bank: u8,
    start: u16,
    words: usize,
) -> Option<Moves> {
    let nearby = (from..)
        .zip(&function.insts[from..])
        .take(REACH)
        .take_while(|(_, inst)| inst.code.is_ordinary());
    let find = |word: usize| {
        nearby.clone().find_map(|(position, inst)| {
            let (result, other_bank, offset) = moved(function, inst)?;
            (other_bank == bank
                && offset == start + word as u16 * WORD_BYTES
                && !merged.contains(position))
            .then_some((position, result))
        })
    };
    (0..words).map(find).collect()
}

/// Scalars get a new vector. Lanes must already be one, in the right order.
fn vector_for(function: &mut Function, moves: &Moves) -> Result<Option<Place>> {
    if moves.iter().all(|&(_, result)| function.registers[result].span == 1) {
        return Ok(Some(function.add_register(File::Words, Role::Plain, moves.len())?));
    }
    let (first, register) = (moves[0].1, function.registers[moves[0].1]);
    let is_vector = usize::from(register.span) >= moves.len()
        && usize::from(register.lane) % moves.len() == 0
        && moves.iter().enumerate().all(|(lane, &(_, result))| result == first.offset(lane));
    Ok(is_vector.then_some(Place::vector(first, moves.len())))
}
