//! Maps of expressions against the schema that receives their values: the data, a skill's input, a task's fields.

use super::Checker;
use super::expressions::converted;
use super::schemas::is_object_schema;
use super::scope::Scope;
use crate::expr::Type;
use crate::finding::{Code, Finding};
use crate::json::{Json, type_names};
use crate::model::Kind;
use crate::model::common::CelMap;
use crate::model::process::{Call, Step};
use crate::shape::OwnSchema;
use crate::suggest::listing;
use crate::yaml::Node;

#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub schema: &'a Json,
    /// Where that schema is written.
    pub node: Node<'a>,
    noun: &'static str,
    unknown: Code,
    mismatch: Code,
}

impl<'a> Target<'a> {
    pub fn data(schema: &'a Json, node: Node<'a>) -> Self {
        Self { schema, node, noun: "the data", unknown: Code::UnknownDataField, mismatch: Code::DataTypeMismatch }
    }

    /// Follows a dotted key. `Ok(None)` where the schema stops saying anything.
    fn follow(&self, key: Node) -> Result<Option<(&'a Json, Node<'a>)>, Box<Finding>> {
        let (mut schema, mut node, mut start) = (self.schema, self.node, 0);
        for name in key.text().split('.') {
            let only_objects = type_names(schema).all(|name| matches!(name, "object" | "null"));
            if let Some(properties) = schema["properties"].as_object().filter(|_| only_objects) {
                let Some(property) = properties.get(name) else {
                    let range = start..start + name.len();
                    let message = format!("{} has no field `{}`", self.noun, &key.text()[..range.end]);
                    let finding = key.finding_at(key.span_within(range.clone()), self.unknown, message);
                    let finding =
                        finding.related(node.get("properties").focus(), format!("`{name}` is not among these"));
                    return Err(finding
                        .suggest(name, properties.keys().map(String::as_str), |meant| key.replace(range, meant))
                        .into());
                };
                (schema, node) = (property, node.get("properties").get(name));
            } else if schema["additionalProperties"].is_object() {
                (schema, node) = (&schema["additionalProperties"], node.get("additionalProperties"));
            } else {
                return Ok(None);
            }
            start += name.len() + 1;
        }
        Ok(Some((schema, node)))
    }
}

/// Only `type` is compared: not `enum`, `format`, bounds or what lies below.
fn fits(ty: &Type, schema: &Json) -> bool {
    let admitted: &[&str] = match ty.non_null() {
        Type::String | Type::Bytes | Type::Timestamp | Type::Duration => &["string"],
        Type::Int | Type::Uint => &["integer", "number"],
        Type::Double => &["number"],
        Type::Bool => &["boolean"],
        Type::Null => &["null"],
        Type::List(_) => &["array"],
        Type::Map(..) | Type::Record(_) => &["object"],
        _ => return true,
    };
    type_names(schema).next().is_none() || type_names(schema).any(|name| admitted.contains(&name))
}

fn conversion(ty: &Type, schema: &Json) -> Option<(&'static str, &'static str)> {
    match (type_names(schema).next()?, ty.non_null()) {
        ("string", Type::Int | Type::Uint | Type::Double | Type::Bool) => Some(("string(", ")")),
        ("integer", Type::Double | Type::String) => Some(("int(", ")")),
        ("number", Type::String) => Some(("decimal(", ")")),
        _ => None,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn write_data(&mut self, map: &'a CelMap, scope: &Scope<'a>) {
        self.written.extend(map.keys());
        self.write(map, self.data, scope);
    }

    /// Without a target, only compiles the values.
    pub(super) fn write(&mut self, map: &CelMap, target: Option<Target>, scope: &Scope<'a>) {
        for (key, cel) in map.iter() {
            let expr = self.compile(cel, scope);
            let (Some(target), Some(key)) = (target, self.source.sound(key.node)) else { continue };
            match (target.follow(key), expr) {
                (Err(finding), _) => self.findings.push(*finding),
                (Ok(Some((schema, declared))), Some(expr)) if !fits(expr.result_type(), schema) => {
                    let (ty, node) = (expr.result_type(), self.node(cel.node));
                    let code = self.misfit_code(&expr, scope, |ty| fits(ty, schema), target.mismatch);
                    let message = format!(
                        "`{}` takes {}, but this gives `{}`",
                        key.text(),
                        listing(type_names(schema)),
                        ty.non_null()
                    );
                    let finding = node.finding(code, message).related(declared.get("type").focus(), "declared here");
                    self.findings.push(converted(finding, node, conversion(ty, schema)));
                }
                _ => {}
            }
        }
    }

    /// Where a schema of a visible object is written.
    pub(super) fn schema_node(&self, kind: Kind, identity: &str, schema: &OwnSchema) -> Option<Node<'a>> {
        Some(self.context.catalog.get(kind, identity)?.source.document.node(schema.node))
    }

    pub(super) fn custom_fields(&mut self, fields: &CelMap, task_type: &str, scope: &Scope<'a>) {
        let schema = self.context.catalog.task_type(task_type).map(|task_type| &task_type.field_schema);
        let target = schema.filter(|schema| is_object_schema(schema.json())).and_then(|schema| {
            let (node, noun) = (self.schema_node(Kind::TaskType, task_type, schema)?, "the task type");
            Some(Target {
                schema: schema.json(),
                node,
                noun,
                unknown: Code::UnknownCustomField,
                mismatch: Code::CustomFieldTypeMismatch,
            })
        });
        self.write(fields, target, scope);
    }

    pub(super) fn skill_input(&mut self, step: &Step, call: &Call, skill: &str, scope: &Scope<'a>) {
        let schema = self.context.catalog.skill(skill).map(|skill| skill.inputs());
        let target = schema.filter(|schema| is_object_schema(schema.json())).and_then(|schema| {
            let (node, noun) = (self.schema_node(Kind::Skill, skill, schema)?, "the skill's input");
            Some(Target {
                schema: schema.json(),
                node,
                noun,
                unknown: Code::UnknownSkillInput,
                mismatch: Code::SkillInputTypeMismatch,
            })
        });
        self.write(&call.input, target, scope);
        let Some(target) = target.filter(|_| step.input.from.is_none() && self.source.is_sound_below(step.node)) else {
            return;
        };
        let required = target.schema["required"].as_array().into_iter().flatten().filter_map(Json::as_str);
        let missing: Vec<_> =
            required.filter(|name| !call.input.keys().any(|key| key.split('.').next() == Some(name))).collect();
        if !missing.is_empty() {
            let (call, input) = (self.node(call.node), self.node(call.input.node));
            let message = format!("`{skill}` needs {} in its input", listing(missing));
            let finding = call
                .finding_at(input.present().unwrap_or(call).focus(), Code::SkillInputMissing, message)
                .absent("input");
            self.findings.push(finding.related(target.node.get("required").focus(), "required here"));
        }
    }
}
