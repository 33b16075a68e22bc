//! `.layout/<process>.json`, in which the visual editor keeps the place of each element.

use std::io;
use std::path::{Path, PathBuf};

use super::{Rename, words};
use crate::index::{Buffer, Index};
use crate::shape::Sort;
use crate::source::{Edit, File};
use crate::yaml;

pub fn path(package: &Path, process: &str) -> PathBuf {
    package.join(".layout").join(format!("{process}.json"))
}

impl Rename<'_> {
    pub(super) fn in_layout(&self, buffer: Buffer, index: &Index) -> Result<Vec<Edit>, String> {
        let old = &*self.old.name;
        let Some(process) = self.old.body.filter(|_| Sort::ELEMENTS.contains(&self.old.sort)).map(|it| it.document())
        else {
            return Ok(Vec::new());
        };
        let folders = index.analysis.packages.iter().map(|checked| &checked.package.folder);
        let folder = folders.filter(|folder| process.file().path().starts_with(folder)).max();
        let key = process.root().get("key").text();
        let unusable = |why: String| format!("`{old}` cannot be renamed in `.layout/{key}.json`: {why}");
        let file = match folder.map(|folder| buffer.snapshot.read(&path(folder, key))) {
            Some(Ok(file)) if words(file.text(), old).next().is_some() => file,
            Some(Err(error)) if error.kind() != io::ErrorKind::NotFound => return Err(unusable(error.to_string())),
            _ => return Ok(Vec::new()),
        };
        // The platform never reads this file, so a byte order mark does no harm.
        let (layout, findings) = yaml::parse_json(&File::new(file.path(), file.text()));
        if let Some(fault) = findings.into_iter().next() {
            return Err(unusable(fault.message));
        }
        let nodes = layout.root().get("nodes");
        // A place that was left behind under the new name takes the old one, since no key may come twice.
        let keys = [(old, self.new), (self.new, old)].into_iter().filter(|_| nodes.has(old));
        let edits = keys.filter_map(|(from, to)| nodes.get(from).present()?.key().replace(0..from.len(), to));
        Ok(edits.map(|edit| Edit { span: file.span(edit.span.range), ..edit }).collect())
    }
}
