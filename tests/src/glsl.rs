//! Reading GLSL, and hearing what the front end says of it.

use std::sync::Mutex;

use warpsmith::glsl::{Diagnostic, Host};
use warpsmith::internals::ir::Folding;
use warpsmith::{Language, Options, Stage};

use crate::front::{options, read};

/// The stage of the usual file extension.
pub fn stage_for(extension: &str) -> Option<Stage> {
    Some(match extension {
        "vert" => Stage::Vertex,
        "tesc" => Stage::TessControl,
        "tese" => Stage::TessEvaluation,
        "geom" => Stage::Geometry,
        "frag" => Stage::Fragment,
        "comp" => Stage::Compute,
        _ => return None,
    })
}

pub fn stage_of(extension: &str) -> Stage {
    stage_for(extension).unwrap_or_else(|| panic!("no stage has the extension `{extension}`"))
}

pub fn glsl_options(stage: Stage) -> Options<'static> {
    let mut options = options(Language::Glsl);
    options.stage = Some(stage);
    options
}

#[derive(Default)]
struct Listener(Mutex<Vec<String>>);

impl Host for Listener {
    fn report(&self, diagnostic: &Diagnostic<'_>) {
        self.0.lock().unwrap().push(diagnostic.to_string());
    }
}

/// The errors and warnings, as `line:column: error: message`.
pub fn diagnostics(text: &str, options: &Options<'_>) -> Vec<String> {
    let (listener, mut options) = (Listener::default(), *options);
    options.glsl.host = Some(&listener);
    let outcome = read(text.as_bytes(), &options, Folding::Inexact, |_| ());
    let heard = listener.0.lock().unwrap().clone();
    assert_eq!(outcome.is_err(), heard.iter().any(|line| line.contains("error: ")), "{outcome:?}");
    heard
}
