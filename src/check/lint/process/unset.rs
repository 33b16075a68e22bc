//! `may_be_unset`: a use that fails without a value, of an optional result field or of data that only some paths write.
//!
//! Conditions are never compared with each other. Any condition between a write and a use may be the one that makes
//! the use safe, so it keeps this lint silent.

use std::ops::Range;

use super::Subject;
use super::flow::lineage;
use super::guards::{conditions, tests_presence, with_optional_form};
use super::sites::{Place, Site, Write};
use crate::check::lint::known::Known;
use crate::expr::{self, DATA, Function, Kind, STAGE, Type};
use crate::finding::{Code, Finding, Related, Safety};
use crate::model::process::StepKind;
use crate::program::{BlockId, Owner, Part, StepId};

pub fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    if !subject.source.is_sound() {
        return;
    }
    // A failed `where` is only no match.
    let sites =
        subject.sites.iter().filter(|site| matches!(site.place, Place::When(_) | Place::Body(_) | Place::Output(_)));
    for site in sites {
        let mut reported = Vec::new();
        for node in site.expr.nodes().filter(|node| node.selection().is_some_and(|selection| !selection.guarded)) {
            let Some(cause) = optional_result(subject, site, node).or_else(|| skipped_write(subject, site, node))
            else {
                continue;
            };
            let Some(read) = node.path().filter(|read| !read.guarded && !reported.contains(&read.path)) else {
                continue;
            };
            if needs_value(node) && !tests_presence(site.expr, &read.path) {
                let message = format!("`{}` may have no value here, and then this expression fails", node.text());
                let finding = Finding { related: vec![cause], ..site.finding(node.range(), Code::MayBeUnset, message) };
                findings.push(match default_for(subject, site, node) {
                    Some(default) => with_optional_form(finding, site, node, default, Safety::Unsafe),
                    None => finding.hint(format!("test `has({})` first", node.text())),
                });
                reported.push(read.path);
            }
        }
    }
}

/// Whether the expression fails when the field that `node` selects is absent.
fn needs_value(node: expr::Node) -> bool {
    use Function as F;
    let is_declared = node.selection().is_some_and(|selection| selection.operand.ty().as_record().is_some());
    let refuses_null = |parent: expr::Node| match parent.kind() {
        Kind::Call { function: F::Conditional, args } => args[0] == node.id(),
        Kind::Call { function, .. } => !matches!(
            function,
            F::Equal | F::NotEqual | F::In | F::ToDyn | F::TypeOf | F::OptionalOf | F::OptionalOfNonZero | F::OrValue
        ),
        kind => matches!(kind, Kind::Select { .. }),
    };
    let fails = match node.ty() {
        // The platform refuses an unset time before it evaluates anything.
        Type::Timestamp | Type::Duration if is_declared => return through_records(node),
        Type::Nullable(_) | Type::Dyn if is_declared => node.parent().is_some_and(refuses_null),
        _ => !is_declared,
    };
    fails && conditions(node).next().is_none()
}

fn through_records(node: expr::Node) -> bool {
    node.selection()
        .is_none_or(|selection| selection.operand.ty().as_record().is_some() && through_records(selection.operand))
}

fn default_for(subject: &Subject, site: &Site, node: expr::Node) -> Option<&'static str> {
    let name = match node.ty().non_null() {
        Type::Dyn => subject.describe(site, node)?.schema["type"].as_str()?.to_owned(),
        ty => ty.to_string(),
    };
    match name.as_str() {
        "string" => Some("''"),
        "int" => Some("0"),
        "double" | "number" | "integer" => Some("0.0"),
        "bool" | "boolean" => Some("false"),
        _ => None,
    }
}

/// If `node` selects a field that a form or a skill leaves optional, its declaration.
fn optional_result(subject: &Subject, site: &Site, node: expr::Node) -> Option<Related> {
    let selection = node.selection()?;
    let holders = std::iter::successors(Some(selection.operand), |holder| Some(holder.selection()?.operand));
    let step = { holders }.find_map(|holder| subject.finished(site, holder))?;
    let (name, holder) = (selection.field?, subject.describe(site, selection.operand)?);
    let field = holder.property(name)?;
    let ensures = |known: Known| known.requires(name) || !known.is_direct();
    let is_ensured = match &subject.step(step).kind {
        StepKind::Human(human) => {
            let is_prefilled = human.custom_fields.as_ref().is_some_and(|fields| fields.get(name).is_some());
            let fields = subject.task_fields(step).filter(|fields| !fields.schema.is_null());
            let is_top = subject.finished(site, selection.operand).is_some();
            is_prefilled || fields.is_some_and(|fields| if is_top { ensures(fields) } else { human.form.is_some() })
        }
        _ => false,
    };
    // A later step may run only when the field is there.
    let is_conditional = match site.place {
        Place::Body(user) => {
            subject.step(user).when.is_some() || subject.outline[user].parent != subject.outline[step].parent
        }
        _ => false,
    };
    let is_optional = !ensures(holder) && !is_ensured && !is_conditional && field.schema.get("default").is_none();
    is_optional.then_some(Related { span: field.node?.focus(), message: format!("`{name}` is not `required`") })
}

/// If `node` reads data, a way to get here that does not write it.
fn skipped_write(subject: &Subject, site: &Site, node: expr::Node) -> Option<Related> {
    let selection = node.selection()?;
    // Plain scalars, lists and records read as empty.
    if !matches!(node.ty(), Type::Nullable(_) | Type::Dyn | Type::Timestamp | Type::Duration) {
        return None;
    }
    let read = node.path().filter(|read| read.slot == Some(DATA))?;
    let writes = subject.writes.of_path(&read.path)?;
    let writers: Vec<_> = writes.iter().map(|write| write.place.step()).collect::<Option<_>>()?;
    let (first, last) = (*writers.iter().min()?, *writers.iter().max()?);
    if subject.describe(site, selection.operand)?.requires(selection.field?) {
        return None;
    }
    let search = Search { subject, path: &read.path, writes };
    let (outline, user) = (subject.outline, site.place.step()?);
    // The step that holds all the writes and comes before the use, and the steps from its end to the use.
    let holders = || lineage(outline, first).filter(|&step| subject.flow.of_step(step).contains(&last.0));
    for step in lineage(outline, user) {
        if subject.step(step).when.is_some() && site.place != Place::When(step) {
            return None;
        }
        let block = outline[step].parent;
        if let Some(holder) = holders().find(|&holder| outline[holder].parent == block) {
            let between = subject.flow.of_step(holder).end..user.0;
            return (holder < step && !subject.flow.ends.any_in(between)).then(|| search.step(holder))?;
        }
        match outline[block].owner {
            Owner::Step(_, Part::Catch(_) | Part::OnCompensate) => return None,
            Owner::Stage(stage) if !subject.flow.ends.any_in(subject.flow.of_block(outline, block).start..user.0) => {
                let holder = holders().last()?;
                let Owner::Stage(earlier) = outline[outline[holder].parent].owner else { return None };
                return search.follows(stage, earlier, holder).then(|| search.step(holder))?;
            }
            _ => {}
        }
    }
    None
}

/// Looks for a way through steps that goes on afterwards and writes nothing to one path.
struct Search<'a> {
    subject: &'a Subject<'a>,
    path: &'a str,
    writes: Vec<Write<'a>>,
}

impl Search<'_> {
    /// Whether `stage` opens once `earlier` has run from `step` to its end, whatever the data.
    fn follows(&self, stage: usize, earlier: usize, step: StepId) -> bool {
        let (subject, stages) = (self.subject, &self.subject.spec.stages);
        let awaited = |stage: &usize| {
            let entry = subject.expr(stages[*stage].entry.as_ref()?)?.root().selection()?;
            let id = entry.operand.field_of(STAGE).filter(|_| entry.field == Some("completed"))?;
            stages.iter().position(|stage| stage.id.as_str() == id)
        };
        for before in std::iter::successors(Some(stage), awaited).skip(1).take(stages.len()) {
            let steps = subject.flow.of_block(subject.outline, subject.outline.stages[before]);
            let from = if before == earlier { subject.flow.of_step(step).end } else { steps.start };
            if stages[before].exit.is_some() || subject.flow.ends.any_in(from..steps.end) {
                return false;
            }
            if before == earlier {
                return true;
            }
        }
        false
    }

    fn writes_in(&self, steps: Range<usize>) -> bool {
        self.writes.iter().any(|write| write.place.step().is_some_and(|step| steps.contains(&step.0)))
    }

    fn is_clear(&self, steps: Range<usize>) -> bool {
        !self.writes_in(steps.clone()) && !self.subject.flow.ends.any_in(steps)
    }

    fn step(&self, id: StepId) -> Option<Related> {
        let (subject, step) = (self.subject, self.subject.step(id));
        let cause = |node: crate::yaml::Node, when: &str| Related {
            span: node.focus(),
            message: format!("`{}` is not written {when}", self.path),
        };
        if let Some(when) = &step.when {
            return self
                .may_be_false(subject.site(when)?)
                .then(|| cause(subject.node(when.node), "when this is false"));
        }
        let own = self.writes.iter().rfind(|write| write.place.step() == Some(id));
        let (body, flow) = (subject.body(step), &subject.flow);
        let around = |part: Part, block: BlockId| {
            let (node, when) = match (part, &step.kind) {
                (Part::OnTimeout, StepKind::Listen(_)) => (body.get("timeout").present()?, "after this timeout"),
                (Part::OnTimeout, _) => (body, "when this times out"),
                (Part::Option(index), _) if own.is_none() => (body.get("any").items().nth(index)?, "after this event"),
                (Part::Catch(index), _) if self.may_fail_first(id) => {
                    (body.get("catch").items().nth(index)?, "when this catches an error")
                }
                (Part::Do | Part::Try, _) => (body, "when this succeeds"),
                _ => return None,
            };
            let steps = flow.of_block(subject.outline, block);
            if self.is_clear(steps.clone()) {
                return (part != Part::Do).then(|| cause(node, when));
            }
            let inner = *subject.outline[block].steps.iter().find(|&&inner| self.writes_in(flow.of_step(inner)))?;
            (self.is_clear(steps.start..inner.0) && self.is_clear(flow.of_step(inner).end..steps.end))
                .then(|| self.step(inner))?
        };
        subject.outline[id].blocks.iter().find_map(|&(part, block)| around(part, block)).or_else(|| {
            // A copy of an absent result field stores null.
            let site = subject.site(
                own.filter(|write| self.writes.len() == 1 && self.path.strip_prefix("data.") == Some(write.key))?.cel,
            )?;
            let copy = Some(site.expr.root()).filter(|root| matches!(root.ty(), Type::Nullable(_)))?;
            let cause = optional_result(subject, site, copy)?;
            Some(Related { message: format!("`{}` is copied from here, and {}", self.path, cause.message), ..cause })
        })
    }

    /// Whether a condition depends on something that comes from outside, and is no test for the path itself.
    fn may_be_false(&self, when: &Site) -> bool {
        let varies = |write: &Write| self.subject.expr(write.cel).is_some_and(|expr| !expr.reads().is_empty());
        let mut reads = when.expr.reads().iter();
        !tests_presence(when.expr, self.path)
            && reads.any(|read| match self.subject.writes.of_path(&read.path) {
                Some(writes) => writes.is_empty() || writes.iter().any(varies),
                None => read.slot != Some(DATA),
            })
    }

    /// Whether the body of a `try` waits for something, which may fail, before it first writes the path.
    fn may_fail_first(&self, attempt: StepId) -> bool {
        let (flow, outline) = (&self.subject.flow, self.subject.outline);
        let Some(body) = outline[attempt].block(Part::Try).map(|block| flow.of_block(outline, block)) else {
            return false;
        };
        let writers = self.writes.iter().filter_map(|write| write.place.step()).filter(|step| body.contains(&step.0));
        flow.waits.any_in(body.start..writers.min().map_or(body.end, |first| first.0 + 1))
    }
}
