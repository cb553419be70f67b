//! Calls, and what each kind of parameter asks of its argument.

use super::operand::{Operand, Part};
use super::overload::{Call, search_steps};
use super::uniform::is_one_word;
use crate::error::{Failure, Result, malformed, require};
use crate::front::glsl::code::{Address, Binary, Class, FunctionId, Op};
use crate::front::glsl::faults::Note;
use crate::front::glsl::functions::{self, Kind, Parameter, Passing, Signature};
use crate::front::glsl::language::Feature;
use crate::front::glsl::names::Name;
use crate::front::glsl::qualifiers::{Memory, layout};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::symbols::Symbol;
use crate::front::glsl::types::{Base, OpaqueClass, Ty};
use crate::interface::Stage;

const NO_OVERLOAD: Failure = malformed!("no function of this name takes such arguments");

#[derive(Clone, Copy)]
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
    pub fn call(&mut self, callee: Callee, first: usize, whole: Operand) -> Result<Operand> {
        self.argument_types.clear();
        for argument in &self.operands[first..] {
            self.argument_types.push(argument.ty)?;
        }
        if self.argument_types.contains(&Ty::Faulty) {
            return Ok(whole.faulty());
        }
        match (callee, &self.operands[first..]) {
            (Callee::Name(name), _) => self.call_by_name(name, first, whole),
            (Callee::Subroutine(kind), _) => match self.choose_own(Some(kind))? {
                Some(kind) => self.call_own(kind, first, whole),
                None => Err(malformed!("the arguments do not fit the subroutine type")),
            },
            (Callee::Type(Ty::Faulty), _) => Ok(whole.faulty()),
            (Callee::Type(ty), _) => {
                for index in first..self.operands.len() {
                    self.check_readable(&self.operands[index].clone())?;
                }
                self.construct(ty, first, false, whole)
            }
            (Callee::NonUniform, &[only]) => {
                self.draft.shader.modes.non_uniform_indices = true;
                if let Ty::Numeric(_) = only.ty {
                    self.check_readable(&only)?;
                    return Ok(only.result(only.ty, only.is_constant));
                }
                // A resource keeps its qualifiers, and a block its members.
                self.code.pop();
                Ok(only)
            }
            (Callee::NonUniform, _) => Err(self.noted(NO_OVERLOAD, Note::Arguments)),
        }
    }

    fn call_by_name(&mut self, name: Name, first: usize, whole: Operand) -> Result<Operand> {
        self.blame(whole.at, Some(name));
        // GLSL 1.10 keeps functions and variables apart.
        let latest = match self.symbols.find(name) {
            Some(symbol) if symbol != Symbol::Function && self.since(120, 100) => {
                return Err(malformed!("this is not a function"));
            }
            _ => self.symbols[name].function,
        };
        let own = self.choose_own(latest)?;
        let call = Call { arguments: &self.argument_types, language: &self.input.language };
        let parameters_of = |id: FunctionId| &self.parameters[self.functions[id].parameter_range()];
        if let Some(id) = own.filter(|&id| call.is_exact(parameters_of(id))) {
            return self.call_own(id, first, whole);
        }
        let hides_built_ins = latest.is_some() && !self.since(130, 100);
        let family = self.symbols.family(name, &self.input.names).filter(|_| !hides_built_ins);
        let mut built_in: Option<Signature> = None;
        if let Some(family) = family {
            functions::overloads(family, call.language, call.arguments, &mut |offered| {
                let is_best =
                    |best: &Signature| call.prefers(&offered.parameters, &best.parameters);
                if call.fits(&offered.parameters) && built_in.as_ref().is_none_or(is_best) {
                    built_in = Some(offered.clone());
                }
            });
        }
        match (own, &built_in) {
            (Some(id), Some(other)) if !call.prefers(&other.parameters, parameters_of(id)) => {
                self.call_own(id, first, whole)
            }
            (_, Some(signature)) => self.call_built_in(signature, first, whole),
            (Some(id), None) => self.call_own(id, first, whole),
            _ if latest.is_some()
                || family.is_some_and(|it| functions::exists(it, call.language)) =>
            {
                Err(self.noted(NO_OVERLOAD, latest.map_or(Note::Arguments, Note::Overloads)))
            }
            _ if self.text(name) == "ftransform" && call.arguments.is_empty() => {
                self.fixed_transform(whole)
            }
            _ if self.text(name) == "debugPrintfEXT" && self.has(Feature::DebugPrintf) => {
                (first..self.operands.len()).try_for_each(|_| self.push(Op::Drop).map(drop))?;
                self.push(Op::Zero(Ty::Void)).map(|_| whole)
            }
            _ => Err(self.undeclared(malformed!("this function is not declared"))),
        }
    }

    fn choose_own(&mut self, latest: Option<FunctionId>) -> Result<Option<FunctionId>> {
        let call = Call { arguments: &self.argument_types, language: &self.input.language };
        let parameters_of = |id: FunctionId| &self.parameters[self.functions[id].parameter_range()];
        let all = core::iter::successors(latest, |&id| self.functions[id].overloads);
        self.draft.spend(search_steps(all.clone().count(), call.arguments.len()))?;
        let fitting = all.filter(|&id| call.fits(parameters_of(id)));
        let is_better = |one, other| call.prefers(parameters_of(one), parameters_of(other));
        let best = fitting.clone().reduce(|best, id| if is_better(id, best) { id } else { best });
        let Some(best) = best else { return Ok(None) };
        let ranks = self.has(Feature::ImplicitIntToUint) || self.has(Feature::Fp64);
        let is_clear = call.is_exact(parameters_of(best))
            || fitting.clone().all(|id| id == best || ranks && is_better(best, id));
        match is_clear {
            true => Ok(Some(best)),
            false => {
                Err(self.noted(malformed!("several functions fit equally well"), Note::Arguments))
            }
        }
    }

    fn call_own(&mut self, id: FunctionId, first: usize, whole: Operand) -> Result<Operand> {
        let function = self.functions[id];
        for (index, at) in function.parameter_range().enumerate() {
            let parameter = self.parameters[at];
            let argument = self.pass(first + index, parameter, Kind::Plain)?;
            // A function may promise more about an image than its caller does, but not less.
            if let (Ty::Opaque(opaque), Some(root)) =
                (self.types.innermost(parameter.ty), argument.root)
            {
                let promised = self.variables[function.variable(index)].qualifiers.memory;
                let keeps_all = promised.with(Memory::RESTRICT).has(root.memory);
                let dropped = malformed!("the parameter drops a memory qualifier of this image");
                require(opaque.class != OpaqueClass::Image || keeps_all, dropped)?;
            }
        }
        self.push(Op::Call(id))?;
        Ok(whole.result(function.result, false))
    }

    fn call_built_in(
        &mut self,
        signature: &Signature,
        first: usize,
        whole: Operand,
    ) -> Result<Operand> {
        let kind = functions::kind(signature.function);
        if kind == Kind::Barrier {
            self.check_barrier()?;
        }
        for (index, &parameter) in (first..).zip(&signature.parameters) {
            let argument = self.pass(index, parameter, kind)?;
            self.check_arithmetic(argument.ty)?;
            if parameter.passing == Passing::Constant {
                // It must be a constant even where nothing is optimised.
                let end = self.end_of_argument(index);
                let run = self.run_expression(argument.start, end, parameter.ty)?;
                self.code[argument.start.index()..end.index()].fill(Op::Nothing);
                self.code[argument.start] = Op::Pooled(run.start);
                let bits = (run.start..run.start + run.len).take(8).map(|at| self.bits_at(at));
                let bits: heapless::Vec<u64, 8> = bits.collect::<Result<_>>()?;
                functions::check_constant(signature.function, parameter.ty, &bits)?;
            }
        }
        self.check_arithmetic(signature.result)?;
        functions::narrow_extension(signature).map_or(Ok(()), |it| self.require_feature(it))?;
        self.push(Op::BuiltIn(signature.function, signature.parameters.len() as u8))?;
        self.push(Op::Gives(signature.result))?;
        let are_constant = self.operands[first..].iter().all(|it| it.is_constant);
        let result = whole.result(signature.result, signature.folds && are_constant);
        if are_constant && kind == Kind::Approximate {
            self.work_out(&result)?;
        }
        Ok(result)
    }

    /// The address of the operation that passes it.
    fn end_of_argument(&self, index: usize) -> Address {
        let next = self.operands.get(index + 1).map_or(self.address(), |next| next.start);
        Address::new(next.index() - 1)
    }

    fn pass(&mut self, index: usize, parameter: Parameter, of: Kind) -> Result<Operand> {
        let Parameter { ty, passing } = parameter;
        let (argument, end) = (self.operands[index], self.end_of_argument(index));
        self.code[end] = Op::Argument(ty, passing);
        self.blame_operand(&argument);
        let class = argument.root.map(|root| self.variables[root.variable].class);
        if passing != Passing::Out && (passing, of) != (Passing::Memory, Kind::Stores) {
            self.check_readable(&argument)?;
        }
        match passing {
            Passing::In | Passing::QueriesImage => {}
            Passing::Out | Passing::InOut => self.write(&argument)?,
            Passing::Constant => self.check_constant(&argument)?,
            Passing::Memory => {
                let is_memory = matches!(class, Some(Class::Buffer | Class::Shared));
                require(is_memory, malformed!("this must be in a buffer or in shared memory"))?;
                if of != Kind::Loads {
                    self.write(&argument)?;
                }
            }
            Passing::Interpolant => {
                require(
                    class == Some(Class::Input),
                    malformed!("only an input can be interpolated"),
                )?;
                let is_swizzled =
                    argument.root.is_some_and(|it| matches!(it.part, Part::Swizzled { .. }));
                let swizzled = malformed!("in this version a swizzle cannot be interpolated");
                require(!is_swizzled || self.since(440, 0), swizzled)?;
            }
            _ => self.check_image_use(&argument, passing)?,
        }
        Ok(argument)
    }

    fn check_image_use(&mut self, image: &Operand, passing: Passing) -> Result<()> {
        let Some(root) = image.root else { return Ok(()) };
        let (reads, writes) = (passing != Passing::WritesImage, passing != Passing::ReadsImage);
        require(!reads || !root.memory.has(Memory::WRITE_ONLY), malformed!("this is `writeonly`"))?;
        require(!writes || !root.memory.has(Memory::READ_ONLY), malformed!("this is `readonly`"))?;
        let format =
            layout!(self.variables[root.variable].qualifiers.layouts(&self.layouts), Format);
        let misfit = malformed!("an atomic operation needs an image with one 32-bit channel");
        require(!(reads && writes) || format.is_none_or(is_one_word), misfit)
    }

    fn check_barrier(&self) -> Result<()> {
        let is_in_main = self.function.is_some() && self.function == self.settings.main;
        let is_sure = is_in_main && !self.is_in_control_flow() && !self.settings.has_returned;
        let misplaced =
            malformed!("in this stage a barrier must be in `main`, where it is sure to run");
        require(self.language().stage != Stage::TessControl || is_sure, misplaced)
    }

    /// `ftransform()`
    fn fixed_transform(&mut self, whole: Operand) -> Result<Operand> {
        for text in ["gl_ModelViewProjectionMatrix", "gl_Vertex"] {
            let name = self.name_of(text)?;
            let variable = self.built_in_variable(name)?;
            self.whole_variable(variable, whole.at)?;
        }
        self.push(Op::Binary(Binary::Multiply, Base::Float))?;
        Ok(whole.result(Ty::vector(Base::Float, 4), false))
    }
}
