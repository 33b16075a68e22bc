//! The language server, over standard input and output.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::BINARY;
use crate::client::{Client, position, uri};
use crate::generate::{self, PROCESS, Size};
use crate::measure::{heading, median, row};

const OURS: [&str; 2] = [BINARY, "lsp"];

/// An editor with a process open.
struct Editor {
    client: Client,
    uri: String,
    text: String,
    /// Where a letter too many goes. Both servers refuse a misspelt `displayName`.
    slip: usize,
    has_slip: bool,
}

impl Editor {
    /// Starts a server, and waits until it has found the slip.
    fn start([program, argument]: [&str; 2], root: &Path) -> Self {
        let path = root.join("packages/tenders-0").join(PROCESS);
        let (text, uri) = (std::fs::read_to_string(&path).unwrap(), uri(&path));
        let slip = text.rfind("displayName").unwrap();
        let mut command = Command::new(program);
        command.arg(argument);
        let mut client = Client::spawn(command);
        let off = json!({"enable": false});
        client.settings = json!({"yaml": {"validate": true, "completion": true, "hover": true, "schemaStore": off, "kubernetesCRDStore": off}});
        client.initialize(root, json!({"workspace": {"configuration": true}}));
        client.open(&uri, &format!("{}x{}", &text[..slip], &text[slip..]));
        client.diagnostics(&uri, has_error);
        Self { client, uri, text, slip, has_slip: true }
    }

    /// The time from start-up to the first diagnostics, and the last editor started.
    fn timed_start(server: [&str; 2], root: &Path) -> (f64, Self) {
        let mut editors = Vec::new();
        (median(5, |_| editors.push(Self::start(server, root))), editors.pop().unwrap())
    }

    /// Takes the slip out or puts it back, and waits for the diagnostics.
    fn edit(&mut self) {
        let [before, after] = [self.slip, self.slip + 1].map(|offset| position(&self.text, offset, false));
        self.has_slip = !self.has_slip;
        let (end, text) = if self.has_slip { (&before, "x") } else { (&after, "") };
        self.client.change(&self.uri, &before, end, text);
        self.client.diagnostics(&self.uri, |found| has_error(found) == self.has_slip);
    }

    /// Leaves the text without the slip.
    fn timed_edit(&mut self) -> f64 {
        let time = median(41, |_| self.edit());
        if self.has_slip {
            self.edit();
        }
        time
    }

    /// Asks with the cursor at the `|` in the last place that reads like `at`.
    fn ask(&mut self, method: &str, at: &str, more: Value) -> f64 {
        let offset = self.text.rfind(&at.replace('|', "")).unwrap() + at.find('|').unwrap();
        let cursor = position(&self.text, offset, false);
        let mut params = json!({"textDocument": {"uri": self.uri}, "position": cursor});
        params["range"] = json!({"start": cursor, "end": cursor});
        params.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        median(41, |_| assert!(!self.client.request(method, params.clone()).is_null(), "no answer to {method}"))
    }

    fn mebibytes(&self) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.client.server.id())).unwrap_or_default();
        let peak =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse().ok());
        peak.unwrap_or(f64::NAN) / 1024.0
    }
}

fn has_error(found: &[Value]) -> bool {
    found.iter().any(|diagnostic| diagnostic["message"].as_str().is_some_and(|text| text.contains("xdisplayName")))
}

pub fn beside_peer(root: &Path, seed: u64) {
    heading("On the large package", &["`package-sdk lsp`", "`yaml-language-server`", "Ratio"]);
    generate::repository(root, 1, Size::LARGE, seed);
    let [ours, peer] = [OURS, ["yaml-language-server", "--stdio"]].map(|server| {
        let (start, mut editor) = Editor::timed_start(server, root);
        [
            ("First diagnostics, from start-up, ms", start),
            ("Diagnostics after an edit, ms", editor.timed_edit()),
            ("Completion of a key, ms", editor.ask("textDocument/completion", "|assign:", Value::Null)),
            ("Hover, ms", editor.ask("textDocument/hover", "a|ssign:", Value::Null)),
            ("Peak memory, MiB", editor.mebibytes()),
        ]
    });
    ours.into_iter().zip(peer).for_each(|((title, ours), (_, peer))| row(title, [ours, peer, peer / ours]));
}

pub fn each_request(root: &Path, seed: u64) {
    heading("Request, ms", &["Small", "Large", "Large, among 100"]);
    let columns = [(1, Size::SMALL), (1, Size::LARGE), (100, Size::LARGE)].map(|(count, size)| {
        let root = root.join(format!("{count}-{}", size.steps));
        generate::repository(&root, count, size, seed);
        let (start, mut editor) = Editor::timed_start(OURS, &root);
        let mut figures =
            vec![("First diagnostics, from start-up", start), ("Diagnostics after an edit", editor.timed_edit())];
        let (field, none) = ("data.bud|get / ", Value::Null);
        for (title, method, at, more) in [
            ("Completion of a key", "textDocument/completion", "|assign:", &none),
            ("Completion in an expression", "textDocument/completion", field, &none),
            ("Signature help", "textDocument/signatureHelp", ".contains(|", &none),
            ("Hover", "textDocument/hover", field, &none),
            ("Definition", "textDocument/definition", field, &none),
            ("References", "textDocument/references", field, &json!({"context": {"includeDeclaration": true}})),
            ("Prepare to rename", "textDocument/prepareRename", field, &none),
            ("Rename", "textDocument/rename", field, &json!({"newName": "ceiling"})),
            ("Symbols of the file", "textDocument/documentSymbol", field, &none),
            ("Symbols of the workspace", "workspace/symbol", field, &json!({"query": "quote-0"})),
            ("Semantic tokens", "textDocument/semanticTokens/full", field, &none),
            ("Code actions", "textDocument/codeAction", field, &json!({"context": {"diagnostics": []}})),
            ("Code lenses", "textDocument/codeLens", field, &none),
        ] {
            figures.push((title, editor.ask(method, at, more.clone())));
        }
        figures.push(("Peak memory, MiB", editor.mebibytes()));
        figures
    });
    for (index, (title, _)) in columns[0].iter().enumerate() {
        row(title, columns.iter().map(|column| column[index].1));
    }
}
