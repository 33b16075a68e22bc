//! `kind: KnowledgePack`: an ontology for the knowledge base.

use super::common::*;
use crate::shape::*;

pub const PACK_NAME: Shape = RULE_KEY.sized(0, 64);
const NAME: Shape = TERM.sized(0, 64);
const TITLE: Shape = text(0, 200);

pub const KNOWLEDGE_PACK: Shape = object! {
    /// Its name, equal to the object's `key`.
    required "name": PACK_NAME,
    /// Its major version.
    required "version": at_least(1),
    /// Shared by all organisations (`common`, the default), or one `tenant`'s own.
    optional "scope": Shape::Words(&["common", "tenant"]),
    /// The namespace of its terms.
    optional "namespace": text(1, MANY),
    /// What it describes.
    optional "description": text(0, 1000),
    /// The ontologies whose terms it builds on.
    optional "extends": list(&pattern!(r"^[a-z0-9][a-z0-9._-]{0,63}@[^@\s]+$", "an ontology with its version, such as `default@1`"), 0, 10),
    /// The kinds of node.
    required "kinds": list(&KIND, 0, 64),
    /// The relations between nodes.
    optional "relations": list(&RELATION, 0, 128),
    /// Further attributes for some nodes of a kind.
    optional "profiles": list(&object! {
        /// The kind.
        required "kind": NAME,
        /// Only nodes with this attribute value.
        optional "when": object! {
            /// The attribute.
            required "attr": TEXT,
            /// Its value.
            required "equals": Shape::Either(&[TEXT, NUMBER, Shape::Bool]),
        },
        /// The name that people see.
        optional "title": TITLE,
        /// The JSON Schema of the attributes.
        required "attributes": ATTRIBUTES,
    }, 0, 64),
    /// Reminders about nodes that are about to lapse.
    optional "expiry": list(&object! {
        /// The kind.
        required "kind": NAME,
        /// The role to remind.
        optional "role": SLUG.sized(0, MANY),
        /// How many days ahead.
        optional "leadDays": integer(1, 365),
    }, 0, 64);
    name: "KnowledgePack", doc: "The kinds and relations that processes may use in the knowledge base."
};

const KIND: Shape = object! {
    /// Its name.
    required "kind": NAME,
    /// The name that people see.
    optional "title": TITLE,
    /// What such a node stands for.
    optional "description": text(0, 2000),
    /// Other names of the kind.
    optional "kindAliases": list(&NAME, 0, 16),
    /// Words by which people call it.
    optional "aliases": list(&TEXT, 0, 16),
    /// What identifies a node.
    optional "naturalKey": Shape::Either(&[text(1, MANY), OBJECT]),
    /// Patterns by which its keys are recognised in text.
    optional "idPatterns": list(&TEXT, 0, 8),
    /// The JSON Schema of its attributes.
    optional "attributes": ATTRIBUTES,
    /// What a text search looks at.
    optional "searchable": object! {
        /// The attributes to index.
        required "fields": list(&FIELD_NAME.sized(0, 64), 1, 20),
    },
};

const RELATION: Shape = object! {
    /// Its name.
    required "relation": NAME,
    /// The name that people see.
    optional "title": TITLE,
    /// The kinds that it may start from.
    optional "fromKinds": list(&NAME, 0, 64),
    /// The kinds that it may lead to.
    optional "toKinds": list(&NAME, 0, 64),
    /// It holds for a period, and its history is kept. True by default.
    optional "temporal": Shape::Bool,
    /// How many of it one node may have; `many` by default.
    optional "cardinality": Shape::Words(&["one", "many"]),
};

const DATE_ATTRIBUTE: Shape = object! {
    required "type": Shape::Words(&["string"]),
    required "format": Shape::Words(&["date"]);
    name: "DateAttribute", others: Some(&Shape::Any)
};

const ATTRIBUTES: Shape = object! {
    optional "type": Shape::Words(&["object"]),
    optional "properties": object! {
        /// The first day on which the node holds.
        optional "validFrom": DATE_ATTRIBUTE,
        /// The last day on which it holds.
        optional "validUntil": DATE_ATTRIBUTE;
        others: Some(&object! {
            /// The attribute may hold personal data.
            optional "x-personal-data": Shape::Words(&["allowed"]);
            others: Some(&Shape::Any)
        })
    };
    name: "Attributes", others: Some(&Shape::Any)
};
