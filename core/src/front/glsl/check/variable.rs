//! Declaring variables.

use super::layout::{Form, Subject};
use super::operand::UNSIZED;
use crate::error::{Failure, Result, internal, malformed, require};
use crate::front::glsl::code::{Address, Class, Op, Variable, VariableId};
use crate::front::glsl::emit::Is;
use crate::front::glsl::language::{Condition, Feature, with};
use crate::front::glsl::layouts::LayoutKind;
use crate::front::glsl::qualifiers::{Declarator, Qualifiers, Words};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::symbols::Symbol;
use crate::front::glsl::ty::Ty;
use crate::front::glsl::types::Holds;
use crate::front::shared::specialization;
use crate::interface::Stage;

pub const TAKEN: Failure = malformed!("this name is declared already");
pub const VOID: Failure = malformed!("only a function's result can be `void`");
pub const RESERVED: Failure = malformed!("names that start with `gl_` are reserved");

const HAS_DIRECTIONS: Condition =
    with!(ExplicitAttribLocation | SeparateShaderObjects | FragmentCoordConventions | GpuShader4);

impl Reader<'_, '_, '_> {
    /// Makes it what the next failures are about, too.
    #[inline]
    pub fn check_name(&mut self, declared: &Declarator) {
        self.blame_declared(declared);
        self.rule(!self.is_reserved(declared.name), RESERVED);
    }

    /// Gives a name its meaning in the innermost scope.
    pub fn declare(&mut self, declared: &Declarator, symbol: Symbol) -> Result<()> {
        let Some(name) = declared.name else { return Ok(()) };
        self.check_name(declared);
        let is_free = match (self.symbol_here(name), symbol) {
            (Symbol::Unknown, _) => true,
            // GLSL 1.10 keeps functions and variables apart.
            (Symbol::Function, Symbol::Variable(_)) => !self.since(120, 100),
            _ => false,
        };
        self.rule(is_free, TAKEN);
        self.bind(name, symbol)
    }

    pub fn check_sized_value(&mut self, ty: Ty) {
        self.rule(ty != Ty::VOID, VOID);
        self.rule(!self.types.has(ty, Holds::UNSIZED), UNSIZED);
    }

    pub fn check_struct_member(&mut self, member: &Declarator) {
        self.check_name(member);
        // Only a bindless image can say its format as a member.
        let is_image = self.types.innermost(member.ty).is_image() && self.has(Feature::Bindless);
        let allowed =
            Words::PRECISION | Words::PRECISE | (Words::MEMORY | Words::LAYOUT).when(is_image);
        self.go_past(self.forbid(member.qualifiers, Words::ALL - allowed));
        self.check_precision(member);
        if is_image {
            self.go_past(self.check_image(member));
        }
        self.check_sized_value(member.ty);
        self.rule(
            !self.types.has(member.ty, Holds::COUNTER),
            malformed!("a struct cannot hold an atomic counter"),
        );
    }

    /// A type with no name after it.
    pub fn declare_nothing(&mut self, declared: &Declarator) -> Result<()> {
        let Declarator { ty, mut qualifiers, .. } = *declared;
        self.rule(!self.types.is_unsized(ty) || !self.is_es(), UNSIZED);
        if ty.is_struct() {
            self.check_precision(declared);
        }
        let class = self.class_of(qualifiers)?;
        self.check_qualifiers(&Subject { form: Form::Variable, class, ty }, qualifiers)?;
        if ty == Ty::COUNTER { self.place_counter(&mut qualifiers, 0) } else { Ok(()) }
    }

    #[inline]
    pub fn class_of(&self, qualifiers: Qualifiers) -> Result<Class> {
        let (storage, is_global) = (qualifiers.words & Words::STORAGE, self.symbols.is_global());
        if storage == Words::NONE {
            return Ok(if is_global { Class::Private } else { Class::Local });
        }
        self.forbid(
            qualifiers,
            Words::CONST | if is_global { Words::INOUT } else { Words::STORAGE },
        )?;
        if storage.has(Words::IN | Words::OUT) && !HAS_DIRECTIONS(self.language()) {
            self.require_version(130, 300)?;
        }
        Ok(match (storage, self.stage()) {
            (Words::UNIFORM, _) => Class::Uniform,
            (Words::BUFFER, _) => Class::Buffer,
            (Words::SHARED, Stage::Compute) => Class::Shared,
            (_, Stage::Compute) => {
                return Err(malformed!("a compute shader has no inputs or outputs of its own"));
            }
            (Words::IN, _)
            | (Words::ATTRIBUTE, Stage::Vertex)
            | (Words::VARYING, Stage::Fragment) => Class::Input,
            (Words::OUT, _) | (Words::VARYING, Stage::Vertex) => Class::Output,
            _ => return Err(malformed!("this stage has no such variables")),
        })
    }

    /// The code from `start` on is a statement that works out the latest operand, if that is its value.
    pub fn declare_variable(
        &mut self,
        declared: &Declarator,
        has_value: bool,
        start: Address,
    ) -> Result<()> {
        let name = declared.name.ok_or(internal!("a variable has no name"))?;
        self.blame_declared(declared);
        let (mut variable, found) = (Variable::new(declared, Class::Local), self.operand.ty);
        if has_value && self.types.has(declared.ty, Holds::UNSIZED) {
            variable.declared.ty = match found {
                Ty::FAULTY => found,
                _ if found.is_array() => self.fill_in_lengths(
                    declared.ty,
                    self.types[found].length,
                    self.types[found].element,
                )?,
                _ => declared.ty,
            };
        }
        match self.class_of(declared.qualifiers) {
            Ok(class) => variable.class = class,
            Err(failure) => {
                self.report(failure);
                let id = self.add_variable(
                    &Declarator::new(Some(name), declared.at, Ty::FAULTY),
                    Class::Local,
                )?;
                return self.bind(name, Symbol::Variable(id));
            }
        }
        if !has_value && self.symbols.is_global() && self.is_reserved(declared.name) {
            self.take_back(start);
            let checked = self.redeclare_built_in(name, &mut variable);
            return self.recover(checked);
        }
        let checked = self.check_variable(&mut variable);
        self.recover(checked)?;
        let checked = match has_value {
            true => self.check_initializer(&variable),
            false => {
                require(!declared.has(Words::CONST), malformed!("a constant needs an initialiser"))
            }
        };
        self.recover_operand(checked)?;
        if variable.declared.ty == Ty::FAULTY {
            self.operand.make_faulty();
        }
        if declared.has(Words::CONST) && self.operand.is_faulty() {
            variable.declared.ty = Ty::FAULTY;
        }
        let id = match self.implicitly_sized(name, &variable) {
            Some(earlier) => self.complete(earlier, &variable.declared).map(|()| earlier)?,
            None => {
                let id = self.add_variable(&variable.declared, variable.class)?;
                self.declare(declared, Symbol::Variable(id)).map(|()| id)?
            }
        };
        self.initialize(id, has_value, start)
    }

    fn check_variable(&mut self, variable: &mut Variable) -> Result<()> {
        let Variable { class, declared: Declarator { ty, qualifiers, .. }, .. } = *variable;
        require(ty != Ty::VOID, VOID)?;
        require(class != Class::Buffer, malformed!("`buffer` is only for blocks"))?;
        if class != Class::Uniform {
            self.check_arithmetic(ty)?;
        }
        self.check_precision(&variable.declared);
        let mut subject = Subject { form: Form::Variable, class, ty };
        self.check_qualifiers(&subject, qualifiers)?;
        let mut is_per_vertex = false;
        match class {
            Class::Input | Class::Output => {
                is_per_vertex = self.is_per_vertex(variable);
                self.size_per_vertex(variable)?;
                subject.ty = if is_per_vertex { self.types.part(ty, 0) } else { ty };
                self.check_varying(&subject, qualifiers)?;
                self.place_feedback(variable)?;
            }
            Class::Uniform => self.check_uniform(&mut variable.declared)?,
            _ => self.check_plain_data(ty, class == Class::Shared)?,
        }
        self.check_unsized(variable.declared.ty, is_per_vertex)
    }

    /// Whether a type can be held by what is no uniform and no parameter.
    #[inline]
    pub fn check_plain_data(&self, ty: Ty, is_strict: bool) -> Result<()> {
        let refused =
            if self.has(Feature::Bindless) && !is_strict { Holds::COUNTER } else { Holds::OPAQUE };
        require(!self.types.has(ty, refused), malformed!("an opaque type cannot stand here"))
    }

    /// On the desktop, the outermost length may be left to the indices that are used.
    #[inline]
    pub fn check_unsized(&self, ty: Ty, may_be_open: bool) -> Result<()> {
        if !ty.is_array() {
            return Ok(());
        }
        let inner = self.types.holds(self.types[ty].element);
        require(inner.has(Holds::BLOCK) || !inner.has(Holds::UNSIZED), UNSIZED)?;
        require(self.types[ty].length > 0 || may_be_open || !self.is_es(), UNSIZED)
    }

    fn check_initializer(&self, variable: &Variable) -> Result<()> {
        let (ty, is_const, value) =
            (variable.declared.ty, variable.declared.has(Words::CONST), &self.operand);
        self.check_converts(value.ty, ty)?;
        self.check_copy(ty)?;
        let may_vary = match variable.class {
            Class::Local => !is_const || self.has(Feature::ShadingLanguage420Pack),
            Class::Private => {
                !is_const && (!self.is_es() || self.has(Feature::NonConstantGlobalInitializers))
            }
            Class::Uniform if self.since(120, 0) && !self.types.has(ty, Holds::OPAQUE) => false,
            Class::Shared if matches!(self.code_from(value.start), [Op::Zero(_)]) => false,
            _ => return Err(malformed!("such a variable takes no initialiser")),
        };
        require(
            may_vary || value.is_constant || value.is_faulty(),
            malformed!("its initialiser must be a constant expression"),
        )
    }

    fn initialize(&mut self, id: VariableId, has_value: bool, start: Address) -> Result<()> {
        let &Variable { class, declared: Declarator { ty, qualifiers, .. }, .. } =
            self.variable(id);
        let is_kept = qualifiers.has(Words::CONST) || class == Class::Uniform;
        if has_value && is_kept && self.operand.is_constant {
            let (code, first) = (self.operand.start, self.draft.pool_end());
            self.run_expression(code, self.address(), ty)?;
            self.specialize(qualifiers, ty, first)?;
            let is_specialized =
                self.is_specialized(code) || self.has_layout(qualifiers, LayoutKind::ConstantId);
            let variable = self.variable_mut(id);
            (variable.held, variable.is_specialized) = (Is::Value(first), is_specialized);
            if class != Class::Uniform {
                variable.class = Class::Constant;
            }
        } else if has_value || class == Class::Local {
            self.note_variable_in_switch(id);
            self.variable_mut(id).has_initializer = has_value;
            return self.push(if has_value { Op::Initialize(id) } else { Op::Declare(id) });
        }
        self.take_back(start);
        Ok(())
    }

    /// Puts the caller's value for a specialisation constant in place of its default.
    pub fn specialize(&mut self, qualifiers: Qualifiers, ty: Ty, at: u32) -> Result<()> {
        let Some(id) = self.layout(qualifiers, LayoutKind::ConstantId).filter(|_| ty.is_numeric())
        else {
            return Ok(());
        };
        let (options, base) = (self.draft.request.options, ty.base());
        if let Some(bits) = specialization::given_bits(options, id, base.width(), base.is_float())?
        {
            self.draft.pool[at as usize] = self.draft.builder.constant(base.width(), bits)?;
        }
        Ok(())
    }
}
