//! What a scenario lets pass without a word. These warnings never change a verdict.

use std::collections::HashSet;

use super::Verdict;
use super::story::{Beat, words};
use crate::check::lint::allow;
use crate::engine::Decided;
use crate::finding::{self, Code, Finding};
use crate::model::scenario::MockAnswer;
use crate::yaml::{Node, NodeId};

/// A scenario that stopped gets none: its later steps might have settled each of them.
pub fn of(verdicts: &[Verdict]) -> Vec<Finding> {
    let ended = || verdicts.iter().filter_map(|verdict| Some((verdict, verdict.story.answers.as_ref()?)));
    // An answer may be shared, and is used if any scenario takes it.
    let taken: HashSet<_> =
        ended().flat_map(|(verdict, answers)| answers.iter().map(|&answer| place(node(verdict, answer)))).collect();
    let mut findings = Vec::new();
    for (verdict, _) in ended() {
        let mut found = unused_mocks(verdict, |answer| taken.contains(&place(node(verdict, answer.node))));
        found.extend(unnoticed_failure(verdict).into_iter().chain(strays(verdict)));
        finding::sort(&mut found);
        found.retain(|finding| !findings.contains(finding));
        findings.extend(found);
    }
    findings.extend(verdicts.iter().flat_map(|verdict| &verdict.warnings).cloned());
    allow::filter(&mut findings);
    findings
}

fn node(verdict: &Verdict, id: NodeId) -> Node<'_> {
    verdict.scenario.source.document.node(id)
}

fn place(node: Node) -> (std::path::PathBuf, usize) {
    let span = node.span();
    (span.file.path().to_owned(), span.range.start)
}

/// The `expect` of each of these steps that is one.
fn expectations<'a>(verdict: &'a Verdict, beats: &'a [Beat]) -> impl Iterator<Item = Node<'a>> {
    beats.iter().filter_map(|beat| node(verdict, beat.node).get("expect").present())
}

fn unused_mocks(verdict: &Verdict, is_taken: impl Fn(&MockAnswer) -> bool) -> Vec<Finding> {
    let mocks = &verdict.scenario.file.mocks;
    let named = mocks.skills.iter().chain(mocks.agents.iter()).map(|(_, answers)| answers);
    let mut findings = Vec::new();
    for answers in named.chain([&mocks.recall]) {
        let unused: Vec<_> = answers.iter().filter(|answer| !is_taken(answer)).collect();
        if let Some(first) = unused.first().filter(|_| unused.len() == answers.len()) {
            let list = node(verdict, first.node).parent();
            let message = format!("no call takes an answer from the mock `{}`", list.key().text());
            findings.push(list.finding(Code::UnusedMock, message));
        } else {
            let finding = |answer: &&MockAnswer| {
                node(verdict, answer.node).finding(Code::UnusedMock, "no call takes this answer")
            };
            findings.extend(unused.iter().map(finding));
        }
    }
    findings
}

fn unnoticed_failure(verdict: &Verdict) -> Option<Finding> {
    let main = verdict.instances.first()?;
    let failure = main.state.as_ref()?.error.as_ref()?;
    let fails = |taken: &&std::sync::Arc<super::world::Taken>| {
        taken.record.decisions.iter().any(|decision| matches!(decision.kind, Decided::Failed { .. }))
    };
    let beats = &verdict.story.beats[verdict.story.beat_of(main.journal.iter().find(fails)?.number)..];
    let notices = |expect: Node| {
        expect.has("status")
            || expect.has("error")
            || expect.descendants().any(|entry| entry.text() == "process.failed")
    };
    // An unmet expectation has already shown the error.
    if expectations(verdict, beats).any(notices) || beats.iter().any(|beat| !beat.notes.is_empty()) {
        return None;
    }
    let place = failure.element.as_ref().map(|id| format!(" in `{id}`")).unwrap_or_default();
    let message = format!("the instance fails{place} with {}, and nothing expects that", words::error(&failure.error));
    let mut finding = node(verdict, beats.first()?.node).finding(Code::UnnoticedFailure, message);
    finding.related.extend(failure.error.origin.iter().map(|origin| main.locate(origin, "the error arises here")));
    Some(finding.hint(format!("if it is meant to, add `expect: {{error: {}}}`", failure.error.type_)))
}

/// Any later `expect` may be there to show that the event changed nothing.
fn strays(verdict: &Verdict) -> impl Iterator<Item = Finding> {
    let unchecked = verdict.story.beats.iter().rev().take_while(|beat| !node(verdict, beat.node).has("expect"));
    unchecked.filter(|beat| beat.rule_decisions.is_empty()).filter_map(|beat| {
        let stray = beat.stray.as_ref()?;
        let mut finding = node(verdict, beat.node).get("emit").finding(Code::EventReachedNobody, stray.headline());
        finding.related.extend(stray.places());
        let meant = || "if it is meant to be ignored, follow it with an `expect` that shows so".to_owned();
        Some(finding.hint(stray.hint().unwrap_or_else(meant)))
    })
}
