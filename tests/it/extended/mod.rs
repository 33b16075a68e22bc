//! Extended scenarios. The examples of their page must pass, and small changes to those must fail where expected.

mod loading;
mod process;
mod work;

use std::fs;

use serde_json::Value;

use crate::support::{Scratch, copy_fixture, project};

/// A copy of a fixture, with the page's examples that test it.
struct Documented {
    scratch: Scratch,
    package: &'static str,
}

impl Documented {
    fn rentals() -> Self {
        Self::new("rentals", "process: ")
    }

    fn deliveries() -> Self {
        Self::new("deliveries", "subject: ")
    }

    fn new(package: &'static str, first_key: &str) -> Self {
        let this = Self { scratch: Scratch::new(), package };
        copy_fixture(package, &this.scratch.path(package));
        let page = fs::read_to_string(project().join("docs/extended-scenarios.md")).unwrap();
        for block in page.split("```yaml tests/").skip(1) {
            let (name, rest) = block.split_once(".scenario.yaml").unwrap();
            let text = rest.split_once("```").unwrap().0.trim_start();
            if text.starts_with(first_key) {
                this.write(name, text);
            }
        }
        this
    }

    fn path(&self, name: &str) -> String {
        format!("{}/tests/{name}.scenario.yaml", self.package)
    }

    fn write(&self, name: &str, text: &str) -> &Self {
        self.scratch.write(&self.path(name), text);
        self
    }

    /// What `look` sees while one text of one file is replaced.
    fn changed<T>(&self, name: &str, from: &str, to: &str, look: impl Fn(&Self) -> T) -> T {
        let original = self.scratch.read(&self.path(name));
        self.scratch.edit(&self.path(name), from, to);
        let seen = look(self);
        self.write(name, &original);
        seen
    }

    /// The results of a run that no finding prevents.
    fn results(&self, more: &str) -> Vec<Value> {
        let report = self.scratch.run(format!("sandbox {} --json {more}", self.package).trim_end()).json();
        let results = report["tests"].as_array().unwrap().clone();
        assert!(!results.is_empty(), "{report:#}");
        results
    }

    fn failures(&self) -> Vec<String> {
        let results = self.results("");
        let failures = results.iter().flat_map(|result| result["failures"].as_array().unwrap());
        failures.map(|failure| failure["message"].as_str().unwrap().to_owned()).collect()
    }

    /// Each error of `check` as `<file name>: <the text underlined>: <message>; <hint>`.
    fn errors(&self) -> Vec<String> {
        let report = self.scratch.run(&format!("check {} --json", self.package)).json();
        let show = |finding: &Value| {
            let text = |key: &str| finding[key].as_str().unwrap_or_default();
            let [line, from, to] =
                ["line", "column", "endColumn"].map(|key| finding[key].as_u64().unwrap() as usize - 1);
            let file = self.scratch.read(text("file"));
            let marked: String = file.lines().nth(line).unwrap().chars().take(to).skip(from).collect();
            format!("{}: {marked}: {}; {}", text("file").rsplit('/').next().unwrap(), text("message"), text("hint"))
        };
        report["findings"].as_array().unwrap().iter().filter(|it| it["severity"] == "error").map(show).collect()
    }

    /// Each change `[file, from, to, part]` must make `look` give something, first of all a text with that part.
    fn assert_each(&self, look: impl Fn(&Self) -> Vec<String>, changes: &[[&str; 4]]) {
        assert_eq!(look(self), [""; 0]);
        let wrong = changes.iter().filter_map(|[name, from, to, part]| {
            let seen = self.changed(name, from, to, &look);
            (!seen.first().is_some_and(|first| first.contains(part))).then(|| format!("{to}: {seen:?}"))
        });
        assert_eq!(wrong.collect::<Vec<_>>().join("\n"), "");
    }
}

#[test]
fn the_generated_schema_admits_the_examples_and_refuses_a_typo() {
    let [.., (_, schema)] = package_sdk::model::schemas();
    let validator = jsonschema::validator_for(&schema).unwrap();
    let admits = |text: String| {
        validator.is_valid(&package_sdk::yaml::parse(&package_sdk::source::File::new("", text)).0.root().to_json())
    };
    let rentals = Documented::rentals();
    let text = |name| rentals.scratch.read(&rentals.path(name));
    assert!(["booked", "deposits", "operator", "late", "two"].into_iter().map(text).all(admits));
    let deliveries = Documented::deliveries();
    assert!(
        ["handed-over", "orders", "order"]
            .map(|name| deliveries.scratch.read(&deliveries.path(name)))
            .into_iter()
            .all(admits)
    );
    assert!(!admits(text("operator").replace("{id: prepare}", "{di: prepare}")));
}
