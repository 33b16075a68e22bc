//! A rename from the command line: the editor's rename, with the record of it and the files that move.

use std::path::{Path, PathBuf};

use super::history::{self, History, Leap};
use super::rename::{KeyEdits, in_order, layout, rename, rename_key};
use super::{Draft, ProcessFile, Reason, Refusal, aftermath, check_key, validity};
use crate::check::Analysis;
use crate::index::Buffer;
use crate::model::{API_VERSION, Kind};
use crate::package::{MANIFEST, Package};
use crate::source::{Edit, Span};
use crate::yaml::Node;

#[derive(Default)]
pub struct Renamed {
    /// The file that declares what was renamed, by the name that it will have.
    pub file: PathBuf,
    /// How many values of the process changed, outside its migrations. For an object, how many of the package.
    pub references: usize,
    /// Each process that changed, with the migration that leads to its version, and whether that version is new.
    pub versions: Vec<(String, Leap, bool)>,
    pub tests: Vec<PathBuf>,
    pub layout: bool,
    /// For an object: how many entries `renames` has, and the key that its entry leads from.
    pub renames: Option<(usize, String)>,
    /// The places that still have the old key, and may or may not mean the object.
    pub doubts: Vec<Span>,
    /// The packages beside this one that require it and have the old key. They are not changed.
    pub dependants: Vec<PathBuf>,
    /// The scenarios that passed and no longer do, because something computes the name.
    pub broken: Vec<PathBuf>,
}

pub fn rename_element(
    draft: &mut Draft,
    file: &Path,
    old: &str,
    new: &str,
    history: History,
) -> Result<Renamed, Refusal> {
    let process = ProcessFile::open(draft, file)?;
    let pointer = process.element(old)?.1.get("id").pointer();
    process.check_new_id(new)?;
    validity::check(process.spec().document())?;
    let mut renamed = Renamed { file: file.to_owned(), ..Renamed::default() };
    // The version comes first: the rename follows only the migrations that lead to it.
    renamed.open_version(draft, file, history)?;

    let folder = package_around(draft, file);
    draft.confine(&folder);
    let (analysis, before) = (draft.analyse(&folder), draft.open(file)?);
    let id = before.root().at(&pointer).span_within(0..old.len());
    let edits = rename(Buffer { analysis: &analysis, snapshot: draft, file: before.file() }, id.range.start, new)?;
    draft.apply(&edits)?;
    let mut after = draft.open(file)?;
    let outside = |spec: Node| -> Vec<String> {
        let values =
            spec.entries().filter(|(key, _)| key.text() != "migrations").flat_map(|(_, value)| value.descendants());
        values.map(|node| node.text().to_owned()).collect()
    };
    let [old_values, new_values] = [&before, &after].map(|document| outside(document.root().get("spec")));
    renamed.references = old_values.iter().zip(&new_values).filter(|(old, new)| old != new).count();
    for (_, (_, version), _) in &renamed.versions {
        after = history::map_element(after, *version, old, new)?;
    }
    draft.save(&after)?;
    renamed.broken = aftermath::compare(&analysis, &draft.analyse(&folder))?;
    renamed.tests = tests(&folder, &edits);
    renamed.layout = edits.iter().any(|edit| edit.span.file.path().starts_with(folder.join(".layout")));
    Ok(renamed)
}

pub fn rename_object(
    draft: &mut Draft,
    folder: &Path,
    kind: Kind,
    old: &str,
    new: &str,
    history: History,
) -> Result<Renamed, Refusal> {
    draft.confine(folder);
    let manifest = folder.join(MANIFEST);
    validity::check(&draft.open(&manifest)?)?;
    let analysis = draft.analyse(folder);
    let checked = analysis.workspace.selected.first().map(|&index| &analysis.packages[index]);
    let checked = checked.ok_or_else(|| Reason::FileNotFound.because("this is not a package").in_file(folder))?;
    let (package, name) = (&*checked.package, kind.name());
    let versions: Vec<_> = package.own(kind).filter(|object| object.key.as_str() == old).collect();
    let Some(first) = versions.first() else {
        let refusal = Reason::ObjectNotFound.because(format!("the package has no {name} `{old}`"));
        return Err(refusal.among(old, package.own(kind).map(|object| object.key.as_str())));
    };
    check_key(kind, new)?;
    if let Some(taken) = checked.catalog.all(kind).find(|object| object.key.as_str() == new) {
        let refusal = Reason::ObjectExists.because(format!("there is already a {name} `{new}`"));
        return Err(refusal.in_file(taken.source.document.file().path()));
    }

    let buffer = Buffer { analysis: &analysis, snapshot: draft, file: first.source.document.file() };
    let (edits, doubts) = settle(draft, &analysis, folder, rename_key(buffer, &versions, new)?)?;
    draft.apply(&edits)?;
    let mut renamed = Renamed { references: edits.len(), tests: tests(folder, &edits), doubts, ..Renamed::default() };
    // The platform refuses a process that has changed, even if only in a name, under its published version.
    for file in changed_processes(package, &edits) {
        renamed.open_version(draft, file, history)?;
    }
    let (recorded, from) = history::record_rename(draft.open(&manifest)?, kind, old, new, history)?;
    renamed.renames = Some((recorded.root().at("/spec/renames").items().len(), from));
    draft.save(&recorded)?;
    renamed.broken = aftermath::compare(&analysis, &draft.analyse(folder))?;
    renamed.dependants = aftermath::dependants(draft, package, old);

    for file in versions.iter().rev().map(|object| object.source.document.file().path()) {
        renamed.file = file.to_owned();
        if let Some(extension) = file.extension().filter(|_| file.file_stem().is_some_and(|stem| stem == old)) {
            renamed.file.set_file_name(format!("{new}.{}", extension.to_string_lossy()));
            draft.relocate(file, &renamed.file)?;
        }
    }
    renamed.layout = kind == Kind::Process && draft.exists(&layout::path(folder, old));
    if renamed.layout {
        draft.relocate(&layout::path(folder, old), &layout::path(folder, new))?;
    }
    Ok(renamed)
}

/// The edits to make, and the places that are left in doubt.
///
/// A key may reach its use as data, as from a decision table into `'role:' + data.approver`. So the doubtful places
/// are renamed too if the package suffers without them, and is as sound as before with them.
fn settle(draft: &Draft, before: &Analysis, folder: &Path, edits: KeyEdits) -> Result<(Vec<Edit>, Vec<Span>), Refusal> {
    let is_harmless = |edits: &[Edit]| {
        let mut trial = Draft::new(draft);
        trial.apply(edits).map(|()| aftermath::is_harmless(before, &trial.analyse(folder)))
    };
    let KeyEdits { certain, doubtful } = edits;
    let all = in_order([&certain[..], &doubtful].concat());
    if !doubtful.is_empty() && !is_harmless(&certain)? && is_harmless(&all)? {
        return Ok((all, Vec::new()));
    }
    Ok((certain, doubtful.into_iter().map(|edit| edit.span).collect()))
}

impl Renamed {
    fn open_version(&mut self, draft: &mut Draft, file: &Path, history: History) -> Result<(), Refusal> {
        if history != History::Untouched {
            let before = draft.open(file)?;
            let (after, leap) = history::open_version(before.clone(), history).map_err(|it| it.in_file(file))?;
            let is_new = before.root().at("/spec/version").as_i64() != Some(leap.1);
            self.versions.push((after.root().get("key").text().to_owned(), leap, is_new));
            draft.save(&after)?;
        }
        Ok(())
    }
}

/// The folder of the package that holds a process. One that stands alone is given a manifest to be read with.
fn package_around(draft: &mut Draft, file: &Path) -> PathBuf {
    let mut folders = file.ancestors().skip(1);
    if let Some(folder) = folders.clone().find(|folder| draft.exists(&folder.join(MANIFEST))) {
        return folder.to_owned();
    }
    let folder = folders.find(|folder| !folder.ends_with(Kind::Process.folder())).unwrap_or(file);
    let manifest =
        format!("{{apiVersion: {API_VERSION}, kind: Package, key: a, spec: {{version: 0.0.0, displayName: A}}}}");
    draft.assume(&folder.join(MANIFEST), manifest);
    folder.to_owned()
}

fn changed_processes<'a>(package: &'a Package, edits: &'a [Edit]) -> impl Iterator<Item = &'a Path> {
    let files = package.own(Kind::Process).map(|process| process.source.document.file().path());
    files.filter(|file| edits.iter().any(|edit| edit.span.file.path() == *file))
}

fn tests(folder: &Path, edits: &[Edit]) -> Vec<PathBuf> {
    let files = edits.iter().map(|edit| edit.span.file.path()).filter(|file| file.starts_with(folder.join("tests")));
    let mut files: Vec<_> = files.map(Path::to_owned).collect();
    files.dedup();
    files
}
