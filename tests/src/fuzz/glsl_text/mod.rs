//! Damaged GLSL.
//!
//! An input whose first line is `//` and a stage's file extension is taken as it stands, so real
//! shaders can seed a corpus. Any other says how to damage one of the samples. Each line `//file`
//! ends one file and starts the next, and `#include "N"` names them by their numbers from 0.

mod edits;

use std::fs;
use std::mem::MaybeUninit;
use std::path::Path;
use std::sync::{LazyLock, Mutex};

use arbitrary::{Result, Unstructured};
use warpsmith::glsl::{Diagnostic, Dialect, File, Host, Include, Severity};
use warpsmith::internals::ir::{Folding, validate};
use warpsmith::internals::{compile, front};
use warpsmith::{Abi, Error, ErrorKind, Language, Options, Reflection, Stage, Target};

use super::front::{assert_compiles_cleanly, settings_of};
use crate::files_in;
use crate::front::FOLDINGS;
use crate::glsl::{glsl_options, stage_for};
use crate::programs::AMPLE_BYTES;

const NEXT_FILE: &str = "\n//file\n";
const ABIS: [&Abi; 3] = [&Abi::GENERIC, &Abi::DEKO3D, &Abi::GX2];
const DIALECTS: [Option<Dialect>; 3] = [None, Some(Dialect::OpenGl), Some(Dialect::Vulkan)];
const DEFINES: [(&str, &str); 2] = [("TAPS", "2"), ("SQUARE(x)", "x * x")];

/// Each starts with the line that gives its stage.
static SAMPLES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let folders = ["modules/glsl", "shaders"];
    let paths = folders.map(|folder| files_in(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)));
    let sample = |path: &Path| {
        let extension = path.extension()?.to_str().filter(|it| stage_for(it).is_some())?;
        let text = fs::read_to_string(path).unwrap();
        (!text.contains("#include")).then(|| format!("//{extension}\n{text}"))
    };
    paths.iter().flatten().filter_map(|path| sample(path)).collect()
});

/// Those of the samples, for a shader to be linked with.
static REFLECTIONS: LazyLock<Vec<Reflection>> = LazyLock::new(|| {
    let reflection = |sample: &String| {
        let (stage, text) = split_stage(sample.as_bytes())?;
        let options = glsl_options(stage);
        let memory = Box::leak(Box::new_uninit_slice(AMPLE_BYTES));
        let program = warpsmith::compile(text, &options, memory);
        Some(program.unwrap_or_else(|error| panic!("{error}:\n{sample}")).reflection)
    };
    SAMPLES.iter().filter_map(reflection).collect()
});

fn split_stage(input: &[u8]) -> Option<(Stage, &[u8])> {
    let (extension, rest) = input.strip_prefix(b"//")?.split_at_checked(4)?;
    Some((stage_for(str::from_utf8(extension).ok()?)?, rest.strip_prefix(b"\n")?))
}

struct Files<'a> {
    texts: Vec<(String, &'a [u8])>,
    /// Each diagnostic as it prints, and whether it is an error.
    heard: Mutex<Vec<(String, bool)>>,
}

impl<'a> Files<'a> {
    fn new(mut rest: &'a [u8]) -> Self {
        let mut texts = Vec::new();
        while let Some(end) =
            rest.windows(NEXT_FILE.len()).position(|it| it == NEXT_FILE.as_bytes())
        {
            texts.push((texts.len().to_string(), &rest[..end]));
            rest = &rest[end + NEXT_FILE.len()..];
        }
        texts.push((texts.len().to_string(), rest));
        Self { texts, heard: Mutex::default() }
    }

    fn main_text(&self) -> &'a [u8] {
        self.texts[0].1
    }

    fn options(&self, target: Target, stage: Stage) -> Options<'_> {
        let mut options = Options::new(target);
        (options.language, options.stage) = (Language::Glsl, Some(stage));
        options.glsl.name = &self.texts[0].0;
        options.glsl.host = Some(self);
        options
    }

    /// The IR or the error, with all that the host has heard.
    fn read(
        &self,
        options: &Options,
        folding: Folding,
        memory: &mut [MaybeUninit<u8>],
    ) -> (Result<String, Error>, Vec<(String, bool)>) {
        let outcome =
            compile::start(options, memory).map_err(Error::from).and_then(|mut context| {
                context.folding = folding;
                let shader = front::read(self.main_text(), &mut context)?;
                let mut scratch = Vec::<u8>::with_capacity(AMPLE_BYTES);
                let mut checker = compile::start(options, scratch.spare_capacity_mut())?;
                if let Err(failure) = validate(&shader, checker.storage.frame().arena()) {
                    panic!("{failure:?}:\n{shader}");
                }
                Ok(shader.to_string())
            });
        (outcome, std::mem::take(&mut self.heard.lock().unwrap()))
    }

    /// Returns whether the front end accepts the text. `dirty` is other storage, of any size.
    fn check(&self, options: &Options, folding: Folding, dirty: &mut [MaybeUninit<u8>]) -> bool {
        let mut memory = Vec::<u8>::with_capacity(AMPLE_BYTES);
        let reading = self.read(options, folding, memory.spare_capacity_mut());
        let is_told = reading.1.iter().any(|&(_, is_error)| is_error);
        match reading.0.as_ref().map_err(|error| error.kind) {
            Ok(_) => assert!(!is_told, "accepted with an error: {:?}", reading.1),
            Err(ErrorKind::Internal(_)) => panic!("{reading:?}"),
            Err(ErrorKind::Malformed(_)) => assert!(is_told, "not reported: {reading:?}"),
            Err(_) => {}
        }
        let again = self.read(options, folding, dirty);
        let is_full = again.0.as_ref().is_err_and(|error| error.kind == ErrorKind::StorageFull);
        // Storage may also run out in the search for more errors.
        let first_error = |(outcome, _): &(Result<_, Error>, _)| outcome.as_ref().err().copied();
        match first_error(&reading) {
            _ if is_full => {}
            None => assert_eq!(again, reading),
            error => assert_eq!(first_error(&again), error),
        }
        reading.0.is_ok()
    }
}

impl Host for Files<'_> {
    fn include(&self, include: &Include<'_>) -> Result<File<'_>, &str> {
        let (name, text) = self.texts.iter().find(|it| it.0 == include.path).ok_or("not there")?;
        Ok(File { name, text })
    }

    fn report(&self, diagnostic: &Diagnostic<'_>) {
        let message = diagnostic.message.to_string();
        assert!(!message.is_empty() && !message.contains(char::is_control), "{message:?}");
        assert!(diagnostic.file.text.get(diagnostic.bytes.clone()).is_some(), "{diagnostic}");
        let is_internal = matches!(diagnostic.severity, Severity::Error(ErrorKind::Internal(_)));
        assert!(!is_internal, "{diagnostic}");
        let is_error = diagnostic.severity != Severity::Warning;
        self.heard.lock().unwrap().push((diagnostic.to_string(), is_error));
    }
}

fn check(input: &[u8], u: &mut Unstructured) -> Result<bool> {
    let Some((stage, text)) = split_stage(input) else { return Ok(false) };
    let files = Files::new(text);
    // Half of the time, the chip that has everything.
    let targets = [glsl_options(stage).target, *u.choose(Target::ALL)?];
    let mut options = files.options(*u.choose(&targets)?, stage);
    options.abi = u.choose(&ABIS)?;
    options.glsl.dialect = u.choose(&DIALECTS)?.filter(|_| u.arbitrary().unwrap_or(false));
    options.glsl.defines = &DEFINES[..u.int_in_range(0..=DEFINES.len())?];
    options.previous_stage = u.ratio(1, 8)?.then_some(u.choose(&REFLECTIONS)?);
    options.uniform_registers = u.ratio(1, 8)?;
    let mut dirty = vec![MaybeUninit::new(u.arbitrary()?); u.int_in_range(0..=1 << 18)?];
    let is_accepted = files.check(&options, *u.choose(&FOLDINGS)?, &mut dirty);
    if is_accepted && u.ratio(1, 4)? {
        assert_compiles_cleanly(files.main_text(), &options, false);
    }
    Ok(is_accepted)
}

/// Checks a text in each dialect, under each ABI and for a chip of each family.
pub fn assert_read_cleanly(text: &[u8], stage: Stage) {
    let files = Files::new(text);
    let mut dirty = vec![MaybeUninit::new(u8::MAX); 1 << 18];
    for target in ["sm53", "cayman", "latte"] {
        let mut options = files.options(crate::terascale::target(target), stage);
        for (abi, dialect) in ABIS.into_iter().flat_map(|abi| DIALECTS.map(|it| (abi, it))) {
            (options.abi, options.glsl.dialect) = (abi, dialect);
            for folding in FOLDINGS {
                files.check(&options, folding, &mut dirty);
            }
            assert_compiles_cleanly(files.main_text(), &options, false);
            files.heard.lock().unwrap().clear();
        }
    }
}

/// The input itself, if it is a text, and otherwise the one that its choices make.
fn text_of(input: &[u8]) -> Vec<u8> {
    if split_stage(input).is_some() {
        return input.to_vec();
    }
    let u = &mut Unstructured::new(input);
    let sample = u.choose(&SAMPLES).unwrap_or(&SAMPLES[0]);
    edited(sample.as_bytes(), None, u)
}

/// A text with a few changes, which may take parts of another text.
fn edited(text: &[u8], donor: Option<&[u8]>, u: &mut Unstructured) -> Vec<u8> {
    let sample = u.choose(&SAMPLES).unwrap_or(&SAMPLES[0]);
    edits::apply(text, donor.unwrap_or(sample.as_bytes()), u).unwrap_or_else(|_| text.to_vec())
}

/// For the fuzzer, which so can pile change upon change.
pub fn mutated_glsl(input: &[u8], donor: Option<&[u8]>, seed: u32) -> Vec<u8> {
    let mut choices = [0; 128];
    fastrand::Rng::with_seed(seed.into()).fill(&mut choices);
    edited(&text_of(input), donor.map(text_of).as_deref(), &mut Unstructured::new(&choices))
}

/// A text is refused with errors that can be shown, or gives valid IR that compiles cleanly.
/// Neither depends on what the storage held.
pub fn glsl_text(u: &mut Unstructured) -> Result<bool> {
    let input = text_of(u.bytes(u.len())?);
    check(&input, &mut Unstructured::new(&settings_of(&input)))
}
