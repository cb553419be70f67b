//! Refuses an ABI that the hardware could not follow.

use crate::chip::{Abi, Table};
use crate::error::{Error, Result, limit, malformed};
use crate::interface::Stage;

const BANKS: u32 = 18;
const BANK_BYTES: u64 = 1 << 16;
/// An address is loaded in one piece.
const LARGEST_ALIGNMENT: u32 = 8;

macro_rules! placed {
    ($name:literal, $table:expr, $entry_bytes:literal) => {
        (
            $table,
            $entry_bytes,
            malformed!(concat!("the ABI's `", $name, "` is misaligned or ends past 64 KiB")),
        )
    };
}

impl Abi {
    /// Checks that a stage's banks exist and do not overlap, and that its tables are aligned and lie
    /// within a bank. Every compilation does this too.
    pub fn check(&self, stage: Stage) -> Result<(), Error> {
        let stage = self.stage(stage);
        let first = self.first_uniform_bank;
        let uniform_banks = first..first.saturating_add(stage.uniform_banks);
        let own_banks = [self.driver_bank, self.data_bank];
        if uniform_banks.end > BANKS || own_banks.iter().any(|&bank| bank >= BANKS) {
            return Err(limit!("constant banks", BANKS).into());
        }
        if own_banks[0] == own_banks[1] || own_banks.iter().any(|it| uniform_banks.contains(it)) {
            return Err(malformed!("the driver's, the data's and the uniform banks overlap").into());
        }
        if stage.storage_alignment < 4 || !stage.storage_alignment.is_power_of_two() {
            return Err(
                malformed!("the ABI's `storage_alignment` is no power of two from 4").into()
            );
        }
        let words = |offset, slots| Table { offset, slots };
        let tables = [
            placed!("base_vertex", words(self.base_vertex, 1), 4),
            placed!("base_instance", words(self.base_instance, 1), 4),
            placed!("draw_index", words(self.draw_index, 1), 4),
            placed!("workgroup_count", words(self.workgroup_count, 3), 4),
            placed!("sample_positions", self.sample_positions, 8),
            placed!("uniform_addresses", stage.uniform_addresses, 8),
            placed!("textures", stage.textures, 4),
            placed!("images", stage.images, 4),
            placed!("image_records", stage.image_records, 64),
            placed!("storage_buffers", stage.storage_buffers, 16),
        ];
        for (Table { offset, slots }, entry_bytes, complaint) in tables {
            let end = u64::from(offset) + u64::from(slots) * u64::from(entry_bytes);
            if !offset.is_multiple_of(LARGEST_ALIGNMENT.min(entry_bytes)) || end > BANK_BYTES {
                return Err(complaint.into());
            }
        }
        Ok(())
    }
}
