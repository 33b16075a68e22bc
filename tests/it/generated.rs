//! The files that are generated from the source. `UPDATE_GENERATED=1` rewrites them.

use std::fs;

use package_sdk::model;
use package_sdk::report::manual;

use crate::support::project;

#[test]
fn generated_files_are_current() {
    let schemas = model::schemas().map(|(name, schema)| (format!("schema/{name}"), format!("{schema:#}\n")));
    let mut stale = Vec::new();
    for (name, text) in schemas.into_iter().chain([("docs/codes.md".to_owned(), manual::page())]) {
        let path = project().join(&name);
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            fs::write(path, text).unwrap();
        } else if !fs::read_to_string(path).is_ok_and(|saved| saved.lines().eq(text.lines())) {
            stale.push(name);
        }
    }
    assert!(stale.is_empty(), "{stale:?} are stale: run `UPDATE_GENERATED=1 cargo test --test it generated`");
}
