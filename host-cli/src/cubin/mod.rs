//! A compute shader as a CUDA kernel, in the ELF file that NVIDIA's tools and GPU simulators read.

mod read;

use object::build::elf::{Builder, Section, SectionData, SectionId};
use object::{Endianness, elf};
use warpsmith::{Abi, Isa, Program, ResourceKind, Stage, Table, Target};

pub use self::read::read;
use crate::failure::{Failure, Result};

const KERNEL: &str = "main";
/// Each argument is a pointer or a size.
const ARGUMENT_BYTES: u32 = 8;
/// Multi2Sim takes the size of all arguments from one byte, so these come to 248 bytes.
const STORAGE_BUFFERS: u32 = 12;
const UNIFORM_BUFFERS: u32 = 7;
pub const DATA_BANK: u32 = 2;

/// The form of a record that has its size and then some words.
const SIZED: u32 = 4;
/// Where a kernel's section has its registers and its barriers, in its info and in its flags.
const REGISTERS_SHIFT: u32 = 24;
const BARRIERS_SHIFT: u32 = 20;

/// The symbols' positions, after the null symbol.
const BANK_SYMBOL: u32 = 1;
const KERNEL_SYMBOL: u32 = 2;

/// What a CUDA driver does for a generation, with offsets into constant bank 0.
struct Driver {
    generation: u32,
    grid_size: u32,
    arguments: u32,
}

fn driver(target: Target) -> Driver {
    let (generation, grid_size, arguments) = match target.isa() {
        Isa::Sm20 => (20, 0x14, 0x20),
        Isa::Sm30 => (30, 0x34, 0x140),
        Isa::Sm35 => (35, 0x34, 0x140),
        Isa::Sm52 => (52, 0x14, 0x140),
        Isa::Sm53 => (53, 0x14, 0x140),
        _ => (50, 0x14, 0x140),
    };
    Driver { generation, grid_size, arguments }
}

/// A kernel has only its arguments: a pointer and a size for each storage buffer, then a pointer
/// for each uniform buffer.
pub fn abi(target: Target) -> Abi {
    let (driver, mut abi) = (driver(target), Abi::GENERIC);
    abi.workgroup_count = driver.grid_size;
    abi.data_bank = DATA_BANK;
    abi.first_uniform_bank = DATA_BANK + 1;
    let tables = &mut abi.stages[Stage::Compute as usize];
    let uniforms = driver.arguments + STORAGE_BUFFERS * 2 * ARGUMENT_BYTES;
    tables.storage_buffers = Table { offset: driver.arguments, slots: STORAGE_BUFFERS };
    tables.uniform_addresses = Table { offset: uniforms, slots: UNIFORM_BUFFERS };
    (tables.uniform_banks, tables.textures.slots, tables.images.slots) = (0, 0, 0);
    abi
}

pub fn argument_count(program: &Program<'_>) -> u32 {
    let ends = program.reflection.resources.iter().filter_map(|resource| {
        let end = resource.slot? + resource.count;
        Some(if resource.kind == ResourceKind::StorageBuffer {
            2 * end
        } else {
            2 * STORAGE_BUFFERS + end
        })
    });
    ends.max().unwrap_or(0)
}

/// The records of an `.nv.info` section, by nvdisasm's names for them.
#[derive(Clone, Copy)]
enum Record {
    ParamCbank = 0x0a,
    Reqntid = 0x10,
    KparamInfo = 0x17,
    CbankParamSize = 0x19,
    CrsStackSize = 0x1e,
    Regcount = 0x2f,
}

fn record(info: Record, words: &[u32]) -> Vec<u8> {
    let head = SIZED | (info as u32) << 8 | (size_of_val(words) as u32) << 16;
    [&[head], words].concat().into_iter().flat_map(u32::to_le_bytes).collect()
}

fn kernel_info(program: &Program<'_>, first_argument: u32, count: u32) -> Result<Vec<u8>> {
    const HALF_WORD: u8 = 3;
    /// An argument's size, above the flags that ptxas gives every argument.
    const ARGUMENT: u32 = ARGUMENT_BYTES << 18 | 0x1_f000;
    let bytes = count * ARGUMENT_BYTES;
    // Multi2Sim expects this record first.
    let mut info = record(Record::ParamCbank, &[BANK_SYMBOL, bytes << 16 | first_argument]);
    info.extend([HALF_WORD, Record::CbankParamSize as u8, bytes as u8, 0]);
    for index in (0..count).rev() {
        info.extend(record(
            Record::KparamInfo,
            &[0, (index * ARGUMENT_BYTES) << 16 | index, ARGUMENT],
        ));
    }
    info.extend(record(Record::Reqntid, &program.workgroup_size()));
    info.extend(record(Record::CrsStackSize, &[program.stack_bytes()?]));
    Ok(info)
}

fn section<'b, 'd>(
    file: &'b mut Builder<'d>,
    name: &str,
    data: SectionData<'d>,
    flags: elf::SectionFlags,
) -> &'b mut Section<'d> {
    let section = file.sections.add();
    section.sh_type = match data {
        SectionData::SectionString | SectionData::String => elf::SHT_STRTAB,
        SectionData::Symbol => elf::SHT_SYMTAB,
        SectionData::UninitializedData(_) => elf::SHT_NOBITS,
        _ if name.starts_with(".nv.info") => elf::SectionType(elf::SHT_LOPROC),
        _ => elf::SHT_PROGBITS,
    };
    section.name = name.replace('*', KERNEL).into_bytes().into();
    (section.data, section.sh_flags, section.sh_addralign) = (data, flags, 16);
    section
}

fn empty_file(generation: u32) -> Builder<'static> {
    const CUDA_ABI: u8 = 0x33;
    const UNIFIED_TEXTURES_AND_WIDE_ADDRESSES: u32 = 0x500;
    // The simulators of Fermi and Kepler read only 32-bit files.
    let mut file = Builder::new(Endianness::Little, generation >= 50);
    let header = &mut file.header;
    (header.os_abi, header.abi_version) = (elf::OsAbi(CUDA_ABI), 7);
    (header.e_type, header.e_machine) = (elf::ET_EXEC, elf::EM_CUDA);
    header.e_flags =
        elf::FileFlags(generation << 16 | UNIFIED_TEXTURES_AND_WIDE_ADDRESSES | generation);
    file
}

fn add_symbols(file: &mut Builder<'_>, bank: SectionId, text: SectionId, code_bytes: usize) {
    const ENTRY_POINT: u8 = 0x10;
    let name = file.sections.get(bank).name.clone();
    let symbol = file.symbols.add();
    (symbol.name, symbol.section) = (name, Some(bank));
    symbol.set_st_info(elf::STB_LOCAL, elf::STT_SECTION);
    let symbol = file.symbols.add();
    (symbol.name, symbol.section, symbol.st_size) = (KERNEL.into(), Some(text), code_bytes as u64);
    symbol.set_st_info(elf::STB_GLOBAL, elf::STT_FUNC);
    symbol.st_other = elf::SymbolOther(ENTRY_POINT);
}

pub fn write(program: &Program<'_>, arguments: u32) -> Result<Vec<u8>> {
    if program.stage != Stage::Compute {
        return Err(Failure::new(format!(
            "a cubin holds a compute shader, not a {} shader",
            program.stage
        )));
    }
    const MOST_ARGUMENTS: u32 = 2 * STORAGE_BUFFERS + UNIFORM_BUFFERS;
    if arguments > MOST_ARGUMENTS {
        return Err(Failure::over_limit(MOST_ARGUMENTS, "arguments of a kernel"));
    }
    if program.registers > u8::MAX.into() {
        return Err(Failure::over_limit(u8::MAX, "registers"));
    }
    let driver = driver(program.target);
    let (none, bytes) = (elf::SectionFlags(0), |bytes: Vec<u8>| SectionData::Data(bytes.into()));
    let mut file = empty_file(driver.generation);
    section(&mut file, ".shstrtab", SectionData::SectionString, none);
    section(&mut file, ".strtab", SectionData::String, none);
    let symbols = Some(section(&mut file, ".symtab", SectionData::Symbol, none).id());

    let barriers = elf::SectionFlags(u64::from(program.uses_barrier()) << BARRIERS_SHIFT);
    let flags = elf::SHF_ALLOC | elf::SHF_EXECINSTR | barriers;
    let text = section(&mut file, ".text.*", bytes(program.code.to_vec()), flags);
    (text.sh_link_section, text.sh_addralign) = (symbols, 64);
    text.sh_info = program.registers << REGISTERS_SHIFT | KERNEL_SYMBOL;
    let text = text.id();

    let registers = record(Record::Regcount, &[KERNEL_SYMBOL, program.registers]);
    section(&mut file, ".nv.info", bytes(registers), none).sh_link_section = symbols;
    let mut own_section = |name: &str, data, flags| {
        let section = section(&mut file, name, data, flags);
        section.sh_link_section = symbols.filter(|_| flags == none);
        section.sh_info_section = Some(text);
        section.id()
    };
    own_section(".nv.info.*", bytes(kernel_info(program, driver.arguments, arguments)?), none);
    let bank = vec![0; (driver.arguments + arguments * ARGUMENT_BYTES) as usize];
    let bank = own_section(".nv.constant0.*", bytes(bank), elf::SHF_ALLOC);
    if !program.data.is_empty() {
        own_section(
            &format!(".nv.constant{DATA_BANK}.*"),
            bytes(program.data.to_vec()),
            elf::SHF_ALLOC,
        );
    }
    let memories = [(".nv.shared.*", program.shared_bytes()), (".nv.local.*", program.local_bytes)];
    for (name, size) in memories.into_iter().filter(|&(_, size)| size > 0) {
        own_section(
            name,
            SectionData::UninitializedData(size.into()),
            elf::SHF_ALLOC | elf::SHF_WRITE,
        );
    }
    add_symbols(&mut file, bank, text, program.code.len());

    let mut written = Vec::new();
    file.set_section_sizes();
    file.write(&mut written).map_err(Failure::new)?;
    Ok(written)
}

#[cfg(test)]
mod tests {
    use warpsmith::{Language, Options};

    use super::*;

    #[test]
    #[ignore = "needs nvdisasm"]
    fn nvdisasm_reads_a_kernel() {
        let target = Target::from_name("sm50").unwrap();
        let code =
            crate::code::assemble(target, "MOV R0, c[0x0][0x140]; stall=6\nEXIT; stall=15", true);
        let code = code.ok().unwrap();
        let (mut options, mut storage) = (Options::new(target), Box::new_uninit_slice(1 << 20));
        options.language = Language::Ir;
        let empty = b"warpsmith-ir 1\n.stage compute\n.mode workgroup_size 1, 1, 1";
        let mut program = warpsmith::compile(empty, &options, &mut storage).unwrap();
        program.code = &code;
        (program.registers, program.local_bytes, program.data) = (7, 32, &[1, 2, 3, 4]);
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, write(&program, 0).ok().unwrap()).unwrap();
        let output = std::process::Command::new("nvdisasm").arg(file.path()).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        let listing = String::from_utf8(output.stdout).unwrap();
        for part in
            ["EF_CUDA_SM50", "SHI_REGISTERS=7", "EIATTR_PARAM_CBANK", "MOV R0, c[0x0][0x140]"]
        {
            assert!(listing.contains(part), "{part} is not in\n{listing}");
        }
    }
}
