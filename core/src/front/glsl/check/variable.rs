//! Declaring variables.

use super::layout::{Form, Subject};
use super::operand::{Operand, UNSIZED};
use crate::error::{Failure, Result, malformed, require};
use crate::front::glsl::code::{Address, Class, Held, Op, Variable, VariableId};
use crate::front::glsl::language::Feature;
use crate::front::glsl::names::Name;
use crate::front::glsl::needs::Need;
use crate::front::glsl::qualifiers::{Memory, Qualifiers, Storage, layout};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::symbols::Symbol;
use crate::front::glsl::token::Position;
use crate::front::glsl::types::{Field, Ty};
use crate::front::shared::specialization;
use crate::interface::Stage;

pub const TAKEN: Failure = malformed!("this name is declared already");
pub const VOID: Failure = malformed!("only a function's result can be `void`");

/// A name that is being declared.
#[derive(Clone, Copy)]
pub struct Declarator {
    pub name: Name,
    pub at: Position,
    pub ty: Ty,
    pub qualifiers: Qualifiers,
}

impl Reader<'_, '_, '_> {
    pub fn is_reserved(&self, name: Name) -> bool {
        self.text(name).starts_with("gl_")
    }

    pub fn check_name(&mut self, name: Name) {
        self.rule(!self.is_reserved(name), malformed!("names that start with `gl_` are reserved"));
    }

    /// Gives a name its meaning in the innermost scope.
    pub fn declare(&mut self, name: Name, symbol: Symbol) -> Result<()> {
        self.check_name(name);
        let is_free = match (self.symbols.find_here(name), symbol) {
            (None, _) => true,
            // GLSL 1.10 keeps functions and variables apart.
            (Some(Symbol::Function), Symbol::Variable(_)) => !self.since(120, 100),
            _ => false,
        };
        self.rule(is_free, TAKEN);
        self.symbols.bind(name, symbol)
    }

    pub fn check_struct_member(&mut self, Field { name, at, ty, qualifiers, .. }: Field) {
        self.blame(at, Some(name));
        self.check_name(name);
        let rest = Qualifiers { precision: None, precise: false, ..qualifiers };
        let is_image = self.types.innermost(ty).is_image() && self.has(Feature::Bindless);
        let of_image = Qualifiers { memory: Memory::NONE, ..rest.without_layouts() };
        self.go_past(self.forbid(if is_image { of_image } else { rest }));
        self.check_precision(ty, qualifiers.precision);
        let checked = self.check_member_image(ty, &qualifiers);
        self.go_past(checked);
        let contents = self.types.contents(ty);
        self.rule(ty != Ty::Void, VOID);
        self.rule(!contents.has_unsized, UNSIZED);
        self.rule(!contents.has_counter, malformed!("a struct cannot hold an atomic counter"));
    }

    /// A type with no name after it.
    pub fn declare_nothing(&mut self, qualifiers: Qualifiers, ty: Ty) -> Result<()> {
        self.rule(!self.types.is_unsized(ty) || !self.language().is_es(), UNSIZED);
        if let Ty::Struct(_) = ty {
            self.check_precision(ty, qualifiers.precision);
        }
        let checked = self.class_of(&qualifiers).and_then(|class| {
            let subject = Subject { form: Form::Variable, class, ty };
            self.check_layouts(subject, &qualifiers)?;
            self.check_words(subject, &qualifiers)?;
            if ty == Ty::AtomicCounter {
                self.place_counter(&mut { qualifiers }, 0)
            } else {
                Ok(())
            }
        });
        self.recover(checked).map(drop)
    }

    pub fn class_of(&self, qualifiers: &Qualifiers) -> Result<Class> {
        let (stage, is_global) = (self.language().stage, self.symbols.is_global());
        let Some(storage) = qualifiers.storage else {
            return Ok(if is_global { Class::Private } else { Class::Local });
        };
        self.forbid(Qualifiers {
            storage: qualifiers.storage.filter(|_| !is_global || storage == Storage::InOut),
            is_const: qualifiers.is_const,
            ..Qualifiers::default()
        })?;
        let has_directions = self.since(130, 300)
            || [
                Feature::ExplicitAttribLocation,
                Feature::SeparateShaderObjects,
                Feature::FragmentCoordConventions,
                Feature::GpuShader4,
            ]
            .into_iter()
            .any(|feature| self.has(feature));
        let is_direction = matches!(storage, Storage::In | Storage::Out);
        self.require_or(has_directions || !is_direction, Need::Version(130, 300))?;
        Ok(match (storage, stage) {
            (Storage::Uniform, _) => Class::Uniform,
            (Storage::Buffer, _) => Class::Buffer,
            (Storage::Shared, Stage::Compute) => Class::Shared,
            (_, Stage::Compute) => {
                return Err(malformed!("a compute shader has no inputs or outputs of its own"));
            }
            (Storage::In, _)
            | (Storage::Attribute, Stage::Vertex)
            | (Storage::Varying, Stage::Fragment) => Class::Input,
            (Storage::Out, _) | (Storage::Varying, Stage::Vertex) => Class::Output,
            _ => return Err(malformed!("this stage has no such variables")),
        })
    }

    /// The code from `start` on is a statement that works out the value, if there is one.
    pub fn declare_variable(
        &mut self,
        declarator: Declarator,
        value: Option<Operand>,
        start: Address,
    ) -> Result<()> {
        let Declarator { name, at, mut ty, qualifiers } = declarator;
        self.blame(at, Some(name));
        if let Some(value) = value {
            ty = match value.ty {
                Ty::Faulty if self.types.contents(ty).has_unsized => Ty::Faulty,
                found => {
                    let first = self.types.array(found);
                    first.map_or(Ok(ty), |it| self.fill_in_lengths(ty, it.length, it.element))?
                }
            };
        }
        let class = self.class_of(&qualifiers);
        let Some(class) = self.recover(class)? else {
            let id = self.add_variable(Variable::new(Some(name), at, Ty::Faulty, Class::Local))?;
            return self.symbols.bind(name, Symbol::Variable(id));
        };
        let mut variable = Variable { qualifiers, ..Variable::new(Some(name), at, ty, class) };
        if self.is_reserved(name) && self.symbols.is_global() && value.is_none() {
            self.code.truncate(start.index());
            return self.redeclare_built_in(name, variable);
        }
        let checked = self.check_variable(&mut variable);
        self.recover(checked)?;
        let checked = self.check_initializer(&variable, value);
        let is_sound = self.recover(checked)?.is_some() && variable.ty != Ty::Faulty;
        let value = value.map(|value| if is_sound { value } else { value.faulty() });
        if qualifiers.is_const && value.is_none_or(|value| value.is_faulty()) {
            variable.ty = Ty::Faulty;
        }
        let id = match self.implicitly_sized(name, &variable) {
            Some(earlier) => self.complete(earlier, &variable).map(|()| earlier)?,
            None => {
                let id = self.add_variable(variable)?;
                self.declare(name, Symbol::Variable(id)).map(|()| id)?
            }
        };
        self.initialize(id, value, start)
    }

    fn check_variable(&mut self, variable: &mut Variable) -> Result<()> {
        let Variable { ty, class, qualifiers, .. } = *variable;
        require(ty != Ty::Void, VOID)?;
        require(class != Class::Buffer, malformed!("`buffer` is only for blocks"))?;
        if class != Class::Uniform {
            self.check_arithmetic(ty)?;
        }
        self.check_precision(ty, qualifiers.precision);
        let subject = Subject { form: Form::Variable, class, ty };
        self.check_layouts(subject, &qualifiers)?;
        self.check_words(subject, &qualifiers)?;
        match class {
            Class::Input | Class::Output => {
                let one = self.size_per_vertex(variable)?;
                self.check_varying(Subject { ty: one, ..subject }, &qualifiers)?;
                self.place_feedback(variable)?;
            }
            Class::Uniform => self.check_uniform(variable)?,
            _ => self.check_plain_data(ty, class == Class::Shared)?,
        }
        self.check_unsized(variable.ty, self.is_per_vertex(variable))
    }

    /// Whether a type can be held by what is no uniform and no parameter.
    pub fn check_plain_data(&self, ty: Ty, is_strict: bool) -> Result<()> {
        let contents = self.types.contents(ty);
        let is_handle = self.has(Feature::Bindless) && !contents.has_counter && !is_strict;
        require(!contents.has_opaque() || is_handle, malformed!("an opaque type cannot stand here"))
    }

    /// On the desktop, the outermost length may be left to the indices that are used.
    pub fn check_unsized(&self, ty: Ty, may_be_open: bool) -> Result<()> {
        let Some(array) = self.types.array(ty) else { return Ok(()) };
        let is_block = self.types.is_block(ty);
        require(is_block || !self.types.contents(array.element).has_unsized, UNSIZED)?;
        require(array.length > 0 || may_be_open || !self.language().is_es(), UNSIZED)
    }

    fn check_initializer(&mut self, variable: &Variable, value: Option<Operand>) -> Result<()> {
        let is_const = variable.qualifiers.is_const;
        let Some(value) = value else {
            return require(!is_const, malformed!("a constant needs an initialiser"));
        };
        self.check_converts(value.ty, variable.ty)?;
        let contents = self.types.contents(variable.ty);
        self.check_copy(variable.ty)?;
        let is_zero = matches!(self.code[value.start.index()..], [Op::Zero(_)]);
        let may_vary = match variable.class {
            Class::Local => !is_const || self.has(Feature::ShadingLanguage420Pack),
            Class::Private => {
                !is_const
                    && (!self.language().is_es()
                        || self.has(Feature::NonConstantGlobalInitializers))
            }
            Class::Uniform if self.since(120, 0) && !contents.has_opaque() => false,
            Class::Shared if is_zero => false,
            _ => return Err(malformed!("such a variable takes no initialiser")),
        };
        require(
            may_vary || value.is_constant || value.is_faulty(),
            malformed!("its initialiser must be a constant expression"),
        )
    }

    fn initialize(&mut self, id: VariableId, value: Option<Operand>, start: Address) -> Result<()> {
        let Variable { ty, class, qualifiers, .. } = self.variables[id];
        let is_kept = qualifiers.is_const || class == Class::Uniform;
        match value {
            Some(value) if is_kept && value.is_constant => {
                let run = self.run_expression(value.start, self.address(), ty)?;
                self.variables[id].is_specialized = self.is_specialized(&value)
                    || layout!(qualifiers.layouts(&self.layouts), ConstantId).is_some();
                self.specialize(&qualifiers, ty, run.start)?;
                self.variables[id].held = Held::Value(run.start);
                if class != Class::Uniform {
                    self.variables[id].class = Class::Constant;
                }
            }
            _ if class == Class::Local || value.is_some() => {
                if class == Class::Local {
                    self.note_variable_in_switch(id);
                }
                self.variables[id].has_initializer = value.is_some();
                return self
                    .push(if value.is_some() { Op::Initialize(id) } else { Op::Declare(id) })
                    .map(drop);
            }
            _ => {}
        }
        self.code.truncate(start.index());
        Ok(())
    }

    /// Puts the caller's value for a specialisation constant in place of its default.
    pub fn specialize(&mut self, qualifiers: &Qualifiers, ty: Ty, at: u32) -> Result<()> {
        let id = layout!(qualifiers.layouts(&self.layouts), ConstantId);
        let Some((id, numeric)) = id.zip(ty.numeric()) else { return Ok(()) };
        let (options, base) = (self.draft.request.options, numeric.base);
        if let Some(bits) = specialization::given_bits(options, id, base.width(), base.is_float())?
        {
            self.draft.pool[at as usize] = self.draft.builder.constant(base.width(), bits)?;
        }
        Ok(())
    }
}
