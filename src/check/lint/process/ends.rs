//! `steps_after_end`: steps after a nested block that always completes or raises. The platform sees only a
//! `complete` or `raise` in the same list.

use super::Subject;
use crate::finding::{Code, Finding};
use crate::model::process::{ForkMode, StepKind};
use crate::program::{BlockId, Part, StepId};
use crate::suggest::count;

pub fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    let outline = subject.outline;
    // For each step that never goes on, one `complete` or `raise` that it ends in. Inner steps have greater ids.
    let mut ends: Vec<Option<StepId>> = vec![None; outline.steps.len()];
    for (index, place) in outline.steps.iter().enumerate().rev() {
        let end_of = |block: BlockId| outline[block].steps.iter().find_map(|step| ends[step.0]);
        let has_timeout = matches!(&place.step.kind, StepKind::Listen(listen) if listen.timeout.is_some());
        let runs = |part: Part| part != Part::OnCompensate && (part != Part::OnTimeout || has_timeout);
        let mut ways = place.blocks.iter().filter(|(part, _)| runs(*part)).map(|(_, block)| end_of(*block));
        ends[index] = match &place.step.kind {
            _ if place.step.when.is_some() || !subject.is_sound(&place.step) => None,
            StepKind::Complete(_) | StepKind::Raise(_) => Some(StepId(index)),
            StepKind::Fork(fork) if fork.mode == ForkMode::All => ways.flatten().next(),
            StepKind::Do(_) | StepKind::Try(_) | StepKind::Fork(_) | StepKind::Listen(_) => {
                ways.next().flatten().filter(|_| ways.all(|end| end.is_some()))
            }
            _ => None,
        };
    }
    for block in &outline.blocks {
        let mut steps = block.steps.iter();
        let Some((holder, end)) = steps.find_map(|step| Some((*step, ends[step.0]?))) else { continue };
        let Some(next) =
            steps.next().filter(|_| holder != end && subject.source.is_sound_below(subject.step(holder).node))
        else {
            continue;
        };
        let (next, end) = (subject.step(*next), subject.step(end));
        let rest =
            if steps.len() == 0 { String::new() } else { format!(" and {} after it", count(steps.len(), "step")) };
        let message = format!("`{}`{rest} can never run: `{}` never goes on", next.id, subject.step(holder).id);
        findings.push(
            (subject.node(next.node).finding_at(subject.node(next.id.node).focus(), Code::StepsAfterEnd, message))
                .related(subject.body(end).key().span(), "every way through it ends, as it does here")
                .hint("remove the steps, or give the ending a `when`"),
        );
    }
}
