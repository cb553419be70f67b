//! The program header against the code. The fields are those of NVIDIA's "Shader Program Header".

use bitfield::{Bit, BitRange, bitfield};

use crate::chip::Isa;
use crate::chip::nvidia::{
    Access, Atomic, Attributes, FloatType, Instruction, Interpolation, Op, Operand, Reg, Space,
};
use crate::reference::Limits;
use crate::reference::nvidia::rule::Rule;

bitfield! {
    struct Header([u8]);
    u32;
    stage, _: 13, 10;
    kills_pixels, _: 15;
    does_global_store, _: 16;
    does_load_or_store, _: 26;
    does_fp64, _: 27;
    patch_words, _: 63, 56;
    first_read_back, _: 147, 140;
    last_read_back, _: 159, 152;
    target_mask, _: 579, 576, 8;
    writes_sample_mask, _: 608;
    writes_depth, _: 609;
}

const TESS_CONTROL: u32 = 2;
const PIXEL: u32 = 5;
const TARGETS: usize = 8;

/// The bits at which the maps start.
const INPUTS: usize = 0x14 * 8;
const OUTPUTS: usize = 0x32 * 8;
const PIXEL_GENERICS: usize = 0x18 * 8;
const PIXEL_DISTANCES: usize = 0x3a * 8;
const FLAT: u8 = 1;

/// Words of attribute space.
const GENERICS: usize = 0x80 / 4;
const COLORS: usize = 0x280 / 4;
const DISTANCES: usize = 0x2c0 / 4;
const FIXED_TEXTURES: usize = 0x300 / 4;
const UNMAPPED: usize = 0x3c0 / 4;

pub fn is_tess_control(limits: &Limits) -> bool {
    limits.header.is_some_and(|bytes| Header(bytes).stage() == TESS_CONTROL)
}

/// How many registers the hardware may read when a thread ends. Raw code could be of any stage.
pub fn result_registers(isa: Isa, limits: &Limits) -> usize {
    match limits.header.map(Header) {
        Some(header) if header.stage() == PIXEL => {
            header.last_result(isa).unwrap_or(0) as usize + 4
        }
        None if limits.registers.is_none() => usize::MAX,
        _ => 0,
    }
}

pub fn check(isa: Isa, instruction: &Instruction, limits: &Limits, mut report: impl FnMut(Rule)) {
    if limits.local_bytes.is_some_and(|bytes| leaves_local_memory(instruction, bytes)) {
        report(Rule::LocalLimit);
    }
    match instruction.op {
        Op::Bar(_) if limits.lacks_barrier => report(Rule::UndeclaredBarrier),
        Op::Ld { access: Access { space, .. }, .. }
        | Op::St(Access { space, .. })
        | Op::Atom(Atomic { space, .. })
            if space == Space::Shared && limits.lacks_shared_memory =>
        {
            report(Rule::UndeclaredShared)
        }
        _ => {}
    }
    let Some(header) = limits.header.map(Header) else { return };
    header.switches_off(instruction.op).into_iter().for_each(&mut report);
    // An index can reach any word.
    let is_fixed = instruction.src[0].operand == Operand::Reg(Reg::ZERO);
    let is_declared = match instruction.op {
        Op::Ald(words) if is_fixed => header.declares(words, false),
        Op::Ast(words) if is_fixed => header.declares(words, true),
        Op::Ipa { offset, mode, .. } if is_fixed => header.interpolates(offset, mode),
        _ => true,
    };
    if !is_declared {
        report(Rule::HeaderAttribute);
    }
    let last_result = header.last_result(isa).filter(|_| matches!(instruction.op, Op::Exit(_)));
    if last_result.zip(limits.registers).is_some_and(|(last, count)| last >= count) {
        report(Rule::HeaderResults);
    }
}

fn leaves_local_memory(instruction: &Instruction, bytes: u32) -> bool {
    let (Op::Ld { access, .. } | Op::St(access)) = instruction.op else { return false };
    let is_fixed = instruction.src[0].operand == Operand::Reg(Reg::ZERO);
    let least_start = if is_fixed { access.offset as u32 } else { 0 };
    access.space == Space::Local && least_start.saturating_add(access.size.bytes()) > bytes
}

/// The rule that is broken, if the chip skips this operation for want of a bit.
#[cfg(feature = "simulator")]
pub fn switches_off(header: [u8; 80], op: Op) -> Option<Rule> {
    Header(header).switches_off(op)
}

impl Header<[u8; 80]> {
    fn switches_off(&self, op: Op) -> Option<Rule> {
        let (is_access, is_global_store) = match op {
            Op::St(access) => (true, matches!(access.space, Space::Global | Space::Generic)),
            Op::Atom(_) | Op::Red(_) | Op::Sust { .. } | Op::Sustga(_) => (true, true),
            Op::Suatom { .. } | Op::Sured { .. } => (true, true),
            Op::Ld { .. } | Op::Suld { .. } | Op::Suldga(_) => (true, false),
            _ => (false, false),
        };
        // NAK and Mesa count every conversion with a 64-bit side.
        let is_fp64 = match op {
            Op::Dadd { .. } | Op::Dmul { .. } | Op::Dfma { .. } => true,
            Op::Dmnmx | Op::Dset { .. } | Op::Dsetp { .. } => true,
            Op::F2f { to, from, .. } => [to, from].contains(&FloatType::F64),
            Op::F2i { to, from, .. } => to.bits().max(from.bits()) == 64,
            Op::I2f { to, from, .. } => to.bits().max(from.bits()) == 64,
            _ => false,
        };
        let needs = [
            (is_access && !self.does_load_or_store(), Rule::HeaderMemory),
            (is_global_store && !self.does_global_store(), Rule::HeaderStores),
            (is_fp64 && !self.does_fp64(), Rule::HeaderDoubles),
            (matches!(op, Op::Kil(_)) && !self.kills_pixels(), Rule::HeaderKill),
        ];
        needs.into_iter().find_map(|(is_unmet, rule)| is_unmet.then_some(rule))
    }

    fn declares(&self, access: Attributes, stores: bool) -> bool {
        let first = usize::from(access.offset as u16) / 4;
        let read_back = self.first_read_back() as usize..=self.last_read_back() as usize;
        (first..first + usize::from(access.words)).all(|word| match () {
            () if access.patch => {
                self.stage() != TESS_CONTROL || word < self.patch_words() as usize
            }
            () if word >= UNMAPPED => false,
            () if stores => self.bit(OUTPUTS + word),
            () if access.output => self.bit(OUTPUTS + word) && read_back.contains(&word),
            () => self.bit(INPUTS + word),
        })
    }

    fn interpolates(&self, address: u16, mode: Interpolation) -> bool {
        match usize::from(address) / 4 {
            word @ ..GENERICS => self.bit(INPUTS + word),
            word @ GENERICS..COLORS => {
                let low = PIXEL_GENERICS + 2 * (word - GENERICS);
                let code: u8 = self.bit_range(low + 1, low);
                code == FLAT || code != 0 && mode != Interpolation::Constant
            }
            word @ DISTANCES..FIXED_TEXTURES => self.bit(PIXEL_DISTANCES + word - DISTANCES),
            // OpenGL's fixed-function varyings, and the facing, which is in no map.
            _ => true,
        }
    }

    /// The first register of the last result that a pixel program leaves.
    fn last_result(&self, isa: Isa) -> Option<u32> {
        let colors =
            4 * (0..TARGETS).filter(|&target| self.target_mask(target) != 0).count() as u32;
        let has_mask = self.writes_sample_mask();
        match () {
            () if self.stage() != PIXEL => None,
            () if self.writes_depth() => Some(colors + u32::from(has_mask || isa != Isa::Sm20)),
            () if has_mask => Some(colors),
            () => colors.checked_sub(4),
        }
    }
}
