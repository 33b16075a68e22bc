//! `data: {$ref: <file>}`: a process's data schema kept in a file of its own.

use std::path::Path;

use super::load::Loader;
use crate::finding::{Code, Finding};
use crate::yaml::{self, Document, Node};

impl Loader<'_> {
    /// Puts the file that `spec.data` names in its place. Any other `$ref` is left for the checker to refuse.
    pub(super) fn inline_data(&self, document: &mut Document, findings: &mut Vec<Finding>) {
        let data = document.root().get("spec").get("data");
        let reference = data.get("$ref");
        let is_file = |target: &&str| data.entries().len() == 1 && !target.starts_with('#') && !target.contains("://");
        let Some(target) = reference.as_str().filter(is_file) else { return };
        match self.referenced(reference, target, findings) {
            Ok(schema) => document.inline(data.id, reference.id, &schema),
            Err(finding) => findings.push(*finding),
        }
    }

    /// Reads the mapping in the file `target`, which `reference` names relative to its own file.
    fn referenced(&self, reference: Node, target: &str, findings: &mut Vec<Finding>) -> Result<Document, Box<Finding>> {
        let refuse = |why: &str| Box::new(reference.finding(Code::UnresolvedDataRef, format!("`{target}` {why}")));
        let from = reference.document().file().path().parent().unwrap_or(self.folder);
        let Some(path) = self.snapshot.resolve(&from.join(target)) else {
            let known: Vec<_> = self.paths.iter().filter(|path| path.starts_with("schemas/")).collect();
            let up = "../".repeat(from.strip_prefix(self.folder).map_or(0, |inner| inner.iter().count()));
            let known: Vec<_> = known.iter().map(|path| format!("{up}{path}")).collect();
            let finding = refuse("does not exist; the path is relative to this file");
            return Err(finding
                .suggest(target, known.iter().map(String::as_str), |meant| reference.replace(0..target.len(), meant))
                .into());
        };
        let inner = path.strip_prefix(self.folder).map_err(|_| refuse("is outside the package"))?;
        if !self.paths.iter().any(|known| Path::new(known) == inner) {
            return Err(refuse(
                "is not a file that the platform receives: it must end in `.yaml`, `.yml` or `.json`, and not be hidden",
            ));
        }
        let file = self.snapshot.read(&path).map_err(|error| refuse(&format!("cannot be read: {error}")))?;
        let (schema, faults) = yaml::parse_by_name(&file);
        findings.extend(faults);
        if !schema.is_complete() {
            Err(refuse("does not parse"))
        } else if !schema.root().is_map() {
            Err(refuse("must hold a mapping: the JSON Schema of the data"))
        } else {
            Ok(schema)
        }
    }
}
