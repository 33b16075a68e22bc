//! The editor's features. A line of `cases.txt` is `request | file | text | replacement`: the first occurrence of the
//! text in that file of the example is replaced, and `$0` is the cursor. The answers are a snapshot.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use package_sdk::check::{Analysis, analyse};
use package_sdk::ide::{self, Buffer, Symbol};
use package_sdk::package::{Environment, Selection, Workspace};
use package_sdk::scenario;
use package_sdk::source::{Disk, Edit, File, Memory, Snapshot, Span, applied};

use crate::support::project;

const ROOT: &str = "/supplier-invoice";
const FILES: [(&str, &str); 4] = [
    ("process", "processes/supplier-invoice.yaml"),
    ("schema", "schemas/invoice.yaml"),
    ("scenario", "tests/paid.test.yaml"),
    ("task type", "task-types/invoice-match.yaml"),
];

struct Example {
    files: Memory,
    analysis: Analysis,
}

impl Example {
    fn new() -> Self {
        let (folder, mut files) = (project().join("examples/supplier-invoice"), Memory::default());
        for path in Disk.list(&folder, usize::MAX) {
            files.insert(Path::new(ROOT).join(path.strip_prefix(&folder).unwrap()), Disk.read(&path).unwrap().text());
        }
        let extended = "{process: supplier-invoice, name: more, opening: begun, steps: [{expect: {absent: {timers: [{id: sign-off}]}}}]}";
        let opening = files.read(&Path::new(ROOT).join("tests/paid.test.yaml")).unwrap();
        files.insert(Path::new(ROOT).join("tests/begun.scenario.yaml"), opening.text().replace("name: a", "name: A"));
        files.insert(Path::new(ROOT).join("tests/more.scenario.yaml"), extended);
        Self::of(files)
    }

    fn of(files: Memory) -> Self {
        let selection = Selection { working_directory: ROOT.into(), paths: Vec::new(), installation: None };
        Self { analysis: analyse(Workspace::load(&files, &selection, &Environment::default())), files }
    }

    fn with(&self, changed: impl IntoIterator<Item = (PathBuf, String)>) -> Self {
        let mut files = self.files.clone();
        changed.into_iter().for_each(|(path, text)| files.insert(path, text));
        Self::of(files)
    }

    fn after(&self, edits: &[Edit]) -> Self {
        let by_file = edits.chunk_by(|a, b| a.span.file.path() == b.span.file.path());
        self.with(by_file.map(|edits| (edits[0].span.file.path().to_owned(), applied(edits))))
    }

    fn file(&self, name: &str) -> Arc<File> {
        let (_, path) = FILES.iter().find(|(known, _)| *known == name).unwrap();
        self.files.read(&Path::new(ROOT).join(path)).unwrap()
    }

    fn buffer<'a>(&'a self, file: &'a Arc<File>) -> Buffer<'a> {
        Buffer { analysis: &self.analysis, snapshot: &self.files, file }
    }
}

fn shown(span: &Span) -> String {
    let line = span.file.text()[..span.range.start].matches('\n').count() + 1;
    format!("{}:{line} `{}`", span.file.path().file_name().unwrap().display(), span.text())
}

fn outline(symbols: &[Symbol]) -> String {
    let one = |symbol: &Symbol| match &symbol.children[..] {
        [] => symbol.name.clone(),
        children => format!("{}({})", symbol.name, outline(children)),
    };
    symbols.iter().map(one).collect::<Vec<_>>().join(" ")
}

fn answer(request: &str, buffer: Buffer, offset: usize) -> Option<Vec<String>> {
    Some(match request {
        "complete" => {
            let found = ide::complete(buffer, offset)?;
            let texts: Vec<_> = found.items.iter().map(|item| item.text.trim_end()).collect();
            vec![format!("`{}` -> {}", found.span.text(), texts.join(" "))]
        }
        "snippet" => {
            vec![ide::complete(buffer, offset)?.items.into_iter().find(|it| it.label == "human step")?.snippet?]
        }
        "signature" => {
            let help = ide::signature_help(buffer, offset)?;
            let active = &help.signatures[help.active];
            vec![format!("{} at `{}`", active.label, &active.label[active.parameters.get(help.argument)?.clone()])]
        }
        "hover" => ide::hover(buffer, offset).map(|hover| vec![shown(&hover.span), hover.markdown])?,
        "definition" => vec![shown(&ide::definition(buffer, offset)?.target)],
        "references" => ide::references(buffer, offset).iter().map(|found| shown(&found.span)).collect(),
        "symbols" => vec![outline(&ide::document_symbols(buffer))],
        "tokens" => {
            let line = buffer.file.line_at(offset);
            let tokens = ide::semantic_tokens(buffer).into_iter().filter(|it| line.contains(&it.span.range.start));
            vec![tokens.map(|token| format!("{:?}:{} ", token.kind, token.span.text())).collect()]
        }
        _ => match ide::rename(buffer, offset, request.strip_prefix("rename ").unwrap()) {
            Ok(edits) => edits.iter().map(|edit| format!("{} -> {}", shown(&edit.span), edit.text)).collect(),
            Err(reason) => vec![reason],
        },
    })
}

#[test]
fn each_case_gets_its_answer() {
    let (example, mut report) = (Example::new(), String::new());
    for case in include_str!("cases.txt").lines() {
        let parts: Vec<_> = case.split(" | ").map(|part| part.replace("\\n", "\n")).collect();
        let [request, name, from, to] = &parts[..] else { panic!("{case}") };
        let marked = example.file(name).text().replacen(from, to, 1);
        let offset = marked.find("$0").expect(case);
        let changed = example.with([(example.file(name).path().to_owned(), marked.replacen("$0", "", 1))]);
        let lines = answer(request, changed.buffer(&changed.file(name)), offset).unwrap_or(vec!["nothing".to_owned()]);
        writeln!(report, "# {request} in the {name}: {to}\n{}\n", lines.join("\n").trim_end()).unwrap();
    }
    let found = ide::workspace_symbols(&example.analysis, "aprrl");
    writeln!(report, "# workspace symbols: aprrl\n{:?}", Vec::from_iter(found.iter().map(|it| shown(&it.0.span))))
        .unwrap();
    insta::assert_snapshot!(report);
}

#[test]
fn no_request_panics_in_a_truncated_file() {
    let (example, mut seed) = (Example::new(), 7usize);
    let mut below = |limit: usize| {
        seed = (seed * 1103 + 12_345) % 1_000_003;
        seed % (limit + 1)
    };
    for (name, _) in FILES.repeat(25) {
        let whole = example.file(name);
        let text = whole.text().replace("invoice ", "счёт 🧾 ").replace('\n', ["\n", "\r\n"][below(1)]);
        let cut = text.floor_char_boundary(below(text.len()));
        let rest = text[cut..].find('\n').map_or("", |end| &text[cut + end..]);
        let file = File::new(whole.path(), [&text[..cut], ["", rest][below(1)]].concat());
        let buffer = example.buffer(&file);
        (_, _) = (ide::semantic_tokens(buffer), ide::document_symbols(buffer));
        for offset in [cut, cut + 1, below(cut)] {
            for request in ["complete", "signature", "hover", "definition", "references", "rename other"] {
                answer(request, buffer, offset);
            }
        }
    }
}

#[test]
fn the_example_survives_the_renaming_of_every_element_and_field_in_turn() {
    fn names(symbols: Vec<Symbol>) -> Vec<Symbol> {
        symbols.into_iter().flat_map(|mut it| names(std::mem::take(&mut it.children)).into_iter().chain([it])).collect()
    }
    let (mut example, mut renamed) = (Example::new(), 0);
    // The second round takes the hyphens away again, so that `stage` is a record once more.
    for (name, prefix) in [("process", "x-"), ("schema", "x_"), ("process", "y")] {
        for number in 0.. {
            let file = example.file(name);
            let mut symbols = names(ide::document_symbols(example.buffer(&file)));
            symbols.retain(|it| {
                it.sort == ide::Sort::Stage
                    || (prefix != "y" && ide::prepare_rename(example.buffer(&file), it.span.range.start).is_ok())
            });
            let Some(symbol) = symbols.get(number) else { break };
            let edits = ide::rename(example.buffer(&file), symbol.span.range.start, &format!("{prefix}{number}"));
            example = example.after(&edits.unwrap());
            let scenarios = &example.analysis.packages[0].package.scenarios;
            let run = scenario::run(&example.analysis, 0, scenarios, Vec::new());
            assert!(run.has_passed() && run.problems.is_empty(), "{}: {:#?}", symbol.name, run.problems);
            renamed += 1;
        }
    }
    assert_eq!(renamed, 23 + 12 + 3);
}
