//! What the integration tests share.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;

pub fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn fixture(name: &str) -> PathBuf {
    project().join("tests/fixtures").join(name)
}

/// Copies the folder `tests/fixtures/<name>` as `target`.
pub fn copy_fixture(name: &str, target: &Path) {
    copy_folder(&fixture(name), target);
}

pub fn copy_folder(source: &Path, target: &Path) {
    for entry in walkdir::WalkDir::new(source) {
        let entry = entry.unwrap();
        let copy = target.join(entry.path().strip_prefix(source).unwrap());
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

/// A temporary working directory.
pub struct Scratch(tempfile::TempDir);

pub struct Finished {
    pub status: i32,
    pub stdout: String,
}

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::Builder::new().prefix("package-sdk").tempdir().unwrap())
    }

    /// Holds a copy of `examples/<name>` as `<name>`.
    pub fn with_example(name: &str) -> Self {
        let scratch = Self::new();
        copy_folder(&project().join("examples").join(name), &scratch.path(name));
        scratch
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
        self
    }

    /// Replaces the first occurrence of a text that must be there.
    pub fn edit(&self, path: &str, from: &str, to: &str) -> &Self {
        let text = self.read(path);
        assert!(text.contains(from), "{path} lacks {from}");
        self.write(path, text.replacen(from, to, 1))
    }

    /// Makes `folder` a package whose `spec` has the further flow-style entries `more`.
    pub fn manifest(&self, folder: &str, more: &str) -> &Self {
        let key = folder.rsplit('/').next().unwrap();
        let text = format!(
            "{{apiVersion: taimen.ai/v1, kind: Package, key: {key}, spec: {{version: 1.0.0, displayName: A, {more}}}}}"
        );
        self.write(&format!("{folder}/package.yaml"), text)
    }

    /// `arguments` are split at spaces.
    pub fn run(&self, arguments: &str) -> Finished {
        self.run_in(".", arguments)
    }

    pub fn run_in(&self, folder: &str, arguments: &str) -> Finished {
        let output = package_sdk(&self.path(folder)).args(arguments.split(' ')).output().unwrap();
        Finished { status: output.status.code().unwrap(), stdout: String::from_utf8(output.stdout).unwrap() }
    }

    /// Runs git without the settings of whoever runs the tests.
    pub fn git(&self, arguments: &str) -> String {
        let mut command = Command::new("git");
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(self.path("."));
        command.args(["-c", "user.name=A", "-c", "user.email=a@example.com"]).args(arguments.split(' '));
        let output = command.output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// The file and the code of each finding of a `check`.
    pub fn codes(&self, arguments: &str) -> Vec<String> {
        let report = self.run(&format!("{arguments} --json")).json();
        let text = |finding: &Value, key: &str| finding[key].as_str().unwrap_or_default().to_owned();
        report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|finding| text(finding, "file") + " " + &text(finding, "code"))
            .collect()
    }
}

impl Finished {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).expect(&self.stdout)
    }
}

/// The keys of an object, in order.
pub fn keys(object: &Value) -> String {
    object.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ")
}
