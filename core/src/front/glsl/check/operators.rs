//! The types that operators take and give. The first operand is the reader's latest.

use super::operand::Operand;
use crate::error::{Failure, Result, malformed, require};
use crate::front::glsl::code::{Address, Binary, Class, Op, Unary, Variable};
use crate::front::glsl::faults::Note;
use crate::front::glsl::language::Feature;
use crate::front::glsl::qualifiers::Declarator;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::token::Token;
use crate::front::glsl::ty::{Base, Ty};
use crate::front::glsl::types::Holds;
use crate::ir::Comparison;

const MISFIT: Failure = malformed!("the operator does not take such operands");
/// An arm of more operations than this is worth a branch.
const MAX_SELECTED_OPS: usize = 12;

impl Reader<'_, '_, '_> {
    pub fn unary(&mut self, unary: Unary) -> Result<()> {
        let Operand { ty, is_constant, .. } = self.operand;
        let fits = match unary {
            Unary::Plus | Unary::Negate => ty.is_numeric() && ty.base() != Base::Bool,
            Unary::Not => ty == Ty::BOOL,
            Unary::Complement => ty.is_integer(),
        };
        if !fits {
            return self.refuse(MISFIT, ty);
        }
        self.check_arithmetic(ty)?;
        if unary == Unary::Complement {
            self.require_feature(Feature::Integers)?;
        }
        self.give(Op::Unary(unary), ty, is_constant)
    }

    pub fn increment(&mut self, sign: Token, gives_old: bool) -> Result<()> {
        let ty = self.operand.ty;
        if !ty.is_numeric() || ty.base() == Base::Bool {
            return self.refuse(MISFIT, ty);
        }
        self.check_arithmetic(ty)?;
        self.write()?;
        self.check_readable()?;
        let by = if sign == Token::Increment { Binary::Add } else { Binary::Subtract };
        self.give(Op::Increment { by, gives_old }, ty, false)
    }

    #[cold]
    fn refuse_operands(&self, left: Ty, right: Ty) -> Result<()> {
        Err(self.noted(MISFIT, Note::Operands(left, right)))
    }

    #[inline]
    pub fn binary(&mut self, binary: Binary, right: &Operand) -> Result<()> {
        let is_constant = self.operand.is_constant && right.is_constant;
        self.operate(binary, right.ty, false)?;
        self.operand.is_constant = is_constant;
        if is_constant && binary == Binary::Remainder { self.work_out() } else { Ok(()) }
    }

    #[inline]
    fn operate(&mut self, binary: Binary, right: Ty, is_update: bool) -> Result<()> {
        let left = self.operand.ty;
        if binary.needs_integers() {
            self.require_feature(Feature::Integers)?;
        }
        self.check_arithmetic(left)?;
        self.check_arithmetic(right)?;
        let (ty, base) = match left.is_numeric() && right.is_numeric() {
            true => self.numeric_type(binary, left, right).unwrap_or((Ty::FAULTY, Base::Bool)),
            false => {
                let holds = self.types.holds(left);
                let compares = matches!(binary, Binary::Compare(Comparison::Eq | Comparison::Ne))
                    && left == right
                    && holds.has(Holds::NUMBER)
                    && !holds.has(Holds::OPAQUE)
                    && self.is_whole_value(left);
                (if compares { Ty::BOOL } else { Ty::FAULTY }, Base::Bool)
            }
        };
        if ty == Ty::FAULTY || is_update && ty != left {
            return self.refuse_operands(left, right);
        }
        self.give(
            if is_update { Op::Update(binary, base) } else { Op::Binary(binary, base) },
            ty,
            false,
        )
    }

    /// The result's type, and the base type in which it is worked out.
    #[inline]
    fn numeric_type(&self, binary: Binary, left: Ty, right: Ty) -> Option<(Ty, Base)> {
        use Binary::{Compare, Multiply, ShiftLeft, ShiftRight};
        let is_alike = left.has_shape_of(right);
        if let ShiftLeft | ShiftRight = binary {
            let fits = left.is_integer() && right.is_integer() && (is_alike || right.is_scalar());
            return fits.then_some((left, left.base()));
        }
        let base = self.common_base(left, right)?;
        let shape = match binary {
            Compare(Comparison::Eq | Comparison::Ne) if is_alike => return Some((Ty::BOOL, base)),
            _ if base == Base::Bool || binary.needs_integers() && base.is_float() => return None,
            Compare(_) => return (is_alike && left.is_scalar()).then_some((Ty::BOOL, base)),
            _ if left.is_scalar() => right,
            _ if right.is_scalar() => left,
            Multiply if left.is_matrix() => (left.columns() == right.rows())
                .then_some(Ty::matrix(base, right.columns(), left.rows()))?,
            Multiply if right.is_matrix() => {
                (left.rows() == right.rows()).then_some(left.with_rows(right.columns()))?
            }
            _ => is_alike.then_some(left)?,
        };
        Some((shape.with_base(base), base))
    }

    pub fn assign(&mut self, with: Option<Binary>, value: Ty) -> Result<()> {
        let ty = self.operand.ty;
        self.write()?;
        if !ty.is_numeric() {
            self.check_copy(ty)?;
            self.check_arithmetic(ty)?;
        }
        let Some(binary) = with else {
            self.check_converts(value, ty)?;
            return self.give(Op::Assign, ty, false);
        };
        self.check_readable()?;
        self.operate(binary, value, true)
    }

    pub fn check_copy(&self, ty: Ty) -> Result<()> {
        require(self.is_whole_value(ty), malformed!("this version cannot copy arrays"))
    }

    /// The first versions have no arrays as values, and ES 1.00 not even inside a struct.
    #[inline]
    pub fn is_whole_value(&self, ty: Ty) -> bool {
        self.since(120, 300) || !(ty.is_array() || self.is_es() && self.types.has(ty, Holds::ARRAY))
    }

    pub fn sequence(&mut self, second: &Operand) -> Result<()> {
        let holds = self.types.holds(self.operand.ty) | self.types.holds(second.ty);
        require(self.since(110, 300) || !holds.has(Holds::ARRAY), MISFIT)?;
        let is_constant = self.operand.is_constant && second.is_constant && !self.since(430, 300);
        self.operand.make_value(second.ty, is_constant);
        Ok(())
    }

    /// `&&`, `||` or `^^`. For the first two, two operations have been left between the operands.
    pub fn logical(&mut self, binary: Binary, right: &Operand) -> Result<()> {
        if (self.operand.ty, right.ty) != (Ty::BOOL, Ty::BOOL) {
            return self.refuse_operands(self.operand.ty, right.ty);
        }
        let mut last = Op::Binary(binary, Base::Bool);
        if binary != Binary::Xor && !self.is_trivial(right.start, self.address()) {
            let is_or = binary == Binary::Or;
            if is_or {
                self.patch(right.start.back(2), Op::Unary(Unary::Not));
            }
            self.patch(right.start.back(1), Op::Choose(Ty::BOOL));
            self.push(Op::Otherwise)?;
            self.push(Op::Literal(Base::Bool, is_or.into()))?;
            last = Op::Chosen;
        }
        self.give(last, Ty::BOOL, self.operand.is_constant && right.is_constant)
    }

    /// `?:`. An operation has been left before each arm.
    pub fn choice(&mut self, yes: &Operand, no: &Operand) -> Result<()> {
        let ty = match yes.ty.is_numeric() && yes.ty.has_shape_of(no.ty) {
            true => self.common_base(yes.ty, no.ty).map(|base| yes.ty.with_base(base)),
            false => (yes.ty == no.ty).then_some(yes.ty),
        };
        let holds = self.types.holds(yes.ty);
        let is_allowed = self.is_whole_value(yes.ty)
            && !holds.has(Holds::COUNTER)
            && (!holds.has(Holds::HANDLE) || self.has(Feature::Bindless))
            && (yes.ty != Ty::VOID || !self.is_es());
        let Some(ty) = ty.filter(|_| is_allowed) else {
            return self.refuse_operands(yes.ty, no.ty);
        };
        let mut last = Op::Select(ty);
        if holds.has(Holds::HANDLE)
            || !self.is_trivial(yes.start, no.start)
            || !self.is_trivial(no.start, self.address())
        {
            self.patch(yes.start.back(1), Op::Choose(ty));
            self.patch(no.start.back(1), Op::Otherwise);
            last = Op::Chosen;
        }
        self.give(last, ty, self.operand.is_constant && yes.is_constant && no.is_constant)
    }

    /// Whether some code is cheap, changes nothing and cannot fault, so that it may run for nothing.
    fn is_trivial(&self, start: Address, end: Address) -> bool {
        let is_harmless = |op: &Op| match *op {
            Op::Variable(id) | Op::Read(id) => {
                let &Variable { class, declared: Declarator { ty, .. }, .. } = self.variable(id);
                // A patch may have fewer vertices than its arrays.
                let may_be_short =
                    self.stage().is_tessellation() && class == Class::Input && ty.is_array();
                !matches!(class, Class::Buffer | Class::Shared)
                    && !may_be_short
                    && self.types.scalars(ty) <= 1 << 10
            }
            Op::Binary(binary, _) => {
                matches!(binary, Binary::Compare(_) | Binary::And | Binary::Or)
            }
            Op::Nothing | Op::Literal(..) | Op::WideLiteral(..) | Op::Load | Op::Field(_) => true,
            Op::Swizzle(..) | Op::Element(_) | Op::Unary(_) | Op::Construct(..) => true,
            _ => false,
        };
        let mut cost = 0;
        self.code[start.index()..end.index()].iter().all(|op| {
            cost += match op {
                Op::Word(_) => return true,
                Op::Read(_) => 2,
                _ => 1,
            };
            cost <= MAX_SELECTED_OPS && is_harmless(op)
        })
    }
}
