//! The container around the chunks. Other tools insist on its checksum.

const HEADER_BYTES: usize = 32;
const BLOCK_BYTES: usize = 64;

pub fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// MD5's step for one block.
fn digest(state: [u32; 4], block: &[u8; BLOCK_BYTES]) -> [u32; 4] {
    const ROTATIONS: [[u32; 4]; 4] =
        [[7, 12, 17, 22], [5, 9, 14, 20], [4, 11, 16, 23], [6, 10, 15, 21]];
    let mixed = (0..64).fold(state, |[a, b, c, d], step: usize| {
        let (function, word) = match step / 16 {
            0 => (b & c | !b & d, step),
            1 => (d & b | !d & c, 5 * step + 1),
            2 => (b ^ c ^ d, 3 * step + 5),
            _ => (c ^ (b | !d), 7 * step),
        };
        let sine = ((step as f64 + 1.0).sin().abs() * 2f64.powi(32)) as u32;
        let terms = [function, sine, u32::from_le_bytes(block.as_chunks().0[word % 16])];
        let sum = terms.into_iter().fold(a, u32::wrapping_add);
        [d, b.wrapping_add(sum.rotate_left(ROTATIONS[step / 16][step % 4])), b, c]
    });
    std::array::from_fn(|index| state[index].wrapping_add(mixed[index]))
}

/// MD5, but for the last block, which has the length at both of its ends.
fn checksum(data: &[u8]) -> [u32; 4] {
    let (whole, rest) = data.split_at(data.len() / BLOCK_BYTES * BLOCK_BYTES);
    let (bits, mut rest) = (8 * data.len() as u32, [rest, &[0x80]].concat());
    let mut padded = whole.to_vec();
    if rest.len() > BLOCK_BYTES - 8 {
        rest.resize(BLOCK_BYTES, 0);
        padded.append(&mut rest);
    }
    rest.resize(BLOCK_BYTES - 8, 0);
    padded.extend([bytes(&[bits]), rest, bytes(&[bits >> 2 | 1])].concat());
    padded.as_chunks().0.iter().fold([0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476], digest)
}

pub fn wrap(chunks: &[(&[u8; 4], Vec<u8>)]) -> Vec<u8> {
    let start = HEADER_BYTES + 4 * chunks.len();
    let (mut offsets, mut body) = (Vec::new(), Vec::new());
    for (tag, chunk) in chunks {
        offsets.push((start + body.len()) as u32);
        body.extend([&tag[..], &bytes(&[chunk.len() as u32]), chunk].concat());
    }
    let header = [1, (start + body.len()) as u32, chunks.len() as u32];
    let summed = [bytes(&header), bytes(&offsets), body].concat();
    [b"DXBC".to_vec(), bytes(&checksum(&summed)), summed].concat()
}
