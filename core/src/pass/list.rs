//! The one list of passes.

use crate::names::named_enum;
use crate::options::Options;

named_enum! {
    /// A step of a compilation. Which ones run, how often and in what order depends on the chip and
    /// on the shader. Later releases may add passes. One that no longer runs keeps its variant.
    #[non_exhaustive]
    Pass {
        /// The front end, with the simplifications that come free with building the IR.
        Read = "read",
        /// Simplifies again what a loop's phis had hidden.
        Refold = "refold",
        /// Turns early exits into if/else.
        TailBreaks = "tail-breaks",
        /// Unrolls loops.
        Unroll = "unroll",
        /// Takes private arrays out of memory.
        Arrays = "arrays",
        /// Turns the stores that initialise a large array into a loop.
        Fills = "fills",
        /// Replaces short ifs by selects.
        Flatten = "flatten",
        /// Fits a linked stage's varyings to its neighbours.
        Link = "link",
        /// Guards the accesses to buffers, for robust buffer access.
        Bounds = "bounds",
        /// Forms multiply-adds.
        Fuse = "fuse",
        /// Orders sums so that each product can join a multiply-add.
        Regroup = "regroup",
        /// Keeps discarded fragments running while derivatives can follow.
        Helpers = "helpers",
        /// Finds the shaded sample's position, where the driver has no table of them.
        Samples = "samples",
        /// Branches on the index into an array of resources, where the chip or its emulators cannot follow it.
        Indices = "indices",
        /// Moves the writes of outputs to where they leave the shader.
        Outputs = "outputs",
        /// Drops the vertices of a geometry shader that may emit none.
        Emissions = "emissions",
        /// Makes a break from several levels into a chain of breaks.
        Exits = "exits",
        /// Works out a level where the texture unit takes no gradients.
        Gradients = "gradients",
        /// Converts loaded texels from their format.
        ImageFormats = "image-formats",
        /// Normalises the coordinates of cube lookups.
        Cubes = "cubes",
        /// Builds missing atomics from compare-and-swap.
        Atomics = "atomics",
        /// Reduces the functions of doubles to a few operations.
        DoubleFunctions = "double-functions",
        /// Inlines the division and the square root of doubles.
        DoubleRoutines = "double-routines",
        /// Expands division.
        Division = "division",
        /// Expands the conversions that the chip lacks.
        Conversions = "conversions",
        /// Expands the other operations that the chip lacks.
        Arithmetic = "arithmetic",
        /// Splits 64-bit integers into pairs of words.
        Int64 = "int64",
        /// Gives resources their slots. This is the IR that the back end gets.
        Final = "final",
        /// Turns constant tables back into arrays, where the driver cannot bind them.
        Tables = "tables",
        /// Chooses machine instructions.
        Select = "select",
        /// Gives each phi and its operands one variable, where that is a step of its own.
        Coalesce = "coalesce",
        /// Moves values to memory, if the registers do not hold them all.
        Spill = "spill",
        /// Decides which variables share a register of four channels.
        Vectors = "vectors",
        /// Orders the instructions.
        Schedule = "schedule",
        /// Gives out registers.
        Allocate = "allocate",
        /// Turns regions into branches, and places the code.
        Layout = "layout",
        /// Sets NVIDIA's control codes: stalls, barriers and delays.
        Control = "control",
        /// Makes a dense switch jump through a table, on NVIDIA's chips. It is a part of `select`.
        JumpTables = "jump-tables",
        /// Finds arithmetic on halves, and pairs it.
        Halves = "halves",
    }
}

impl Pass {
    /// Whether [`Options::skip`] can leave it out.
    pub const fn is_optional(self) -> bool {
        use Pass::{Arrays, Fills, Flatten, Fuse, JumpTables, Schedule, TailBreaks, Unroll};
        matches!(
            self,
            TailBreaks | Unroll | Arrays | Fills | Flatten | Fuse | Schedule | JumpTables
        )
    }
}

const _: () =
    assert!(Pass::ALL.len() <= u64::BITS as usize, "`Options::skipped` has a bit for each");

impl Options<'_> {
    /// Leaves out an [optional](Pass::is_optional) pass, to find which one is to blame for something.
    /// Any other pass still runs, and so does TeraScale's `schedule`, which forms its groups.
    pub const fn skip(&mut self, pass: Pass) {
        self.skipped |= (pass.is_optional() as u64) << pass as u32;
    }

    pub(crate) fn skips(&self, pass: Pass) -> bool {
        self.skipped >> pass as u32 & 1 != 0
    }
}
