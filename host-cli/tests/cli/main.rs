//! The program as its users run it.

mod bad_input;
mod containers;
mod destinations;
mod diagrams;
mod dialects;
mod direct3d;
mod driver_state;
mod glsl;
mod limits;
mod linking;
mod machine_code;
mod manual;
mod nvidia_chips;
mod outputs;
mod raw_code;
mod releases;
mod robustness;
mod saved_files;
mod scaling;
mod scripts;
mod switch;
mod tgsi;
mod traces;
mod vertex_formats;
mod wii_u;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/shaders");

/// What `glslangValidator -V --target-env vulkan1.1` makes of three samples.
const MODULES: [(&str, &[u8]); 3] = [
    ("lit.frag.spv", include_bytes!("modules/lit.frag.spv")),
    ("skinned.vert.spv", include_bytes!("modules/skinned.vert.spv")),
    ("prefix_sum.comp.spv", include_bytes!("modules/prefix_sum.comp.spv")),
];

fn sample(name: &str) -> PathBuf {
    Path::new(SAMPLES).join(name)
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// A line for each number below `count`.
fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

/// A fragment shader whose `body` changes the vector `a`.
fn fragment_shader(globals: &str, body: &str) -> String {
    let header = "layout(location = 0) in vec4 v;\nlayout(location = 0) out vec4 color;";
    format!(
        "#version 450\n{header}\n{globals}\nvoid main() {{ vec4 a = v;\n{body}\ncolor = a; }}\n"
    )
}

/// A working directory that starts with `lit.frag.spv`, `skinned.vert.spv` and `prefix_sum.comp.spv`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        MODULES.iter().for_each(|(name, module)| folder.write(name, module));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    fn file_count(&self) -> usize {
        fs::read_dir(self.0.path()).unwrap().count()
    }

    /// Spaces part the arguments, and `~` is a space within one.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_host-cli"));
        command.args(line.split_whitespace().map(|word| word.replace('~', " ")));
        command.current_dir(self.0.path());
        command
    }

    #[track_caller]
    fn finish(&self, line: &str, status: i32) -> Output {
        let output = self.command(line).output().unwrap();
        let said = text(&output.stdout) + &text(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{line}\n{said}");
        output
    }

    /// Returns standard output.
    #[track_caller]
    fn succeeds(&self, line: &str) -> String {
        text(&self.finish(line, 0).stdout)
    }

    /// Also makes sure that no file was left behind.
    #[track_caller]
    fn fails(&self, line: &str, status: i32, phrases: &[&str]) {
        let files = self.file_count();
        let output = self.finish(line, status);
        let said = text(&output.stdout) + &text(&output.stderr);
        for phrase in phrases {
            assert!(said.contains(phrase), "{line}\nexpected `{phrase}` in\n{said}");
        }
        assert_eq!(self.file_count(), files, "{line}");
    }
}
