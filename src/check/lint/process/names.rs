//! `unknown_stage`, `unknown_milestone`, `unknown_field` and `deprecated_goal_id`: names that the platform's typing
//! lets through.

use super::Subject;
use super::sites::Site;
use crate::check::lint::rule::goal_id;
use crate::expr::{self, EVENT, Function, Kind, MILESTONE, STAGE, TASK, Type, is_field_name};
use crate::finding::{Code, Finding};
use crate::model::process::Signal;
use crate::source::Edit;

/// What the platform itself puts into an observation's payload.
const OBSERVATION_FIELDS: [&str; 8] =
    ["kind", "content", "observedAt", "source", "externalRef", "data", "workspaceId", "taskId"];

pub fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    for site in &subject.sites {
        for node in site.expr.nodes() {
            let (holder, name) = match (node.selection(), node.call()) {
                (Some(selection), _) => (selection.operand, selection.field),
                (_, Some((Function::In, [key, holder]))) if matches!(holder.ty(), Type::Map(..)) => {
                    (holder, key.as_str())
                }
                _ => continue,
            };
            let Some(name) = name.filter(|name| !name.contains("${")) else { continue };
            let mention = Mention { subject, site, node, holder, name };
            findings.extend(match holder.kind() {
                Kind::Variable(STAGE | MILESTONE) => mention.element(),
                _ if mention.is_goal() => Some(goal_id(site.node, site.span(mention.token().1))),
                _ => mention.field(),
            });
        }
    }
}

/// `holder.name`, `holder['name']` or `'name' in holder`.
struct Mention<'a> {
    subject: &'a Subject<'a>,
    site: &'a Site<'a>,
    node: expr::Node<'a>,
    holder: expr::Node<'a>,
    name: &'a str,
}

impl Mention<'_> {
    /// The string literal that gives the name, if one does, and where the name stands.
    fn token(&self) -> (Option<expr::Node<'_>>, std::ops::Range<usize>) {
        let literal = self.node.children().find(|child| child.id() != self.holder.id());
        (literal, literal.map_or_else(|| self.node.name_range(), expr::Node::range))
    }

    fn rename(&self, meant: &str) -> Option<Edit> {
        match (self.token(), self.node.kind()) {
            ((Some(literal), _), _) => self.site.restate(literal, meant),
            ((None, range), _) if is_field_name(meant) => self.site.node.replace(range, meant),
            ((None, range), Kind::Select { access, .. }) if *access != expr::Access::Has => {
                let dot = self.site.expr.source()[..range.start].rfind('.')?;
                let mark = if *access == expr::Access::Optional { "?" } else { "" };
                self.site.node.replace(dot..range.end, &format!("[{mark}'{meant}']"))
            }
            _ => None,
        }
    }

    fn unknown<'n>(&self, code: Code, message: String, known: impl IntoIterator<Item = &'n str>) -> Finding {
        let is_guarded = self.node.selection().is_none_or(|selection| selection.guarded)
            || matches!(self.holder.ty(), Type::Optional(_));
        let message = format!("{message}, so {}", if is_guarded { "it is never found" } else { "reading it fails" });
        self.site.finding(self.token().1, code, message).suggest(self.name, known, |meant| self.rename(meant))
    }

    fn element(&self) -> Option<Finding> {
        let (subject, stages) = (self.subject, &self.subject.spec.stages);
        let is_stage = *self.holder.kind() == Kind::Variable(STAGE);
        let milestones = stages.iter().flat_map(|stage| &stage.milestones).map(|milestone| &milestone.id);
        let ids = stages.iter().map(|stage| &stage.id).filter(|_| is_stage).chain(milestones.filter(|_| !is_stage));
        if ids.clone().any(|id| id.as_str() == self.name) {
            return None;
        }
        let holders = stages.iter().flat_map(|stage| [stage.node, subject.node(stage.node).get("milestones").id]);
        let mut declarations = ids.clone().map(|id| id.node).chain(holders.filter(|id| subject.node(*id).exists()));
        let (code, noun) = if is_stage { (Code::UnknownStage, "stage") } else { (Code::UnknownMilestone, "milestone") };
        declarations
            .all(|node| subject.source.sound(node).is_some())
            .then(|| self.unknown(code, format!("there is no {noun} `{}`", self.name), ids.map(|id| id.as_str())))
    }

    fn is_goal(&self) -> bool {
        let of_platform =
            || self.subject.trigger(self.site.place).is_some_and(|on| matches!(on.signal, Signal::Event(_)));
        self.name == "goalId"
            && (*self.holder.kind() == Kind::Variable(TASK)
                || (self.holder.field_of(EVENT) == Some("payload") && of_platform()))
    }

    fn field(&self) -> Option<Finding> {
        let (subject, name) = (self.subject, self.name);
        if self.holder.ty().as_record().is_some() {
            return None;
        }
        let known = subject.describe(self.site, self.holder).filter(|known| known.lacks(name))?;
        let is_payload = self.holder.selection().is_some_and(|selection| selection.field == Some("payload"));
        // A task's result holds all its fields, not only those of the form.
        let is_task_field = |step| subject.task_fields(step).is_some_and(|fields| fields.property(name).is_some());
        // The platform does not check what a write of a whole object puts into it.
        let writes = self.holder.path().and_then(|read| subject.writes.of_path(&read.path));
        if (is_payload && OBSERVATION_FIELDS.contains(&name))
            || subject.finished(self.site, self.holder).is_some_and(is_task_field)
            || writes.iter().flatten().any(|write| write.cel.text.contains(name))
        {
            return None;
        }
        let message = format!("`{}` has no field `{name}`", self.holder.text());
        Some(known.cite(
            self.unknown(Code::UnknownField, message, known.names()),
            "properties",
            format!("`{name}` is not among these"),
        ))
    }
}
