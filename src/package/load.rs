//! Reads the files of one package.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::budget::Budget;
use super::reuse::Reusable;
use super::scenario::{Drafts, classify};
use super::variables::{Environment, Values};
use super::{MANIFEST, Object, Observation, Package, Scenario, Source};
use crate::finding::{Code, Finding, Severity};
use crate::model::Kind;
use crate::model::manifest::Manifest;
use crate::shape::{Decode, Dialect, Name};
use crate::source::{File, Snapshot};
use crate::yaml::{self, Document, Size};

pub(super) struct Loader<'a> {
    pub snapshot: &'a dyn Snapshot,
    pub folder: &'a Path,
    /// The files that the platform receives, within the package and in order.
    pub paths: &'a [String],
    pub values: Values<'a>,
    pub published: Budget,
    pub local: Budget,
}

#[derive(Clone)]
pub(super) enum Loaded {
    Object(Arc<Object>),
    Scenario(Arc<Scenario>),
    /// An extended scenario, which may need others.
    Draft(Document),
    Dictionary(Source),
    Observation(Arc<Observation>),
    Unidentified(Option<Kind>),
    Nothing,
}

impl Package {
    /// A package with only its manifest read, which is enough to follow `requires`.
    pub(super) fn open(snapshot: &dyn Snapshot, key: Name, folder: PathBuf) -> Self {
        let mut findings = Vec::new();
        let document = parse_within(snapshot, &folder, MANIFEST, &mut findings);
        let source = Source::of_kind(Kind::Package, MANIFEST, document, &mut findings);
        let written = source.root().get("key");
        if written.as_str().is_some_and(|written| written != &*key) {
            let message =
                format!("the package is called `{}` here, but is found under the name `{key}`", written.text());
            findings.push(
                written
                    .finding(Code::PackageKeyMismatch, message)
                    .hint("the key must equal the name of the package's folder"),
            );
        }
        Self {
            key,
            folder,
            manifest: Manifest::decode(source.spec()),
            manifest_source: source,
            objects: Vec::new(),
            scenarios: Vec::new(),
            dictionaries: Vec::new(),
            observations: Vec::new(),
            unidentified: Vec::new(),
            findings,
            values: Default::default(),
        }
    }

    /// Reads all the other files, apart from those that are as an `earlier` reading found them.
    pub(super) fn load(&mut self, snapshot: &dyn Snapshot, environment: &Environment, earlier: Option<&Self>) {
        let inner = |path: &Path| {
            let segments: Vec<_> =
                path.strip_prefix(&self.folder).ok()?.iter().map(|part| part.to_string_lossy()).collect();
            matches!(path.extension()?.to_str()?, "yaml" | "yml" | "json").then(|| segments.join("/"))
        };
        let listed = snapshot.list(&self.folder, usize::MAX);
        let mut paths = Vec::new();
        for path in &listed {
            match inner(path) {
                Some(inner) => paths.push(inner),
                None => self.findings.extend(linked_folder(snapshot, path, &self.folder)),
            }
        }
        paths.sort();
        let loader = Loader::new(snapshot, &self.folder, &paths, Values::new(&self.manifest, environment));
        self.values = loader.values.to_owned();
        let reusable = earlier.filter(|earlier| earlier.values == self.values).map(Reusable::of).unwrap_or_default();
        let load = |path: &String| reusable.get(path, &loader).map_or_else(|| loader.file(path), |it| (it, Vec::new()));
        // One large file takes as long as dozens of others, so none may wait behind it.
        let files: Vec<_> = paths.par_iter().with_max_len(1).map(load).collect();
        let mut drafts = Drafts::new();
        for (path, (loaded, findings)) in paths.iter().zip(files) {
            self.findings.extend(findings);
            match loaded {
                Loaded::Object(object) => self.objects.push(object),
                Loaded::Scenario(scenario) => self.scenarios.push(scenario),
                Loaded::Draft(document) => _ = drafts.insert(path.clone(), document),
                Loaded::Dictionary(source) => self.dictionaries.push(source),
                Loaded::Observation(observation) => self.observations.push(observation),
                Loaded::Unidentified(kind) => self.unidentified.push(kind),
                Loaded::Nothing => {}
            }
        }
        let whole = self.sources().map(|source| &source.document).filter(|document| document.is_complete());
        let excess = whole.fold(Size::default(), |size, document| size + document.size()).excess(Size::PACKAGE);
        // These come last because the platform does not read them, so they do not count towards its limits.
        self.scenarios.extend(loader.extended_scenarios(&drafts, &mut self.findings).into_iter().map(Arc::new));
        self.scenarios.sort_by(|a, b| a.source.path.cmp(&b.source.path));
        let root = self.manifest_source.root();
        let refusal = loader.refusal(excess).map(|(code, message)| root.finding(code, message));
        if !(loader.published.holds() && loader.local.holds()) {
            self.give_up();
        }
        self.findings.extend(refusal.map(|finding| finding.hint("split the package")));
    }

    /// Leaves the package as if nothing of it could be read: what was, before a budget ran out, is a matter of chance.
    fn give_up(&mut self) {
        (self.objects, self.scenarios, self.dictionaries, self.observations, self.findings) = Default::default();
        self.unidentified = vec![None];
        let manifest = Document::unread(self.manifest_source.document.file().clone());
        self.manifest_source = Source::of_kind(Kind::Package, MANIFEST, manifest, &mut self.findings);
        self.manifest = Manifest::decode(self.manifest_source.spec());
    }

    /// Every file that was read on its own account.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        (std::iter::once(&self.manifest_source).chain(self.objects.iter().map(|object| &object.source)))
            .chain(self.scenarios.iter().map(|scenario| &scenario.source))
            .chain(&self.dictionaries)
    }
}

impl<'a> Loader<'a> {
    pub fn new(snapshot: &'a dyn Snapshot, folder: &'a Path, paths: &'a [String], values: Values<'a>) -> Self {
        Self { snapshot, folder, paths, values, published: Budget::published(), local: Budget::local() }
    }

    /// Why the package is too large, given what the platform's own count says.
    fn refusal(&self, excess: Option<String>) -> Option<(Code, String)> {
        let beyond = |budget: &Budget| (!budget.holds()).then(|| format!("more than {}", budget.describe()));
        if let Some(excess) = beyond(&self.published).or(excess) {
            return Some((
                Code::InvalidYaml,
                format!("the platform refuses a package whose files together have {excess}"),
            ));
        }
        let message = format!("the extended scenarios and observation schemas come to {}", beyond(&self.local)?);
        Some((Code::LimitExceeded, message))
    }

    fn read(&self, path: &str, budget: &Budget, findings: &mut Vec<Finding>) -> Document {
        if !budget.holds() {
            return Document::unread(File::new(self.folder.join(path), ""));
        }
        let document = parse_within(self.snapshot, self.folder, path, findings);
        budget.spend(document.size());
        document
    }

    fn file(&self, path: &str) -> (Loaded, Vec<Finding>) {
        let mut findings = Vec::new();
        let read = |findings: &mut _| self.read(path, &self.published, findings);
        let read_local = |findings: &mut _| self.read(path, &self.local, findings);
        let top = path.split_once('/').map(|(top, _)| top);
        let loaded = match top {
            _ if path == MANIFEST || path.ends_with(".json") => Loaded::Nothing,
            Some("tests") if let Some((dialect, _)) = classify(path) => match dialect {
                Dialect::Plain => {
                    Loaded::Scenario(self.plain_scenario(path, read(&mut findings), &mut findings).into())
                }
                Dialect::Extended => Loaded::Draft(read_local(&mut findings)),
            },
            Some("tests") => {
                findings
                    .extend(undiscovered_test(path, &parse_within(self.snapshot, self.folder, path, &mut Vec::new())));
                Loaded::Nothing
            }
            Some("schemas") => match Observation::kind_at(path) {
                Some(kind) => {
                    Loaded::Observation(Observation::new(kind, path, read_local(&mut findings), &mut findings).into())
                }
                None => Loaded::Nothing,
            },
            Some("i18n") => Loaded::Dictionary(Source::new(path, read(&mut findings), Vec::new(), &mut findings)),
            _ => match self.object(path, read(&mut findings), &mut findings) {
                Some(object) => Loaded::Object(object.into()),
                None => Loaded::Unidentified(Kind::ALL.iter().copied().find(|kind| Some(kind.folder()) == top)),
            },
        };
        (loaded, findings)
    }
}

/// A warning if a file under `tests/` that is not named as a scenario looks like one.
fn undiscovered_test(path: &str, document: &Document) -> Option<Finding> {
    let root = document.root();
    let subject = ["process", "rule", "taskType"].into_iter().find_map(|key| root.get(key).present())?;
    let name = path.rsplit('/').next()?.rsplit_once('.')?.0;
    let name = ["-test", "_test", ".tests", ".spec"].into_iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name);
    root.get("steps").is_list().then(|| {
        let message = "this scenario never runs: only files named `*.test.yaml` or `*.scenario.yaml` are scenarios";
        subject.key().finding(Code::UndiscoveredTest, message).hint(format!("rename the file to `{name}.test.yaml`"))
    })
}

/// A warning if `path` is a link to a folder outside the package, whose files the author may count on.
fn linked_folder(snapshot: &dyn Snapshot, path: &Path, package: &Path) -> Option<Finding> {
    // Only a folder has a `.` inside it.
    (snapshot.leads_out(path, package) && snapshot.resolve(&path.join(".")).is_some())
        .then(|| link_out(&File::new(path, "")).severity(Severity::Warning))
}

fn link_out(link: &Arc<File>) -> Finding {
    Finding::new(Code::UnreadableFile, link.span(0..0), "this link leads out of the package, so it is not followed")
        .hint("copy the files into the package, or make a package of them and name it in `requires`")
}

/// A package may come from anyone, and must not get at the other files of the machine that checks it.
fn parse_within(snapshot: &dyn Snapshot, package: &Path, path: &str, findings: &mut Vec<Finding>) -> Document {
    let path = package.join(path);
    if !snapshot.leads_out(&path, package) {
        return parse(snapshot, &path, findings);
    }
    let link = File::new(path, "");
    findings.push(link_out(&link));
    Document::unread(link)
}

/// A file that cannot be read gives a finding and an incomplete, empty document.
pub(super) fn parse(snapshot: &dyn Snapshot, path: &Path, findings: &mut Vec<Finding>) -> Document {
    match snapshot.read(path) {
        Ok(file) => {
            let (document, faults) = yaml::parse(&file);
            findings.extend(faults);
            document
        }
        Err(error) => {
            let file = File::new(path, "");
            findings.push(match error.kind() {
                io::ErrorKind::InvalidData => {
                    Finding::new(Code::UnreadableFile, file.span(0..0), "this file is not UTF-8 text")
                        .hint("the platform reads only UTF-8: save it so, not as UTF-16 or Windows-1251")
                }
                io::ErrorKind::FileTooLarge => {
                    Finding::new(Code::InvalidYaml, file.span(0..0), format!("the platform refuses this file: {error}"))
                }
                _ => Finding::new(Code::UnreadableFile, file.span(0..0), format!("this file cannot be read: {error}")),
            });
            Document::unread(file)
        }
    }
}
