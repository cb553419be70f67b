//! The state of one program while it is made.
//!
//! Programs avoid what is undefined, since a run that meets it compares nothing.

use warpsmith::internals::chip::Isa;
use warpsmith::internals::interface::FloatControl;
use warpsmith::internals::interface::Shape;
use warpsmith::internals::ir::{
    Builder, Denormals, Folding, Label, Op, Shader, Type, Value, Variable,
};
use warpsmith::internals::storage::Storage;
use warpsmith::{ResourceKind, Stage, Target};

use super::{AMPLE_BYTES, Choices};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Int,
    Float,
    Bool,
    Long,
    Double,
}

impl Kind {
    pub fn ty(self) -> Type {
        match self {
            Self::Int | Self::Float => Type::B32,
            Self::Bool => Type::Bool,
            Self::Long | Self::Double => Type::B64,
        }
    }
}

/// Each program uses only some features, so that the rest are not crowded out.
#[derive(Clone, Copy)]
pub struct Features {
    pub approximations: bool,
    /// Narrow integers, and the roundings that GLSL does not use.
    pub odd_conversions: bool,
    /// Arithmetic, loads and stores of 8 and 16 bits.
    pub narrow: bool,
    pub subgroups: bool,
    pub textures: bool,
    pub arrays: bool,
    pub resource_arrays: bool,
    pub writes_memory: bool,
    pub push_constants: bool,
    pub separate_samplers: bool,
    /// How many vertex streams a geometry shader emits to.
    pub streams: usize,
}

pub struct Generator<'c, 's> {
    pub choices: Choices<'c>,
    pub shader: Shader<'s>,
    pub builder: Builder<'s>,
    pub features: Features,
    pub resources: Vec<(ResourceKind, Option<Shape>)>,
    pub kinds: Vec<Kind>,
    pub variables: Vec<(Kind, Variable)>,
    /// Recent results that dominate the current place.
    pub recent: Vec<(Kind, Value)>,
    pub labels: Vec<Label>,
    pub depth: usize,
    pub loops: usize,
    /// Whether some lanes may have ended.
    pub has_halted: bool,
    pub statements_left: usize,
    /// How many words atomics have taken to contend for.
    pub counters: u32,
}

pub fn generate(mut choices: Choices<'_>, target: Target, is_exact: bool) -> String {
    let mut memory = Vec::<u8>::with_capacity(AMPLE_BYTES);
    let arena = Storage::new(memory.spare_capacity_mut()).unwrap().arena();
    let is_nvidia = target.isa().is_nvidia();
    let has_compute = is_nvidia || target.isa() >= Isa::Evergreen;
    let stages = [
        Stage::Vertex,
        Stage::Fragment,
        Stage::Fragment,
        Stage::Geometry,
        Stage::Compute,
        Stage::Compute,
        Stage::TessControl,
        Stage::TessEvaluation,
    ];
    let stage = choices.pick(&stages[..if has_compute { 8 } else { 4 }]);
    let features = Features {
        approximations: !is_exact,
        odd_conversions: choices.one_in(8),
        subgroups: is_nvidia && choices.one_in(4),
        textures: !is_exact && choices.one_in(2),
        resource_arrays: has_compute && choices.one_in(6),
        arrays: choices.one_in(2),
        push_constants: choices.one_in(6),
        separate_samplers: choices.one_in(4),
        narrow: choices.one_in(6),
        streams: if has_compute && choices.one_in(4) { 3 } else { 1 },
        writes_memory: stage == Stage::Compute
            || (stage == Stage::Fragment && has_compute || stage == Stage::Vertex && is_nvidia)
                && choices.one_in(3),
    };
    let mut kinds = vec![Kind::Int, Kind::Int, Kind::Float, Kind::Float, Kind::Bool];
    kinds.extend([Kind::Long, Kind::Double].into_iter().filter(|_| choices.one_in(4)));
    let mut generator = Generator {
        statements_left: choices.pick(&[3, 8, 20, 20, 40, 100]),
        choices,
        shader: Shader::new(arena, stage, Denormals::Keep),
        builder: Builder::new(arena, Folding::Off, Denormals::Keep, 1024),
        features,
        resources: Vec::new(),
        kinds,
        variables: Vec::new(),
        recent: Vec::new(),
        labels: Vec::new(),
        depth: 0,
        loops: 0,
        has_halted: false,
        counters: 0,
    };
    generator.program();
    generator.choose_float_controls(target, is_exact);
    let resources = generator.resource_lines();
    let Generator { builder, mut shader, .. } = generator;
    builder.finish(&mut shader.body).unwrap();
    shader.to_string().replacen("\n\n", &format!("\n{resources}\n"), 1)
}

impl Generator<'_, '_> {
    fn program(&mut self) {
        self.declare_modes();
        self.declare_memory();
        let extra = self.choices.pick(&[0, 3, 10, 30, 90]);
        for index in 0..self.kinds.len() + extra {
            let kind = self.kinds[index % self.kinds.len()];
            let (variable, value) = (self.builder.variable(kind.ty()).unwrap(), self.source(kind));
            self.builder.write(variable, value).unwrap();
            self.variables.push((kind, variable));
        }
        self.fill_arrays();
        while self.statements_left > 0 {
            self.statement();
        }
        self.write_results();
    }

    /// Nothing is folded here, so they can come last.
    fn choose_float_controls(&mut self, target: Target, is_exact: bool) {
        use FloatControl::{FlushDenormals64, Truncate64};
        let has_state = matches!(target.isa(), Isa::Evergreen | Isa::Cayman);
        if !(has_state || target.isa().is_nvidia()) || !self.choices.one_in(6) {
            return;
        }
        for &control in FloatControl::ALL {
            // TeraScale's quotients and roots of doubles are then only near the nearest.
            let is_off = control == FlushDenormals64 && !has_state
                || control == Truncate64 && has_state && is_exact;
            if self.choices.one_in(2) && !is_off {
                self.shader.set_controls(self.shader.modes.float_controls.with(control));
            }
        }
    }

    pub fn emit(&mut self, op: Op, args: &[Value]) -> Value {
        self.builder.emit(op, args).unwrap()
    }

    pub fn word(&mut self, bits: u32) -> Value {
        self.builder.u32(bits).unwrap()
    }

    pub fn with(&mut self, op: Op, value: Value, constant: u32) -> Value {
        self.builder.with_integer(op, value, constant.into()).unwrap()
    }

    pub fn kind(&mut self) -> Kind {
        self.choices.pick(&self.kinds)
    }

    pub fn variable(&mut self, kind: Kind) -> Option<Variable> {
        let fitting: Vec<_> = self.variables.iter().filter(|entry| entry.0 == kind).collect();
        (!fitting.is_empty()).then(|| self.choices.pick(&fitting).1)
    }

    /// An integer is often added to what was there, or most results would be overwritten unseen.
    pub fn assign(&mut self, kind: Kind, mut value: Value) {
        if let Some(variable) = self.variable(kind) {
            if matches!(kind, Kind::Int | Kind::Long) && self.choices.one_in(2) {
                let old = self.builder.read(variable).unwrap();
                value = self.emit(Op::IAdd, &[old, value]);
            }
            self.builder.write(variable, value).unwrap();
        }
    }

    /// A value whose bits are all defined: a NaN's are not.
    pub fn settled(&mut self, kind: Kind, value: Value) -> Value {
        match kind {
            Kind::Float | Kind::Double => self.builder.with_float(Op::FMin, value, 1e37).unwrap(),
            _ => value,
        }
    }

    /// Any value as one defined word.
    pub fn as_word(&mut self, kind: Kind, value: Value) -> Value {
        let value = self.settled(kind, value);
        match kind.ty() {
            Type::Bool => self.builder.bool_to_word(value).unwrap(),
            Type::B64 => {
                let [low, high] = [Op::Low, Op::High].map(|half| self.emit(half, &[value]));
                let scaled = self.with(Op::IMul, high, 3);
                self.emit(Op::IAdd, &[low, scaled])
            }
            _ => value,
        }
    }
}
