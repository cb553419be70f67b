//! What each instruction reads and writes, and the memory that it reaches.

use super::chip::Chip;
use super::code::{SCALAR_SLOT, Slot};
use super::operations::{Kind, kind, queued_results};
use crate::chip::terascale::{
    self as isa, Access, Alu, AluOp, Cf, DataFormat, ExportKind, Fetch, FlowOp, Generation,
    IndexMode, Inline, KcacheMode, MemoryAccess, MemoryOp, Operand, Operation, PredicateSelect,
    RatAccess, RatOp, ReadOp, ResourceIndex, Select, ShareOp, TextureOp, VertexOp,
};
use crate::reference::view::{AccessKind, Memory, Register, Space};

type Add<'a> = &'a mut dyn FnMut(Register);

fn channel(register: isa::Register, channel: u8) -> Register {
    if register.relative {
        Register::Indexed(register.number, channel)
    } else {
        Register::Channel(register.number, channel)
    }
}

/// The channels in `mask`, of `burst` consecutive registers.
fn vectors(first: isa::Register, mask: u8, burst: u8, add: Add<'_>) {
    for number in (0..burst).map(|skip| first.number.saturating_add(skip)) {
        for at in (0..4).filter(|at| mask >> at & 1 != 0) {
            add(channel(isa::Register { number, ..first }, at));
        }
    }
}

/// The channels that a swizzle takes.
fn taken(swizzle: &[Select]) -> u8 {
    swizzle.iter().filter_map(|it| it.channel()).fold(0, |mask, it| mask | 1 << it as u8)
}

/// The components that a swizzle gives.
fn given(swizzle: &[Select; 4]) -> u8 {
    swizzle.iter().rfold(0, |mask, &select| mask << 1 | u8::from(select != Select::Masked))
}

/// Outside an ALU clause it is the loop index that offsets a register.
fn loop_index(registers: &[isa::Register], add: Add<'_>) {
    if registers.iter().any(|register| register.relative) {
        add(Register::LoopIndex);
    }
}

fn resource_index(index: ResourceIndex, add: Add<'_>) {
    if let Some(number) = (index as u8).checked_sub(1) {
        add(Register::ResourceIndex(number));
    }
}

fn reads_back(access: &MemoryAccess) -> bool {
    matches!(access.access, Access::Read | Access::ReadIndexed)
}

fn is_store(op: RatOp) -> bool {
    use RatOp::*;
    matches!(op, StoreTyped | StoreRaw | StoreRawFdenorm | StoreDword | StoreShort | StoreByte)
}

pub fn cf_reads(cf: &Cf, add: Add<'_>) {
    match cf {
        Cf::Flow(flow) if flow.op == FlowOp::LoopEnd => add(Register::LoopIndex),
        Cf::Flow(_) | Cf::Fetch(_) => {}
        Cf::Alu(isa::AluClause { kcache, .. })
        | Cf::AluExtended(isa::AluExtension { kcache, .. }) => {
            if kcache.iter().any(|lock| lock.mode == KcacheMode::LoopIndex) {
                add(Register::LoopIndex);
            }
            if let Cf::AluExtended(prefix) = cf {
                prefix.bank_index.into_iter().for_each(|index| resource_index(index, add));
            }
        }
        Cf::Export(isa::Export { transfer, swizzle, .. }) => {
            vectors(transfer.data, taken(swizzle), transfer.burst, add);
            loop_index(&[transfer.data], add);
        }
        Cf::Memory(access @ MemoryAccess { transfer, .. }) => {
            if !reads_back(access) {
                vectors(transfer.data, access.mask, transfer.burst, add);
            }
            if access.access.is_indexed() {
                add(Register::Channel(transfer.index, 0));
            }
            loop_index(&[transfer.data], add);
        }
        Cf::Rat(access @ RatAccess { transfer, .. }) => {
            // What a typed store or an atomic takes depends on the target, not on the mask.
            let is_raw = is_store(access.op) && access.op != RatOp::StoreTyped;
            vectors(transfer.data, if is_raw { access.mask } else { 0xf }, transfer.burst, add);
            if access.access.is_indexed() {
                vectors(isa::Register::new(transfer.index), if is_raw { 1 } else { 7 }, 1, add);
            }
            loop_index(&[transfer.data], add);
            resource_index(access.rat_index, add);
        }
    }
}

pub fn cf_writes(cf: &Cf, add: Add<'_>) {
    match cf {
        Cf::Flow(flow) if matches!(flow.op, FlowOp::LoopStart | FlowOp::LoopEnd) => {
            add(Register::LoopIndex);
        }
        Cf::Memory(access) if reads_back(access) => {
            vectors(access.transfer.data, access.mask, access.transfer.burst, add);
        }
        _ => {}
    }
}

pub fn export_space(kind: ExportKind) -> Space {
    match kind {
        ExportKind::Pixel => Space::Pixel,
        ExportKind::Position => Space::Position,
        ExportKind::Parameter => Space::Parameter,
    }
}

/// The space and the slot.
pub fn memory_space(op: MemoryOp) -> (Space, u32) {
    let from = |first: MemoryOp| op as u32 - first as u32;
    match op {
        MemoryOp::Scratch => (Space::Local, 0),
        MemoryOp::Reduction => (Space::Reduction, 0),
        MemoryOp::Export => (Space::Scatter, 0),
        _ if op < MemoryOp::Stream0 => (Space::Ring, from(MemoryOp::Ring)),
        _ if op < MemoryOp::Stream0Buf0 => (Space::Stream, from(MemoryOp::Stream0)),
        _ => (Space::Stream, from(MemoryOp::Stream0Buf0)),
    }
}

fn bytes_of(mask: u8, burst: u8) -> u32 {
    4 * mask.count_ones() * u32::from(burst)
}

pub fn cf_memory(cf: &Cf) -> Option<Memory> {
    use AccessKind::{Atomic, Load, Store};
    let (space, kind, bytes) = match cf {
        Cf::Export(it) => {
            (export_space(it.kind), Store, bytes_of(given(&it.swizzle), it.transfer.burst))
        }
        Cf::Memory(it) => {
            let kind = if reads_back(it) { Load } else { Store };
            (memory_space(it.op).0, kind, bytes_of(it.mask, it.transfer.burst))
        }
        Cf::Rat(it) => match it.op {
            RatOp::Nop => return None,
            RatOp::NopRtn => (Space::Rat, Load, 4),
            RatOp::StoreByte => (Space::Rat, Store, 1),
            RatOp::StoreShort => (Space::Rat, Store, 2),
            op if is_store(op) => (Space::Rat, Store, bytes_of(it.mask, it.transfer.burst)),
            _ => (Space::Rat, Atomic, 4),
        },
        _ => return None,
    };
    Some(Memory { space, kind, bytes })
}

pub fn alu_reads(chip: Chip, slot: &Slot, add: Add<'_>) {
    let alu = &slot.alu;
    if alu.predicate != PredicateSelect::Off {
        add(Register::Predicate(0));
    }
    for source in slot.sources() {
        let at = source.channel as u8;
        add(match source.operand {
            Operand::Gpr(number) => {
                channel(isa::Register { number, relative: source.relative }, at)
            }
            Operand::PreviousVector => Register::Previous(at),
            Operand::PreviousScalar => Register::Previous(SCALAR_SLOT as u8),
            Operand::Inline(Inline::QueueA | Inline::QueueAPop) => Register::Queue(0),
            Operand::Inline(Inline::QueueB | Inline::QueueBPop) => Register::Queue(1),
            Operand::Inline(Inline::LoopIndex) => Register::LoopIndex,
            _ => continue,
        });
    }
    if matches!(alu.op, Operation::Alu(AluOp::SetCfIdx0 | AluOp::SetCfIdx1)) {
        add(Register::Address(0));
    }
    let writes_indexed = writes_destination(alu) && alu.destination.relative;
    if writes_indexed || slot.sources().iter().any(|source| source.relative) {
        match alu.index_mode {
            IndexMode::Global => {}
            IndexMode::GlobalArX => add(Register::Address(0)),
            IndexMode::Loop if chip.mova_gpr => {
                [Register::Address(0), Register::LoopIndex].into_iter().for_each(add);
            }
            IndexMode::Loop => add(Register::LoopIndex),
            mode => add(Register::Address(mode as u8)),
        }
    }
}

#[inline]
pub fn writes_destination(alu: &Alu) -> bool {
    alu.write && (kind(alu) != Kind::Address || alu.op == AluOp::MovaFloor.into())
}

/// Whether the next group can read its result as PV or PS.
pub fn leaves_result(Slot { number, alu }: &Slot) -> bool {
    use AluOp::*;
    match alu.op {
        Operation::Lds { .. } | Operation::Alu(Nop | GroupBarrier | SetCfIdx0 | SetCfIdx1) => false,
        // Only PV.x has the result of a reduction.
        Operation::Alu(op) => kind(alu) != Kind::Reduction || op == Cube || *number == 0,
    }
}

/// What a `MOVA` loads, unless that is not modelled.
pub fn address_destination(chip: Chip, slot: &Slot) -> Option<Register> {
    Some(match (chip.generation, slot.alu.destination.number) {
        (Generation::Cayman, register @ (2 | 3)) => Register::ResourceIndex(register - 2),
        (Generation::Cayman, 1..) => return None,
        (Generation::R600 | Generation::R700, _) if slot.number != SCALAR_SLOT => {
            Register::Address(slot.number as u8)
        }
        _ => Register::Address(0),
    })
}

pub fn alu_writes(chip: Chip, slot: &Slot, add: Add<'_>) {
    let alu = &slot.alu;
    if writes_destination(alu) {
        add(channel(alu.destination, alu.channel as u8));
    }
    if leaves_result(slot) {
        add(Register::Previous(slot.number as u8));
    }
    match (kind(alu), alu.op) {
        (Kind::Address, _) => address_destination(chip, slot).into_iter().for_each(add),
        (_, Operation::Alu(AluOp::SetCfIdx0)) => add(Register::ResourceIndex(0)),
        (_, Operation::Alu(AluOp::SetCfIdx1)) => add(Register::ResourceIndex(1)),
        (_, Operation::Lds { op, .. }) => {
            let queues = (0..).zip(queued_results(op)).filter(|&(_, queued)| queued);
            queues.for_each(|(queue, _)| add(Register::Queue(queue)));
        }
        _ if alu.update_predicate => add(Register::Predicate(0)),
        _ => {}
    }
}

fn share_memory(space: Space, op: ShareOp) -> Memory {
    use AccessKind::{Atomic, Load, Store};
    use ShareOp::*;
    let (kind, bytes) = match op {
        ByteReadRet | UbyteReadRet => (Load, 1),
        ShortReadRet | UshortReadRet => (Load, 2),
        ReadRet => (Load, 4),
        ReadRelRet | Read2Ret => (Load, 8),
        ByteWrite => (Store, 1),
        ShortWrite => (Store, 2),
        Write => (Store, 4),
        WriteRel | Write2 => (Store, 8),
        XchgRelRet | Xchg2Ret | ReadwriteRet => (Atomic, 8),
        _ => (Atomic, 4),
    };
    Memory { space, kind, bytes }
}

pub fn alu_memory(alu: &Alu) -> Option<Memory> {
    let Operation::Lds { op, .. } = alu.op else { return None };
    Some(share_memory(Space::Shared, op))
}

pub fn is_whole_quad(fetch: &Fetch) -> bool {
    match fetch {
        Fetch::Texture(fetch) => fetch.whole_quad,
        Fetch::Vertex(fetch) => fetch.whole_quad,
        Fetch::Read(read) => read.whole_quad,
        Fetch::Gds(_) | Fetch::Factor(_) => false,
    }
}

pub fn fetch_reads(fetch: &Fetch, add: Add<'_>) {
    match fetch {
        Fetch::Texture(it) => {
            vectors(it.source, taken(&it.source_swizzle), 1, add);
            loop_index(&[it.source, it.destination], add);
            resource_index(it.resource_index, add);
            resource_index(it.sampler_index, add);
        }
        Fetch::Vertex(it) => {
            if it.op != VertexOp::GetBufferResinfo {
                add(channel(it.source, it.source_channel as u8));
            }
            loop_index(&[it.source, it.destination], add);
            resource_index(it.buffer_index, add);
        }
        Fetch::Read(it) => {
            if it.indexed {
                add(channel(it.source, it.source_channel as u8));
            }
            loop_index(&[it.source, it.destination], add);
        }
        Fetch::Gds(it) => {
            vectors(it.source, taken(&it.source_swizzle), 1, add);
            loop_index(&[it.source, it.destination], add);
            resource_index(it.uav_index, add);
        }
        Fetch::Factor(it) => {
            vectors(it.source, taken(&it.source_swizzle[..2]), 1, add);
            loop_index(&[it.source], add);
        }
    }
}

pub fn fetch_writes(fetch: &Fetch, add: Add<'_>) {
    use TextureOp::{KeepGradients, SetCubemapIndex, SetGradientsH, SetGradientsV};
    let (destination, swizzle, burst) = match fetch {
        Fetch::Texture(it) => match it.op {
            SetGradientsH | SetGradientsV | KeepGradients | SetCubemapIndex => return,
            TextureOp::SetTextureOffsets => return,
            _ => (it.destination, &it.destination_swizzle, 1),
        },
        // The semantic table chooses the register.
        Fetch::Vertex(it) if it.op == VertexOp::Semantic => return,
        Fetch::Vertex(it) => (it.destination, &it.destination_swizzle, 1),
        Fetch::Read(it) => (it.destination, &it.destination_swizzle, it.burst),
        Fetch::Gds(it) => (it.destination, &it.destination_swizzle, 1),
        Fetch::Factor(_) => return,
    };
    vectors(destination, given(swizzle), burst, add);
}

/// A format's name lists the widths of its components.
fn element_bytes(format: DataFormat) -> u32 {
    format.name().split('_').filter_map(|width| width.parse::<u32>().ok()).sum::<u32>() / 8
}

pub fn fetch_memory(fetch: &Fetch) -> Option<Memory> {
    let (space, bytes) = match fetch {
        Fetch::Texture(it) if it.op == TextureOp::Ld || it.op >= TextureOp::Fetch4 => {
            (Space::Texture, bytes_of(taken(&it.destination_swizzle), 1))
        }
        Fetch::Texture(_) => return None,
        Fetch::Vertex(it) if it.op == VertexOp::GetBufferResinfo => return None,
        Fetch::Vertex(it) if it.use_resource_format => {
            (Space::Buffer, bytes_of(taken(&it.destination_swizzle), 1))
        }
        Fetch::Vertex(it) => (Space::Buffer, element_bytes(it.format.data)),
        Fetch::Read(it) => {
            let space = match it.op {
                ReadOp::Scratch => Space::Local,
                ReadOp::Reduction => Space::Reduction,
                ReadOp::Scatter => Space::Scatter,
            };
            (space, bytes_of(taken(&it.destination_swizzle), it.burst))
        }
        Fetch::Gds(it) => return Some(share_memory(Space::Gds, it.op)),
        Fetch::Factor(_) => return Some(share_memory(Space::TessFactor, ShareOp::Write)),
    };
    Some(Memory { space, kind: AccessKind::Load, bytes })
}
