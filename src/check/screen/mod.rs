//! Views and components: their source, their references, their paths and their texts.
//!
//! The platform's rules for screens are published only in outline. What is in doubt passes, or is a warning.

mod expressions;

use super::messages::Messages;
use super::process::Scope;
use super::{Checked, Context};
use crate::finding::{Code, Finding, Severity};
use crate::model::Kind;
use crate::package::{Catalog, Object, Source};
use crate::yaml::Node;

pub fn check_all(context: &Context, messages: &mut Messages, findings: &mut Vec<Finding>) {
    let mut texts = Vec::new();
    for object in context.package.own(Kind::View).chain(context.package.own(Kind::Component)) {
        if object.source.is_sound() && object.source.spec().is_map() {
            Checker::new(context, object, messages, &mut texts, findings).screen();
        } else {
            messages.allow_all();
        }
    }
    // All are recorded first, so that one key is not taken for a misspelling of another.
    texts.iter().for_each(|text| messages.allow(&text.key));
    for Text { key, node, severity } in texts {
        findings.extend(messages.need(&key, node, Code::MissingMessage).map(|finding| finding.severity(severity)));
    }
}

/// What an expression sees that reads the cases of the process named by the scalar `process`.
pub fn scope<'a>(checked: &'a Checked, process: Node) -> Scope<'a> {
    expressions::scope(&checked.package, named_process(&checked.catalog, process))
}

fn process_of<'a>(catalog: &'a Catalog, screen: &Source) -> Option<&'a Object> {
    named_process(catalog, screen.spec().at("/source/process"))
}

fn named_process<'a>(catalog: &'a Catalog, key: Node) -> Option<&'a Object> {
    let process = catalog.get(Kind::Process, key.text());
    process.map(|process| &**process).filter(|process| process.source.is_sound())
}

/// A key that a screen takes from the dictionaries.
struct Text<'a> {
    key: String,
    /// The key itself, or the path that implies it.
    node: Node<'a>,
    severity: Severity,
}

struct Checker<'a, 'b, 'm> {
    context: &'a Context<'a>,
    object: &'a Object,
    /// The process whose cases it shows, if that is known and has no fault of shape.
    process: Option<&'a Object>,
    scope: Scope<'a>,
    messages: &'b mut Messages<'m>,
    texts: &'b mut Vec<Text<'a>>,
    findings: &'b mut Vec<Finding>,
}

impl<'a, 'b, 'm> Checker<'a, 'b, 'm> {
    fn new(
        context: &'a Context,
        object: &'a Object,
        messages: &'b mut Messages<'m>,
        texts: &'b mut Vec<Text<'a>>,
        findings: &'b mut Vec<Finding>,
    ) -> Self {
        let process = process_of(context.catalog, &object.source);
        Self {
            context,
            object,
            process,
            scope: expressions::scope(context.package, process),
            messages,
            texts,
            findings,
        }
    }

    fn screen(&mut self) {
        let spec = self.object.source.spec();
        self.text(spec.get("title"));
        self.text(spec.get("description"));
        for role in spec.at("/audience/roles").items() {
            let finding = self.context.catalog.unresolved(Kind::Role, role, Code::UnknownRole);
            self.findings.extend(finding.map(|finding| finding.severity(Severity::Warning)));
        }
        if spec.has("source") {
            self.source(spec.get("source"));
        }
        spec.get("layout").items().for_each(|block| self.block(block));
    }

    fn source(&mut self, source: Node<'a>) {
        let keys =
            |names: &'static [&str]| source.entries().map(|(key, _)| key).filter(|key| names.contains(&key.text()));
        let (sorts, selectors) = (keys(&["process", "tasks", "knowledge"]), keys(&["filter", "instance"]));
        if sorts.clone().next().is_none() {
            let message = "`source` needs one of `process`, `tasks`, `knowledge`";
            self.findings.push(source.finding(Code::InvalidSource, message));
        } else if !source.has("process") {
            let misplaced = |key: Node| {
                key.finding(Code::InvalidSource, format!("`{}` selects cases, so it needs a `process`", key.text()))
            };
            self.findings.extend(selectors.clone().map(misplaced));
        }
        for mut rivals in [Some(sorts), Some(selectors).filter(|_| source.has("process"))].into_iter().flatten() {
            let Some(first) = rivals.next() else { continue };
            self.findings.extend(rivals.map(|key| {
                key.finding(Code::InvalidSource, format!("`{}` cannot stand beside `{}`", key.text(), first.text()))
                    .related(first.span(), "already chosen here")
            }));
        }
        self.reference(Kind::Process, source.get("process"), Code::UnknownSource);
        self.reference(Kind::TaskType, source.at("/tasks/type"), Code::UnknownSource);
        self.expression(source.get("filter"), false);
    }

    /// The shape has settled which keys a block of each kind has, so most need no test of that kind.
    fn block(&mut self, block: Node<'a>) {
        match block.get("block").text() {
            "header" => self.path(block.get("title")),
            "component" => self.component(block.get("component")),
            _ => self.text(block.get("title")),
        }
        self.text(block.get("section"));
        self.text(block.get("label"));
        for item in
            block.get("items").items().chain(block.get("columns").items()).chain(block.at("/card/fields").items())
        {
            if block.get("block").text() == "metrics" {
                self.text(item.get("title"));
                self.expression(item.get("value"), true);
            } else {
                self.column(item);
            }
        }
        for filter in block.get("filters").items() {
            self.path(filter);
            self.implied_label(filter, Severity::Warning);
        }
        let paths =
            ["/status", "/groupBy", "/card/title", "/card/subtitle", "/card/badge"].map(|pointer| block.at(pointer));
        paths
            .into_iter()
            .chain(block.get("sort").items().map(|order| order.get("field")))
            .for_each(|path| self.path(path));
        self.expression(block.get("value"), true);
        let arguments =
            ["/open/params", "/input", "/with"].into_iter().flat_map(|pointer| block.at(pointer).children());
        arguments.chain([block.at("/open/id"), block.at("/knowledge/key")]).for_each(|cel| self.expression(cel, false));
        self.reference(Kind::View, block.at("/open/view"), Code::UnknownView);
        self.reference(Kind::Skill, block.get("skill"), Code::UnknownSkill);
    }

    fn column(&mut self, column: Node<'a>) {
        let (field, value) = (column.get("field"), column.get("value"));
        self.path(field);
        self.expression(value, false);
        self.text(column.get("label"));
        let shown = field.present().unwrap_or(value);
        if let Some(key) = column.get("key").as_str() {
            self.allow_labels(key);
        } else if !column.has("label") {
            // The cards of a board may well show their fields without labels.
            let on_card = column.parent().key().text() == "fields";
            self.implied_label(shown, if on_card { Severity::Warning } else { Severity::Error });
        }
        self.allow_labels(shown.text());
    }

    fn component(&mut self, key: Node) {
        let package = self.context.package;
        let own = package.own(Kind::Component).map(|object| object.key.as_str());
        if self.object.kind == Kind::Component {
            let finding = key.finding(Code::NestedComponent, "a component cannot hold another");
            self.findings.push(finding.hint("put both into the view's `layout`"));
        } else if package.knows_all(Kind::Component) && !own.clone().any(|known| known == key.text()) {
            let message = format!("this package has no Component `{}`", key.text());
            self.findings.push(match self.context.catalog.get(Kind::Component, key.text()) {
                Some(other) => (key.finding(Code::UnknownComponent, message))
                    .related(other.source.root().get("key").span(), "only views of its own package may use this one"),
                None => key.unknown(Code::UnknownComponent, message, own),
            });
        }
    }

    fn reference(&mut self, kind: Kind, key: Node, code: Code) {
        self.findings.extend(key.present().and_then(|key| self.context.catalog.unresolved(kind, key, code)));
    }

    fn text(&mut self, node: Node<'a>) {
        self.texts.extend(node.as_str().map(|key| Text { key: key.to_owned(), node, severity: Severity::Error }));
    }

    fn label_of(&self, path: &str) -> String {
        format!("{}.fields.{path}", self.context.package.manifest_source.root().get("key").text())
    }

    /// A path that has no label of its own is labelled `<package>.fields.<path>`, without `data.` or `param.`.
    fn implied_label(&mut self, node: Node<'a>, severity: Severity) {
        let text = node.text();
        let path = match text.split_once('.') {
            Some(("data" | "param", path)) => path,
            None if node.key().text() != "value" => text,
            _ => return,
        };
        if path.split('.').all(crate::expr::is_field_name) && self.undeclared(node, text, 0).is_none() {
            self.texts.push(Text { key: self.label_of(path), node, severity });
        }
    }

    /// The labels that the console may look up for a path and for its values.
    fn allow_labels(&mut self, path: &str) {
        for path in path.split_once('.').map(|(_, inner)| inner).into_iter().chain([path]) {
            self.messages.allow_family(self.label_of(path));
        }
    }

    fn path(&mut self, node: Node<'a>) {
        let Some(path) = node.as_str() else { return };
        self.allow_labels(path);
        self.report_undeclared(node, path, 0);
    }

    fn report_undeclared(&mut self, node: Node, path: &str, offset: usize) {
        if let Some(finding) = self.undeclared(node, path, offset) {
            // The label of the field that was meant is not to blame.
            self.messages.allow_all();
            self.findings.push(finding);
        }
    }

    /// A finding if `path`, which stands at `offset` in the scalar, leaves what a schema declares.
    fn undeclared(&self, node: Node, path: &str, offset: usize) -> Option<Finding> {
        let mut names = path.split('.');
        let (mut schema, mut start) = match names.next()? {
            "data" => (self.process?.source.spec().get("data"), "data.".len()),
            "param" => {
                let name = names.next()?;
                (self.object.source.spec().get("params").get(name).get("schema"), "param..".len() + name.len())
            }
            _ => return None,
        };
        for name in names {
            let properties = schema.get("properties");
            let extensions = ["additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "$ref"];
            let open = extensions.iter().any(|key| schema.has(key) && schema.get(key).as_bool() != Some(false));
            schema = properties.get(name);
            if !schema.exists() && properties.entries().len() > 0 && !open {
                let range = offset + start..offset + start + name.len();
                let message = format!("`{}` has no field `{name}`", &path[..start - 1]);
                let finding = node.finding_at(node.span_within(range.clone()), Code::UndeclaredPath, message);
                let known = properties.entries().map(|(key, _)| key.text());
                let finding = finding.related(properties.focus(), format!("`{name}` is not among these"));
                return Some(finding.suggest(name, known, |meant| node.replace(range, meant)));
            }
            start += name.len() + 1;
        }
        None
    }
}
