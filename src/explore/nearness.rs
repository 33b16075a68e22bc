//! How near a position came to a guard or a row that needs several things at once.
//!
//! Coverage alone gives a search no lead there: three conditions of four look the same as none.

use super::fingerprint::hash_of;
use super::moves::Position;
use super::subject::Subject;
use super::view::View;
use crate::engine::Decided;
use crate::expr::{self, Expr, Function, Kind, Node};
use crate::program::Program;
use crate::shape::Name;
use crate::table::Value;

/// A guard that is a conjunction, in its parts.
pub struct Conjunction {
    process: Name,
    /// Its step, or the stage that it opens.
    element: Name,
    is_of_stage: bool,
    parts: Vec<Expr>,
}

impl Conjunction {
    pub fn all(program: &Program) -> impl Iterator<Item = Self> {
        let steps = program.outline.steps.iter().map(|place| (&place.step.id, &place.step.when, false));
        let stages = program.spec.stages.iter().map(|stage| (&stage.id, &stage.entry, true));
        steps.chain(stages).filter_map(|(id, guard, is_of_stage)| {
            let (guard, mut parts) = (program.expr(guard.as_ref()?), Vec::new());
            split(guard.root(), &mut parts);
            let compiled = parts.iter().filter_map(|part| expr::compile(part.text(), guard.env()).ok());
            let parts: Vec<_> =
                compiled.filter(|part| part.reads().iter().any(|read| read.slot == Some(expr::DATA))).collect();
            (parts.len() > 2).then(|| Self {
                process: program.key.clone(),
                element: id.value.clone(),
                is_of_stage,
                parts,
            })
        })
    }
}

fn split<'e>(node: Node<'e>, parts: &mut Vec<Node<'e>>) {
    match node.kind() {
        Kind::Call { function: Function::And, .. } => node.children().for_each(|child| split(child, parts)),
        _ => parts.push(node),
    }
}

impl Subject<'_> {
    /// A feature for each conjunction and row that the last move missed, which says how many of its parts held.
    pub fn near_misses(&self, position: &Position) -> Vec<u64> {
        let (world, mut features) = (&position.world, Vec::new());
        for (index, record) in position.news() {
            let (program, Some(state)) = (&world.instances[index].program, &world.instances[index].state) else {
                continue;
            };
            for decision in &record.decisions {
                if let Decided::TableDecided { table, inputs, .. } = &decision.kind
                    && let Some(number) = program.spec.decisions.iter().position(|it| it.id.value == *table)
                {
                    let types = program.tables[number].types.iter();
                    let values: Vec<_> =
                        types.zip(inputs).map(|(kind, (_, value))| Value::convert(*kind, value)).collect();
                    for (row, cells) in program.tables[number].rows.iter().map(|row| &row.cells).enumerate() {
                        let missed =
                            cells.iter().zip(&values).filter(|(cell, value)| !cell.matches(value.as_ref())).count();
                        features.extend((missed == 1 && cells.len() > 2).then(|| hash_of((&program.key, table, row))));
                    }
                }
                let is_judged = |it: &&Conjunction| match decision.kind {
                    Decided::StepSkipped { .. } => decision.element.as_ref() == Some(&it.element),
                    Decided::StageExited { .. } => it.is_of_stage && !state.is_closed(),
                    _ => false,
                };
                for conjunction in self.conjunctions.iter().filter(is_judged).filter(|it| it.process == program.key) {
                    let view = View::of(program, state, world);
                    let held = conjunction
                        .parts
                        .iter()
                        .filter(|part| view.judge(part, world).is_ok_and(|holds| holds))
                        .count();
                    features.push(hash_of((&program.key, &conjunction.element, held)));
                }
            }
        }
        features
    }
}
