//! `binding_lost_in_fork`: a branch is a new thread, and does not inherit a caught error or `compensated`.

use super::Subject;
use crate::expr::SETTINGS;
use crate::finding::{Code, Finding};
use crate::model::process::StepKind;
use crate::program::{Owner, Part, StepId};

pub fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    for site in &subject.sites {
        let Some(step) = site.place.step() else { continue };
        let mut reported = Vec::new();
        for read in site.expr.reads() {
            // A caught error may take the name `settings`; all other bindings have later slots.
            let Some(slot) = read.slot.filter(|slot| *slot >= SETTINGS && !reported.contains(slot)) else { continue };
            let name = site.expr.env().variable(slot).0;
            let Some(fork) = fork_within_binding(subject, step, name) else { continue };
            let message = format!("`{name}` is not bound inside a branch of a `fork`, so this never sees its value");
            findings.push(
                site.finding(site.expr.range_of_read(read), Code::BindingLostInFork, message)
                    .related(subject.body(subject.step(fork)).focus(), "its branches start without it")
                    .hint("save it to the data with a `set` before the `fork`, and read it from there"),
            );
            reported.push(slot);
        }
    }
}

/// The `fork` between a step and the block that binds `name`.
fn fork_within_binding(subject: &Subject, step: StepId, name: &str) -> Option<StepId> {
    let (mut fork, mut same_thread) = (None, true);
    for owner in subject.outline.enclosing(step) {
        let Owner::Step(holder, part) = owner else { break };
        match (part, &subject.step(holder).kind) {
            (Part::Branch(_), _) if same_thread => fork = fork.or(Some(holder)),
            (Part::OnCompensate, _) if name == "compensated" => return fork,
            // Whoever compensates runs this block, so forks further out do not matter.
            (Part::OnCompensate, _) => same_thread = false,
            (Part::Catch(index), StepKind::Try(attempt))
                if attempt.catch[index].as_.as_ref().is_some_and(|bound| bound.as_str() == name) =>
            {
                return fork;
            }
            _ => {}
        }
    }
    None
}
