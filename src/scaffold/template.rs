//! The texts of new files. In a template, `%name%` stands for a value.

use crate::model::{API_VERSION, Kind};
use crate::yaml::Fragment;

/// Hidden, so that the platform never reads it; and in JSON, which no tool takes for an object.
pub const SCHEMAS: &str = ".schema";

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("templates/", $name, ".in"))
    };
}
pub(super) use template;

/// The `spec` of a new object. `None` for a kind that is not in the catalog.
pub fn spec(kind: Kind) -> Option<&'static str> {
    Some(match kind {
        Kind::KnowledgePack => template!("knowledge-pack"),
        Kind::WorkspaceType => template!("workspace-type"),
        Kind::Capability => template!("capability"),
        Kind::ConnectionType => template!("connection-type"),
        Kind::Role => template!("role"),
        Kind::Skill => template!("skill"),
        Kind::ArtifactType => template!("artifact-type"),
        Kind::TaskType => template!("task-type"),
        Kind::Agent => template!("agent"),
        Kind::ProjectTemplate => template!("project-template"),
        Kind::Calendar => template!("calendar"),
        Kind::Process => template!("process"),
        Kind::WorkRule => template!("rule"),
        Kind::NotificationRule => template!("notification-rule"),
        Kind::View | Kind::Component | Kind::Package | Kind::Installation => return None,
    })
}

/// What the templates of one object are filled with.
#[derive(Clone)]
pub struct Values(Vec<(&'static str, String)>);

impl Values {
    pub fn new(package: &str, key: &str) -> Self {
        Self(vec![
            ("key", scalar(key)),
            ("name", key.to_owned()),
            ("term", term(key)),
            ("title", scalar(&title(key))),
            ("module", module(package)),
        ])
    }

    pub fn with(mut self, name: &'static str, value: String) -> Self {
        self.0.insert(0, (name, value));
        self
    }

    /// A value is put in as it is, and never read as a template.
    pub fn fill(&self, template: &str) -> String {
        let value = |name| self.0.iter().find(|(known, _)| *known == name).map_or("", |(_, value)| value);
        // A checkout may have given the templates other line ends.
        let template = template.replace("\r\n", "\n");
        template.split('%').enumerate().map(|(index, part)| if index % 2 == 0 { part } else { value(part) }).collect()
    }

    /// The whole file of an object, for the folder of its kind.
    pub fn object(&self, kind: Kind, spec: &str) -> String {
        let head = schema_line(if kind.folder().is_empty() { "" } else { "../" }, "object");
        self.fill(&format!("{head}apiVersion: {API_VERSION}\nkind: {}\nkey: %key%\nspec:\n{spec}", kind.name()))
    }

    pub fn test(&self) -> String {
        schema_line("../", "test") + &self.fill(template!("test"))
    }
}

fn schema_line(to_package: &str, schema: &str) -> String {
    format!("# yaml-language-server: $schema={to_package}{SCHEMAS}/{schema}.schema.json\n")
}

pub fn scalar(text: &str) -> String {
    Fragment::of(text.into()).text().to_owned()
}

/// `leave-request` as people would write it: `Leave request`.
pub fn title(key: &str) -> String {
    let words = key.replace(['-', '_', '.'], " ");
    let (first, rest) = words.trim().split_at(1);
    first.to_uppercase() + rest
}

/// The key as a word of an event's name or of an ontology.
fn term(key: &str) -> String {
    key.replace(['-', '.'], "_")
}

/// The Python package of the integration. Its suffix keeps it apart from keywords and from the standard library.
pub fn module(package: &str) -> String {
    let prefix = if package.starts_with(|first: char| first.is_ascii_digit()) { "p" } else { "" };
    format!("{prefix}{}_integration", term(package))
}
