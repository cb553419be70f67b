//! Fetch clauses.

use super::Layout;
use crate::back::terascale::encode::encode_fetch;
use crate::back::terascale::machine::{Arg, FetchForm, Node, Order, Var, Work};
use crate::back::terascale::schedule::Step;
use crate::chip::terascale::{
    Cf, CfFlags, DataFormat, Fetch, FetchClause, Select, TextureFetch, TextureOp, VertexOp,
};
use crate::error::Result;

/// How many an instruction can name.
const REGISTER_NUMBERS: usize = 128;
const WORD_FORMATS: [DataFormat; 4] =
    [DataFormat::Bits32, DataFormat::Bits32x2, DataFormat::Bits32x3, DataFormat::Bits32x4];

impl Layout<'_, '_> {
    /// Takes the fetches that some steps start with, and gives the other steps.
    pub(super) fn fetch_clause<'s>(&mut self, steps: &'s [Step]) -> Result<&'s [Step]> {
        let function = self.function;
        let fetch = |step: usize| match steps.get(step) {
            Some(&Step::Node(node)) if let Work::Fetch(form) = function.nodes[node].work => {
                Some((&function.nodes[node], &function.fetches[form as usize]))
            }
            _ => None,
        };
        if (0..).map_while(fetch).any(|(node, _)| node.order != Order::Free) {
            self.await_writes()?;
        }
        // No fetch may take its address from a register that its clause has written.
        let (mut written, mut count) = ([false; REGISTER_NUMBERS], 0);
        while let Some((node, form)) = fetch(count) {
            let place = |var: Var| {
                usize::from(function.vars[var].register.unwrap_or_default()) % REGISTER_NUMBERS
            };
            let mut starts_clause = count == 0;
            for row in function.rows(node) {
                row.each_read(|var| starts_clause |= written[place(var)]);
            }
            if starts_clause {
                let flags = CfFlags { valid_pixel: form.valid_pixel, ..CfFlags::BARRIER };
                let address = self.out.fetches.len() as u32;
                self.out.cf.push(Cf::Fetch(FetchClause {
                    op: form.clause,
                    address,
                    count: 0,
                    flags,
                }))?;
                written.fill(false);
            }
            for var in function.rows(node).iter().filter_map(|row| row.result.var()) {
                written[place(var)] = true;
            }
            self.fetch(node, form)?;
            count += 1;
        }
        Ok(&steps[count..])
    }

    fn push_fetch(&mut self, fetch: &Fetch) -> Result<()> {
        if let Some(Cf::Fetch(clause)) = self.out.cf.last_mut() {
            clause.count += 1;
        }
        Ok(self.out.fetches.extend_from_slice(&encode_fetch(fetch, self.chip.generation())?)?)
    }

    /// Sends what each result takes to the channel that it has.
    fn routing(&self, results: &[Arg], takes: [Select; 4]) -> [Select; 4] {
        let mut swizzle = [Select::Masked; 4];
        for (result, select) in results.iter().zip(takes) {
            if let Some(channel) = result.var().and_then(|var| self.function.vars[var].channel) {
                swizzle[channel as usize] = select;
            }
        }
        swizzle
    }

    fn fetch(&mut self, node: &Node, form: &FetchForm) -> Result<()> {
        let (results, own) =
            (&self.function.results(node), &self.function.column(node, node.parts() - 1));
        let (destination, source) = (self.register(results), self.register(own));
        let source_swizzle = self.swizzle(own);
        let source_channel = source_swizzle[0].channel().unwrap_or_default();
        let mut fetch = form.fetch;
        match &mut fetch {
            Fetch::Texture(texture) => {
                self.set_state(texture, node)?;
                texture.destination_swizzle = self.routing(results, texture.destination_swizzle);
                (texture.destination, texture.source) = (destination, source);
                texture.source_swizzle = source_swizzle;
                if matches!(texture.op, TextureOp::GetGradientsH | TextureOp::GetGradientsV) {
                    permute_the_source(texture);
                }
            }
            Fetch::Vertex(vertex) => {
                // Reading no more words than are used keeps a fetch inside its buffer.
                if vertex.op == VertexOp::Fetch && vertex.format.data == DataFormat::Bits32x4 {
                    let last = results.iter().rposition(|result| result.is_used());
                    vertex.format.data = WORD_FORMATS[last.unwrap_or_default()];
                }
                vertex.destination_swizzle = self.routing(results, vertex.destination_swizzle);
                (vertex.destination, vertex.source) = (destination, source);
                vertex.source_channel = source_channel;
            }
            Fetch::Read(read) => {
                read.destination_swizzle = self.routing(results, read.destination_swizzle);
                (read.destination, read.source) = (destination, source);
                read.source_channel = source_channel;
            }
            #[cfg(feature = "all-instructions")]
            Fetch::Gds(_) => {}
            Fetch::Factor(write) => {
                let [address, factor, ..] = source_swizzle;
                (write.source, write.source_swizzle) = (source, [address, factor, Select::Zero]);
            }
        }
        self.push_fetch(&fetch)
    }

    /// Gradients and offsets are set by instructions of their own, just before the one that uses them.
    fn set_state(&mut self, user: &TextureFetch, node: &Node) -> Result<()> {
        let setters: &[TextureOp] = match node.parts() {
            1 => &[],
            3 => &[TextureOp::SetGradientsH, TextureOp::SetGradientsV],
            _ => &[TextureOp::SetTextureOffsets],
        };
        for (column, &op) in setters.iter().enumerate() {
            let vector = &self.function.column(node, column);
            self.push_fetch(&Fetch::Texture(TextureFetch {
                op,
                modifier: 0,
                destination_swizzle: [Select::Masked; 4],
                source: self.register(vector),
                source_swizzle: self.swizzle(vector),
                ..*user
            }))?;
        }
        Ok(())
    }
}

/// Moves the permutation of a derivative's components from its destination to its source, since Cemu
/// hands out the results in order.
fn permute_the_source(fetch: &mut TextureFetch) {
    let sources = core::mem::replace(&mut fetch.source_swizzle, [Select::Masked; 4]);
    let written = fetch.destination_swizzle.iter_mut().filter(|select| **select != Select::Masked);
    for (next, select) in written.enumerate() {
        fetch.source_swizzle[next] = sources[*select as usize];
        *select = Select::XYZW[next];
    }
}
