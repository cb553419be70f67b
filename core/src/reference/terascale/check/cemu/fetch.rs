//! Fetch clauses.

use core::ops::Range;

use super::Cemu;
use crate::chip::terascale::{
    Channel, Fetch, FetchClause, FetchClauseOp, Register, Select, TextureFetch, TextureOp,
    VertexFetch, VertexOp,
};

const UNIFORM_BLOCKS: Range<u8> = 0x80..0x90;
pub const RING: u8 = 0x9f;

/// Cemu gives the k-th written channel the derivative of source select k.
fn misroutes(fetch: &TextureFetch) -> bool {
    let written = fetch.destination_swizzle.into_iter().filter(|&select| select != Select::Masked);
    written.zip(fetch.source_swizzle).any(|(select, taken)| {
        let meant = select.channel().map(|channel| fetch.source_swizzle[channel as usize]);
        meant != Some(taken) || taken.channel().is_none()
    })
}

impl Cemu<'_> {
    pub(super) fn fetch_clause(&mut self, clause: &FetchClause) {
        self.kills.tests_for_helpers |= clause.flags.valid_pixel;
        for (address, fetch) in self.code.fetches(clause).map_while(Result::ok) {
            self.address = address;
            let (destination, selects) = match fetch {
                // The fetch shader has a parser of its own.
                Fetch::Vertex(vertex) if vertex.op == VertexOp::Semantic => continue,
                Fetch::Vertex(vertex) => {
                    self.refuse_lacking(clause.op != FetchClauseOp::Tex);
                    self.buffer_fetch(&vertex);
                    (vertex.destination, vertex.destination_swizzle)
                }
                Fetch::Texture(texture) => {
                    self.texture_fetch(&texture);
                    (texture.destination, texture.destination_swizzle)
                }
                _ => continue,
            };
            let writes_constant = selects.iter().any(|it| matches!(it, Select::Zero | Select::One));
            self.note(writes_constant, "cemu-select", "Cemu writes no 0 or 1 to a destination");
            for (&channel, _) in
                Channel::ALL.iter().zip(selects).filter(|it| it.1 != Select::Masked)
            {
                self.write(destination, channel);
            }
        }
    }

    fn buffer_fetch(&mut self, fetch: &VertexFetch) {
        self.read(fetch.source, fetch.source_channel);
        let is_uniform = UNIFORM_BLOCKS.contains(&fetch.buffer);
        self.refuse(is_uniform && fetch.offset != 0, "cemu-offset", "Cemu ignores this offset");
        let is_first_vertex =
            (fetch.source, fetch.source_channel) == (Register::new(0), Channel::X);
        let message = "Cemu reads vertex 0, whichever is asked for";
        self.note(fetch.buffer == RING && !is_first_vertex, "cemu-geometry", message);
        let message = "Cemu reads no buffers but uniform blocks";
        self.note(!is_uniform && fetch.buffer != RING, "cemu-texture", message);
    }

    fn texture_fetch(&mut self, fetch: &TextureFetch) {
        use TextureOp::*;
        self.kills.fetch(fetch.op, self.address);
        self.read_selected(fetch.source, fetch.source_swizzle);
        let is_channel = fetch.source_swizzle.map(|select| select.channel().is_some());
        let has_offset = [fetch.offset_x, fetch.offset_y, fetch.offset_z] != [0; 3];
        // With all four in texels, `SAMPLE` becomes a texel fetch.
        let samples = matches!(fetch.op, Sample | SampleL | SampleLz | SampleLb | SampleG)
            || matches!(fetch.op, SampleC | SampleCL | SampleCLz | Fetch4);
        let message = "Cemu does not filter at coordinates in texels";
        self.refuse(samples && fetch.normalized[..2] != [true; 2], "cemu-coordinates", message);
        let (applies, message) = match fetch.op {
            SetGradientsH | SetGradientsV => {
                let message = "Cemu needs a register's channel in all four selects";
                return self.refuse(is_channel != [true; 4], "cemu-select", message);
            }
            GetGradientsH | GetGradientsV => {
                let message = "Cemu gives the written channels the source's selects in order";
                return self.refuse(misroutes(fetch), "cemu-select", message);
            }
            SampleC | SampleCLz => {
                let message = "Cemu needs a register's channel for the depth reference";
                return self.refuse(!is_channel[3], "cemu-select", message);
            }
            Ld => {
                self.refuse(has_offset, "cemu-offset", "Cemu ignores this offset");
                (is_channel[3], "Cemu reads level 0 or sample 0")
            }
            GetTextureResinfo => {
                self.first_size_query.get_or_insert(self.address);
                (is_channel[0], "Cemu gives the size of level 0")
            }
            SampleLb => (true, "Cemu ignores the bias"),
            SampleCL => (true, "Cemu takes the level for the depth reference too"),
            SampleG | Fetch4 => (has_offset, "Cemu drops the offsets"),
            GetLod | GetNumberOfSamples => {
                (true, "Cemu does not answer this query as the chip does")
            }
            Sample | SampleL | SampleLz | SetCubemapIndex => return,
            _ => return self.refuse_lacking(true),
        };
        self.note(applies, "cemu-texture", message);
    }
}
