//! Dependency rules that both make and ninja read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::failure::{Failure, Result};
use crate::files;

/// One of the two tools gives these a meaning that no escape undoes.
const UNSPELLABLE: [char; 11] = [';', '=', '|', '%', '*', '?', '<', '>', '^', '`', '"'];

/// Each prerequisite also gets an empty rule, so that make survives its removal.
pub fn render(rules: &[(PathBuf, Vec<PathBuf>)]) -> Result<String> {
    let (mut text, mut all) = (String::new(), BTreeSet::new());
    for (output, dependencies) in rules {
        text += &escape(output)?;
        text += ":";
        let paths = dependencies.iter().filter(|path| *path != Path::new(files::STANDARD_STREAM));
        for name in paths.map(|path| escape(path)).collect::<Result<BTreeSet<_>>>()? {
            text += &format!(" {name}");
            all.insert(name);
        }
        text += "\n";
    }
    Ok(all.iter().fold(text, |text, name| text + name + ":\n"))
}

fn escape(path: &Path) -> Result<String> {
    let name = path.to_str().map(|name| name.replace(std::path::MAIN_SEPARATOR, "/"));
    let is_unspellable = |c: char| c.is_control() || c == '\\' || UNSPELLABLE.contains(&c);
    match name.filter(|name| !name.contains(is_unspellable)) {
        Some(name) => {
            let name =
                [" ", "#", ":"].iter().fold(name, |name, c| name.replace(c, &format!("\\{c}")));
            Ok(name.replace('$', "$$"))
        }
        None => Err(Failure::new(format!("a depfile cannot spell the name {path:?}"))),
    }
}
