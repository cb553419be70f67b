//! The line of a control-flow instruction.

use core::fmt::{self, Formatter};

use super::{count, flag, mask, property, register, swizzle};
use crate::chip::terascale::{
    AluClause, AluExtension, Cf, CfFlags, Flow, Generation, KcacheLock, KcacheMode, ResourceIndex,
    Transfer,
};

pub fn text(f: &mut Formatter<'_>, cf: &Cf, generation: Generation) -> fmt::Result {
    match cf {
        Cf::Flow(instruction) => flow(f, instruction),
        Cf::Alu(clause) => alu_clause(f, clause, generation),
        Cf::AluExtended(prefix) => extension(f, prefix),
        Cf::Fetch(clause) => {
            write!(f, "{} ADDR({}) CNT({})", clause.op, clause.address, clause.count)?;
            flags(f, clause.flags)
        }
        Cf::Export(export) => {
            let name = if export.done { "EXPORT_DONE" } else { "EXPORT" };
            write!(f, "{name} {}{}, ", export.kind, export.base)?;
            write!(f, "{}.{}", register(export.transfer.data), swizzle(&export.swizzle))?;
            transfer(f, &export.transfer, false)
        }
        Cf::Memory(memory) => {
            write!(f, "{} {}, {}, ", memory.op, memory.access, memory.base)?;
            masked_data(f, &memory.transfer, memory.mask, memory.array_size)?;
            transfer(f, &memory.transfer, memory.access.is_indexed())
        }
        Cf::Rat(rat) => {
            let name = if rat.cacheless { "MEM_RAT_CACHELESS" } else { "MEM_RAT" };
            write!(f, "{name} {}, {}, RAT{}, ", rat.op, rat.access, rat.rat)?;
            masked_data(f, &rat.transfer, rat.mask, rat.array_size)?;
            property(f, "RAT_INDEX", rat.rat_index)?;
            transfer(f, &rat.transfer, rat.access.is_indexed())
        }
    }
}

fn flags(f: &mut Formatter<'_>, flags: CfFlags) -> fmt::Result {
    flag(f, "WHOLE_QUAD", flags.whole_quad)?;
    flag(f, "VALID_PIX", flags.valid_pixel)?;
    flag(f, "NO_BARRIER", !flags.barrier)?;
    flag(f, "END_OF_PROGRAM", flags.end_of_program)
}

fn flow(f: &mut Formatter<'_>, flow: &Flow) -> fmt::Result {
    f.write_str(flow.op.name())?;
    property(f, "ADDR", flow.address)?;
    property(f, "POP_CNT", flow.pop_count)?;
    property(f, "CF_CONST", flow.constant)?;
    property(f, "COND", flow.condition)?;
    property(f, "COUNT", flow.count)?;
    flags(f, flow.flags)
}

fn locks(f: &mut Formatter<'_>, first_set: usize, locks: &[KcacheLock; 2]) -> fmt::Result {
    for (set, lock) in (first_set..).zip(locks).filter(|(_, lock)| **lock != KcacheLock::default())
    {
        let first = u32::from(lock.line) * 16;
        write!(f, " KCACHE{set}(CB{}:{first}", lock.bank)?;
        match lock.mode {
            KcacheMode::Unlocked => f.write_str(")"),
            KcacheMode::OneLine => write!(f, "-{})", first + 15),
            KcacheMode::TwoLines => write!(f, "-{})", first + 31),
            KcacheMode::LoopIndex => f.write_str("+AL)"),
        }?;
    }
    Ok(())
}

fn alu_clause(f: &mut Formatter<'_>, clause: &AluClause, generation: Generation) -> fmt::Result {
    write!(f, "{} ADDR({}) CNT({})", clause.op, clause.address, clause.count)?;
    locks(f, 0, &clause.kcache)?;
    let alternate = if generation == Generation::R600 { "USES_WATERFALL" } else { "ALT_CONST" };
    flag(f, alternate, clause.alternate)?;
    flag(f, "WHOLE_QUAD", clause.whole_quad)?;
    flag(f, "NO_BARRIER", !clause.barrier)
}

fn extension(f: &mut Formatter<'_>, prefix: &AluExtension) -> fmt::Result {
    f.write_str("ALU_EXTENDED")?;
    locks(f, 2, &prefix.kcache)?;
    for (set, &index) in prefix.bank_index.iter().enumerate() {
        if index != ResourceIndex::None {
            write!(f, " BANK_INDEX{set}({index})")?;
        }
    }
    flag(f, "NO_BARRIER", !prefix.barrier)
}

fn masked_data(f: &mut Formatter<'_>, transfer: &Transfer, bits: u8, size: u16) -> fmt::Result {
    write!(f, "{}.{}", register(transfer.data), mask(|channel| bits >> channel & 1 != 0))?;
    property(f, "ARRAY_SIZE", size)
}

fn transfer(f: &mut Formatter<'_>, transfer: &Transfer, indexed: bool) -> fmt::Result {
    if indexed || transfer.index != 0 {
        write!(f, " INDEX(R{})", transfer.index)?;
    }
    count(f, "ELEM_SIZE", transfer.element_words)?;
    count(f, "BURST", transfer.burst)?;
    flag(f, "MARK", transfer.mark)?;
    flags(f, transfer.flags)
}
