//! Fetch clauses.

use super::super::operations::APPEND_COUNTERS;
use super::Checker;
use super::transfers::Transfers;
use crate::chip::terascale::{
    Fetch, FetchClause, FetchClauseOp, GdsAccess, ReadOp, Register, Select, ShareOp, TextureOp,
    VertexOp,
};

/// Some channels of a register.
#[derive(Clone, Copy)]
struct Channels {
    register: Register,
    mask: u8,
}

fn read(register: Register, selects: &[Select]) -> Channels {
    let channels = selects.iter().filter_map(|select| select.channel());
    Channels { register, mask: channels.fold(0, |mask, channel| mask | 1 << channel as u8) }
}

fn written(register: Register, selects: [Select; 4]) -> Channels {
    let channels = (0..4).filter(|&channel| selects[channel] != Select::Masked);
    Channels { register, mask: channels.fold(0, |mask, channel| mask | 1 << channel) }
}

/// The source and the destination.
fn operands(fetch: &Fetch) -> [Channels; 2] {
    match fetch {
        Fetch::Texture(it) => {
            [read(it.source, &it.source_swizzle), written(it.destination, it.destination_swizzle)]
        }
        Fetch::Gds(it) => {
            [read(it.source, &it.source_swizzle), written(it.destination, it.destination_swizzle)]
        }
        Fetch::Factor(it) => {
            [read(it.source, &it.source_swizzle[..2]), written(it.source, [Select::Masked; 4])]
        }
        Fetch::Read(it) => {
            let index = if it.indexed { it.source_channel.into() } else { Select::Masked };
            [read(it.source, &[index]), written(it.destination, it.destination_swizzle)]
        }
        Fetch::Vertex(it) => {
            let (mut index, mut results) = (it.source_channel.into(), it.destination_swizzle);
            match it.op {
                VertexOp::GetBufferResinfo => index = Select::Masked,
                VertexOp::Semantic => results = [Select::Masked; 4],
                VertexOp::Fetch => {}
            }
            [read(it.source, &[index]), written(it.destination, results)]
        }
    }
}

/// What an instruction needs set before it in its clause.
fn setters(op: TextureOp) -> &'static [TextureOp] {
    use TextureOp::*;
    match op {
        Gather4O | Gather4CO => &[SetTextureOffsets],
        _ if (SampleG..=SampleGLz).contains(&op) || (SampleCG..=SampleCGLz).contains(&op) => {
            &[SetGradientsH, SetGradientsV]
        }
        _ => &[],
    }
}

impl Checker<'_> {
    pub(super) fn fetch_clause(&mut self, clause: &FetchClause, transfers: &mut Transfers) {
        let is_aligned = clause.address.is_multiple_of(2);
        self.require(is_aligned, "layout", "a fetch clause is not aligned to 16 bytes");
        self.require(clause.count <= 16, "clause-length", "a fetch clause holds 16 instructions");
        let mut results = [0u8; 128];
        let mut earlier = [false; TextureOp::ALL.len()];
        for fetch in self.code.fetches(clause) {
            let Some((address, fetch)) = self.readable(fetch) else { return };
            self.address = address;
            let belongs = match fetch {
                Fetch::Texture(_) => {
                    matches!(clause.op, FetchClauseOp::Tex | FetchClauseOp::TexAck)
                }
                Fetch::Gds(_) | Fetch::Factor(_) => clause.op == FetchClauseOp::Gds,
                Fetch::Vertex(_) | Fetch::Read(_) => clause.op != FetchClauseOp::Gds,
            };
            self.require(belongs, "clause-kind", "the instruction is in another kind of clause");

            let [source, destination] = operands(&fetch);
            for used in [source, destination].into_iter().filter(|used| used.mask != 0) {
                self.require_declared(used.register, 1);
            }
            let is_ready = results[usize::from(source.register.number)] & source.mask == 0;
            self.require(
                is_ready,
                "fetch-dependence",
                "the address is a result of the same clause",
            );
            results[usize::from(destination.register.number)] |= destination.mask;

            match fetch {
                Fetch::Texture(texture) => {
                    let is_set = setters(texture.op).iter().all(|&setter| earlier[setter as usize]);
                    self.require(
                        is_set,
                        "fetch-state",
                        "its gradients or offsets are not set in its clause",
                    );
                    earlier[texture.op as usize] = true;
                }
                Fetch::Read(read) if read.op == ReadOp::Scratch => transfers.read_scratch(self),
                Fetch::Gds(access) => self.global_share(&access),
                Fetch::Factor(_) => {
                    transfers.first_factor = transfers.first_factor.or(Some(address))
                }
                _ => {}
            }
        }
    }

    fn global_share(&mut self, access: &GdsAccess) {
        let exists = !access.alloc_consume || u32::from(access.uav) < APPEND_COUNTERS;
        self.require(exists, "gds", "there are twelve append counters");
        let is_once = access.op != ShareOp::OrderedAlloc || access.broadcast_first;
        self.require(is_once, "gds", "an ordered allocation needs BCAST_FIRST");
    }
}
