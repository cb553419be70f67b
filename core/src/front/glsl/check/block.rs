//! Interface blocks.

use super::layout::{Form, Subject};
use super::operand::UNSIZED;
use super::variable::{TAKEN, VOID};
use crate::error::{Result, malformed, require};
use crate::front::glsl::code::{Class, Variable};
use crate::front::glsl::language::Feature;
use crate::front::glsl::layouts::{LayoutKind, Packing};
use crate::front::glsl::names::Name;
use crate::front::glsl::qualifiers::{Declarator, Qualifiers, Words};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::symbols::Symbol;
use crate::front::glsl::ty::Ty;

impl Reader<'_, '_, '_> {
    /// The members are the reader's fields from `first` on. Of the instance's type, only the lengths count.
    pub fn declare_block(
        &mut self,
        head: &Declarator,
        first: usize,
        instance: &Declarator,
    ) -> Result<()> {
        self.blame_declared(head);
        let mut block = Variable::new(instance, self.block_class(head.qualifiers)?);
        if self.fields[first..].iter().all(|field| field.declared.has(Words::PATCH)) {
            block.declared.qualifiers.words |= Words::PATCH;
        }
        let checked = self.check_block(&mut block, head.qualifiers);
        self.recover(checked)?;
        for index in first..self.fields.len() {
            let mut member = self.fields[index].declared;
            self.blame_declared(&member);
            let checked = self.check_member(&mut member, &block, index + 1 == self.fields.len());
            self.recover(checked)?;
            self.fields[index].declared = member;
        }
        self.blame_declared(head);
        if self.is_reserved(head.name) {
            let checked = self.redeclare_block(head.name, &block, first);
            self.fields.truncate(first);
            return self.recover(checked);
        }
        self.recover(self.check_member_locations(&block, first))?;
        head.name.map_or(Ok(()), |name| self.declare_block_name(name, block.class))?;
        for index in (first..self.fields.len()).filter(|_| instance.name.is_some()) {
            self.check_name(&{ self.fields[index].declared });
        }
        let (members, declared) = (self.take_fields(head.name, true, first)?, &mut block.declared);
        let first_length = self.lengths.len();
        while declared.ty.is_array() {
            self.lengths.push(self.types[declared.ty].length)?;
            declared.ty = self.types[declared.ty].element;
        }
        declared.ty = self.with_lengths(members, first_length)?;
        if block.class == Class::Output {
            self.blame_declared(head);
            let checked = self.check_capture(declared);
            self.recover(checked)?;
        }
        let variable = self.add_variable(declared, block.class)?;
        if instance.name.is_some() {
            return self.declare(instance, Symbol::Variable(variable));
        }
        (0..self.types.parts(members)).try_for_each(|index| {
            let id = self.types.field_id(members, index);
            self.types.fields[id].block = Some(variable);
            self.declare(&{ self.types.fields[id].declared }, Symbol::Field(id))
        })
    }

    /// Whether a block's last member may take what is left of its buffer.
    pub fn has_open_end(&self, class: Class) -> bool {
        class == Class::Buffer || class == Class::Uniform && self.has(Feature::UnsizedUniformArray)
    }

    fn block_class(&self, qualifiers: Qualifiers) -> Result<Class> {
        let class = self.class_of(qualifiers)?;
        let feature = match class {
            Class::Uniform => Feature::UniformBufferObject,
            Class::Buffer => Feature::StorageBufferObject,
            _ if self.is_at_an_end(class) => {
                return Err(malformed!("this side of the stage has no blocks"));
            }
            _ if qualifiers.has(Words::IN | Words::OUT) => Feature::IoBlocks,
            _ => return Err(malformed!("a block must be `uniform`, `buffer`, `in` or `out`")),
        };
        self.require_feature(feature).map(|()| class)
    }

    fn check_block(&mut self, block: &mut Variable, written: Qualifiers) -> Result<()> {
        let class = block.class;
        self.check_qualifiers(&Subject { form: Form::Block, class, ty: Ty::VOID }, written)?;
        self.forbid(written, Words::PRECISION)?;
        if block.declared.name.is_some() && !self.is_vulkan() {
            self.require_version(150, 300)?;
        }
        if matches!(class, Class::Input | Class::Output) {
            self.size_per_vertex(block)?;
            self.place_feedback(block)?;
        } else {
            self.choose_packing(block)?;
        }
        self.check_unsized(block.declared.ty, self.is_per_vertex(block))
    }

    fn choose_packing(&mut self, block: &mut Variable) -> Result<()> {
        let defaults = *self.settings.block_defaults(block.class);
        let Declarator { ty, ref mut qualifiers, .. } = block.declared;
        if self.has_layout(*qualifiers, LayoutKind::PushConstant) {
            let is_bound = self.has_layout(*qualifiers, LayoutKind::Binding)
                || self.has_layout(*qualifiers, LayoutKind::Set);
            require(
                !is_bound && ty == Ty::INT,
                malformed!("push constants have no binding and no array"),
            )?;
            let is_first = !core::mem::replace(&mut self.settings.has_push_constants, true);
            require(is_first, malformed!("there can be only one block of push constants"))?;
        } else if let Some(packing) =
            defaults.packing.filter(|_| self.packing(*qualifiers).is_none())
        {
            self.set_layout(qualifiers, LayoutKind::Packing.of(packing as u32))?;
        }
        self.default_layout(qualifiers, LayoutKind::RowMajor.of(defaults.row_major.into()))?;
        self.check_placing(*qualifiers, block)
    }

    /// `offset` and `align` mean nothing where the layout is ours to choose.
    fn check_placing(&self, qualifiers: Qualifiers, block: &Variable) -> Result<()> {
        let is_placed = self.has_layout(qualifiers, LayoutKind::Offset)
            || self.has_layout(qualifiers, LayoutKind::Align);
        let is_standard = || {
            self.packing(block.declared.qualifiers)
                .map_or(self.is_vulkan(), |it| it != Packing::Shared)
        };
        require(
            !is_placed || is_standard(),
            malformed!("`offset` and `align` need `std140` or `std430`"),
        )
    }

    fn check_member(
        &mut self,
        member: &mut Declarator,
        block: &Variable,
        is_last: bool,
    ) -> Result<()> {
        let (Declarator { ty, qualifiers, .. }, class, outer) =
            (*member, block.class, block.declared.qualifiers);
        let is_built_in = self.is_reserved(member.name);
        require(ty != Ty::VOID, VOID)?;
        self.forbid(qualifiers, ((Words::STORAGE | Words::PATCH) - outer.words) | Words::CONST)?;
        if !is_built_in {
            self.check_precision(member);
        }
        self.check_plain_data(ty, false)?;
        let subject = &Subject { form: Form::Member, class, ty };
        self.check_qualifiers(subject, qualifiers)?;
        require(is_last || !self.types.is_unsized(ty) || !self.has_open_end(class), UNSIZED)?;
        self.check_unsized(ty, self.has_open_end(class) || is_built_in)?;
        for kind in [Words::INTERPOLATION, Words::SAMPLING] {
            member.qualifiers.words |= (outer.words & kind).when(!qualifiers.has(kind));
        }
        if !matches!(class, Class::Input | Class::Output) {
            return self.check_placing(qualifiers, block);
        }
        self.check_varying(subject, member.qualifiers)?;
        if class == Class::Output { self.place_member_feedback(member, outer) } else { Ok(()) }
    }

    fn check_member_locations(&self, block: &Variable, first: usize) -> Result<()> {
        let is_located = |it: &Declarator| self.has_layout(it.qualifiers, LayoutKind::Location);
        let members = &self.fields[first..];
        let located = members.iter().filter(|it| is_located(&it.declared)).count();
        require(
            located == 0 || located == members.len() || is_located(&block.declared),
            malformed!("the block needs a location, or else every member does"),
        )?;
        let is_array = self.types.dimensions(block.declared.ty) > self.is_per_vertex(block).into();
        require(
            located == 0 || !is_array,
            malformed!("the members of an array of blocks take no locations"),
        )
    }

    /// Blocks of different classes may share a name, but nothing else may have it.
    fn declare_block_name(&mut self, name: Name, class: Class) -> Result<()> {
        let own = class.bit();
        let earlier = match self.symbol(name) {
            Symbol::Block { classes } => classes,
            Symbol::Unknown => 0,
            _ => own,
        };
        self.rule(earlier & own == 0, TAKEN);
        self.bind(name, Symbol::Block { classes: earlier | own })
    }
}
