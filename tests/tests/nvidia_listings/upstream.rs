//! Where each operation of Mesa's `nv50_ir` lives here.
//!
//! An IR operation is checked by its type. An expansion is read from GLSL. An instruction is
//! assembled, listed and stepped on each chip that has it.

use std::collections::BTreeSet;
use std::fs;
use std::mem::MaybeUninit;

use Home::*;
use warpsmith::internals::ir::{self, Folding, ImageOp, Op, Rounding, Texture, TextureOp};
use warpsmith::simulate::{Host, TrapKind, Warp};
use warpsmith::{Language, Limits, Stage, Target};
use warpsmith_tests::{front, shared};

type Chips = &'static [&'static str];

const ALL: Chips = &["sm20", "sm30", "sm35", "sm50"];
const BEFORE_MAXWELL: Chips = &["sm20", "sm30", "sm35"];
const BEFORE_GK110: Chips = &["sm20", "sm30"];
const AFTER_FERMI: Chips = &["sm30", "sm35", "sm50"];
const FERMI: Chips = &["sm20"];
const KEPLER: Chips = &["sm30", "sm35"];
const MAXWELL: Chips = &["sm50"];

enum Home {
    /// An operation of our IR.
    Ir(fn(Op) -> bool),
    /// A GLSL expression in `x` and `y`, and an operation among those that it becomes.
    Expansion(&'static str, fn(Op) -> bool),
    Machine(Chips, &'static str),
    /// An instruction that nothing public defines, so that the simulator refuses it.
    Unmodelled(Chips, &'static str),
    /// Why it has no place.
    Absent(&'static str),
}

macro_rules! is {
    ($pattern:pat) => {
        |op| matches!(op, $pattern)
    };
}

macro_rules! lookup {
    ($pattern:pat) => {
        Ir(is!(Op::Texture(Texture { op: $pattern, .. })))
    };
}

macro_rules! image {
    ($pattern:pat) => {
        Ir(is!(Op::Image { op: $pattern, .. }))
    };
}

/// In the order of `enum operation`, without `OP_`.
#[rustfmt::skip]
const HOMES: &[(&str, &[Home])] = &[
    ("NOP", &[Machine(ALL, "NOP")]),
    ("PHI", &[Ir(is!(Op::Phi))]),
    ("UNION", &[Ir(is!(Op::Select)), Ir(is!(Op::Phi))]),
    ("SPLIT", &[Ir(is!(Op::Low | Op::High | Op::Extract(_)))]),
    ("MERGE", &[Ir(is!(Op::Pack))]),
    ("CONSTRAINT", &[Absent("the register allocator gathers vectors itself")]),
    ("MOV", &[Machine(ALL, "MOV R0, R1"), Machine(ALL, "MOV32I R0, 0x12345678")]),
    ("LOAD", &[
        Ir(is!(Op::Load { .. })), Machine(ALL, "LD.E.64 R0, [R2+0x8]"), Machine(ALL, "LDL R0, [R1]"),
        Machine(ALL, "LDS.U8 R0, [R1]"), Machine(ALL, "LDC.IS R0, c[0x1][R1+0x4]"),
        Machine(BEFORE_MAXWELL, "LDSLK P0, R0, [R1]"),
    ]),
    ("STORE", &[
        Ir(is!(Op::Store { .. })), Machine(ALL, "ST.E [R2], R0"), Machine(ALL, "STL [R1], R0"),
        Machine(ALL, "STS [R1], R0"), Machine(FERMI, "STSUL [R1], R0"), Machine(KEPLER, "STSUL P0, [R1], R0"),
    ]),
    ("ADD", &[
        Ir(is!(Op::FAdd | Op::IAdd)), Machine(ALL, "FADD R0, R1, R2"), Machine(ALL, "DADD R0, R2, R4"),
        Machine(ALL, "IADD.X R0.CC, R1, R2"),
    ]),
    ("SUB", &[Expansion("x - y", is!(Op::FNeg)), Machine(ALL, "FADD R0, R1, -R2"), Machine(ALL, "IADD R0, R1, -R2")]),
    ("MUL", &[
        Ir(is!(Op::FMul | Op::FMulZeroWins | Op::IMul | Op::IMulHigh(_))), Machine(ALL, "FMUL.FMZ.M2 R0, R1, R2"),
        Machine(ALL, "DMUL R0, R2, R4"), Machine(ALL, "IMUL.HI R0, R1, R2"),
    ]),
    ("DIV", &[Ir(is!(Op::FDiv | Op::IDiv(_)))]),
    ("MOD", &[Ir(is!(Op::IRem(_))), Expansion("mod(x, y)", is!(Op::FRound(Rounding::Down)))]),
    ("MAD", &[Machine(ALL, "FFMA R0, R1, R2, R3"), Machine(ALL, "IMAD R0, R1, R2, R3"), Machine(MAXWELL, "XMAD.PSL.CBCC R0, R1.H1, R2.H1, R3")]),
    ("FMA", &[Ir(is!(Op::FFma)), Machine(ALL, "DFMA R0, R2, R4, R6")]),
    ("SAD", &[Machine(BEFORE_MAXWELL, "ISAD.U32 R0, R1, R2, R3")]),
    ("SHLADD", &[Machine(ALL, "ISCADD R0, R1, R2, 0x4")]),
    ("ABS", &[Ir(is!(Op::FAbs | Op::IAbs)), Machine(ALL, "I2I.S32.S32 R0, |R1|")]),
    ("NEG", &[Ir(is!(Op::FNeg | Op::INeg)), Machine(ALL, "F2F.F32.F32 R0, -R1")]),
    ("NOT", &[Ir(is!(Op::Not)), Machine(ALL, "LOP.PASS_B R0, RZ, ~R1")]),
    ("AND", &[Ir(is!(Op::And)), Machine(ALL, "LOP.AND R0, R1, R2"), Machine(ALL, "PSETP.AND.AND P0, PT, P1, P2, PT")]),
    ("OR", &[Ir(is!(Op::Or)), Machine(ALL, "LOP.OR R0, R1, R2")]),
    ("XOR", &[Ir(is!(Op::Xor)), Machine(ALL, "LOP.XOR R0, R1, R2")]),
    ("SHL", &[
        Ir(is!(Op::Shl)), Machine(ALL, "SHL.W R0, R1, R2"), Machine(MAXWELL, "SHF.L.U64 R0, R1, R2, R3"),
        Unmodelled(MAXWELL, "SHL.X R0, R1, R2"),
    ]),
    ("SHR", &[
        Ir(is!(Op::Shr(_))), Machine(ALL, "SHR.U32 R0, R1, R2"), Machine(MAXWELL, "SHF.R.S64.HI R0, R1, R2, R3"),
        Unmodelled(MAXWELL, "SHF.R.X R0, R1, R2, R3"),
    ]),
    ("MAX", &[Ir(is!(Op::FMax | Op::IMax(_))), Machine(ALL, "FMNMX R0, R1, R2, !PT"), Machine(ALL, "DMNMX R0, R2, R4, !PT")]),
    ("MIN", &[Ir(is!(Op::FMin | Op::IMin(_))), Machine(ALL, "IMNMX.XHI R0.CC, R1, R2, PT")]),
    ("SAT", &[Ir(is!(Op::FSat)), Machine(ALL, "F2F.F32.F32.SAT R0, R1")]),
    ("CEIL", &[Ir(is!(Op::FRound(Rounding::Up))), Machine(ALL, "F2F.F32.F32.CEIL R0, R1")]),
    ("FLOOR", &[Ir(is!(Op::FRound(Rounding::Down))), Machine(ALL, "F2F.F32.F32.FLOOR R0, R1")]),
    ("TRUNC", &[Ir(is!(Op::FRound(Rounding::Zero))), Machine(ALL, "F2I.S32.F32.TRUNC R0, R1")]),
    ("CVT", &[
        Ir(is!(Op::Convert { .. })), Machine(ALL, "I2F.F32.U8 R0, R1.B2"), Machine(ALL, "F2F.F32.F16 R0, R1.H1"),
        Machine(ALL, "PSET.AND.AND R0, P0, PT, PT"),
    ]),
    ("SET_AND", &[Machine(ALL, "FSETP.LT.AND P0, P1, R1, R2, P2")]),
    ("SET_OR", &[Machine(ALL, "ISETP.LT.OR P0, PT, R1, R2, P2")]),
    ("SET_XOR", &[Machine(ALL, "DSETP.LT.XOR P0, PT, R2, R4, P2")]),
    ("SET", &[
        Ir(is!(Op::FCmp(..) | Op::ICmp(..))), Machine(ALL, "FSET.BF.LT.AND R0, R1, R2, PT"),
        Machine(ALL, "ISET.LT.AND R0, R1, R2, PT"), Machine(ALL, "DSET.LT.AND R0, R2, R4, PT"),
    ]),
    ("SELP", &[Ir(is!(Op::Select)), Machine(ALL, "SEL R0, R1, R2, P0")]),
    ("SLCT", &[Machine(ALL, "FCMP.LT R0, R1, R2, R3"), Machine(ALL, "ICMP.LT R0, R1, R2, R3")]),
    ("RCP", &[Ir(is!(Op::FRcp)), Machine(ALL, "MUFU.RCP R0, R1"), Machine(ALL, "MUFU.RCP64H R0, R1")]),
    ("RSQ", &[Ir(is!(Op::FRsq)), Machine(ALL, "MUFU.RSQ R0, R1"), Machine(ALL, "MUFU.RSQ64H R0, R1")]),
    ("LG2", &[Ir(is!(Op::FLog2)), Machine(ALL, "MUFU.LG2 R0, R1")]),
    ("SIN", &[Ir(is!(Op::FSin)), Machine(ALL, "MUFU.SIN R0, R1")]),
    ("COS", &[Ir(is!(Op::FCos)), Machine(ALL, "MUFU.COS R0, R1")]),
    ("EX2", &[Ir(is!(Op::FExp2)), Machine(ALL, "MUFU.EX2 R0, R1")]),
    ("EXP", &[Expansion("exp(x)", is!(Op::FExp2))]),
    ("LOG", &[Expansion("log(x)", is!(Op::FLog2))]),
    ("PRESIN", &[Machine(ALL, "RRO.SINCOS R0, R1")]),
    ("PREEX2", &[Machine(ALL, "RRO.EX2 R0, R1")]),
    ("SQRT", &[Ir(is!(Op::FSqrt)), Machine(&["sm52"], "MUFU.SQRT R0, R1")]),
    ("POW", &[Expansion("pow(x, y)", is!(Op::FExp2))]),
    ("BRA", &[
        Ir(is!(Op::If(_) | Op::Else(_) | Op::Loop(_))), Machine(ALL, "BRA.U.LMT CC.NE, 0x8"), Machine(ALL, "BRA c[0x1][0x10]"),
        Machine(ALL, "BRX R1 0x10"), Machine(ALL, "BRX c[0x1][R1+0x10]"), Machine(ALL, "JMP 0x8"),
        Machine(ALL, "JMP c[0x1][0x10]"), Machine(ALL, "JMX R1"), Machine(ALL, "JMX c[0x1][R1]"),
    ]),
    ("CALL", &[
        Expansion("inlined(x)", is!(Op::FSqrt)), Machine(ALL, "CAL 0x8"), Machine(ALL, "CAL c[0x1][0x10]"),
        Machine(ALL, "JCAL 0x8"), Machine(ALL, "JCAL c[0x1][0x10]"),
    ]),
    ("RET", &[Ir(is!(Op::Break { .. })), Machine(ALL, "RET")]),
    ("CONT", &[Ir(is!(Op::Break { .. })), Machine(ALL, "CONT")]),
    ("BREAK", &[Ir(is!(Op::Break { .. })), Machine(ALL, "BRK")]),
    ("PRERET", &[Machine(ALL, "PRET 0x8"), Machine(ALL, "PRET c[0x1][0x10]")]),
    ("PRECONT", &[Machine(ALL, "PCNT 0x8"), Machine(ALL, "PCNT c[0x1][0x10]")]),
    ("PREBREAK", &[Ir(is!(Op::Block(_))), Machine(ALL, "PBK 0x8"), Machine(ALL, "PBK c[0x1][0x10]")]),
    ("BRKPT", &[Machine(ALL, "BPT.DRAIN")]),
    ("JOINAT", &[Machine(ALL, "SSY 0x8"), Machine(ALL, "SSY c[0x1][0x10]")]),
    ("JOIN", &[Ir(is!(Op::End(_))), Machine(BEFORE_MAXWELL, "NOP.S"), Machine(MAXWELL, "SYNC")]),
    ("DISCARD", &[Ir(is!(Op::Demote)), Machine(ALL, "KIL")]),
    ("EXIT", &[Ir(is!(Op::Halt)), Machine(ALL, "EXIT")]),
    ("MEMBAR", &[Ir(is!(Op::Fence(_))), Machine(ALL, "MEMBAR.SYS")]),
    ("VFETCH", &[Ir(is!(Op::Input(_) | Op::ReadOutput(_))), Machine(ALL, "ALD.O.P.64 R0, a[0x80]")]),
    ("PFETCH", &[Machine(BEFORE_MAXWELL, "VILD R0, v[R1+0x1]"), Machine(MAXWELL, "ISBERD R0, [R1]")]),
    ("AFETCH", &[Machine(AFTER_FERMI, "AL2P R0, R1, 0x80")]),
    ("EXPORT", &[Ir(is!(Op::Output(_))), Machine(ALL, "AST.128 a[0x80], R0")]),
    ("LINTERP", &[Ir(is!(Op::Interpolate { .. })), Machine(ALL, "IPA.PASS R0, a[0x7c], RZ")]),
    ("PINTERP", &[Ir(is!(Op::Interpolate { .. })), Machine(ALL, "IPA.SC.OFFSET R0, a[0x80], R1, R2")]),
    ("EMIT", &[Ir(is!(Op::Emit(_))), Machine(ALL, "OUT.EMIT R0, R0, 0x1")]),
    ("RESTART", &[Ir(is!(Op::EndPrimitive(_))), Machine(ALL, "OUT.CUT R0, R0, RZ")]),
    ("TEX", &[
        lookup!(TextureOp::Sample(ir::Lod::Implicit)), Machine(FERMI, "TEX.P R0, R4, 0x1, 0x2, 2D, 0xf"),
        Machine(KEPLER, "TEX.P R0, R4, 0x8, 2D, 0xf"), Machine(MAXWELL, "TEX R0, R4, 0x8, 2D, 0xf"),
        Machine(MAXWELL, "TEXS R2, R0, R4, R5, 0x8, 2D, RGBA"),
    ]),
    ("TXB", &[
        lookup!(TextureOp::Sample(ir::Lod::Bias)), Machine(KEPLER, "TEX.LB.P R0, R4, 0x8, 2D, 0xf"),
        Machine(MAXWELL, "TEX.LB R0, R4, 0x8, 2D, 0xf"),
    ]),
    ("TXL", &[
        lookup!(TextureOp::Sample(ir::Lod::Explicit)), Machine(KEPLER, "TEX.LL.P R0, R4, 0x8, 2D, 0xf"),
        Machine(MAXWELL, "TEX.LL R0, R4, 0x8, 2D, 0xf"),
    ]),
    ("TXF", &[
        lookup!(TextureOp::Fetch), Machine(KEPLER, "TLD.LZ.P R0, R4, 0x8, 1D, 0xf"),
        Machine(MAXWELL, "TLD.LZ R0, R4, 0x8, 1D, 0xf"),
        Machine(MAXWELL, "TLDS.LZ R2, R0, R4, R5, 0x8, 2D, RGBA"),
    ]),
    ("TXQ", &[
        lookup!(TextureOp::Size | TextureOp::Levels | TextureOp::Samples),
        Machine(KEPLER, "TXQ.T R0, R4, TEX_HEADER_DIMENSION, 0x8, 0x3"),
        Machine(MAXWELL, "TXQ R0, R4, TEX_HEADER_DIMENSION, 0x8, 0x3"),
    ]),
    ("TXD", &[
        lookup!(TextureOp::Sample(ir::Lod::Gradient)), Machine(KEPLER, "TXD.P R0, R4, RZ, 0x8, 1D, 0xf"),
        Machine(MAXWELL, "TXD R0, R4, RZ, 0x8, 1D, 0xf"),
    ]),
    ("TXG", &[
        lookup!(TextureOp::Gather(_)), Machine(KEPLER, "TLD4.G.P R0, R4, 0x8, 2D, 0xf"),
        Machine(MAXWELL, "TLD4.G R0, R4, 0x8, 2D, 0xf"),
        Machine(MAXWELL, "TLD4S.G R2, R0, R4, R5, 0x8"),
    ]),
    ("TXLQ", &[
        lookup!(TextureOp::QueryLod), Machine(KEPLER, "TMML.LOD.P R0, R4, 0x8, 2D, 0x3"),
        Machine(MAXWELL, "TMML.LOD R0, R4, 0x8, 2D, 0x3"),
    ]),
    ("TEXCSAA", &[
        Unmodelled(FERMI, "TXA.P R0, R4, 0x1, 0x2, 0xf"), Unmodelled(KEPLER, "TXA.P R0, R4, 0x8, 0xf"),
        Unmodelled(MAXWELL, "TXA R0, R4, 0x8, 0xf"),
    ]),
    ("TEXPREP", &[Absent("only NV50 needs it: later chips sample an array of cubes themselves")]),
    ("SULDB", &[
        image!(ImageOp::LoadPacked), Machine(&["sm20", "sm50"], "SULD.D.2D.IGN R0, [R2], R4"),
        Machine(KEPLER, "SULDGA.D.IGN.U8 R0, [R2], R4, P0"),
    ]),
    ("SULDP", &[image!(ImageOp::Load), Machine(MAXWELL, "SULD.P.2D.IGN R0, [R4], R6")]),
    ("SUSTB", &[Machine(&["sm20", "sm50"], "SUST.D.2D.IGN [R2], R0, R4"), Machine(&["sm30"], "SUSTGA.D.IGN.U8 [R2], R0, R4, P0")]),
    ("SUSTP", &[
        image!(ImageOp::Store), Machine(&["sm20", "sm50"], "SUST.P.2D.IGN [R4], R0, R6"),
        Machine(KEPLER, "SUSTGA.P.IGN.U8 [R4], R0, R6, P0"),
    ]),
    ("SUREDB", &[Machine(MAXWELL, "SUATOM.D.2D.ADD.IGN R0, [R2], R1, R4")]),
    ("SUREDP", &[image!(ImageOp::Atomic(_)), Machine(MAXWELL, "SUATOM.P.2D.ADD.IGN R0, [R2], R1, R4")]),
    ("SULEA", &[Machine(FERMI, "SULEA.2D.IGN P0, R0, [R2], 0x1")]),
    ("SUBFM", &[Machine(KEPLER, "SUBFM.3D P0, R0, R1, R2, R3")]),
    ("SUCLAMP", &[Machine(KEPLER, "SUCLAMP.BL.R4.2D P0, R0, R1, R2, 0x0")]),
    ("SUEAU", &[Machine(KEPLER, "SUEAU R0, R1, R2, R3")]),
    ("SUQ", &[image!(ImageOp::Size | ImageOp::Samples)]),
    ("MADSP", &[Machine(KEPLER, "IMADSP.SD R0, R1, R2, R3")]),
    ("TEXBAR", &[Machine(KEPLER, "TEXDEPBAR 0x1")]),
    ("DFDX", &[Ir(is!(Op::Derivative(ir::Axis::X, _))), Machine(BEFORE_MAXWELL, "FSWZ.1032.NDV R0, R1, R1, PNNPPNNP")]),
    ("DFDY", &[Ir(is!(Op::Derivative(ir::Axis::Y, _))), Machine(BEFORE_MAXWELL, "FSWZ.2301.NDV R0, R1, R1, PNPNNPNP")]),
    ("RDSV", &[Ir(is!(Op::System(_))), Machine(ALL, "S2R R0, SR_LANEID"), Machine(MAXWELL, "CS2R R0, SR_CLOCKLO")]),
    ("WRSV", &[Ir(is!(Op::Output(_)))]),
    ("PIXLD", &[Ir(is!(Op::SamplePosition(_))), Machine(ALL, "PIXLD.OFFSET R0, [R1]")]),
    ("QUADOP", &[Machine(BEFORE_MAXWELL, "FSWZ.0000.NDV R0, R1, R2, PPZPPPZP"), Machine(MAXWELL, "FSWZADD R0, R1, R2, PPZPPPZP")]),
    ("QUADON", &[Machine(ALL, "SAM")]),
    ("QUADPOP", &[Machine(ALL, "RAM")]),
    ("POPCNT", &[Ir(is!(Op::BitCount)), Machine(BEFORE_MAXWELL, "POPC R0, R1, R2"), Machine(MAXWELL, "POPC R0, R1")]),
    ("INSBF", &[Ir(is!(Op::BitInsert)), Machine(ALL, "BFI R0, R1, R2, R3")]),
    ("EXTBF", &[Ir(is!(Op::BitExtract(_) | Op::BitReverse)), Machine(ALL, "BFE.U32.BREV R0, R1, R2")]),
    ("BFIND", &[Ir(is!(Op::FindMsb(_))), Machine(ALL, "FLO.U32.SH R0, R1")]),
    ("PERMT", &[Machine(ALL, "PRMT.F4E R0, R1, R2, R3")]),
    ("ATOM", &[
        Ir(is!(Op::Atomic { .. })), Machine(ALL, "ATOM.E.CAS R0, [R2], R4, R5"),
        Machine(&["sm20", "sm30", "sm50"], "RED.E.ADD [R2], R0"), Machine(MAXWELL, "ATOMS.ADD R0, [R1], R2"),
    ]),
    ("BAR", &[
        Ir(is!(Op::Barrier)), Machine(ALL, "BAR.ARV 0x1, 0x20"), Machine(BEFORE_GK110, "BAR.RED.OR R0, P1, 0x0, P0"),
        Machine(&["sm35", "sm50"], "BAR.RED.OR 0x0, P0"),
    ]),
    ("VADD", &[
        Machine(ALL, "VADD.U8.U16 R0, R1.B1, -R2.H1, R3"), Machine(BEFORE_MAXWELL, "VADD2.SAT R0, R1.01, -R2, R3"),
        Machine(BEFORE_MAXWELL, "VADD4.UD.U8.U8.XZ R0, R1, 0x5, R3"),
    ]),
    ("VAVG", &[Machine(BEFORE_MAXWELL, "VADD2.AVRG R0, R1, R2, R3"), Machine(BEFORE_MAXWELL, "VADD4.AVRG R0, R1, R2, R3")]),
    ("VMIN", &[Machine(ALL, "VMNMX R0, R1, R2, R3"), Machine(BEFORE_MAXWELL, "VMNMX2 R0, R1, R2, R3")]),
    ("VMAX", &[Machine(ALL, "VMNMX.MX R0, R1, R2, R3"), Machine(BEFORE_MAXWELL, "VMNMX4.MX R0, R1, R2, R3")]),
    ("VSAD", &[
        Machine(ALL, "VABSDIFF.ACC R0, R1, R2, R3"), Machine(BEFORE_MAXWELL, "VABSDIFF2.ACC R0, R1, R2, R3"),
        Machine(ALL, "VABSDIFF4.U8.U8.ACC R0, R1, R2, R3"),
    ]),
    ("VSET", &[
        Machine(ALL, "VSET.LT R0, R1, R2, R3"), Machine(BEFORE_MAXWELL, "VSET2.LT R0, R1, R2, R3"),
        Machine(BEFORE_MAXWELL, "VSET4.NE.ACC R0, R1, R2, R3"),
    ]),
    ("VSHR", &[
        Machine(ALL, "VSHR.W R0, R1, R2, R3"), Machine(BEFORE_GK110, "VSHR2.MAX R0, R1, 0x3, R3"),
        Machine(BEFORE_GK110, "VSHR4.W.XY R0, R1, R2, R3"),
    ]),
    ("VSHL", &[
        Machine(ALL, "VSHL.UD.U32.U8 R0, R1, R2.B2, RZ"), Machine(BEFORE_GK110, "VSHL2.SAT R0, R1, R2.32, R3"),
        Machine(BEFORE_GK110, "VSHL4.UD.U8.W.SIMD_MIN R0, R1, R2, R3"),
    ]),
    ("VSEL", &[Machine(BEFORE_MAXWELL, "VSEL2 R0, R1, R2, P0"), Machine(BEFORE_MAXWELL, "VSEL4 R0, R1, R2, !P0")]),
    ("CCTL", &[Machine(ALL, "CCTL.E.IV [R2]"), Machine(ALL, "CCTLL.IV [R1+0x10]"), Machine(ALL, "CCTLL.IVALL")]),
    ("SHFL", &[Ir(is!(Op::Shuffle)), Machine(AFTER_FERMI, "SHFL.BFLY P0, R0, R1, 0x1, 0x1f")]),
    ("VOTE", &[Ir(is!(Op::Vote(_) | Op::Ballot)), Machine(ALL, "VOTE.ANY R0, P0, P1")]),
    ("BUFQ", &[Ir(is!(Op::BufferSize))]),
];

struct Nothing;

impl Host for Nothing {}

/// Whether the simulator has a model of an instruction, which must list as it is written.
fn is_modelled(chip: &str, text: &str) -> Result<bool, String> {
    let (target, mut storage) =
        (Target::from_name(chip).unwrap(), [MaybeUninit::uninit(); 1 << 16]);
    let code =
        warpsmith::assemble(text, target, false, &mut storage).map_err(|it| it.to_string())?;
    let listing = crate::listing(code, chip);
    if !listing.contains(&format!("*/ {text};")) {
        return Err(format!("it is listed as {listing}"));
    }
    let mut warp = Warp::new(code, target, Stage::Fragment, Limits::default()).unwrap();
    Ok(warp.step(&mut Nothing).err().is_none_or(|trap| trap.kind() != TrapKind::Unsupported))
}

fn expands_to(expression: &str, is_wanted: fn(Op) -> bool) -> bool {
    let source = format!(
        "#version 450\nlayout(location = 0) in float x; layout(location = 1) in float y;
        layout(location = 0) out float r; float inlined(float a) {{ return sqrt(a); }}
        void main() {{ r = {expression}; }}"
    );
    let mut options = front::options(Language::Glsl);
    options.stage = Some(Stage::Vertex);
    let look = |shader: &ir::Shader| shader.body.ops().any(is_wanted);
    front::read(source.as_bytes(), &options, Folding::Off, look).unwrap()
}

#[test]
fn each_upstream_operation_has_its_home() {
    let mut wrong = Vec::new();
    for (name, homes) in HOMES {
        assert!(!homes.is_empty(), "{name}");
        for home in *homes {
            match *home {
                Ir(is_home) => assert!(!is_home(Op::Unreachable), "{name} names no operation"),
                Expansion(text, is_wanted) => assert!(expands_to(text, is_wanted), "{name}"),
                Machine(chips, text) | Unmodelled(chips, text) => {
                    for chip in chips {
                        let found = is_modelled(chip, text);
                        if found != Ok(matches!(home, Machine(..))) {
                            wrong.push(format!("{name}: {text} on {chip}: {found:?}"));
                        }
                    }
                }
                Absent(reason) => assert_eq!(homes.len(), 1, "{name} has a home, though {reason}"),
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// The name after each `OP_` that follows `prefix` at the start of a line's text, between two marks.
fn names_in(file: &str, [start, end]: [&str; 2], prefix: &str) -> Vec<String> {
    let text = fs::read_to_string(shared().join("upstream").join(file)).unwrap();
    let part = text.split_once(start).unwrap().1.split_once(end).unwrap().0;
    let name = |line: &str| {
        let rest = line
            .trim_start_matches(|c: char| !c.is_alphabetic())
            .strip_prefix(prefix)?
            .strip_prefix("OP_")?;
        Some(rest.split([',', ' ', ':']).next()?.to_owned())
    };
    part.lines().filter_map(name).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn the_names_are_upstreams_and_all_that_it_emits_are_instructions() {
    let names = names_in("nv50_ir.h.txt", ["enum operation", "OP_LAST"], "");
    assert_eq!(names, Vec::from_iter(HOMES.iter().map(|(name, _)| *name)));

    let fermi = ["CodeEmitterNVC0::emitInstruction", "case OP_PHI"];
    let maxwell = ["CodeEmitterGM107::emitInstruction", "::getMinEncodingSize"];
    let emitted = [("nv50_ir_emit_nvc0.cpp.txt", fermi), ("nv50_ir_emit_gm107.diff.txt", maxwell)]
        .map(|(file, marks)| names_in(file, marks, "case "));
    assert!(emitted.iter().all(|names| names.len() > 40));
    let mut missing = BTreeSet::from_iter(emitted.iter().flatten().map(String::as_str));
    for (name, homes) in HOMES {
        if homes.iter().any(|home| matches!(home, Machine(..))) {
            missing.remove(name);
        }
    }
    // This one is newer than the header, and stands under `MAD`.
    assert_eq!(Vec::from_iter(missing), ["XMAD"]);
}
