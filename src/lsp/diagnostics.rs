//! Findings as diagnostics, and their fixes as code actions.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use tower_lsp_server::ls_types::*;

use super::convert::Converter;
use super::session::{Session, own};
use crate::check::Analysis;
use crate::finding::{Finding, Related, Safety};
use crate::source::Span;

/// What the editor has been told of one package.
#[derive(Default)]
pub struct Published {
    /// For each file, the version of its buffer and its diagnostics.
    files: BTreeMap<PathBuf, (Option<i32>, Vec<Diagnostic>)>,
    /// What commands found, by the file that each was run on. It holds only for the analysis that they ran on.
    results: BTreeMap<PathBuf, Vec<(PathBuf, Diagnostic)>>,
    results_of: Weak<Analysis>,
}

impl Published {
    pub fn keep_results(&mut self, analysis: &Arc<Analysis>, subject: PathBuf, results: Vec<(PathBuf, Diagnostic)>) {
        self.drop_stale_results(Some(analysis));
        self.results.insert(subject, results);
    }

    fn drop_stale_results(&mut self, analysis: Option<&Arc<Analysis>>) {
        let current = analysis.map(Arc::downgrade).unwrap_or_default();
        if !self.results_of.ptr_eq(&current) {
            (self.results, self.results_of) = (BTreeMap::new(), current);
        }
    }
}

impl Converter<'_> {
    pub fn diagnostic(
        &self,
        span: &Span,
        severity: DiagnosticSeverity,
        message: String,
        related: &[Related],
    ) -> (PathBuf, Diagnostic) {
        let related = related.iter().filter_map(|related| {
            Some(DiagnosticRelatedInformation {
                location: self.location(&related.span)?,
                message: related.message.clone(),
            })
        });
        let diagnostic = Diagnostic {
            range: self.range(span),
            severity: Some(severity),
            source: Some(env!("CARGO_PKG_NAME").to_owned()),
            message,
            related_information: Some(related.collect()).filter(|related: &Vec<_>| !related.is_empty()),
            ..Default::default()
        };
        (span.file.path().to_owned(), diagnostic)
    }

    pub fn finding(&self, finding: &Finding) -> Option<(PathBuf, Diagnostic)> {
        let severity = if finding.is_error() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING };
        let message =
            finding.hint.iter().fold(finding.message.clone(), |message, hint| format!("{message}\nhelp: {hint}"));
        let (path, diagnostic) = self.diagnostic(finding.span.as_ref()?, severity, message, &finding.related);
        Some((path, Diagnostic { code: Some(NumberOrString::String(finding.code.name().to_owned())), ..diagnostic }))
    }
}

impl Session {
    /// What has changed in the next package that needs publishing. One with no open file waits until `is_idle`.
    pub fn next_diagnostics(&mut self, is_idle: bool) -> Option<Vec<PublishDiagnosticsParams>> {
        let is_open = |folder: &Path| self.documents.open_paths().any(|path| path.starts_with(folder));
        let folder = self.projects.next_unpublished(|folder| is_idle || is_open(folder))?;
        let analysis = self.analysis(&folder);
        let published = self.published.entry(folder.clone()).or_default();
        published.drop_stale_results(analysis.as_ref());

        let (documents, convert) = (&self.documents, Converter::new(&self.documents));
        let findings = analysis.iter().filter_map(|analysis| own(analysis)).flat_map(|(_, checked)| &checked.findings);
        let all = findings
            .filter_map(|finding| convert.finding(finding))
            .chain(published.results.values().flatten().cloned());
        // An open buffer hears of every version, even a clean one; a file that was flagged hears that it no longer is.
        let told = documents.open_paths().filter(|path| path.starts_with(&folder)).chain(published.files.keys());
        let mut files: BTreeMap<_, _> =
            told.map(|path| (path.clone(), (documents.version(path), Vec::new()))).collect();
        for (path, diagnostic) in all {
            files.entry(path).or_insert_with_key(|path| (documents.version(path), Vec::new())).1.push(diagnostic);
        }
        // A package nested in this one speaks for its own files.
        files.retain(|path, _| self.projects.around(path).is_none_or(|owner| owner == folder));

        let changed = files.iter().filter(|(path, now)| published.files.get(*path) != Some(now));
        let batch = changed.filter_map(|(path, (version, found))| {
            Some(PublishDiagnosticsParams::new(documents.uri(path)?, found.clone(), *version))
        });
        let batch = batch.collect();
        files.retain(|_, (version, found)| version.is_some() || !found.is_empty());
        published.files = files;
        Some(batch)
    }

    pub fn code_actions(&mut self, uri: &Uri, range: Range) -> Option<CodeActionResponse> {
        let subject = self.subject(uri)?;
        let (start, end) = (subject.offset(range.start), subject.offset(range.end));
        let is_here =
            |span: &Span| span.file.path() == subject.file.path() && span.range.start <= end && start <= span.range.end;
        let actions = own(&subject.analysis)?.1.findings.iter().filter_map(|finding| {
            let fix = finding.fix.as_ref().filter(|_| finding.span.as_ref().is_some_and(is_here))?;
            let action = CodeAction {
                title: fix.title.clone(),
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![subject.convert.finding(finding)?.1]),
                edit: Some(subject.convert.workspace_edit(&fix.edits)),
                is_preferred: Some(fix.safety == Safety::Safe),
                ..Default::default()
            };
            Some(action.into())
        });
        Some(actions.collect())
    }
}
