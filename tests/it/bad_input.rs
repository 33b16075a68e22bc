//! Files that are simply broken.

use std::path::{Path, PathBuf};

use package_sdk::check::{Analysis, analyse};
use package_sdk::package::{Environment, Selection, Workspace};
use package_sdk::report::{Places, json, sarif, text};
use package_sdk::scenario;
use package_sdk::source::{Disk, Memory, Snapshot};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{Scratch, project};

const PROCESS: &str = "supplier-invoice/processes/supplier-invoice.yaml";

#[test]
fn a_file_that_does_not_parse_costs_only_itself() {
    let scratch = Scratch::with_example("supplier-invoice");
    scratch.edit("supplier-invoice/skills/bank.transfer.yaml", "required: [transfer]", "required: [transfer");
    scratch.write("supplier-invoice/task-types/invoice-match.yaml", "]");
    scratch.edit(PROCESS, "data.currency}", "data.curency}").edit(PROCESS, "quorum: any", "quorum: some");
    assert_eq!(
        scratch.codes("check supplier-invoice"),
        [
            format!("{PROCESS} expression_type_error"),
            format!("{PROCESS} schema_violation"),
            "supplier-invoice/skills/bank.transfer.yaml invalid_yaml".to_owned(),
            "supplier-invoice/task-types/invoice-match.yaml invalid_yaml".to_owned(),
        ]
    );
}

/// Every example and every fixture package, as the path and text of each file.
fn corpus() -> Vec<(PathBuf, Vec<(PathBuf, String)>)> {
    let manifests = ["examples", "tests/fixtures"].into_iter().flat_map(|folder| Disk.list(&project().join(folder), 4));
    let mut folders: Vec<_> =
        manifests.filter(|path| path.ends_with("package.yaml")).map(|path| path.parent().unwrap().to_owned()).collect();
    folders.sort();
    let files = |folder: &Path| {
        let mut paths = Disk.list(folder, usize::MAX);
        paths.sort();
        paths.into_iter().map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
    };
    folders.into_iter().map(|folder| (folder.clone(), files(&folder))).collect()
}

/// Does all that the commands do with an analysis.
fn exercise(analysis: &Analysis) {
    let places = Places::new("/");
    for finding in analysis.all_findings() {
        let edits = finding.fix.iter().flat_map(|fix| &fix.edits).map(|edit| &edit.span);
        for span in finding.span.iter().chain(finding.related.iter().map(|related| &related.span)).chain(edits) {
            assert!(span.file.text().get(span.range.clone()).is_some(), "{finding:?}");
        }
    }
    text::findings(analysis.all_findings(), &places);
    sarif::log(analysis.all_findings(), &places);
    for &index in &analysis.workspace.selected {
        let run = scenario::run(analysis, index, &analysis.packages[index].package.scenarios, Vec::new());
        assert_eq!(run.is_invalid(), json::run(&run, true)["status"] == "invalid");
        text::run(&run, true, &places);
    }
}

#[test]
fn no_damage_to_a_file_makes_anything_panic() {
    const INSERTS: &[&str] = &[
        "",
        "\n",
        ": ",
        "- ",
        "[",
        "]",
        "{",
        "}",
        ",",
        "'",
        "\"",
        "\\",
        "#",
        "&a ",
        "*a ",
        "!",
        "? ",
        "|\n",
        ">-\n",
        "\t",
        "\r",
        "é",
        "е\u{308}",
        "${X}",
        "<<: ",
        "---\n",
        "null",
        "-1",
        "99999999999999999999",
        "1e999",
        ".",
        "(",
        "{{",
        "$.",
        "P9999999W",
    ];
    let corpus = corpus();
    let cases = std::env::var("PROPTEST_CASES").map_or(400, |cases| cases.parse().unwrap());
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Config::default()
    };
    let index = any::<prop::sample::Index>;
    let damage = (index(), 0..12usize, prop::sample::select(INSERTS), any::<bool>());
    proptest!(config, |(package in index(), file in index(), damages in prop::collection::vec(damage, 1..3))| {
        let (folder, files) = package.get(&corpus);
        let mut memory = Memory::default();
        files.iter().for_each(|(path, text)| memory.insert(path, text));
        let (path, mut text) = file.get(files).clone();
        for (at, length, insert, whole_value) in damages {
            let mut start = text.floor_char_boundary(at.index(text.len() + 1));
            let mut end = text.floor_char_boundary(start + length);
            if let Some(colon) = text[start..].find(": ").filter(|_| whole_value) {
                start += colon + 2;
                end = text[start..].find(['\n', ',', '}']).map_or(text.len(), |length| start + length);
            }
            text.replace_range(start..end, insert);
        }
        memory.insert(path, text);
        let selection = Selection { working_directory: folder.clone(), paths: Vec::new(), installation: None };
        exercise(&analyse(Workspace::load(&memory, &selection, &Environment::default())));
    });
}
