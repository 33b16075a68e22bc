//! Ontologies: those that a package declares and provides, and the terms that its processes take from them.

use std::collections::BTreeSet;

use super::Context;
use crate::finding::{Code, Finding, Safety, Severity};
use crate::json;
use crate::model::Kind;
use crate::package::{Object, Package};
use crate::suggest::listing;
use crate::yaml::Node;

/// The ontology that the platform has built in. Only its first version is known here.
const DEFAULT: &str = "default";
const DEFAULT_KINDS: &str = "legal_entity owner_profile contract product product_doc decision decisions_index task \
    open_questions meeting outgoing pricing cashflow unit_economics goal overview licensing_strategy pilot_tracker \
    tax_residency tax_return question project";
const DEFAULT_RELATIONS: &str = "links_to superseded_by part_of_project mentions";

pub fn check(context: &Context) -> Vec<Finding> {
    let Context { package, catalog, .. } = context;
    let packs = catalog.all(Kind::KnowledgePack).map(|pack| &**pack);
    let ontologies = Ontologies::new(packs, catalog.knows_all(Kind::KnowledgePack));
    let mut findings = Vec::new();
    for pack in package.own(Kind::KnowledgePack).filter(|pack| pack.source.was_validated()) {
        findings.extend(misnamed(pack));
        let parents = pack.source.sound_items(pack.source.spec().get("extends"));
        findings
            .extend(parents.filter_map(|name| ontologies.unavailable(name, Code::KnowledgeExtendsUnknown, VISIBLE)));
    }
    let source = &package.manifest_source;
    let declared = source.spec().get("knowledge");
    if !declared.exists() {
        findings.extend(undeclared(package));
    } else if source.was_validated() {
        let before = findings.len();
        let names = source.sound_items(declared);
        findings.extend(names.filter_map(|name| ontologies.unavailable(name, Code::KnowledgeUnknown, VISIBLE)));
        if findings.len() == before && source.is_sound_below(declared.id) {
            let vocabulary = ontologies.vocabulary(declared);
            findings.extend(
                vocabulary.iter().flat_map(|known| uses(package).filter_map(|used| known.lacks(&used, declared))),
            );
        }
    }
    findings
}

const VISIBLE: &str = "this package or those it requires";

/// The finding for one version of an ontology that is defined twice, in different ways.
pub fn conflict(earlier: &Object, later: &Object) -> Option<Finding> {
    let (first, second) = (earlier.source.spec(), later.source.spec());
    let differs = later.kind == Kind::KnowledgePack
        && [earlier, later].iter().all(|pack| pack.source.is_sound())
        && first.get("version").as_i64() == second.get("version").as_i64()
        && !json::equal(&first.to_json(), &second.to_json());
    differs.then(|| {
        let message =
            format!("`{}@{}` is defined twice, with different contents", later.key, second.get("version").text());
        let finding = later.source.root().get("key").finding(Code::KnowledgePackConflict, message);
        finding.hint("keep one definition, and require the package that has it")
    })
}

fn misnamed(pack: &Object) -> Option<Finding> {
    let (key, name) = (pack.source.sound(pack.key.node)?, pack.source.sound(pack.source.spec().get("name").id)?);
    (key.text() != name.text()).then(|| {
        key.finding(Code::KnowledgePackKey, format!("the key of an ontology must be its name, `{}`", name.text()))
            .related(name.span(), "its name")
            .fix(Safety::Unsafe, format!("write `{}`", name.text()), key.replace(0..key.text().len(), name.text()))
    })
}

fn undeclared(package: &Package) -> Option<Finding> {
    let (spec, first) = (package.sound_spec()?, uses(package).next()?);
    let finding = spec.finding(Code::KnowledgeUndeclared, "the package uses the knowledge base, but names no ontology");
    Some(
        (finding.absent("knowledge"))
            .related(first.node.focus(), format!("the {} `{}` is used here", first.sort.noun(), first.term))
            .hint("list them, as in `knowledge: [default@1]`, so that kinds and relations can be checked"),
    )
}

/// The name and major version in `[tenant:]name@version`.
fn identify(reference: &str) -> (&str, Option<i64>) {
    let reference = reference.strip_prefix("tenant:").unwrap_or(reference);
    let (name, version) = reference.split_once('@').unwrap_or((reference, ""));
    (name, version.split('.').next().and_then(|major| major.parse().ok()))
}

/// The packs among which a reference is looked up.
pub struct Ontologies<'a> {
    packs: Vec<&'a Object>,
    /// No other pack can be hidden in a broken file or a missing package.
    complete: bool,
}

impl<'a> Ontologies<'a> {
    pub fn new(packs: impl Iterator<Item = &'a Object>, complete: bool) -> Self {
        Self { packs: packs.collect(), complete }
    }

    /// A pack whose key or version has a finding of its own still counts.
    fn find(&self, reference: &str) -> Option<&'a Object> {
        let (name, version) = identify(reference);
        self.packs.iter().copied().find(|pack| {
            let spec = pack.source.spec();
            (pack.key.as_str() == name || spec.get("name").text() == name)
                && spec.get("version").as_i64().is_none_or(|own| Some(own) == version)
        })
    }

    /// A finding if the scalar certainly names no ontology. `place` says where it was sought.
    pub fn unavailable(&self, node: Node, code: Code, place: &str) -> Option<Finding> {
        let reference = node.text().strip_prefix("tenant:").unwrap_or(node.text());
        if !self.complete || identify(reference).0 == DEFAULT || self.find(reference).is_some() {
            return None;
        }
        let own = self.packs.iter().map(|pack| format!("{}@{}", pack.key, pack.source.spec().get("version").text()));
        let known: Vec<_> = own.chain([format!("{DEFAULT}@1")]).collect();
        let range = node.text().len() - reference.len()..node.text().len();
        let finding = node.finding(code, format!("the ontology `{reference}` is not provided by {place}"));
        Some(finding.suggest(reference, known.iter().map(String::as_str), |meant| node.replace(range, meant)))
    }

    /// The terms of the listed ontologies and of their ancestors. `None` if one of them may be in a broken file.
    fn vocabulary(&self, declared: Node<'a>) -> Option<Vocabulary<'a>> {
        let mut vocabulary = Vocabulary::default();
        let (mut pending, mut seen): (Vec<_>, _) = (declared.items().map(Node::text).collect(), Vec::new());
        while let Some(reference) = pending.pop() {
            let identity = identify(reference);
            if seen.contains(&identity) {
                continue;
            }
            seen.push(identity);
            match self.find(reference) {
                Some(pack) if pack.source.is_sound() => {
                    let spec = pack.source.spec();
                    let kinds = spec.get("kinds").items();
                    let names =
                        kinds.flat_map(|kind| [kind.get("kind")].into_iter().chain(kind.get("kindAliases").items()));
                    vocabulary.kinds.extend(names.map(Node::text));
                    vocabulary.relations.extend(spec.get("relations").items().map(|item| item.get("relation").text()));
                    pending.extend(spec.get("extends").items().map(Node::text));
                }
                None if identity == (DEFAULT, Some(1)) => {
                    vocabulary.kinds.extend(DEFAULT_KINDS.split(' '));
                    vocabulary.relations.extend(DEFAULT_RELATIONS.split(' '));
                }
                None if self.complete || identity.0 == DEFAULT => vocabulary.opaque.push(reference),
                _ => return None,
            }
        }
        Some(vocabulary)
    }
}

#[derive(Default)]
struct Vocabulary<'a> {
    kinds: Vec<&'a str>,
    relations: Vec<&'a str>,
    /// The ontologies whose terms are not known here.
    opaque: Vec<&'a str>,
}

impl Vocabulary<'_> {
    fn lacks(&self, used: &Use, declared: Node) -> Option<Finding> {
        let Use { sort, term, node } = *used;
        let known = if sort == Sort::Kind { &self.kinds } else { &self.relations };
        if known.contains(&term) {
            return None;
        }
        let message = format!("no ontology of this package has the {} `{term}`", sort.noun());
        let finding = match node.scalar() {
            Some(_) => node.unknown(Code::KnowledgeTermUnknown, message, known.iter().copied()),
            None => (node.finding(Code::KnowledgeTermUnknown, message).absent("kind"))
                .hint("a case that names no `kind` is of the kind `case`"),
        };
        Some(if self.opaque.is_empty() {
            finding.related(declared.focus(), "its ontologies are listed here")
        } else {
            let note = format!("it may be in {}, whose terms are not known here", listing(self.opaque.iter().copied()));
            finding.severity(Severity::Warning).related(declared.focus(), note)
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Kind,
    Relation,
}

impl Sort {
    fn noun(self) -> &'static str {
        if self == Self::Kind { "kind" } else { "relation" }
    }
}

#[derive(Clone, Copy)]
struct Use<'a> {
    sort: Sort,
    term: &'a str,
    /// The term, or the mapping that implies it.
    node: Node<'a>,
}

/// The kinds, and the relations, that the processes of a package use.
pub fn used_terms(package: &Package) -> [BTreeSet<String>; 2] {
    let terms = |sort| uses(package).filter(|used| used.sort == sort).map(|used| used.term.to_owned()).collect();
    [Sort::Kind, Sort::Relation].map(terms)
}

/// The terms in the processes of a package.
fn uses(package: &Package) -> impl Iterator<Item = Use<'_>> {
    package.own(Kind::Process).filter(|process| process.source.was_validated()).flat_map(|process| {
        let (source, mut found) = (&process.source, Vec::new());
        let case = source.spec().get("memory").get("case");
        found.extend((!case.has("kind")).then_some(Use { sort: Sort::Kind, term: "case", node: case }));
        collect(source.spec(), false, &mut found);
        found.into_iter().filter(|used| source.sound(used.node.id).is_some())
    })
}

/// Goes by the names of keys alone, as the platform's tools do. So a `rel`, or a term under `onTimeout`, is no use.
fn collect<'a>(node: Node<'a>, in_memory: bool, found: &mut Vec<Use<'a>>) {
    let term = |sort, node: Node<'a>| Some(Use { sort, term: node.as_str()?, node });
    node.items().for_each(|item| collect(item, in_memory, found));
    for (key, value) in node.entries() {
        match key.text() {
            "facts" | "where" | "key" | "name" | "title" | "text" | "query" | "onTimeout" | "retrospective" => {}
            "kind" if in_memory => found.extend(term(Sort::Kind, value)),
            "kinds" if in_memory => found.extend(value.items().filter_map(|item| term(Sort::Kind, item))),
            "relation" | "via" if in_memory => found.extend(term(Sort::Relation, value)),
            name => collect(value, in_memory || matches!(name, "memory" | "recall" | "remember" | "context"), found),
        }
    }
}
