//! TeraScale listings through the assembler, and the Wii U's shader files.

use warpsmith::internals::harness::driver::terascale::Driver;
use warpsmith::internals::interface::Attribute;
use warpsmith::internals::reference::world::{
    Attributes, Device, Draw, Executor, Quad, RasterPrimitive, Vertex,
};
use warpsmith::{
    Abi, Error, ErrorKind, Language, Options, Place, Stage, compile, disassemble, read_gsh,
    write_gsh,
};
use warpsmith_tests::terascale::{assemble, target};

fn assembled(listing: &str, chip: &str) -> Result<Vec<u8>, Error> {
    assemble(listing, target(chip))
}

const BY_HAND: &str = "
CALL_FS
ALU_PUSH_BEFORE KCACHE0(CB1:16-31)
    0 x: MUL_IEEE*2 R1.x, -|R1.x|, KC0[3].y CLAMP
      y: SETGT ____.y, R1.y, L.x VEC_021
         LITERALS 0x41000000
    1 x: PRED_SETNE ____.x, PV.y, 0.0 UPDATE_EXEC_MASK UPDATE_PRED
JUMP ADDR(done) POP_CNT(1)
TEX
    SAMPLE R2.xyz1, R1.xz__, t0, s0 XOFFSET(-2)
POP ADDR(done) POP_CNT(1)
done:
EXPORT_DONE POS60, R1.xyzw END_OF_PROGRAM
";

#[test]
fn labels_and_clauses_get_their_addresses() {
    for chip in ["r600", "r700", "evergreen"] {
        let (code, mut listing) = (assembled(BY_HAND, chip).unwrap(), String::new());
        disassemble(&code, target(chip), &mut listing).unwrap();
        for part in
            ["ALU_PUSH_BEFORE ADDR(6) CNT(4)", "JUMP ADDR(5)", "TEX ADDR(10) CNT(1)", "XOFFSET(-2)"]
        {
            assert!(listing.contains(part), "{part} in\n{listing}");
        }
        assert_eq!(assembled(&listing, chip).unwrap(), code);
        let saved =
            format!("\u{feff}{}", BY_HAND.trim_end().replace('\n', " \r\n").replace("  ", "\t"));
        assert_eq!(assembled(&saved, chip).unwrap(), code);
    }
}

#[test]
fn a_fault_in_a_listing_has_its_line() {
    for (listing, line, phrase) in [
        ("NOP\nJUMP ADDR(nowhere)", 2, "no such label"),
        ("ALU\n0 x: BFE_UINT R0.x, R0.x, R0.x, R0.x", 2, "an ALU operation that this chip lacks"),
        ("ALU\n0 x: MULADD R0.x, |R0.x|, R0.x, R0.x", 2, "an absolute source"),
        ("ALU CNT(2)\n0 x: MOV R0.x, R0.x", 1, "CNT differs"),
        ("ALU\n0 x: MOV R128.x, R0.x", 2, "the destination register"),
        ("NOP\n\nSAMPLE R0.xyzw, R0.xyzw, t0, s0", 3, "outside a fetch clause"),
        ("EXPORT PIX0, R0.xyzw CNT(1)", 1, "no such property"),
    ] {
        let error = assembled(listing, "r700").unwrap_err();
        assert!(error.to_string().contains(phrase), "{error}");
        assert!(
            matches!(error.place, Some(Place::Text { line: found, .. }) if found == line),
            "{error}"
        );
    }
}

const PAIR: [&str; 2] = [
    "warpsmith-ir 1\n.stage vertex\n.input \"place\" location 3\n.data 01000000 02000000 03000000 04000000\n\
     %x = input(location3.x) 0\n%t = table(0, 16)\n%at = and %x, 12\n%n = load(constant, 0) %t, %at\n\
     output(position.x) %x\noutput(location2.x) %n\n",
    "warpsmith-ir 1\n.stage fragment\n%c = interpolate(location2.x, linear, center)\noutput(location0.x) %c\n",
];

fn pair_file() -> Vec<u8> {
    let mut options = Options::new(target("latte"));
    (options.language, options.abi) = (Language::Ir, &Abi::GX2);
    let mut memories = [0; 2].map(|_| Vec::<u8>::with_capacity(1 << 20));
    let programs = PAIR.iter().zip(&mut memories);
    let programs: Vec<_> = programs
        .map(|(text, memory)| {
            compile(text.as_bytes(), &options, memory.spare_capacity_mut()).unwrap()
        })
        .collect();
    let Err(ErrorKind::OutputTooSmall { needed, .. }) =
        write_gsh(&programs, &mut []).map_err(|error| error.kind)
    else {
        panic!("an empty buffer was enough");
    };
    let mut file = vec![0xaa; needed];
    assert_eq!(write_gsh(&programs, &mut file), Ok(needed));
    file
}

fn word(file: &[u8], at: usize) -> u32 {
    u32::from_be_bytes(file[at..at + 4].try_into().unwrap())
}

fn run_vertex(file: &[u8], inputs: Attributes) -> Attributes {
    let program = read_gsh(file).unwrap().next().unwrap();
    let mut driver = Driver::new(&program, &Abi::GX2).unwrap();
    driver
        .vertices(&mut Device::default(), &Draw::default(), &[Vertex { index: 0, inputs }])
        .unwrap()
        .remove(0)
}

#[test]
fn a_written_file_reads_back_and_runs() {
    let file = pair_file();
    let programs: Vec<_> = read_gsh(&file).unwrap().collect();
    assert_eq!(
        programs.iter().map(|program| program.stage).collect::<Vec<_>>(),
        [Stage::Vertex, Stage::Fragment]
    );
    assert!(programs.iter().all(|program| {
        (program.code.as_ptr().addr() - file.as_ptr().addr()).is_multiple_of(0x200)
    }));
    let mut inputs = Attributes::default();
    inputs.set(Attribute::generic(3, 0).unwrap(), 8);
    assert_eq!(run_vertex(&file, inputs).get(Attribute::generic(2, 0).unwrap()), 3);
}

/// Follows the pointers as GX2's loader and `GX2GetVertexShaderAttribVar` do.
#[test]
fn every_pointer_is_patched_and_leads_to_its_target() {
    let file = pair_file();
    let header = &file[0x40..][..word(&file, 0x34) as usize];
    let (trailer, offset) = (header.len() - 40, |pointer: u32| pointer as usize & 0xf_ffff);
    assert_eq!(&header[trailer..][..4], b"}BLK");
    let table = offset(word(header, trailer + 36));
    let patches: Vec<_> = (0..word(header, trailer + 32) as usize)
        .map(|n| offset(word(header, table + 4 * n)))
        .collect();
    let pointers: Vec<_> = (0..table)
        .step_by(4)
        .filter(|&at| matches!(word(header, at) >> 20, 0xd06 | 0xca7))
        .collect();
    assert_eq!(patches, pointers);
    let attribute = offset(word(header, 0x108));
    assert_eq!((word(header, 0x104), word(header, attribute + 12), word(header, 0x44)), (1, 3, 3));
    assert!(header[offset(word(header, attribute))..].starts_with(b"place\0"));
}

#[test]
fn a_program_that_was_read_keeps_its_structure() {
    let file = pair_file();
    let mut programs: Vec<_> = read_gsh(&file).unwrap().collect();
    let longer = [programs[0].code, &[0; 0x200]].concat();
    (programs[0].code, programs[0].registers, programs[0].stack_entries) = (&longer, 40, 7);
    let mut again = vec![0; file.len() + 0x200];
    assert_eq!(write_gsh(&programs, &mut again), Ok(again.len()));
    let header = (0x40..0x40 + word(&file, 0x34) as usize).step_by(4);
    let changed = header.filter(|&at| word(&file, at) != word(&again, at));
    assert_eq!(
        Vec::from_iter(changed.map(|at| (at - 0x40, word(&again, at)))),
        [(0, 1 << 21 | 7 << 8 | 40), (0xd0, longer.len() as u32)]
    );
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let file = pair_file();
    assert!((0..file.len()).all(|length| read_gsh(&file[..length]).is_err()));
}

#[test]
#[ignore = "needs ../shared"]
fn the_sample_of_wut_keeps_its_structures() {
    let file =
        std::fs::read(warpsmith_tests::shared().join("vectors/gsh/pos_col_shader.gsh")).unwrap();
    let mut again = vec![0; 2 * file.len()];
    write_gsh(&Vec::from_iter(read_gsh(&file).unwrap()), &mut again).unwrap();
    let vertex = 0x40..0x40 + word(&file, 0x34) as usize;
    assert_eq!(again[vertex.clone()], file[vertex]);
    assert!(read_gsh(&again).unwrap().zip(read_gsh(&file).unwrap()).all(|(a, b)| a.code == b.code));
}

#[test]
#[ignore = "needs ../shared"]
fn the_sample_of_wut_runs() {
    let file =
        std::fs::read(warpsmith_tests::shared().join("vectors/gsh/pos_col_shader.gsh")).unwrap();
    let colour = [0.25f32, 0.5, 0.75, 1.0].map(f32::to_bits);
    let corners = [[0.0f32, 0.0], [8.0, 0.0], [0.0, 8.0]].map(|[x, y]| {
        let mut inputs = Attributes::default();
        let words = colour.into_iter().chain([x, y, 0.0, 1.0].map(f32::to_bits));
        words
            .enumerate()
            .for_each(|(index, bits)| inputs.set(Attribute::from_index(index).unwrap(), bits));
        let outputs = run_vertex(&file, inputs);
        assert_eq!(outputs.get(Attribute::POSITION), x.to_bits());
        outputs
    });
    let mut driver = Driver::new(&read_gsh(&file).unwrap().nth(1).unwrap(), &Abi::GX2).unwrap();
    let quad = Quad { x: 0, y: 0, coverage: [1; 4], sample: 0 };
    let pixels = driver
        .fragments(&mut Device::default(), &RasterPrimitive::triangle(corners), &[quad])
        .unwrap();
    assert_eq!(pixels[0][0].colors[..4], colour);
}
