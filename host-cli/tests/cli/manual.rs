//! What the manual shows is what the program prints.

use std::fs;

use crate::{Folder, sample, text};

/// The fenced blocks of a page that are in this language.
fn blocks<'p>(page: &'p str, language: &str) -> Vec<&'p str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

#[test]
fn the_walkthrough_shows_real_output() {
    let page = fs::read_to_string(sample("../../docs/contributing/walkthrough.md")).unwrap();
    let folder = Folder::new();
    folder.write("fog.frag", blocks(&page, "glsl")[0]);
    let sessions = blocks(&page, "console");
    assert!(!sessions.is_empty());
    for session in sessions {
        let (command, excerpt) = session.split_once('\n').unwrap();
        let output = folder.finish(command.strip_prefix("$ host-cli").unwrap(), 0);
        let printed = text(&output.stdout) + &text(&output.stderr);
        assert!(printed.contains(excerpt), "{command}\n{printed}");
    }
    let code = folder.finish("compile fog.frag -t sm53 -o -", 0).stdout;
    let word = u64::from_le_bytes(code[0x38..0x40].try_into().unwrap());
    assert!(page.contains(&format!("`{word:#018x}`")), "{word:#018x}");
}
