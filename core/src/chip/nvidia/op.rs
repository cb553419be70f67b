//! The operations.

use super::modifiers::*;
#[cfg(feature = "all-instructions")]
use super::operand::Part;
use super::special::SpecialReg;
use super::texture::*;
#[cfg(feature = "all-instructions")]
use super::vector::{Vector, VectorOp};

super::data! {
    /// An operation and its modifiers, named after its mnemonic.
    ///
    /// Below, `d` is a register result, `a`, `b` and `c` are values, and `p`, `q`, `r`, `s` and `t`
    /// are predicates. `extended` is `.X`, which reads the condition code; `plus_one` is `.PO`, which
    /// excludes negations; `float_result` is `.BF`, which makes true 1.0 in place of all ones.
    ///
    /// Those that the compiler never chooses exist only beside an assembler or a decoder, so that
    /// firmware does not carry their encoders.
    pub enum Op {
        /// `d = a, b`
        Fadd { round: Round, ftz: bool, saturate: bool },
        /// `d = a, b`
        Fmul { round: Round, denormals: Denormals, scale: Scale, saturate: bool },
        /// `d = a, b, c`. With a long immediate, `c` is `d`'s register.
        Ffma { round: Round, denormals: Denormals, saturate: bool },
        /// `d = a, b, p`: the minimum if `p`, else the maximum.
        Fmnmx { ftz: bool },
        /// `d = a, b, p`
        Fset { compare: FloatCompare, combine: BoolOp, ftz: bool, float_result: bool },
        /// `p, q = a, b, r`. `q` combines the opposite of the comparison with `r`.
        Fsetp { compare: FloatCompare, combine: BoolOp, ftz: bool },
        /// `d = a, b, c`: `a` if `c` compares so with 0, else `b`.
        Fcmp { compare: FloatCompare, ftz: bool },
        /// `p = a, b`: whether `a / b` needs the slow path.
        #[cfg(feature = "all-instructions")]
        Fchk,
        /// `d = a, b`. `lanes[0]` is for the quad's first lane, and is printed first.
        Fswzadd { lanes: [SwizzleOp; 4], round: Round, ftz: bool, ndv: bool },
        /// `d = a`
        Mufu { function: MufuFunction, saturate: bool },
        /// `d = a`
        Rro(RangeReduction),

        /// `d = a, b`
        Dadd { round: Round },
        /// `d = a, b`
        Dmul { round: Round },
        /// `d = a, b, c`
        Dfma { round: Round },
        /// `d = a, b, p`
        Dmnmx,
        /// `d = a, b, p`
        Dset { compare: FloatCompare, combine: BoolOp, float_result: bool },
        /// `p, q = a, b, r`
        Dsetp { compare: FloatCompare, combine: BoolOp },

        // Pairs of halves, from `sm52` on. A register source may have a swizzle as its [`Part`]. A
        // constant has none, and is one single for both lanes. An immediate is the pair's bits: the
        // ordinary form has no room for the low 6 bits of either half. A long immediate allows only
        // `HalfResult::Pair`.
        /// `d = a, b`, and with a merge `d = a, b, d`.
        #[cfg(any(feature = "all-instructions", feature = "narrow-types"))]
        Hadd2 { result: HalfResult, ftz: bool, saturate: bool },
        /// `d = a, b`, and with a merge `d = a, b, d`.
        #[cfg(any(feature = "all-instructions", feature = "narrow-types"))]
        Hmul2 { result: HalfResult, denormals: Denormals, saturate: bool },
        /// `d = a, b, c`, and with a merge `d = a, b, c, d`. With a long immediate, `c` is `d`'s register.
        #[cfg(any(feature = "all-instructions", feature = "narrow-types"))]
        Hfma2 { result: HalfResult, denormals: Denormals, saturate: bool },
        /// `d = a, b, p`, with each lane's answer in its half.
        #[cfg(feature = "all-instructions")]
        Hset2 { compare: FloatCompare, combine: BoolOp, ftz: bool, float_result: bool },
        /// `p, q = a, b, r`: the low lane's answer and the high lane's. With `both`, which is `.H_AND`,
        /// `p` is whether both hold, and `q` is its opposite.
        #[cfg(feature = "all-instructions")]
        Hsetp2 { compare: FloatCompare, combine: BoolOp, ftz: bool, both: bool },

        /// `d = a, b`
        Iadd { saturate: bool, extended: bool, plus_one: bool },
        /// `d = a, b, c`
        Iadd3 { shift: AddShift, extended: bool },
        /// `d = a, b`: `(a << shift) + b`.
        Iscadd { shift: u8, plus_one: bool },
        /// `d, p = a, b`: `(a << shift) + b`. If `high`, `d, p = a, b, c`, with the high word of
        /// `c:a << shift`. `p` says that the address is outside the window of shared memory.
        #[cfg(feature = "all-instructions")]
        Lea { shift: u8, high: bool, extended: bool },
        /// `d = a, b`
        Imul { signed_a: bool, signed_b: bool, high: bool },
        /// `d = a, b, c`. With a long immediate, `c` is `d`'s register.
        Imad { signed_a: bool, signed_b: bool, high: bool, saturate: bool, extended: bool, plus_one: bool },
        /// `d = a, b, c`: a 16-bit product plus `c`. `shift_product` is `.PSL`, and `merge` is `.MRG`.
        Xmad { signed_a: bool, signed_b: bool, shift_product: bool, merge: bool, addend: XmadAddend, extended: bool },
        /// `d = a, b, p`: the minimum if `p`, else the maximum.
        Imnmx { signed: bool, step: MinMaxStep },
        /// `d = a, b, p`
        Iset { compare: IntCompare, signed: bool, combine: BoolOp, extended: bool, float_result: bool },
        /// `p, q = a, b, r`
        Isetp { compare: IntCompare, signed: bool, combine: BoolOp, extended: bool },
        /// `d = a, b, c`: `a` if `c` compares so with 0, else `b`.
        Icmp { compare: IntCompare, signed: bool },

        /// `d, p = a, b`. With a long immediate, `p` is `PT`.
        Lop { op: LogicOp, test: ResultTest, extended: bool },
        /// `d, p = a, b, c`. Unless `b` is a register, `p` is `PT`.
        Lop3 { table: u8, test: ResultTest, extended: bool },
        /// `d = a, count`
        Shl { wrap: bool, extended: bool },
        /// `d = a, count`
        Shr { signed: bool, wrap: bool, reverse: bool, extended: bool },
        /// `d = low, count, high`
        #[cfg(feature = "all-instructions")]
        Shf { right: bool, ty: FunnelType, wrap: bool, high: bool, extended: bool },
        /// `d = a, field`, where `field` is `width << 8 | position`. `reverse` mirrors `a` first.
        Bfe { signed: bool, reverse: bool },
        /// `d = insert, field, base`
        Bfi,
        /// `d = a`: the leading one's position, or if `shift_amount` its distance from the top.
        Flo { signed: bool, shift_amount: bool },
        /// `d = a`. Before Maxwell `d = a, b`, which counts `a & b`.
        Popc,
        /// `d = a, selector, c`
        Prmt(PermuteMode),

        /// `d = a`
        F2f { to: FloatType, from: FloatType, rounding: FloatRounding, ftz: bool, saturate: bool },
        /// `d = a`
        F2i { to: IntType, from: FloatType, round: IntRound, ftz: bool },
        /// `d = a`
        I2f { to: FloatType, from: IntType, round: Round },
        /// `d = a`
        I2i { to: IntType, from: IntType, saturate: bool },

        /// `d = a`, in the lanes of each quad that are in the mask. See [`Op::MOV`].
        Mov { lanes: u8 },
        /// `d = a, b, p`: `a` if `p`, else `b`.
        Sel,
        /// `d = p, q, r`: `(p op q) combine r`.
        Pset { op: BoolOp, combine: BoolOp, float_result: bool },
        /// `p, q = r, s, t`: `(r op s) combine t`, and the same with `!r`.
        Psetp { op: BoolOp, combine: BoolOp },
        /// `d = p`, and the condition code.
        #[cfg(feature = "all-instructions")]
        Cset { condition: Condition, combine: BoolOp, float_result: bool },
        /// `p, q = r`, and the condition code.
        #[cfg(feature = "all-instructions")]
        Csetp { condition: Condition, combine: BoolOp },
        /// `d = a, mask`: `a`, with the mask's flags put in one byte, from `Whole` to `B3`. On `sm35`
        /// they fill a half, `Whole` or `H1`.
        #[cfg(feature = "all-instructions")]
        P2r { flags: Flags, byte: Part },
        /// `= a, mask`: sets the mask's flags from the byte that is `a`'s part. `sets_cc` stays false.
        #[cfg(feature = "all-instructions")]
        R2p(Flags),
        /// `d =`
        S2r(SpecialReg),
        /// `d =`, with a fixed latency.
        Cs2r(SpecialReg),
        /// `d, p = q`: the ballot and the vote.
        Vote(VoteMode),
        /// `d, p = a, lane, bounds`, where `bounds` is `segment mask << 8 | last lane`.
        Shfl(ShuffleMode),

        /// `d = a, b, c`
        #[cfg(feature = "all-instructions")]
        Vadd { video: Video, plus_one: bool },
        /// `d = a, b, c`
        #[cfg(feature = "all-instructions")]
        Vabsdiff(Video),
        /// `d = a, b, c`
        #[cfg(feature = "all-instructions")]
        Vmnmx { video: Video, max: bool },
        /// `d = a, b, c`
        #[cfg(feature = "all-instructions")]
        Vmad { video: Video, scale: VideoScale, plus_one: bool },
        /// `d = a, count, c`
        #[cfg(feature = "all-instructions")]
        Vshl { video: Video, wrap: bool },
        /// `d = a, count, c`
        #[cfg(feature = "all-instructions")]
        Vshr { video: Video, wrap: bool },
        /// `d = a, b, c`
        #[cfg(feature = "all-instructions")]
        Vset { video: Video, compare: IntCompare },
        /// `p, q = a, b, r`
        #[cfg(feature = "all-instructions")]
        Vsetp { video: Video, compare: IntCompare, combine: BoolOp },
        /// `d = a, b, c`, and in `VSEL` `d = a, b, p`. An immediate `b` is as wide as a lane, and is
        /// sign-extended if `b` is signed.
        #[cfg(feature = "all-instructions")]
        Vector(VectorOp, Vector),

        /// `d = address`. `uniform` is the `.U` of `LDS.U` and `LDG.U.128`, a hint.
        ///
        /// On Maxwell a generic load or store may have a last source `p`, never `PT`. It is false
        /// where the address is in the window of shared memory.
        Ld { access: Access, uniform: bool },
        /// `= address, data`
        St(Access),
        /// `d = index, constant`. The constant's offset is signed.
        Ldc { size: Size, indexing: ConstIndexing },
        /// `d = address, data`
        Atom(Atomic),
        /// `= address, data`
        Red(Atomic),
        /// `= address`
        #[cfg(feature = "all-instructions")]
        Cctl { op: CacheOp, cache: CacheKind, wide: bool, offset: i32 },
        /// `= address`, in local memory.
        #[cfg(feature = "all-instructions")]
        Cctll { op: CacheOp, offset: i32 },
        /// No operands.
        Membar(MemoryScope),

        /// `d = address, vertex`
        Ald(Attributes),
        /// `= address, data, vertex`. In a geometry shader `vertex` is what `OUT` gave.
        Ast(Attributes),
        /// `d = address`: an attribute's physical address.
        #[cfg(feature = "all-instructions")]
        Al2p(Attributes),
        /// `d = address, multiplier, sample offset`. An address other than `RZ` makes it `.IDX`.
        Ipa { offset: u16, mode: Interpolation, at: SampleAt, saturate: bool },
        /// `d = address`
        Isberd { buffer: StageBuffer, output: bool, skew: bool, size: Size },
        /// `d, p = sample`, to which `offset` is added.
        Pixld { info: PixelInfo, offset: i8 },
        /// `d = previous d, stream`
        Out(OutMode),

        /// `d = a, b`: two vectors of arguments, the second `RZ` if empty. `offset` is `.AOFFI`,
        /// `compare` is `.DC`, and `ndv` takes derivatives even in a divergent quad.
        Tex { texture: Texture, lod: Lod, offset: bool, compare: bool, ndv: bool },
        /// `d = a, b`
        Tld { texture: Texture, lod: Lod, offset: bool, multisample: bool, clamp: bool },
        /// `d = a, b`
        Tld4 { texture: Texture, component: Component, offsets: GatherOffsets, compare: bool, ndv: bool },
        /// `d = a, b`
        Txd { texture: Texture, offset: bool },
        /// `d = a, b`. On Maxwell `b` is `RZ` unless it is bindless.
        Tmml { texture: Texture, ndv: bool },
        /// `d = a`
        Txq { texture: Texture, query: TexQuery },
        /// `d = a`: a fetch that resolves coverage samples, from three arguments. It is never
        /// bindless or indexed.
        #[cfg(feature = "all-instructions")]
        Txa { texture: Texture, ndv: bool },
        /// `d, e = a, b`. `d` gets the first two components and `e`, printed first, the rest or is `RZ`.
        Texs { texture: Texture, lod: Lod, compare: bool },
        /// `d, e = a, b`, as in `TEXS`.
        Tlds { texture: Texture, lod: Lod, offset: bool, multisample: bool },
        /// `d, e = a, b`, as in `TEXS`. The mask is 0xf.
        Tld4s { texture: Texture, component: Component, offset: bool, compare: bool },

        /// `d = coordinates, handle`. In surface operations an immediate handle is a slot.
        Suld { surface: Surface, data: SurfaceData, cache: Cache },
        /// `= coordinates, data, handle`
        Sust { surface: Surface, data: SurfaceData, cache: Cache },
        /// `d = coordinates, data, handle`. `raw` is `.D`, not `.P`.
        Suatom { surface: Surface, raw: bool, op: AtomicOp, ty: AtomicType },
        /// `= coordinates, data, handle`
        #[cfg(feature = "all-instructions")]
        Sured { surface: Surface, raw: bool, op: AtomicOp, ty: AtomicType },

        // A target may also be a constant, whose word is a distance from the next word, or in `JMP`
        // and `JCAL` an address.
        /// `= target`. `uniform` is `.U`, and `limit` is `.LMT`.
        Bra { condition: Condition, uniform: bool, limit: bool },
        /// `= a, offset`: goes to their sum plus the next word's address. `offset` is as printed.
        /// If it is a constant, `a` indexes that as in `LDC`, and the word there stands for the sum.
        Brx { condition: Condition, limit: bool },
        /// `= target`, an address that does not move with the code.
        #[cfg(feature = "all-instructions")]
        Jmp { condition: Condition, uniform: bool, limit: bool },
        /// `= a, offset`: `BRX`, without the next word's address.
        #[cfg(feature = "all-instructions")]
        Jmx { condition: Condition, limit: bool },
        /// `= target`. `no_increment` is `.NOINC`, which leaves the call depth alone.
        Cal { no_increment: bool },
        /// `= target`, an address that does not move with the code.
        #[cfg(feature = "all-instructions")]
        Jcal { no_increment: bool },
        /// `= target`, where `RET` will go.
        #[cfg(feature = "all-instructions")]
        Pret { no_increment: bool },
        /// `= target`, where `SYNC` will go.
        Ssy,
        /// `= target`, where `BRK` will go.
        Pbk,
        /// `= target`, where `CONT` will go.
        Pcnt,
        Sync(Condition),
        Brk(Condition),
        Cont(Condition),
        Ret(Condition),
        Exit(Condition),
        Kil(Condition),
        /// Saves the active mask and wakes every lane of each active quad.
        #[cfg(feature = "all-instructions")]
        Sam,
        /// Restores the mask that `SAM` saved.
        #[cfg(feature = "all-instructions")]
        Ram,
        /// `= barrier, threads, p`. 0 threads means the whole block; only reductions use `p`. On
        /// `sm20` and `sm30` a reduction has results, `d, q`, in place of a `B2R`.
        Bar(BarrierMode),
        /// `d, p =`: `B2R.RESULT`, the result of the last reduction.
        #[cfg(feature = "all-instructions")]
        B2r,
        /// Waits on the barriers in the mask, and with `.LE` until `(barrier, count)` has at most
        /// `count` operations pending.
        #[cfg(feature = "all-instructions")]
        Depbar { mask: u8, at_most: Option<(u8, u8)> },
        #[cfg(feature = "all-instructions")]
        Bpt { mode: Breakpoint, code: u32 },
        Nop,

        // The rest exist only before Maxwell.
        /// `d = a, b`: `FSWZADD` with `a` from another lane. Printed `FSWZ.1032 R0, R1, R1, PNNPPNNP`.
        Fswz { source: QuadSource, lanes: [SwizzleOp; 4], round: Round, ftz: bool, ndv: bool },
        /// `d = a, b, c`: `|a - b| + c`. Printed with `.U32` if unsigned.
        #[cfg(feature = "all-instructions")]
        Isad { signed: bool },
        /// `d = a, b, c`: a multiply-add of parts. `c` is signed if `a` or `b` is. `None` is `.SD`,
        /// where the descriptor word in `b` chooses them.
        #[cfg(feature = "all-instructions")]
        Imadsp(Option<[IntField; 3]>),
        /// `d, p = address`: a shared load that tries to take the address's lock, and says in `p`
        /// whether it did. Printed `LDSLK.64 P0, R0, [R2]`.
        Ldslk { size: Size, offset: i32 },
        /// `p = address, data`: a shared store that gives the lock back. On Kepler `p` says whether
        /// it stored; on Fermi it is `PT`. Printed `STSUL P0, [R2], R0`, with no `PT`.
        Stsul { size: Size, offset: i32 },
        /// `d = index`: the `vertex` operand for a primitive's vertex. Printed `VILD R0, v[R1+0x1]`.
        Vild { offset: i16 },
        /// Waits until at most this many texture operations are pending. Printed `TEXDEPBAR 0x0`.
        Texdepbar(u8),
        /// `d, p = coordinates, handle`: a texel's 64-bit address, and whether it is out of range.
        /// Printed `SULEA.2D.64.IGN P0, R0, [R2], 0x1`.
        Sulea { surface: Surface, size: Size },
        /// `d, p = coordinate, limits`, after adding `offset`. `p` is whether it was out of range.
        /// Printed `SUCLAMP.BL.R4.2D.U32 P0, R0, R1, R2, -0x1`, where 4 is `1 << log2_bytes`.
        Suclamp { layout: SurfaceLayout, log2_bytes: u8, two_d: bool, signed: bool, offset: i8 },
        /// `d, p = x, y, z`: merges the coordinates' bit fields. Printed `SUBFM.3D P0, R0, R1, R2, R3`.
        Subfm { three_d: bool },
        /// `d = offset, bit field, base`
        Sueau,
        /// `d = address, format, out of range`. Printed `SULDGA.D.CG.64.IGN.U8 R0, [R2], R4, P0`.
        Suldga(SurfaceAccess),
        /// `= address, data, format, out of range`. Printed `SUSTGA.P.RG.IGN.U8 [R2], R0, R4, P0`.
        Sustga(SurfaceAccess),
    }
}

impl Op {
    /// The ordinary move.
    pub const MOV: Self = Self::Mov { lanes: 0xf };
}
