//! The JSON Schemas inside a process: its data and its forms.

use super::Checker;
use super::writes::Target;
use crate::check::guards::invalid_schema;
use crate::finding::Code;
use crate::json::Json;
use crate::model::process::TaskForm;
use crate::package::file_reference;
use crate::shape::Data;

pub fn is_object_schema(schema: &Json) -> bool {
    schema["type"] == "object"
}

impl<'a> Checker<'a> {
    pub(super) fn data_schema(&mut self) {
        let data = &self.spec.data;
        let Some(root) = self.source.sound(data.node) else { return };
        if !self.is_valid_schema(data, Code::InvalidDataSchema) {
            return;
        }
        if let Some(reference) = file_reference(root) {
            // The loader has said why. The platform goes on to these two, which must not suggest another cause.
            let (unresolved, untyped) = ("so this `$ref` stays unresolved", "so the data has no schema");
            let message = |consequence| format!("the file was not loaded, {consequence}");
            self.findings.push(reference.finding(Code::UnresolvedDataRef, message(unresolved)));
            return self.findings.push(root.finding(Code::InvalidDataSchema, message(untyped)));
        }
        for reference in root.descendants().map(|node| node.get("$ref")) {
            if reference.as_str().is_some_and(|target| !target.starts_with('#')) {
                let finding = reference.finding(Code::UnresolvedDataRef, "the platform does not follow this `$ref`");
                self.findings.push(
                    finding.hint("only `data: {$ref: <file>}`, with no other key, brings in a file of the package"),
                );
            }
        }
        if is_object_schema(data) {
            self.data = Some(Target::data(data, root));
        } else {
            let span = root.get("type").present().unwrap_or(root).focus();
            self.findings.push(root.finding_at(
                span,
                Code::InvalidDataSchema,
                "the schema of the data must have `type: object`",
            ));
        }
    }

    /// The schema of a form, if it can type the step's result.
    pub(super) fn form(&mut self, form: &'a TaskForm) -> Option<&'a Data> {
        self.source.sound(form.schema.node)?;
        (self.is_valid_schema(&form.schema, Code::InvalidFormSchema) && is_object_schema(&form.schema))
            .then_some(&form.schema)
    }

    fn is_valid_schema(&mut self, schema: &Data, code: Code) -> bool {
        let fault = invalid_schema(schema, self.node(schema.node), code);
        let valid = fault.is_none();
        self.findings.extend(fault);
        valid
    }
}
