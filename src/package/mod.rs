//! Finds packages, reads their files, and follows `requires`.
//!
//! Loading never fails. It returns what it could build, with findings.

mod budget;
mod catalog;
mod codes;
mod data_ref;
mod installation;
mod load;
mod normalise;
mod object;
mod observation;
mod reuse;
mod scenario;
pub mod settings;
pub mod variables;
mod workspace;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use catalog::Catalog;
pub use data_ref::file_reference;
pub use installation::{Fetch, GitSource};
pub use observation::Observation;
pub use scenario::classify;
pub use variables::Environment;
pub use workspace::{Selection, Workspace};

use crate::finding::Finding;
use crate::model::manifest::Manifest;
use crate::model::scenario::ScenarioFile;
use crate::model::{Kind, Spec};
use crate::shape::{At, Dialect, Name};
use crate::source::Snapshot;
use crate::yaml::{Document, Node, NodeId};

pub const MANIFEST: &str = "package.yaml";

/// Whether the folder's `package.yaml` is ours: other tools have a file of that name too.
pub fn is_package(snapshot: &dyn Snapshot, folder: &Path) -> bool {
    snapshot
        .read(&folder.join(MANIFEST))
        .is_ok_and(|file| file.text().contains("taimen.ai/") || file.text().contains("kind: Package"))
}

#[derive(Debug)]
pub struct Package {
    /// The name by which it was asked for: that of its folder, or its entry in an installation.
    pub key: Name,
    pub folder: PathBuf,
    pub manifest: Manifest,
    pub manifest_source: Source,
    /// In the order of their paths, like the next two.
    pub objects: Vec<Arc<Object>>,
    pub scenarios: Vec<Arc<Scenario>>,
    /// The YAML files under `i18n/`.
    pub dictionaries: Vec<Source>,
    /// The schemas of observations' payloads. They are not among [`Package::sources`], since the platform ignores them.
    pub observations: Vec<Arc<Observation>>,
    /// For each file too broken to say what it defines, the kind that its folder suggests.
    pub unidentified: Vec<Option<Kind>>,
    /// What went wrong while loading.
    pub findings: Vec<Finding>,
    /// The values that its variables had then.
    values: BTreeMap<String, String>,
}

/// One file of a package, parsed, with its variables substituted.
#[derive(Clone, Debug)]
pub struct Source {
    /// Within the package, with `/`.
    pub path: String,
    pub document: Arc<Document>,
    /// The nodes that broke the shape. What was decoded from them is a placeholder.
    flaws: HashSet<NodeId>,
    /// The flaws and all the nodes above them, once somebody asks.
    tainted: OnceLock<HashSet<NodeId>>,
}

#[derive(Debug)]
pub struct Object {
    pub kind: Kind,
    pub key: At<Name>,
    /// What references name: the key, and for a Skill `key@version`.
    pub identity: Name,
    pub spec: Spec,
    pub source: Source,
}

/// One run: a file, or one row of its table. The `source` of an extended one has its opening and its values in place.
#[derive(Debug)]
pub struct Scenario {
    pub dialect: Dialect,
    pub file: ScenarioFile,
    pub source: Source,
}

impl Package {
    /// Its own objects of one kind.
    pub fn own(&self, kind: Kind) -> impl Iterator<Item = &Object> + Clone {
        self.objects.iter().map(|object| &**object).filter(move |object| object.kind == kind)
    }

    /// Whether no file that is too broken to identify may define one more object of the kind.
    pub fn knows_all(&self, kind: Kind) -> bool {
        self.unidentified.iter().all(|other| other.is_some_and(|other| other != kind))
    }

    /// The manifest's `spec`, unless a key of it may be lost to a syntax error or a misspelling.
    pub fn sound_spec(&self) -> Option<Node<'_>> {
        let source = &self.manifest_source;
        source.sound(source.spec().id).filter(|spec| spec.is_map() && source.was_validated())
    }
}

impl Source {
    /// A file that has only been parsed. No node of it counts as flawed.
    pub fn unchecked(path: &str, document: Document) -> Self {
        Self::new(path, document, Vec::new(), &mut Vec::new())
    }

    pub fn root(&self) -> Node<'_> {
        self.document.root()
    }

    pub fn spec(&self) -> Node<'_> {
        self.root().get("spec")
    }

    /// Whether the whole file parsed and has its shape.
    pub fn is_sound(&self) -> bool {
        self.document.is_complete() && self.flaws.is_empty()
    }

    /// Whether the file parsed and was compared with its shape, so that [`Source::sound`] can be trusted.
    pub fn was_validated(&self) -> bool {
        self.document.is_complete() && !self.flaws.contains(&self.root().id)
    }

    /// The items of a list that have their shape.
    pub fn sound_items<'a>(&'a self, list: Node<'a>) -> impl Iterator<Item = Node<'a>> + Clone {
        list.items().filter_map(|item| self.sound(item.id))
    }

    /// The node, unless it is absent or already has a finding about its shape.
    pub fn sound(&self, id: NodeId) -> Option<Node<'_>> {
        self.document.node(id).present().filter(|_| !self.flaws.contains(&id))
    }

    /// Whether this node and all below it have their shape.
    pub fn is_sound_below(&self, id: NodeId) -> bool {
        let above = |&flaw: &NodeId| self.document.node(flaw).ancestors().map(|node| node.id);
        self.flaws.is_empty() || !self.tainted.get_or_init(|| self.flaws.iter().flat_map(above).collect()).contains(&id)
    }
}
