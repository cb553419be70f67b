//! Buffers, tables, arrays and shared memory.
//!
//! An invocation writes only its own words, apart from counters that atomics contend for.

use warpsmith::internals::interface::{ResourceId, Shape};
use warpsmith::internals::ir::syntax::Spelled;
use warpsmith::internals::ir::{AtomicOp, Cache, Op, Scope, Type, Value};
use warpsmith::{ResourceKind, Stage};

use super::generator::{Generator, Kind};

const UNIFORM_BYTES: u32 = 1024;
const TABLE_BYTES: u32 = 64;
const ARRAY_BYTES: [u32; 2] = [16, 64];
/// Each invocation's part of the storage buffer and of shared memory.
pub const OWN_BYTES: u32 = 64;
const MAX_COUNTERS: u32 = 16;
const UNIFORMS: ResourceId = ResourceId::new(0);
const STORAGE: ResourceId = ResourceId::new(1);
const COUNTERS: ResourceId = ResourceId::new(2);

impl Generator<'_, '_> {
    pub fn declare(&mut self, kind: ResourceKind, shape: Option<Shape>) -> ResourceId {
        self.resources.push((kind, shape));
        ResourceId::new(self.resources.len() - 1)
    }

    pub fn resource_lines(&self) -> String {
        let line = |(index, &(kind, shape)): (usize, &(ResourceKind, Option<Shape>))| {
            let size = if index == UNIFORMS.index() { UNIFORM_BYTES } else { 0 };
            let shape = shape.map_or(String::new(), |shape| format!(" shape {}", Spelled(shape)));
            let format = if kind == ResourceKind::Image { " format r32ui" } else { "" };
            let count = 1 + u32::from(self.has_elements(ResourceId::new(index)));
            format!(
                ".resource @{index} {kind} binding {index} count {count} size {size}{shape}{format}\n"
            )
        };
        self.resources.iter().enumerate().map(line).collect()
    }

    pub fn declare_memory(&mut self) {
        match self.features.push_constants {
            true => self.declare(ResourceKind::PushConstants, None),
            false => self.declare(ResourceKind::UniformBuffer, None),
        };
        if self.features.writes_memory {
            self.declare(ResourceKind::StorageBuffer, None);
            self.declare(ResourceKind::StorageBuffer, None);
        }
        for _ in 0..if self.features.arrays { TABLE_BYTES / 4 } else { 0 } {
            let entry = self.choices.below(256) as f32 / 16.0;
            self.shader.data.extend_from_slice(&entry.to_le_bytes()).unwrap();
        }
    }

    pub fn handle(&mut self, resource: ResourceId) -> Value {
        let is_indexed = self.has_elements(resource) && self.choices.one_in(3);
        let element = if is_indexed { self.uniform_bit() } else { self.word(0) };
        self.emit(Op::Resource(resource), &[element])
    }

    fn has_elements(&self, resource: ResourceId) -> bool {
        let kind = self.resources[resource.index()].0;
        self.features.resource_arrays
            && matches!(
                kind,
                ResourceKind::UniformBuffer | ResourceKind::SampledTexture | ResourceKind::Texture
            )
    }

    /// An index of a resource must be the same in all lanes.
    fn uniform_bit(&mut self) -> Value {
        let zero = self.word(0);
        let handle = self.emit(Op::Resource(UNIFORMS), &[zero]);
        let word = self.read(handle, zero, 0, Cache::Constant, Type::B32);
        self.with(Op::And, word, 1)
    }

    pub fn read(&mut self, handle: Value, at: Value, offset: u32, cache: Cache, ty: Type) -> Value {
        self.builder.emit_typed(Op::Load { offset, cache }, ty, &[handle, at]).unwrap()
    }

    /// An aligned offset below a power of two.
    fn offset(&mut self, bytes: u32, ty: Type, depth: usize) -> Value {
        let size = ty.bits() / 8;
        let index = self.bounded(bytes / size - 1, depth);
        self.with(Op::IMul, index, size)
    }

    /// Each kind has its own part of the buffer, so that its words are given fitting values.
    fn uniform_part(kind: Kind) -> u32 {
        128 * kind as u32
    }

    pub fn load_constant(&mut self, kind: Kind) -> Value {
        let (handle, size) = (self.handle(UNIFORMS), kind.ty().bits() / 8);
        let at = size * self.choices.below(16) as u32;
        let zero = self.word(0);
        self.read(handle, zero, Self::uniform_part(kind) + at, Cache::Constant, kind.ty())
    }

    fn array(&mut self, id: usize) -> Value {
        self.emit(Op::array(id as u32, ARRAY_BYTES[id]), &[])
    }

    pub fn fill_arrays(&mut self) {
        for (id, &bytes) in
            ARRAY_BYTES.iter().enumerate().take(if self.features.arrays { 2 } else { 0 })
        {
            for offset in (0..bytes).step_by(4) {
                let args = [self.array(id), self.word(0), self.expression(Kind::Int, 0)];
                self.emit(Op::Store { offset, cache: Cache::Cached }, &args);
            }
        }
    }

    pub fn load(&mut self, kind: Kind, depth: usize) -> Value {
        let ty = kind.ty();
        match self.choices.below(5) {
            1 | 2 if self.features.arrays => {
                let id = self.choices.below(2);
                let (array, at) = (self.array(id), self.offset(ARRAY_BYTES[id], ty, depth));
                self.read(array, at, 0, Cache::Cached, ty)
            }
            3 if self.features.arrays => {
                let table = self.emit(Op::table(0, TABLE_BYTES), &[]);
                let at = self.offset(TABLE_BYTES, ty, depth);
                self.read(table, at, 0, Cache::Constant, ty)
            }
            4 if self.features.writes_memory && kind == Kind::Int && self.choices.one_in(4) => {
                let handle = self.handle(STORAGE);
                self.emit(Op::BufferSize, &[handle])
            }
            4 if self.features.writes_memory => {
                let ([handle, at], cache) = (self.own_address(ty, depth), self.cache());
                self.read(handle, at, 0, cache, ty)
            }
            _ => {
                let (handle, at) = (self.handle(UNIFORMS), self.offset(128, ty, depth));
                self.read(handle, at, Self::uniform_part(kind), Cache::Constant, ty)
            }
        }
    }

    fn stored_value(&mut self) -> Value {
        let kind = Some(self.kind()).filter(|&kind| kind != Kind::Bool).unwrap_or(Kind::Int);
        let value = self.expression(kind, 2);
        self.settled(kind, value)
    }

    pub fn store_element(&mut self) {
        let (id, value) = (self.choices.below(2), self.stored_value());
        let address = [self.array(id), self.offset(ARRAY_BYTES[id], self.builder.ty(value), 1)];
        self.overwrite(address, value, Cache::Cached);
    }

    /// May keep the old word for later, which tempts a scheduler to load it after the store.
    fn overwrite(&mut self, [handle, at]: [Value; 2], value: Value, cache: Cache) {
        let old = self.choices.one_in(2).then(|| self.read(handle, at, 0, cache, Type::B32));
        self.emit(Op::Store { offset: 0, cache }, &[handle, at, value]);
        if let Some(old) = old {
            self.assign(Kind::Int, old);
        }
    }

    pub fn cache(&mut self) -> Cache {
        self.choices.pick(&[
            Cache::Cached,
            Cache::Cached,
            Cache::Coherent,
            Cache::Volatile,
            Cache::Streaming,
        ])
    }

    fn own_start(&mut self) -> Value {
        let invocation = self.invocation();
        self.with(Op::IMul, invocation, OWN_BYTES)
    }

    pub fn own_address(&mut self, ty: Type, depth: usize) -> [Value; 2] {
        let terms = [self.own_start(), self.offset(OWN_BYTES / 2, ty, depth)];
        [self.handle(STORAGE), self.emit(Op::IAdd, &terms)]
    }

    /// The second half of an invocation's part is for results.
    pub fn store_result(&mut self, index: u32, word: Value) {
        let args = [self.handle(STORAGE), self.own_start(), word];
        self.emit(Op::Store { offset: OWN_BYTES / 2 + 4 * index, cache: Cache::Cached }, &args);
    }

    pub fn write_memory(&mut self) {
        match self.choices.below(8) {
            1 | 2 => self.own_atomic(),
            3 if self.counters < MAX_COUNTERS => self.count(),
            4 | 5 if self.shader.stage == Stage::Compute && self.depth == 0 => self.pass_round(),
            6 if self.features.textures => self.write_image(),
            0 if self.choices.one_in(2) => self.copy_vector(),
            0 | 4..=6 if self.features.narrow => self.store_narrow(),
            7 => _ = self.builder.emit(Op::Fence(self.choices.pick(Scope::ALL)), &[]).unwrap(),
            _ => {
                let value = self.stored_value();
                let (address, cache) = (self.own_address(self.builder.ty(value), 1), self.cache());
                self.overwrite(address, value, cache);
            }
        }
    }

    /// Neighbouring words, which a back end may merge into one access.
    fn copy_vector(&mut self) {
        let [handle, at] = [self.handle(STORAGE), self.own_start()];
        let [from, to] = [0; 2].map(|_| 4 * self.choices.below(5) as u32);
        let words =
            [0, 4, 8, 12].map(|step| self.read(handle, at, from + step, Cache::Cached, Type::B32));
        for (step, word) in [0, 4, 8, 12].into_iter().zip(words) {
            self.emit(Op::Store { offset: to + step, cache: Cache::Cached }, &[handle, at, word]);
        }
    }

    /// Keeps an atomic's result, unless a helper would leave it undefined.
    pub fn keep_atomic(&mut self, kind: Kind, old: Value) {
        if self.shader.stage != Stage::Fragment && self.choices.one_in(2) {
            self.assign(kind, old);
        }
    }

    fn own_atomic(&mut self) {
        let is_wide =
            self.features.subgroups && self.kinds.contains(&Kind::Long) && self.choices.one_in(2);
        let kind = if is_wide { Kind::Long } else { Kind::Int };
        let is_narrow_only =
            |op: &AtomicOp| is_wide && matches!(op, AtomicOp::Increment | AtomicOp::Decrement);
        let op = Some(self.choices.pick(AtomicOp::ALL))
            .filter(|op| !is_narrow_only(op))
            .unwrap_or(AtomicOp::Add);
        let mut args = self.own_address(kind.ty(), 1).to_vec();
        for _ in 0..1 + usize::from(op == AtomicOp::CompareExchange) {
            args.push(self.expression(kind, 1));
        }
        let old = self.emit(Op::Atomic { offset: 0, op }, &args);
        self.keep_atomic(kind, old);
    }

    fn count(&mut self) {
        use AtomicOp::{Add, And, Or, SMax, UMin, Xor};
        let op = self.choices.pick(&[Add, And, Or, Xor, SMax, UMin]);
        let args = [self.handle(COUNTERS), self.word(0), self.expression(Kind::Int, 1)];
        self.emit(Op::Atomic { offset: 4 * self.counters, op }, &args);
        self.counters += 1;
    }

    /// Each invocation gives a word to another through shared memory.
    fn pass_round(&mut self) {
        let count: u32 = self.shader.modes.workgroup_size.iter().product();
        self.shader.modes.shared_bytes = 4 * count;
        let (shared, index) = (self.emit(Op::Shared, &[]), self.local_index());
        let own = self.with(Op::Shl, index, 2);
        let given = self.expression(Kind::Int, 1);
        self.emit(Op::Store { offset: 0, cache: Cache::Cached }, &[shared, own, given]);
        if self.choices.one_in(2) {
            let op = self.choices.pick(&AtomicOp::ALL[..=AtomicOp::Exchange as usize]);
            let operand = self.expression(Kind::Int, 1);
            let old = self.emit(Op::Atomic { offset: 0, op }, &[shared, own, operand]);
            self.keep_atomic(Kind::Int, old);
        }
        self.emit(Op::Barrier, &[]);
        let negated = self.emit(Op::INeg, &[own]);
        let mirrored = self.with(Op::IAdd, negated, 4 * (count - 1));
        let taken = self.read(shared, mirrored, 0, Cache::Cached, Type::B32);
        self.assign(Kind::Int, taken);
        self.emit(Op::Barrier, &[]);
    }
}
