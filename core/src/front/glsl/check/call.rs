//! Calls, and what each kind of parameter asks of its argument.

use super::operand::Part;
use super::overload::{Call, Fit, search_steps};
use super::uniform::is_one_word;
use crate::error::{Failure, Result, malformed, require};
use crate::front::glsl::code::{Address, Binary, Class, FunctionId, Op};
use crate::front::glsl::faults::Note;
use crate::front::glsl::functions::{self, Kind, Signature};
use crate::front::glsl::functions::{Parameter, Passing};
use crate::front::glsl::language::Feature;
use crate::front::glsl::names::Name;
use crate::front::glsl::qualifiers::Words;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::symbols::Symbol;
use crate::front::glsl::token::Position;
use crate::front::glsl::ty::{Base, Ty};
use crate::interface::Stage;

const NO_OVERLOAD: Failure = malformed!("no function of this name takes such arguments");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Callee {
    Type(Ty),
    Name(Name),
    /// A subroutine type. The first argument is the uniform.
    Subroutine(FunctionId),
    NonUniform,
}

impl Reader<'_, '_, '_> {
    /// The arguments are the operands from `first` on. Each one's code ends with a `Load`, which
    /// becomes an `Argument` once its parameter is known.
    pub fn call(&mut self, callee: Callee, first: usize, at: Position) -> Result<()> {
        let start = self.operands.get(first).map_or(self.address(), |it| it.start);
        self.blame(at, None);
        self.argument_types.clear();
        let mut is_faulty = callee == Callee::Type(Ty::FAULTY);
        for argument in &self.operands[first..] {
            self.argument_types.push(argument.ty)?;
            is_faulty |= argument.is_faulty();
        }
        let checked = match callee {
            _ if is_faulty => {
                self.operand.make_faulty();
                Ok(())
            }
            Callee::Name(name) => self.call_by_name(name, first),
            Callee::Type(ty) => (first..self.operands.len())
                .try_for_each(|index| {
                    self.operand = self.operands[index];
                    self.check_readable()
                })
                .and_then(|()| self.construct(ty, first, false)),
            Callee::Subroutine(kind) => match self.choose_own(Some(kind)) {
                Ok(Some(kind)) => self.call_own(kind, first),
                chosen => {
                    chosen.and(Err(malformed!("the arguments do not fit the subroutine type")))
                }
            },
            Callee::NonUniform => self.non_uniform(first),
        };
        if callee != Callee::NonUniform || checked.is_err() || is_faulty {
            (self.operand.at, self.operand.start) = (at, start);
        }
        self.operands.truncate(first);
        self.recover_operand(checked)
    }

    fn non_uniform(&mut self, first: usize) -> Result<()> {
        let [only] = self.operands[first..] else {
            return Err(self.noted(NO_OVERLOAD, Note::Arguments(None)));
        };
        (self.operand, self.draft.shader.modes.non_uniform_indices) = (only, true);
        if only.ty.is_numeric() {
            self.check_readable()?;
            self.operand.variable = None;
        } else {
            // A resource keeps its qualifiers, and a block its members.
            self.code.pop();
        }
        Ok(())
    }

    pub(super) fn present_call(&self) -> Call<'_> {
        Call { arguments: &self.argument_types, language: self.language() }
    }

    fn call_by_name(&mut self, name: Name, first: usize) -> Result<()> {
        self.faults.subject = Some(name);
        // GLSL 1.10 keeps functions and variables apart.
        let is_hidden = !matches!(self.symbol(name), Symbol::Unknown | Symbol::Function);
        require(!is_hidden || !self.since(120, 100), malformed!("this is not a function"))?;
        let latest = self.input.names[name].function;
        let own = if latest.is_some() { self.choose_own(latest)? } else { None };
        let call = self.present_call();
        if let Some(id) = own.filter(|&id| call.fit(self.parameters_of(id)) == Fit::Exact) {
            return self.call_own(id, first);
        }
        let hides_built_ins = latest.is_some() && !self.since(130, 100);
        let family = functions::family(self.text(name)).filter(|_| !hides_built_ins);
        let mut built_in: Option<Signature> = None;
        if let Some(family) = family {
            functions::overloads(family, call.language, call.arguments, &mut |offered| {
                let fit = call.fit(offered.parameters());
                let is_best =
                    |best: &Signature| call.prefers(offered.parameters(), best.parameters());
                if fit != Fit::No && built_in.as_ref().is_none_or(is_best) {
                    built_in = Some(*offered);
                }
                fit == Fit::Exact
            });
        }
        let beats = |signature: &Signature, id| {
            call.prefers(signature.parameters(), self.parameters_of(id))
        };
        match (own, &built_in) {
            (_, Some(signature)) if own.is_none_or(|id| beats(signature, id)) => {
                self.call_built_in(signature, first)
            }
            (Some(id), _) => self.call_own(id, first),
            _ if latest.is_some()
                || family.is_some_and(|it| functions::exists(it, call.language)) =>
            {
                Err(self.noted(NO_OVERLOAD, Note::Arguments(latest)))
            }
            _ if self.is_named(name, "ftransform") && call.arguments.is_empty() => {
                self.fixed_transform()
            }
            _ if self.is_named(name, "debugPrintfEXT") && self.has(Feature::DebugPrintf) => {
                (first..self.operands.len()).try_for_each(|_| self.push(Op::Drop))?;
                self.give(Op::Zero(Ty::VOID), Ty::VOID, false)
            }
            _ => Err(self.undeclared(malformed!("this function is not declared"))),
        }
    }

    /// The overload that is declared before one.
    pub(super) fn earlier_overload(&mut self, id: FunctionId) -> Result<Option<FunctionId>> {
        self.draft.spend(search_steps(self.argument_types.len()))?;
        Ok(self.functions[id].overloads)
    }

    fn choose_own(&mut self, latest: Option<FunctionId>) -> Result<Option<FunctionId>> {
        let (mut next, mut best) = (latest, None);
        while let Some(id) = next {
            let (call, parameters) = (self.present_call(), self.parameters_of(id));
            match call.fit(parameters) {
                Fit::Exact => return Ok(Some(id)),
                Fit::Converted
                    if best.is_none_or(|it| call.prefers(parameters, self.parameters_of(it))) =>
                {
                    best = Some(id)
                }
                _ => {}
            }
            next = self.earlier_overload(id)?;
        }
        let ranks = self.has(Feature::ImplicitIntToUint) || self.has(Feature::Fp64);
        let (call, mut next) = (self.present_call(), latest);
        while let Some((id, best)) = next.zip(best) {
            let other = self.parameters_of(id);
            if id != best
                && call.fit(other) != Fit::No
                && !(ranks && call.prefers(self.parameters_of(best), other))
            {
                return Err(self.noted(
                    malformed!("several functions fit equally well"),
                    Note::Arguments(None),
                ));
            }
            next = self.functions[id].overloads;
        }
        Ok(best)
    }

    fn call_own(&mut self, id: FunctionId, first: usize) -> Result<()> {
        let function = self.functions[id];
        for (index, at) in function.parameter_range().enumerate() {
            let parameter = self.parameters[at];
            self.pass(first + index, parameter, Kind::Plain)?;
            // A function may promise more about an image than its caller does, but not less.
            if self.types.innermost(parameter.ty).is_image() {
                let promised = self.variable(function.variable(index)).declared.qualifiers.words;
                let dropped = self.operand_memory() - promised - Words::RESTRICT;
                require(
                    dropped == Words::NONE,
                    malformed!("the parameter drops a memory qualifier of this image"),
                )?;
            }
        }
        self.settings.calls_ahead |= !function.is_defined();
        self.give(Op::Call(id), function.result, false)
    }

    fn call_built_in(&mut self, signature: &Signature, first: usize) -> Result<()> {
        let (&Signature { function, result, folds, .. }, at) = (signature, self.blamed_position());
        let (kind, mut are_constant) = (functions::kind(function), true);
        if kind == Kind::Barrier {
            self.check_barrier()?;
        }
        for (index, &parameter) in (first..).zip(signature.parameters()) {
            self.pass(index, parameter, kind)?;
            self.check_arithmetic(self.operand.ty)?;
            are_constant &= self.operand.is_constant;
            if parameter.passing == Passing::Constant {
                self.fix_argument(index, function, parameter.ty)?;
            }
        }
        self.check_arithmetic(result)?;
        functions::narrow_extension(signature).map_or(Ok(()), |it| self.require_feature(it))?;
        self.push(Op::BuiltIn(function, signature.parameters().len() as u8))?;
        self.give(Op::Gives(result), result, folds && are_constant)?;
        if are_constant && kind == Kind::Approximate {
            (self.operand.at, self.operand.start) = (at, self.operands[first].start);
            self.work_out()?;
        }
        Ok(())
    }

    /// Works out an argument that must be a constant even where nothing is optimised.
    fn fix_argument(&mut self, index: usize, function: functions::Function, ty: Ty) -> Result<()> {
        let (start, end, first) =
            (self.operand.start, self.end_of_argument(index), self.draft.pool_end());
        self.run_expression(start, end, ty)?;
        self.forget_uses(start, end);
        self.code[start.index()..end.index()].fill(Op::Nothing);
        self.patch(start, Op::Pooled(first));
        (first..self.draft.pool_end())
            .try_for_each(|at| functions::check_constant(function, ty, self.bits_at(at)? as u32))
    }

    /// The address of the operation that passes it.
    #[inline]
    fn end_of_argument(&self, index: usize) -> Address {
        self.operands.get(index + 1).map_or(self.address(), |next| next.start).back(1)
    }

    /// Makes the argument the latest operand.
    #[inline]
    fn pass(&mut self, index: usize, Parameter { ty, passing }: Parameter, of: Kind) -> Result<()> {
        self.operand = self.operands[index];
        self.patch(self.end_of_argument(index), Op::Argument(ty, passing));
        self.blame_operand();
        if passing != Passing::Out && (passing, of) != (Passing::Memory, Kind::Stores) {
            self.check_readable()?;
        }
        match passing {
            Passing::In | Passing::QueriesImage => Ok(()),
            Passing::Out | Passing::InOut => self.write(),
            Passing::Constant => self.operand.check_constant(),
            Passing::Memory => {
                let is_memory = matches!(self.operand_class(), Some(Class::Buffer | Class::Shared));
                require(is_memory, malformed!("this must be in a buffer or in shared memory"))?;
                if of == Kind::Loads { Ok(()) } else { self.write() }
            }
            Passing::Interpolant => {
                let is_input = self.operand_class() == Some(Class::Input);
                require(is_input, malformed!("only an input can be interpolated"))?;
                let swizzled = malformed!("in this version a swizzle cannot be interpolated");
                require(self.operand.part < Part::Swizzled || self.since(440, 0), swizzled)
            }
            _ => self.check_image_use(passing),
        }
    }

    fn check_image_use(&self, passing: Passing) -> Result<()> {
        let (Some(id), memory) = (self.operand.variable, self.operand_memory()) else {
            return Ok(());
        };
        let (reads, writes) = (passing != Passing::WritesImage, passing != Passing::ReadsImage);
        require(!reads || !memory.has(Words::WRITE_ONLY), malformed!("this is `writeonly`"))?;
        require(!writes || !memory.has(Words::READ_ONLY), malformed!("this is `readonly`"))?;
        let format = self.image_format(self.variable(id).declared.qualifiers);
        let misfit = malformed!("an atomic operation needs an image with one 32-bit channel");
        require(!(reads && writes) || format.is_none_or(is_one_word), misfit)
    }

    fn check_barrier(&self) -> Result<()> {
        let is_in_main = self.function.is_some() && self.function == self.settings.main;
        let is_sure = is_in_main && !self.is_in_control_flow() && !self.settings.has_returned;
        let misplaced =
            malformed!("in this stage a barrier must be in `main`, where it is sure to run");
        require(self.stage() != Stage::TessControl || is_sure, misplaced)
    }

    /// `ftransform()`
    fn fixed_transform(&mut self) -> Result<()> {
        for text in &["gl_ModelViewProjectionMatrix", "gl_Vertex"] {
            let name = self.name_of(text)?;
            let variable = self.built_in_variable(name)?;
            self.whole_variable(variable, self.blamed_position())?;
        }
        self.give(Op::Binary(Binary::Multiply, Base::Float), Ty::vector(Base::Float, 4), false)
    }
}
