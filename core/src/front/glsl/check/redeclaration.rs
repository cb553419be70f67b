//! Declaring again what exists: to give an array its length, or a variable more qualifiers.

use super::interface::CONFLICT;
use super::layout::{Form, Subject};
use crate::chip::abi::Predecessor;
use crate::error::{Failure, Result, malformed, require, unsupported};
use crate::front::glsl::built_ins::{BuiltInVariable, Role};
use crate::front::glsl::code::{Class, Held, Variable, VariableId};
use crate::front::glsl::language::{Feature, Language};
use crate::front::glsl::names::Name;
use crate::front::glsl::qualifiers::{Layout, Qualifiers, layout};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::symbols::Symbol;
use crate::front::glsl::types::{Field, Ty};
use crate::front::shared::built_in::BuiltIn;
use crate::interface::Stage;

const TOO_LATE: Failure = malformed!("this must be declared again before it is used");
const FIXED: Failure = malformed!("this built-in cannot be declared in this way");

impl Reader<'_, '_, '_> {
    /// The array of this scope that a declaration gives a length to, if that is what it does.
    pub fn implicitly_sized(&self, name: Name, new: &Variable) -> Option<VariableId> {
        let Symbol::Variable(id) = self.symbols.find_here(name)? else { return None };
        let old = &self.variables[id];
        let (array, new_array) = (self.types.array(old.ty)?, self.types.array(new.ty)?);
        (array.length == 0 && array.element == new_array.element && old.class == new.class)
            .then_some(id)
    }

    /// Takes the length of such a declaration, and its qualifiers if the first had none.
    pub fn complete(&mut self, id: VariableId, new: &Variable) -> Result<()> {
        let (old, given) = (self.variables[id].qualifiers, new.qualifiers);
        let is_bare = |it: Qualifiers| {
            Qualifiers { storage: None, precision: None, ..it }.first_word(&self.layouts).is_none()
        };
        let (earlier, layouts) = (old.layouts(&self.layouts), given.layouts(&self.layouts));
        let agree = old.without_layouts() == given.without_layouts()
            && earlier.len() == layouts.len()
            && layouts.iter().all(|it| earlier.contains(it));
        match is_bare(old) {
            true => self.variables[id].qualifiers = given,
            false => self.rule(agree || is_bare(given), CONFLICT),
        }
        self.give_length(id, new.ty)
    }

    fn give_length(&mut self, id: VariableId, ty: Ty) -> Result<()> {
        let length = self.types.parts(ty);
        let is_long_enough = length == 0 || length >= self.variables[id].reach;
        self.rule(is_long_enough, malformed!("it has had an index past this length"));
        self.variables[id].ty = ty;
        let checked = self.check_built_in_length(id, length);
        self.recover(checked).map(drop)
    }

    /// `invariant name;`, `precise name;`, or `layout(constant_id = n) name;` for a built-in constant.
    pub fn requalify(&mut self, name: Name, qualifiers: Qualifiers) -> Result<()> {
        let checked = self.check_requalified(name, qualifiers);
        self.recover(checked).map(drop)
    }

    fn check_requalified(&mut self, name: Name, qualifiers: Qualifiers) -> Result<()> {
        if let [Layout::ConstantId(_)] = qualifiers.layouts(&self.layouts)
            && self.is_reserved(name)
        {
            let id = self.built_in_variable(name)?;
            let Variable { ty: Ty::INT, held: Held::Value(at), is_used, .. } = self.variables[id]
            else {
                return Err(FIXED);
            };
            require(!is_used, TOO_LATE)?;
            return self.specialize(&qualifiers, Ty::INT, at);
        }
        self.forbid(Qualifiers { invariant: false, precise: false, ..qualifiers })?;
        let id = match self.symbols.find(name) {
            Some(Symbol::Variable(id) | Symbol::Field(id, _)) => id,
            Some(_) => return Err(malformed!("this is not a variable")),
            None => self.built_in_variable(name)?,
        };
        let is_own_scope = self.symbols.is_global() || self.symbols.find_here(name).is_some();
        require(is_own_scope, malformed!("this must stand in the scope that declares it"))?;
        let variable = &self.variables[id];
        require(!variable.is_used || self.types.is_block(variable.ty), TOO_LATE)?;
        let is_facing =
            variable.built_in.is_some_and(|it| it.role() == Role::Wired(BuiltIn::FrontFacing));
        let is_allowed =
            self.may_be_invariant(variable.class) && !(is_facing && self.language().is_es());
        require(!qualifiers.invariant || is_allowed, malformed!("this cannot be `invariant`"))?;
        self.variables[id].is_redeclared |=
            self.variables[id].built_in.is_some_and(BuiltInVariable::is_of_vertex);
        Ok(())
    }

    pub fn redeclare_built_in(&mut self, name: Name, new: Variable) -> Result<()> {
        let checked = self.check_built_in_again(name, new);
        self.recover(checked).map(drop)
    }

    fn check_built_in_again(&mut self, name: Name, mut new: Variable) -> Result<()> {
        let reserved = malformed!("names that start with `gl_` are reserved");
        require(self.has_built_in(name), reserved)?;
        let id = self.built_in_variable(name)?;
        let old = self.variables[id];
        let built_in = old.built_in.filter(|_| old.class == new.class).ok_or(FIXED)?;
        require(
            !built_in.is_of_vertex() || !self.built_ins.is_block_redeclared(old.class),
            CONFLICT,
        )?;
        let layouts = new.qualifiers.layouts(&self.layouts);
        let subject = Subject { form: Form::Variable, class: new.class, ty: new.ty };
        let only = |is_own: fn(&Layout) -> bool, feature| {
            require(layouts.iter().all(is_own), FIXED)?;
            self.check_words(subject, &new.qualifiers)?;
            self.require_feature(feature)
        };
        match built_in.role() {
            Role::Wired(BuiltIn::FragCoord) => {
                only(
                    |it| matches!(it, Layout::OriginUpperLeft | Layout::PixelCenterInteger),
                    Feature::FragmentCoordConventions,
                )?;
                self.check_same_layouts(&old, layouts)?
            }
            Role::Wired(BuiltIn::FragDepth) => {
                only(|it| matches!(it, Layout::Depth(_)), Feature::ConservativeDepth)?;
                self.check_same_layouts(&old, layouts)?
            }
            Role::Wired(BuiltIn::Layer) if layouts.contains(&Layout::ViewportRelative) => {
                only(|it| *it == Layout::ViewportRelative, Feature::ViewportMask)?;
                // No other driver, and no other stage's row in a DKSH file, has a place for it.
                let Language { stage, predecessor, .. } = *self.language();
                require(
                    (stage, predecessor) == (Stage::Geometry, Some(Predecessor::Uam)),
                    unsupported!("`viewport_relative` outside a geometry shader for deko3d"),
                )?;
                self.check_same_layouts(&old, layouts)?
            }
            role => {
                let is_open = matches!(old.ty, Ty::Array(_))
                    || role == Role::Varying
                        && self.text(name).ends_with("Color")
                        && self.since(130, 0)
                    || old.class == Class::Output
                        && (self.has(Feature::SeparateShaderObjects)
                            || self.has(Feature::EnhancedLayouts));
                require(is_open && layout!(layouts, Location).is_none(), FIXED)?;
                self.check_layouts(subject, &new.qualifiers)?;
                self.check_words(subject, &new.qualifiers)?;
                self.place_feedback(&mut new)?
            }
        }
        self.retype(id, new.ty, new.qualifiers)
    }

    /// Each redeclaration must say the same, and the first must come before any use.
    fn check_same_layouts(&self, old: &Variable, new: &[Layout]) -> Result<()> {
        let earlier = old.qualifiers.layouts(&self.layouts);
        match old.is_redeclared {
            true => require(
                earlier.len() == new.len() && new.iter().all(|it| earlier.contains(it)),
                CONFLICT,
            ),
            false => require(!old.is_used, TOO_LATE),
        }
    }

    fn retype(&mut self, id: VariableId, ty: Ty, qualifiers: Qualifiers) -> Result<()> {
        let old = self.variables[id].ty;
        match (self.types.array(old), self.types.array(ty)) {
            (Some(old), Some(new)) if old.element == new.element && old.length == 0 => {
                self.give_length(id, ty)?
            }
            (Some(old), Some(new)) if old.element == new.element && new.length == 0 => {}
            _ => self.check_same(ty, old)?,
        }
        let variable = &mut self.variables[id];
        (variable.qualifiers, variable.is_redeclared) = (qualifiers, true);
        Ok(())
    }

    /// `gl_PerVertex` or `gl_PerFragment`, whose members are the reader's fields from `first` on.
    pub fn redeclare_block(&mut self, name: Name, block: Variable, first: usize) -> Result<()> {
        let class = block.class;
        let is_fragment = self.language().stage == Stage::Fragment;
        let exists = match self.text(name) {
            "gl_PerVertex" => !is_fragment,
            "gl_PerFragment" => is_fragment && self.language().is_compatibility(),
            _ => false,
        };
        require(exists && matches!(class, Class::Input | Class::Output), FIXED)?;
        let instance = self.has_vertex_arrays(class).then_some(if class == Class::Input {
            "gl_in"
        } else {
            "gl_out"
        });
        require(
            block.name.map(|name| self.text(name)) == instance,
            malformed!("this block's instance must keep its name"),
        )?;
        require(!self.built_ins.is_block_redeclared(class), CONFLICT)?;
        require(self.types.dimensions(block.ty).count() <= 1, FIXED)?;
        let is_touched = |it: &Variable| {
            it.class == class
                && (it.is_used || it.is_redeclared)
                && it.built_in.is_some_and(|it| it.is_of_vertex() || it.is_vertex_array())
        };
        require(!self.variables.iter().any(is_touched), TOO_LATE)?;
        if let Some(name) = block.name {
            let id = self.built_in_variable(name)?;
            let length = self.types.parts(block.ty);
            let element = self.types.part(self.variables[id].ty, 0);
            self.variables[id].ty = self.types.array_of(element, length)?;
        }
        let mut next_offset = layout!(block.qualifiers.layouts(&self.layouts), XfbOffset);
        for index in first..self.fields.len() {
            let Field { name, at, ty, mut qualifiers, .. } = self.fields[index];
            self.blame(at, Some(name));
            require(layout!(qualifiers.layouts(&self.layouts), Location).is_none(), FIXED)?;
            let is_guest = class == Class::Output
                && matches!(self.text(name), "gl_Layer" | "gl_ViewportIndex");
            let is_mask = class == Class::Output && self.text(name) == "gl_ViewportMask";
            let id = if is_mask || is_guest && self.language().stage != Stage::Geometry {
                self.built_in_variable(name)
            } else {
                self.member_variable(class, name)
            }?;
            // The members are variables of their own, so each needs its own offset.
            if let Some(next) = &mut next_offset {
                let offset = layout!(qualifiers.layouts(&self.layouts), XfbOffset).unwrap_or(*next);
                self.set_layout(&mut qualifiers, Layout::XfbOffset(offset))?;
                self.check_capture(ty, &qualifiers)?;
                *next = offset.saturating_add(self.types.scalars(ty).saturating_mul(4));
            }
            self.retype(id, ty, qualifiers)?;
        }
        self.built_ins.close_block(class);
        Ok(())
    }
}
