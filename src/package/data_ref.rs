//! `{$ref: <file>}`: the schema of a process's data, or of a component's parameter, kept in a file of its own.

use std::path::Path;

use super::load::Loader;
use crate::finding::{Code, Finding};
use crate::yaml::{self, Document, Node};

/// The `$ref` of a `data` that is nothing but the name of a file.
pub fn file_reference(data: Node) -> Option<Node> {
    let reference = data.get("$ref");
    let target = reference.as_str()?;
    (data.entries().len() == 1 && !target.starts_with('#') && !target.contains("://")).then_some(reference)
}

impl Loader<'_> {
    /// Puts the file that `spec.data` names in its place. Any other `$ref` is left for the checker to refuse.
    pub(super) fn inline_data(&self, document: &mut Document, findings: &mut Vec<Finding>) {
        let data = document.root().get("spec").get("data");
        let Some(reference) = file_reference(data) else { return };
        let target = reference.text();
        match self.referenced(reference, target, self.folder_of(document), findings) {
            Ok(schema) if !schema.root().is_map() => {
                let message = format!("`{target}` must hold a mapping: the JSON Schema of the data");
                findings.push(reference.finding(Code::UnresolvedDataRef, message));
            }
            Ok(schema) => document.inline(data.id, reference.id, &schema),
            Err(finding) => findings.push(*finding),
        }
    }

    /// The parameters of a component whose `schema: {$ref: <file>#<pointer>}` leads to no mapping.
    pub(super) fn unresolved_parameters(&self, document: &Document) -> Vec<Finding> {
        let references = document.root().at("/spec/params").children().map(|parameter| parameter.at("/schema/$ref"));
        let faults = references.filter_map(|reference| {
            let text = reference.as_str().filter(|text| !text.starts_with('#'))?;
            let (file, pointer) = text.split_once('#').unwrap_or((text, ""));
            // The target may be an object of the package, whose faults are reported on its own account.
            let read = |from| self.referenced(reference, file, from, &mut Vec::new());
            // Which folder the platform starts from is not documented, so either will do.
            match read(self.folder_of(document)).or_else(|finding| read(self.folder).map_err(|_| finding)) {
                Ok(target) if target.root().at(pointer).is_map() => None,
                Ok(_) => Some(reference.finding_at(
                    reference.span_within(text.len() - pointer.len()..text.len()),
                    Code::UnresolvedSchemaRef,
                    format!("`{file}` has no mapping at `#{pointer}`"),
                )),
                Err(finding) => Some(Finding { code: Code::UnresolvedSchemaRef, ..*finding }),
            }
        });
        faults.collect()
    }

    fn folder_of<'a>(&'a self, document: &'a Document) -> &'a Path {
        document.file().path().parent().unwrap_or(self.folder)
    }

    /// Reads the file `target`, which the start of `reference` names relative to the folder `from`.
    fn referenced(
        &self,
        reference: Node,
        target: &str,
        from: &Path,
        findings: &mut Vec<Finding>,
    ) -> Result<Document, Box<Finding>> {
        let refuse = |why: &str| Box::new(reference.finding(Code::UnresolvedDataRef, format!("`{target}` {why}")));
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
        if !self.published.holds() {
            return Err(refuse("is more than the package can hold"));
        }
        let file = self.snapshot.read(&path).map_err(|error| refuse(&format!("cannot be read: {error}")))?;
        let (schema, faults) = yaml::parse_by_name(&file);
        self.published.spend(schema.size());
        findings.extend(faults);
        if schema.is_complete() { Ok(schema) } else { Err(refuse("does not parse")) }
    }
}
