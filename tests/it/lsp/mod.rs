//! The language server, driven through the real binary.

mod client;

use std::process::Command;

use serde_json::{Value, json};

use crate::support::Scratch;
use client::{Client, position, uri};

const PACKAGE: &str = "мои пакеты/supplier-invoice";
const PROCESS: &str = "processes/supplier-invoice.yaml";
const SCHEMA: &str = "schemas/invoice.yaml";
const PAID: &str = "tests/paid.test.yaml";

/// A server on a copy of the example, in a folder whose name has a space and Cyrillic letters.
struct Editor {
    client: Client,
    scratch: Scratch,
    utf8: bool,
}

impl Editor {
    fn new() -> Self {
        Self::with(false, |_| {})
    }

    fn with(utf8: bool, prepare: impl FnOnce(&Scratch)) -> Self {
        let scratch = Scratch::with_example("supplier-invoice");
        std::fs::create_dir(scratch.path("мои пакеты")).unwrap();
        std::fs::rename(scratch.path("supplier-invoice"), scratch.path(PACKAGE)).unwrap();
        prepare(&scratch);
        let mut command = Command::new(env!("CARGO_BIN_EXE_package-sdk"));
        command.arg("lsp");
        let mut client = Client::spawn(command);
        let encodings = if utf8 { json!(["utf-16", "utf-8"]) } else { json!(["utf-16"]) };
        let offered = client.initialize(&scratch.path(""), json!({"general": {"positionEncodings": encodings}}));
        assert_eq!(offered["positionEncoding"], if utf8 { "utf-8" } else { "utf-16" });
        Self { client, scratch, utf8 }
    }

    fn uri(&self, file: &str) -> String {
        uri(&self.scratch.path(&format!("{PACKAGE}/{file}")))
    }

    fn text(&self, file: &str) -> String {
        self.scratch.read(&format!("{PACKAGE}/{file}"))
    }

    fn open(&mut self, file: &str, text: &str) {
        self.client.open(&self.uri(file), text);
    }

    fn diagnostics(&mut self, file: &str, wanted: impl Fn(&[Value]) -> bool) -> Vec<Value> {
        self.client.diagnostics(&self.uri(file), wanted)
    }

    /// The range of the first `needle`.
    fn range(&self, text: &str, needle: &str) -> Value {
        let start = text.find(needle).expect(needle);
        json!({"start": position(text, start, self.utf8), "end": position(text, start + needle.len(), self.utf8)})
    }

    /// The parameters of a request just before the last character of the first `needle` in the file on disk.
    fn at(&self, file: &str, needle: &str) -> Value {
        let text = self.text(file);
        let offset = text.find(needle).expect(needle) + needle.len() - 1;
        json!({"textDocument": {"uri": self.uri(file)}, "position": position(&text, offset, self.utf8)})
    }

    fn about(&mut self, method: &str, file: &str) -> Value {
        self.client.request(method, json!({"textDocument": {"uri": self.uri(file)}}))
    }
}

fn some(found: &[Value]) -> bool {
    !found.is_empty()
}

fn field<'a>(items: &'a Value, key: &str) -> Vec<&'a str> {
    items.as_array().unwrap().iter().map(|item| item.pointer(key).unwrap().as_str().unwrap()).collect()
}

/// Applies text edits whose ranges are on ASCII lines.
fn applied(text: &str, edits: &Value) -> String {
    let offset = |at: &Value| {
        text.split_inclusive('\n').take(at["line"].as_u64().unwrap() as usize).map(str::len).sum::<usize>()
            + at["character"].as_u64().unwrap() as usize
    };
    edits.as_array().unwrap().iter().rfold(text.to_owned(), |mut text, edit| {
        text.replace_range(
            offset(&edit["range"]["start"])..offset(&edit["range"]["end"]),
            edit["newText"].as_str().unwrap(),
        );
        text
    })
}

#[test]
fn unopened_packages_show_what_check_finds_and_other_yaml_is_left_alone() {
    let mistakes = Scratch::with_example("typical-mistakes");
    let mut editor = Editor::with(false, |scratch| {
        std::fs::rename(mistakes.path("typical-mistakes"), scratch.path("typical-mistakes")).unwrap();
        scratch.write("haskell/package.yaml", "name: other\n").write(".gitignore", "build/\n");
        scratch.manifest("build/ignored", "colour: red");
    });
    let (process, outside) =
        ("typical-mistakes/processes/travel-request.yaml", uri(&editor.scratch.path("haskell/ci.yaml")));
    editor.client.open(&outside, "a: [");
    let shown = editor.client.diagnostics(&uri(&editor.scratch.path(process)), some);
    let report = editor.scratch.run("check typical-mistakes --json").json();
    let found = report["findings"].as_array().unwrap().iter().filter(|finding| finding["file"] == process);
    let row = |code: &Value, line: &Value, column: &Value, from| {
        json!([code, line.as_u64().unwrap() - from, column.as_u64().unwrap() - from])
    };
    assert_eq!(
        shown
            .iter()
            .map(|shown| row(
                &shown["code"],
                &shown["range"]["start"]["line"],
                &shown["range"]["start"]["character"],
                0
            ))
            .collect::<Value>(),
        found.map(|found| row(&found["code"], &found["line"], &found["column"], 1)).collect::<Value>()
    );
    editor.open(PAID, &editor.text(PAID));
    editor.diagnostics(PAID, <[_]>::is_empty);
    assert!(editor.client.published.keys().all(|uri| !uri.contains("haskell") && !uri.contains("ignored")));
}

#[test]
fn positions_hold_after_cyrillic_and_emoji_in_both_encodings_and_with_crlf() {
    for utf8 in [false, true] {
        let mut editor = Editor::with(utf8, |_| {});
        let text =
            editor.text(PROCESS).replace("'Invoice ' + data.number", "'Счёт 🧾 ' + data.numbr").replace('\n', "\r\n");
        editor.open(PROCESS, &text);
        let range = editor.range(&text, "numbr");
        assert_eq!(editor.diagnostics(PROCESS, some)[0]["range"], range);
        editor.client.change(&editor.uri(PROCESS), &range["start"], &range["end"], "number");
        editor.diagnostics(PROCESS, <[_]>::is_empty);
    }
}

#[test]
fn an_edit_or_a_change_on_disk_reaches_the_files_that_depend_on_it() {
    let mut editor = Editor::with(false, |scratch| {
        let role = "{apiVersion: taimen.ai/v1, kind: Role, key: clerk, spec: {name: Clerk}}";
        scratch.manifest("мои пакеты/app", "requires: [supplier-invoice]").write("мои пакеты/app/role.yaml", role);
    });
    editor.open(SCHEMA, &editor.text(SCHEMA).replace("bankError", "failure"));
    assert_eq!(editor.diagnostics(PROCESS, some)[0]["code"], "unknown_data_field");
    editor.client.notify("textDocument/didClose", json!({"textDocument": {"uri": editor.uri(SCHEMA)}}));
    editor.diagnostics(PROCESS, <[_]>::is_empty);

    editor.scratch.edit(&format!("{PACKAGE}/calendars/berlin-office.yaml"), "key: berlin-office", "key: berlin");
    assert_eq!(editor.diagnostics(PROCESS, some)[0]["code"], "unknown_calendar");
    editor.scratch.edit(&format!("{PACKAGE}/roles/cfo.yaml"), "key: cfo", "key: clerk");
    let dependant = uri(&editor.scratch.path("мои пакеты/app/role.yaml"));
    assert_eq!(editor.client.diagnostics(&dependant, some)[0]["code"], "duplicate_object");
    std::fs::remove_dir_all(editor.scratch.path("мои пакеты/app")).unwrap();
    editor.client.diagnostics(&dependant, <[_]>::is_empty);
}

#[test]
fn a_burst_of_edits_applies_in_order_and_leaves_no_stale_diagnostics() {
    let mut editor = Editor::new();
    let (text, uri) = (editor.text(PROCESS), editor.uri(PROCESS));
    editor.open(PROCESS, "");
    for (offset, character) in text.char_indices() {
        let at = position(&text, offset, false);
        editor.client.change(&uri, &at, &at, &character.to_string());
    }
    assert_eq!(editor.diagnostics(PROCESS, |_| true), [Value::Null; 0]);
    assert_eq!(editor.client.published[&uri]["version"], text.chars().count() + 1);
}

#[test]
fn a_process_can_be_typed_one_character_at_a_time_with_completion_and_hover() {
    const FILE: &str = "typical-mistakes/processes/travel-request.yaml";
    let mistakes = Scratch::with_example("typical-mistakes");
    let mut editor = Editor::with(false, |scratch| {
        std::fs::rename(mistakes.path("typical-mistakes"), scratch.path("typical-mistakes")).unwrap()
    });
    let (text, uri) = (editor.scratch.read(FILE), uri(&editor.scratch.path(FILE)));
    let whole = editor.client.diagnostics(&uri, some);
    editor.client.open(&uri, "");
    let mut offered = Vec::new();
    for (offset, character) in text.char_indices() {
        let (end, at) = (offset + character.len_utf8(), position(&text, offset, false));
        editor.client.change(&uri, &at, &at, &character.to_string());
        let cursor = json!({"textDocument": {"uri": uri}, "position": position(&text, end, false)});
        let items = editor.client.request("textDocument/completion", cursor.clone());
        editor.client.request("textDocument/hover", cursor);
        if text[..end].ends_with("when: data.") {
            offered = field(&items, "/label").into_iter().map(str::to_owned).collect();
        }
    }
    assert_eq!(offered, ["city", "cost", "nights", "class", "booked"]);
    assert_eq!(editor.client.diagnostics(&uri, |_| true), whole);
}

#[test]
fn names_lead_to_their_definitions_and_back() {
    let mut editor = Editor::new();
    let at = editor.at(PROCESS, "payee: data.supplier");
    let definition = editor.client.request("textDocument/definition", at.clone());
    assert_eq!(
        (&definition["uri"], &definition["range"]["start"]),
        (&json!(editor.uri(SCHEMA)), &editor.range(&editor.text(SCHEMA), "supplier: ")["start"])
    );
    let hover = editor.client.request("textDocument/hover", editor.at(PROCESS, "amount: data.amount"));
    assert!(hover["contents"]["value"].as_str().unwrap().contains("The gross amount"), "{hover}");

    let mut at = editor.at(PROCESS, "id: sign-off");
    at["context"] = json!({"includeDeclaration": false});
    assert!(field(&editor.client.request("textDocument/references", at), "/uri").contains(&editor.uri(PAID).as_str()));
    assert!(editor.about("textDocument/documentSymbol", PROCESS).to_string().contains("\"close-paid\""));
    assert!(
        field(&editor.client.request("workspace/symbol", json!({"query": "bank.tr"})), "/name")[0]
            .starts_with("bank.transfer")
    );
    let help = editor.client.request("textDocument/signatureHelp", editor.at(PROCESS, "orValue('"));
    assert!(field(&help["signatures"], "/label")[0].contains("orValue"), "{help}");

    // The first token is `string` in the start key.
    let start = &editor.range(&editor.text(PROCESS), "string(event")["start"];
    let tokens = editor.about("textDocument/semanticTokens/full", PROCESS);
    assert_eq!(
        tokens["data"].as_array().unwrap()[..4],
        [start["line"].clone(), start["character"].clone(), json!(6), json!(3)]
    );
}

#[test]
fn a_rename_leaves_a_package_that_passes_and_a_bad_name_is_refused() {
    let mut editor = Editor::new();
    for (needle, name) in [("id: matching", "three-way-match"), ("amount: data.amount", "gross")] {
        let mut at = editor.at(PROCESS, needle);
        at["newName"] = name.into();
        let edit = editor.client.request("textDocument/rename", at);
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            let file = uri.strip_prefix(&editor.uri("")).unwrap();
            let text = applied(&editor.text(file), edits);
            editor.scratch.write(&format!("{PACKAGE}/{file}"), &text);
            editor.open(file, &text);
        }
    }
    let process = editor.text(PROCESS);
    assert!(process.contains("stage['three-way-match'].completed") && process.contains("amount: data.gross"));
    assert_eq!(editor.scratch.run_in(PACKAGE, "test").status, 0);
    let mut at = editor.at(PROCESS, "id: reserve");
    at["newName"] = "route".into();
    assert_eq!(editor.client.respond_to("textDocument/rename", at)["error"]["code"], -32803);
}

#[test]
fn a_fix_is_a_code_action() {
    let mut editor = Editor::new();
    let clean = editor.text(PROCESS);
    let text = clean.replace("taskType: invoice-match", "taskType: invoice-macth");
    editor.open(PROCESS, &text);
    let params = json!({"textDocument": {"uri": editor.uri(PROCESS)}, "range": editor.range(&text, "macth"), "context": {"diagnostics": []}});
    let actions = editor.client.request("textDocument/codeAction", params);
    assert_eq!(applied(&text, &actions[0]["edit"]["changes"][editor.uri(PROCESS)]), clean);
}

#[test]
fn lenses_run_a_scenario_and_show_coverage() {
    let mut editor = Editor::new();
    let text =
        editor.text(PAID).replace("outcome: paid", "outcome: payed").replace("decision: approve}", "decision: reject}");
    editor.open(PAID, &text);
    let run = editor.about("textDocument/codeLens", PAID)[0]["command"].take();
    assert_eq!(editor.client.request("workspace/executeCommand", run)["status"], "failed");
    let range = editor.range(&text, "payed");
    assert!(editor.diagnostics(PAID, some).iter().any(|shown| shown["range"] == range));

    let coverage = editor.about("textDocument/codeLens", PROCESS)[0]["command"].take();
    assert!(coverage["title"].as_str().unwrap().starts_with("Coverage: 21/22 elements"), "{coverage}");
    editor.client.request("workspace/executeCommand", coverage);
    assert_eq!(editor.diagnostics(PROCESS, some)[0]["message"], "no scenario covers `close-paid`");

    // Results describe the text that they ran on, so an edit takes them away.
    editor.client.change(&editor.uri(PAID), &range["start"], &range["end"], "declined");
    editor.diagnostics(PAID, <[_]>::is_empty);
    let listed = editor.client.request("workspace/executeCommand", json!({"command": "package-sdk.listScenarios"}));
    assert!(field(&listed[0]["scenarios"], "/path").contains(&PAID));
}

#[test]
fn a_bad_request_fails_alone_and_the_server_ends_in_order() {
    let mut editor = Editor::new();
    let uri = editor.uri(PROCESS);
    editor.open(PROCESS, &editor.text(PROCESS));
    let far = json!({"line": 4_000_000_000u32, "character": 4_000_000_000u32});
    editor.client.change(&uri, &far, &far, "# the end\n");
    editor.client.notify("textDocument/didChange", json!({"textDocument": 5}));
    for (method, params) in [
        ("textDocument/hover", json!({"position": "here"})),
        ("no/such/method", json!({})),
        ("workspace/executeCommand", json!({"command": "package-sdk.runScenario", "arguments": [uri]})),
    ] {
        assert!(editor.client.respond_to(method, params)["error"].is_object(), "{method}");
    }
    for uri in [uri.as_str(), "untitled:1", "file:///no/such/file.yaml"] {
        assert_eq!(
            editor.client.request("textDocument/hover", json!({"textDocument": {"uri": uri}, "position": far})),
            Value::Null
        );
    }
    editor.diagnostics(PROCESS, <[_]>::is_empty);
    editor.client.request("shutdown", Value::Null);
    editor.client.notify("exit", Value::Null);
    assert_eq!(editor.client.server.wait().unwrap().code(), Some(0));
}
