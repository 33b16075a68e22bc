//! What the integration tests share.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;

pub fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn fixture(name: &str) -> PathBuf {
    project().join("tests/fixtures").join(name)
}

/// Copies the folder `tests/fixtures/<name>` as `target`.
pub fn copy_fixture(name: &str, target: &Path) {
    let source = fixture(name);
    for entry in walkdir::WalkDir::new(&source) {
        let entry = entry.unwrap();
        let copy = target.join(entry.path().strip_prefix(&source).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy).unwrap();
        } else {
            fs::copy(entry.path(), copy).unwrap();
        }
    }
}

/// The binary, to be run in `folder` without colour.
pub fn package_sdk(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_package-sdk"));
    command.current_dir(folder).env("NO_COLOR", "1").env_remove("CLICOLOR_FORCE");
    command
}
