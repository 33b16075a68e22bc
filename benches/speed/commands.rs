//! The command line.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::Options;
use crate::generate::{self, PROCESS, Size};
use crate::measure::{Job, heading, median, row};

/// `check` and `test` beside check-jsonschema, which validates only the shape of the same objects.
pub fn beside_peer(root: &Path, options: &Options) {
    heading("Package", &["check-jsonschema, ms", "`check`, ms", "Times faster", "`test`, ms", "Times faster"]);
    let generated = [("small", Size::SMALL), ("large", Size::LARGE)].map(|(name, size)| {
        generate::package(&root.join(name), size, options.seed);
        root.join(name)
    });
    for package in generated.iter().chain(&options.package) {
        let arguments = ["--schemafile".into(), options.schema.clone()].into_iter().chain(objects(package));
        let mut peer = Job::new("check-jsonschema", Path::new("."), arguments);
        peer.run();
        let peer = median(9, |_| peer.run());
        let [check, test] = ["check", "test"].map(|command| Job::ours(package, command).milliseconds());
        row(&package.file_name().unwrap().to_string_lossy(), [peer, check, peer / check, test, peer / test]);
    }
}

fn objects(package: &Path) -> impl Iterator<Item = PathBuf> {
    let holds_objects = |name: &str| !["tests", "schemas", "i18n"].contains(&name) && !name.starts_with('.');
    let entries = WalkDir::new(package).into_iter();
    let entries = entries.filter_entry(move |it| it.depth() == 0 || holds_objects(&it.file_name().to_string_lossy()));
    entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.extension().is_some_and(|end| end == "yaml"))
}

/// Every command that needs no server, on a small package and on a large one.
pub fn each(root: &Path, seed: u64) {
    heading("Command", &["Small, ms", "Large, ms"]);
    let folders = [("small", Size::SMALL), ("large", Size::LARGE)].map(|(name, size)| {
        let folder = root.join(name);
        generate::package(&folder.join("old/tenders"), size, seed);
        generate::package(&folder.join("tenders"), size, seed);
        generate::next_version(&folder.join("tenders"));
        Job::ours(&folder, "test old/tenders --export-instances old.jsonl").run();
        let spec = "spec: {packages: [{key: tenders, path: tenders}]}";
        fs::write(
            folder.join("site.yaml"),
            format!("apiVersion: taimen.ai/v1\nkind: Installation\nkey: site\n{spec}\n"),
        )
        .unwrap();
        folder
    });
    let edit = |operation: &str| format!("edit {operation} --file tenders/{PROCESS} --dry-run");
    let lines = [
        ("check", "check tenders"),
        ("check --format sarif", "check tenders --format sarif"),
        ("test", "test tenders"),
        ("test --json", "test tenders --json"),
        ("test --trace", "test tenders --trace"),
        ("test --html", "test tenders --html page.html"),
        ("test --export-instances", "test tenders --export-instances new.jsonl"),
        ("sandbox", "sandbox tenders"),
        ("plan", "plan tenders --against old/tenders"),
        ("plan --instances", "plan tenders --against old/tenders --instances old.jsonl"),
        ("replay", "replay tenders --instances old.jsonl"),
        ("graph", "graph tenders --process tenders-tender"),
        ("describe", "describe tenders"),
        ("docs", "docs tenders"),
        ("edit rename", &edit("rename --from quote-0 --to offer-0")),
        ("edit set", &edit("set --path spec.displayName --value Tender")),
        ("explain", "explain unknown_field"),
        ("lock", "lock --install site.yaml"),
    ];
    for (title, line) in lines {
        row(&format!("`{title}`"), folders.iter().map(|folder| Job::ours(folder, line).milliseconds()));
    }
    // The generated process has true faults, such as a budget of zero, and finding them is a failure.
    let explore = |folder: &PathBuf| Job::ours(folder, "explore tenders").exiting(1).milliseconds();
    row("`explore`", folders.iter().map(explore));
    let add =
        |folder: &PathBuf| median(21, |n| Job::ours(folder, &format!("add role extra-{n} --package tenders")).run());
    row("`add`", folders.iter().map(add));
    row("`init`", [median(21, |n| Job::ours(root, &format!("init fresh-{n}")).run())]);
}
