//! Runs the examples in the explanation of every code.
//!
//! # The format of `src/finding/codes/<code>.md`
//!
//! The first line is a summary in one sentence. Then come why it matters, the wrong example, how to fix it, and the
//! right example. An example is one or more fenced blocks, each a change to the clean package `tests/fixtures/claims`,
//! with the info string `<language> <role> <place>`, such as `yaml wrong steps`.
//!
//! The role is `wrong`, `right`, or `given` for a block that both examples have. The place is one of:
//!
//! | Place | The block holds |
//! |---|---|
//! | `steps` | the steps of the process's first stage, `review` |
//! | `stage` | keys of that stage |
//! | `table` | keys of the process's decision table, `route` |
//! | `process` | keys of the process's `spec` |
//! | `manifest` | keys of the manifest's `spec` |
//! | `rules/appeal.yaml#/spec/action` | keys of the block mapping, or all items of the list, at that pointer |
//! | `roles/auditor.yaml` | a whole file, new or replaced; a further word `utf-16` saves it so |
//! | `../people/package.yaml` | a file of a second package, which is loaded if it is required |
//! | `../installation.yaml` | an installation file, which then selects the packages |
//! | `command` | a command line, which is run in the package in place of `check`; a right one must exit with 0 |
//!
//! For a code that only `plan` gives, blocks with the role `published` change the clean package into the published
//! version, in `../published`. Both examples start from that version, and are planned against it. A command also finds
//! an export of one claim that waits at `check`, as `instances.jsonl`, `cut-short.jsonl` and `edited.jsonl`.
//!
//! In a command, `$SERVER` and `$WORKSPACE` stand for a server on the loopback interface and a workspace of it.
//!
//! A key replaces the one of the same name, or is added. The line `# no <key>` removes one.
//!
//! The wrong example must give the code, and `snapshots/codes/<code>.snap` holds what an author then sees. A fix must
//! remove its finding. The right example must give neither the code nor any error. After adding or changing a code:
//!
//! ```sh
//! INSTA_UPDATE=always UPDATE_GENERATED=1 cargo test --test it
//! ```

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use package_sdk::check::{Analysis, analyse};
use package_sdk::finding::explanation::{Example, Part, Place, Role};
use package_sdk::finding::{Code, Finding};
use package_sdk::package::{Environment, Selection, Workspace};
use package_sdk::plan::{Options, plan};
use package_sdk::report::{Places, text};
use package_sdk::source::{Disk, File, applied};
use package_sdk::time::Instant;
use package_sdk::{scenario, yaml};
use tempfile::TempDir;

use crate::support::{copy_fixture, copy_folder, fixture, package_sdk, project};

const PROCESS: &str = "processes/claim.yaml";

/// A copy of the base package, in a folder that may hold its neighbours too.
struct Sample {
    folder: PathBuf,
    /// For the codes that only a command gives.
    command: Option<&'static str>,
    _guard: TempDir,
}

impl Sample {
    fn base() -> Self {
        let guard = tempfile::tempdir().unwrap();
        let folder = dunce::canonicalize(guard.path()).unwrap().join("claims");
        copy_fixture("claims", &folder);
        Self { folder, command: None, _guard: guard }
    }

    fn of(code: Code, role: Role) -> Self {
        let mut sample = Self::base();
        let examples = examples(code);
        assert!(examples.iter().any(|example| example.role == role), "{} has no {role:?} example", code.name());
        let published: Vec<_> = examples.iter().filter(|example| example.role == Role::Published).collect();
        published.iter().for_each(|example| sample.add(example));
        if !published.is_empty() {
            copy_folder(&sample.folder, &sample.published());
        }
        examples.iter().filter(|example| [role, Role::Given].contains(&example.role)).for_each(|it| sample.add(it));
        sample
    }

    fn published(&self) -> PathBuf {
        self.folder.with_file_name("published").join("claims")
    }

    fn add(&mut self, example: &Example) {
        let (path, pointer) = match example.place {
            Place::Steps => (PROCESS, Some("/spec/stages/0/steps")),
            Place::Stage => (PROCESS, Some("/spec/stages/0")),
            Place::Table => (PROCESS, Some("/spec/decisions/0")),
            Place::Process => (PROCESS, Some("/spec")),
            Place::Manifest => ("package.yaml", Some("/spec")),
            Place::File { path, pointer } => (path, pointer),
            Place::Command => return self.command = example.text.trim().strip_prefix("package-sdk "),
        };
        let path = self.folder.join(path);
        let text = match pointer {
            Some(pointer) => spliced(fs::read_to_string(&path).unwrap(), pointer, example.text),
            None => example.text.to_owned(),
        };
        let bytes = match example.encoding {
            None => text.into_bytes(),
            Some("utf-16") => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(other) => panic!("unknown encoding {other}"),
        };
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    /// What `check` reports, and the findings of a run of the scenarios; with a published version, those of `plan`.
    fn findings(&self) -> Vec<Finding> {
        let analysis = analysis_of(&self.folder);
        if self.published().exists() {
            let (published, options) =
                (analysis_of(&self.published()), Options { now: Instant::SCENARIO_START, replay_limit: 0 });
            return plan(&analysis, &[published.packages.last()], None::<&[u8]>, options).unwrap().remove(0).problems;
        }
        let mut findings: Vec<_> = analysis.all_findings().cloned().collect();
        for &index in &analysis.workspace.selected {
            let run = scenario::run(&analysis, index, &analysis.packages[index].package.scenarios, Vec::new());
            let further: Vec<_> = run.problems.into_iter().filter(|problem| !findings.contains(problem)).collect();
            findings.extend(further);
        }
        findings
    }

    /// If the example has a command: whether it succeeds, and its output.
    fn run(&self) -> Option<(bool, String)> {
        let arguments = crate::server::with_server(self.command?);
        let export = fs::read_to_string(fixture("claim-instances.jsonl")).unwrap();
        let edited = export.replace(r#""title":"check""#, r#""title":"edited""#);
        for (name, text) in [("instances", &*export), ("cut-short", &export[..500]), ("edited", &edited)] {
            fs::write(self.folder.join(name).with_extension("jsonl"), text).unwrap();
        }
        let output = package_sdk(&self.folder).args(arguments.split(' ')).output().unwrap();
        Some((output.status.success(), String::from_utf8(output.stdout).unwrap()))
    }

    fn findings_where(&self, keep: impl Fn(&Finding) -> bool) -> Vec<Finding> {
        self.findings().into_iter().filter(keep).collect()
    }

    fn render(&self, findings: &[Finding]) -> String {
        anstream::adapter::strip_str(&text::findings(findings, &Places::new(&self.folder))).to_string()
    }
}

fn analysis_of(folder: &Path) -> Analysis {
    let installation = Some(folder.with_file_name("installation.yaml")).filter(|path| path.exists());
    let selection = Selection { working_directory: folder.to_owned(), paths: Vec::new(), installation };
    analyse(Workspace::load(&Disk, &selection, &Environment::default()))
}

fn examples(code: Code) -> Vec<Example> {
    let parts = code.explanation().parts.into_iter();
    parts.filter_map(|part| if let Part::Example(example) = part { Some(example) } else { None }).collect()
}

/// `text` with the keys of `fragment` in the mapping at `pointer`, or with its items as the list there.
fn spliced(text: String, pointer: &str, fragment: &str) -> String {
    if fragment.starts_with("- ") {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        return with_entry(text, parent, &format!("{key}:\n{fragment}").trim_end().replace('\n', "\n  "));
    }
    let (mut text, mut rest) = (text, fragment.trim());
    while !rest.is_empty() {
        let (entry, after) = rest.split_at(entry_at(rest, 0).end);
        (text, rest) = (with_entry(text, pointer, entry), after.trim_start());
    }
    text
}

fn column(text: &str, offset: usize) -> usize {
    offset - text[..offset].rfind('\n').map_or(0, |at| at + 1)
}

/// From the key at `start` to the end of the last line that is indented below it.
fn entry_at(text: &str, start: usize) -> Range<usize> {
    let deeper = " ".repeat(column(text, start) + 1);
    let mut line_ends = text[start..].match_indices('\n').map(|(at, _)| start + at);
    start..line_ends.find(|end| !text[end + 1..].starts_with(&deeper)).unwrap_or(text.len())
}

fn with_entry(mut text: String, pointer: &str, entry: &str) -> String {
    let document = yaml::parse(&File::new("", &text)).0;
    let mapping = document.root().at(pointer);
    let place = |key: yaml::Node| entry_at(&text, key.span().range.start);
    let last = place(mapping.entries().last().unwrap_or_else(|| panic!("no mapping at {pointer}")).0);
    let line_break = format!("\n{}", " ".repeat(column(&text, last.start)));
    let removed = entry.strip_prefix("# no ");
    let name = removed.or(entry.split(':').next()).unwrap();
    let indented = entry.replace('\n', &line_break);
    match (mapping.get(name).present().map(|value| place(value.key())), removed) {
        (Some(old), Some(_)) => text.replace_range(old.start - line_break.len()..old.end, ""),
        (Some(old), None) => text.replace_range(old, &indented),
        (None, Some(_)) => {}
        (None, None) => text.insert_str(last.end, &(line_break + &indented)),
    }
    text
}

/// The paragraphs of a command's output that report the code.
fn reports_of(code: Code, output: &str) -> String {
    output.split_inclusive("\n\n").filter(|paragraph| paragraph.contains(&format!("[{}]", code.name()))).collect()
}

fn snapshot(code: Code, shown: String) {
    insta::with_settings!({snapshot_path => "snapshots/codes", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(code.name(), shown);
    });
}

/// Applies the fix of a finding, if it has one, and shows the lines that it changes.
fn apply_fix(finding: &Finding) -> Option<String> {
    let fix = finding.fix.as_ref()?;
    let (file, fixed) = (&fix.edits[0].span.file, applied(&fix.edits));
    fs::write(file.path(), &fixed).unwrap();
    let diff = similar::TextDiff::from_lines(file.text(), &fixed).unified_diff().context_radius(0).to_string();
    Some(format!("{:?} fix: {}\n{diff}", fix.safety, fix.title))
}

#[test]
fn the_base_package_is_clean() {
    let sample = Sample::base();
    assert_eq!(sample.render(&sample.findings()), "");
}

#[test]
fn wrong_examples_give_their_code_and_fixes_remove_it() {
    let mut faults = Vec::new();
    for &code in Code::ALL {
        let sample = Sample::of(code, Role::Wrong);
        if let Some((_, output)) = sample.run() {
            let shown = reports_of(code, &output);
            assert!(!shown.is_empty(), "{} is not among:\n{output}", code.name());
            snapshot(code, shown);
            continue;
        }
        let own = || sample.findings_where(|finding| finding.code == code);
        let found = own();
        let Some(first) = found.first() else {
            faults.push(format!("{} is not among:\n{}", code.name(), sample.render(&sample.findings())));
            continue;
        };
        let fix = apply_fix(first);
        if fix.is_some() && own().len() >= found.len() {
            faults.push(format!("the fix of {} leaves:\n{}", code.name(), sample.render(&own())));
        }
        snapshot(code, sample.render(&found) + &fix.unwrap_or_default());
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn right_examples_give_neither_their_code_nor_an_error() {
    let faults = Code::ALL.iter().filter_map(|&code| {
        let sample = Sample::of(code, Role::Right);
        if let Some((ok, output)) = sample.run() {
            assert!(
                ok && reports_of(code, &output).is_empty(),
                "the right example of {} gives:\n{output}",
                code.name()
            );
        }
        let left = sample.findings_where(|finding| finding.code == code || finding.is_error());
        (!left.is_empty()).then(|| format!("the right example of {} gives:\n{}", code.name(), sample.render(&left)))
    });
    let faults: String = faults.collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn a_variable_is_converted_and_not_replaced_by_its_value() {
    for role in [Role::Wrong, Role::Right] {
        let sample = Sample::of(Code::UnresolvedInstallVariable, role);
        let path = sample.folder.join(PROCESS);
        let converted = fs::read_to_string(&path).unwrap();
        fs::write(&path, converted.replace("double(${CEILING})", "${CEILING}")).unwrap();
        apply_fix(&sample.findings_where(Finding::is_error)[0]);
        assert_eq!(fs::read_to_string(&path).unwrap(), converted);
    }
}

#[test]
fn every_explanation_has_a_code_and_a_summary() {
    for entry in fs::read_dir(project().join("src/finding/codes")).unwrap() {
        let path = entry.unwrap().path();
        let code = path.file_stem().and_then(|name| Code::named(name.to_str()?));
        let summary = code.unwrap_or_else(|| panic!("{path:?} explains no code")).explanation().summary;
        assert!(summary.ends_with('.') && summary.chars().count() <= 100, "{path:?} must open with one short sentence");
    }
}

fn explain(arguments: &[&str]) -> (Option<i32>, String) {
    let output = package_sdk(Path::new(".")).arg("explain").args(arguments).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn explain_shows_where_each_fragment_goes() {
    let (status, output) = explain(&["sla_calendar_without_hours"]);
    assert_eq!(status, Some(0));
    insta::assert_snapshot!(output);
}

#[test]
fn explain_lists_every_code() {
    let (status, output) = explain(&[]);
    assert_eq!(status, Some(0));
    for code in Code::ALL {
        let line = output.lines().find(|line| line.split_whitespace().next() == Some(code.name()));
        assert!(line.is_some_and(|line| line.ends_with(code.explanation().summary)), "{}", code.name());
    }
}

#[test]
fn explain_refuses_an_unknown_code() {
    for (code, advice) in [("table-gaps", "did you mean `table_gap`?"), ("E0308", "lists them all")] {
        let (status, output) = explain(&[code]);
        assert!(status == Some(2) && output.contains(advice), "{output}");
    }
}
