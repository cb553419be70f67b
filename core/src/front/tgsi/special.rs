//! The opcodes that mix channels or lanes, or act on the invocation.

use super::Translator;
use super::products::product;
use super::syntax::{File, Instruction, Operand};
use crate::error::{Result, malformed, unsupported};
use crate::front::shared::masks::{is_set, mask};
use crate::front::shared::math::packing::{self, Field};
use crate::front::shared::math::{basic, lanes};
use crate::front::shared::operands::Kind::{Double, Float, Integer};
use crate::front::shared::system::{self, Sampling};
use crate::interface::SystemValue;
use crate::ir::Comparison::{Eq, Gt, Lt};
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::{Axis, Builder, Built, Detail, Op, Rounding, Scope, Value, Vote};

/// The flags of `MEMBAR`.
const SHARED_MEMORY: u64 = 1 << 3;
const WORKGROUP_ONLY: u64 = 1 << 4;

/// A channel of one of the vector opcodes of the first programmable GPUs.
fn legacy(
    b: &mut Builder,
    opcode: &str,
    channel: usize,
    [x, y]: [&[Value]; 2],
    zero_wins: bool,
) -> Built {
    const MOST_SHININESS: f32 = 128.0;
    let floor = Op::FRound(Rounding::Down);
    match (opcode, channel) {
        ("DST", 1) if zero_wins => product(b, x[1], y[1]),
        ("DST", 1) => b.fmul(x[1], y[1]),
        ("DST", 2) => Ok(x[2]),
        ("DST", 3) => Ok(y[3]),
        ("LIT", 1) => b.with_float(Op::FMax, x[0], 0.0),
        ("LIT", 2) => {
            let (least, most, zero) =
                (b.f32(-MOST_SHININESS)?, b.f32(MOST_SHININESS)?, b.f32(0.0)?);
            let (base, shininess) = (b.fmax(x[1], zero)?, basic::clamp(b, x[3], least, most)?);
            let (power, lit) = (basic::pow(b, base, shininess)?, b.fcmp(Gt, x[0], zero)?);
            b.select(lit, power, zero)
        }
        ("EXP", 0) => b.emit(floor, &x[..1]).and_then(|whole| b.emit(Op::FExp2, &[whole])),
        ("EXP", 1) => basic::fract(b, x[0]),
        ("EXP", 2) => b.emit(Op::FExp2, &x[..1]),
        ("LOG", 0..3) => {
            let magnitude = b.fabs(x[0])?;
            let logarithm = b.emit(Op::FLog2, &[magnitude])?;
            let whole = b.emit(floor, &[logarithm])?;
            let power = b.emit(Op::FExp2, &[whole])?;
            let significand = match zero_wins {
                true => b.emit(Op::FRcp, &[power]).and_then(|it| product(b, magnitude, it))?,
                false => b.fdiv(magnitude, power)?,
            };
            Ok([whole, significand, logarithm][channel])
        }
        _ => b.f32(1.0),
    }
}

fn packed_field(suffix: &str) -> Option<Field> {
    Some(match suffix {
        "2H" => Field::Half,
        "2US" => Field::Normalized(Unsigned, 16),
        "4B" => Field::Normalized(Signed, 8),
        "4UB" => Field::Normalized(Unsigned, 8),
        _ => return None,
    })
}

impl Translator<'_, '_, '_> {
    pub fn special(&mut self, instruction: &Instruction) -> Result<bool> {
        let opcode = instruction.opcode;
        match opcode {
            "DP2" | "DP3" | "DP4" => {
                let ([destination, x, y], count) =
                    (instruction.operands()?, usize::from(opcode.as_bytes()[2] - b'0'));
                let (x, y) =
                    (self.read_vector(x, count, Float)?, self.read_vector(y, count, Float)?);
                let product = basic::dot(&mut self.builder, &x, &y)?;
                self.write_all(instruction, destination, product)
            }
            "DST" | "LIT" | "EXP" | "LOG" => self.legacy_vector(instruction),
            "FBFETCH" => self.fetch_framebuffer(instruction),
            "DFRACEXP" => self.split_double(instruction),
            "DDX" | "DDY" | "DDX_FINE" | "DDY_FINE" => {
                let axis = if opcode.starts_with("DDX") { Axis::X } else { Axis::Y };
                let detail =
                    if opcode.ends_with("FINE") { Detail::Fine } else { self.request.derivative };
                let [destination, source] = instruction.operands()?;
                self.write_each(instruction, destination, |this, channel| {
                    let value = this.read(source, channel, Float)?;
                    this.emit(Op::Derivative(axis, detail), &[value])
                })
            }
            "INTERP_CENTROID" | "INTERP_SAMPLE" | "INTERP_OFFSET" => {
                self.interpolate_at(instruction)
            }
            "KILL" | "KILL_IF" | "DEMOTE" => self.discard(instruction),
            "EMIT" | "ENDPRIM" => {
                let [stream] = instruction.operands()?;
                let stream = system::stream(self.literal(stream)?)?;
                if opcode == "EMIT" {
                    self.store_held_outputs()?;
                }
                self.emit(
                    if opcode == "EMIT" { Op::Emit(stream) } else { Op::EndPrimitive(stream) },
                    &[],
                )
                .map(drop)
            }
            "BARRIER" => self.emit(Op::Barrier, &[]).map(drop),
            "MEMBAR" => {
                let [flags] = instruction.operands()?;
                let flags = u64::from(self.literal(flags)?);
                let local = flags & WORKGROUP_ONLY != 0 || flags == SHARED_MEMORY;
                self.emit(Op::Fence(if local { Scope::Workgroup } else { Scope::Device }), &[])
                    .map(drop)
            }
            "CLOCK" | "READ_HELPER" => {
                let [destination] = instruction.operands()?;
                let value = match opcode {
                    "CLOCK" => self.emit(Op::System(SystemValue::Clock), &[])?,
                    _ => self.system_mask(SystemValue::Helper)?,
                };
                self.write_all(instruction, destination, value)
            }
            "VOTE_ANY" | "VOTE_ALL" | "VOTE_EQ" | "BALLOT" => self.vote(instruction),
            "READ_FIRST" | "READ_INVOC" => self.read_lane(instruction),
            _ => return self.pack_or_unpack(instruction),
        }
        .map(|()| true)
    }

    pub fn literal(&mut self, source: &Operand) -> Result<u32> {
        let value = self.read(source, 0, Integer)?;
        let bits = self.builder.body().constant(value).filter(|_| source.file == File::Immediate);
        bits.map(|bits| bits as u32)
            .ok_or(unsupported!("an operand here that is not an immediate").at(source.place))
    }

    fn legacy_vector(&mut self, instruction: &Instruction) -> Result<()> {
        let [destination, x, y] = match instruction.opcode {
            "DST" => instruction.operands::<3>()?.each_ref(),
            _ => instruction.operands().map(|[destination, x]| [destination, x, x])?,
        };
        let (x, y) = (self.read_vector(x, 4, Float)?, self.read_vector(y, 4, Float)?);
        self.write_each(instruction, destination, |this, channel| {
            let zero_wins = this.properties.zero_wins;
            Ok(legacy(&mut this.builder, instruction.opcode, channel, [&x, &y], zero_wins)?)
        })
    }

    fn split_double(&mut self, instruction: &Instruction) -> Result<()> {
        let [significands, exponents, source] = instruction.operands()?;
        let value = self.read(source, 0, Double)?;
        let [significand, exponent] = basic::frexp(&mut self.builder, value)?;
        self.write_all(instruction, significands, significand)?;
        self.write_all(instruction, exponents, exponent)
    }

    fn pack_or_unpack(&mut self, instruction: &Instruction) -> Result<bool> {
        let Some((prefix @ ("PK" | "UP"), suffix)) = instruction.opcode.split_at_checked(2) else {
            return Ok(false);
        };
        let Some(field) = packed_field(suffix) else { return Ok(false) };
        let [destination, source] = instruction.operands()?;
        if prefix == "PK" {
            let vector = self.read_vector(source, field.per_word(), Float)?;
            let word = packing::pack(&mut self.builder, field, &vector)?;
            self.write_all(instruction, destination, word)?;
        } else {
            let word = self.read(source, 0, Integer)?;
            self.write_each(instruction, destination, |this, channel| {
                Ok(packing::unpack(&mut this.builder, field, word, channel % field.per_word())?)
            })?;
        }
        Ok(true)
    }

    fn interpolate_at(&mut self, instruction: &Instruction) -> Result<()> {
        let (destination, input, sampling) = if instruction.opcode == "INTERP_CENTROID" {
            instruction
                .operands()
                .map(|[destination, input]| (destination, input, Sampling::Centroid))?
        } else {
            let [destination, input, place] = instruction.operands()?;
            let sampling = if instruction.opcode == "INTERP_OFFSET" {
                Sampling::Offset([self.read(place, 0, Float)?, self.read(place, 1, Float)?])
            } else {
                let sample = self.read(place, 0, Integer)?;
                Sampling::at_sample(&mut self.builder, sample)?
            };
            (destination, input, sampling)
        };
        if input.file != File::Input || input.negate || input.absolute {
            return Err(malformed!("only a plain input can be interpolated").at(input.place));
        }
        self.write_each(instruction, destination, |this, position| {
            this.read_varying(input, input.swizzle[position].into(), Some(sampling))
        })
    }

    /// A discarded fragment runs on, which keeps derivatives defined, unless it could loop for ever.
    fn discard(&mut self, instruction: &Instruction) -> Result<()> {
        let mut condition = self.builder.bool(instruction.opcode != "KILL_IF")?;
        if instruction.opcode == "KILL_IF" {
            let [source] = instruction.operands()?;
            for value in self.read_vector(source, 4, Float)? {
                let negative = basic::compare(&mut self.builder, Lt, value, 0.0)?;
                condition = self.builder.or(condition, negative)?;
            }
        }
        if instruction.opcode == "DEMOTE" || !self.flow.is_in_loop() {
            return self.emit(Op::Demote, &[condition]).map(drop);
        }
        self.builder.begin_if(condition)?;
        let always = self.builder.bool(true)?;
        self.emit(Op::Demote, &[always])?;
        self.builder.halt()?;
        self.builder.end()
    }

    fn vote(&mut self, instruction: &Instruction) -> Result<()> {
        let [destination, source] = instruction.operands()?;
        let (word, b) = (self.read(source, 0, Integer)?, &mut self.builder);
        let condition = is_set(b, word)?;
        let outcome = match instruction.opcode {
            "BALLOT" => {
                let lanes = b.emit(Op::Ballot, &[condition])?;
                return self.write_all(instruction, destination, lanes);
            }
            "VOTE_ANY" => b.emit(Op::Vote(Vote::Any), &[condition])?,
            "VOTE_ALL" => b.emit(Op::Vote(Vote::All), &[condition])?,
            _ => {
                let clear = b.with_integer(Op::ICmp(Eq, Unsigned), word, 0)?;
                let (all, none) = (
                    b.emit(Op::Vote(Vote::All), &[condition])?,
                    b.emit(Op::Vote(Vote::All), &[clear])?,
                );
                b.or(all, none)?
            }
        };
        let outcome = mask(b, outcome)?;
        self.write_all(instruction, destination, outcome)
    }

    fn read_lane(&mut self, instruction: &Instruction) -> Result<()> {
        let (destination, source, lane) = if instruction.opcode == "READ_FIRST" {
            let [destination, source] = instruction.operands()?;
            (destination, source, lanes::first_active_lane(&mut self.builder)?)
        } else {
            let [destination, source, lane] = instruction.operands()?;
            (destination, source, self.read(lane, 0, Integer)?)
        };
        self.write_each(instruction, destination, |this, channel| {
            let value = this.read(source, channel, Integer)?;
            this.emit(Op::Shuffle, &[value, lane])
        })
    }
}
