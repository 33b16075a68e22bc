//! What the fuzz targets share.

use std::path::Path;

use package_sdk::check::{Analysis, analyse};
use package_sdk::package::{Environment, Selection, Workspace};
use package_sdk::source::{Disk, Snapshot};

pub fn analysis(snapshot: &dyn Snapshot, folder: &Path) -> Analysis {
    let selection = Selection { working_directory: folder.to_owned(), paths: Vec::new(), installation: None };
    analyse(Workspace::load(snapshot, &selection, &Environment::default()))
}

/// A package under `examples/`.
pub fn example(path: &str) -> Analysis {
    analysis(&Disk, &Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples").join(path))
}
