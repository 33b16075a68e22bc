//! The Python project in a package's `integration/`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::source::{Disk, Snapshot};

/// Names beside a project's modules that are not among them.
const TOOLING: [&str; 9] = ["tests", "test", "conftest", "setup", "noxfile", "build", "dist", "docs", "__init__"];

pub(super) struct Integration {
    pub folder: PathBuf,
    /// Where its modules are imported from.
    pub sources: PathBuf,
    pub tests: PathBuf,
}

impl Integration {
    pub fn of(package: &Path) -> Self {
        let folder = package.join("integration");
        let sources = Some(folder.join("src")).filter(|sources| sources.is_dir()).unwrap_or_else(|| folder.clone());
        Self { tests: folder.join("tests"), sources, folder }
    }

    /// The names that `import` takes at the top level, in order.
    pub fn modules(&self) -> Vec<String> {
        let module = |path: PathBuf| {
            let name = if path.is_dir() { path.file_name()?.to_str()? } else { python_name(&path)? };
            let is_importable =
                name.chars().all(|c| c == '_' || c.is_alphanumeric()) && !name.starts_with(char::is_numeric);
            let is_tooling = TOOLING.contains(&name) || name.starts_with("test_") || path.join("pyvenv.cfg").exists();
            (is_importable && !is_tooling && (path.is_file() || has_python(&path, |_| true))).then(|| name.to_owned())
        };
        let entries = fs::read_dir(&self.sources).into_iter().flatten().flatten();
        Vec::from_iter(entries.filter_map(|entry| module(entry.path())).collect::<BTreeSet<_>>())
    }

    pub fn mentions_skill_sdk(&self) -> bool {
        let places = self.modules().into_iter().map(|module| self.sources.join(module));
        let mut files =
            places.flat_map(|place| Disk.list(&place, usize::MAX).into_iter().chain([place.with_extension("py")]));
        files.any(|path| {
            python_name(&path).is_some()
                && fs::read(&path).is_ok_and(|it| String::from_utf8_lossy(&it).contains("skill_sdk"))
        })
    }

    /// A project may name its tests as it likes, so any file but the scaffolding counts.
    pub fn has_tests(&self) -> bool {
        self.tests.is_dir() && has_python(&self.tests, |name| !matches!(name, "__init__" | "conftest"))
    }
}

fn has_python(folder: &Path, counts: impl Fn(&str) -> bool) -> bool {
    Disk.list(folder, usize::MAX).iter().filter_map(|path| python_name(path)).any(counts)
}

fn python_name(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.strip_suffix(".py")
}
