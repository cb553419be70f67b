//! The words in which the instructions of both families are described.

use core::fmt;

use crate::chip::terascale::Channel;
use crate::names::named_enum;

/// Something that holds a value in each lane. It prints as in a listing.
///
/// A TeraScale channel is a number from 0 for x to 3 for w.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Register {
    /// NVIDIA's `R0` and up. `RZ` holds nothing, and is never listed.
    General(u8),
    /// NVIDIA's `P0` to `P6`. TeraScale's one predicate is number 0. Its value is 0 or 1.
    Predicate(u8),
    /// NVIDIA's condition code. From bit 0 up, its value has zero, sign, carry and overflow.
    ConditionCode,
    /// A TeraScale register, by its number and channel.
    Channel(u8, u8),
    /// That channel of whichever register an index reaches from that number.
    Indexed(u8, u8),
    /// What a TeraScale ALU slot leaves for the next group: `PV.x` to `PV.w`, and 4 for `PS`.
    Previous(u8),
    /// A channel of TeraScale's address register, `AR`.
    Address(u8),
    /// TeraScale's loop index, `AL`.
    LoopIndex,
    /// TeraScale's `CF_IDX0` or `CF_IDX1`.
    ResourceIndex(u8),
    /// TeraScale's queue of results from shared memory: 0 for A, and 1 for B.
    Queue(u8),
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |channel: u8| Channel::ALL.get(usize::from(channel)).map_or("?", |it| it.name());
        match *self {
            Self::General(number) => write!(f, "R{number}"),
            Self::Predicate(number) => write!(f, "P{number}"),
            Self::ConditionCode => f.write_str("CC"),
            Self::Channel(number, channel) => write!(f, "R{number}.{}", name(channel)),
            Self::Indexed(number, channel) => write!(f, "R{number}[REL].{}", name(channel)),
            Self::Previous(4) => f.write_str("PS"),
            Self::Previous(channel) => write!(f, "PV.{}", name(channel)),
            Self::Address(channel) => write!(f, "AR.{}", name(channel)),
            Self::LoopIndex => f.write_str("AL"),
            Self::ResourceIndex(number) => write!(f, "CF_IDX{number}"),
            Self::Queue(0) => f.write_str("LDS_OQ_A"),
            Self::Queue(_) => f.write_str("LDS_OQ_B"),
        }
    }
}

named_enum! {
    /// The kind of hardware that runs an instruction.
    #[non_exhaustive]
    Unit {
        /// Ordinary arithmetic, and TeraScale's four vector slots whatever they run.
        Alu = "alu",
        /// NVIDIA's functions, conversions and bit counts, and TeraScale's t slot.
        SpecialFunction = "special_function",
        /// NVIDIA's double-precision arithmetic.
        Double = "double",
        /// Loads, stores, atomics, attributes, exports and shuffles.
        Memory = "memory",
        /// Textures, NVIDIA's surfaces, and TeraScale's texture clauses.
        Texture = "texture",
        /// Branches, barriers, waits, and the start of a TeraScale clause.
        Flow = "flow",
        /// NVIDIA's special registers, and other questions to the fixed-function hardware.
        System = "system",
    }
}

named_enum! {
    /// Where an access goes. Where a space has several parts, a *slot* is the number of one.
    #[non_exhaustive]
    Space {
        /// The slot is the bank.
        Constant = "constant",
        /// Shared by a workgroup: on TeraScale, the LDS.
        Shared = "shared",
        /// Each lane's own: on TeraScale, scratch memory.
        Local = "local",
        /// The slot is the low 20 bits of NVIDIA's handle, Fermi's unit, or TeraScale's resource.
        Texture = "texture",
        /// NVIDIA's global memory, which includes every generic address.
        Global = "global",
        /// NVIDIA's surfaces, with slots as for a texture.
        Image = "image",
        /// NVIDIA's input attributes. The slot is the instruction's vertex operand.
        Input = "input",
        /// NVIDIA's output attributes. The slot is the instruction's vertex operand.
        Output = "output",
        /// NVIDIA's input attributes that belong to the patch.
        PatchInput = "patch_input",
        /// NVIDIA's output attributes that belong to the patch.
        PatchOutput = "patch_output",
        /// TeraScale's `C0` to `C255`, of 16 bytes each.
        ConstantFile = "constant_file",
        /// What TeraScale's `VFETCH` reads. The slot is the resource, numbered as for a texture.
        Buffer = "buffer",
        /// TeraScale's random-access targets, which are buffers or images. The slot is the RAT.
        Rat = "rat",
        /// TeraScale's pixel exports. Export *n* is at byte 16*n*.
        Pixel = "pixel",
        /// TeraScale's position exports, from number 60 at byte 960.
        Position = "position",
        /// TeraScale's parameter exports.
        Parameter = "parameter",
        /// A lane's part of a TeraScale output ring. The slot is the stream.
        Ring = "ring",
        /// A lane's record in TeraScale's stream output. The slot is 4 × the stream + the buffer.
        Stream = "stream",
        /// TeraScale's global data share. Slot 0 is its memory, slot 1 has append counter *n* at byte
        /// 4*n*, and slot 2 is the one word that `GDS_ATOMIC_ORDERED_ALLOC` counts in.
        Gds = "gds",
        /// TeraScale's reduction buffer.
        Reduction = "reduction",
        /// TeraScale's scatter buffer.
        Scatter = "scatter",
        /// The ring through which TeraScale's `TF_WRITE` hands factors to the tessellator.
        TessFactor = "tess_factor",
    }
}

named_enum! {
    /// What an access does.
    #[non_exhaustive]
    AccessKind {
        /// Reads.
        Load = "load",
        /// Writes.
        Store = "store",
        /// Reads and writes as one.
        Atomic = "atomic",
    }
}

/// How an instruction uses memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// Where it goes.
    pub space: Space,
    /// What it does there.
    pub kind: AccessKind,
    /// How many bytes it moves for each lane. A component that a format converts counts as 4.
    pub bytes: u32,
}

/// The bits that say when and how an instruction issues.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Control {
    /// On Fermi, and for a TeraScale word that is not an instruction.
    None,
    /// The instruction's share of a Kepler control word.
    #[non_exhaustive]
    Kepler {
        /// The scheduling byte, as it is stored.
        sched: u8,
    },
    /// The instruction's share of a Maxwell control word.
    #[non_exhaustive]
    Maxwell {
        /// Cycles until the next instruction issues.
        stall: u8,
        /// Whether another warp should go next. The stored bit is the opposite.
        yields: bool,
        /// The barrier that is pending until the results are written.
        write_barrier: Option<u8>,
        /// The barrier that is pending until the sources are read.
        read_barrier: Option<u8>,
        /// A bit for each barrier that it waits for.
        wait: u8,
        /// A bit for each operand slot whose register stays cached.
        reuse: u8,
    },
    /// A TeraScale control-flow instruction. A bit that its form lacks is `false`.
    #[non_exhaustive]
    ControlFlow {
        /// It waits for all earlier instructions.
        barrier: bool,
        /// It runs in every lane of a quad that has an active one.
        whole_quad: bool,
        /// It skips helpers and killed pixels.
        valid_pixel: bool,
        /// It is the last to run.
        end_of_program: bool,
    },
    /// An instruction in a TeraScale ALU clause.
    #[non_exhaustive]
    Alu {
        /// From 0 for x to 3 for w, and 4 for t.
        slot: u8,
        /// It is the last of its group.
        ends_group: bool,
        /// The order in which it reads its sources, as it is stored.
        bank_swizzle: u8,
        /// Its comparison changes the active mask.
        updates_execute_mask: bool,
    },
    /// An instruction in a TeraScale fetch clause.
    #[non_exhaustive]
    Fetch {
        /// It runs in every lane of a quad that has an active one.
        whole_quad: bool,
    },
}
