#![no_main]

use warpsmith_tests::fuzz;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    fuzz::run(fuzz::glsl_text, data);
});

// libFuzzer's own changes are to bytes, and few of those get past the parser.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    if seed.is_multiple_of(16) {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    }
    let text = fuzz::mutated_glsl(&data[..size], None, seed);
    put(&text, &mut data[..max_size])
});

libfuzzer_sys::fuzz_crossover!(|input: &[u8], donor: &[u8], out: &mut [u8], seed: u32| {
    put(&fuzz::mutated_glsl(input, Some(donor), seed), out)
});

fn put(text: &[u8], out: &mut [u8]) -> usize {
    let size = text.len().min(out.len());
    out[..size].copy_from_slice(&text[..size]);
    size
}
