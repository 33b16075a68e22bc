//! The folder of written scenarios, and which of its files may be replaced.
//!
//! The first line of a written file holds a checksum of the rest. Once that no longer fits, the file is the author's.

use std::collections::BTreeSet;
use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::package::{Package, Scenario};
use crate::source::{File, Snapshot};

const FOLDER: &str = "tests/generated";

fn header(body: &str) -> String {
    // Git may change the line ends, and an editor the end of the file, and neither is an edit.
    let lines =
        body.trim_end().lines().fold(Sha256::new(), |digest, line| digest.chain_update(line).chain_update("\n"));
    let checksum: String = lines.finalize().iter().take(6).map(|byte| format!("{byte:02x}")).collect();
    format!(
        "# Written by `package-sdk explore --write`, which replaces this file until you edit it. Checksum: {checksum}"
    )
}

pub fn stamped(body: &str) -> String {
    format!("{}\n{body}", header(body))
}

/// Whether `explore` wrote this scenario, and nobody has changed it or moved it out of its folder.
pub fn is_untouched(scenario: &Scenario) -> bool {
    let is_in_folder = scenario.source.path.rsplit_once('/').is_some_and(|(folder, _)| folder == FOLDER);
    let text = scenario.source.document.file().text();
    is_in_folder && text.split_once('\n').is_some_and(|(first, body)| first.trim_end() == header(body))
}

/// The names that new files cannot have, in lower case because some file systems ignore the difference.
pub struct Names(BTreeSet<String>);

impl Names {
    pub fn new(snapshot: &dyn Snapshot, package: &Package, replaced: &[Arc<File>]) -> Self {
        let files = snapshot.list(&package.folder.join(FOLDER), 1).into_iter();
        let kept = files.filter(|path| replaced.iter().all(|file| file.path() != path));
        Self(kept.filter_map(|path| Some(path.file_name()?.to_str()?.split('.').next()?.to_lowercase())).collect())
    }

    /// A path in the package, without a suffix, that no file has.
    pub fn claim(&mut self, stem: &str) -> String {
        let mut name = stem.to_owned();
        for number in 2.. {
            if self.0.insert(name.clone()) {
                break;
            }
            name = format!("{stem}-{number}");
        }
        format!("{FOLDER}/{name}")
    }
}
