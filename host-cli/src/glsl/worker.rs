//! Runs glslang in a copy of this program, so that stopping it loses no other input's result.
//!
//! Workers are kept, since glslang takes far longer to start than to translate a shader.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use warpsmith::Stage;

use super::{Flavour, Module, Settings, Source, budget, in_this_process, sources};
use crate::failure::{Failure, Result};
use crate::files;

const ARGUMENT: &str = "--internal-glsl-worker";

/// Paths go as `OsString`s, which need not be UTF-8.
#[derive(Deserialize, Serialize)]
struct Request {
    path: OsString,
    text: String,
    lines_before: usize,
    stage: usize,
    defines: Vec<(String, String)>,
    include_directories: Vec<OsString>,
    flavour: Option<Flavour>,
}

/// The module and its includes.
type Reply = Result<(Vec<u8>, Vec<OsString>)>;

struct Worker {
    process: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

fn idle() -> MutexGuard<'static, Vec<Worker>> {
    static IDLE: Mutex<Vec<Worker>> = Mutex::new(Vec::new());
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn stop_all() {
    idle().clear();
}

pub fn translate(source: Source<'_>, settings: &Settings) -> Result<Module> {
    let reply = sources::check_size(source.text.len()).and_then(|()| ask(source, settings));
    let (spirv, includes) = reply.map_err(|failure| failure.in_file(source.path))?;
    Ok(Module { spirv, includes: includes.into_iter().map(PathBuf::from).collect() })
}

fn ask(source: Source<'_>, settings: &Settings) -> Reply {
    let request = Request {
        path: source.path.into(),
        text: source.text.to_owned(),
        lines_before: source.lines_before,
        stage: source.stage as usize,
        defines: settings.defines.clone(),
        include_directories: settings.include_directories.iter().map(OsString::from).collect(),
        flavour: settings.flavour,
    };
    let cannot_run = |error| Failure::new(format!("cannot run a process for glslang: {error}"));
    let waiting = idle().pop();
    let mut worker = waiting.map_or_else(Worker::start, Ok).map_err(cannot_run)?;
    match worker.exchange(&request) {
        Ok(reply) => {
            idle().push(worker);
            reply
        }
        Err(_) => Err(budget::explain(worker.stop().map_err(cannot_run)?)),
    }
}

impl Worker {
    fn start() -> io::Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(ARGUMENT).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn()?;
        let pipes = process.stdin.take().zip(process.stdout.take());
        let (requests, replies) = pipes.expect("both are piped");
        Ok(Self { process, requests, replies: BufReader::new(replies) })
    }

    fn exchange(&mut self, request: &Request) -> io::Result<Reply> {
        self.requests.write_all(&line(request))?;
        let mut reply = String::new();
        self.replies.read_line(&mut reply)?;
        Ok(serde_json::from_str(&reply)?)
    }

    /// A process that is ending already keeps its own status.
    fn stop(&mut self) -> io::Result<std::process::ExitStatus> {
        self.process.kill().and_then(|()| self.process.wait())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}

fn line(message: &impl Serialize) -> Vec<u8> {
    let mut bytes = serde_json::to_vec(message).expect("messages are plain data");
    bytes.push(b'\n');
    bytes
}

pub fn is_requested() -> bool {
    std::env::args_os().nth(1).is_some_and(|argument| argument == ARGUMENT)
}

/// Answers requests until standard input ends.
pub fn serve() -> Result<()> {
    io::stdin().lines().try_for_each(|request| {
        let request = serde_json::from_str(&request.map_err(Failure::new)?);
        files::print(line(&answer(request.map_err(Failure::new)?)))
    })
}

fn answer(request: Request) -> Reply {
    let Request { path, text, lines_before, stage, defines, include_directories, flavour } =
        request;
    let stage = *Stage::ALL.get(stage).ok_or_else(|| Failure::new("no such stage"))?;
    let include_directories = include_directories.into_iter().map(PathBuf::from).collect();
    let Module { spirv, includes } = in_this_process(
        Source { path: Path::new(&path), text: &text, lines_before, stage },
        &Settings { defines, include_directories, flavour },
    )?;
    Ok((spirv, includes.into_iter().map(OsString::from).collect()))
}
