//! DKSH, the shader file of the Nintendo Switch homebrew library deko3d.
//!
//! A control section with a table of programs is followed by a code section, which is copied to
//! the GPU as it is.

use bitfield::bitfield;

use super::program_header::{self, HEADER_BYTES, local_bytes, stack_bytes, stack_entries};
use crate::chip::Target;
use crate::error::{Error, ErrorKind, Place, Result, limit, malformed, require, unsupported};
use crate::interface::{Attribute, DepthBound, Domain, Modes, Program, Spacing, Stage, Winding};

const MAGIC: u32 = u32::from_le_bytes(*b"DKSH");
const FILE_HEADER_BYTES: usize = 24;
const ENTRY_BYTES: usize = 64;
/// Of the sections, and of each program and its data.
const ALIGNMENT: usize = 256;
/// The code of a graphics stage starts this far into its space, with the header just before it.
const GRAPHICS_PREFIX: usize = 128;
/// The chip fetches code in lines of this size.
const LINE_BYTES: usize = 64;
const GROUP_BYTES: usize = 32;
/// A control word and three `NOP`s.
const PADDING_GROUP: [u64; 4] = {
    let nop = 0x50b0_0000_0007_0f00;
    [0x001f_8000_fc00_07e0, nop, nop, nop]
};
const MIN_REGISTERS: u32 = 4;
const WARP_SIZE: u32 = 32;
/// What a deko3d queue has for each warp, unless the application asks for more.
const DEFAULT_SCRATCH_BYTES: u32 = 0x800;
/// What uam gives every dispatch.
const MIN_COMPUTE_STACK_BYTES: u32 = 0x800;
const MAX_SHARED_BYTES: u32 = 0x1_0000;
/// The size of a constant bank.
const MAX_DATA_BYTES: u32 = 0x1_0000;
/// Reading a program looks at all the others to see where its code ends.
const MAX_PROGRAMS: u32 = 1024;

// Each table is in the order of the file's codes.
const STAGES: [Stage; 6] = [
    Stage::Vertex,
    Stage::Fragment,
    Stage::Geometry,
    Stage::TessControl,
    Stage::TessEvaluation,
    Stage::Compute,
];
const DOMAINS: [Domain; 3] = [Domain::Isolines, Domain::Triangles, Domain::Quads];
const SPACINGS: [Spacing; 3] = [Spacing::Equal, Spacing::FractionalOdd, Spacing::FractionalEven];

bitfield! {
    struct FileHeader([u8]);
    u32;
    magic, set_magic: 31, 0;
    header_bytes, set_header_bytes: 63, 32;
    control_bytes, set_control_bytes: 95, 64;
    code_bytes, set_code_bytes: 127, 96;
    table, set_table: 159, 128;
    programs, set_programs: 191, 160;
}

bitfield! {
    /// A row of the program table. Offsets count from the code section.
    struct Entry([u8]);
    u32;
    stage, set_stage: 31, 0;
    entry_point, set_entry_point: 63, 32;
    registers, set_registers: 95, 64;
    data_offset, set_data_offset: 127, 96;
    data_bytes, set_data_bytes: 159, 128;
    _, set_scratch_per_warp: 191, 160;

    // Fragment shaders.
    early_tests, set_early_tests: 200;
    post_depth_coverage, set_post_depth_coverage: 208;
    per_sample, set_per_sample: 216;
    _, set_subtiling: 383, 352;
    depth_may_shrink, set_depth_may_shrink: 384;
    depth_may_grow, set_depth_may_grow: 388;

    // Geometry shaders.
    layer_viewport_relative, set_layer_viewport_relative: 192;

    // Tessellation evaluation shaders.
    domain, set_domain: 193, 192;
    spacing, set_spacing: 197, 196;
    connection, set_connection: 201, 200;

    // Compute shaders.
    workgroup_size, set_workgroup_size: 223, 192, 3;
    shared_bytes, set_shared_bytes: 319, 288;
    local_bytes, set_local_bytes: 351, 320;
    stack_bytes, set_stack_bytes: 415, 384;
    barriers, set_barriers: 447, 416;
}

/// How the tessellator joins its points.
#[derive(Clone, Copy)]
enum Connection {
    Points,
    Lines,
    CounterClockwise,
    Clockwise,
}

fn code_of<T: PartialEq>(table: &[T], value: T) -> u32 {
    table.iter().take_while(|&other| *other != value).count() as u32
}

fn prefix_bytes(stage: Stage) -> usize {
    if stage == Stage::Compute { 0 } else { GRAPHICS_PREFIX }
}

/// The sizes of a program's two parts of the code section: the code and the data.
fn spaces(program: &Program) -> [usize; 2] {
    [prefix_bytes(program.stage) + program.code.len(), program.data.len()]
        .map(|bytes| bytes.next_multiple_of(ALIGNMENT))
}

fn declared_stack_bytes(program: &Program) -> Result<u32> {
    let least = if program.stage == Stage::Compute { MIN_COMPUTE_STACK_BYTES } else { 0 };
    Ok(stack_bytes(program)?.max(least))
}

fn scratch_bytes(program: &Program) -> Result<u32> {
    Ok(WARP_SIZE * local_bytes(program)? + declared_stack_bytes(program)?)
}

impl Program<'_> {
    /// The `perWarpScratchMemorySize` that a deko3d queue needs for this program, if that is more
    /// than a queue has by default. deko3d does not check a graphics shader against it.
    pub fn deko3d_scratch_bytes(&self) -> Option<u32> {
        let needed = scratch_bytes(self).ok().filter(|_| self.target.isa.is_maxwell());
        needed.filter(|&bytes| bytes > DEFAULT_SCRATCH_BYTES)
    }
}

/// Writes Maxwell programs as one DKSH file at the start of `out`, and returns its size.
///
/// # Errors
/// If `out` is too short, [`ErrorKind::OutputTooSmall`] has the size that is needed.
pub fn write_dksh(programs: &[Program], out: &mut [u8]) -> Result<usize, Error> {
    require(!programs.is_empty(), malformed!("a DKSH file needs a program"))?;
    require(
        programs.len() <= MAX_PROGRAMS as usize,
        limit!("programs in a DKSH file", MAX_PROGRAMS),
    )?;
    let control_bytes =
        (FILE_HEADER_BYTES + ENTRY_BYTES * programs.len()).next_multiple_of(ALIGNMENT);
    let code_bytes: u64 = programs.iter().flat_map(spaces).map(|bytes| bytes as u64).sum();
    let needed = u32::try_from(code_bytes + control_bytes as u64)
        .map_err(|_| limit!("bytes in a DKSH file", u32::MAX))? as usize;
    let out = out.get_mut(..needed).ok_or(ErrorKind::OutputTooSmall { needed })?;
    out.fill(0);

    let (control, section) = out.split_at_mut(control_bytes);
    let (header, table) = control.split_at_mut(FILE_HEADER_BYTES);
    let mut header = FileHeader(header);
    header.set_magic(MAGIC);
    header.set_header_bytes(FILE_HEADER_BYTES as u32);
    header.set_control_bytes(control_bytes as u32);
    header.set_code_bytes(code_bytes as u32);
    header.set_table(FILE_HEADER_BYTES as u32);
    header.set_programs(programs.len() as u32);

    let mut offset = 0;
    for (program, row) in programs.iter().zip(table.chunks_exact_mut(ENTRY_BYTES)) {
        let mut entry = Entry(row);
        entry.describe(program)?;
        let [code_space, data_space] = spaces(program);
        let entry_point = write_code(program, &mut section[offset..][..code_space])?;
        entry.set_entry_point((offset + entry_point) as u32);
        offset += code_space;
        if !program.data.is_empty() {
            entry.set_data_offset(offset as u32);
            entry.set_data_bytes(program.data.len() as u32);
            section[offset..][..program.data.len()].copy_from_slice(program.data);
        }
        offset += data_space;
    }
    Ok(needed)
}

/// Returns the entry point.
fn write_code(program: &Program, space: &mut [u8]) -> Result<usize> {
    let (prefix, rest) = space.split_at_mut(prefix_bytes(program.stage));
    let (code, tail) = rest.split_at_mut(program.code.len());
    code.copy_from_slice(program.code);
    if !code.len().is_multiple_of(LINE_BYTES) {
        for (place, word) in tail.as_chunks_mut().0.iter_mut().zip(PADDING_GROUP) {
            *place = word.to_le_bytes();
        }
    }
    let Some((filler, header)) = prefix.split_last_chunk_mut() else { return Ok(0) };
    *header = program.header_bytes()?;
    Ok(filler.len())
}

impl Entry<&mut [u8]> {
    fn describe(&mut self, program: &Program) -> Result<()> {
        if !program.target.isa.is_maxwell() {
            return Err(unsupported!("a DKSH file holds only Maxwell code"));
        }
        if program.code.is_empty() || !program.code.len().is_multiple_of(GROUP_BYTES) {
            return Err(malformed!("Maxwell code comes in groups of 32 bytes"));
        }
        if program.data.len() > MAX_DATA_BYTES as usize {
            return Err(limit!("bytes of constant data", MAX_DATA_BYTES));
        }
        const CULLS: &str = "cull distances in a DKSH file, since deko3d clips by them";
        require(!program.modes.culls(program.stage, program.usage.outputs), unsupported!(CULLS))?;
        const CAPTURES: &str = "transform feedback in a DKSH file, since deko3d has none";
        require(program.reflection.captures.is_empty(), unsupported!(CAPTURES))?;
        #[cfg(any(feature = "spirv", feature = "dxbc"))]
        require(
            program.reflection.linkage.tessellator != crate::interface::Tessellator::Unknown,
            unsupported!(
                "in a DKSH file, an evaluation shader that leaves its spacing or winding to a control shader and is compiled without it"
            ),
        )?;
        self.set_stage(code_of(&STAGES, program.stage));
        self.set_registers(program.registers.max(MIN_REGISTERS));
        match program.stage {
            Stage::Fragment => self.describe_fragment(program),
            Stage::TessEvaluation => self.describe_tessellator(&program.modes)?,
            Stage::Compute => {
                self.set_local_bytes(local_bytes(program)?);
                self.set_stack_bytes(declared_stack_bytes(program)?);
                self.describe_workgroup(program)?;
            }
            Stage::Geometry => {
                self.set_layer_viewport_relative(program.modes.layer_viewport_relative)
            }
            Stage::Vertex | Stage::TessControl => {}
        }
        self.set_scratch_per_warp(scratch_bytes(program)?);
        Ok(())
    }

    fn describe_fragment(&mut self, Program { modes, usage, .. }: &Program) {
        // NVIDIA does not document this register. These are the values that uam writes.
        const FEW_TARGETS: u32 = 0x087f_6080;
        const MANY_TARGETS: u32 = 0x2080_6080;
        self.set_early_tests(modes.early_fragment_tests);
        self.set_post_depth_coverage(modes.post_depth_coverage);
        self.set_per_sample(modes.per_sample);
        let depth = usage.outputs.contains(Attribute::DEPTH);
        let colors = usage.outputs.iter().filter_map(Attribute::location);
        let targets = colors.fold(0u32, |set, target| set | 1 << target).count_ones();
        self.set_subtiling(if targets >= 3 && !depth { MANY_TARGETS } else { FEW_TARGETS });
        let may_be = |bound| modes.depth_bound.map_or(depth, |promised| promised == bound);
        self.set_depth_may_shrink(may_be(DepthBound::Less));
        self.set_depth_may_grow(may_be(DepthBound::Greater));
    }

    fn describe_tessellator(&mut self, modes: &Modes) -> Result<()> {
        const WHAT: &str =
            "in a DKSH file the tessellation evaluation shader must declare the domain";
        let domain = modes.domain.ok_or(unsupported!(WHAT))?;
        self.set_domain(code_of(&DOMAINS, domain));
        self.set_spacing(code_of(&SPACINGS, modes.spacing.unwrap_or(Spacing::Equal)));
        self.set_connection(match modes.winding {
            _ if modes.point_mode => Connection::Points,
            _ if domain == Domain::Isolines => Connection::Lines,
            Some(Winding::Clockwise) => Connection::Clockwise,
            Some(Winding::CounterClockwise) | None => Connection::CounterClockwise,
        } as u32);
        Ok(())
    }

    fn describe_workgroup(&mut self, Program { modes, usage, .. }: &Program) -> Result<()> {
        if modes.shared_bytes > MAX_SHARED_BYTES {
            return Err(limit!("bytes of shared memory", MAX_SHARED_BYTES));
        }
        for (axis, size) in modes.workgroup_size.into_iter().enumerate() {
            self.set_workgroup_size(axis, size);
        }
        self.set_shared_bytes(modes.shared_bytes.next_multiple_of(ALIGNMENT as u32));
        self.set_barriers(usage.barriers.into());
        Ok(())
    }
}

fn part(bytes: &[u8], offset: u32, len: u32) -> Option<&[u8]> {
    bytes.get(offset as usize..)?.get(..len as usize)
}

/// Reads the programs of a DKSH file. Their reflection is empty, since the file has none.
///
/// # Errors
/// The whole file is validated first. An error names the byte at which the fault lies.
pub fn read_dksh(file: &[u8]) -> Result<impl ExactSizeIterator<Item = Program<'_>> + Clone, Error> {
    programs(file).map_err(|failure| failure.locate(Place::Byte))
}

fn programs(file: &[u8]) -> Result<impl ExactSizeIterator<Item = Program<'_>> + Clone> {
    let header = file.first_chunk::<FILE_HEADER_BYTES>().map(FileHeader);
    let header = header.filter(|header| header.magic() == MAGIC);
    let header = header.ok_or(malformed!("not a DKSH file").at(0))?;
    if header.header_bytes() as usize != FILE_HEADER_BYTES {
        return Err(malformed!("a DKSH header has 24 bytes").at(4));
    }
    let aligned = |section: &&[u8]| section.len().is_multiple_of(ALIGNMENT);
    let control = part(file, 0, header.control_bytes()).filter(aligned);
    let control =
        control.ok_or(malformed!("the control section is cut short or unaligned").at(8))?;
    let section = part(file, header.control_bytes(), header.code_bytes()).filter(aligned);
    let section = section.ok_or(malformed!("the code section is cut short or unaligned").at(12))?;
    if !(1..=MAX_PROGRAMS).contains(&header.programs()) {
        return Err(malformed!("a DKSH file has 1 to 1024 programs").at(20));
    }
    let table = part(control, header.table(), header.programs() * ENTRY_BYTES as u32)
        .filter(|_| header.table() as usize >= FILE_HEADER_BYTES)
        .ok_or(malformed!("the program table lies outside the control section").at(16))?;

    let (rows, _) = table.as_chunks::<ENTRY_BYTES>();
    for (index, row) in rows.iter().enumerate() {
        let offset = header.table() + (index * ENTRY_BYTES) as u32;
        read_program(&Entry(row), rows, section).map_err(|error| error.at(offset as usize))?;
    }
    Ok(rows.iter().map(move |row| {
        read_program(&Entry(row), rows, section).expect("every row has just been read")
    }))
}

type Row = [u8; ENTRY_BYTES];

fn read_program<'f>(entry: &Entry<&Row>, rows: &[Row], section: &'f [u8]) -> Result<Program<'f>> {
    let stage = STAGES.get(entry.stage() as usize);
    let stage = *stage.ok_or(malformed!("unknown program type"))?;
    if entry.registers() > 255 {
        return Err(malformed!("a program has at most 255 registers"));
    }
    let data = part(section, entry.data_offset(), entry.data_bytes())
        .ok_or(malformed!("the constant data lies outside the code section"))?;
    let mut program = Program {
        data,
        registers: entry.registers(),
        ..Program::of_code(Target::GM20B, stage, &[])
    };
    let no_code = malformed!("there is no code at the entry point");
    let mut code = space_at(entry.entry_point(), rows, section).ok_or(no_code)?;
    let mut start = entry.entry_point() as usize;
    if stage != Stage::Compute {
        let (header, rest) = code.split_first_chunk().ok_or(no_code)?;
        program_header::read(*header, &mut program)?;
        #[cfg(feature = "reference")]
        {
            program.stored_header = Some(header);
        }
        (code, start) = (rest, start + HEADER_BYTES);
    }
    if !start.is_multiple_of(GROUP_BYTES) {
        return Err(malformed!("the code does not start on a multiple of 32 bytes"));
    }
    // The file does not give the length of the code, but zeros follow it.
    let groups = code.as_chunks::<GROUP_BYTES>().0;
    let last = groups.iter().rposition(|group| *group != [0; GROUP_BYTES]).ok_or(no_code)?;
    program.code = groups[..=last].as_flattened();
    entry.read_modes(&mut program);
    Ok(program)
}

/// From an entry point to where the next program or the next data begins.
fn space_at<'f>(entry_point: u32, rows: &[Row], section: &'f [u8]) -> Option<&'f [u8]> {
    let starts = rows.iter().map(Entry).flat_map(|other| {
        let compute = other.stage() == code_of(&STAGES, Stage::Compute);
        let filler = if compute { 0 } else { GRAPHICS_PREFIX - HEADER_BYTES };
        let data = if other.data_bytes() == 0 { 0 } else { other.data_offset() };
        [other.entry_point().saturating_sub(filler as u32), data]
    });
    let end = starts.filter(|&start| start > entry_point).map(|start| start as usize).min();
    section.get(entry_point as usize..end.unwrap_or(section.len()))
}

impl Entry<&Row> {
    fn read_modes(&self, program: &mut Program) {
        let modes = &mut program.modes;
        match program.stage {
            Stage::Fragment => {
                modes.early_fragment_tests = self.early_tests();
                modes.post_depth_coverage = self.post_depth_coverage();
                modes.per_sample = self.per_sample();
                modes.depth_bound = match (self.depth_may_shrink(), self.depth_may_grow()) {
                    (true, true) => None,
                    (true, false) => Some(DepthBound::Less),
                    (false, true) => Some(DepthBound::Greater),
                    (false, false) => Some(DepthBound::Unchanged),
                };
            }
            Stage::TessEvaluation => {
                modes.domain = DOMAINS.get(self.domain() as usize).copied();
                modes.spacing = SPACINGS.get(self.spacing() as usize).copied();
                modes.point_mode = self.connection() == Connection::Points as u32;
                let clockwise = self.connection() == Connection::Clockwise as u32;
                modes.winding =
                    Some(if clockwise { Winding::Clockwise } else { Winding::CounterClockwise });
            }
            Stage::Compute => {
                modes.workgroup_size = [0, 1, 2].map(|axis| self.workgroup_size(axis));
                modes.shared_bytes = self.shared_bytes();
                program.local_bytes = self.local_bytes();
                program.stack_entries = stack_entries(self.stack_bytes());
                program.usage.barriers = self.barriers() > 0;
            }
            Stage::Geometry => modes.layer_viewport_relative = self.layer_viewport_relative(),
            Stage::Vertex | Stage::TessControl => {}
        }
    }
}

#[cfg(test)]
mod tests;
