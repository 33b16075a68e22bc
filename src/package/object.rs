//! From a parsed file to an object: the envelope, the shape, and the variables.

use std::path::Path;
use std::sync::Arc;

use super::load::Loader;
use super::normalise::normalise;
use super::{Object, Source, codes, variables};
use crate::finding::{Code, Finding, Safety};
use crate::json::Json;
use crate::model::{API_VERSION, Kind, Spec};
use crate::shape::{At, Decode, Fault, validate};
use crate::source::{File, Memory};
use crate::yaml::{self, Document, Node, Typed};

impl Source {
    pub(super) fn new(path: &str, document: Document, faults: Vec<Fault>, findings: &mut Vec<Finding>) -> Self {
        let flaws = faults.iter().map(|fault| fault.node).collect();
        findings.extend(faults.into_iter().map(|fault| fault.finding));
        Self { path: path.to_owned(), document: Arc::new(document), flaws, tainted: Default::default() }
    }

    /// A document that is no file of a package, and has no published shape.
    pub fn detached(document: Document) -> Self {
        Self::new("", document, Vec::new(), &mut Vec::new())
    }

    /// A file that must be of one kind, and takes no variables: a manifest or an installation.
    pub(super) fn of_kind(kind: Kind, path: &str, document: Document, findings: &mut Vec<Finding>) -> Self {
        let root = document.root();
        let faults = match envelope(root, findings) {
            Some(found) if found == kind => shape_faults(kind, root),
            found => {
                let message = format!("`{path}` must have `kind: {}`", kind.name());
                findings.extend(found.map(|_| root.get("kind").finding(Code::InvalidDocument, message)));
                return Self { flaws: [root.id].into(), ..Self::new(path, document, Vec::new(), findings) };
            }
        };
        Self::new(path, document, faults, findings)
    }
}

impl Object {
    /// An object as a server gives it: `spec` is JSON, with no variable and no `$ref` left. `None` unless it is sound.
    pub fn published(kind: Kind, key: &str, spec: &str) -> Option<Self> {
        let (name, key) = (kind.name(), Json::from(key));
        let text = format!(r#"{{"apiVersion": "{API_VERSION}", "kind": "{name}", "key": {key}, "spec": {spec}}}"#);
        let (document, mut findings) = yaml::parse_json(&File::new("", text));
        let nothing = Memory::default();
        let loader = Loader::new(&nothing, Path::new(""), &[], Default::default());
        loader.object("", document, &mut findings).filter(|object| object.source.is_sound())
    }
}

impl Loader<'_> {
    /// `None` if the file does not say what it defines.
    pub(super) fn object(&self, path: &str, mut document: Document, findings: &mut Vec<Finding>) -> Option<Object> {
        let kind = envelope(document.root(), findings)?;
        if kind.folder().is_empty() {
            let message = format!("a file of kind `{}` cannot stand inside a package", kind.name());
            let finding = document.root().get("kind").finding(Code::UnknownKind, message);
            findings.push(finding.hint("move it out of the package's folder, or into a hidden one"));
            return None;
        }
        if kind == Kind::Process {
            self.inline_data(&mut document, findings);
        }
        if kind == Kind::Component && document.is_complete() {
            findings.extend(self.unresolved_parameters(&document));
        }
        // The Python SDK judges the shape as written, and the platform again once variables have their values.
        let mut faults = shape_faults(kind, document.root());
        if self.values.substitute(&mut document, &self.published)
            && faults.is_empty()
            && matches!(kind, Kind::Process | Kind::Calendar)
        {
            faults = shape_faults(kind, document.root());
            let workspace = document.root().get("spec").get("workspaceId");
            faults.retain(|fault| fault.node != workspace.id);
            faults.extend(workspace_fault(workspace));
        }
        if kind == Kind::Process {
            faults.extend(normalise(&mut document));
        }
        let source = Source::new(path, document, faults, findings);
        let key = At::decode(source.root().get("key"));
        let identity = match kind {
            Kind::Skill => format!("{key}@{}", source.spec().get("version").present()?.text()).into(),
            _ => Arc::clone(&key.value),
        };
        Some(Object { kind, key, identity, spec: Spec::decode(kind, source.spec()), source })
    }
}

pub(super) fn empty(root: Node, code: Code) -> Finding {
    root.finding(code, "this file is empty")
}

/// Checks `apiVersion`, `kind`, `key` and `spec`. The kind is returned if the file has an identity.
fn envelope(root: Node, findings: &mut Vec<Finding>) -> Option<Kind> {
    let (version, kind, key, spec) = (root.get("apiVersion"), root.get("kind"), root.get("key"), root.get("spec"));
    let found = Kind::named(kind.text()).filter(|_| !key.text().is_empty());
    if !root.document().is_complete() {
        return found;
    }
    let foreign = "every YAML file outside `tests/`, `schemas/` and `i18n/` is an object, with `apiVersion`, `kind`, `key` and `spec`";
    if !root.exists() || root.typed() == Some(Typed::Null) {
        findings.push(empty(root, Code::InvalidDocument).hint(foreign));
        return None;
    }
    if !root.is_map() || !(version.exists() || kind.exists()) {
        let finding = root.finding(Code::InvalidDocument, "this file is not an object of a package");
        let finding = if root.is_map() { finding.absent("apiVersion") } else { finding };
        findings.push(finding.hint(if root.has("steps") {
            "a scenario belongs in `tests/`, as `<name>.test.yaml`"
        } else {
            foreign
        }));
        return None;
    }
    let mut demand = |name: &str, code, holds: bool, what: &str, refine: &dyn Fn(Finding) -> Finding| match root
        .get(name)
    {
        _ if holds => {}
        node if node.exists() => findings.push(refine(node.finding(code, format!("`{name}` must be {what}")))),
        _ => findings.push(root.finding(code, format!("the file lacks `{name}`, which must be {what}")).absent(name)),
    };
    demand(
        "apiVersion",
        Code::InvalidDocument,
        version.text() == API_VERSION,
        &format!("`{API_VERSION}`"),
        &|finding| {
            finding.fix(
                Safety::Unsafe,
                format!("write `{API_VERSION}`"),
                version.replace(0..version.text().len(), API_VERSION),
            )
        },
    );
    demand(
        "kind",
        Code::UnknownKind,
        Kind::named(kind.text()).is_some(),
        "a kind that the platform knows",
        &|finding| {
            finding.suggest(kind.text(), Kind::NAMES.iter().copied(), |meant| kind.replace(0..kind.text().len(), meant))
        },
    );
    demand(
        "key",
        Code::InvalidDocument,
        key.as_str().is_some_and(|key| !key.is_empty()),
        "a non-empty string",
        &|finding| finding.fix(Safety::Safe, "quote it", key.quote()),
    );
    demand("spec", Code::InvalidDocument, spec.is_map(), "a mapping", &|finding| finding);
    found
}

/// The faults of `key` and `spec`, under the code that the platform gives for the kind.
fn shape_faults(kind: Kind, root: Node) -> Vec<Fault> {
    let (key, spec) = (root.get("key"), root.get("spec"));
    if !root.document().is_complete() {
        return Vec::new();
    }
    let (key_code, code) = match kind {
        Kind::Process => (Code::InvalidDocument, Code::SchemaViolation),
        Kind::Calendar => (Code::InvalidDocument, Code::InvalidCalendar),
        Kind::View => (Code::InvalidDocument, Code::InvalidView),
        Kind::Component => (Code::InvalidDocument, Code::InvalidComponent),
        Kind::TaskType => (Code::InvalidTaskType, Code::InvalidTaskType),
        Kind::WorkRule => (Code::InvalidRule, Code::InvalidRule),
        _ => (Code::SchemaViolation, Code::SchemaViolation),
    };
    let mut faults = if key.as_str().is_some() { validate(kind.key_shape(), key, key_code) } else { Vec::new() };
    if spec.is_map() {
        faults.extend(validate(kind.spec_shape(), spec, code));
    }
    faults.iter_mut().for_each(|fault| codes::specialise(kind, root, fault));
    faults
}

/// Once substituted, `workspaceId` is a UUID or null. One that is still a variable is dropped.
fn workspace_fault(node: Node) -> Option<Fault> {
    let text = node.text();
    let fits = node.typed()? == Typed::Null
        || uuid::Uuid::try_parse(text).is_ok()
        || variables::references(text).next().is_some();
    let message = format!("`{}` is `{text}` here, but a workspace is named by its UUID", node.written_text());
    (!fits).then(|| Fault { node: node.id, finding: node.finding(Code::SchemaViolation, message) })
}
