//! Definitions and references. Nothing is stored: each answer is worked out for one file when it is asked for, from
//! the meanings that the shapes state and the scopes that the checker records.

pub mod cel;
mod names;
mod read;
pub mod schema;
mod site;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub use names::Slot;
pub use read::Buffer;
pub use site::Site;

use crate::check::{self, Analysis, Checked, Scope};
use crate::expr::variables::of_mock;
use crate::model::invariants::{self, InvariantsFile};
use crate::model::process::Process;
use crate::model::scenario::ScenarioFile;
use crate::model::{Kind, OBJECT_FILE, Spec};
use crate::package::{Source, variables};
use crate::program::Outline;
use crate::shape::{Decode, Meaning, SCHEMA, Shape, Shaped, Sort};
use crate::source::{Snapshot, Span};
use crate::yaml::{Node, NodeId};

/// Something that a name can stand for.
#[derive(Clone)]
pub struct Definition<'a> {
    pub sort: Sort,
    pub name: Cow<'a, str>,
    /// Where the name is declared. `None` for what the platform or the outside world defines.
    pub span: Option<Span>,
    /// What is declared: the step, the schema of the field, the whole object.
    pub body: Option<Node<'a>>,
}

/// One occurrence of a name in a scalar.
pub struct Mention<'a> {
    pub span: Span,
    pub definition: Definition<'a>,
}

/// One file, with all that it can see.
pub struct Index<'a> {
    pub analysis: &'a Analysis,
    pub checked: &'a Checked,
    pub source: &'a Source,
    snapshot: &'a dyn Snapshot,
    process: Option<(&'a Process, &'a Outline)>,
    scopes: OnceCell<HashMap<NodeId, Scope<'a>>>,
}

impl<'a> Definition<'a> {
    /// What the scalar `name` declares: its value if it is a key, else the mapping that it stands in.
    pub fn declared(sort: Sort, name: Node<'a>) -> Self {
        let body = if name.is_key() { name.parent().get(name.text()) } else { name.parent() };
        Self { body: Some(body), ..Self::named(sort, name) }
    }

    fn named(sort: Sort, name: Node<'a>) -> Self {
        Self { span: Some(name.span_within(0..name.text().len())), ..Self::built_in(sort, name.text()) }
    }

    fn built_in(sort: Sort, name: &'a str) -> Self {
        Self { sort, name: name.into(), span: None, body: None }
    }

    /// A file may have been read twice, and a schema brought into several processes, so only the position counts.
    pub fn is(&self, other: &Definition) -> bool {
        match (&self.span, &other.span) {
            (Some(ours), Some(theirs)) => ours.position() == theirs.position(),
            (None, None) => self.sort == other.sort && self.name == other.name,
            _ => false,
        }
    }
}

/// The index of the innermost package whose folder holds `path`.
fn package_of(analysis: &Analysis, path: &Path) -> Option<usize> {
    let folders = analysis.packages.iter().map(|checked| &checked.package.folder).enumerate();
    let bytes = path.as_os_str().as_encoded_bytes();
    let around = folders.filter(|(_, it)| bytes.starts_with(it.as_os_str().as_encoded_bytes()) && path.starts_with(it));
    around.max_by_key(|(_, folder)| folder.as_os_str().len()).map(|(index, _)| index)
}

/// The shape of the whole file at this path within a package.
fn shape_of(path: &str) -> &'static Shape {
    match path.split_once('/').map(|(top, _)| top) {
        _ if path.ends_with(".json") => &SCHEMA,
        Some("schemas") => &SCHEMA,
        _ if invariants::FILES.contains(&path) => &InvariantsFile::SHAPE,
        Some("tests") => &ScenarioFile::SHAPE,
        Some("i18n") => &Shape::Any,
        _ => &OBJECT_FILE,
    }
}

impl<'a> Index<'a> {
    /// Runs `ask` on the index of a file of `checked`.
    pub fn with<R>(buffer: Buffer, checked: &Checked, source: &Source, ask: impl FnOnce(&Index) -> R) -> R {
        let spec = (kind_of(source) == Some(Kind::Process)).then(|| {
            let known = checked.catalog.get(Kind::Process, source.root().get("key").text());
            match known.filter(|object| Arc::ptr_eq(&object.source.document, &source.document)).map(|it| &it.spec) {
                Some(Spec::Process(spec)) => spec.clone(),
                _ => Decode::decode(source.spec()),
            }
        });
        let outline = spec.as_deref().map(Outline::of);
        let (Buffer { analysis, snapshot, .. }, process) = (buffer, spec.as_deref().zip(outline.as_ref()));
        ask(&Index { analysis, checked, source, snapshot, process, scopes: OnceCell::new() })
    }

    pub fn kind(&self) -> Option<Kind> {
        kind_of(self.source)
    }

    pub fn is_scenario(&self) -> bool {
        self.source.path.starts_with("tests/")
    }

    /// `None` for a node that is no longer part of the tree, such as a value that a merge overrides.
    pub fn site(&self, node: Node) -> Option<Site> {
        Site::of(&self.source.path, node)
    }

    /// The scalar that is written at this offset of the file. Of one that aliases repeat, the first use.
    pub fn scalar_at(&self, offset: usize) -> Option<(Node<'a>, Site)> {
        let document = &self.source.document;
        let covering = document.scalars().map(|id| document.node(id)).filter(|node| node.covers(offset));
        covering.filter_map(|node| Some((node, self.site(node)?))).next()
    }

    /// What the expression at `node` can see.
    pub fn scope(&self, node: Node) -> Option<Scope<'a>> {
        match self.process {
            Some((spec, outline)) => {
                let scopes = self.scopes.get_or_init(|| check::scopes(self.checked, self.source, spec, outline));
                scopes.get(&node.id).cloned()
            }
            None if invariants::FILES.contains(&&*self.source.path) => {
                Some(check::screen_scope(self.checked, node.parent().get("process")))
            }
            None if self.is_scenario() => Some(Scope::new(of_mock())),
            None => Some(check::screen_scope(self.checked, self.source.spec().at("/source/process"))),
        }
    }

    /// The names in a scalar that stand for something.
    pub fn mentions(&self, node: Node<'a>, site: &Site) -> Vec<Mention<'a>> {
        let mut found = Vec::new();
        for (range, name) in variables::references(node.written_text()) {
            let definition = self.candidates(node, Meaning::Variable).into_iter().find(|it| it.name == name);
            let span = node.written_span_within(range.start + "${".len()..range.end - "}".len());
            found.extend(definition.map(|definition| Mention { span, definition }));
        }
        let mention = |(range, definition): (Range<usize>, _)| Mention { span: node.span_within(range), definition };
        if site.is_expression() {
            let reading = self.reading(node, node.text());
            let members =
                (0..reading.tokens.len()).filter_map(|at| Some((reading.name_range(at), reading.member(at)?)));
            found.extend(members.map(mention));
        } else {
            let slots = self.slots(node, site.meaning());
            found.extend(slots.iter().filter_map(|slot| Some((slot.range.clone(), slot.meant(node)?))).map(mention));
        }
        found
    }

    pub fn mention_at(&self, offset: usize) -> Option<Mention<'a>> {
        let (node, site) = self.scalar_at(offset)?;
        let mut mentions = self.mentions(node, &site).into_iter();
        mentions.find(|mention| (mention.span.range.start..=mention.span.range.end).contains(&offset))
    }

    /// Every file that can see `definition`, with its package.
    pub fn audience(&self, definition: &Definition) -> Vec<(&'a Checked, &'a Source)> {
        let analysis = self.analysis;
        let owner = definition.span.as_ref().and_then(|span| package_of(analysis, span.file.path()));
        let sees = |index: &usize| owner.is_none_or(|owner| analysis.workspace.visible(*index).any(|it| it == owner));
        let packages = (0..analysis.packages.len()).filter(sees).map(|index| &analysis.packages[index]);
        packages.flat_map(|checked| checked.package.sources().map(move |source| (checked, source))).collect()
    }

    /// Where this file mentions `definition`.
    pub fn uses(&self, definition: &Definition) -> Vec<Span> {
        let mentions =
            suspects(self.source, definition).filter_map(|node| Some(self.mentions(node, &self.site(node)?)));
        mentions.flatten().filter(|mention| mention.definition.is(definition)).map(|mention| mention.span).collect()
    }
}

/// The scalars whose text may mention `definition`.
pub fn suspects<'a>(source: &'a Source, definition: &Definition) -> impl Iterator<Item = Node<'a>> {
    // A skill may be named without its version, and a file by any path.
    let needle = match definition.sort {
        Sort::Object => definition.name.split('@').next(),
        Sort::File => definition.name.rsplit('/').next(),
        _ => None,
    };
    let needle = needle.unwrap_or(&definition.name).to_owned();
    let scalars = source.document.scalars().map(|id| source.document.node(id));
    scalars.filter(move |node| node.text().contains(&needle) || node.written_text().contains(&needle))
}

fn kind_of(source: &Source) -> Option<Kind> {
    Kind::named(source.root().get("kind").text())
}
