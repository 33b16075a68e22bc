//! Loads and checks a package, runs its scenarios, applies its fixes, and asks what an editor would.
//!
//! The input holds the package's files, each after a line `==> path <==`.

#![no_main]

use std::path::Path;

use package_sdk::ide::{self, Buffer};
use package_sdk::report::{Places, github, sarif, text};
use package_sdk::scenario;
use package_sdk::source::{Memory, Snapshot, applied};
use package_sdk_fuzz::analysis;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (folder, mut memory, mut last) = (Path::new("/fuzzed"), Memory::default(), None);
    for (name, text) in input.split("==> ").filter_map(|file| file.split_once(" <==\n")) {
        memory.insert(last.insert(folder.join(name)).clone(), text);
    }
    let (analysis, places) = (analysis(&memory, folder), Places::new(folder));
    for finding in analysis.all_findings() {
        for span in finding.span.iter().chain(finding.related.iter().map(|related| &related.span)) {
            assert!(span.file.text().get(span.range.clone()).is_some(), "{finding:?}");
        }
        if let Some(fix) = &finding.fix {
            let mut edits = fix.edits.clone();
            edits.sort_by_key(|edit| edit.span.range.start);
            applied(&edits);
        }
    }
    text::findings(analysis.all_findings(), &places);
    sarif::log(analysis.all_findings(), &places);
    let annotations = github::annotations(analysis.all_findings(), &places);
    assert_eq!(annotations.lines().count(), analysis.all_findings().count());
    for &index in &analysis.workspace.selected {
        let run = scenario::run(&analysis, index, &analysis.packages[index].package.scenarios, Vec::new());
        text::run(&run, true, &places);
    }
    if let Some(file) = last.and_then(|path| memory.read(&path).ok()) {
        let buffer = Buffer { analysis: &analysis, snapshot: &memory, file: &file };
        // Any change to the input moves the cursor.
        let offset = input.bytes().map(usize::from).sum::<usize>() % (file.text().len() + 1);
        ide::complete(buffer, offset);
        ide::signature_help(buffer, offset);
        ide::hover(buffer, offset);
        ide::references(buffer, offset);
        ide::document_symbols(buffer);
        ide::semantic_tokens(buffer);
    }
});
