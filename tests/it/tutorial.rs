//! Follows `docs/tutorial.md`: runs each `sh` block, and compares what it prints with the `text` block after it.

#![cfg(unix)]

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::support::{Scratch, project};

/// The language and the text of each fenced block.
fn blocks(page: &str) -> Vec<(&str, &str)> {
    page.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()).collect()
}

/// A line of `...` stands for any number of lines.
fn fits(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["...", rest @ ..] => (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..])),
        [line, rest @ ..] => printed.first() == Some(line) && fits(rest, &printed[1..]),
    }
}

#[test]
fn the_commands_print_what_the_page_shows() {
    let (page, scratch) = (fs::read_to_string(project().join("docs/tutorial.md")).unwrap(), Scratch::new());
    let binaries = Path::new(env!("CARGO_BIN_EXE_package-sdk")).parent().unwrap();
    scratch.write("gitconfig", "[user]\nname = Author\nemail = author@example.invalid\n[init]\ndefaultBranch = main\n");
    scratch.write("folder", scratch.path("").to_str().unwrap());
    let (blocks, mut compared) = (blocks(&page), 0);
    for (index, (_, commands)) in blocks.iter().enumerate().filter(|(_, (language, _))| *language == "sh") {
        let output = Command::new("sh")
            .args(["-ec", &format!("exec 2>&1\n{commands}\npwd > \"$1\""), "sh"])
            .arg(scratch.path("folder"))
            .current_dir(scratch.read("folder").trim_end())
            .env_clear()
            .env("PATH", format!("{}:{}", binaries.display(), env::var("PATH").unwrap()))
            .env("GIT_CONFIG_GLOBAL", scratch.path("gitconfig"))
            .output()
            .unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        let shown = blocks.get(index + 1).filter(|(language, _)| *language == "text").map(|(_, text)| *text);
        assert_eq!(
            output.status.success(),
            !shown.is_some_and(|text| text.contains("\nfailed: ")),
            "{commands}\n{printed}"
        );
        if let Some(shown) = shown {
            assert!(fits(&Vec::from_iter(shown.lines()), &Vec::from_iter(printed.lines())), "{commands}\n{printed}");
            compared += 1;
        }
    }
    assert_eq!(compared, page.matches("```text").count());
    assert!(scratch.read("expenses.svg").contains("second-look"));
}
