use super::Builder;
use crate::ir::{Op, Type, Value};
use crate::storage::Full;

impl Builder<'_> {
    pub(super) fn simplify(
        &mut self,
        _op: Op,
        _ty: Type,
        _args: &[Value],
    ) -> Result<Option<Value>, Full> {
        Ok(None)
    }
}
