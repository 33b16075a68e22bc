//! The order of a process's stages. Nothing declares it: it follows from what their `entry` guards read.

use std::cell::LazyCell;

use super::Exhibit;
use super::diagram::Link;
use crate::check;
use crate::expr::{self, Expr, Function};
use crate::model::common::Cel;
use crate::model::process::Process;
use crate::program::{ElementKind, Outline, writes_of};

/// The indexes of the stages in reading order, and the links between places in a chain where the start comes first.
pub fn of(Exhibit { checked, object }: &Exhibit, spec: &Process, outline: &Outline) -> (Vec<usize>, Vec<Link>) {
    let mut programs = checked.programs.values().map(|compiled| &compiled.program);
    let program = programs.find(|program| program.document.file() == object.source.document.file());
    let scopes = LazyCell::new(|| check::scopes(checked, &object.source, spec, outline));
    let compiled = |guard: &Cel| match program {
        Some(program) => Some(program.expr(guard).clone()),
        // A process with errors has no program, but most of its guards still compile.
        None => expr::compile(&guard.text, &scopes.get(&guard.node)?.env).ok(),
    };
    let guards = spec.stages.iter().map(|stage| stage.entry.as_ref().and_then(compiled)).enumerate();
    let awaited: Vec<_> =
        guards.map(|(index, it)| it.map_or_else(Vec::new, |it| awaited(outline, index, &it))).collect();
    let (mut waiting, mut order): (Vec<_>, Vec<_>) = ((0..awaited.len()).collect(), Vec::new());
    while !waiting.is_empty() {
        let is_ready = |&stage: &usize| awaited[stage].iter().all(|(other, _)| !waiting.contains(other));
        // Where stages wait for each other, the file decides.
        let next = waiting.iter().position(is_ready).unwrap_or(0);
        order.push(waiting.remove(next));
    }
    let place = |stage: usize| 1 + order.iter().take_while(|&&other| other != stage).count();
    let mut links = Vec::new();
    for (index, stage) in spec.stages.iter().enumerate() {
        let to = place(index);
        links.extend(awaited[index].iter().map(|&(other, is_loose)| Link { from: place(other), to, is_loose }));
        if awaited[index].iter().all(|&(other, _)| place(other) > to) {
            links.push(Link { from: 0, to, is_loose: stage.entry.is_some() });
        }
    }
    links.sort();
    links.dedup_by_key(|link| (link.from, link.to));
    (order, links)
}

/// The other stages that a stage's guard names, itself or by a milestone; failing that, those that write what it reads.
/// With each, whether the link is loose.
fn awaited(outline: &Outline, index: usize, guard: &Expr) -> Vec<(usize, bool)> {
    let named = guard.reads().iter().filter_map(|read| {
        let id = read.path.strip_prefix("stage.").or(read.path.strip_prefix("milestone."))?.split('.').next()?;
        let (ElementKind::Stage(other) | ElementKind::Milestone { stage: other, .. }) = outline.element(id)?.kind
        else {
            return None;
        };
        Some((other, !asserts(guard, &format!("stage.{id}.completed"))))
    });
    let named: Vec<_> = named.filter(|&(other, _)| other != index).collect();
    if !named.is_empty() {
        return named;
    }
    let is_read = |written: &str| {
        let mut paths = guard.reads().iter().filter_map(|read| read.path.strip_prefix("data."));
        paths.any(|path| path.split(['.', '[']).zip(written.split('.')).all(|(read, written)| read == written))
    };
    let writers = outline.step_ids().filter(|&step| writes_of(&outline[step].step).any(|(path, _)| is_read(path)));
    let stages = writers.filter_map(|step| outline.stage_of(step));
    stages.filter(|&other| other != index).map(|other| (other, true)).collect()
}

/// Whether `path` stands in a guard as a condition of its own: neither negated nor compared.
fn asserts(guard: &Expr, path: &str) -> bool {
    let joins =
        |node: expr::Node| matches!(node.kind(), expr::Kind::Call { function: Function::And | Function::Or, .. });
    let mut uses = guard.nodes().filter(|node| node.path().is_some_and(|read| read.path == path));
    uses.any(|node| node.ancestors().all(|(parent, _)| joins(parent)))
}
