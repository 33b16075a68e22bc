//! The `contentHash` of a package, as the Python SDK computes it.

use std::path::Path;
use std::{fs, io};

use sha2::{Digest, Sha256};

/// Whether a path within a package, written with `/`, counts towards its hash.
pub(super) fn is_content(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    path.split('/').next() != Some(".layout")
        && !path.split('/').any(|part| matches!(part, ".git" | "__pycache__"))
        && !name.ends_with(".pyc")
        && !matches!(name, ".DS_Store" | "Thumbs.db")
}

pub fn content_hash(folder: &Path) -> io::Result<String> {
    let mut files = Vec::new();
    collect(folder, "", &mut files)?;
    files.sort();
    let mut digest = Sha256::new();
    for path in files {
        let content = fs::read(folder.join(&path)).map_err(|error| io::Error::other(format!("`{path}`: {error}")))?;
        digest.update(format!("{path}\0{}\0", content.len()));
        digest.update(content);
    }
    Ok(format!("sha256:{}", hex(&digest.finalize())))
}

/// A link to a file counts as that file, and one to a folder is not entered.
fn collect(folder: &Path, prefix: &str, files: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = format!("{prefix}{}", entry.file_name().display());
        if entry.file_type()?.is_dir() {
            let prefix = path + "/";
            if is_content(&prefix) {
                collect(&entry.path(), &prefix, files)?;
            }
        } else if is_content(&path) && entry.path().is_file() {
            files.push(path);
        }
    }
    Ok(())
}

pub(super) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
