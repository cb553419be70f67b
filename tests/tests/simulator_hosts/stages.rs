//! Stepping compiled shaders of each stage through a host.

use super::*;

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
        let vertex = self.emitted.iter().filter(|it| it.0 == Emit::Vertex).count();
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
        // On R600 a thread with no output hangs, so the program opens with a cut.
        let opening = matches!(chip, "r600" | "rv610").then_some((Emit::Primitive, 0.0));
        assert_eq!(strip.emitted, Vec::from_iter(opening.into_iter().chain(expected)), "{chip}");
    }
}
