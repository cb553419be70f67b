//! The lines of control-flow instructions.

use super::syntax::{
    Property, comma, mask, named, numbered, properties, register, register_number, swizzle,
};
use crate::assemble::scanner::Scanner;
use crate::chip::terascale::{
    Access, AluClause, AluClauseOp, AluExtension, Cf, CfFlags, Condition, Export, ExportKind,
    FetchClause, FetchClauseOp, Flow, FlowOp, KcacheLock, KcacheMode, MemoryAccess, MemoryOp,
    RatAccess, RatOp, ResourceIndex, Transfer,
};
use crate::error::{Result, malformed};

const LINE_VECTORS: u32 = 16;

#[derive(Clone, Copy)]
pub enum Address<'t> {
    Number(u32),
    Label(&'t str),
}

/// An instruction whose address and count are not in it yet.
#[derive(Clone, Copy)]
pub struct Control<'t> {
    pub cf: Cf,
    pub address: Option<Address<'t>>,
    pub count: Option<u8>,
}

pub fn parse<'t>(scanner: &mut Scanner<'t>) -> Result<Control<'t>> {
    let mut control = Control { cf: operands(scanner)?, address: None, count: None };
    properties(scanner, |property| {
        match (property.name, &control.cf) {
            ("ADDR", Cf::Flow(_) | Cf::Alu(_) | Cf::Fetch(_)) => {
                control.address = Some(property.value(address)?)
            }
            ("CNT", Cf::Alu(_) | Cf::Fetch(_)) => control.count = Some(property.number()?),
            _ => return set(&mut control.cf, property),
        }
        Ok(true)
    })?;
    Ok(control)
}

fn address<'t>(scanner: &mut Scanner<'t>) -> Result<Address<'t>> {
    let is_label = |word: &&str| !word.starts_with(|first: char| first.is_ascii_digit());
    match scanner.word(|word| Some(word).filter(is_label)) {
        Some(name) => Ok(Address::Label(name)),
        None => scanner.integer().map(Address::Number),
    }
}

fn operands(scanner: &mut Scanner) -> Result<Cf> {
    let (start, flags) = (*scanner, CfFlags::BARRIER);
    Ok(match scanner.word(Some).unwrap_or_default() {
        "ALU_EXTENDED" => Cf::AluExtended(AluExtension { barrier: true, ..Default::default() }),
        name @ ("EXPORT" | "EXPORT_DONE") => {
            let mut kinds = ExportKind::ALL.iter();
            let place = kinds.find_map(|&kind| Some((kind, numbered(scanner, kind.name())?)));
            let (kind, base) = place.ok_or_else(|| {
                scanner.error(malformed!("expected PIX, POS or PARAM and a number"))
            })?;
            let transfer = data(scanner)?;
            Cf::Export(Export {
                done: name != "EXPORT",
                kind,
                base,
                swizzle: swizzle(scanner)?,
                transfer,
            })
        }
        name @ ("MEM_RAT" | "MEM_RAT_CACHELESS") => {
            let op = named(scanner, RatOp::from_name, malformed!("no such RAT operation"))?;
            comma(scanner)?;
            let access = access(scanner)?;
            let rat = numbered(scanner, "RAT")
                .ok_or_else(|| scanner.error(malformed!("expected RAT and a number")))?;
            let (transfer, mask) = masked_data(scanner)?;
            let (cacheless, rat_index) = (name != "MEM_RAT", ResourceIndex::None);
            Cf::Rat(RatAccess {
                op,
                cacheless,
                access,
                rat,
                rat_index,
                array_size: 0,
                mask,
                transfer,
            })
        }
        name if let Some(op) = MemoryOp::from_name(name) => {
            let (access, base) = (access(scanner)?, scanner.integer()?);
            let (transfer, mask) = masked_data(scanner)?;
            Cf::Memory(MemoryAccess { op, access, base, array_size: 0, mask, transfer })
        }
        name if let Some(op) = AluClauseOp::from_name(name) => {
            Cf::Alu(AluClause { op, barrier: true, ..Default::default() })
        }
        name if let Some(op) = FetchClauseOp::from_name(name) => {
            Cf::Fetch(FetchClause { op, flags, ..Default::default() })
        }
        name if let Some(op) = FlowOp::from_name(name) => {
            Cf::Flow(Flow { op, flags, ..Default::default() })
        }
        _ => return Err(start.error(malformed!("no such instruction"))),
    })
}

fn access(scanner: &mut Scanner) -> Result<Access> {
    let access = named(scanner, Access::from_name, malformed!("expected WRITE or another access"))?;
    comma(scanner).map(|()| access)
}

fn data(scanner: &mut Scanner) -> Result<Transfer> {
    comma(scanner)?;
    let (data, flags) = (register(scanner)?, CfFlags::BARRIER);
    Ok(Transfer { data, index: 0, element_words: 1, burst: 1, mark: false, flags })
}

fn masked_data(scanner: &mut Scanner) -> Result<(Transfer, u8)> {
    let transfer = data(scanner)?;
    scanner.expect(".", malformed!("expected a dot and a mask"))?;
    Ok((transfer, mask(scanner)?))
}

fn set(cf: &mut Cf, property: &mut Property) -> Result<bool> {
    let indexed = |prefix: &str| property.name.strip_prefix(prefix)?.parse::<usize>().ok();
    let (set, bank) = (indexed("KCACHE"), indexed("BANK_INDEX"));
    match (cf, property.name) {
        (Cf::Flow(flow), "POP_CNT") => flow.pop_count = property.number()?,
        (Cf::Flow(flow), "CF_CONST") => flow.constant = property.number()?,
        (Cf::Flow(flow), "COND") => flow.condition = property.choice(Condition::from_name)?,
        (Cf::Flow(flow), "COUNT") => flow.count = property.number()?,
        (Cf::Flow(Flow { flags, .. }) | Cf::Fetch(FetchClause { flags, .. }), name) => {
            return Ok(set_flag(flags, name));
        }
        (Cf::Alu(clause), _) if let Some(set @ 0..2) = set => {
            clause.kcache[set] = property.value(lock)?
        }
        (Cf::Alu(clause), "USES_WATERFALL" | "ALT_CONST") => clause.alternate = true,
        (Cf::Alu(clause), "WHOLE_QUAD") => clause.whole_quad = true,
        (
            Cf::Alu(AluClause { barrier, .. }) | Cf::AluExtended(AluExtension { barrier, .. }),
            "NO_BARRIER",
        ) => {
            *barrier = false;
        }
        (Cf::AluExtended(extension), _) if let Some(set @ 2..4) = set => {
            extension.kcache[set - 2] = property.value(lock)?;
        }
        (Cf::AluExtended(extension), _) if let Some(set @ 0..4) = bank => {
            extension.bank_index[set] = property.choice(ResourceIndex::from_name)?;
        }
        (Cf::Rat(access), "RAT_INDEX") => {
            access.rat_index = property.choice(ResourceIndex::from_name)?
        }
        (
            Cf::Memory(MemoryAccess { array_size, .. }) | Cf::Rat(RatAccess { array_size, .. }),
            "ARRAY_SIZE",
        ) => {
            *array_size = property.number()?;
        }
        (Cf::Memory(MemoryAccess { transfer, .. }) | Cf::Rat(RatAccess { transfer, .. }), _)
        | (Cf::Export(Export { transfer, .. }), _) => return set_transfer(transfer, property),
        _ => return Ok(false),
    }
    Ok(true)
}

fn set_flag(flags: &mut CfFlags, name: &str) -> bool {
    match name {
        "NO_BARRIER" => flags.barrier = false,
        "WHOLE_QUAD" => flags.whole_quad = true,
        "VALID_PIX" => flags.valid_pixel = true,
        "END_OF_PROGRAM" => flags.end_of_program = true,
        _ => return false,
    }
    true
}

fn set_transfer(transfer: &mut Transfer, property: &mut Property) -> Result<bool> {
    match property.name {
        "INDEX" => transfer.index = property.value(register_number)?,
        "ELEM_SIZE" => transfer.element_words = property.number()?,
        "BURST" => transfer.burst = property.number()?,
        "MARK" => transfer.mark = true,
        name => return Ok(set_flag(&mut transfer.flags, name)),
    }
    Ok(true)
}

fn lock(scanner: &mut Scanner) -> Result<KcacheLock> {
    let bank = numbered(scanner, "CB")
        .ok_or_else(|| scanner.error(malformed!("expected CB and a bank")))?;
    scanner.expect(":", malformed!("expected a colon"))?;
    let start = *scanner;
    let wrong =
        || start.error(malformed!("a lock is one or two lines of 16 vectors, of the first 4096"));
    let first = scanner.integer::<u32>()?;
    let line = u8::try_from(first / LINE_VECTORS)
        .ok()
        .filter(|_| first % LINE_VECTORS == 0)
        .ok_or_else(wrong)?;
    let mode = match () {
        () if scanner.eat("+AL") => KcacheMode::LoopIndex,
        () if !scanner.eat("-") => KcacheMode::Unlocked,
        () => match scanner.integer::<u32>()?.wrapping_sub(first).wrapping_add(1) {
            LINE_VECTORS => KcacheMode::OneLine,
            vectors if vectors == 2 * LINE_VECTORS => KcacheMode::TwoLines,
            _ => return Err(wrong()),
        },
    };
    Ok(KcacheLock { mode, bank, line })
}
