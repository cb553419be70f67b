//! What the checker reads from the structure of a Wii U pixel shader, as wut's `gx2/shaders.h` has it.

const INPUT_COUNT: usize = 4;
const MOST_INPUTS: usize = 32;
const CB_SHADER_MASK: usize = 37;
/// In `SPI_PS_INPUT_CNTL`.
const POINT_SPRITE: u32 = 1 << 17;

fn words(structure: &[u8]) -> impl Iterator<Item = u32> {
    structure.as_chunks().0.iter().copied().map(u32::from_be_bytes)
}

pub fn color_mask(structure: &[u8]) -> Option<u32> {
    words(structure).nth(CB_SHADER_MASK)
}

pub fn has_sprite_input(structure: &[u8]) -> bool {
    let mut rest = words(structure).skip(INPUT_COUNT);
    let count = rest.next().unwrap_or(0) as usize;
    rest.take(count.min(MOST_INPUTS)).any(|input| input & POINT_SPRITE != 0)
}
