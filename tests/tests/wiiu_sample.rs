//! wut's sample shaders, whose code was written for a real Wii U, in the simulator.

use warpsmith::internals::harness::driver::terascale::Driver;
use warpsmith::internals::interface::{Attribute, Modes, Usage};
use warpsmith::internals::reference::world::{
    Device, Draw, Executor, Quad, RasterPrimitive, Vertex,
};
use warpsmith::{Abi, Program, Stage};
use warpsmith_tests::terascale::{shared, target};

fn words(first: Attribute, count: u32) -> impl Iterator<Item = Attribute> {
    (0..count).filter_map(move |word| first.offset(word))
}

fn load(stage: Stage, code: &[u8], registers: u32, usage: Usage) -> Driver {
    let mut program = Program::bare(target("latte"), stage, code);
    (program.registers, program.stack_entries) = (registers, 1);
    Driver::new(&program.described(Modes::default(), usage), &Abi::GENERIC).unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn the_sample_draws_a_shaded_triangle() {
    let file = std::fs::read(shared("vectors/gsh/pos_col_shader.gsh")).unwrap();
    let (color, position) = (Attribute::GENERIC, Attribute::generic(1, 0).unwrap());
    let (mut vertex_usage, mut pixel_usage) = (Usage::default(), Usage::default());
    words(color, 8).for_each(|input| vertex_usage.inputs.insert(input));
    words(Attribute::POSITION, 4).for_each(|output| vertex_usage.outputs.insert(output));
    for word in words(color, 4) {
        vertex_usage.outputs.insert(word);
        pixel_usage.inputs.insert(word);
        pixel_usage.perspective_inputs.insert(word);
        pixel_usage.outputs.insert(word);
    }
    let mut vertex_program = load(Stage::Vertex, &file[0x1fa..][..0x100], 3, vertex_usage);
    let mut pixel_program = load(Stage::Fragment, &file[0x44a..][..0x100], 1, pixel_usage);

    let corners = [(0.5, 0.5, 0), (4.5, 0.5, 1), (0.5, 2.5, 2)].map(|(x, y, primary)| {
        let mut vertex = Vertex::default();
        vertex.inputs.set_floats(position, &[x, y, 0.0, 1.0]);
        vertex.inputs.set_floats(color, &[0, 1, 2, primary].map(|at| f32::from(at == primary)));
        vertex
    });
    let device = &mut Device::default();
    let shaded = vertex_program.vertices(device, &Draw::default(), &corners).unwrap();
    let triangle = RasterPrimitive::triangle(shaded.try_into().unwrap());
    let quad = Quad { coverage: [1; 4], ..Quad::default() };
    let pixel = pixel_program.fragments(device, &triangle, &[quad]).unwrap()[0][3];
    assert_eq!(pixel.colors[..4], [0.25, 0.25, 0.5, 1.0].map(f32::to_bits));
}
