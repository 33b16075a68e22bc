//! Changes that have been worked out, and not yet written.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::{Reason, Refusal, validity};
use crate::check::{Analysis, analyse};
use crate::package::{Environment, Selection, Workspace};
use crate::source::{Edit, File, Memory, Overlay, Rewrite, Snapshot, applied};
use crate::yaml::{self, Document};

pub struct Draft<'a> {
    /// Each file as it was first read. One that somebody saves meanwhile is then noticed, and not overwritten.
    seen: Mutex<HashMap<PathBuf, Arc<File>>>,
    /// The files as they will be, under the names that they have now.
    view: Overlay<'a>,
    /// By those names.
    rewrites: BTreeMap<PathBuf, Rewrite>,
    package: Option<PathBuf>,
}

impl<'a> Draft<'a> {
    pub fn new(below: &'a dyn Snapshot) -> Self {
        Self {
            seen: Mutex::default(),
            view: Overlay { files: Memory::default(), below },
            rewrites: BTreeMap::new(),
            package: None,
        }
    }

    /// From now on no link is followed out of this package, which may be a stranger's.
    pub fn confine(&mut self, package: &Path) {
        self.package = Some(package.to_owned());
    }

    /// The package around `path` as it will be. No variable has a value but its default.
    pub fn workspace(&self, path: &Path) -> Workspace {
        let selection = Selection { working_directory: path.to_owned(), paths: Vec::new(), installation: None };
        Workspace::load(self, &selection, &Environment::default())
    }

    pub fn analyse(&self, path: &Path) -> Analysis {
        analyse(self.workspace(path))
    }

    pub fn file(&self, path: &Path) -> Result<Arc<File>, Refusal> {
        self.check_inside(path)?;
        self.read(path).map_err(|error| {
            match error.kind() {
                io::ErrorKind::NotFound => Reason::FileNotFound.because("there is no such file"),
                io::ErrorKind::InvalidData => Reason::YamlInvalid.because("this file is not UTF-8 text"),
                _ => Reason::FileNotFound.because(format!("this file cannot be read: {error}")),
            }
            .in_file(path)
        })
    }

    /// A file as it is written: with no variable substituted, and nothing brought in.
    pub fn open(&self, path: &Path) -> Result<Document, Refusal> {
        let (document, findings) = yaml::parse_by_name(&self.file(path)?);
        let Some(fault) = findings.into_iter().next() else { return Ok(document) };
        let before = fault.span.as_ref().map_or("", |span| &span.file.text()[..span.range.start]);
        let message = format!("line {}: {}", before.matches('\n').count() + 1, fault.message);
        Err(Refusal { message, ..Reason::YamlInvalid.found(fault) })
    }

    /// Takes the new text of a file that [`Draft::open`] gave, if it has the shape of its kind.
    pub fn save(&mut self, document: &Document) -> Result<(), Refusal> {
        validity::check(document)?;
        self.replace(document.file().path(), document.file().content().to_owned())
    }

    /// `edits` come by file and position.
    pub fn apply(&mut self, edits: &[Edit]) -> Result<(), Refusal> {
        let mut files = edits.chunk_by(|a, b| a.span.file.path() == b.span.file.path());
        files.try_for_each(|edits| self.replace(edits[0].span.file.path(), applied(edits)))
    }

    pub fn replace(&mut self, path: &Path, content: String) -> Result<(), Refusal> {
        self.rewrite(path)?.content = content.clone();
        self.view.files.insert(path, content);
        Ok(())
    }

    pub fn create(&mut self, path: &Path, content: String) -> Result<(), Refusal> {
        self.check_free(path)?;
        self.view.files.insert(path, content.clone());
        self.rewrites.insert(path.to_owned(), Rewrite { original: None, path: path.to_owned(), content });
        Ok(())
    }

    /// Lets a file be seen that will not be written.
    pub fn assume(&mut self, path: &Path, content: String) {
        self.view.files.insert(path, content);
    }

    pub fn relocate(&mut self, from: &Path, to: &Path) -> Result<(), Refusal> {
        self.check_free(to)?;
        self.rewrite(from)?.path = to.to_owned();
        Ok(())
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.view.resolve(path).is_some()
    }

    /// In the order of their paths.
    pub fn rewrites(&self) -> Vec<Rewrite> {
        let differs = |it: &&Rewrite| it.moves() || it.original.as_ref().is_none_or(|old| old.content() != it.content);
        self.rewrites.values().filter(differs).cloned().collect()
    }

    fn check_inside(&self, path: &Path) -> Result<(), Refusal> {
        let Some(package) = &self.package else { return Ok(()) };
        let mut inner = path.ancestors().take_while(|part| part.starts_with(package) && part != package);
        match inner.find_map(|part| Some((part, self.view.below.resolve(part)?))) {
            Some((link, target)) if !target.starts_with(package) => {
                Err(Reason::EditUnsafe.because("a link leads from here out of the package").in_file(link))
            }
            _ => Ok(()),
        }
    }

    fn check_free(&self, path: &Path) -> Result<(), Refusal> {
        self.check_inside(path)?;
        match self.exists(path) {
            true => Err(Reason::FileExists.because("this file exists, and is never overwritten").in_file(path)),
            false => Ok(()),
        }
    }

    fn rewrite(&mut self, path: &Path) -> Result<&mut Rewrite, Refusal> {
        let file = self.file(path)?;
        let unchanged =
            || Rewrite { content: file.content().to_owned(), path: path.to_owned(), original: Some(file.clone()) };
        Ok(self.rewrites.entry(path.to_owned()).or_insert_with(unchanged))
    }
}

impl Snapshot for Draft<'_> {
    fn read(&self, path: &Path) -> io::Result<Arc<File>> {
        self.view.files.read(path).or_else(|_| {
            let file = self.view.below.read(path)?;
            Ok(self.seen.lock().expect("no reader panics").entry(path.to_owned()).or_insert(file).clone())
        })
    }

    fn list(&self, folder: &Path, depth: usize) -> Vec<PathBuf> {
        self.view.list(folder, depth)
    }

    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        self.view.resolve(path)
    }
}
