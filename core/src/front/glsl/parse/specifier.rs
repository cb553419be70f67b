//! Types, and the members of structs and blocks.

use crate::error::{Result, limit, malformed};
use crate::front::glsl::check::operand::Operand;
use crate::front::glsl::code::Op;
use crate::front::glsl::faults::Note;
use crate::front::glsl::keywords::Keyword;
use crate::front::glsl::language::Feature;
use crate::front::glsl::names::Name;
use crate::front::glsl::qualifiers::Qualifiers;
use crate::front::glsl::reader::{Reader, Token};
use crate::front::glsl::symbols::Symbol;
use crate::front::glsl::token::{Position, Sign};
use crate::front::glsl::types::{Field, StructId, Ty};

/// Only GLSL 1.10 defines one struct inside another.
const MAX_EMBEDDED: usize = 8;

/// A struct whose members are being read.
#[derive(Clone, Copy)]
struct OpenStruct {
    name: Option<Name>,
    at: Position,
    /// Its members are the reader's fields from this one on.
    first: usize,
}

impl Reader<'_, '_, '_> {
    /// The struct that a name stands for here, if any.
    pub fn struct_named(&mut self, name: Name) -> Result<Option<StructId>> {
        Ok(match self.symbols.find(name) {
            Some(Symbol::Struct(id)) => Some(id),
            Some(_) => None,
            None => self.built_in_struct(name)?,
        })
    }

    pub fn sees_type(&mut self) -> Result<bool> {
        Ok(match self.token {
            Token::Type(_) | Token::Keyword(Keyword::Struct) => true,
            Token::Name(name) => self.struct_named(name)?.is_some(),
            _ => false,
        })
    }

    /// type: ( type_name | `struct` [ name ] `{` members `}` ) lengths
    pub fn type_specifier(&mut self) -> Result<Ty> {
        let element = if self.token == Token::Keyword(Keyword::Struct) {
            let open = self.open_struct()?;
            self.members()?;
            self.close_struct(open)?
        } else {
            self.type_name()?
        };
        self.lengths_after_type(element)
    }

    fn type_name(&mut self) -> Result<Ty> {
        let ty = match self.token {
            Token::Type(ty) => ty,
            Token::Name(name) => match self.struct_named(name)? {
                Some(id) => Ty::Struct(id),
                None => return Err(self.unexpected(Note::Expected("a type"))),
            },
            _ => return Err(self.unexpected(Note::Expected("a type"))),
        };
        self.advance().map(|()| ty)
    }

    pub fn lengths_after_type(&mut self, element: Ty) -> Result<Ty> {
        if self.sees(Sign::LeftBracket) {
            self.blame(self.at, None);
            self.go_past(self.require_version(120, 100));
        }
        self.array_lengths(element)
    }

    /// lengths: { `[` [ constant_expression ] `]` }
    pub fn array_lengths(&mut self, element: Ty) -> Result<Ty> {
        let (first, at) = (self.lengths.len(), self.at);
        if !self.sees(Sign::LeftBracket) {
            return Ok(element);
        }
        while self.eat(Sign::LeftBracket)? {
            if self.sees(Sign::RightBracket) {
                self.lengths.push(0)?;
            } else {
                let length = self.assignment_expression()?;
                self.add_length(length)?;
            }
            self.expect(Sign::RightBracket)?;
        }
        self.blame(at, None);
        self.array_type(element, first)
    }

    /// Moves the latest operand to the reader's lengths.
    pub fn add_length(&mut self, length: Operand) -> Result<()> {
        let mut length = self.read(length)?;
        let has_comma = self.code[length.start.index()..].iter().any(|op| matches!(op, Op::Drop));
        length.is_constant &= !has_comma || !self.since(120, 300);
        self.settings.has_specialized_length |= self.is_specialized(&length);
        let length = self.take_integer(length)?.unwrap_or(1);
        let is_positive = (1..=i32::MAX.into()).contains(&length);
        self.rule(is_positive, malformed!("an array's length must be positive"));
        Ok(self.lengths.push(if is_positive { length as u32 } else { 1 })?)
    }

    /// The array of the reader's lengths from `first` on, which it takes.
    pub fn array_type(&mut self, element: Ty, first: usize) -> Result<Ty> {
        let dimensions = self.lengths.len() - first;
        if dimensions > 0 {
            self.rule(element != Ty::Void, malformed!("there are no arrays of `void`"));
            if dimensions > 1 || matches!(element, Ty::Array(_)) {
                self.go_past(self.require_feature(Feature::ArraysOfArrays));
            }
        }
        self.with_lengths(element, first)
    }

    fn open_struct(&mut self) -> Result<OpenStruct> {
        let at = self.at;
        self.advance()?;
        let (name, at) = match self.sees(Sign::LeftBrace) {
            true => (None, at),
            false => self.identifier().map(|(name, at)| (Some(name), at))?,
        };
        Ok(OpenStruct { name, at, first: self.fields.len() })
    }

    fn close_struct(&mut self, OpenStruct { name, at, first }: OpenStruct) -> Result<Ty> {
        for index in first..self.fields.len() {
            self.check_struct_member(self.fields[index]);
        }
        self.blame(at, name);
        let id = self.take_fields(name, false, first)?;
        if let Some(name) = name {
            self.blame(at, Some(name));
            self.declare(name, Symbol::Struct(id))?;
        }
        Ok(Ty::Struct(id))
    }

    /// Makes a type of the reader's fields from `first` on.
    pub fn take_fields(
        &mut self,
        name: Option<Name>,
        is_block: bool,
        first: usize,
    ) -> Result<StructId> {
        let id = self.types.structure(name, is_block, &self.fields[first..])?;
        let mark = id.index() as u32 + 1;
        for index in first..self.fields.len() {
            let Field { name, at, .. } = self.fields[index];
            if core::mem::replace(&mut self.symbols[name].field_of, mark) == mark {
                self.blame(at, Some(name));
                self.report(malformed!("another member has this name"));
            }
        }
        self.fields.truncate(first);
        Ok(id)
    }

    /// `{` { qualifiers type name lengths { `,` name lengths } `;` } `}`, into the reader's fields.
    pub fn members(&mut self) -> Result<()> {
        let mut embedded = heapless::Vec::<(OpenStruct, Qualifiers), MAX_EMBEDDED>::new();
        self.expect(Sign::LeftBrace)?;
        loop {
            let qualifiers = self.qualifiers()?;
            if self.token == Token::Keyword(Keyword::Struct) {
                self.blame(self.at, self.word);
                self.rule(
                    !self.since(120, 100),
                    malformed!("a struct cannot be defined as a member"),
                );
                let too_deep =
                    |_| limit!("struct definitions inside each other", MAX_EMBEDDED as u32);
                embedded.push((self.open_struct()?, qualifiers)).map_err(too_deep)?;
                self.expect(Sign::LeftBrace)?;
                continue;
            }
            let element = self.type_name()?;
            self.member_names(element, qualifiers)?;
            while self.eat(Sign::RightBrace)? {
                let Some((open, qualifiers)) = embedded.pop() else { return Ok(()) };
                let element = self.close_struct(open)?;
                self.member_names(element, qualifiers)?;
            }
        }
    }

    fn member_names(&mut self, element: Ty, qualifiers: Qualifiers) -> Result<()> {
        let shared = self.lengths_after_type(element)?;
        loop {
            let (name, at) = self.identifier()?;
            let ty = self.array_lengths(shared)?;
            self.fields.push(Field { name, at, ty, qualifiers, reach: 0, offset: 0 })?;
            if !self.eat(Sign::Comma)? {
                return self.expect(Sign::Semicolon);
            }
        }
    }
}
