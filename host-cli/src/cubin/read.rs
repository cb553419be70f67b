//! The kernels of a cubin, whether it is ours or ptxas's.

use std::collections::BTreeMap;
use std::fmt::Write;

use object::Endianness;
use object::elf::{EM_CUDA, FileHeader32, FileHeader64};
use object::read::elf::{FileHeader, SectionHeader};
use warpsmith::{Limits, Target};

use super::{ARGUMENT_BYTES, BARRIERS_SHIFT, DATA_BANK, KERNEL, REGISTERS_SHIFT, Record, SIZED};
use crate::code::{Code, Purpose};
use crate::failure::{Failure, Result};

pub fn read(file: &[u8]) -> Result<Vec<Code<'_>>> {
    match FileHeader64::<Endianness>::parse(file) {
        Ok(header) => kernels(header, file),
        Err(_) => kernels(FileHeader32::parse(file).map_err(damaged)?, file),
    }
}

fn damaged(error: object::Error) -> Failure {
    Failure::new(format!("not a whole cubin: {error}"))
}

fn kernels<'f, H: FileHeader<Endian = Endianness>>(
    header: &H,
    file: &'f [u8],
) -> Result<Vec<Code<'f>>> {
    let order = header.endian().map_err(damaged)?;
    if header.e_machine(order) != EM_CUDA {
        return Err(Failure::new("this is an ELF file, but not a cubin"));
    }
    let generation = header.e_flags(order).0 as u8;
    let target = Target::from_name(&format!("sm{generation}"));
    let target = target.ok_or_else(|| {
        Failure::new(format!("this cubin is for sm_{generation}, which is no target"))
    })?;
    let sections = header.sections(order, file).map_err(damaged)?;
    let own = |prefix: &str| {
        Some(sections.section_by_name(order, format!("{prefix}.{KERNEL}").as_bytes())?.1)
    };
    let contents =
        |prefix: &str| own(prefix).map_or(Ok(&[][..]), |it| it.data(order, file).map_err(damaged));
    let size = |prefix| own(prefix).map_or(0, |it| it.sh_size(order).into());

    // ptxas keeps its jump tables in the same bank as we do.
    let bank_prefix = format!(".nv.constant{DATA_BANK}.");
    let data_by_kernel = BTreeMap::from_iter(sections.iter().filter_map(|section| {
        let name = sections.section_name(order, section).ok()?;
        Some((name.strip_prefix(bank_prefix.as_bytes())?, section.data(order, file).ok()?))
    }));

    let mut kernels = Vec::new();
    for section in sections.iter() {
        let name = sections.section_name(order, section).map_err(damaged)?;
        let Some(name) = name.strip_prefix(b".text.") else { continue };
        let registers = section.sh_info(order) >> REGISTERS_SHIFT;
        let mut kernel = Code::raw(target, section.data(order, file).map_err(damaged)?)?;
        kernel.title = format!("kernel {}, {registers} registers", name.escape_ascii());
        kernel.banks.extend(data_by_kernel.get(name).map(|&data| (DATA_BANK, data)));
        kernel.limits = Limits::default();
        kernel.limits.registers = (registers > 0).then_some(registers);
        // Another compiler's kernel has a name, arguments and banks that we could not write again.
        let info = if name == KERNEL.as_bytes() { contents(".nv.info")? } else { &[] };
        if let (Some([x, y, z]), Some([stack_bytes])) =
            (record(info, Record::Reqntid), record(info, Record::CrsStackSize))
        {
            let argument_bytes =
                record(info, Record::ParamCbank).map_or(0, |[_, place]| place >> u16::BITS);
            kernel.purpose = Some(Purpose::Cuda { arguments: argument_bytes / ARGUMENT_BYTES });
            let (text, local_bytes) = (&mut kernel.description, size(".nv.local"));
            let _ = writeln!(
                text,
                "//.program compute\n//.registers {registers}\n//.local_bytes {local_bytes}"
            );
            let _ = writeln!(text, "//.stack_entries {}", stack_entries(stack_bytes));
            let _ = writeln!(
                text,
                "//.mode workgroup_size {x}, {y}, {z}\n//.mode shared_bytes {}",
                size(".nv.shared")
            );
            kernel.limits.lacks_shared_memory = size(".nv.shared") == 0;
            kernel.limits.lacks_barrier = section.sh_flags(order).0 >> BARRIERS_SHIFT == 0;
            if !kernel.limits.lacks_barrier {
                *text += "//.uses barrier\n";
            }
            for line in contents(&format!(".nv.constant{DATA_BANK}"))?.chunks(32) {
                let _ = writeln!(
                    text,
                    "//.data {}",
                    String::from_iter(line.iter().map(|byte| format!("{byte:02x}")))
                );
            }
            kernel.limits.local_bytes = local_bytes.try_into().ok();
        }
        kernels.push(kernel);
    }
    if kernels.is_empty() { Err(Failure::new("this cubin has no kernel")) } else { Ok(kernels) }
}

/// The most entries that need no more memory than this. `docs/containers.md` has the rule.
fn stack_entries(bytes: u32) -> u32 {
    (bytes.saturating_sub(512) / 16).max(16)
}

/// The words of a record in an `.nv.info` section.
fn record<const N: usize>(info: &[u8], wanted: Record) -> Option<[u32; N]> {
    let mut words = info.as_chunks::<4>().0.iter().copied();
    loop {
        let [form, kind, size @ ..] = words.next()?;
        let count = if u32::from(form) == SIZED {
            usize::from(u16::from_le_bytes(size)).div_ceil(4)
        } else {
            0
        };
        let payload: Vec<u32> = words.by_ref().take(count).map(u32::from_le_bytes).collect();
        if kind == wanted as u8 {
            return payload.try_into().ok();
        }
    }
}
