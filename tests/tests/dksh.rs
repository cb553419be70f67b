//! DKSH files against those that uam writes.

use std::{fs, path::Path};

#[test]
#[ignore = "needs ../shared"]
fn uam_files_are_read_and_written_back_unchanged() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/vectors/dksh");
    let index = fs::read_to_string(folder.join("index.tsv")).unwrap();
    assert!(index.lines().count() > 20);
    for row in index.lines().skip(1) {
        let columns: Vec<&str> = row.split('\t').collect();
        let mut original = fs::read(folder.join(columns[0])).unwrap();
        if columns[2] != "0" {
            // uam fills the unused start of a graphics program's space with a text.
            original[0x100..0x130].fill(0);
        }
        let programs: Vec<_> = warpsmith::read_dksh(&original).unwrap().collect();
        assert_eq!(programs[0].registers.to_string(), columns[3]);
        assert_eq!(programs[0].data.len().to_string(), columns[5]);

        let mut written = vec![0; original.len()];
        assert_eq!(warpsmith::write_dksh(&programs, &mut written), Ok(original.len()));
        let differing: Vec<_> = (0..written.len()).filter(|&i| written[i] != original[i]).collect();
        assert!(differing.is_empty(), "{} differs at {differing:#x?}", columns[0]);
    }
}
