//! What differs between stages: modes, inputs and results.

use warpsmith::Stage;
use warpsmith::internals::interface::{
    Attribute, Domain, Interpolation, Primitive, Spacing, SystemValue, Winding,
};
use warpsmith::internals::ir::{Axis, Comparison, Detail, Location, Number, Op, Sign, Value};

use super::generator::{Generator, Kind};

const RESULT_WORDS: u32 = 8;
const INPUT_VERTICES: u32 = 3;
const PATCH_VECTORS: [Attribute; 3] =
    [Attribute::TESS_OUTER, Attribute::TESS_INNER, Attribute::PATCH];

fn generic(word: u32) -> Attribute {
    Attribute::GENERIC.offset(word).unwrap()
}

impl Generator<'_, '_> {
    pub fn declare_modes(&mut self) {
        let modes = &mut self.shader.modes;
        modes.clip_distances =
            u32::from(!matches!(self.shader.stage, Stage::Fragment | Stage::Compute));
        match self.shader.stage {
            Stage::Compute => {
                modes.workgroup_size = self.choices.pick(&[[8, 1, 1], [5, 3, 2], [35, 2, 1]])
            }
            Stage::TessControl => {
                modes.output_vertices = self.choices.pick(&[3, 4, 16, 32]);
                modes.domain = Domain::ALL.get(self.choices.below(6)).copied();
            }
            Stage::TessEvaluation => {
                (modes.domain, modes.spacing) = (Some(Domain::Triangles), Some(Spacing::Equal));
                modes.winding = Some(Winding::Clockwise);
            }
            Stage::Geometry => {
                modes.input_primitive = Some(Primitive::Triangles);
                // Only points can go to several streams.
                modes.output_primitive = Some(if self.features.streams > 1 {
                    Primitive::Points
                } else {
                    Primitive::Lines
                });
                modes.output_vertices = self.choices.pick(&[12, 12, 12, 12, 12, 2, 1, 0]);
                modes.invocations = self.choices.pick(&[1, 1, 3]);
            }
            _ => {}
        }
    }

    fn system(&mut self, value: SystemValue) -> Value {
        self.emit(Op::System(value), &[])
    }

    /// `terms` are digits, the most significant first, each with its base.
    fn linear_index(&mut self, terms: &[(Value, u32)]) -> Value {
        let zero = self.word(0);
        terms.iter().fold(zero, |sum, &(digit, base)| {
            let scaled = self.with(Op::IMul, sum, base);
            self.emit(Op::IAdd, &[scaled, digit])
        })
    }

    pub fn local_index(&mut self) -> Value {
        use SystemValue::{LocalIdX, LocalIdY, LocalIdZ};
        let [width, height, depth] = self.shader.modes.workgroup_size;
        let terms = [(LocalIdZ, depth), (LocalIdY, height), (LocalIdX, width)]
            .map(|(id, base)| (self.system(id), base));
        self.linear_index(&terms)
    }

    /// A small number. In the stages that write memory, no other invocation has it.
    pub fn invocation(&mut self) -> Value {
        use SystemValue::{InvocationId, VertexIndex, WorkgroupIdX, WorkgroupIdY, WorkgroupIdZ};
        match self.shader.stage {
            Stage::Vertex => self.system(VertexIndex),
            Stage::Fragment => {
                let terms = [1, 0].map(|axis| {
                    let attribute = Attribute::POSITION.offset(axis).unwrap();
                    let at = self.emit(
                        Op::Interpolate {
                            attribute,
                            mode: Interpolation::Linear,
                            at: Location::Center,
                        },
                        &[],
                    );
                    (self.builder.convert(Number::F32, Number::U32, at).unwrap(), 16)
                });
                self.linear_index(&terms)
            }
            Stage::Compute => {
                let [x, y, z] =
                    [WorkgroupIdX, WorkgroupIdY, WorkgroupIdZ].map(|id| (self.system(id), 2));
                let local = (self.local_index(), self.shader.modes.workgroup_size.iter().product());
                self.linear_index(&[z, y, x, local])
            }
            Stage::TessEvaluation => self.system(SystemValue::PrimitiveId),
            _ => self.system(InvocationId),
        }
    }

    /// A word that differs between invocations. Floats are in locations 0 to 2, and integers after.
    pub fn input(&mut self, kind: Kind) -> Value {
        if kind == Kind::Int && self.choices.one_in(8) {
            return self.special_input();
        }
        let word = self.choices.below(12) as u32;
        let attribute = generic(word + if kind == Kind::Float { 0 } else { 12 });
        let vertex = match self.shader.stage {
            Stage::Compute => return self.compute_input(kind),
            Stage::Fragment if kind == Kind::Float && self.features.approximations => {
                let mode =
                    if word < 8 { Interpolation::Perspective } else { Interpolation::Linear };
                let at = if word < 4 { self.choices.pick(Location::ALL) } else { Location::Center };
                self.shader.modes.per_sample |= at == Location::Sample;
                let offsets = [0; 2].map(|_| self.load_constant(Kind::Float));
                let args = if at == Location::Offset { &offsets[..] } else { &[] };
                return self.emit(Op::Interpolate { attribute, mode, at }, args);
            }
            Stage::Fragment if kind == Kind::Int && self.choices.one_in(2) => {
                return self.compute_input(kind);
            }
            Stage::TessEvaluation if self.choices.one_in(4) => {
                let attribute = match kind {
                    Kind::Float => self.choices.pick(&PATCH_VECTORS).offset(word % 2),
                    _ => Attribute::PATCH.offset(4 + word),
                };
                let vertex = self.word(0);
                return self.emit(Op::Input(attribute.unwrap()), &[vertex]);
            }
            Stage::Vertex | Stage::Fragment => self.word(0),
            _ if self.choices.one_in(4) && !self.variables.is_empty() => self.bounded(1, 0),
            _ => self.builder.u32(self.choices.below(INPUT_VERTICES as usize) as u32).unwrap(),
        };
        self.emit(Op::Input(attribute), &[vertex])
    }

    fn special_input(&mut self) -> Value {
        use SystemValue::*;
        let value = self.choices.pick(match self.shader.stage {
            Stage::Vertex => &[VertexIndex, InstanceId, BaseVertex, BaseInstance, DrawIndex][..],
            Stage::TessControl => &[InvocationId, PrimitiveId, PatchVertices],
            Stage::TessEvaluation => &[TessCoordU, TessCoordV, PrimitiveId, PatchVertices],
            Stage::Geometry => &[InvocationId, PrimitiveId],
            Stage::Fragment => &[FrontFacing, FrontFacing, Helper, SampleIndex, SampleMask],
            _ => &[WorkgroupCountX, WorkgroupCountY, WorkgroupCountZ, LocalIdY],
        });
        self.shader.modes.per_sample |= value == SampleIndex;
        let read = self.system(value);
        self.as_word(
            if matches!(value, FrontFacing | Helper) { Kind::Bool } else { Kind::Int },
            read,
        )
    }

    fn compute_input(&mut self, kind: Kind) -> Value {
        let (invocation, factor) = (self.invocation(), self.choices.pick(&[1, 3, 7, 0x9e37_79b9]));
        let terms = [self.with(Op::IMul, invocation, factor), self.load_constant(Kind::Int)];
        let word = self.emit(Op::Xor, &terms);
        if kind == Kind::Int {
            word
        } else {
            self.builder.convert(Number::S32, Number::F32, word).unwrap()
        }
    }

    /// Whether every quad is known to be whole here.
    pub fn has_quads(&self) -> bool {
        self.shader.stage == Stage::Fragment && self.depth + self.loops == 0 && !self.has_halted
    }

    pub fn derivative(&mut self, depth: usize) -> Value {
        let op = Op::Derivative(self.choices.pick(Axis::ALL), self.choices.pick(Detail::ALL));
        self.apply(op, &[Kind::Float], depth)
    }

    fn output(&mut self, attribute: Attribute) {
        let kind = self.kind();
        let value = self.expression(kind, 1);
        let word = self.as_word(kind, value);
        self.emit(Op::Output(attribute), &[word]);
    }

    /// One invocation writes neighbouring values of the patch. It gives the first.
    fn patch_outputs(&mut self) -> Attribute {
        let vector = self.choices.pick(&PATCH_VECTORS);
        let words = if vector == Attribute::TESS_INNER { 2 } else { 4 };
        let attributes =
            (self.choices.below(words)..words).map(|it| vector.offset(it as u32).unwrap());
        let outputs = Vec::from_iter(attributes.map(|it| (it, self.expression(Kind::Int, 1))));
        let (invocation, writer) = (self.invocation(), self.choices.below(3) as u32);
        let writes = self.with(Op::ICmp(Comparison::Eq, Sign::Unsigned), invocation, writer);
        self.builder.begin_if(writes).unwrap();
        for &(attribute, word) in &outputs {
            self.emit(Op::Output(attribute), &[word]);
        }
        self.builder.end().unwrap();
        outputs[0].0
    }

    pub fn stage_statement(&mut self) {
        let special: &[Attribute] = match self.shader.stage {
            Stage::Fragment => &[Attribute::DEPTH, Attribute::SAMPLE_MASK],
            _ => &[Attribute::POSITION, Attribute::POINT_SIZE, Attribute::DISTANCE],
        };
        let spare = match self.choices.one_in(4) {
            true => self.choices.pick(special),
            false => generic(RESULT_WORDS + self.choices.below(6) as u32),
        };
        match self.shader.stage {
            Stage::Compute => self.write_memory(),
            Stage::Fragment if self.choices.one_in(3) => {
                let both = self.apply(Op::And, &[Kind::Bool; 2], 1);
                self.emit(Op::Demote, &[both]);
            }
            Stage::Geometry if self.choices.one_in(4) => _ = self.emit(Op::EndPrimitive(0), &[]),
            Stage::Geometry => {
                self.output(spare);
                let stream = self.choices.below(self.features.streams) as u8;
                self.emit(Op::Emit(stream), &[]);
            }
            Stage::TessControl if self.depth == 0 => {
                let spare = if self.choices.one_in(2) {
                    self.patch_outputs()
                } else {
                    self.output(spare);
                    spare
                };
                self.emit(Op::Barrier, &[]);
                let vertex = if spare.is_per_patch() { self.word(0) } else { self.bounded(1, 1) };
                let read = self.emit(Op::ReadOutput(spare), &[vertex]);
                self.assign(Kind::Int, read);
                self.emit(Op::Barrier, &[]);
            }
            _ => self.output(spare),
        }
    }

    /// Every variable goes into some result, so all of them stay live.
    pub fn write_results(&mut self) {
        let mut results: Vec<Value> = Vec::new();
        for (index, (kind, variable)) in self.variables.clone().into_iter().enumerate() {
            let value = self.builder.read(variable).unwrap();
            let word = self.as_word(kind, value);
            match results.get(index % RESULT_WORDS as usize) {
                Some(&sum) => {
                    results[index % RESULT_WORDS as usize] = self.emit(Op::IAdd, &[sum, word])
                }
                None => results.push(word),
            }
        }
        for (index, word) in (0..).zip(results) {
            match self.shader.stage {
                Stage::Compute => self.store_result(index, word),
                _ => _ = self.emit(Op::Output(generic(index)), &[word]),
            }
        }
        if self.shader.stage == Stage::Geometry {
            self.emit(Op::Emit(0), &[]);
        }
    }
}
