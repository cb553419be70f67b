//! What a container says of a program besides its code, as lines of a listing.
//!
//! Each line starts with `//.`, so it is a comment to an assembler that wants only the code.
//! `docs/containers.md` lists them.

use core::fmt::{self, Display, Formatter, Write};
use core::mem::MaybeUninit;

use crate::assemble::code_of;
use crate::chip::{Stage, Target};
use crate::error::{Error, Failure, Place, Result, at_most, malformed, require};
use crate::front::shared::limits::{check_length, check_modes, lines};
use crate::front::text::{Line, read_bytes};
use crate::interface::{Attribute, AttributeSet, CopyShader, Program, SystemValue, Usage};
use crate::ir::print_bytes;
use crate::ir::syntax::{Field, Spelled, parse_mode, print_modes};
use crate::storage::{List, Storage};

const COMMENT: &str = "//";
const MARK: &str = "//.";
const BYTES_PER_LINE: usize = 32;
const MOST_LOCAL_BYTES: u32 = 1 << 19;

type Access<T, F> = for<'a> fn(&'a mut T) -> &'a mut F;

const SETS: [(&str, Access<Usage, AttributeSet>); 7] = [
    ("reads", |it| &mut it.inputs),
    ("perspective", |it| &mut it.perspective_inputs),
    ("linear", |it| &mut it.linear_inputs),
    ("centroid", |it| &mut it.centroid_inputs),
    ("sample", |it| &mut it.sample_inputs),
    ("writes", |it| &mut it.outputs),
    ("reads_back", |it| &mut it.outputs_read),
];

const USES: [(&str, Access<Usage, bool>); 5] = [
    ("discard", |it| &mut it.discards),
    ("barrier", |it| &mut it.barriers),
    ("memory", |it| &mut it.units.memory),
    ("global_stores", |it| &mut it.units.global_stores),
    ("doubles", |it| &mut it.units.doubles),
];

impl Program<'_> {
    /// The lines that go before its code in a listing, so that [`assemble_programs`] can make a container's
    /// program of that again. They do not hold the reflection.
    pub fn description(&self) -> impl Display {
        fmt::from_fn(|f| {
            write!(Commented { f, starts_line: true }, "{}", fmt::from_fn(|f| self.describe(f)))
        })
    }

    fn describe(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, ".program {}", self.stage)?;
        print_needs([self.registers, self.stack_entries, self.local_bytes], f)?;
        print_lines(".data", self.data, f)?;
        // That structure says all the rest, and a container is written from it alone.
        #[cfg(feature = "gsh")]
        if !self.gx2_structure.is_empty() {
            return print_lines(".gx2", self.gx2_structure, f);
        }
        print_modes(&self.modes, f)?;
        let mut usage = self.usage;
        for (name, set) in SETS {
            print_list(name, set(&mut usage).iter().map(Spelled), f)?;
        }
        print_list("system", SystemValue::ALL.iter().filter(|&&it| usage.reads(it)), f)?;
        print_list(
            "uses",
            USES.iter().filter(|(_, flag)| *flag(&mut usage)).map(|(name, _)| name),
            f,
        )
    }
}

impl CopyShader<'_> {
    /// The same lines for a copy shader, whose code follows its geometry shader's.
    pub fn description(&self) -> impl Display {
        let needs = fmt::from_fn(|f| print_needs([self.registers, self.stack_entries, 0], f));
        fmt::from_fn(move |f| write!(Commented { f, starts_line: true }, ".copy_shader\n{needs}"))
    }
}

/// Puts each line in a comment.
struct Commented<'a, 'f> {
    f: &'a mut Formatter<'f>,
    starts_line: bool,
}

impl Write for Commented<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.split_inclusive('\n').try_for_each(|piece| {
            let starts_line = core::mem::replace(&mut self.starts_line, piece.ends_with('\n'));
            write!(self.f, "{}{piece}", if starts_line { COMMENT } else { "" })
        })
    }
}

fn print_needs(numbers: [u32; 3], f: &mut Formatter<'_>) -> fmt::Result {
    let needs = ["registers", "stack_entries", "local_bytes"].into_iter().zip(numbers);
    needs
        .filter(|&(_, number)| number > 0)
        .try_for_each(|(name, number)| writeln!(f, ".{name} {number}"))
}

fn print_lines(name: &str, bytes: &[u8], f: &mut Formatter<'_>) -> fmt::Result {
    bytes
        .chunks(BYTES_PER_LINE)
        .try_for_each(|line| f.write_str(name).and_then(|()| print_bytes(line, f)))
}

fn print_list(
    name: &str,
    mut items: impl Iterator<Item = impl Display>,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    let Some(first) = items.next() else { return Ok(()) };
    write!(f, ".{name} {first}")?;
    items.try_for_each(|item| write!(f, " {item}"))?;
    writeln!(f)
}

/// Assembles each program of a listing, with what its [description](Program::description) says. The results
/// are for a container's writer. `pad` is as in [`assemble`](crate::assemble()).
///
/// # Errors
/// A fault in the listing comes with its line and column.
pub fn assemble_programs<'s>(
    listing: &str,
    target: Target,
    pad: bool,
    buffer: &'s mut [MaybeUninit<u8>],
) -> Result<&'s [Program<'s>], Error> {
    let listing = listing.strip_prefix('\u{feff}').unwrap_or(listing);
    check_length(listing.as_bytes())?;
    let mut reader = Reader { listing, target, pad, storage: Storage::new(buffer)? };
    reader
        .programs()
        .map_err(|failure| failure.locate(|offset| Place::in_text(listing.as_bytes(), offset)))
}

struct Reader<'t, 's> {
    listing: &'t str,
    target: Target,
    pad: bool,
    storage: Storage<'s>,
}

impl<'s> Reader<'_, 's> {
    fn programs(&mut self) -> Result<&'s [Program<'s>]> {
        let listing = self.listing;
        let marked = lines(listing.as_bytes()).filter_map(|(start, end)| {
            let text = listing[start..end].trim_start().strip_prefix(MARK)?;
            Some((start, Line::new(text, end - text.len())))
        });
        let starts_part =
            |(_, line): &(usize, Line)| matches!(line.peek(), "program" | "copy_shader");
        let mut marked = marked.peekable();
        const UNDESCRIBED: Failure = malformed!(
            "a container needs each program described, starting with `//.program STAGE`"
        );
        let first = marked.peek().filter(|it| starts_part(it)).ok_or(UNDESCRIBED)?.0;
        require(self.code(0..first, false)?.is_empty(), UNDESCRIBED.at(0))?;

        let mut programs = List::<Program>::new(self.storage.arena());
        while let Some((start, mut head)) = marked.next() {
            let is_copy_shader = head.word() == "copy_shader";
            let owner = programs
                .last()
                .filter(|it| it.stage == Stage::Geometry && it.copy_shader.is_none());
            let stage = match is_copy_shader {
                true => {
                    owner
                        .ok_or(
                            malformed!("a copy shader must follow its geometry shader").at(start),
                        )?
                        .stage
                }
                false => head.field(malformed!("no stage has this name"))?,
            };
            head.finish()?;
            let mut program = self.describe(
                Program::of_code(self.target, stage, &[]),
                core::iter::from_fn(|| Some(marked.next_if(|it| !starts_part(it))?.1)),
            )?;
            program.code =
                self.code(start..marked.peek().map_or(listing.len(), |&(end, _)| end), self.pad)?;
            require(
                program.registers > 0,
                malformed!("this program needs `//.registers N`").at(start),
            )?;
            require(!program.code.is_empty(), malformed!("this program has no code").at(start))?;
            let Program { code, registers, stack_entries, .. } = program;
            match programs.last_mut().filter(|_| is_copy_shader) {
                Some(owner) => {
                    owner.copy_shader = Some(CopyShader { code, registers, stack_entries })
                }
                None => programs.push(program)?,
            }
        }
        Ok(programs.into_slice())
    }

    fn code(&mut self, bytes: core::ops::Range<usize>, pad: bool) -> Result<&'s [u8]> {
        let start = bytes.start;
        code_of(&self.listing[bytes], self.target, pad, &mut self.storage).map_err(|failure| {
            failure.moved(failure.position().map(|offset| start + offset as usize))
        })
    }

    fn describe<'t>(
        &self,
        mut program: Program<'s>,
        lines: impl Iterator<Item = Line<'t>>,
    ) -> Result<Program<'s>> {
        const NUMBER: Failure = malformed!("expected a number");
        let [mut data, mut structure] = [(); 2].map(|()| List::new(self.storage.arena()));
        for mut line in lines {
            let (start, usage) = (line, &mut program.usage);
            match line.word() {
                "registers" => program.registers = line.field(NUMBER)?,
                "stack_entries" => program.stack_entries = line.field(NUMBER)?,
                "local_bytes" => program.local_bytes = line.field(NUMBER)?,
                "mode" => {
                    parse_mode(&mut program.modes, &mut line).map_err(|what| line.error(what))?
                }
                "data" => read_bytes(&mut line, &mut data)?,
                "gx2" if !self.target.isa.is_nvidia() => read_bytes(&mut line, &mut structure)?,
                "system" => core::iter::from_fn(|| SystemValue::parse(&mut line))
                    .for_each(|it| usage.add_read(it)),
                "uses" => {
                    while let Some((_, flag)) = USES.iter().find(|it| it.0 == line.peek()) {
                        *flag(usage) = true;
                        line.word();
                    }
                }
                name => {
                    let set = SETS.iter().find(|it| it.0 == name);
                    let set = set
                        .ok_or(start.error(malformed!("no line of a description has this name")))?
                        .1(usage);
                    core::iter::from_fn(|| Attribute::parse(&mut line))
                        .for_each(|it| set.insert(it));
                }
            }
            line.finish()?;
        }
        at_most!(program.registers, "registers", u8::MAX as u32)?;
        at_most!(program.local_bytes, "bytes of local memory", MOST_LOCAL_BYTES)?;
        program.data = data.into_slice();
        #[cfg(feature = "gsh")]
        {
            program.gx2_structure = structure.into_slice();
        }
        // The writers hold the other stages' modes to their fields.
        if program.stage == Stage::Compute {
            check_modes(program.stage, &mut program.modes)?;
        }
        Ok(program)
    }
}
