//! What each instruction does.

mod attribute;
mod bits;
mod compare;
mod control;
mod convert;
mod cross_lane;
mod flags;
mod float;
mod half;
mod integer;
mod memory;
mod operands;
mod surface;
mod surface_address;
mod texture;
mod texture_arguments;
mod vector;
mod video;

use alloc::format;

pub use self::surface::{image_size, sample_grid, texel_at};
pub use self::surface_address::byte_in_gob;
use super::flow::Meeting;
use super::host::Host;
use super::kernel::Kernel;
use super::lanes::Mask;
use super::warp::{Status, Warp};
use crate::chip::Isa;
use crate::chip::nvidia::{Breakpoint, Instruction, Op};
use crate::reference::world::Cause;

type Result<T = ()> = core::result::Result<T, Cause>;

/// One instruction in one warp.
pub struct Execution<'a, 'h> {
    isa: Isa,
    fixed_point_angles: bool,
    instruction: &'a Instruction,
    /// The active lanes whose guard holds.
    lanes: Mask,
    warp: &'a mut Warp,
    host: &'a mut Host<'h>,
}

impl<'a, 'h> Execution<'a, 'h> {
    pub fn new(
        kernel: &Kernel,
        instruction: &'a Instruction,
        lanes: Mask,
        warp: &'a mut Warp,
        host: &'a mut Host<'h>,
    ) -> Self {
        let Kernel { isa, fixed_point_angles, .. } = *kernel;
        Self { isa, fixed_point_angles, instruction, lanes, warp, host }
    }

    pub fn run(mut self) -> Result<Status> {
        let (lanes, mut status) = (self.lanes, Status::Running);
        match self.instruction.op {
            _ if lanes.is_empty() => {}
            Op::Bar(mode) => status = self.barrier(mode)?,
            _ => self.operate()?,
        }
        if self.instruction.join {
            self.warp.flow.meet(Meeting::Sync, lanes)?;
        }
        Ok(status)
    }

    fn unsupported<T>(&self) -> Result<T> {
        Err(Cause::Unsupported(format!("{:?}", self.instruction.op)))
    }

    fn operate(&mut self) -> Result {
        match self.instruction.op {
            Op::Fadd { round, ftz, saturate } => self.fadd(round, ftz, saturate),
            Op::Fmul { round, denormals, scale, saturate } => {
                self.fmul(round, denormals, scale, saturate)
            }
            Op::Ffma { round, denormals, saturate } => self.ffma(round, denormals, saturate),
            Op::Fmnmx { ftz } => self.fmnmx(ftz),
            Op::Fchk => self.fchk(),
            Op::Fswzadd { lanes, round, ftz, ndv } => self.fswzadd(None, lanes, round, ftz, ndv),
            Op::Fswz { source, lanes, round, ftz, ndv } => {
                self.fswzadd(Some(source), lanes, round, ftz, ndv)
            }
            Op::Mufu { function, saturate } => self.mufu(function, saturate),
            Op::Rro(reduction) => self.rro(reduction),
            Op::Dadd { round } => self.dadd(round),
            Op::Dmul { round } => self.dmul(round),
            Op::Dfma { round } => self.dfma(round),
            Op::Dmnmx => self.dmnmx(),

            Op::Hadd2 { result, ftz, saturate } => self.hadd2(result, ftz, saturate),
            Op::Hmul2 { result, denormals, saturate } => self.hmul2(result, denormals, saturate),
            Op::Hfma2 { result, denormals, saturate } => self.hfma2(result, denormals, saturate),
            Op::Hset2 { compare, combine, ftz, float_result } => {
                self.hset2(compare, combine, ftz, float_result)
            }
            Op::Hsetp2 { compare, combine, ftz, both } => self.hsetp2(compare, combine, ftz, both),

            Op::Iadd { saturate, extended, plus_one } => self.iadd(saturate, extended, plus_one),
            Op::Iadd3 { shift, extended } => self.iadd3(shift, extended),
            Op::Iscadd { shift, plus_one } => self.iscadd(shift, plus_one),
            Op::Lea { shift, high, extended } => self.lea(shift, high, extended),
            Op::Imul { signed_a, signed_b, high } => self.imul([signed_a, signed_b], high),
            Op::Imad { signed_a, signed_b, high, saturate, extended, plus_one } => {
                self.imad([signed_a, signed_b], high, saturate, extended, plus_one)
            }
            Op::Xmad { signed_a, signed_b, shift_product, merge, addend, extended } => {
                self.xmad([signed_a, signed_b], shift_product, merge, addend, extended)
            }
            Op::Imnmx { signed, step } => self.imnmx(signed, step),

            Op::Isad { signed } => self.isad(signed),
            Op::Imadsp(fields) => self.imadsp(fields),
            Op::Vadd { video, plus_one } => self.video(video, |a, b| a + b + i128::from(plus_one)),
            Op::Vabsdiff(video) => self.video(video, |a, b| (a - b).abs()),
            Op::Vmnmx { video, max } => self.vmnmx(video, max),
            Op::Vset { video, compare } => self.vset(video, compare),
            Op::Vmad { video, scale, plus_one } => self.vmad(video, scale, plus_one),
            Op::Vshl { video, wrap } => self.video_shift(video, false, wrap),
            Op::Vshr { video, wrap } => self.video_shift(video, true, wrap),
            Op::Vector(op, vector) => self.vector_video(op, vector),

            Op::Lop { op, test, extended } => self.lop(op, test, extended),
            Op::Lop3 { table, test, extended } => self.lop3(table, test, extended),
            Op::Shl { wrap, extended: false } => self.shl(wrap),
            Op::Shr { signed, wrap, reverse, extended: false } => self.shr(signed, wrap, reverse),
            Op::Shf { right, ty, wrap, high, extended: false } => self.shf(right, ty, wrap, high),
            Op::Bfe { signed, reverse } => self.bfe(signed, reverse),
            Op::Bfi => self.bfi(),
            Op::Flo { signed, shift_amount } => self.flo(signed, shift_amount),
            Op::Popc => self.popc(),
            Op::Prmt(mode) => self.prmt(mode),
            Op::Mov { lanes } => self.mov(lanes),

            Op::F2f { to, from, rounding, ftz, saturate } => {
                self.f2f(to, from, rounding, ftz, saturate)
            }
            Op::F2i { to, from, round, ftz } => self.f2i(to, from, round, ftz),
            Op::I2f { to, from, round } => self.i2f(to, from, round),
            Op::I2i { to, from, saturate } => self.i2i(to, from, saturate),

            Op::S2r(register) | Op::Cs2r(register) => self.special(register),
            Op::Vote(mode) => self.vote(mode),
            Op::Shfl(mode) => self.shuffle(mode),
            Op::B2r => self.barrier_result(),

            Op::Ld { access, .. } => self.load(access),
            Op::St(access) => self.store(access),
            Op::Ldc { size, indexing } => self.load_constant(size, indexing),
            Op::Atom(atomic) | Op::Red(atomic) => self.atomic(atomic),
            Op::Ldslk { size, offset } => self.load_locked(size, offset),
            Op::Stsul { size, offset } => self.store_unlocking(size, offset),
            // Memory is coherent here, and time is the scoreboard's business.
            Op::Cctl { .. } | Op::Cctll { .. } | Op::Membar(_) => Ok(()),
            Op::Depbar { .. } | Op::Texdepbar(_) | Op::Nop => Ok(()),

            Op::Bpt { mode: Breakpoint::Drain, .. } => Ok(()),

            Op::Ald(attributes) => self.load_attributes(attributes),
            Op::Ast(attributes) => self.store_attributes(attributes),
            Op::Al2p(attributes) => self.locate_attributes(attributes),
            Op::Ipa { offset, mode, at, saturate } => self.interpolate(offset, mode, at, saturate),
            Op::Isberd { buffer, output: false, skew: false, .. } => self.find_vertex(buffer),
            Op::Vild { offset } => self.find_own_vertex(offset),
            Op::Pixld { info, offset } => self.load_pixel_info(info, offset),
            Op::Out(mode) => self.emit(mode),

            Op::Tex { .. }
            | Op::Tld { .. }
            | Op::Tld4 { .. }
            | Op::Txd { .. }
            | Op::Tmml { .. }
            | Op::Texs { .. }
            | Op::Tlds { .. }
            | Op::Tld4s { .. } => self.texture(),
            Op::Txq { texture, query } => self.query_texture(texture, query),
            Op::Suld { surface, data, .. } if self.isa == Isa::Sm20 => {
                self.load_from_unit(surface, data)
            }
            Op::Sust { surface, data, .. } if self.isa == Isa::Sm20 => {
                self.store_to_unit(surface, data)
            }
            Op::Sulea { surface, size } => self.sulea(surface, size),
            Op::Suclamp { layout, log2_bytes, two_d, signed, offset } => {
                self.suclamp(layout, log2_bytes, two_d, signed, offset)
            }
            Op::Subfm { three_d } => self.subfm(three_d),
            Op::Sueau => self.sueau(),
            Op::Suldga(access) => self.load_computed(access),
            Op::Sustga(access) => self.store_computed(access),
            Op::Suld { surface, data, .. } => self.load_surface(surface, data),
            Op::Sust { surface, data, .. } => self.store_surface(surface, data),
            Op::Suatom { surface, op, ty, .. } | Op::Sured { surface, op, ty, .. } => {
                self.update_surface(surface, op, ty)
            }

            Op::Fset { .. }
            | Op::Fsetp { .. }
            | Op::Dset { .. }
            | Op::Dsetp { .. }
            | Op::Iset { .. }
            | Op::Isetp { .. }
            | Op::Vsetp { .. }
            | Op::Pset { .. }
            | Op::Psetp { .. }
            | Op::Cset { .. }
            | Op::Csetp { .. } => self.set(),
            Op::Fcmp { compare, ftz } => self.fcmp(compare, ftz),
            Op::Icmp { compare, signed } => self.icmp(compare, signed),
            Op::P2r { flags, byte } => self.p2r(flags, byte),
            Op::R2p(flags) => self.r2p(flags),
            Op::Sel => self.select(self.predicate(2)),

            _ => self.transfer_control(),
        }
    }
}
