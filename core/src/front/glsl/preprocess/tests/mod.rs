use core::mem::MaybeUninit;
use std::string::{String, ToString};
use std::sync::Mutex;
use std::vec::Vec;
use std::{format, vec};

use super::*;
use crate::chip::{Abi, Stage};
use crate::error::malformed;
use crate::front::glsl::features::{Feature, Features};
use crate::front::glsl::number;
use crate::front::glsl::token::{Lookahead, Token};
use crate::front::glsl::ty::Base;
use crate::options::glsl::{Diagnostic, Dialect, File, Host, Include, Severity};
use crate::storage::Storage;

#[derive(Default)]
struct Files {
    files: Vec<(&'static str, &'static str)>,
    heard: Mutex<Vec<(Severity, String, String)>>,
}

impl Host for Files {
    fn include(&self, include: &Include) -> Result<File<'_>, &str> {
        let Include { path, is_quoted, from } = *include;
        let beside = format!("{from}/{path}");
        let find = |wanted: &str| self.files.iter().find(|file| file.0 == wanted);
        let &(name, text) = find(&beside).filter(|_| is_quoted).or(find(path)).ok_or("not here")?;
        Ok(File { name, text: text.as_bytes() })
    }

    fn report(&self, diagnostic: &Diagnostic) {
        let token = String::from_utf8_lossy(&diagnostic.file.text[diagnostic.bytes.clone()]);
        self.heard.lock().unwrap().push((
            diagnostic.severity,
            diagnostic.to_string(),
            token.into(),
        ));
    }
}

struct Setup {
    options: Options<'static>,
    dialect: Dialect,
    files: Vec<(&'static str, &'static str)>,
}

struct Outcome {
    /// Separated by spaces.
    tokens: String,
    /// Each token's line and column.
    places: Vec<(u32, u32)>,
    error: String,
    /// The text that the error points at.
    blamed: String,
    warnings: Vec<String>,
    language: Language,
    warned: Features,
    invariant_all: bool,
    peak_bytes: usize,
}

fn on(chip: &str) -> Setup {
    let mut options = Options::new(Target::from_name(chip).unwrap());
    options.glsl.name = "main";
    Setup { options, dialect: Dialect::OpenGl, files: Vec::new() }
}

fn show(&Lookahead { token, word, detail, bits, .. }: &Lookahead, names: &Names) -> String {
    let text = word.map_or(token.spelling(), |name| names.text(name));
    match (token, detail.ty().base()) {
        (Token::String, _) => "String".into(),
        (Token::Literal, Base::Int) => format!("{bits}"),
        (Token::Literal, Base::Uint) => format!("{bits}u"),
        (Token::Literal, Base::Int64) => format!("{bits}l"),
        (Token::Literal, Base::Uint64) => format!("{bits}ul"),
        (Token::Literal, Base::Float) => format!("{:?}f", f32::from_bits(bits as u32)),
        (Token::Literal, Base::Double) => format!("{:?}lf", f64::from_bits(bits)),
        (Token::Literal, base) => format!("{base:?}({bits:#x})"),
        _ => String::from_utf8_lossy(text).into(),
    }
}

impl Setup {
    fn run(&self, text: impl AsRef<[u8]>) -> Outcome {
        let host = Files { files: self.files.clone(), ..Files::default() };
        let mut options = self.options;
        options.glsl.host = Some(&host);
        let mut buffer = Vec::<u8>::with_capacity(64 << 20);
        let buffer: &mut [MaybeUninit<u8>] = buffer.spare_capacity_mut();
        let storage = Storage::new(buffer).unwrap();
        let (text, arena) = (text.as_ref(), storage.arena());
        let unstated = unstated(&options, self.dialect, Stage::Fragment);
        let mut reader = Preprocessor::new(text, &options, &unstated, 0, arena);
        let (mut tokens, mut places, mut ahead) = (Vec::new(), Vec::new(), Lookahead::START);
        let read = reader.start().and_then(|()| {
            loop {
                reader.next(&mut ahead)?;
                if ahead.token == Token::End {
                    return Ok(());
                }
                if tokens.len() < 1000 {
                    tokens.push(show(&ahead, &reader.names));
                    let place = reader.sources.error(malformed!(""), Some(ahead.at)).place;
                    let Some(crate::Place::Text { line, column }) = place else { panic!() };
                    places.push((line, column));
                }
            }
        });
        if let Err(failure) = read {
            let at = failure.position().map(|at| Position::new(at as usize));
            reader.sources.report(failure, at, &[], None)
        }
        let heard = host.heard.lock().unwrap().clone();
        let (warnings, errors): (Vec<_>, Vec<_>) =
            heard.into_iter().partition(|heard| heard.0 == Severity::Warning);
        assert!(errors.len() <= 1, "{errors:?}");
        let (error, blamed) = errors.into_iter().map(|it| (it.1, it.2)).next().unwrap_or_default();
        Outcome {
            tokens: tokens.join(" "),
            places,
            error,
            blamed,
            warnings: warnings.into_iter().map(|heard| heard.1).collect(),
            language: reader.language,
            warned: reader.extensions.warned,
            invariant_all: reader.invariant_all,
            peak_bytes: storage.peak_bytes(),
        }
    }

    #[track_caller]
    fn gives(&self, text: &str, tokens: &str) {
        let outcome = self.run(text);
        assert_eq!((&*outcome.tokens, &*outcome.error), (tokens, ""), "{text}");
    }

    #[track_caller]
    fn refuses(&self, text: &str, part: &str) {
        let error = self.run(text).error;
        assert!(error.contains(part), "{text:.200}\ngave: {error}");
    }
}

fn run(text: impl AsRef<[u8]>) -> Outcome {
    on("sm53").run(text)
}

#[track_caller]
fn gives(text: &str, tokens: &str) {
    on("sm53").gives(text, tokens);
}

#[track_caller]
fn refuses(text: &str, part: &str) {
    on("sm53").refuses(text, part);
}

mod directives;
mod macros;
mod text;
