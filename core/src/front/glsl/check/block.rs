//! Interface blocks.

use super::layout::{Form, Subject};
use super::operand::UNSIZED;
use super::variable::{Declarator, TAKEN, VOID};
use crate::error::{Result, malformed, require};
use crate::front::glsl::code::{Class, Variable};
use crate::front::glsl::language::Feature;
use crate::front::glsl::names::Name;
use crate::front::glsl::needs::Need;
use crate::front::glsl::qualifiers::{Layout, Packing, Qualifiers, Storage, layout};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::symbols::Symbol;
use crate::front::glsl::types::{Field, Ty};
use crate::interface::Stage;

impl Reader<'_, '_, '_> {
    /// The members are the reader's fields from `first` on. Of an instance's type, only the lengths count.
    pub fn declare_block(
        &mut self,
        head: Declarator,
        first: usize,
        instance: Option<Declarator>,
    ) -> Result<()> {
        self.blame(head.at, Some(head.name));
        let class = self.block_class(&head.qualifiers)?;
        let at = instance.map_or(head.at, |it| it.at);
        let lengths = instance.map_or(Ty::INT, |it| it.ty);
        let mut block = Variable::new(instance.map(|it| it.name), at, lengths, class);
        block.qualifiers = head.qualifiers;
        block.qualifiers.patch |= self.fields[first..].iter().all(|field| field.qualifiers.patch);
        let checked = self.check_block(&mut block, &head.qualifiers);
        self.recover(checked)?;
        for index in first..self.fields.len() {
            let mut field = self.fields[index];
            self.blame(field.at, Some(field.name));
            let checked = self.check_member(&mut field, &block, index + 1 == self.fields.len());
            self.recover(checked)?;
            self.fields[index] = field;
        }
        self.blame(head.at, Some(head.name));
        if self.is_reserved(head.name) {
            let checked = self.redeclare_block(head.name, block, first);
            self.fields.truncate(first);
            return self.recover(checked).map(drop);
        }
        let checked = self.check_member_locations(&block, first);
        self.recover(checked)?;
        self.declare_block_name(head.name, class)?;
        for index in (first..self.fields.len()).filter(|_| block.name.is_some()) {
            self.blame(self.fields[index].at, Some(self.fields[index].name));
            self.check_name(self.fields[index].name);
        }
        let id = self.take_fields(Some(head.name), true, first)?;
        let first_length = self.lengths.len();
        for array in self.types.dimensions(block.ty) {
            self.lengths.push(array.length)?;
        }
        block.ty = self.with_lengths(Ty::Struct(id), first_length)?;
        if class == Class::Output {
            self.blame(head.at, Some(head.name));
            let checked = self.check_capture(block.ty, &block.qualifiers);
            self.recover(checked)?;
        }
        let variable = self.add_variable(block)?;
        if let Some(name) = block.name {
            self.blame(at, Some(name));
            return self.declare(name, Symbol::Variable(variable));
        }
        for (index, number) in (0..).zip(self.types.field_range(id)) {
            let Field { name, at, .. } = self.types.fields[number];
            self.blame(at, Some(name));
            self.declare(name, Symbol::Field(variable, index))?;
        }
        Ok(())
    }

    /// Whether a block's last member may take what is left of its buffer.
    pub fn has_open_end(&self, class: Class) -> bool {
        class == Class::Buffer || class == Class::Uniform && self.has(Feature::UnsizedUniformArray)
    }

    fn block_class(&self, qualifiers: &Qualifiers) -> Result<Class> {
        let class = self.class_of(qualifiers)?;
        let feature = match (qualifiers.storage, self.language().stage, class) {
            (Some(Storage::Uniform), ..) => Feature::UniformBufferObject,
            (Some(Storage::Buffer), ..) => Feature::StorageBufferObject,
            (_, Stage::Vertex, Class::Input) | (_, Stage::Fragment, Class::Output) => {
                return Err(malformed!("this side of the stage has no blocks"));
            }
            (Some(Storage::In | Storage::Out), ..) => Feature::IoBlocks,
            _ => return Err(malformed!("a block must be `uniform`, `buffer`, `in` or `out`")),
        };
        self.require_feature(feature).map(|()| class)
    }

    fn check_block(&mut self, block: &mut Variable, written: &Qualifiers) -> Result<()> {
        let class = block.class;
        let subject = Subject { form: Form::Block, class, ty: Ty::Void };
        self.check_layouts(subject, written)?;
        self.check_words(subject, written)?;
        self.forbid(Qualifiers { precision: written.precision, ..Qualifiers::default() })?;
        let may_be_named = self.since(150, 300) || self.language().is_vulkan();
        self.require_or(block.name.is_none() || may_be_named, Need::Version(150, 300))?;
        if matches!(class, Class::Input | Class::Output) {
            self.size_per_vertex(block)?;
            self.place_feedback(block)?;
        } else {
            self.choose_packing(block)?;
        }
        self.check_unsized(block.ty, self.is_per_vertex(block))
    }

    fn choose_packing(&mut self, block: &mut Variable) -> Result<()> {
        let is_storage = block.class == Class::Buffer;
        let defaults =
            if is_storage { self.settings.storage_blocks } else { self.settings.uniform_blocks };
        let layouts = block.qualifiers.layouts(&self.layouts);
        if layouts.contains(&Layout::PushConstant) {
            let is_unbound = layout!(layouts, Binding).or(layout!(layouts, Set)).is_none();
            require(
                is_unbound && block.ty == Ty::INT,
                malformed!("push constants have no binding and no array"),
            )?;
            let is_first = !core::mem::replace(&mut self.settings.has_push_constants, true);
            require(is_first, malformed!("there can be only one block of push constants"))?;
        } else if let Some(packing) = defaults.packing {
            self.default_layout(&mut block.qualifiers, Layout::Packing(packing))?;
        }
        if defaults.row_major {
            self.default_layout(&mut block.qualifiers, Layout::RowMajor(true))?;
        }
        self.check_placing(&block.qualifiers, block)
    }

    /// `offset` and `align` mean nothing where the layout is ours to choose.
    fn check_placing(&self, qualifiers: &Qualifiers, block: &Variable) -> Result<()> {
        let layouts = qualifiers.layouts(&self.layouts);
        let is_placed = layout!(layouts, Offset).or(layout!(layouts, Align)).is_some();
        let packing = layout!(block.qualifiers.layouts(&self.layouts), Packing);
        let is_standard = packing.map_or(self.language().is_vulkan(), |it| it != Packing::Shared);
        require(
            !is_placed || is_standard,
            malformed!("`offset` and `align` need `std140` or `std430`"),
        )
    }

    fn check_member(&mut self, field: &mut Field, block: &Variable, is_last: bool) -> Result<()> {
        let (Field { ty, qualifiers, .. }, class) = (*field, block.class);
        require(ty != Ty::Void, VOID)?;
        let storage = qualifiers.storage.filter(|&own| Some(own) != block.qualifiers.storage);
        let patch = qualifiers.patch && !block.qualifiers.patch;
        let is_const = qualifiers.is_const;
        self.forbid(Qualifiers { storage, patch, is_const, ..Qualifiers::default() })?;
        if !self.is_reserved(field.name) {
            self.check_precision(ty, qualifiers.precision);
        }
        self.check_plain_data(ty, false)?;
        let subject = Subject { form: Form::Member, class, ty };
        self.check_layouts(subject, &qualifiers)?;
        self.check_words(subject, &qualifiers)?;
        require(!self.types.is_unsized(ty) || !self.has_open_end(class) || is_last, UNSIZED)?;
        self.check_unsized(ty, self.has_open_end(class) || self.is_reserved(field.name))?;
        let outer = &block.qualifiers;
        field.qualifiers.interpolation = qualifiers.interpolation.or(outer.interpolation);
        field.qualifiers.sampling = qualifiers.sampling.or(outer.sampling);
        match class {
            Class::Input => self.check_varying(subject, &field.qualifiers),
            Class::Output => {
                self.check_varying(subject, &field.qualifiers)?;
                self.place_member_feedback(ty, &mut field.qualifiers, outer)
            }
            _ => self.check_placing(&qualifiers, block),
        }
    }

    fn check_member_locations(&mut self, block: &Variable, first: usize) -> Result<()> {
        let is_located = |qualifiers: &Qualifiers| {
            layout!(qualifiers.layouts(&self.layouts), Location).is_some()
        };
        let members = self.fields[first..].iter().map(|field| is_located(&field.qualifiers));
        let (any, all) = (members.clone().any(|it| it), members.clone().all(|it| it));
        require(
            is_located(&block.qualifiers) || all || !any,
            malformed!("the block needs a location, or else every member does"),
        )?;
        let is_array =
            self.types.dimensions(block.ty).count() > usize::from(self.is_per_vertex(block));
        require(
            !any || !is_array,
            malformed!("the members of an array of blocks take no locations"),
        )
    }

    /// Blocks of different classes may share a name, but nothing else may have it.
    fn declare_block_name(&mut self, name: Name, class: Class) -> Result<()> {
        let own = class.bit();
        let earlier = match self.symbols.find(name) {
            Some(Symbol::Block { classes }) => classes,
            Some(_) => own,
            None => 0,
        };
        self.rule(earlier & own == 0, TAKEN);
        self.symbols.bind(name, Symbol::Block { classes: earlier | own })
    }
}
