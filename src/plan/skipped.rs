//! Steps inserted behind a waiting instance. They never run for it, so it goes on without what they write.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::migration::Migration;
use super::precedence::Precedence;
use crate::engine::{Frame, Scope, StageStatus, State};
use crate::expr;
use crate::finding::{Code, Finding};
use crate::model::process::StepKind;
use crate::program::{ElementKind, Owner, Part, Program, StepId, writes_of};
use crate::shape::Name;
use crate::suggest::listing;
use crate::yaml::NodeId;

/// `carried` has the old id of each waiting step, and the state of an instance there after the migration.
pub fn writes(migration: Migration, carried: &[(Name, State)]) -> Vec<Finding> {
    let (new, outline) = (migration.new, &migration.new.outline);
    let kept: BTreeSet<_> = migration.old.outline.elements.iter().map(|element| migration.id(&element.id)).collect();
    // A compensation may still run for a step that has been passed.
    let undoes = |step| outline.enclosing(step).any(|owner| matches!(owner, Owner::Step(_, Part::OnCompensate)));
    let is_new = |&step: &StepId| !kept.contains(&outline[step].step.id.value) && !undoes(step);
    let inserted: Vec<_> = outline.step_ids().filter(is_new).collect();
    // What a step that is gone used to write is there already: the new step is likely that one under another id.
    let gone = migration.old.outline.steps.iter().filter(|old| migration.counterpart(&old.step.id).is_none());
    let inherited: Vec<_> = gone.flat_map(|old| writes_of(&old.step)).map(|(field, _)| field.as_str()).collect();
    let (reads, order) = (unguarded_reads(new), Precedence::of(new));
    let mut inside = vec![Vec::new(); outline.steps.len()];
    outline.step_ids().for_each(|step| with_outer(new, step).for_each(|outer| inside[outer.0].push(step)));
    let mut missed = IndexMap::new();
    for (position, state) in carried {
        let (behind, ahead) = split(new, &order, state);
        let ahead: Vec<_> = ahead.iter().flat_map(|step| &inside[step.0]).copied().collect();
        for &writer in inserted.iter().filter(|&&step| with_outer(new, step).any(|outer| behind.contains(&outer))) {
            for (field, _) in writes_of(&outline[writer].step).filter(|(field, _)| !inherited.contains(&field.as_str()))
            {
                let waiting = outline.step_named(&migration.id(position));
                if let Some(read) = first_read(new, &reads, waiting, &ahead, field) {
                    missed.entry((writer, field.node)).or_insert((field, read, Vec::new())).2.push(&**position);
                }
            }
        }
    }
    let findings = missed.into_iter().map(|((writer, _), (field, read, positions))| {
        let (id, node) = (&outline[writer].step.id, new.document.node(read.node));
        let message = format!(
            "the new step `{id}` never runs for a migrated instance that waits at {}, but later steps read `data.{field}`, which it writes",
            listing(positions)
        );
        let finding = new.document.node(id.node).finding(Code::MigrationSkipsWrite, message);
        finding.related(node.focus(), "read here").hint("read the field with `.?` and a default, move the step down, or write `policy: pin`")
    });
    findings.collect()
}

/// A path under `data` that a step needs to be there.
struct Read<'a> {
    path: &'a str,
    /// The expression.
    node: NodeId,
}

/// By step.
fn unguarded_reads(program: &Program) -> Vec<Vec<Read<'_>>> {
    let outline = &program.outline;
    let mut reads: Vec<_> = outline.step_ids().map(|_| Vec::new()).collect();
    for (node, expr) in program.expressions.iter() {
        let steps: Vec<_> = match program.element_around(node).map(|element| element.kind) {
            Some(ElementKind::Step(step)) => vec![step],
            Some(ElementKind::Table(table)) => {
                outline.step_ids().filter(|&step| outline[step].table == Some(table)).collect()
            }
            _ => continue,
        };
        let needed = expr.reads().iter().filter(|read| read.slot == Some(expr::DATA) && !read.guarded);
        for path in needed.filter_map(|read| read.path.strip_prefix("data.")) {
            steps.iter().for_each(|step| reads[step.0].push(Read { path, node }));
        }
    }
    reads
}

/// The step, and those that hold it.
fn with_outer(program: &Program, step: StepId) -> impl Iterator<Item = StepId> {
    let outer = |owner| if let Owner::Step(outer, _) = owner { Some(outer) } else { None };
    std::iter::once(step).chain(program.outline.enclosing(step).filter_map(outer))
}

/// Whether `path` is `field` or lies below it.
fn is_under(path: &str, field: &str) -> bool {
    path.strip_prefix(field).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// The first read of a field among the steps ahead, unless a step that is sure to run writes it before.
fn first_read<'a>(
    program: &Program,
    reads: &'a [Vec<Read<'a>>],
    waiting: Option<StepId>,
    ahead: &[StepId],
    field: &str,
) -> Option<&'a Read<'a>> {
    let writes = |step: StepId| writes_of(&program.outline[step].step).any(|(path, _)| is_under(field, path));
    if waiting.is_some_and(writes) {
        return None;
    }
    for &step in ahead {
        if let Some(read) = reads[step.0].iter().find(|read| is_under(read.path, field)) {
            return Some(read);
        }
        if writes(step) && program.outline[step].step.when.is_none() {
            return None;
        }
    }
    None
}

/// The steps that an instance has passed for good, and those still before it in the order in which they come.
fn split(program: &Program, order: &Precedence, state: &State) -> (BTreeSet<StepId>, Vec<StepId>) {
    let (outline, stages) = (&program.outline, &program.spec.stages);
    let (mut behind, mut ahead) = (BTreeSet::new(), Vec::new());
    for thread in &state.threads {
        let stage = if let Scope::Stage(stage) = thread.scope { Some(stage) } else { None };
        for frame in thread.stack.iter().rev() {
            let Frame::Sequence { block, index, .. } = frame else { continue };
            let (started, rest) = outline[*block].steps.split_at(*index);
            behind.extend(started.split_last().map_or(&[][..], |(_, passed)| passed));
            ahead.extend(rest);
        }
        for (other, block) in outline.stages.iter().enumerate() {
            let steps = &outline[*block].steps;
            behind.extend(steps.iter().filter(|_| state.stages[other].status == StageStatus::Completed));
            ahead.extend(steps.iter().filter(|_| stage.is_some_and(|stage| order.follows(other, stage))));
        }
    }
    // A repeatable stage and a retry run their steps again.
    let repeats = |step: StepId| {
        let retries = |owner| matches!(owner, Owner::Step(step, _) if matches!(&outline[step].step.kind, StepKind::Try(it) if it.retry.is_some()));
        outline.stage_of(step).is_some_and(|stage| stages[stage].repeatable) || outline.enclosing(step).any(retries)
    };
    behind.retain(|&step| !repeats(step));
    (behind, ahead)
}
