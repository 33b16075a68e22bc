//! What an exhaustive search has not reached, and so nothing reaches.

use crate::finding::{Code, Finding};
use crate::program::ElementKind;
use crate::scenario::{Item, ProcessCoverage};
use crate::yaml::Node;

/// One finding for each outermost part: the steps of a stage that never opens go without saying.
pub fn findings(coverage: &ProcessCoverage) -> Vec<Finding> {
    let program = &coverage.program;
    let declaration = |item: &Item| program.document.node(item.node).parent();
    let dead: Vec<_> = coverage.elements.missing().map(|item| declaration(item).id).collect();
    // The platform can refuse a request in more ways than a scenario can show, so no handler of errors is dead.
    let is_excused = |node: Node| {
        node.ancestors().skip(1).any(|outer| dead.contains(&outer.id))
            || node.ancestors().any(|outer| ["catch", "retry"].contains(&outer.key().text()))
    };
    let follows_dead = |step: Node| {
        let earlier = step.parent().items().take_while(|other| other.id != step.id).last();
        earlier.is_some_and(|earlier| dead.contains(&earlier.id) && !earlier.has("when"))
    };
    let finding = |item: &Item, what: String| {
        let message = format!("{what}, in any order of inputs and with any of the values tried");
        program.document.node(item.node).finding(Code::NeverReached, message)
    };
    let elements = coverage.elements.missing().filter(|item| !is_excused(declaration(item))).filter_map(|item| {
        let (name, kind) = (&item.name, program.outline.element(&item.name)?.kind);
        let verb = match kind {
            ElementKind::Step(_) if follows_dead(declaration(item)) => return None,
            ElementKind::Stage(_) => "never opens",
            ElementKind::Timer(_) => "never fires",
            ElementKind::Milestone { .. } => "is never reached",
            _ => "never runs",
        };
        Some(finding(item, format!("the {} `{name}` {verb}", kind.noun())))
    });
    let is_consulted = |row: &Item| {
        let table = row.name.split('/').next();
        coverage.decision_rows.0.iter().any(|other| other.covered && other.name.split('/').next() == table)
    };
    let rows = coverage
        .decision_rows
        .missing()
        .filter(|row| is_consulted(row))
        .map(|row| finding(row, "this row never decides".to_owned()));
    let levels = coverage
        .handlers
        .missing()
        .filter(|it| it.name.contains("/escalations/") && !is_excused(program.document.node(it.node)));
    elements.chain(rows).chain(levels.map(|level| finding(level, "this escalation never fires".to_owned()))).collect()
}
