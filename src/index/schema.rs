//! The fields of an author's JSON Schema, as nodes. The `outputs` of a decision table count as one too.

use std::collections::HashSet;

use super::Definition;
use crate::shape::*;
use crate::yaml::Node;

const TYPE: Shape = Shape::Words(&["string", "integer", "number", "boolean", "array", "object", "null"]);
const SCHEMAS: Shape = list(&SCHEMA, 0, MANY);

/// The common keywords. They are only offered and explained: the meta-schema is what judges a schema.
pub(super) static KEYWORDS: Shape = object! {
    /// The type of the value.
    optional "type": Shape::Either(&[TYPE, list(&TYPE, 0, MANY)]),
    /// The fields of an object.
    optional "properties": map(&TEXT.declares(Sort::Field), &SCHEMA),
    /// The fields that must be present. In expressions the others may be null.
    optional "required": list(&TEXT.field(FieldOf::Schema), 0, MANY),
    /// The schema of each item of an array.
    optional "items": SCHEMA,
    /// The schema of the fields that `properties` does not list; `false` refuses them.
    optional "additionalProperties": Shape::Either(&[Shape::Bool, SCHEMA]),
    /// The name that people see.
    optional "title": TEXT,
    /// What the value means.
    optional "description": TEXT,
    /// The only values allowed.
    optional "enum": ARRAY,
    /// `date-time` and `duration` make a string that is not `required` a time in expressions.
    optional "format": Shape::Words(&["date-time", "duration", "date", "email", "uri", "uuid"]),
    /// The value to assume when there is none.
    optional "default": Shape::Any,
    /// The least number.
    optional "minimum": NUMBER,
    /// The greatest number.
    optional "maximum": NUMBER,
    /// The fewest characters.
    optional "minLength": INTEGER,
    /// The most characters.
    optional "maxLength": INTEGER,
    /// A regular expression that the string must match.
    optional "pattern": TEXT,
    /// The fewest items.
    optional "minItems": INTEGER,
    /// The most items.
    optional "maxItems": INTEGER,
    /// Another schema: `#/$defs/<name>`, or a file of the package as the whole `data` of a process.
    optional "$ref": TEXT,
    /// Schemas for `$ref` to name. Expressions take no types from them.
    optional "$defs": map(&TEXT, &SCHEMA),
    /// The value must fit all of these.
    optional "allOf": SCHEMAS,
    /// The value must fit at least one of these.
    optional "anyOf": SCHEMAS,
    /// The value must fit exactly one of these.
    optional "oneOf": SCHEMAS,
    /// The value must not fit this.
    optional "not": SCHEMA,
    /// Chooses between `then` and `else`.
    optional "if": SCHEMA,
    /// Applies when the value fits `if`.
    optional "then": SCHEMA,
    /// Applies when it does not.
    optional "else": SCHEMA;
    others: Some(&Shape::Any)
};

/// Follows one local `$ref`, from the nearest node above that has its target.
pub fn resolved(schema: Node) -> Node {
    let pointer = schema.get("$ref").text().strip_prefix('#').filter(|it| it.starts_with('/'));
    let target = pointer.and_then(|pointer| schema.ancestors().find_map(|root| root.at(pointer).present()));
    target.filter(|_| !schema.has("properties")).unwrap_or(schema)
}

pub fn fields(schema: Node<'_>) -> Vec<Definition<'_>> {
    let columns = schema.items().map(|column| Definition::declared(Sort::Output, column.get("id")));
    let properties = resolved(schema).get("properties").entries();
    let field = |(key, value)| Definition { body: Some(value), ..Definition::named(Sort::Field, key) };
    properties.map(field).chain(columns).collect()
}

/// The schema of what stands under a name, or under a number in a list.
pub fn member<'a>(schema: Node<'a>, name: &str) -> Node<'a> {
    resolved(schema).get("properties").get(name).present().unwrap_or_else(|| element(schema))
}

/// The schema of the items of a list, or of the values of an open mapping.
pub fn element(schema: Node) -> Node {
    let inner = resolved(schema);
    if schema.is_list() { schema } else { inner.get("items").present().unwrap_or(inner.get("additionalProperties")) }
}

/// The schema that a branch of `allOf`, `if` and the like adds to; any other schema as it is.
pub fn main(schema: Node) -> Node {
    let holder = if schema.parent().is_list() { schema.parent() } else { schema };
    let is_branch = matches!(holder.key().text(), "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else");
    if is_branch && holder.parent().key().text() != "properties" { main(holder.parent()) } else { schema }
}

/// Whether a value of this schema has the field, at any depth.
pub fn holds(schema: Node, field: &Definition) -> bool {
    let (mut pending, mut seen) = (vec![schema], HashSet::new());
    while let Some(schema) = pending.pop() {
        if schema.exists() && seen.insert(schema.id) {
            let own = fields(schema);
            if own.iter().any(|other| other.is(field)) {
                return true;
            }
            pending.extend(own.iter().filter_map(|other| other.body).chain([element(schema)]));
        }
    }
    false
}
