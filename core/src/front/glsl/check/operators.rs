//! The types that operators take and give.

use super::operand::Operand;
use crate::error::{Failure, Result, malformed, require};
use crate::front::glsl::code::{Address, Binary, Class, Op, Unary};
use crate::front::glsl::faults::Note;
use crate::front::glsl::language::Feature;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::types::{Base, Numeric, Ty};
use crate::ir::Comparison;

const MISFIT: Failure = malformed!("the operator does not take such operands");
/// An arm of more operations than this is worth a branch.
const MAX_SELECTED_OPS: usize = 12;

/// The shape of a product with a matrix, as columns and rows.
fn product_shape(left: Numeric, right: Numeric) -> Option<(u8, u8)> {
    match left.is_matrix() {
        true => (left.columns == right.rows).then_some((right.columns, left.rows)),
        false => (left.rows == right.rows).then_some((1, right.columns)),
    }
}

impl Reader<'_, '_, '_> {
    pub fn unary(&mut self, unary: Unary, operand: Operand) -> Result<Operand> {
        let fits = operand.ty.numeric().is_some_and(|Numeric { base, .. }| match unary {
            Unary::Plus | Unary::Negate => base != Base::Bool,
            Unary::Not => operand.ty == Ty::BOOL,
            Unary::Complement => base.is_integer(),
        });
        if !fits {
            return Err(self.noted(MISFIT, Note::Found(operand.ty)));
        }
        self.check_arithmetic(operand.ty)?;
        if unary == Unary::Complement {
            self.require_feature(Feature::Integers)?;
        }
        self.push(Op::Unary(unary))?;
        Ok(operand.result(operand.ty, operand.is_constant))
    }

    pub fn increment(&mut self, by: Binary, gives_old: bool, place: Operand) -> Result<Operand> {
        if place.ty.numeric().is_none_or(|numeric| numeric.base == Base::Bool) {
            return Err(self.noted(MISFIT, Note::Found(place.ty)));
        }
        self.check_arithmetic(place.ty)?;
        self.write(&place)?;
        self.check_readable(&place)?;
        self.push(Op::Increment { by, gives_old })?;
        Ok(place.result(place.ty, false))
    }

    pub fn binary(&mut self, binary: Binary, left: Operand, right: Operand) -> Result<Operand> {
        let (ty, base) = self.binary_type(binary, left.ty, right.ty)?;
        self.push(Op::Binary(binary, base))?;
        let result = left.result(ty, left.is_constant && right.is_constant);
        if result.is_constant && binary == Binary::Remainder {
            self.work_out(&result)?;
        }
        Ok(result)
    }

    /// The result's type, and the base type in which it is worked out.
    fn binary_type(&mut self, binary: Binary, left: Ty, right: Ty) -> Result<(Ty, Base)> {
        use Binary::{Add, Compare, Divide, Multiply, Subtract};
        if !matches!(binary, Add | Subtract | Multiply | Divide | Compare(_)) {
            self.require_feature(Feature::Integers)?;
        }
        self.check_arithmetic(left).and(self.check_arithmetic(right))?;
        let types = match (left, right) {
            (Ty::Numeric(left), Ty::Numeric(right)) => self.numeric_type(binary, left, right),
            _ => {
                let contents = self.types.contents(left);
                let compares = matches!(binary, Compare(Comparison::Eq | Comparison::Ne))
                    && left == right
                    && contents.has_number
                    && !contents.has_opaque()
                    && self.is_whole_value(left);
                compares.then_some((Ty::BOOL, Base::Bool))
            }
        };
        types.ok_or_else(|| self.noted(MISFIT, Note::Operands(left, right)))
    }

    fn numeric_type(&self, binary: Binary, left: Numeric, right: Numeric) -> Option<(Ty, Base)> {
        use Binary::{Add, Compare, Divide, Multiply, ShiftLeft, ShiftRight, Subtract};
        let is_alike = (left.rows, left.columns) == (right.rows, right.columns);
        if let ShiftLeft | ShiftRight = binary {
            let fits = left.base.is_integer() && right.base.is_integer();
            return (fits && (is_alike || right.is_scalar()))
                .then_some((Ty::Numeric(left), left.base));
        }
        let base = self.common_base(left.base, right.base)?;
        let ty = match binary {
            Compare(Comparison::Eq | Comparison::Ne) => is_alike.then_some(Ty::BOOL)?,
            _ if base == Base::Bool => return None,
            Compare(_) => (is_alike && left.is_scalar()).then_some(Ty::BOOL)?,
            _ if !matches!(binary, Add | Subtract | Multiply | Divide) && base.is_float() => {
                return None;
            }
            _ if left.is_scalar() => right.with_base(base),
            _ if right.is_scalar() => left.with_base(base),
            Multiply if left.is_matrix() || right.is_matrix() => {
                let (columns, rows) = product_shape(left, right)?;
                Ty::matrix(base, columns, rows)
            }
            _ => is_alike.then_some(left.with_base(base))?,
        };
        Some((ty, base))
    }

    pub fn assign(
        &mut self,
        with: Option<Binary>,
        place: Operand,
        value: Operand,
    ) -> Result<Operand> {
        self.write(&place)?;
        self.check_copy(place.ty)?;
        if place.ty.numeric().is_none() {
            self.check_arithmetic(place.ty)?;
        }
        let op = match with {
            None => self.check_converts(value.ty, place.ty).map(|()| Op::Assign)?,
            Some(binary) => {
                self.check_readable(&place)?;
                match self.binary_type(binary, place.ty, value.ty)? {
                    (ty, base) if ty == place.ty => Op::Update(binary, base),
                    _ => return Err(self.noted(MISFIT, Note::Operands(place.ty, value.ty))),
                }
            }
        };
        self.push(op)?;
        Ok(place.result(place.ty, false))
    }

    pub fn check_copy(&self, ty: Ty) -> Result<()> {
        require(self.is_whole_value(ty), malformed!("this version cannot copy arrays"))
    }

    /// The first versions have no arrays as values, and ES 1.00 not even inside a struct.
    pub fn is_whole_value(&self, ty: Ty) -> bool {
        let is_array = match self.language().is_es() {
            true => self.types.contents(ty).has_array,
            false => matches!(ty, Ty::Array(_)),
        };
        !is_array || self.since(120, 300)
    }

    pub fn sequence(&mut self, first: Operand, second: Operand) -> Result<Operand> {
        let has_array = |operand: Operand| self.types.contents(operand.ty).has_array;
        require(self.since(110, 300) || !has_array(first) && !has_array(second), MISFIT)?;
        let is_constant = first.is_constant && second.is_constant && !self.since(430, 300);
        Ok(first.result(second.ty, is_constant))
    }

    pub fn exclusive_or(&mut self, left: Operand, right: Operand) -> Result<Operand> {
        self.check_logical(left, right)?;
        self.push(Op::Binary(Binary::Xor, Base::Bool))?;
        Ok(left.result(Ty::BOOL, left.is_constant && right.is_constant))
    }

    fn check_logical(&mut self, left: Operand, right: Operand) -> Result<()> {
        match (left.ty, right.ty) {
            (Ty::BOOL, Ty::BOOL) => Ok(()),
            (left, right) => Err(self.noted(MISFIT, Note::Operands(left, right))),
        }
    }

    /// `&&` or `||`. Two operations have been left between the operands.
    pub fn short_circuit(
        &mut self,
        binary: Binary,
        left: Operand,
        right: Operand,
    ) -> Result<Operand> {
        self.check_logical(left, right)?;
        let gap = right.start.index() - 2;
        if self.is_trivial(right.start, self.address()) {
            self.push(Op::Binary(binary, Base::Bool))?;
        } else {
            let is_or = binary == Binary::Or;
            self.code[gap] = if is_or { Op::Unary(Unary::Not) } else { Op::Nothing };
            self.code[gap + 1] = Op::Choose(Ty::BOOL);
            self.push(Op::Otherwise)?;
            self.literal(right.at, Base::Bool, is_or.into())?;
            self.push(Op::Chosen)?;
        }
        Ok(left.result(Ty::BOOL, left.is_constant && right.is_constant))
    }

    /// `?:`. An operation has been left before each arm.
    pub fn choice(&mut self, condition: Operand, [yes, no]: [Operand; 2]) -> Result<Operand> {
        let ty = match (yes.ty, no.ty) {
            (Ty::Numeric(first), Ty::Numeric(second)) => {
                self.common_base(first.base, second.base).map(|base| first.with_base(base)).filter(
                    |&ty| second.with_base(ty.numeric().map_or(first.base, |it| it.base)) == ty,
                )
            }
            (first, second) => (first == second).then_some(first),
        };
        let contents = self.types.contents(yes.ty);
        let is_allowed = self.is_whole_value(yes.ty)
            && !contents.has_counter
            && (contents.opaques == 0 || self.has(Feature::Bindless))
            && (yes.ty != Ty::Void || !self.language().is_es());
        let Some(ty) = ty.filter(|_| is_allowed) else {
            return Err(self.noted(MISFIT, Note::Operands(yes.ty, no.ty)));
        };
        if contents.opaques == 0
            && self.is_trivial(yes.start, no.start)
            && self.is_trivial(no.start, self.address())
        {
            self.push(Op::Select(ty))?;
        } else {
            self.code[yes.start.index() - 1] = Op::Choose(ty);
            self.code[no.start.index() - 1] = Op::Otherwise;
            self.push(Op::Chosen)?;
        }
        Ok(condition.result(ty, condition.is_constant && yes.is_constant && no.is_constant))
    }

    /// Whether some code is cheap, changes nothing and cannot fault, so that it may run for nothing.
    fn is_trivial(&self, start: Address, end: Address) -> bool {
        let code = &self.code[start.index()..end.index()];
        let is_harmless = |op: &Op| match *op {
            Op::Variable(id) => {
                let variable = &self.variables[id];
                // A patch may have fewer vertices than its arrays.
                let may_be_short = self.language().stage.is_tessellation()
                    && variable.class == Class::Input
                    && self.types.dimensions(variable.ty).next().is_some();
                !matches!(variable.class, Class::Buffer | Class::Shared)
                    && !may_be_short
                    && self.types.scalars(variable.ty) <= 1 << 10
            }
            Op::Binary(binary, _) => {
                matches!(binary, Binary::Compare(_) | Binary::And | Binary::Or)
            }
            Op::Nothing | Op::Literal(..) | Op::Load | Op::Field(_) | Op::Swizzle(_) => true,
            Op::Element(_) | Op::Unary(_) | Op::Construct(..) => true,
            _ => false,
        };
        code.len() <= MAX_SELECTED_OPS && code.iter().all(is_harmless)
    }
}
