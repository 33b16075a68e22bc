//! Data that the old version allowed and the new one rejects.
//!
//! Whether one JSON Schema includes another cannot be read off their texts. So values are tried at the edges of both,
//! and a warning rests on an example that the validator accepts under one and refuses under the other.

use std::cell::Cell;
use std::collections::BTreeSet;

use serde_json::json;

use crate::finding::{Code, Finding};
use crate::json::{Json, Object};
use crate::program::Program;

/// How deep in the data examples are sought. It also ends a `$ref` that leads to itself.
const DEPTH: usize = 6;
/// How many schemas are looked into in all, since references may multiply them without end.
const BUDGET: usize = 2000;
const LONGEST_EXAMPLE: u64 = 20_000;

pub fn narrowings(old: &Program, new: &Program) -> Vec<Finding> {
    let (before, after) = (&old.data_schema, &new.data_schema);
    if before.json() == after.json() {
        return Vec::new();
    }
    let search = Search { old: before.json(), new: after.json(), budget: Cell::new(BUDGET) };
    let (mut findings, mut reported) = (Vec::new(), BTreeSet::new());
    for example in search.examples(search.old, search.new, DEPTH) {
        let violations = after.violations(&example);
        if violations.is_empty() || before.violation(&example).is_some() {
            continue;
        }
        // One warning for each field; an object may lack several.
        let subject =
            |it: &crate::json::Violation| (it.path.clone(), (it.keyword == "required").then(|| it.message.clone()));
        for violation in violations.into_iter().filter(|violation| reported.insert(subject(violation))) {
            let root = new.document.node(new.spec.data.node);
            let field = violation
                .path
                .split('/')
                .skip(1)
                .try_fold(root, |node, name| node.get("properties").get(name).present());
            let field = field.unwrap_or(root);
            let shown = violation.to_string();
            let shown = if shown.len() > 200 {
                format!("at {}: `{}` is tighter", violation.path, violation.keyword)
            } else {
                shown
            };
            let message = format!("the new schema rejects data that version {} allowed: {shown}", old.spec.version);
            let finding =
                field.get(&violation.keyword).present().unwrap_or(field).finding(Code::DataSchemaNarrowed, message);
            findings.push(finding.hint("a migration carries the data as it is, so expressions may meet such a value"));
        }
    }
    findings
}

/// The roots of the two schemas.
struct Search<'a> {
    old: &'a Json,
    new: &'a Json,
    budget: Cell<usize>,
}

fn resolved<'a>(root: &'a Json, schema: &'a Json) -> &'a Json {
    schema["$ref"].as_str().and_then(|target| root.pointer(target.strip_prefix('#')?)).unwrap_or(schema)
}

impl Search<'_> {
    /// Values that `old` is likely to allow, the plainest first, with those at the edges of `new` among them.
    fn examples(&self, old: &Json, new: &Json, depth: usize) -> Vec<Json> {
        let (old, new) = (resolved(self.old, old), resolved(self.new, new));
        let Some((depth, budget)) = depth.checked_sub(1).zip(self.budget.get().checked_sub(1)) else {
            return Vec::new();
        };
        self.budget.set(budget);
        if let Some(values) = old["enum"].as_array().cloned().or_else(|| Some(vec![old.get("const")?.clone()])) {
            return values;
        }
        if let Some(options) = old["anyOf"].as_array().or(old["oneOf"].as_array()) {
            return options.iter().flat_map(|option| self.examples(option, new, depth)).collect();
        }
        let types = match &old["type"] {
            Json::String(name) => vec![name.as_str()],
            Json::Array(names) => names.iter().filter_map(Json::as_str).collect(),
            _ if old.get("properties").is_some() => vec!["object"],
            _ => vec!["string", "number", "boolean", "null", "object"],
        };
        let lengths = |least: &str, most: &str| {
            let edges =
                [old[least].as_u64().or(Some(1)), Some(0), new[most].as_u64().map(|most| most.saturating_add(1))];
            edges.into_iter().flatten().filter(|&length| length <= LONGEST_EXAMPLE).map(|length| length as usize)
        };
        let of_type = |name| match name {
            "object" => self.objects(old, new, depth),
            "array" => {
                let items = self.examples(&old["items"], &new["items"], depth);
                let sized = lengths("minItems", "maxItems").filter(|&length| length <= 100);
                let sized = sized.map(|length| items.iter().take(1).cycle().take(length).cloned().collect());
                sized.chain(items.iter().map(|item| json!([item]))).collect()
            }
            "string" => {
                let given = old["examples"].as_array().into_iter().flatten().chain(old.get("default")).cloned();
                given
                    .chain(lengths("minLength", "maxLength").map(|length| "a".repeat(length).into()))
                    .chain([json!("?")])
                    .collect()
            }
            "number" | "integer" => {
                let bounds = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
                let edges =
                    [old, new].into_iter().flat_map(|schema| bounds.map(|bound| schema[bound].as_f64())).flatten();
                let near = edges.chain([1.0]).flat_map(|edge| [0.0, 1.0, -1.0, 0.5, -0.5].map(|offset| edge + offset));
                near.filter(|value| name == "number" || value.fract() == 0.0).map(crate::json::number).collect()
            }
            "boolean" => vec![json!(true), json!(false)],
            _ => vec![Json::Null],
        };
        types.into_iter().flat_map(of_type).collect()
    }

    /// The object with only the required fields, and then with one field varied at a time.
    fn objects(&self, old: &Json, new: &Json, depth: usize) -> Vec<Json> {
        let required: Vec<_> = old["required"].as_array().into_iter().flatten().filter_map(Json::as_str).collect();
        let declared = old["properties"].as_object().into_iter().flat_map(Object::keys).map(String::as_str);
        let field = |name| (name, &old["properties"][name], &new["properties"][name]);
        // A field whose schema is the same on both sides matters only if it must be there.
        let fields = declared.chain(required.iter().copied()).collect::<BTreeSet<_>>().into_iter().map(field);
        let fields =
            fields.filter(|(name, old, new)| required.contains(name) || old != new || old.to_string().contains("$ref"));
        let fields: Vec<_> = fields.map(|(name, old, new)| (name, self.examples(old, new, depth))).collect();
        let least = fields.iter().filter(|(name, _)| required.contains(name));
        let least: Json = least.filter_map(|(name, values)| Some((*name, values.first()?.clone()))).collect();
        let varied = fields.into_iter().flat_map(|(name, values)| values.into_iter().map(move |value| (name, value)));
        let varied = varied.map(|(name, value)| {
            let mut object = least.clone();
            object[name] = value;
            object
        });
        std::iter::once(least.clone()).chain(varied).collect()
    }
}
