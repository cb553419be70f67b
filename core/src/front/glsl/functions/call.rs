//! A call of a built-in function, while it is emitted.

use super::table::{Action, Approximation};
use super::{Argument, Run, image_type, memory, stages, subgroups};
use crate::error::Result;
use crate::front::glsl::ty::{Base, Ty};
use crate::front::shared::math::linear::Components;
use crate::front::shared::math::narrow;
use crate::front::shared::pointer::Pointer;
use crate::front::shared::types::{ImageType, Opaque};
use crate::front::shared::{Draft, wrong_type};
use crate::ir::{Builder, Built, Op, Value};

pub struct Call<'c, 'r, 'f, 's> {
    pub draft: &'c mut Draft<'r, 'f, 's>,
    pub result: Ty,
    pub arguments: &'c [Argument],
    /// Whether it is of halves, and its rule for each component takes only singles.
    pub in_singles: bool,
}

/// One component of each argument. Those past the last argument mean nothing.
pub struct Scalars {
    /// The first argument's.
    pub base: Base,
    count: usize,
    pub x: Value,
    pub y: Value,
    pub z: Value,
    pub w: Value,
}

impl Scalars {
    pub fn apply(&self, b: &mut Builder, op: Op) -> Built {
        b.emit(op, &[self.x, self.y, self.z, self.w][..self.count])
    }
}

/// The arguments. Those past the last are empty.
pub struct Vectors<'v> {
    /// The first argument's.
    pub ty: Ty,
    pub x: &'v [Value],
    pub y: &'v [Value],
    pub z: &'v [Value],
}

fn scalars_of<'p>(arguments: &[Argument], index: usize, pool: &'p [Value]) -> &'p [Value] {
    match arguments.get(index) {
        Some(&Argument::Value(_, Run { start, len })) => &pool[start as usize..][..len as usize],
        _ => &[],
    }
}

impl<'f> Call<'_, '_, 'f, '_> {
    pub fn perform(&mut self, action: Action) -> Result<()> {
        match action {
            Action::Near(&Approximation(rule, exactly)) if self.draft.is_in_constant_expression => {
                self.each(&mut |b, scalars| {
                    let known = |it| b.body().constant(it).map(|bits| f32::from_bits(bits as u32));
                    match known(scalars.x).zip(known(scalars.y)) {
                        Some((x, y)) => b.f32(exactly(x.into(), y.into()) as f32),
                        None => rule(b, scalars),
                    }
                })
            }
            Action::Each(rule) | Action::Near(&Approximation(rule, _)) => {
                self.each(&mut |b, scalars| rule(b, scalars))
            }
            Action::Pairs(rule) => {
                let mut seconds = Components::new();
                self.each(&mut |b, scalars| {
                    let [first, second] = rule(b, scalars)?;
                    seconds.extend([second]);
                    Ok(first)
                })?;
                self.give(&seconds)
            }
            Action::ToScalar(rule) => {
                let (b, vectors) = self.vectors();
                let scalar = rule(b, &vectors)?;
                self.give(&[scalar])
            }
            Action::ToVector(rule) => {
                let (b, vectors) = self.vectors();
                let vector = rule(b, &vectors)?;
                self.give(&vector)
            }
            Action::Run(run) => run(self),
            Action::Atomically(atomic) => memory::access(self, atomic),
            Action::Scan(reach, combine) => subgroups::scan(self, reach, combine),
            Action::Barrier => memory::barrier(self),
            Action::EmitVertex => {
                stages::stream(self).and_then(|stream| self.draft.emit_vertex(stream))
            }
        }
    }

    /// Gives what a rule makes of each component of the arguments that are values.
    pub fn each(&mut self, rule: &mut dyn FnMut(&mut Builder, &Scalars) -> Built) -> Result<()> {
        let (mut runs, mut count, mut components) =
            ([self.run(0).ok_or_else(wrong_type)?; 4], 0, 0);
        while let Some((run, own)) = self.run(count).zip(runs.get_mut(count)) {
            (*own, count, components) = (run, count + 1, components.max(run.len));
        }
        let (base, mut args) = (self.ty(0).base(), [self.scalar(0)?; 4]);
        for component in 0..components {
            for (value, run) in args.iter_mut().zip(&runs) {
                *value =
                    self.draft.pool[(run.start + if run.len > 1 { component } else { 0 }) as usize];
            }
            let mut apply = |b: &mut Builder, [x, y, z, w]: [Value; 4]| {
                rule(b, &Scalars { base, count, x, y, z, w })
            };
            let result = match cfg!(feature = "narrow-types") && self.in_singles {
                true => narrow::in_singles(&mut self.draft.builder, args, apply),
                false => apply(&mut self.draft.builder, args),
            };
            self.draft.pool.push(result?)?;
        }
        Ok(())
    }

    /// Adds to the result.
    pub fn give(&mut self, scalars: &[Value]) -> Result<()> {
        Ok(self.draft.pool.extend_from_slice(scalars)?)
    }

    fn run(&self, index: usize) -> Option<Run> {
        if let Argument::Value(_, run) = *self.arguments.get(index)? { Some(run) } else { None }
    }

    pub fn ty(&self, index: usize) -> Ty {
        match self.arguments.get(index) {
            Some(&(Argument::Value(ty, _) | Argument::Place(ty, _) | Argument::Out(ty))) => ty,
            None => Ty::VOID,
        }
    }

    /// It is empty past the last argument.
    pub fn vector(&self, index: usize) -> Components {
        Components::from_slice(scalars_of(self.arguments, index, &self.draft.pool))
            .unwrap_or_default()
    }

    pub fn vectors(&mut self) -> (&mut Builder<'f>, Vectors<'_>) {
        let (ty, of) = (self.ty(0), |index| scalars_of(self.arguments, index, &self.draft.pool));
        let vectors = Vectors { ty, x: of(0), y: of(1), z: of(2) };
        (&mut self.draft.builder, vectors)
    }

    /// An argument's first component, if there is such an argument.
    pub fn optional(&self, index: usize) -> Option<Value> {
        self.run(index).map(|run| self.draft.pool[run.start as usize])
    }

    pub fn scalar(&self, index: usize) -> Result<Value> {
        self.optional(index).ok_or_else(wrong_type)
    }

    pub fn literal(&self, index: usize) -> Result<u32> {
        let bits = self.draft.builder.body().constant(self.scalar(index)?);
        bits.map(|bits| bits as u32).ok_or_else(wrong_type)
    }

    /// The first argument, as a place.
    pub fn place(&self) -> Result<Pointer> {
        match self.arguments.first() {
            Some(&Argument::Place(_, pointer)) => Ok(self.draft.pointers[pointer]),
            _ => Err(wrong_type()),
        }
    }

    /// The first argument as an image or a texture, and where its descriptor is in the pool.
    pub fn image(&self) -> Result<(ImageType, u32)> {
        if let Some(&Argument::Value(ty, run)) = self.arguments.first()
            && let Some(opaque) = ty.opaque()
            && let Opaque::Image(image) | Opaque::Combined(image) = image_type(opaque)
        {
            return Ok((image, run.start));
        }
        Err(wrong_type())
    }
}
