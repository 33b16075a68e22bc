//! What a package holds and what installing it needs: as data, as text, and as a section of its README.
//!
//! It is read from the files as they are written. No check runs, and no value comes from the environment.

mod conceal;
pub mod markdown;
pub mod readme;
mod stale;
pub mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Serialize;

use crate::check;
use crate::edit::{Reason, Refusal};
use crate::finding::{Code, Finding};
use crate::json::Json;
use crate::model::Kind;
use crate::package::variables::references;
use crate::package::{Object, Package, Workspace};
use crate::yaml::Node;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    #[serde(skip)]
    pub folder: PathBuf,
    package: String,
    version: Option<String>,
    display_name: Option<String>,
    license: Option<String>,
    authors: Vec<String>,
    homepage: Option<String>,
    engines: BTreeMap<String, String>,
    requires: Vec<Requirement>,
    /// Like the settings and the agents, also those of the packages that it requires, which come first.
    variables: Vec<Variable>,
    settings: Vec<Setting>,
    agents: Vec<Agent>,
    knowledge: Knowledge,
    objects: BTreeMap<&'static str, usize>,
    plan_kinds: Vec<&'static str>,
    /// Why the packages that it requires are left out.
    problem: Option<String>,
    #[serde(skip)]
    contents: Vec<Entry>,
    /// The descriptions of the package and of its objects, which another tool may quote.
    #[serde(skip)]
    prose: Vec<String>,
}

#[derive(Serialize)]
struct Requirement {
    package: String,
    version: Option<String>,
    resolved: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Variable {
    name: String,
    package: String,
    declared: bool,
    kind: Option<String>,
    required: bool,
    default: Option<String>,
    example: Option<String>,
    description: Option<String>,
    used_by: BTreeSet<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Setting {
    name: String,
    package: String,
    r#type: Option<String>,
    required: bool,
    default: Json,
    has_default: bool,
    r#enum: Json,
    r#ref: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Agent {
    agent: String,
    package: String,
    executor: Option<String>,
    image: Option<String>,
    placement: &'static str,
    node_labels: Vec<String>,
    node_secrets: Vec<String>,
    roles: Vec<String>,
}

#[derive(Serialize)]
struct Knowledge {
    declared: Vec<String>,
    provided: BTreeSet<String>,
    used: Terms,
}

#[derive(Serialize)]
struct Terms {
    kinds: BTreeSet<String>,
    relations: BTreeSet<String>,
}

/// One of the package's own objects.
#[derive(Serialize)]
struct Entry {
    kind: &'static str,
    key: String,
    /// Of a kind whose references name one.
    version: Option<String>,
    name: Option<String>,
    path: String,
}

/// The index of the one package that was asked for.
pub fn selected(workspace: &Workspace) -> Result<usize, Refusal> {
    match workspace.selected[..] {
        [index] => Ok(index),
        _ => Err(Reason::FileNotFound
            .because("there is no `package.yaml` in that folder or above it")
            .hint("name the package's folder")),
    }
}

impl Description {
    /// Refuses a package of which a file cannot be read, since that file might hold anything.
    pub fn of(workspace: &Workspace) -> Result<Self, Refusal> {
        let index = selected(workspace)?;
        let own = &*workspace.packages[index];
        if let Some(fault) = unread(own) {
            return Err(Reason::YamlInvalid.found(fault.clone()));
        }
        let visible = workspace.visible(index).map(|other| &*workspace.packages[other]);
        let is_lost = |finding: &&Finding| matches!(finding.code, Code::PackageNotFound | Code::RequiresCycle);
        let problem = visible.clone().find_map(|package| package.findings.iter().find(is_lost).or(unread(package)));
        let packages: Vec<_> = if problem.is_some() { vec![own] } else { visible.collect() };
        let (spec, all) = (own.manifest_source.spec(), packages.iter().copied());

        let requirement = |item: Node| {
            let package = if item.is_map() { text(item.get("package")) } else { text(item) }?;
            let found = all.clone().find(|other| *other.key == package);
            let resolved = found.and_then(|found| text(found.manifest_source.spec().get("version")));
            Some(Requirement { package, version: text(item.get("version")), resolved })
        };
        let packs = all.clone().flat_map(|package| package.own(Kind::KnowledgePack));
        let provided = packs.map(|pack| format!("{}@{}", pack.key, pack.source.spec().get("version").text()));
        let [kinds, relations] = check::used_terms(own);
        let mut contents: Vec<_> = own.objects.iter().map(|object| Entry::of(object)).collect();
        contents.sort_by(|a, b| (a.kind, &a.key, &a.version).cmp(&(b.kind, &b.key, &b.version)));
        let objects: BTreeMap<_, _> =
            contents.chunk_by(|a, b| a.kind == b.kind).map(|it| (it[0].kind, it.len())).collect();
        Ok(Self {
            folder: own.folder.clone(),
            package: key(own),
            version: text(spec.get("version")),
            display_name: text(spec.get("displayName")),
            license: text(spec.get("license")),
            authors: texts(spec.get("authors")),
            homepage: text(spec.get("homepage")),
            engines: spec.get("engines").entries().filter_map(|(name, range)| text(name).zip(text(range))).collect(),
            requires: spec.get("requires").items().filter_map(requirement).collect(),
            variables: all.clone().flat_map(variables).collect(),
            settings: all
                .clone()
                .flat_map(|it| settings(it, it.manifest_source.spec().at("/settings/schema"), ""))
                .collect(),
            agents: all.clone().flat_map(|package| package.own(Kind::Agent).map(|it| Agent::of(package, it))).collect(),
            knowledge: Knowledge {
                declared: texts(spec.get("knowledge")),
                provided: provided.chain(["default@1".to_owned()]).collect(),
                used: Terms { kinds, relations },
            },
            plan_kinds: [Kind::Calendar, Kind::Process]
                .map(Kind::name)
                .into_iter()
                .filter(|it| objects.contains_key(it))
                .collect(),
            objects,
            problem: problem.map(|finding| finding.message.clone()),
            contents,
            prose: own.sources().filter_map(|source| text(source.spec().get("description"))).collect(),
        })
    }

    fn is_own(&self, package: &str) -> bool {
        self.package == package
    }
}

/// The error that keeps the manifest or an object from being read.
fn unread(package: &Package) -> Option<&Finding> {
    let is_read = package.manifest_source.was_validated()
        && package.unidentified.is_empty()
        && package.objects.iter().all(|object| object.source.document.is_complete());
    let errors = package.findings.iter().filter(|finding| finding.is_error() && !is_read);
    let is_fatal =
        |code| matches!(code, Code::InvalidYaml | Code::UnreadableFile | Code::InvalidDocument | Code::UnknownKind);
    errors.min_by_key(|finding| !is_fatal(finding.code))
}

/// As its manifest has it: its folder may have another name.
fn key(package: &Package) -> String {
    package.manifest_source.root().get("key").text().to_owned()
}

/// A scalar as it is written, less any credential in it.
fn text(node: Node) -> Option<String> {
    node.scalar().filter(|_| !node.to_json().is_null() || node.written_text() != node.text())?;
    Some(conceal::credentials(node.written_text()))
}

fn texts(list: Node) -> Vec<String> {
    list.items().filter_map(text).collect()
}

fn variables(package: &Package) -> Vec<Variable> {
    let declared = package.manifest_source.spec().get("variables");
    let mut users: BTreeMap<_, BTreeSet<_>> =
        declared.entries().map(|(name, _)| (name.text(), BTreeSet::new())).collect();
    for object in &package.objects {
        for (_, name) in object.source.spec().descendants().flat_map(|node| references(node.written_text())) {
            users.entry(name).or_default().insert(format!("{}/{}", object.kind.name(), object.identity));
        }
    }
    let variable = |(name, used_by): (&str, _)| {
        let node = declared.get(name);
        let is_text = matches!(node.get("kind").text(), "string" | "");
        let value = |key| text(node.get(key)).map(|value| if is_text { conceal::value_of(name, value) } else { value });
        Variable {
            name: name.to_owned(),
            package: key(package),
            declared: node.exists(),
            kind: text(node.get("kind")),
            required: value("default").is_none() && node.get("required").as_bool() != Some(false),
            default: value("default"),
            example: value("example"),
            description: text(node.get("description")),
            used_by,
        }
    };
    users.into_iter().map(variable).collect()
}

fn settings(package: &Package, object: Node, prefix: &str) -> Vec<Setting> {
    let setting = |(name, schema): (Node, Node)| {
        let path = format!("{prefix}{}", name.text());
        let r#type = match schema.get("type").text() {
            "object" => return settings(package, schema, &format!("{path}.")),
            "array" => Some(format!("array of {}", schema.at("/items/type").text())),
            _ => text(schema.get("type")),
        };
        vec![Setting {
            package: key(package),
            r#type,
            required: object.get("required").items().any(|item| item.text() == name.text()),
            default: conceal::within(&path, schema.get("default").to_json()),
            has_default: schema.has("default"),
            r#enum: conceal::within(&path, schema.get("enum").to_json()),
            r#ref: text(schema.get("x-ref")).or_else(|| text(schema.at("/items/x-ref"))),
            name: path,
        }]
    };
    object.get("properties").entries().flat_map(setting).collect()
}

impl Agent {
    fn of(package: &Package, object: &Object) -> Self {
        let spec = object.source.spec();
        Self {
            agent: object.key.to_string(),
            package: key(package),
            executor: text(spec.at("/executor/kind")),
            image: text(spec.at("/executor/image")),
            placement: if spec.get("placement").text() == "none" { "none" } else { "node" },
            node_labels: texts(spec.at("/placement/requires")),
            node_secrets: texts(spec.at("/placement/secrets")),
            roles: texts(spec.at("/identity/roles")),
        }
    }
}

impl Entry {
    fn of(object: &Object) -> Self {
        let spec = object.source.spec();
        let name = if object.kind == Kind::Role { spec.get("name") } else { spec.get("displayName") };
        Self {
            kind: object.kind.name(),
            key: object.key.to_string(),
            version: text(spec.get("version")).filter(|_| matches!(object.kind, Kind::Skill | Kind::KnowledgePack)),
            name: text(name).or_else(|| text(spec.get("description")).filter(|_| object.kind.is_in_catalog())),
            path: object.source.path.clone(),
        }
    }

    fn identity(&self) -> String {
        self.version.as_ref().map_or_else(|| self.key.clone(), |version| format!("{}@{version}", self.key))
    }
}
