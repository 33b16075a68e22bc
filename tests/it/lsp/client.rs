//! A minimal editor: it speaks the protocol to a real server process.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};
use tower_lsp_server::ls_types::Uri;

/// Only a guard against hanging.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    pub server: Child,
    messages: Receiver<Value>,
    requests: u64,
    versions: HashMap<String, u64>,
    /// The latest `publishDiagnostics` of each file.
    pub published: HashMap<String, Value>,
    /// What the server is told when it asks for settings, by section.
    pub settings: Value,
}

pub fn uri(path: &Path) -> String {
    Uri::from_file_path(path).unwrap().to_string()
}

fn read_message(from: &mut impl BufRead) -> Option<Value> {
    let headers: Vec<_> = from.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut body = vec![0; headers.iter().find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok())?];
    from.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

impl Client {
    pub fn spawn(mut command: Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (sender, messages) = mpsc::channel();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|message| sender.send(message))
        });
        Self {
            server,
            messages,
            requests: 0,
            versions: HashMap::new(),
            published: HashMap::new(),
            settings: Value::Null,
        }
    }

    /// Gives the server's capabilities.
    pub fn initialize(&mut self, root: &Path, capabilities: Value) -> Value {
        let folders = json!([{"uri": uri(root), "name": "root"}]);
        let result = self.request(
            "initialize",
            json!({"processId": null, "workspaceFolders": folders, "capabilities": capabilities}),
        );
        self.notify("initialized", json!({}));
        result["capabilities"].clone()
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        message.as_object_mut().unwrap().retain(|key, value| key != "params" || !value.is_null());
        let body = message.to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.server.stdin.as_mut().unwrap().write_all(framed.as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    fn receive(&mut self) -> Value {
        let message = self.messages.recv_timeout(PATIENCE).expect("the server says nothing more");
        if message["method"] == "textDocument/publishDiagnostics" {
            self.published.insert(message["params"]["uri"].as_str().unwrap().to_owned(), message["params"].clone());
        } else if message["method"].is_string() && !message["id"].is_null() {
            let sections = message["params"]["items"].as_array().into_iter().flatten();
            let result: Value =
                sections.map(|item| self.settings[item["section"].as_str().unwrap_or_default()].clone()).collect();
            self.send(json!({"id": message["id"], "result": result}));
        }
        message
    }

    /// The whole response, which may hold an error.
    pub fn respond_to(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        let id = self.requests;
        self.send(json!({"id": id, "method": method, "params": params}));
        std::iter::repeat_with(|| self.receive())
            .find(|message| message["id"] == id && message["method"].is_null())
            .unwrap()
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.respond_to(method, params);
        assert!(response["error"].is_null(), "{method}: {response}");
        response["result"].take()
    }

    pub fn open(&mut self, uri: &str, text: &str) {
        self.versions.insert(uri.to_owned(), 1);
        self.notify(
            "textDocument/didOpen",
            json!({"textDocument": {"uri": uri, "languageId": "yaml", "version": 1, "text": text}}),
        );
    }

    /// Replaces the text between two positions.
    pub fn change(&mut self, uri: &str, start: &Value, end: &Value, text: &str) {
        let version = *self.versions.entry(uri.to_owned()).and_modify(|version| *version += 1).or_default();
        let changes = json!([{"range": {"start": start, "end": end}, "text": text}]);
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": changes}),
        );
    }

    /// Waits until the diagnostics of a file satisfy `wanted`. Those of an older version of its buffer do not count.
    pub fn diagnostics(&mut self, uri: &str, wanted: impl Fn(&[Value]) -> bool) -> Vec<Value> {
        loop {
            let is_current = |params: &&Value| {
                params["version"].is_null() || params["version"].as_u64() == self.versions.get(uri).copied()
            };
            match self.published.get(uri).filter(is_current).and_then(|params| params["diagnostics"].as_array()) {
                Some(found) if wanted(found) => return found.clone(),
                _ => _ = self.receive(),
            }
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

/// The position of a byte offset, in UTF-16 units or in bytes.
pub fn position(text: &str, offset: usize, utf8: bool) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({"line": text[..offset].matches('\n').count(), "character": if utf8 { line.len() } else { line.encode_utf16().count() }})
}
