//! Running scenarios from the editor: code lenses, and the commands behind them and behind a test explorer.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};
use tower_lsp_server::ls_types::*;

use super::convert::Converter;
use super::session::{Session, Subject, own};
use crate::model::Kind;
use crate::package::Scenario;
use crate::scenario::{self, Covered, Failure, Run, Status, Verdict};
use crate::yaml::Document;

/// Takes a scenario file's URI and, optionally, `{"quiet": true}`.
const RUN: &str = "package-sdk.runScenario";
/// Takes the URI of a process, a task type or a rule.
const COVERAGE: &str = "package-sdk.showCoverage";
const LIST: &str = "package-sdk.listScenarios";
pub const COMMANDS: [&str; 3] = [RUN, COVERAGE, LIST];

pub struct Reply {
    pub result: Value,
    pub message: Option<(MessageType, String)>,
}

type Results = Vec<(PathBuf, Diagnostic)>;

impl Subject<'_> {
    /// A table of examples makes several scenarios of one file.
    fn scenarios(&self) -> Vec<Arc<Scenario>> {
        let all = own(&self.analysis).into_iter().flat_map(|(_, checked)| &checked.package.scenarios);
        all.filter(|scenario| scenario.source.document.file().path() == self.file.path()).cloned().collect()
    }

    fn run(&self, scenarios: &[Arc<Scenario>]) -> Option<Run> {
        Some(scenario::run(&self.analysis, own(&self.analysis)?.0, scenarios, Vec::new()))
    }

    /// Shows the coverage of the object in this file, over all of its package's scenarios. `None` while anything has
    /// errors.
    fn with_coverage<T>(&self, show: impl FnOnce(&Covered) -> T) -> Option<T> {
        let package = &own(&self.analysis)?.1.package;
        let is_here = |document: &Document| document.file().path() == self.file.path();
        let mut testable = package
            .objects
            .iter()
            .filter(|object| matches!(object.kind, Kind::Process | Kind::TaskType | Kind::WorkRule));
        testable.find(|object| is_here(&object.source.document))?;
        self.run(&package.scenarios)?.covered().iter().find(|covered| is_here(covered.document)).map(show)
    }
}

impl Session {
    pub fn code_lenses(&mut self, uri: &Uri) -> Option<Vec<CodeLens>> {
        let subject = self.subject(uri)?;
        let lens = |span, title: String, command: &str| CodeLens {
            range: subject.convert.range(&span),
            command: Some(Command::new(title, command.to_owned(), Some(vec![json!(uri)]))),
            data: None,
        };
        let run = subject
            .scenarios()
            .first()
            .map(|scenario| lens(scenario.source.root().focus(), "Run scenario".to_owned(), RUN));
        let coverage = subject.with_coverage(|coverage| {
            lens(coverage.document.root().get("key").span(), format!("Coverage: {}", summary(coverage)), COVERAGE)
        });
        Some(run.into_iter().chain(coverage).collect())
    }

    pub fn execute(&mut self, command: &str, arguments: &[Value]) -> Result<Reply, String> {
        let action = match command {
            LIST => return Ok(Reply { result: self.list(), message: None }),
            RUN => run,
            COVERAGE => show_coverage,
            _ => return Err(format!("there is no command `{command}`")),
        };
        let uri: Uri = arguments
            .first()
            .and_then(|uri| uri.as_str()?.parse().ok())
            .ok_or("the first argument must be a file's URI")?;
        let subject = self.subject(&uri).ok_or("this file is not in a package")?;
        let (mut reply, results) = action(&subject)?;
        let Subject { folder, analysis, file, .. } = subject;
        self.projects.publish_first(&folder);
        self.published.entry(folder).or_default().keep_results(&analysis, file.path().to_owned(), results);
        reply.message.take_if(|_| arguments.get(1).is_some_and(|options| options["quiet"] == true));
        Ok(reply)
    }

    /// Each package with scenarios, and its scenario files.
    fn list(&mut self) -> Value {
        let analyses = self.analyses();
        let packages = analyses.iter().filter_map(|analysis| Some(&own(analysis)?.1.package));
        let packages = packages.filter(|package| !package.scenarios.is_empty()).map(|package| {
            let files = package.scenarios.chunk_by(|a, b| a.source.path == b.source.path).map(|rows| {
                let (source, name) = (&rows[0].source, &rows[0].file.name);
                json!({"uri": self.documents.uri(source.document.file().path()), "path": source.path, "name": (rows.len() == 1).then_some(name)})
            });
            json!({"package": package.key, "uri": self.documents.uri(&package.folder), "scenarios": files.collect::<Value>()})
        });
        packages.collect()
    }
}

fn run(subject: &Subject) -> Result<(Reply, Results), String> {
    let scenarios = subject.scenarios();
    let run = subject.run(&scenarios).filter(|_| !scenarios.is_empty()).ok_or("this file is not a scenario")?;
    let convert = &subject.convert;
    let failures: Results = run
        .verdicts
        .iter()
        .flat_map(|verdict| verdict.failures.iter().map(|failure| failed(convert, verdict, failure)))
        .collect();
    let errors = run
        .problems
        .iter()
        .filter(|finding| finding.is_error())
        .filter_map(|finding| Some((finding.span.as_ref()?, &finding.message)));
    let spans = run.verdicts.iter().flat_map(|verdict| &verdict.failures).map(|failure| &failure.span);
    let messages = spans.zip(failures.iter().map(|(_, diagnostic)| &diagnostic.message)).chain(errors);
    let messages: Vec<_> =
        messages.map(|(span, message)| json!({"message": message, "location": convert.location(span)})).collect();
    let (status, kind, message) = match run.verdicts.iter().find(|verdict| verdict.status != Status::Passed) {
        _ if run.is_invalid() => {
            ("invalid", MessageType::ERROR, "The package has errors, so its scenarios cannot run.".to_owned())
        }
        Some(verdict) => ("failed", MessageType::ERROR, format!("Failed: {}", verdict.scenario.file.name)),
        None => ("passed", MessageType::INFO, format!("Passed: {}", scenarios[0].source.path)),
    };
    let result = json!({"status": status, "durationMs": run.duration.as_secs_f64() * 1000.0, "messages": messages});
    // The findings of the check are on show already; those of the run are not.
    let warnings =
        run.problems.iter().filter(|finding| !subject.analysis.all_findings().any(|shown| shown == *finding));
    let results = failures.into_iter().chain(warnings.filter_map(|finding| convert.finding(finding))).collect();
    Ok((Reply { result, message: Some((kind, message)) }, results))
}

fn failed(convert: &Converter, verdict: &Verdict, failure: &Failure) -> (PathBuf, Diagnostic) {
    let contrast = failure
        .contrast
        .iter()
        .flat_map(|(expected, actual)| [format!("expected: {expected}"), format!("actual: {actual}")]);
    let lines: Vec<_> =
        [failure.message.clone()].into_iter().chain(contrast).chain(failure.notes.iter().cloned()).collect();
    let message = format!("{}\nin the scenario “{}”", lines.join("\n"), verdict.scenario.file.name);
    convert.diagnostic(&failure.span, DiagnosticSeverity::ERROR, message, &failure.related)
}

fn show_coverage(subject: &Subject) -> Result<(Reply, Results), String> {
    let shown = subject.with_coverage(|coverage| {
        let missed = coverage.items().filter(|item| !item.covered).map(|item| {
            let message = format!("no scenario covers `{}`", item.name);
            subject.convert.diagnostic(&coverage.span(item), DiagnosticSeverity::INFORMATION, message, &[])
        });
        let message = Some((MessageType::INFO, format!("Coverage: {}", summary(coverage))));
        (Reply { result: Value::Null, message }, missed.collect())
    });
    shown.ok_or_else(|| "this file has nothing to cover, or its package has errors".to_owned())
}

fn summary(coverage: &Covered) -> String {
    let counters = coverage.counters.iter().filter(|(_, counter)| counter.total() > 0);
    let parts = counters.map(|(name, counter)| {
        format!("{}/{} {}", counter.covered(), counter.total(), name.replace("decisionRows", "decision rows"))
    });
    parts.collect::<Vec<_>>().join(", ")
}
