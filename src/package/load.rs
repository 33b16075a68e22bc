//! Reads the files of one package.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::scenario::{Drafts, classify};
use super::variables::{Environment, Values};
use super::{MANIFEST, Object, Observation, Package, Scenario, Source};
use crate::finding::{Code, Finding};
use crate::model::Kind;
use crate::model::manifest::Manifest;
use crate::shape::{Decode, Dialect, Name};
use crate::source::{File, Snapshot};
use crate::yaml::{self, Document, Size};

const MAX_NODES: usize = 200_000;

pub(super) struct Loader<'a> {
    pub snapshot: &'a dyn Snapshot,
    pub folder: &'a Path,
    /// The files that the platform receives, within the package and in order.
    pub paths: &'a [String],
    pub values: Values<'a>,
}

enum Loaded {
    Object(Object),
    Scenario(Scenario),
    /// An extended scenario, which may need others.
    Draft(Document),
    Dictionary(Source),
    Observation(Observation),
    Unidentified(Option<Kind>),
    Nothing,
}

impl Package {
    /// A package with only its manifest read, which is enough to follow `requires`.
    pub(super) fn open(snapshot: &dyn Snapshot, key: Name, folder: PathBuf) -> Self {
        let mut findings = Vec::new();
        let document = parse(snapshot, &folder.join(MANIFEST), &mut findings);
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
        }
    }

    /// Reads all the other files.
    pub(super) fn load(&mut self, snapshot: &dyn Snapshot, environment: &Environment) {
        let inner = |path: PathBuf| {
            let segments: Vec<_> =
                path.strip_prefix(&self.folder).ok()?.iter().map(|part| part.to_string_lossy()).collect();
            matches!(path.extension()?.to_str()?, "yaml" | "yml" | "json").then(|| segments.join("/"))
        };
        let mut paths: Vec<_> = snapshot.list(&self.folder, usize::MAX).into_iter().filter_map(inner).collect();
        paths.sort();
        let loader =
            Loader { snapshot, folder: &self.folder, paths: &paths, values: Values::new(&self.manifest, environment) };
        let files: Vec<_> = paths.par_iter().map(|path| loader.file(path)).collect();
        let mut drafts = Drafts::new();
        for (path, (loaded, findings)) in paths.iter().zip(files) {
            self.findings.extend(findings);
            match loaded {
                Loaded::Object(object) => self.objects.push(Arc::new(object)),
                Loaded::Scenario(scenario) => self.scenarios.push(Arc::new(scenario)),
                Loaded::Draft(document) => _ = drafts.insert(path.clone(), document),
                Loaded::Dictionary(source) => self.dictionaries.push(source),
                Loaded::Observation(observation) => self.observations.push(Arc::new(observation)),
                Loaded::Unidentified(kind) => self.unidentified.push(kind),
                Loaded::Nothing => {}
            }
        }
        let whole = self.sources().map(|source| &source.document).filter(|document| document.is_complete());
        if let Some(excess) = whole.fold(Size::default(), |size, document| size + document.size()).excess(MAX_NODES) {
            let message = format!("the platform refuses a package whose files together have {excess}");
            self.findings
                .push(self.manifest_source.root().finding(Code::InvalidYaml, message).hint("split the package"));
        }
        // These come last because the platform does not read them, so they do not count towards its limits.
        self.scenarios.extend(loader.extended_scenarios(&drafts, &mut self.findings).into_iter().map(Arc::new));
        self.scenarios.sort_by(|a, b| a.source.path.cmp(&b.source.path));
    }

    /// Every file that was read on its own account.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        (std::iter::once(&self.manifest_source).chain(self.objects.iter().map(|object| &object.source)))
            .chain(self.scenarios.iter().map(|scenario| &scenario.source))
            .chain(&self.dictionaries)
    }
}

impl Loader<'_> {
    fn file(&self, path: &str) -> (Loaded, Vec<Finding>) {
        let mut findings = Vec::new();
        let read = |findings: &mut _| parse(self.snapshot, &self.folder.join(path), findings);
        let top = path.split_once('/').map(|(top, _)| top);
        let loaded = match top {
            _ if path == MANIFEST || path.ends_with(".json") => Loaded::Nothing,
            Some("tests") if let Some((dialect, _)) = classify(path) => match dialect {
                Dialect::Plain => Loaded::Scenario(self.plain_scenario(path, read(&mut findings), &mut findings)),
                Dialect::Extended => Loaded::Draft(read(&mut findings)),
            },
            Some("tests") => {
                findings.extend(undiscovered_test(path, &read(&mut Vec::new())));
                Loaded::Nothing
            }
            Some("schemas") => match Observation::kind_at(path) {
                Some(kind) => Loaded::Observation(Observation::new(kind, path, read(&mut findings), &mut findings)),
                None => Loaded::Nothing,
            },
            Some("i18n") => Loaded::Dictionary(Source::new(path, read(&mut findings), Vec::new(), &mut findings)),
            _ => match self.object(path, read(&mut findings), &mut findings) {
                Some(object) => Loaded::Object(object),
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
                _ => Finding::new(Code::UnreadableFile, file.span(0..0), format!("this file cannot be read: {error}")),
            });
            Document::unread(file)
        }
    }
}
