//! Shapes and types that several kinds share.

use chrono::TimeDelta;

use crate::shape::*;
use crate::yaml::{Node, NodeId};

pub const DISPLAY_NAME: Shape = text(1, 200);
pub const TYPE_KEY: Shape =
    pattern!("^[a-z0-9][a-z0-9_-]*$", "a key of lower-case letters, digits, `-` and `_`").sized(0, 63);
const DASHED: Shape = pattern!("^[a-z0-9][a-z0-9-]*$", "a key of lower-case letters, digits and `-`");
/// The key of a role or an agent.
pub const SLUG: Shape = DASHED.sized(2, 63);
/// The same letters, where one is enough.
pub const SHORT_SLUG: Shape = DASHED.sized(0, 63);
pub const RULE_KEY: Shape =
    pattern!("^[a-z0-9][a-z0-9._-]*$", "a key of lower-case letters, digits, `.`, `-` and `_`").sized(0, 128);
pub const ELEMENT_ID: Shape =
    pattern!("^[a-z][a-z0-9-]*$", "a name of lower-case letters, digits and `-` that starts with a letter")
        .sized(0, 63);
/// A kind or a relation of the knowledge base.
pub const TERM: Shape =
    pattern!("^[a-z][a-z0-9_]*$", "a name of lower-case letters, digits and `_` that starts with a letter");
pub const FIELD_NAME: Shape = pattern!("^[A-Za-z_][A-Za-z0-9_]*$", "a name of letters, digits and `_`");
pub const FIELD_PATH: Shape = pattern!(
    r"^[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*$",
    "names of letters, digits and `_`, joined by dots"
);
pub const EVENT_NAME: Shape =
    pattern!(r"^[a-z][a-z0-9_]*(\.[a-z][a-z0-9_]*)+$", "a dotted lower-case name such as `invoice.received`");
pub const SKILL_REFERENCE: Shape =
    pattern!(r"^[^@\s]+@[^@\s]+$", "a skill with its version, such as `mail.send@1`").names("Skill");
pub const VARIABLE_NAME: Shape = pattern!("^[A-Z][A-Z0-9_]*$", "a name of capital letters, digits and `_`");
pub const VARIABLE: Shape = pattern!(r"^\$\{[A-Z][A-Z0-9_]*\}$", "an installation variable such as `${WORKSPACE_ID}`");
pub const VARIABLE_OR_UUID: Shape = pattern!(
    r"^(\$\{[A-Z][A-Z0-9_]*\}|[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12})$",
    "a UUID, or an installation variable such as `${REVIEWER_ID}`"
);
pub const ONTOLOGY: Shape =
    pattern!("^(tenant:)?[a-z0-9][a-z0-9._-]{0,63}@[0-9]+$", "an ontology with its version, such as `default@1`");
pub const HTTPS: Shape = pattern!("^https://", "a URL that starts with `https://`");
pub const STRINGS: Shape = list(&TEXT, 0, MANY);

pub const ROLE_KEY: Shape = SLUG.names("Role");
pub const AGENT_KEY: Shape = SLUG.names("Agent");
pub const TASK_TYPE_KEY: Shape = TYPE_KEY.names("TaskType");
pub const CALENDAR_KEY: Shape = TYPE_KEY.names("Calendar");
pub const PROCESS_KEY: Shape = TYPE_KEY.names("Process");
pub const ARTIFACT_TYPE_KEY: Shape = TYPE_KEY.names("ArtifactType");
/// A person, `role:<slug>` or `agent:<key>`.
pub const PARTY: Shape =
    TEXT.means(Meaning::Prefixed(&[("role:", Meaning::Object("Role")), ("agent:", Meaning::Object("Agent"))]));
/// Values for the fields of a task.
pub const TASK_FIELDS: Shape = map(&TEXT.field(FieldOf::Task), &Shape::Any);

/// The source of a CEL expression. The checker compiles it, and the program finds the result by `node`.
#[derive(Clone, Debug)]
pub struct Cel {
    pub text: Name,
    pub node: NodeId,
}

impl Shaped for Cel {
    const SHAPE: Shape = formed(Form::Expression).sized(1, 4000);
}

impl Decode for Cel {
    fn decode(node: Node) -> Self {
        Self { text: Name::decode(node), node: node.id }
    }
}

/// Dotted paths and the expressions that compute them, in the order written.
pub type CelMap = Entries<Cel>;

impl Shaped for CelMap {
    const SHAPE: Shape = cel_map(&FIELD_PATH);
}

pub const fn cel_map(key: &'static Shape) -> Shape {
    map(key, &Cel::SHAPE).sized(0, 100)
}

/// An ISO 8601 duration as the author wrote it.
#[derive(Clone, Debug)]
pub struct Period {
    pub text: Name,
    pub node: NodeId,
    /// `None` with years or months, which the shape allows although they have no fixed length.
    pub length: Option<TimeDelta>,
}

impl Shaped for Period {
    const SHAPE: Shape = pattern!(
        r"^P(\d+Y)?(\d+M)?(\d+W)?(\d+D)?(T(\d+H)?(\d+M)?(\d+S)?)?$" unless "[PT]$",
        "an ISO 8601 duration such as `P2D` or `PT4H30M`"
    );
}

impl Decode for Period {
    fn decode(node: Node) -> Self {
        Self { text: Name::decode(node), node: node.id, length: crate::time::parse_duration(node.text().trim_end()) }
    }
}
