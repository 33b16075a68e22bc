//! What a `$.` expression may read.

use super::Checker;
use crate::finding::{Code, Finding, Safety};
use crate::model::task_type::{Inputs, Segment, TaskExpression, TaskText};
use crate::shape::{Shape, map, subject, words};
use crate::suggest::listing;
use crate::yaml::{Node, NodeId};

const MAX_TEXT: usize = 10_000;
const MAX_TRUNCATION: usize = 100_000;

words! {
    pub enum Root { Task = "task", SpawnedBy = "spawnedBy", Approval = "approval", Invocation = "invocation" }
}

/// Whether `$.task` and `.metadata` may be left out, as in the anchors of a context.
#[derive(Clone, Copy, PartialEq)]
pub enum Abbreviated {
    Yes,
    No,
}

/// Stands for a name of the author's, and for a name in brackets.
const ANY: &str = "<name>";
const INDEX: &str = "[<type>]";

impl Root {
    pub const TASKS: &[Self] = &[Self::Task, Self::SpawnedBy];
    pub const OUTCOME: &[Self] = &[Self::Task, Self::SpawnedBy, Self::Approval];

    fn continuations(self) -> &'static [&'static [&'static str]] {
        match self {
            Self::Task | Self::SpawnedBy => &[
                &["id"],
                &["publicId"],
                &["title"],
                &["description"],
                &["assigneeId"],
                &["workspaceId"],
                &["status"],
                &["priority"],
                &["customFields", ANY],
                &["artifact", INDEX, "metadata", ANY],
            ],
            Self::Approval => &[&["id"], &["comment"], &["decidedBy"], &["decidedAt"], &["outcome"]],
            Self::Invocation => {
                &[&["id"], &["skill"], &["status"], &["output", ANY], &["error", "code"], &["error", "message"]]
            }
        }
    }
}

impl Checker<'_> {
    /// A string input of an action.
    pub(super) fn text(&mut self, text: &TaskText, roots: &[Root], code: Code) {
        self.not_blank(text.node, code);
        self.expressions(text, roots, code);
    }

    fn expressions(&mut self, text: &TaskText, roots: &[Root], code: Code) {
        if text.text.chars().count() > MAX_TEXT {
            self.flag(text.node, |node| {
                node.finding(code, format!("{} may have at most {MAX_TEXT} characters", subject(node)))
            });
        }
        text.expressions.iter().for_each(|expression| self.expression(text, expression, roots, Abbreviated::No, code));
    }

    pub(super) fn inputs(&mut self, inputs: &Inputs, roots: &[Root], code: Code) {
        match inputs {
            Inputs::Text(text) => self.expressions(text, roots, code),
            Inputs::Map(members) => members.iter().for_each(|(_, member)| self.inputs(member, roots, code)),
            Inputs::List(list) => self.flag(*list, |node| {
                node.finding(code, "the platform refuses a list among the inputs of a skill")
                    .hint("keep the list in a field of the task, and pass `$.task.customFields.<name>`")
            }),
            Inputs::Constant(_) => {}
        }
    }

    /// The output fields, and their values, that count as success.
    pub(super) fn expectation(&mut self, id: NodeId, code: Code) {
        const EXPECT: Shape = map(&super::FIELD_NAME, &Shape::Any).sized(1, crate::shape::MANY);
        self.shape(id, &EXPECT, code);
        for (key, value) in self.node(id).entries() {
            if value.scalar().is_none() {
                self.refuse(value.id, code, format!("`{}` can only be compared with a scalar or null", key.text()));
            } else if value.text().contains("$.") {
                self.refuse(value.id, code, "an expected value is taken as written, and cannot hold a `$.` path");
            }
        }
    }

    pub(super) fn when(&mut self, paths: &[TaskText], roots: &[Root], code: Code) {
        for text in paths {
            match text.whole() {
                Some(path) if path.truncate.is_none() => self.expression(text, path, roots, Abbreviated::No, code),
                Some(_) => self.refuse(text.node, code, "a condition takes no `|truncate`"),
                None => self.flag(text.node, |node| {
                    node.finding(code, "each item of `when` is one path, with nothing around it")
                        .hint("there are no operators: a path holds unless it gives null, `\"\"` or `false`")
                }),
            }
        }
    }

    pub(super) fn expression(
        &mut self,
        text: &TaskText,
        expression: &TaskExpression,
        roots: &[Root],
        abbreviated: Abbreviated,
        code: Code,
    ) {
        let Some(node) = self.sound(text.node) else { return };
        let path = Path { node, text, expression, code };
        // A variable that follows may yet complete the path.
        if text.text[expression.range.end..].trim_start_matches(['.', '[']).starts_with("${") {
            return;
        }
        let (first, mut rest) = (&expression.segments[0], &expression.segments[1..]);
        let root = match Root::named(text.name(first)) {
            Some(root) if roots.contains(&root) => root,
            None if abbreviated == Abbreviated::Yes => {
                rest = &expression.segments;
                Root::Task
            }
            named => return self.findings.push(path.bad_root(named, roots)),
        };
        match path.misfit(root, rest, abbreviated) {
            Some(finding) => self.findings.push(finding),
            None if let (Root::Task, [fields, name]) = (root, rest)
                && text.name(fields) == "customFields" =>
            {
                self.findings.extend(self.undeclared_field(&path, name))
            }
            None => {}
        }
        if expression.truncate.is_some_and(|length| !(1..=MAX_TRUNCATION).contains(&length)) {
            self.findings.push(path.whole(format!("`truncate` takes a length from 1 to {MAX_TRUNCATION}")));
        }
    }

    /// The platform reads such a field as null. Silent unless the schema plainly lists all the fields.
    fn undeclared_field(&self, path: &Path, segment: &Segment) -> Option<Finding> {
        const LISTS_ALL: [&str; 9] =
            ["type", "properties", "required", "title", "description", "$schema", "$defs", "$id", "$comment"];
        let (schema, name) = (self.sound(self.task_type?.field_schema.node)?, path.text.name(segment));
        let fields = schema.get("properties");
        let is_plain =
            schema.entries().all(|(key, value)| LISTS_ALL.contains(&key.text()) || value.as_bool() == Some(false));
        let is_declared = fields.has(name) || schema.get("required").items().any(|item| item.text() == name);
        (is_plain && fields.is_map() && !is_declared).then(|| {
            let span = path.node.span_within(segment.range.clone());
            let finding =
                path.node.finding_at(span, Code::UnknownTaskField, format!("this task type has no field `{name}`"));
            let known = fields.entries().map(|(key, _)| key.text());
            path.suggest(finding.related(fields.focus(), "its fields are declared here"), segment, known)
        })
    }
}

/// One expression where it is written.
struct Path<'a> {
    node: Node<'a>,
    text: &'a TaskText,
    expression: &'a TaskExpression,
    code: Code,
}

impl Path<'_> {
    fn whole(&self, message: String) -> Finding {
        self.node.finding_at(self.node.span_within(self.expression.range.clone()), self.code, message)
    }

    fn at(&self, segment: &Segment, message: String) -> Finding {
        self.node.finding_at(self.node.span_within(segment.range.clone()), self.code, message)
    }

    fn suggest<'n>(&self, finding: Finding, segment: &Segment, known: impl Iterator<Item = &'n str>) -> Finding {
        finding.suggest(self.text.name(segment), known, |meant| self.node.replace(segment.range.clone(), meant))
    }

    fn bad_root(&self, named: Option<Root>, roots: &[Root]) -> Finding {
        let first = &self.expression.segments[0];
        let (name, allowed) = (self.text.name(first), roots.iter().map(|root| root.name()));
        let finding = self.at(first, format!("`$.{name}` cannot be read here"));
        match named {
            Some(Root::Invocation) if roots.contains(&Root::Approval) => {
                finding.hint("only the actions under `onSuccess` and `onFailure` see the call")
            }
            Some(_) => finding.hint(format!("a path here starts with {}", listing(allowed))),
            None if Root::Task.continuations().iter().any(|path| path[0] == name) => {
                let meant = format!("task.{name}");
                let edit = self.node.replace(first.range.clone(), &meant);
                finding.hint(format!("did you mean `$.{meant}`?")).fix(
                    Safety::Unsafe,
                    format!("write `$.{meant}`"),
                    edit,
                )
            }
            None => self.suggest(finding, first, allowed),
        }
    }

    /// Why `segments` are no continuation of the root.
    fn misfit(&self, root: Root, segments: &[Segment], abbreviated: Abbreviated) -> Option<Finding> {
        let mut ways = root.continuations().to_vec();
        for (index, segment) in segments.iter().enumerate() {
            let name = self.text.name(segment);
            if abbreviated == Abbreviated::Yes && ways[0].first() == Some(&"metadata") && index + 1 == segments.len() {
                ways = vec![&[ANY]];
            }
            let fits = |step: &str| if segment.is_index { step == INDEX } else { step == ANY || step == name };
            let next: Vec<_> = ways.iter().filter_map(|way| way.split_first()).filter(|(step, _)| fits(step)).collect();
            if next.is_empty() {
                return Some(self.stray(root, segment, &ways));
            }
            ways = next.into_iter().map(|(_, rest)| rest).collect();
        }
        (!ways[0].is_empty()).then(|| self.whole("this path stops short of a value".to_owned()).hint(go_on(&ways)))
    }

    fn stray(&self, root: Root, segment: &Segment, ways: &[&'static [&'static str]]) -> Finding {
        let before = &self.text.text[self.expression.range.start..segment.range.start - 1];
        let name = self.text.name(segment);
        let finding = self.at(segment, format!("`{before}` has no `{name}` that a path can read"));
        let is_field =
            ways.len() == Root::Task.continuations().len() && Root::TASKS.contains(&root) && !segment.is_index;
        let steps = || ways.iter().filter_map(|way| way.first().copied());
        match steps().next() {
            None => finding.hint("the path ends before it; if this is the next sentence, put a space after the dot"),
            Some(ANY | INDEX) => finding.hint(go_on(ways)),
            Some(_) if crate::suggest::closest(name, steps()).is_some() => self.suggest(finding, segment, steps()),
            Some(_) if is_field => finding.hint(format!("a field of the task's own is `customFields.{name}`")),
            Some(_) => finding.hint(go_on(ways)),
        }
    }
}

fn go_on(ways: &[&[&str]]) -> String {
    let written =
        |way: &&[&str]| way.iter().map(|&step| if step == INDEX { step.into() } else { format!(".{step}") }).collect();
    let ways: Vec<String> = ways.iter().map(written).collect();
    format!(
        "it goes on with {}{}",
        if ways.len() > 1 { "one of " } else { "" },
        listing(ways.iter().map(String::as_str))
    )
}
