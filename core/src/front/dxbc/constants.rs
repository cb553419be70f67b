//! Reading constant buffers.

use super::Translator;
use super::opcodes::File;
use super::registers::MAX_REGISTERS;
use super::tokens::Operand;
use crate::chip::Numbering;
use crate::error::Result;
use crate::front::shared::operands::{REGISTER_BYTES, undeclared};
use crate::interface::{ResourceId, ResourceKind};
use crate::ir::{Cache, Op, Sign, Value};

impl Translator<'_, '_, '_> {
    /// A constant bank gives 0 past the end of what is bound, so an index need only be kept from wrapping.
    /// A buffer that may get no bank is held to its declared size.
    pub fn read_constant(&mut self, source: &Operand, channel: u32) -> Result<Value> {
        let (view, handle) = self.bound(source, File::ConstantBuffer)?;
        let id = view.id.ok_or_else(undeclared)?;
        let load = |vector: u32| Op::Load {
            offset: vector * REGISTER_BYTES + 4 * channel,
            cache: Cache::Constant,
        };
        let (vectors, base) = (self.shader.resources[id].size / REGISTER_BYTES, source.index.base);
        let is_direct = source.index.relative.is_none();
        if !(is_direct && base < vectors)
            && (is_direct || base >= MAX_REGISTERS || self.may_lack_bank(id))
        {
            let index = self.index(source.index)?;
            return self.load_or_zero(load(0), [handle, index], vectors, REGISTER_BYTES);
        }
        let bytes = match self.relative(source.index)? {
            // The base stays apart, so that the rows of a matrix share an address.
            Some(relative) => {
                let (b, reach) = (&mut self.builder, u64::from(MAX_REGISTERS));
                let mut index = relative;
                if b.body().possible_bits(index) >= reach * reach {
                    index = b.with_integer(Op::IMin(Sign::Signed), index, reach)?;
                    index = b.with_integer(Op::IMax(Sign::Signed), index, reach.wrapping_neg())?;
                }
                b.with_integer(Op::IMul, index, REGISTER_BYTES.into())?
            }
            None => self.builder.u32(0)?,
        };
        Ok(self.builder.emit(load(base), &[handle, bytes])?)
    }

    fn may_lack_bank(&self, id: ResourceId) -> bool {
        let (options, resources) = (self.request.options, &self.shader.resources);
        let slot =
            match options.abi.sets[0].filter(|_| options.abi.numbering == Numbering::ByBinding) {
                Some(first) => first.uniform.saturating_add(resources[id].binding),
                None => resources[..id.index()]
                    .iter()
                    .filter(|it| it.kind == ResourceKind::UniformBuffer)
                    .count() as u32,
            };
        options.target.isa.is_nvidia() && slot >= options.abi.stage(self.shader.stage).uniform_banks
    }
}
