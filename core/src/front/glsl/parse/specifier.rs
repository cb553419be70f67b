//! Types, and the members of structs and blocks.

use crate::error::{Result, limit, malformed};
use crate::front::glsl::code::Op;
use crate::front::glsl::language::Feature;
use crate::front::glsl::names::Name;
use crate::front::glsl::qualifiers::{Declarator, Qualifiers};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::symbols::Symbol;
use crate::front::glsl::token::Token;
use crate::front::glsl::ty::Ty;
use crate::front::glsl::types::Field;

/// Only GLSL 1.10 defines one struct inside another.
const MAX_EMBEDDED: usize = 8;

/// A struct whose members are being read.
#[derive(Clone, Copy)]
struct OpenStruct {
    /// The qualifiers are those of the member that it is the type of.
    head: Declarator,
    /// Its members are the reader's fields from this one on.
    first: usize,
}

impl Reader<'_, '_, '_> {
    #[inline]
    pub fn is_struct(&self, name: Name) -> bool {
        match self.symbol(name) {
            Symbol::Unknown => self.built_in_struct_named(name).is_some(),
            symbol => matches!(symbol, Symbol::Struct(_)),
        }
    }

    /// The struct that a name stands for here, if any.
    #[inline]
    pub fn struct_named(&mut self, name: Name) -> Result<Option<Ty>> {
        match self.symbol(name) {
            Symbol::Struct(ty) => Ok(Some(ty)),
            Symbol::Unknown => {
                self.built_in_struct_named(name).map(|it| self.built_in_struct(it)).transpose()
            }
            _ => Ok(None),
        }
    }

    /// type: ( type_name | `struct` [ name ] `{` members `}` ) lengths
    #[inline]
    pub fn type_specifier(&mut self) -> Result<Ty> {
        let element =
            if self.sees(Token::Struct) { self.struct_specifier() } else { self.type_name() }?;
        self.lengths_after_type(element)
    }

    fn struct_specifier(&mut self) -> Result<Ty> {
        let open = self.open_struct(Qualifiers::default())?;
        self.members()?;
        self.close_struct(&open)
    }

    #[inline]
    fn type_name(&mut self) -> Result<Ty> {
        let ty = match self.seen_name() {
            Some(name) => self.struct_named(name)?,
            None => self.sees(Token::Type).then_some(self.ahead.detail.ty()),
        };
        let ty = ty.ok_or_else(|| self.expected("a type"))?;
        self.advance();
        Ok(ty)
    }

    #[inline]
    pub fn lengths_after_type(&mut self, element: Ty) -> Result<Ty> {
        if !self.sees(Token::LeftBracket) {
            return Ok(element);
        }
        self.blame(self.ahead.at, None);
        self.go_past(self.require_version(120, 100));
        self.bracketed_lengths(element)
    }

    /// lengths: { `[` [ constant_expression ] `]` }
    #[inline]
    pub fn array_lengths(&mut self, declared: &mut Declarator) -> Result<()> {
        if self.sees(Token::LeftBracket) {
            declared.ty = self.bracketed_lengths(declared.ty)?;
        }
        Ok(())
    }

    fn bracketed_lengths(&mut self, element: Ty) -> Result<Ty> {
        let (first, at) = (self.lengths.len(), self.ahead.at);
        while self.eat(Token::LeftBracket) {
            if self.sees(Token::RightBracket) {
                self.lengths.push(0)?;
            } else {
                self.assignment_expression()?;
                self.add_length()?;
            }
            self.expect(Token::RightBracket)?;
        }
        self.blame(at, None);
        self.array_type(element, first)
    }

    /// Moves the latest operand to the reader's lengths.
    pub fn add_length(&mut self) -> Result<()> {
        self.read()?;
        let has_comma = self.code_from(self.operand.start).iter().any(|op| matches!(op, Op::Drop));
        self.operand.is_constant &= !has_comma || !self.since(120, 300);
        self.settings.has_specialized_length |= self.is_specialized(self.operand.start);
        let length = self.take_integer()?;
        let is_positive = (1..=i32::MAX.into()).contains(&length);
        self.rule(is_positive, malformed!("an array's length must be positive"));
        Ok(self.lengths.push(if is_positive { length as u32 } else { 1 })?)
    }

    /// The array of the reader's lengths from `first` on, which it takes.
    #[inline]
    pub fn array_type(&mut self, element: Ty, first: usize) -> Result<Ty> {
        let dimensions = self.lengths.len() - first;
        if dimensions == 0 {
            return Ok(element);
        }
        self.rule(element != Ty::VOID, malformed!("there are no arrays of `void`"));
        if dimensions > 1 || element.is_array() {
            self.go_past(self.require_feature(Feature::ArraysOfArrays));
        }
        self.with_lengths(element, first)
    }

    fn open_struct(&mut self, qualifiers: Qualifiers) -> Result<OpenStruct> {
        let mut head = Declarator { name: None, at: self.ahead.at, ty: Ty::VOID, qualifiers };
        self.advance();
        if !self.sees(Token::LeftBrace) {
            self.take_name(&mut head)?;
        }
        Ok(OpenStruct { head, first: self.fields.len() })
    }

    fn close_struct(&mut self, &OpenStruct { ref head, first }: &OpenStruct) -> Result<Ty> {
        for index in first..self.fields.len() {
            self.check_struct_member(&{ self.fields[index].declared });
        }
        self.blame_declared(head);
        let ty = self.take_fields(head.name, false, first)?;
        self.declare(head, Symbol::Struct(ty)).map(|()| ty)
    }

    pub fn add_field(&mut self, declared: &Declarator) -> Result<()> {
        Ok(self.fields.push(Field { declared: *declared, reach: 0, offset: 0, block: None })?)
    }

    /// Makes a type of the reader's fields from `first` on.
    pub fn take_fields(&mut self, name: Option<Name>, is_block: bool, first: usize) -> Result<Ty> {
        let ty = self.types.structure(name, is_block, &self.fields[first..])?;
        let mark = ty.number() as u16;
        for index in first..self.fields.len() {
            let Declarator { name, at, .. } = self.fields[index].declared;
            if name.is_some_and(|it| {
                core::mem::replace(&mut self.input.names[it].field_of, mark) == mark
            }) {
                self.blame(at, name);
                self.report(malformed!("another member has this name"));
            }
        }
        self.fields.truncate(first);
        Ok(ty)
    }

    /// `{` { qualifiers type name lengths { `,` name lengths } `;` } `}`, into the reader's fields.
    pub fn members(&mut self) -> Result<()> {
        let mut embedded = heapless::Vec::<OpenStruct, MAX_EMBEDDED>::new();
        self.expect(Token::LeftBrace)?;
        loop {
            let mut qualifiers = Qualifiers::default();
            self.qualifiers(&mut qualifiers)?;
            if self.sees(Token::Struct) {
                self.blame_token();
                self.rule(
                    !self.since(120, 100),
                    malformed!("a struct cannot be defined as a member"),
                );
                let too_deep =
                    |_| limit!("struct definitions inside each other", MAX_EMBEDDED as u32);
                embedded.push(self.open_struct(qualifiers)?).map_err(too_deep)?;
                self.expect(Token::LeftBrace)?;
                continue;
            }
            let mut element = self.type_name()?;
            loop {
                self.member_names(element, qualifiers)?;
                if !self.eat(Token::RightBrace) {
                    break;
                }
                let Some(open) = embedded.pop() else { return Ok(()) };
                (element, qualifiers) = (self.close_struct(&open)?, open.head.qualifiers);
            }
        }
    }

    fn member_names(&mut self, element: Ty, qualifiers: Qualifiers) -> Result<()> {
        let ty = self.lengths_after_type(element)?;
        loop {
            let member = &mut Declarator { name: None, at: self.ahead.at, ty, qualifiers };
            self.take_name(member)?;
            self.array_lengths(member)?;
            self.add_field(member)?;
            if !self.eat(Token::Comma) {
                return self.expect(Token::Semicolon);
            }
        }
    }
}
