#![no_main]

use warpsmith_tests::fuzz;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    fuzz::run(fuzz::dxbc, data);
});
