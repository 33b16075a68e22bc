//! One process, saved in many ways: every edit gives the same values, and keeps all that was written.

use std::path::Path;

use fastrand::Rng;
use package_sdk::edit::{self, Draft, History, Position, ProcessFile, Refusal};
use package_sdk::source::{File, Memory};
use package_sdk::yaml::{self, Fragment};
use serde_json::{Value, json};

const PATH: &str = "/пакет/processes/p.yml";

fn process() -> Value {
    let human = json!({"taskType": "task", "assign": [{"role": "clerk"}], "form": {"schema": {"type": "object", "required": ["a"], "properties": {"a": {"type": "string"}}}}});
    json!({"apiVersion": "taimen.ai/v1", "kind": "Process", "key": "p", "spec": {
        "version": 1, "displayName": "Заявка", "data": {"type": "object"},
        "start": {"on": {"observation": "a.b"}, "key": "string(event.payload.id)"},
        "stages": [
            {"id": "first", "steps": [{"id": "ask", "human": human}, {"id": "pick", "decide": {"table": "rates"}}]},
            {"id": "second", "entry": "stage.first.completed", "steps": [{"id": "close", "complete": {"outcome": "done"}}]},
        ],
        "decisions": [{"id": "rates", "hitPolicy": "first", "inputs": [{"id": "n", "expr": "1 + 1"}],
            "outputs": [{"id": "r"}], "rules": [{"when": {"n": 1}, "then": {"r": 1}}, {"when": {"n": 2}, "then": {"r": 2}}]}],
        "description": "Последняя строка",
    }})
}

/// One way of saving a file.
struct Saver {
    random: Rng,
    indent: usize,
    list_indent: usize,
    dash: usize,
    /// The chance in ten that a collection is in brackets.
    flow: usize,
    comments: usize,
}

impl Saver {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let (indent, dash) = (random.usize(2..=4), random.usize(2..=4));
        Self { indent, dash, list_indent: indent * random.usize(0..=1), flow: random.usize(0..4), comments: 0, random }
    }

    fn save(&mut self, value: &Value) -> String {
        let body = if self.flow == 3 && self.random.bool() { self.bracketed(value, 0) } else { self.block(value, 0) };
        let mut part = |text: &'static str| if self.random.bool() { text } else { "" };
        let text = [part("\u{feff}"), part("# head\n"), part("---\n"), body.trim_start(), part("\n# foot"), part("\n")]
            .concat();
        if self.random.bool() { text.replace('\n', "\r\n") } else { text }
    }

    fn comment(&mut self) -> String {
        self.comments += 1;
        if self.random.usize(..4) == 0 { format!("  # note-{}: [it's, я]", self.comments) } else { String::new() }
    }

    fn scalar(&mut self, value: &Value) -> String {
        match (value.as_str(), self.random.usize(..4)) {
            (Some(text), 0) => format!("'{text}'"),
            (Some(text), 1 | 2) => text.to_owned(),
            _ => value.to_string(),
        }
    }

    /// Each line with a line end before it.
    fn block(&mut self, value: &Value, column: usize) -> String {
        let (margin, mut out) = (" ".repeat(column), String::new());
        let entries = value.as_object().into_iter().flatten().map(|(key, value)| (Some(key), value));
        for (key, value) in entries.chain(value.as_array().into_iter().flatten().map(|item| (None, item))) {
            if !out.is_empty() {
                out += &[String::new(), String::new(), "\n".to_owned(), format!("\n{margin}# above")]
                    [self.random.usize(..4)];
            }
            let is_block = (value.is_object() || value.is_array()) && self.random.usize(..10) >= self.flow;
            let head = key.map_or_else(|| format!("{:1$}", "-", self.dash), |key| format!("{key}: "));
            let rest = match key {
                Some(_) if is_block => {
                    self.comment()
                        + &self.block(value, column + if value.is_array() { self.list_indent } else { self.indent })
                }
                None if is_block => self.block(value, column + self.dash).trim_start().to_owned(),
                Some(_) if value.is_string() && self.random.usize(..8) == 0 => {
                    format!(">-\n{margin}  {}", value.as_str().unwrap())
                }
                _ => self.bracketed(value, column) + &self.comment(),
            };
            out += &format!("\n{margin}{head}{rest}");
        }
        out
    }

    fn bracketed(&mut self, value: &Value, column: usize) -> String {
        let (brackets, members): (_, Vec<_>) = match value {
            Value::Object(it) => {
                (["{", "}"], it.iter().map(|(key, it)| format!("{key}: {}", self.bracketed(it, column + 2))).collect())
            }
            Value::Array(it) => (["[", "]"], it.iter().map(|it| self.bracketed(it, column + 2)).collect()),
            _ => return self.scalar(value),
        };
        if self.random.usize(..3) > 0 {
            return [brackets[0], &members.join(", "), brackets[1]].concat();
        }
        let (margin, commas) = (" ".repeat(column + 2), members.len() - self.random.usize(0..=1));
        let line =
            |(index, member)| format!("\n{margin}{member}{}{}", if index < commas { "," } else { "" }, self.comment());
        format!("{}{}\n{margin}{}", brackets[0], members.iter().enumerate().map(line).collect::<String>(), brackets[1])
    }
}

const OPERATIONS: usize = 9;

/// The first six only add.
fn apply(operation: usize, draft: &mut Draft) -> Result<(), Refusal> {
    let (path, yaml) = (Path::new(PATH), |text| Fragment::parse(text).unwrap());
    let process = ProcessFile::open(draft, path)?;
    match operation {
        0 => {
            _ = process.add_step(
                draft,
                "first",
                None,
                Position::Before("ask"),
                &yaml("id: new\nwhen: data.?a.hasValue()\nwait: P1D"),
            )?
        }
        1 => _ = process.add_stage(draft, Position::Last, &yaml("{id: third, steps: [{id: rest, wait: P1D}]}"))?,
        2 => _ = process.add_row(draft, "rates", Some(1), &yaml("when:\n  n: 3,4\nthen:\n  r: 3"))?,
        3 => _ = process.add_reaction(draft, None, &yaml("on: {observation: c.d}\ndo:\n- id: hear\n  wait: P1D"))?,
        4 => process.add_form_field(draft, "ask", "b", &yaml("type: number"), true, Some("Сумма, #1"))?,
        5 => _ = edit::set(draft, path, "spec.stages[first].exit", &yaml("size([1, 2]) > 1"))?,
        6 => _ = edit::set(draft, path, "spec.stages[second].entry", &yaml("stage.first.active"))?,
        7 => _ = edit::rename_element(draft, path, "first", "first-look", History::Untouched)?,
        _ => _ = edit::rename_element(draft, path, "ask", "asked", History::Open)?,
    }
    Ok(())
}

fn edited(text: &str, operation: usize) -> String {
    let mut files = Memory::default();
    files.insert(PATH, text);
    let mut draft = Draft::new(&files);
    apply(operation, &mut draft).unwrap_or_else(|refusal| panic!("{operation}: {refusal:?}\n{text}"));
    draft.rewrites().remove(0).content
}

fn read(text: &str) -> Value {
    let (document, findings) = yaml::parse(&File::new(PATH, text));
    assert!(findings.is_empty(), "{findings:?}\n{text}");
    document.root().to_json()
}

/// Whether `whole` is `part` with characters put in.
fn grows_from(whole: &str, part: &str) -> bool {
    let mut rest = whole.chars();
    part.chars().all(|wanted| rest.any(|found| found == wanted))
}

#[test]
fn edits_keep_the_way_a_file_was_saved() {
    let expected: Vec<_> = (0..OPERATIONS).map(|operation| read(&edited(&process().to_string(), operation))).collect();
    for seed in 0..std::env::var("PROPTEST_CASES").map_or(24, |cases| cases.parse().unwrap()) {
        let mut saver = Saver::new(seed);
        let before = saver.save(&process());
        assert_eq!(read(&before), process());
        for (operation, expected) in expected.iter().enumerate() {
            let after = edited(&before, operation);
            let context = format!("seed {seed}, operation {operation}:\n{}", super::changed(&before, &after));
            assert!(read(&after) == *expected && *expected != process(), "{context}");
            let manner = |text: &str| {
                let lone_line_ends = text.matches('\n').count() - text.matches("\r\n").count();
                (text.starts_with('\u{feff}'), text.ends_with('\n'), text.contains('\r'), lone_line_ends > 0)
            };
            assert!(manner(&after) == manner(&before) || !before.contains('\n'), "{context}");
            let comments = |text: &str| {
                text.lines().filter_map(|line| Some(line.split_once("# ")?.1.to_owned())).collect::<Vec<_>>()
            };
            assert_eq!(comments(&after), comments(&before), "{context}");
            match operation {
                6 => assert!(
                    after.replace("first.active", "first.completed") == before || before.contains("entry: >-"),
                    "{context}"
                ),
                7 => assert!(super::changed(&before, &after).lines().all(|line| line.contains("first")), "{context}"),
                8 => assert!(grows_from(&after.replacen("version: 2", "version: 1", 1), &before), "{context}"),
                _ => assert!(grows_from(&after, &before), "{context}"),
            }
            // In a file without brackets, new lines are indented as its own are.
            if saver.flow == 0 && operation == 3 {
                let lines = format!(
                    "{}onEvent:\n{}- on",
                    " ".repeat(saver.indent),
                    " ".repeat(saver.indent + saver.list_indent)
                );
                assert!(after.replace('\r', "").contains(&lines), "{context}");
            }
        }
    }
}
