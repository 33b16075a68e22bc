//! Small packages in memory, and tables of the findings that each gives.

use package_sdk::check::{Analysis, analyse};
use package_sdk::package::{Environment, Selection, Workspace};
use package_sdk::source::Memory;

/// A path within the package `p`, and the file's text.
pub type File = (String, String);

pub fn file(path: &str, text: &str) -> File {
    (path.to_owned(), text.to_owned())
}

/// `spec` is the inside of a flow mapping.
pub fn object(kind: &str, key: &str, spec: &str) -> File {
    (format!("{kind}/{key}.yaml"), format!("apiVersion: taimen.ai/v1\nkind: {kind}\nkey: {key}\nspec: {{{spec}}}"))
}

pub fn manifest(spec: &str) -> File {
    ("package.yaml".to_owned(), object("Package", "p", &format!("version: 1.0.0, displayName: P, {spec}")).1)
}

pub fn analysis(files: &[File]) -> Analysis {
    let mut memory = Memory::default();
    for (path, text) in [&manifest("")].into_iter().chain(files) {
        memory.insert(path.strip_prefix("..").map_or_else(|| format!("/w/p/{path}"), |path| format!("/w{path}")), text);
    }
    let installation = files.iter().any(|(path, _)| path == "../i.yaml").then(|| "/w/i.yaml".into());
    let selection = Selection { working_directory: "/w/p".into(), paths: Vec::new(), installation };
    analyse(Workspace::load(&memory, &selection, &Environment::default()))
}

/// Each finding as its code and the text that it underlines, with `?` after the code of a warning.
pub fn found(files: &[File]) -> String {
    let analysis = analysis(files);
    let lines = analysis.all_findings().map(|finding| {
        let mark = if finding.is_error() { "" } else { "?" };
        format!("{}{mark} {}", finding.code.name(), finding.span.as_ref().unwrap().text())
    });
    lines.collect::<Vec<_>>().join("; ")
}

/// Compares each case's findings with what it states, and shows all that differ.
#[track_caller]
pub fn table<Files: AsRef<[File]>>(package: impl Fn(&str) -> Files, cases: &[(&str, &str)]) {
    let actual = cases.iter().map(|(case, expected)| (case, expected, found(package(case).as_ref())));
    let wrong: Vec<_> = actual.filter(|(_, expected, actual)| *expected != actual).collect();
    assert!(wrong.is_empty(), "case, expected, actual: {wrong:#?}");
}
