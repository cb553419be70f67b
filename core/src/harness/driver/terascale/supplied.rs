//! What a Wii U application uploads beside its own uniforms. It knows them by name.

use alloc::vec::Vec;

use super::bindings::SAMPLE_POSITIONS;
use crate::chip::Abi;
use crate::interface::{Program, ResourceKind};

const DRIVER_BLOCK: &str = "__driver_values";
const TABLES: &str = "__constant_tables";
type Place = fn(&Abi) -> u32;
const DRIVER_VALUES: [(&str, Place); 4] = [
    ("__base_vertex", |abi| abi.base_vertex),
    ("__base_instance", |abi| abi.base_instance),
    ("__draw_index", |abi| abi.draw_index),
    ("__sample_positions", |_| SAMPLE_POSITIONS as u32),
];

pub enum Source {
    Constant(Vec<u8>),
    /// So many bytes of the driver's values, from where the ABI has them.
    Driver(Place, usize),
}

#[derive(Default)]
pub struct Supplied {
    pub driver_slot: Option<u32>,
    /// Those among the uniforms outside blocks, by their offsets.
    pub members: Vec<(usize, Source)>,
}

impl Supplied {
    pub fn of(program: &Program<'_>) -> Self {
        if program.target.name() != "latte" {
            return Self::default();
        }
        let used = program.reflection.resources.iter().filter(|it| it.slot.is_some());
        let loose = used.clone().filter(|it| it.kind == ResourceKind::PushConstants);
        let members = loose.flat_map(|block| block.members).filter_map(|member| {
            let source = match DRIVER_VALUES.iter().find(|(name, _)| *name == member.name) {
                Some(&(_, place)) => Source::Driver(place, member.size as usize),
                None if member.name == TABLES => Source::Constant(member.initial_value.into()),
                None => return None,
            };
            Some((member.offset as usize, source))
        });
        let driver_slot = used.filter(|it| it.name == DRIVER_BLOCK).find_map(|it| it.slot);
        Self { driver_slot, members: members.collect() }
    }

    /// The uniforms outside blocks, or nothing if they are just the application's own.
    pub fn loose_uniforms(&self, own: &[u8], driver: &[u8], abi: &Abi) -> Vec<u8> {
        let mut bytes = if self.members.is_empty() { Vec::new() } else { own.to_vec() };
        for (offset, source) in &self.members {
            let value = match source {
                Source::Constant(value) => &value[..],
                Source::Driver(place, size) => driver
                    .get(place(abi) as usize..)
                    .and_then(|it| it.get(..*size))
                    .unwrap_or_default(),
            };
            bytes.resize(bytes.len().max((offset + value.len()).next_multiple_of(16)), 0);
            bytes[*offset..][..value.len()].copy_from_slice(value);
        }
        bytes
    }
}
