//! Instructions and their operands, as runs of 32-bit tokens. A position is an offset in the input.

use bitfield::bitfield;

use super::container::Chunk;
use super::opcodes::{File, Opcode, TILED_OPCODES};
use crate::error::{Failure, Result, at_most, malformed, require, unsupported};
use crate::interface::Stage;

/// How deep an index may lie in indices, as the register in `cb0[x0[r0.x].x]` does.
const MAX_INDEX_DEPTH: u32 = 2;
const MOST_OPERANDS: usize = 6;
/// The kind of an extended token that has an instruction's texel offsets, or an operand's modifiers.
const MODIFIERS: u32 = 1;

bitfield! {
    struct Version(u32);
    model, _: 7, 0;
    stage, _: 31, 16;
}

bitfield! {
    /// An instruction's first token. What its middle bits mean depends on the opcode.
    #[derive(Clone, Copy)]
    pub struct Head(u32);
    opcode, _: 10, 0;
    length, _: 30, 24;
    is_extended, _: 31;

    pub saturates, _: 13;
    pub tests_nonzero, _: 18;
    pub precise_channels, _: 22, 19;
    pub size_format, _: 12, 11;
    pub counts_as_integer, _: 11;

    pub waits_for_group, _: 11;
    pub orders_shared, _: 12;
    pub orders_in_group, _: 13;
    pub orders_globally, _: 14;

    /// The number in a declaration that has one.
    pub choice, _: 16, 11;
    pub dimension, _: 15, 11;
    pub is_coherent, _: 16;
    pub is_rasterizer_ordered, _: 17;
    pub allows_refactoring, _: 11;
    pub forces_early_tests, _: 13;
    pub data_class, _: 31, 11;
}

bitfield! {
    struct Extension(u32);
    kind, _: 5, 0;
    is_extended, _: 31;
    negates, _: 6;
    takes_magnitude, _: 7;
    i8, texel_offset, _: 12, 9, 3;
}

bitfield! {
    struct OperandHead(u32);
    size, _: 1, 0;
    selection, _: 3, 2;
    u8, mask, _: 7, 4;
    u8, channel, _: 5, 4, 4;
    file, _: 19, 12;
    dimensions, _: 21, 20;
    index_form, _: 24, 22, 2;
    is_extended, _: 31;
}

/// The tokens from some position on.
#[derive(Clone, Copy)]
pub struct Tokens<'i>(Chunk<'i>);

#[derive(Clone, Copy, Default)]
pub struct Index {
    pub base: u32,
    /// The position of the operand that is added.
    pub relative: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct Operand {
    pub place: usize,
    pub file: File,
    pub mask: u8,
    pub swizzle: [u8; 4],
    pub negate: bool,
    pub absolute: bool,
    /// The register's number, or an element's in its array, buffer or vertex.
    pub index: Index,
    /// That array, buffer or vertex.
    pub outer: Option<Index>,
    pub immediate: [u32; 4],
}

/// An instruction whose operands are yet to be read.
#[derive(Clone, Copy)]
pub struct Instruction<'i> {
    pub place: usize,
    pub opcode: Opcode,
    pub head: Head,
    pub texel_offsets: [i8; 3],
    pub rest: Tokens<'i>,
}

pub fn wrong_count() -> Failure {
    malformed!("the number of operands is wrong")
}

impl<'i> Tokens<'i> {
    /// The stage and the instructions of a code chunk.
    pub fn program(code: Chunk<'i>) -> Result<(Stage, Self)> {
        use Stage::{Compute, Fragment, Geometry, TessControl, TessEvaluation, Vertex};
        let [version, length] = code.words(0)?;
        let version = Version(version);
        if !matches!(version.model(), 0x40 | 0x41 | 0x50) {
            return Err(unsupported!("a shader model other than 4.0, 4.1 and 5.0").at(code.place));
        }
        let stages = [Fragment, Vertex, Geometry, TessControl, TessEvaluation, Compute];
        let stage = stages.get(version.stage() as usize);
        let stage = stage.ok_or(unsupported!("this kind of program").at(code.place))?;
        Ok((*stage, Self(code.part(8, length.saturating_sub(2).saturating_mul(4))?)))
    }

    pub fn offset(&self) -> u32 {
        self.0.place as u32
    }

    /// Goes on from a position that these tokens include.
    pub fn from(self, position: u32) -> Self {
        let bytes = self.0.bytes.get((position as usize).wrapping_sub(self.0.place)..);
        Self(Chunk { place: position as usize, bytes: bytes.unwrap_or_default() })
    }

    pub fn bytes(&self) -> &'i [u8] {
        self.0.bytes
    }

    pub fn is_empty(&self) -> bool {
        self.0.bytes.is_empty()
    }

    pub fn word(&mut self) -> Result<u32> {
        let short = malformed!("the instruction ends inside an operand");
        let (word, bytes) = self.0.bytes.split_first_chunk().ok_or(short)?;
        self.0 = Chunk { place: self.0.place + word.len(), bytes };
        Ok(u32::from_le_bytes(*word))
    }

    fn instruction(&mut self) -> Result<Instruction<'i>> {
        let (whole, head) = (self.0, Head(self.word()?));
        let opcode = Opcode::numbered(head.opcode()).ok_or_else(|| {
            match TILED_OPCODES.contains(&head.opcode()) {
                true => unsupported!("the feedback and the level clamps of tiled resources"),
                false => malformed!("no instruction has this opcode"),
            }
        })?;
        let is_data = opcode == Opcode::CustomData;
        let length = if is_data { self.word()? } else { head.length() };
        let (start, end) = (self.0.place - whole.place, length.saturating_mul(4) as usize);
        let bytes = whole.bytes.get(start..end);
        let bytes = bytes.ok_or(malformed!("the instruction's length does not fit the code"))?;
        let mut rest = Self(Chunk { bytes, ..self.0 });
        *self = self.from((whole.place + end) as u32);

        let (mut texel_offsets, mut is_extended) = ([0; 3], head.is_extended() && !is_data);
        while is_extended {
            let extension = Extension(rest.word()?);
            if extension.kind() == MODIFIERS {
                texel_offsets = core::array::from_fn(|axis| extension.texel_offset(axis));
            }
            is_extended = extension.is_extended();
        }
        Ok(Instruction { place: whole.place, opcode, head, texel_offsets, rest })
    }

    pub fn operand(&mut self) -> Result<Operand> {
        let place = self.0.place;
        self.nested_operand(0).map_err(|failure| failure.at(place))
    }

    fn nested_operand(&mut self, depth: u32) -> Result<Operand> {
        at_most!(depth, "indices inside indices", MAX_INDEX_DEPTH)?;
        let (place, head) = (self.0.place, OperandHead(self.word()?));
        let file = File::numbered(head.file()).ok_or(malformed!("no register is of this kind"))?;
        let (mask, swizzle) = match (head.size(), head.selection()) {
            (0 | 1, _) => (1, [0; 4]),
            (2, 0) => (head.mask(), [0, 1, 2, 3]),
            (2, 1) => (0xf, core::array::from_fn(|position| head.channel(position))),
            (2, 2) => (1 << head.channel(0), [head.channel(0); 4]),
            _ => return Err(malformed!("the operand has neither a mask nor a swizzle")),
        };
        let (index, outer, immediate) = Default::default();
        let (negate, absolute) = (false, false);
        let mut operand =
            Operand { place, file, mask, swizzle, negate, absolute, index, outer, immediate };
        let mut is_extended = head.is_extended();
        while is_extended {
            // It may also allow a lower precision, which 32 bits satisfy.
            let extension = Extension(self.word()?);
            if extension.kind() == MODIFIERS {
                operand.negate = extension.negates();
                operand.absolute = extension.takes_magnitude();
            }
            is_extended = extension.is_extended();
        }
        if let File::Immediate32 | File::Immediate64 = file {
            let count =
                if head.size() == 2 { 4 } else { 1 + usize::from(file == File::Immediate64) };
            for word in &mut operand.immediate[..count] {
                *word = self.word()?;
            }
            operand.swizzle = core::array::from_fn(|position| (position % count) as u8);
        }
        require(head.dimensions() < 3, unsupported!("a register with three indices"))?;
        for dimension in 0..head.dimensions() as usize {
            operand.outer = (dimension > 0).then_some(operand.index);
            operand.index = self.index(head.index_form(dimension), depth)?;
        }
        Ok(operand)
    }

    fn index(&mut self, form: u32, depth: u32) -> Result<Index> {
        let (base, is_relative) = match form {
            0 => (self.word()?, false),
            2 => (0, true),
            3 => (self.word()?, true),
            _ => return Err(unsupported!("an index of 64 bits")),
        };
        let relative = is_relative.then_some(self.offset());
        if is_relative {
            self.nested_operand(depth + 1)?;
        }
        Ok(Index { base, relative })
    }
}

impl<'i> Iterator for Tokens<'i> {
    type Item = Result<Instruction<'i>>;

    fn next(&mut self) -> Option<Self::Item> {
        let place = self.0.place;
        (!self.is_empty()).then(|| self.instruction().map_err(|failure| failure.at(place)))
    }
}

impl Instruction<'_> {
    pub fn all_operands(&self) -> Result<heapless::Vec<Operand, MOST_OPERANDS>> {
        let (mut rest, mut operands) = (self.rest, heapless::Vec::new());
        while !rest.is_empty() {
            operands.push(rest.operand()?).map_err(|_| wrong_count())?;
        }
        Ok(operands)
    }

    /// Any tokens after them are ignored: Microsoft's compiler leaves some.
    pub fn operands<const N: usize>(&self) -> Result<[Operand; N]> {
        let (mut rest, mut operands) = (self.rest, heapless::Vec::<Operand, N>::new());
        while !operands.is_full() && !rest.is_empty() {
            operands.extend([rest.operand()?]);
        }
        operands.into_array().map_err(|_| wrong_count())
    }
}

impl Operand {
    pub fn written(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        let mask = if self.file == File::Null { 0 } else { self.mask };
        (0..4).filter(move |channel| mask >> channel & 1 != 0)
    }

    /// The channel at a position of the swizzle.
    pub fn channel(&self, position: usize) -> usize {
        self.swizzle[position].into()
    }

    /// The number of a register that must be of one kind, and cannot be indexed.
    pub fn number_in(&self, file: File) -> Result<u32> {
        let index = self.outer.unwrap_or(self.index);
        match (self.file == file, index.relative) {
            (true, None) => Ok(index.base),
            (true, Some(_)) => Err(unsupported!("a resource that a variable chooses")),
            (false, _) => Err(malformed!("the instruction takes another kind of register here")),
        }
        .map_err(|failure| failure.at(self.place))
    }
}
