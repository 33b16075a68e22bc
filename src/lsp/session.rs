//! All that the server knows of one editor.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use tower_lsp_server::ls_types::*;

use super::capabilities;
use super::convert::{Converter, Encoding};
use super::diagnostics::Published;
use super::documents::{Documents, given_path, path_of};
use super::projects::Projects;
use crate::check::{Analysis, Checked};
use crate::ide::Buffer;
use crate::source::{Disk, File, Snapshot};

#[derive(Default)]
pub struct Session {
    pub documents: Documents,
    pub projects: Projects,
    /// By the package's folder.
    pub published: HashMap<PathBuf, Published>,
    pub takes_snippets: bool,
    /// When the editor's last message was dealt with.
    pub last_heard: Option<Instant>,
}

/// The file that a request is about.
pub struct Subject<'a> {
    pub folder: PathBuf,
    pub analysis: Arc<Analysis>,
    pub file: Arc<File>,
    pub convert: Converter<'a>,
    snapshot: &'a dyn Snapshot,
}

/// The package that an analysis was made for.
pub fn own(analysis: &Analysis) -> Option<(usize, &Checked)> {
    analysis.workspace.selected.first().map(|&index| (index, &analysis.packages[index]))
}

impl Subject<'_> {
    pub fn buffer(&self) -> Buffer<'_> {
        Buffer { analysis: &self.analysis, snapshot: self.snapshot, file: &self.file }
    }

    pub fn offset(&self, position: Position) -> usize {
        self.convert.offset(&self.file, position)
    }
}

impl Session {
    pub fn initialize(&mut self, params: InitializeParams) -> InitializeResult {
        let offered = params.capabilities.general.and_then(|general| general.position_encodings).unwrap_or_default();
        self.documents.encoding =
            if offered.contains(&PositionEncodingKind::UTF8) { Encoding::Utf8 } else { Encoding::Utf16 };
        let snippets = || params.capabilities.text_document?.completion?.completion_item?.snippet_support;
        self.takes_snippets = snippets().unwrap_or(false);
        #[expect(deprecated, reason = "an editor without workspace folders sends only this")]
        let root = params.root_uri.map(|uri| vec![WorkspaceFolder { uri, name: String::new() }]);
        self.change_roots(&params.workspace_folders.or(root).unwrap_or_default(), &[]);
        capabilities::offered(self.documents.encoding)
    }

    pub fn change_roots(&mut self, added: &[WorkspaceFolder], removed: &[WorkspaceFolder]) {
        let roots = &mut self.documents.roots;
        roots.retain(|(_, given)| removed.iter().all(|folder| given_path(&folder.uri).as_ref() != Some(given)));
        roots.extend(
            added
                .iter()
                .filter_map(|folder| given_path(&folder.uri))
                .filter_map(|given| Some((Disk.resolve(&given)?, given))),
        );
        let roots = roots.iter().map(|(resolved, _)| resolved.clone()).collect();
        self.projects.discover(roots, self.documents.open_paths(), &self.documents.snapshot);
    }

    pub fn open(&mut self, document: TextDocumentItem) {
        let Some(path) = path_of(&document.uri) else { return };
        self.documents.set(&path, document.uri, document.version, document.text);
        self.projects.changed(&path, &self.documents.snapshot);
    }

    pub fn edit(&mut self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        if let Some(text) = path_of(&uri).and_then(|path| self.documents.edited(&path, params.content_changes)) {
            self.open(TextDocumentItem { uri, language_id: String::new(), version, text });
        }
    }

    pub fn close(&mut self, uri: &Uri) {
        let Some(path) = path_of(uri) else { return };
        self.documents.close(&path);
        self.projects.changed(&path, &self.documents.snapshot);
    }

    pub fn analysis(&mut self, folder: &Path) -> Option<Arc<Analysis>> {
        self.projects.current(folder, &self.documents.snapshot)
    }

    /// The file with an analysis that has seen every edit. `None` outside a package.
    pub fn subject(&mut self, uri: &Uri) -> Option<Subject<'_>> {
        self.subject_with(uri, Projects::current)
    }

    /// For requests that come with every keystroke, and read the buffer themselves.
    pub fn subject_as_typed(&mut self, uri: &Uri) -> Option<Subject<'_>> {
        self.subject_with(uri, Projects::latest)
    }

    fn subject_with(
        &mut self,
        uri: &Uri,
        analysis: fn(&mut Projects, &Path, &dyn Snapshot) -> Option<Arc<Analysis>>,
    ) -> Option<Subject<'_>> {
        let (path, snapshot) = (path_of(uri)?, &self.documents.snapshot);
        if self.documents.version(&path).is_none() {
            self.projects.search();
        }
        let folder = self.projects.around(&path)?;
        let analysis = analysis(&mut self.projects, &folder, snapshot)?;
        Some(Subject {
            folder,
            analysis,
            file: self.documents.file(&path)?,
            convert: Converter::new(&self.documents),
            snapshot,
        })
    }

    /// The analyses of all packages.
    pub fn analyses(&mut self) -> Vec<Arc<Analysis>> {
        self.projects.search();
        self.projects.folders().iter().filter_map(|folder| self.analysis(folder)).collect()
    }
}
