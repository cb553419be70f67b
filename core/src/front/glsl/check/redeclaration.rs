//! Declaring again what exists: to give an array its length, or a variable more qualifiers.

use super::interface::CONFLICT;
use super::layout::{Form, NOT_INVARIANT, Subject};
use super::operand::NO_VARIABLE;
use super::variable::RESERVED;
use crate::chip::abi::Predecessor;
use crate::error::{Failure, Result, malformed, require, unsupported};
use crate::front::glsl::built_ins::Role;
use crate::front::glsl::code::{Class, Variable, VariableId};
use crate::front::glsl::emit::Is;
use crate::front::glsl::language::Feature;
use crate::front::glsl::layouts::{Layout, LayoutKind};
use crate::front::glsl::names::Name;
use crate::front::glsl::qualifiers::{Declarator, Qualifiers, Words};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::symbols::Symbol;
use crate::front::glsl::ty::Ty;
use crate::front::shared::built_in::BuiltIn;
use crate::interface::Stage;

const TOO_LATE: Failure = malformed!("this must be declared again before it is used");
const FIXED: Failure = malformed!("this built-in cannot be declared in this way");

impl Reader<'_, '_, '_> {
    /// Whether both are arrays of one type.
    fn have_same_elements(&self, first: Ty, second: Ty) -> bool {
        first.is_array()
            && second.is_array()
            && self.types[first].element == self.types[second].element
    }

    /// The array of this scope that a declaration gives a length to, if that is what it does.
    #[inline]
    pub fn implicitly_sized(&self, name: Name, new: &Variable) -> Option<VariableId> {
        let Symbol::Variable(id) = self.symbol_here(name) else { return None };
        let (class, ty) = (self.variable(id).class, self.variable(id).declared.ty);
        (self.types.is_unsized(ty)
            && self.have_same_elements(ty, new.declared.ty)
            && class == new.class)
            .then_some(id)
    }

    /// Takes the length of such a declaration, and its qualifiers if the first had none.
    pub fn complete(&mut self, id: VariableId, new: &Declarator) -> Result<()> {
        let (old, given) = (self.variable(id).declared.qualifiers, new.qualifiers);
        let telling = Words::ALL - Words::STORAGE - Words::PRECISION;
        if !old.has(telling) {
            self.variable_mut(id).declared.qualifiers = given;
        } else if given.has(telling) {
            self.rule(old.words == given.words && self.have_same_layouts(old, given), CONFLICT);
        }
        self.give_length(id, new.ty)
    }

    fn give_length(&mut self, id: VariableId, ty: Ty) -> Result<()> {
        let length = self.types.parts(ty);
        let is_long_enough = length == 0 || length >= self.variable(id).reach;
        self.rule(is_long_enough, malformed!("it has had an index past this length"));
        self.variable_mut(id).declared.ty = ty;
        self.recover(self.check_built_in_length(id, length))
    }

    /// `invariant name;`, `precise name;`, or `layout(constant_id = n) name;` for a built-in constant.
    pub fn requalify(&mut self, name: Name, qualifiers: Qualifiers) -> Result<()> {
        if let [Layout { kind: LayoutKind::ConstantId, .. }] = self.layouts(qualifiers)
            && self.is_reserved(Some(name))
        {
            let id = self.built_in_variable(name)?;
            let &Variable {
                declared: Declarator { ty: Ty::INT, .. },
                held: Is::Value(at),
                is_used,
                ..
            } = self.variable(id)
            else {
                return Err(FIXED);
            };
            require(!is_used, TOO_LATE)?;
            return self.specialize(qualifiers, Ty::INT, at);
        }
        self.forbid(qualifiers, Words::ALL - Words::INVARIANT - Words::PRECISE)?;
        let id = match self.symbol(name) {
            Symbol::Variable(id) => id,
            Symbol::Field(field) if let Some(block) = self.types.fields[field].block => block,
            Symbol::Unknown => self.built_in_variable(name)?,
            _ => return Err(NO_VARIABLE),
        };
        let is_own_scope = self.symbols.is_global() || self.symbol_here(name) != Symbol::Unknown;
        require(is_own_scope, malformed!("this must stand in the scope that declares it"))?;
        let variable = self.variable(id);
        require(!variable.is_used || self.types.is_block(variable.declared.ty), TOO_LATE)?;
        let is_facing = variable.role() == Some(Role::Wired(BuiltIn::FrontFacing));
        let is_allowed = self.may_be_invariant(variable.class) && !(is_facing && self.is_es());
        require(!qualifiers.has(Words::INVARIANT) || is_allowed, NOT_INVARIANT)?;
        let variable = self.variable_mut(id);
        variable.is_redeclared |= variable.is_of_vertex();
        Ok(())
    }

    pub fn redeclare_built_in(&mut self, name: Name, new: &mut Variable) -> Result<()> {
        use LayoutKind::{Depth, OriginUpperLeft, PixelCenterInteger, ViewportRelative};
        require(self.has_built_in(name), RESERVED)?;
        let id = self.built_in_variable(name)?;
        let (old, class, qualifiers) = (self.variable(id), new.class, new.declared.qualifiers);
        let role = old.role().filter(|_| old.class == class).ok_or(FIXED)?;
        require(!old.is_of_vertex() || !self.built_ins.is_block_redeclared(class), CONFLICT)?;
        let subject = &Subject { form: Form::Variable, class, ty: new.declared.ty };
        let (own, feature) = match role {
            Role::Wired(BuiltIn::FragCoord) => {
                ([OriginUpperLeft, PixelCenterInteger], Feature::FragmentCoordConventions)
            }
            Role::Wired(BuiltIn::FragDepth) => ([Depth; 2], Feature::ConservativeDepth),
            Role::Wired(BuiltIn::Layer) if self.has_layout(qualifiers, ViewportRelative) => {
                ([ViewportRelative; 2], Feature::ViewportMask)
            }
            _ => {
                let is_open = old.declared.ty.is_array()
                    || role == Role::Varying
                        && self.text(name).ends_with(b"Color")
                        && self.since(130, 0)
                    || class == Class::Output
                        && (self.has(Feature::SeparateShaderObjects)
                            || self.has(Feature::EnhancedLayouts));
                require(is_open && !self.has_layout(qualifiers, LayoutKind::Location), FIXED)?;
                self.check_qualifiers(subject, qualifiers)?;
                self.place_feedback(new)?;
                return self.retype(id, &new.declared);
            }
        };
        require(
            self.layouts(qualifiers).iter().all(|it| it.kind == own[0] || it.kind == own[1]),
            FIXED,
        )?;
        self.check_words(subject, qualifiers)?;
        self.require_feature(feature)?;
        // No other driver, and no other stage's row in a DKSH file, has a place for it.
        require(
            own[0] != ViewportRelative
                || (self.stage(), self.language().predecessor)
                    == (Stage::Geometry, Some(Predecessor::Uam)),
            unsupported!("`viewport_relative` outside a geometry shader for deko3d"),
        )?;
        // Each redeclaration must say the same, and the first must come before any use.
        match old.is_redeclared {
            true => require(self.have_same_layouts(old.declared.qualifiers, qualifiers), CONFLICT),
            false => require(!old.is_used, TOO_LATE),
        }?;
        self.retype(id, &new.declared)
    }

    fn retype(&mut self, id: VariableId, new: &Declarator) -> Result<()> {
        let old = self.variable(id).declared.ty;
        match self.have_same_elements(old, new.ty) {
            true if self.types.is_unsized(old) => self.give_length(id, new.ty)?,
            true if self.types.is_unsized(new.ty) => {}
            _ => self.check_same(new.ty, old)?,
        }
        let variable = self.variable_mut(id);
        (variable.declared.qualifiers, variable.is_redeclared) = (new.qualifiers, true);
        Ok(())
    }

    /// `gl_PerVertex` or `gl_PerFragment`, whose members are the reader's fields from `first` on.
    pub fn redeclare_block(
        &mut self,
        name: Option<Name>,
        block: &Variable,
        first: usize,
    ) -> Result<()> {
        let Variable { class, declared: Declarator { name: instance, ty, qualifiers, .. }, .. } =
            *block;
        let exists = match self.stage() {
            Stage::Fragment => {
                self.is_named(name, "gl_PerFragment") && self.language().is_compatibility()
            }
            _ => self.is_named(name, "gl_PerVertex"),
        };
        require(exists && matches!(class, Class::Input | Class::Output), FIXED)?;
        let expected = match class {
            _ if !self.has_vertex_arrays(class) => "",
            Class::Input => "gl_in",
            _ => "gl_out",
        };
        require(
            self.is_named(instance, expected),
            malformed!("this block's instance must keep its name"),
        )?;
        require(!self.built_ins.is_block_redeclared(class), CONFLICT)?;
        require(self.types.dimensions(ty) <= 1, FIXED)?;
        let is_touched = |it: &Variable| {
            it.class == class
                && (it.is_used || it.is_redeclared)
                && (it.is_of_vertex() || it.role() == Some(Role::Vertices))
        };
        require(!self.variables.iter().any(is_touched), TOO_LATE)?;
        if let Some(name) = instance {
            let id = self.built_in_variable(name)?;
            let element = self.types.part(self.variable(id).declared.ty, 0);
            self.variable_mut(id).declared.ty =
                self.types.array_of(element, self.types.parts(ty))?;
        }
        let mut next_offset = self.layout(qualifiers, LayoutKind::XfbOffset);
        for index in first..self.fields.len() {
            let member = &mut { self.fields[index].declared };
            self.blame_declared(member);
            let name = member
                .name
                .filter(|_| !self.has_layout(member.qualifiers, LayoutKind::Location))
                .ok_or(FIXED)?;
            let is_guest = self.is_named(name, "gl_ViewportMask")
                || self.stage() != Stage::Geometry
                    && (self.is_named(name, "gl_Layer") || self.is_named(name, "gl_ViewportIndex"));
            let id = match is_guest && class == Class::Output {
                true => self.built_in_variable(name),
                false => self.member_variable(class, name),
            }?;
            // The members are variables of their own, so each needs its own offset.
            if let Some(next) = &mut next_offset {
                let offset = self.layout(member.qualifiers, LayoutKind::XfbOffset).unwrap_or(*next);
                self.set_layout(&mut member.qualifiers, LayoutKind::XfbOffset.of(offset))?;
                self.check_capture(member)?;
                *next = offset.saturating_add(self.types.scalars(member.ty).saturating_mul(4));
            }
            self.retype(id, member)?;
        }
        self.built_ins.close_block(class);
        Ok(())
    }
}
