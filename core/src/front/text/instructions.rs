//! Instructions, regions and the names that tie them together.

use super::line::Line;
use crate::error::{Failure, Result, at_most, limit, malformed};
use crate::front::shared::limits::MAX_VARIABLE_BYTES;
use crate::ir::syntax::{Words, parse_op, parse_unsigned};
use crate::ir::{Body, MAX_NESTING, Op, Region, RegionId, RegionKind, Type, Value};
use crate::storage::{Arena, List};

const MAX_OPERANDS: u16 = u16::MAX;
const MAX_SIZE: u32 = 1 << 20;

#[derive(Clone, Copy)]
enum Operand<'t> {
    Named(&'t str, usize),
    Constant(Type, u64),
}

#[derive(Clone, Copy)]
struct Parsed {
    op: Op,
    ty: Option<Type>,
    precise: bool,
    has_name: bool,
    operands: u16,
    place: usize,
}

#[derive(Clone, Copy)]
struct Open<'t> {
    id: RegionId,
    label: Option<&'t str>,
    breaks: u16,
}

/// Values are numbered without the constants, until `write` puts those first.
pub struct Instructions<'t, 'f> {
    parsed: List<'f, Parsed>,
    operands: List<'f, Operand<'t>>,
    names: List<'f, (&'t str, Value)>,
    constants: List<'f, (Type, u64)>,
    regions: List<'f, Region>,
    open: List<'f, Open<'t>>,
    resolved: List<'f, Value>,
}

fn type_suffix(line: &mut Line<'_>) -> Result<Option<Type>> {
    if !line.take_keyword(":") {
        return Ok(None);
    }
    line.take(Type::from_name)
        .map(Some)
        .ok_or_else(|| line.error(malformed!("no type has this name")))
}

fn constant(word: &str, ty: Option<Type>) -> Option<(Type, u64)> {
    if let Ok(truth) = word.parse::<bool>() {
        return ty.is_none().then_some((Type::Bool, truth.into()));
    }
    let ty = Some(ty.unwrap_or(Type::B32))
        .filter(|ty| matches!(ty, Type::B32 | Type::B64) || ty.is_narrow())?;
    let (digits, negative) = word.strip_prefix('-').map_or((word, false), |digits| (digits, true));
    let bits = match parse_unsigned(digits) {
        Some(size) if negative => {
            (size <= ty.sign_bit()).then(|| size.wrapping_neg() & ty.mask())?
        }
        Some(size) => (size <= ty.mask()).then_some(size)?,
        None if !word.contains(['.', 'e']) || ty.is_narrow() => return None,
        None if ty == Type::B64 => word.parse::<f64>().ok().filter(|x| x.is_finite())?.to_bits(),
        None => word.parse::<f32>().ok().filter(|x| x.is_finite())?.to_bits().into(),
    };
    Some((ty, bits))
}

/// An operation's name and fields. It is none that opens, leaves or closes a region.
pub fn operation(line: &mut Line<'_>) -> Result<Op> {
    let (start, name) = (*line, line.word());
    let has_fields = line.take_keyword("(");
    let (before, op) = (line.here(), parse_op(name, line));
    let op = op.map_err(|what| if has_fields { line.error(what) } else { start.error(what) })?;
    let is_closed = if has_fields { line.take_keyword(")") } else { line.here() == before };
    if is_closed { Ok(op) } else { Err(line.error(malformed!("expected `)`"))) }
}

impl<'t, 'f> Instructions<'t, 'f> {
    pub fn new(scratch: Arena<'f>) -> Self {
        Self {
            parsed: List::new(scratch),
            operands: List::new(scratch),
            names: List::new(scratch),
            constants: List::new(scratch),
            regions: List::new(scratch),
            open: List::new(scratch),
            resolved: List::new(scratch),
        }
    }

    fn next_value(&self) -> Value {
        Value::new(self.parsed.len())
    }

    pub fn read(&mut self, line: &mut Line<'t>) -> Result<()> {
        let name = line.name('%');
        let ty = type_suffix(line)?;
        if name.is_some() && !line.take_keyword("=") {
            return Err(line.error(malformed!("expected `=`")));
        }
        let precise = line.take_keyword("precise");
        let op = self.operation(line)?;
        if let Some(name) = name {
            self.names.push((name, self.next_value()))?;
        }
        let mut operands = 0;
        while !line.is_finished() {
            if operands == MAX_OPERANDS {
                return Err(limit!("operands", MAX_OPERANDS as u32).at(line.here()));
            }
            self.operand(line)?;
            operands += 1;
        }
        let (has_name, place) = (name.is_some(), line.start());
        self.parsed.push(Parsed { op, ty, precise, has_name, operands, place })?;
        self.check_limits(op).map_err(|error| error.at(place))
    }

    fn check_limits(&self, latest: Op) -> Result<()> {
        if let Op::Array { bytes, .. } = latest {
            at_most!(bytes.get(), "bytes in one variable", MAX_VARIABLE_BYTES)?;
        }
        let size = self.parsed.len() + self.operands.len();
        at_most!(size as u32, "instructions and operands in a text", MAX_SIZE)
    }

    fn operand(&mut self, line: &mut Line<'t>) -> Result<()> {
        let start = *line;
        if let Some(name) = line.name('%') {
            return Ok(self.operands.push(Operand::Named(name, start.here()))?);
        }
        let (ty, bits) = constant(line.word(), type_suffix(line)?).ok_or_else(|| {
            start.error(malformed!("expected a value's name, or a constant that fits its type"))
        })?;
        self.constants.push((ty, bits))?;
        Ok(self.operands.push(Operand::Constant(ty, bits))?)
    }

    fn operation(&mut self, line: &mut Line<'t>) -> Result<Op> {
        let start = *line;
        match line.word() {
            "if" => self.begin(RegionKind::If, line).map(Op::If),
            "block" => self.begin(RegionKind::Block, line).map(Op::Block),
            "loop" => self.begin(RegionKind::Loop, line).map(Op::Loop),
            "else" => {
                self.begin_else().ok_or_else(|| start.error(malformed!("an else without an if")))
            }
            "end" => self.end(&start),
            "break" => self.break_to(line),
            _ => {
                *line = start;
                operation(line)
            }
        }
    }

    fn begin(&mut self, kind: RegionKind, line: &mut Line<'t>) -> Result<RegionId> {
        if self.open.len() >= MAX_NESTING as usize {
            return Err(limit!("levels of nesting", MAX_NESTING).at(line.start()));
        }
        let (id, head) = (RegionId::new(self.regions.len()), self.next_value());
        let parent = self.open.last().map(|open| open.id);
        self.regions.push(Region { kind, head, middle: head, end: head, parent })?;
        let label = if kind == RegionKind::If { None } else { line.name('$') };
        self.open.push(Open { id, label, breaks: 0 })?;
        Ok(id)
    }

    /// Gives the marker, if the innermost region is an if that has had no else.
    fn begin_else(&mut self) -> Option<Op> {
        let (id, here) = (self.open.last()?.id, self.next_value());
        let region = &mut self.regions[id];
        (region.kind == RegionKind::If && region.middle == region.head).then(|| {
            region.middle = here;
            Op::Else(id)
        })
    }

    fn end(&mut self, start: &Line<'_>) -> Result<Op> {
        if let Some(op) = self.begin_else() {
            let place = start.start();
            self.parsed.push(Parsed {
                op,
                ty: None,
                precise: false,
                has_name: false,
                operands: 0,
                place,
            })?;
        }
        let id =
            self.open.pop().ok_or_else(|| start.error(malformed!("an end without a region")))?.id;
        let (here, region) = (self.next_value(), &mut self.regions[id]);
        region.end = here;
        if region.kind != RegionKind::If {
            region.middle = here;
        }
        Ok(Op::End(id))
    }

    fn break_to(&mut self, line: &mut Line<'t>) -> Result<Op> {
        let (start, label) = (*line, line.name('$'));
        let target = self.open.iter_mut().rev().find(|open| label.is_some() && open.label == label);
        let target = target
            .ok_or_else(|| start.error(malformed!("no open block or loop has this label")))?;
        let edge = target.breaks;
        let too_many = limit!("exits from one construct", MAX_OPERANDS as u32).at(start.here());
        target.breaks = edge.checked_add(1).ok_or(too_many)?;
        Ok(Op::Break { region: target.id, edge })
    }

    /// Where a value of the written body came from.
    pub fn place(&self, value: u32) -> Option<usize> {
        Some(self.parsed.get((value as usize).checked_sub(self.constants.len())?)?.place)
    }

    fn check_complete(&self) -> Result<()> {
        let error = |what: Failure, at: Value| Err(what.at(self.parsed[at].place));
        if let Some(open) = self.open.last() {
            return error(malformed!("a region is never closed"), self.regions[open.id].head);
        }
        match self.names.array_windows().find(|[first, second]| first.0 == second.0) {
            Some([_, second]) => error(malformed!("this name is defined twice"), second.1),
            None => Ok(()),
        }
    }

    pub fn write(&mut self, body: &mut Body<'_>) -> Result<()> {
        self.names.sort_unstable();
        self.check_complete()?;
        self.constants.sort_unstable();
        let mut previous = None;
        self.constants.retain(|&mut constant| previous.replace(constant) != Some(constant));
        let Self { names, constants, resolved, .. } = self;
        let shifted = |value: Value| Value::new(value.index() + constants.len());

        body.expect(constants.len() + self.parsed.len());
        for &(ty, bits) in constants.iter() {
            body.push_constant(ty, bits)?;
        }
        for region in self.regions.iter() {
            let [head, middle, end] = [region.head, region.middle, region.end].map(shifted);
            body.add_region(Region { head, middle, end, ..*region })?;
        }
        let mut operands = self.operands.iter();
        for parsed in self.parsed.iter() {
            resolved.clear();
            for &operand in operands.by_ref().take(parsed.operands.into()) {
                resolved.push(match operand {
                    Operand::Constant(ty, bits) => {
                        Value::new(constants.partition_point(|&other| other < (ty, bits)))
                    }
                    Operand::Named(name, place) => names
                        .binary_search_by_key(&name, |entry| entry.0)
                        .map(|found| shifted(names[found].1))
                        .map_err(|_| malformed!("no value has this name").at(place))?,
                })?;
            }
            let type_of = |index: usize| {
                let earlier = resolved.get(index).filter(|arg| arg.index() < body.len());
                earlier.map_or(Type::B32, |&arg| body.ty(arg))
            };
            let ty = parsed.ty.unwrap_or_else(|| parsed.op.result_type(type_of));
            if parsed.has_name && ty == Type::Void {
                return Err(malformed!("this operation has no result to name").at(parsed.place));
            }
            body.push(parsed.op, ty, parsed.precise, resolved)?;
        }
        Ok(())
    }
}
