//! The public view of instructions, and warps that a host steps.

use std::collections::{BTreeMap, BTreeSet};

use warpsmith::decode::{AccessKind, Control, Instruction, Register, Space, Unit, instructions};
use warpsmith::internals::reference::nvidia::simulate as nvidia;
use warpsmith::internals::reference::terascale;
use warpsmith::simulate::{
    Access, Descriptor, Dimension, Emit, Host, Lod, Record, Sample, SamplePoint, Status, Texel,
    TextureInfo, Trap, TrapKind, Warp,
};
use warpsmith::{Language, Limits, Options, Program, Stage, Target, compile};
use warpsmith_tests::fuzz::seeded_inputs;
use warpsmith_tests::hosts::Obliging;
use warpsmith_tests::programs::Case;
use warpsmith_tests::terascale::{code, listing, target};

const CHIPS: [&str; 11] = [
    "sm20",
    "sm30",
    "sm35",
    "sm50",
    "sm52",
    "sm53",
    "r600",
    "rv610",
    "r700",
    "evergreen",
    "cayman",
];

fn with_program<T>(text: &str, target: Target, work: impl FnOnce(&Program<'_>) -> T) -> T {
    let (mut options, mut storage) = (Options::new(target), Box::new_uninit_slice(1 << 20));
    options.language = Language::Ir;
    work(&compile(text.as_bytes(), &options, &mut storage).unwrap())
}

/// Generated programs of every stage.
fn for_each_program(target: Target, count: usize, mut work: impl FnMut(&Program<'_>)) {
    let mut storage = Box::new_uninit_slice(16 << 20);
    for input in seeded_inputs().take(count) {
        let case = Case::from_bytes(&input[..768], &[target]);
        if let Ok(program) = compile(case.text.as_bytes(), &case.options(), &mut storage) {
            work(&program);
        }
    }
}

fn nvidia_code(text: &str, chip: &str) -> Vec<u8> {
    let mut storage = Box::new_uninit_slice(1 << 20);
    warpsmith::assemble(text, target(chip), false, &mut storage).unwrap().to_vec()
}

fn decoded(code: &[u8], chip: &str) -> Vec<Instruction> {
    instructions(code, target(chip)).unwrap().collect()
}

/// The mnemonic, the unit, the registers and the access.
fn summary(instruction: &Instruction) -> String {
    let names = |registers: Vec<Register>| registers.iter().map(|it| format!(" {it}")).collect();
    let [reads, writes]: [String; 2] =
        [instruction.reads().collect(), instruction.writes().collect()].map(names);
    let memory = instruction.memory().map(|it| format!(", {} {} {}", it.space, it.kind, it.bytes));
    let (mnemonic, unit) = (instruction.mnemonic(), instruction.unit().unwrap());
    format!("{mnemonic} {unit}{reads} ->{writes}{}", memory.unwrap_or_default())
}

#[test]
fn maxwell_instructions_say_what_they_use() {
    let text = "@!P1 LDG.E.64 R4, [R2+0x8]; stall=2 yield wr=1 rd=2 wait=0,5
        IADD.X R0.CC, R1, R1; stall=6 reuse=0
        MOV32I R0, 0x1; stall=1
        DSETP.LT.AND P0, PT, R2, R4, P3; stall=1
        MUFU.RCP R0, R1; stall=1
        ATOMS.ADD R0, [R1], R2; stall=1
        AST.128 a[0x70], R4, RZ; stall=1
        S2R R0, SR_TID.X; stall=1
        EXIT; stall=5";
    let found = decoded(&nvidia_code(text, "sm50"), "sm50");
    let expected = [
        "LDG memory P1 R2 R3 -> R4 R5, global load 8",
        "IADD alu R1 CC -> R0 CC",
        "MOV32I alu -> R0",
        "DSETP double R2 R3 R4 R5 P3 -> P0",
        "MUFU special_function R1 -> R0",
        "ATOMS memory R1 R2 -> R0, shared atomic 4",
        "AST memory R4 R5 R6 R7 ->, output store 16",
        "S2R system -> R0",
        "EXIT flow ->",
    ];
    assert_eq!(found.iter().map(summary).collect::<Vec<_>>(), expected);
    assert_eq!(found[2..4].iter().map(Instruction::address).collect::<Vec<_>>(), [0x18, 0x28]);
    assert!(matches!(
        found[0].control(),
        Control::Maxwell {
            stall: 2,
            yields: true,
            write_barrier: Some(1),
            read_barrier: Some(2),
            wait: 0x21,
            reuse: 0,
            ..
        }
    ));
    assert!(matches!(found[1].control(), Control::Maxwell { reuse: 1, write_barrier: None, .. }));
    let kepler = decoded(&nvidia_code("EXIT; sched=0x2e", "sm35"), "sm35");
    assert!(matches!(kepler[0].control(), Control::Kepler { sched: 0x2e, .. }));
}

#[test]
fn terascale_instructions_say_what_they_use() {
    let text = "ALU; 0 x: MULADD R1.x, R0.x, L.x, R0.w; t: RECIP_IEEE ____.y, R2.z; LITERALS 7
        1 x: MOVA_INT ____.x, PS
        2 x: LDS_READ_RET ____.x, R1.x; y: MOV R3[REL].y, PV.x
        TEX VALID_PIX; SAMPLE R2.x_1w, R1.xy00, t3, s0
        EXPORT_DONE PIX0, R2.xx1_ END_OF_PROGRAM NO_BARRIER";
    let found = decoded(&code(text, "cypress"), "cypress");
    let expected = [
        "ALU flow ->",
        "MULADD alu R0.x R0.w -> R1.x PV.x",
        "RECIP_IEEE special_function R2.z -> PS",
        "MOVA_INT alu PS -> PV.x AR.x",
        "LDS_READ_RET alu R1.x -> LDS_OQ_A, shared load 4",
        "MOV alu PV.x AR.x -> R3[REL].y PV.y",
        "TEX flow ->",
        "SAMPLE texture R1.x R1.y -> R2.x R2.z R2.w, texture load 8",
        "EXPORT_DONE memory R2.x ->, pixel store 12",
    ];
    assert_eq!(found.iter().map(summary).collect::<Vec<_>>(), expected);
    assert_eq!(found[1].literals(), [7, 0]);
    assert_eq!((found[6].address(), found[7].size()), (8, 16));
    assert!(matches!(found[1].control(), Control::Alu { slot: 0, ends_group: false, .. }));
    assert!(matches!(found[2].control(), Control::Alu { slot: 4, ends_group: true, .. }));
    assert!(matches!(
        found[6].control(),
        Control::ControlFlow { barrier: true, valid_pixel: true, .. }
    ));
    assert!(matches!(
        found[8].control(),
        Control::ControlFlow { barrier: false, end_of_program: true, .. }
    ));
}

#[test]
fn the_view_has_the_lines_of_the_listing() {
    for chip in CHIPS {
        for_each_program(target(chip), 10, |program| {
            let listing = listing(program.code, program.target);
            let mut lines = listing
                .lines()
                .filter(|line| !line.contains("LITERALS") && !line.starts_with(".size"));
            for instruction in decoded(program.code, chip) {
                let (line, text) = (lines.next().unwrap(), instruction.to_string());
                assert!(line.ends_with(&text) || line.contains(&(text + ";")), "{line}");
                assert!(line.contains(&*instruction.mnemonic()) && instruction.is_valid());
            }
            assert_eq!(lines.next(), None);
        });
    }
}

type Registers = BTreeMap<Register, Vec<u32>>;

/// Those that outlast a TeraScale clause.
fn snapshot(warp: &Warp, count: u32) -> Registers {
    let general = (0..count as u8).flat_map(|number| {
        (0..4)
            .map(move |channel| Register::Channel(number, channel))
            .chain([Register::General(number)])
    });
    let is_nvidia = warp.register(Register::ConditionCode, 0).is_some();
    let flags =
        (0..7).map(Register::Predicate).chain([Register::ConditionCode]).filter(|_| is_nvidia);
    let lanes = |register| (0..LANES).map(|lane| warp.register(register, lane)).collect();
    let values = general.chain(flags).map(|register| (register, lanes(register)));
    values.filter_map(|(register, lanes): (_, Option<_>)| Some((register, lanes?))).collect()
}

fn restore(warp: &mut Warp, registers: &Registers, keep: impl Fn(Register, usize, u32) -> u32) {
    for (&register, values) in registers {
        for (lane, &value) in values.iter().enumerate() {
            warp.set_register(register, lane, keep(register, lane, value)).unwrap();
        }
    }
}

fn covers(mut listed: impl Iterator<Item = Register>, register: Register) -> bool {
    listed.any(|listed| match (listed, register) {
        (Register::Indexed(_, listed), Register::Channel(_, channel)) => listed == channel,
        _ => listed == register,
    })
}

const LANES: usize = 8;

fn assert_explains(records: &[Record], before: &Registers, after: &Registers) {
    for record in records {
        for written in &record.writes {
            assert!(covers(record.instruction.writes(), written.register), "{record:?}");
            assert_eq!(written.lanes & !record.executed, 0, "{record:?}");
        }
        for access in &record.accesses {
            assert!(record.executed >> access.lane & 1 != 0, "{record:?}");
            let space = record.instruction.memory().unwrap().space;
            assert!(access.space == space || space == Space::Image, "{record:?}");
        }
    }
    let mut replayed = before.clone();
    for written in records.iter().flat_map(|record| &record.writes) {
        for (lane, value) in replayed.get_mut(&written.register).into_iter().flatten().enumerate() {
            if written.lanes >> lane & 1 != 0 {
                *value = written.values[lane];
            }
        }
    }
    assert!(replayed == *after, "{records:?}");
}

/// Steps two warps together. In the second, whatever the view does not list is spoiled first.
fn step_twins(program: &Program<'_>, seen: &mut BTreeSet<String>) -> Result<Status, Trap> {
    let [mut warp, mut twin] = [(); 2].map(|()| Warp::for_program(program).unwrap());
    for warp in [&mut warp, &mut twin] {
        warp.start((1 << LANES) - 1, 0b10);
    }
    let mut before = snapshot(&warp, program.registers);
    restore(&mut warp, &before, |_, lane, _| lane as u32 % 3);
    before = snapshot(&warp, program.registers);
    for _ in 0..600 {
        let next = warp.next_instruction();
        let [mut host, mut twin_host] = [next; 2].map(Obliging::asked_by);
        let status = warp.step(&mut host)?;
        let (records, after) = (warp.records(), snapshot(&warp, program.registers));
        assert_eq!(next, Some(records[0].instruction));
        assert_explains(records, &before, &after);

        let reads = || records.iter().flat_map(|record| record.instruction.reads());
        restore(
            &mut twin,
            &before,
            |register, _, value| if covers(reads(), register) { value } else { !value },
        );
        assert_eq!(twin.step(&mut twin_host), Ok(status), "{records:?}");
        assert_eq!(twin.records(), records);
        assert_eq!(twin_host.digest(), host.digest(), "{records:?}");

        seen.extend(records.iter().map(|record| record.instruction.mnemonic().to_string()));
        if status == Status::Ended {
            return Ok(status);
        }
        before = after;
    }
    Ok(Status::Running)
}

#[test]
fn the_view_lists_every_register_that_a_step_changes_or_depends_on() {
    for chip in CHIPS {
        let (mut seen, mut ended) = (BTreeSet::new(), 0);
        for_each_program(target(chip), 50, |program| match step_twins(program, &mut seen) {
            Ok(status) => ended += usize::from(status == Status::Ended),
            Err(trap) => assert_eq!(trap.kind(), TrapKind::Fault, "{chip}: {trap}"),
        });
        assert!(ended >= 20 && seen.len() >= 60, "{chip}: {ended} ended, {seen:?}");
    }
}

/// It reverses a workgroup's values through shared memory, and uses a loop, an array and a constant.
const KERNEL: &str = "warpsmith-ir 1
.stage compute
.mode workgroup_size 96 1 1
.mode shared_bytes 384
.resource @0 storage_buffer
.resource @1 uniform_buffer binding 1 size 16
%results = resource(@0) 0
%uniforms = resource(@1) 0
%scale = load(constant, 0) %uniforms, 0
%id = system(local_id_x)
%offset = shl %id, 2
%count = and %id, 3
loop $sums
  %i = phi 0, %next
  %sum = phi %id, %more
  %done = icmp(ge, unsigned) %i, %count
  if %done
    break $sums
  end
  %more = iadd %sum, %scale
  %next = iadd %i, 1
end
%array = array(0, 1024)
store(cached, 0) %array, %offset, %sum
%same = xor %offset, %scale
%again = xor %same, 1000
%kept = load(cached, 0) %array, %again
%shared = shared
store(cached, 0) %shared, %offset, %kept
barrier
%negated = ineg %offset
%mirrored = iadd %negated, 380
%other = load(cached, 0) %shared, %mirrored
store(cached, 256) %results, %offset, %other";
const THREADS: usize = 96;
const SCALE: u32 = 1000;
/// `launch` puts a TeraScale kernel's first buffer this far into RAT 0.
const RESULTS: u64 = 256;

/// A workgroup's memory, by the byte.
#[derive(Default)]
struct Workgroup {
    banks: BTreeMap<u32, Vec<u8>>,
    bytes: BTreeMap<(Space, usize, u64), u8>,
    first_thread: usize,
}

impl Workgroup {
    fn places(&self, at: Access) -> impl Iterator<Item = (Space, usize, u64)> + use<> {
        let owner = if at.space == Space::Local { self.first_thread + at.lane } else { 0 };
        (at.address..).map(move |address| (at.space, owner, address))
    }
}

impl Host for Workgroup {
    fn read(&mut self, at: Access, bytes: &mut [u8]) -> Result<(), Trap> {
        for (byte, place) in bytes.iter_mut().zip(self.places(at)) {
            *byte = match at.space {
                Space::Constant => self.banks[&at.slot][place.2 as usize],
                _ => self.bytes.get(&place).copied().unwrap_or(0xdb),
            };
        }
        Ok(())
    }

    fn write(&mut self, at: Access, bytes: &[u8]) -> Result<(), Trap> {
        self.bytes.extend(self.places(at).zip(bytes.iter().copied()));
        Ok(())
    }

    fn describe(&mut self, space: Space, slot: u32) -> Result<Descriptor, Trap> {
        assert_eq!((space, slot), (Space::Rat, 0));
        Ok(Descriptor::Buffer { bytes: RESULTS + 4 * THREADS as u64, stride: 4 })
    }

    fn special_register(&mut self, lane: usize, number: u8) -> Result<u32, Trap> {
        assert_eq!(number, 0x21);
        Ok((self.first_thread + lane) as u32)
    }
}

fn banks(program: &Program<'_>) -> BTreeMap<u32, Vec<u8>> {
    let scale = SCALE.to_le_bytes().to_vec();
    if !program.target.isa().is_nvidia() {
        return [(0, scale)].into();
    }
    let record = warpsmith::Abi::GENERIC.stage(Stage::Compute).storage_buffers.offset;
    let mut driver = vec![0; record as usize];
    driver.extend((nvidia::buffer_address(0) - RESULTS).to_le_bytes());
    [(0, driver), (2, scale)].into()
}

fn launched(program: &Program<'_>) -> Vec<u8> {
    let (block, mut buffers) = ([THREADS as u32, 1, 1], vec![vec![0; 4 * THREADS]]);
    let (shared_bytes, local_bytes) = (program.shared_bytes(), program.local_bytes);
    if let Some(code) = terascale::Code::new(program.code, program.target) {
        let banks = banks(program).into_iter().collect();
        let mut kernel = terascale::Kernel {
            grid: [1; 3],
            block,
            buffers,
            banks,
            shared_bytes,
            local_bytes,
            ..Default::default()
        };
        terascale::launch(code, &mut kernel).unwrap();
        return kernel.buffers.remove(0);
    }
    let launch = nvidia::Launch {
        target: program.target,
        code: program.code,
        grid: nvidia::Grid { blocks: [1; 3], step_limit: 10_000 },
        block,
        limits: nvidia::Limits {
            registers: program.registers,
            shared_bytes,
            local_bytes,
            ..Default::default()
        },
        banks: banks(program),
    };
    launch.run(&mut buffers).unwrap();
    buffers.remove(0)
}

fn stepped(program: &Program<'_>, advance: fn(&mut Warp, &mut Workgroup) -> Status) -> Vec<u8> {
    let mut group = Workgroup { banks: banks(program), ..Workgroup::default() };
    let width = Warp::for_program(program).unwrap().width();
    let is_nvidia = program.target.isa().is_nvidia();
    let start = |first: usize| {
        let (mut warp, lanes) = (Warp::for_program(program).unwrap(), width.min(THREADS - first));
        warp.start(u64::MAX >> (64 - lanes), 0);
        for lane in (0..lanes).filter(|_| !is_nvidia) {
            warp.set_register(Register::Channel(0, 0), lane, (first + lane) as u32).unwrap();
        }
        (first, warp)
    };
    let mut warps: Vec<_> = (0..THREADS).step_by(width).map(start).collect();
    for is_last_round in [false, true] {
        for (first, warp) in &mut warps {
            group.first_thread = *first;
            let status = std::iter::repeat_with(|| advance(warp, &mut group))
                .find(|&it| it != Status::Running);
            assert_eq!(status == Some(Status::Ended), is_last_round);
        }
    }
    let (space, start) =
        if is_nvidia { (Space::Global, nvidia::buffer_address(0)) } else { (Space::Rat, RESULTS) };
    (start..).take(4 * THREADS).map(|address| group.bytes[&(space, 0, address)]).collect()
}

#[test]
fn stepping_gives_the_result_of_a_launch() {
    let expected = (0..THREADS as u32).rev().flat_map(|id| (id + id % 4 * SCALE).to_le_bytes());
    let expected: Vec<u8> = expected.collect();
    for chip in ["sm20", "sm30", "sm35", "sm50", "sm53", "evergreen", "cedar", "cayman"] {
        with_program(KERNEL, target(chip), |program| {
            assert!(program.local_bytes > 0, "{chip}");
            assert_eq!(launched(program), expected, "{chip}");
            assert_eq!(stepped(program, |warp, host| warp.step(host).unwrap()), expected, "{chip}");
            assert_eq!(
                stepped(program, |warp, host| warp.run(host, 7).unwrap()),
                expected,
                "{chip}"
            );
        });
    }
}

const FRAGMENT: &str = "warpsmith-ir 1
.stage fragment
.resource @0 sampled_texture shape 2d
%texture = resource(@0) 0
%u = interpolate(location0.x, linear, center)
%texel = texture(implicit, 2d) %texture, %texture, %u, 0.5
%green = extract(1) %texel
output(location0.x) %green
%is_right = fcmp(gt, ordered) %u, 0.6
demote %is_right";

/// A quad across which the one input rises by a quarter for each lane.
#[derive(Default)]
struct Quad {
    samples: Vec<Sample>,
    exported: BTreeMap<usize, Vec<u8>>,
}

fn quarter(lane: usize) -> u32 {
    (lane as f32 / 4.0).to_bits()
}

impl Host for Quad {
    fn handle(&mut self, _: u32) -> Result<u32, Trap> {
        Ok(5 << 20 | 7)
    }

    fn describe(&mut self, _: Space, _: u32) -> Result<Descriptor, Trap> {
        Ok(Descriptor::Texture(TextureInfo::new(Dimension::D2, [8, 8, 1])))
    }

    fn sample(&mut self, sample: &Sample) -> Result<[u32; 4], Trap> {
        self.samples.push(*sample);
        Ok([0, (sample.coordinates[0] + 10.0).to_bits(), 0, 0])
    }

    fn interpolate(&mut self, lane: usize, address: u32, at: SamplePoint) -> Result<u32, Trap> {
        assert_eq!((address, at), (0x80, SamplePoint::Center));
        Ok(quarter(lane))
    }

    fn parameter(&mut self, _: u32, _: usize) -> Result<[u32; 3], Trap> {
        Ok([0.0, 1.0, 0.0].map(f32::to_bits))
    }

    fn write(&mut self, at: Access, bytes: &[u8]) -> Result<(), Trap> {
        if (at.space, at.address) == (Space::Pixel, 0) {
            self.exported.insert(at.lane, bytes.to_vec());
        }
        Ok(())
    }
}

#[test]
fn a_fragment_shader_samples_through_its_host() {
    for chip in CHIPS {
        let mut warp = with_program(FRAGMENT, target(chip), Warp::for_program).unwrap();
        let (mut quad, is_nvidia) = (Quad::default(), chip.starts_with("sm"));
        warp.start(0b1111, 0b0001);
        // R0.x is the input itself before Evergreen, and from there on its first barycentric.
        for lane in (0..4).filter(|_| !is_nvidia) {
            warp.set_register(Register::Channel(0, 0), lane, quarter(lane)).unwrap();
            warp.set_register(Register::Channel(0, 1), lane, 0).unwrap();
        }
        assert_eq!(warp.run(&mut quad, 1000), Ok(Status::Ended), "{chip}");
        assert_eq!((warp.helpers(), warp.active()), (0b1001, 0), "{chip}");
        let sample = quad.samples.iter().find(|sample| sample.lane == 2).unwrap();
        let slots = match chip {
            "sm20" => (0, 0),
            _ if is_nvidia => (7, 5),
            _ => (18, 0),
        };
        assert_eq!((sample.texture, sample.sampler), slots, "{chip}");
        assert_eq!(sample.lod, Lod::Quad([0.0, 0.25, 0.5, 0.75].map(|u| [u, 0.5, 0.0])), "{chip}");
        let color = match warp.register(Register::General(0), 2) {
            Some(word) => word.to_le_bytes().to_vec(),
            None => quad.exported[&2].clone(),
        };
        assert_eq!(color, 10.5f32.to_le_bytes(), "{chip}");
    }
}

const IMAGE: &str = "warpsmith-ir 1
.stage compute
.mode workgroup_size 4 1 1
.resource @0 image shape 2d format r32ui
%image = resource(@0) 0
%x = system(local_id_x)
%old = image(add, 2d, coherent) %image, %x, 0, 10
image(store, 2d, coherent) %image, %x, 1, %old, 0, 0, 0";

/// Two rows of three integers.
struct Image([[u32; 3]; 2]);

impl Image {
    fn texel(&mut self, texel: &Texel) -> &mut u32 {
        let [x, y, _] = texel.coordinates;
        &mut self.0[y as usize][x as usize]
    }
}

impl Host for Image {
    /// Only the handle is read.
    fn read(&mut self, _: Access, bytes: &mut [u8]) -> Result<(), Trap> {
        bytes.copy_from_slice(&9u32.to_le_bytes());
        Ok(())
    }

    fn special_register(&mut self, lane: usize, _: u8) -> Result<u32, Trap> {
        Ok(lane as u32)
    }

    fn describe(&mut self, space: Space, slot: u32) -> Result<Descriptor, Trap> {
        match (space, slot) {
            (Space::Image, 9) | (Space::Rat, 0) => {
                Ok(Descriptor::Texture(TextureInfo::new(Dimension::D2, [3, 2, 1])))
            }
            (Space::Buffer, 160) => Ok(Descriptor::Returned { rat: 0 }),
            _ => Err(Trap::new("nothing is bound there")),
        }
    }

    fn load_texel(&mut self, texel: &Texel) -> Result<[u32; 4], Trap> {
        Ok([*self.texel(texel), 0, 0, 0])
    }

    fn store_texel(&mut self, texel: &Texel, words: [u32; 4]) -> Result<(), Trap> {
        assert_eq!(texel.raw, texel.coordinates[1] == 0);
        *self.texel(texel) = words[0];
        Ok(())
    }
}

#[test]
fn an_image_is_updated_only_inside_its_bounds() {
    for chip in ["sm50", "evergreen", "cayman"] {
        let mut warp = with_program(IMAGE, target(chip), Warp::for_program).unwrap();
        warp.start(0b1111, 0);
        for lane in (0..4).filter(|_| chip != "sm50") {
            warp.set_register(Register::Channel(0, 0), lane, lane as u32).unwrap();
        }
        let mut image = Image([[1, 2, 3], [0; 3]]);
        assert_eq!(warp.run(&mut image, 100), Ok(Status::Ended), "{chip}");
        assert_eq!(image.0, [[11, 12, 13], [1, 2, 3]], "{chip}");
    }
}

const LINE: &str = "warpsmith-ir 1
.stage geometry
.mode input_primitive points
.mode output_primitive lines
.mode output_vertices 2
output(position.x) 1.0
emit(0)
output(position.x) 2.0
emit(0)
end_primitive(0)";

/// The value that was last written before each emission.
#[derive(Default)]
struct Strip {
    pending: f32,
    emitted: Vec<(Emit, f32)>,
}

impl Host for Strip {
    fn write(&mut self, at: Access, bytes: &[u8]) -> Result<(), Trap> {
        let vertex = self.emitted.len();
        let place = (at.space, at.slot as usize, at.address as usize);
        assert!([(Space::Output, vertex, 0x70), (Space::Ring, 0, 16 * vertex)].contains(&place));
        self.pending = f32::from_le_bytes(bytes.try_into().unwrap());
        Ok(())
    }

    fn emit(&mut self, _: usize, _: u32, what: Emit) -> Result<(), Trap> {
        self.emitted.push((what, self.pending));
        Ok(())
    }
}

#[test]
fn a_geometry_shader_emits_through_its_host() {
    for chip in CHIPS {
        let mut warp = with_program(LINE, target(chip), Warp::for_program).unwrap();
        let mut strip = Strip::default();
        warp.start(1, 0);
        assert_eq!(warp.run(&mut strip, 100), Ok(Status::Ended), "{chip}");
        let expected = [(Emit::Vertex, 1.0), (Emit::Vertex, 2.0), (Emit::Primitive, 2.0)];
        assert_eq!(strip.emitted, expected, "{chip}");
    }
}

struct Nothing;

impl Host for Nothing {}

fn maxwell_warp(text: &str) -> Warp {
    Warp::new(&nvidia_code(text, "sm50"), target("sm50"), Stage::Compute, Limits::new(8, 0))
        .unwrap()
}

#[test]
fn a_missing_method_traps_by_name_and_for_good() {
    let mut warp = maxwell_warp("LDS R0, [0x10]; stall=2 wr=0\nEXIT; stall=5");
    let trap = warp.step(&mut Nothing).unwrap_err();
    assert_eq!((trap.kind(), trap.address()), (TrapKind::Host, Some(8)));
    assert!(trap.to_string().contains("`read`"), "{trap}");
    let record = &warp.records()[0];
    assert_eq!(record.instruction.memory().unwrap().kind, AccessKind::Load);
    assert_eq!((record.accesses[0].address, record.writes.len()), (0x10, 0));
    assert_eq!(warp.run(&mut Obliging::default(), 9), Err(trap));
    warp.start(1, 0);
    assert_eq!(warp.run(&mut Obliging::default(), 9), Ok(Status::Ended));
}

#[test]
fn only_what_a_warp_has_can_be_set() {
    let mut warp = maxwell_warp("EXIT; stall=5");
    let absent = [
        (Register::General(8), 0),
        (Register::General(0), 32),
        (Register::Predicate(7), 0),
        (Register::Channel(0, 0), 0),
    ];
    for (register, lane) in absent {
        assert_eq!(warp.register(register, lane), None);
        assert_eq!(warp.set_register(register, lane, 1).unwrap_err().kind(), TrapKind::Host);
    }
    warp.set_register(Register::ConditionCode, 31, 0b0100).unwrap();
    assert_eq!(warp.register(Register::ConditionCode, 31), Some(0b0100));
    assert!(Warp::new(&[0; 7], target("r700"), Stage::Vertex, Limits::default()).is_err());
}

#[test]
fn a_hazard_traps_unless_timing_is_ignored() {
    let mut warp = maxwell_warp("MOV R0, 0x1; stall=1\nIADD R1, R0, R0; stall=6\nEXIT; stall=5");
    assert_eq!(warp.run(&mut Nothing, 9).unwrap_err().address(), Some(0x10));
    warp.ignore_timing();
    warp.start(1, 0);
    assert_eq!(warp.run(&mut Nothing, 9), Ok(Status::Ended));
    assert_eq!(warp.register(Register::General(1), 0), Some(2));
}

#[test]
fn the_host_gives_a_barrier_its_reduction() {
    let code = nvidia_code("BAR.RED.POPC R1, RZ, RZ, P0;\nEXIT;", "sm20");
    let mut warp = Warp::new(&code, target("sm20"), Stage::Compute, Limits::default()).unwrap();
    warp.start(0b11, 0);
    (0..2).for_each(|lane| warp.set_register(Register::Predicate(0), lane, lane as u32).unwrap());
    let Ok(Status::AtBarrier(barrier)) = warp.step(&mut Nothing) else { panic!("{warp:?}") };
    assert_eq!((barrier.votes, barrier.waits, barrier.threads), (0b10, true, None));
    warp.set_reduction(9);
    assert_eq!(warp.step(&mut Nothing), Ok(Status::Ended));
    let [result, exit] = warp.records() else { panic!("{:?}", warp.records()) };
    assert_eq!((result.writes[0].values[1], exit.instruction.unit()), (9, Some(Unit::Flow)));
}

#[test]
fn damaged_code_decodes_and_steps_without_a_panic() {
    let (mut random, mut steps, mut invalid) = (fastrand::Rng::with_seed(8), 0, 0);
    for chip in CHIPS {
        for_each_program(target(chip), 12, |program| {
            for _ in 0..8 {
                let mut code = program.code.to_vec();
                for _ in 0..code.len().div_ceil(64) {
                    code[random.usize(..program.code.len())] ^= 1 << random.u8(..8);
                }
                for instruction in decoded(&code, chip) {
                    assert!((instruction.address() + instruction.size()) as usize <= code.len());
                    if instruction.is_valid() {
                        assert!(!summary(&instruction).starts_with(' '));
                    } else {
                        assert_eq!(instruction.mnemonic(), ".word");
                        invalid += 1;
                    }
                }
                let mut warp =
                    Warp::new(&code, program.target, program.stage, Limits::default()).unwrap();
                warp.ignore_timing();
                warp.start(random.u64(..), random.u64(..));
                let running = |_: &u32| warp.step(&mut Obliging::default()) == Ok(Status::Running);
                steps += (0..200).take_while(running).count();
            }
        });
    }
    assert!(steps > 5000 && invalid > 100, "{steps} steps, {invalid} invalid words");
}
