//! Links the program statically where that works, which on a small shader saves a third of a run.
//!
//! The time goes to loading three shared libraries and to relocating the core's tables. rustc has
//! `crt-static` for this, but a manifest cannot ask for it, and without `--target` it breaks procedural
//! macros. So the linker gets a folder in which each shared library's name leads to its archive.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

/// Those that the standard library asks for, each with the archive that stands in for it.
const LIBRARIES: [(&str, &str); 7] = [
    ("gcc_s", "gcc_eh"),
    ("util", "util"),
    ("rt", "rt"),
    ("pthread", "pthread"),
    ("m", "m"),
    ("dl", "dl"),
    ("c", "c"),
];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let variable = |name| env::var(name).unwrap_or_default();
    let (target, flags) = (variable("TARGET"), variable("CARGO_ENCODED_RUSTFLAGS"));
    // Whoever names `crt-static`, to turn it on or off, has made the choice.
    if target != variable("HOST") || !target.ends_with("-linux-gnu") || flags.contains("crt-static")
    {
        return Ok(());
    }
    let folder = PathBuf::from(variable("OUT_DIR"));
    for (shared, archive) in LIBRARIES {
        let script = format!("GROUP(-l:lib{archive}.a -l:libc.a -l:libgcc_eh.a -l:libgcc.a)\n");
        fs::write(folder.join(format!("lib{shared}.so")), script)?;
    }
    let arguments = ["-no-pie".into(), "-static".into(), format!("-L{}", folder.display())];
    if trial_runs(&folder, &flags, &arguments)? {
        arguments.iter().for_each(|it| println!("cargo::rustc-link-arg-bins={it}"));
    }
    Ok(())
}

/// Some systems come without the archives, and some linkers and sanitizers cannot use them.
fn trial_runs(folder: &Path, flags: &str, arguments: &[String]) -> io::Result<bool> {
    let (source, program) = (folder.join("trial.rs"), folder.join("trial"));
    fs::write(&source, "fn main() { std::thread::spawn(|| ()).join().unwrap() }")?;
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.arg(source).arg("-o").arg(&program);
    rustc.args(flags.split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    let succeeds = |command: &mut Command| {
        command.stdout(Stdio::null()).stderr(Stdio::null()).status().is_ok_and(|it| it.success())
    };
    Ok(succeeds(&mut rustc) && succeeds(&mut Command::new(program)))
}
