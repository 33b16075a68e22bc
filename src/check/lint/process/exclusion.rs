//! `untrusted_exclusion`: separation of duties that the sender of an observation can switch off.

use super::Subject;
use super::guards::is_within;
use super::sites::Site;
use crate::expr::Kind;
use crate::finding::{Code, Finding};
use crate::model::process::{Signal, StepKind};

/// How many writes lead from the payload to the exclusion, at most.
const DEPTH: usize = 2;

pub fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    for (_, step) in subject.steps().filter(|_| subject.source.is_sound()) {
        let StepKind::Approve(approve) = &step.kind else { continue };
        let Some(site) = approve.separation_of_duties.as_ref().and_then(|cel| subject.site(cel)) else { continue };
        let names_someone = site
            .expr
            .nodes()
            .any(|node| matches!(node.kind(), Kind::List(_)) && node.children().any(|item| item.as_str().is_some()));
        let Some(origin) = payload_origin(subject, site, DEPTH).filter(|_| !names_someone) else { continue };
        let message = "whoever sends the observation chooses who is excluded, and can name someone else";
        let finding = site
            .node
            .finding(Code::UntrustedExclusion, message)
            .hint("also exclude the sender: save `string(event.actorId)`, which the platform sets");
        findings.push(match origin.node.id == site.node.id {
            true => finding,
            false => finding.related(origin.node.focus(), "this comes from `event.payload`, which the sender writes"),
        });
    }
}

/// If all that an expression reads comes from the payloads of observations, one expression that takes it from there.
fn payload_origin<'s>(subject: &'s Subject, site: &'s Site<'s>, depth: usize) -> Option<&'s Site<'s>> {
    let mut origin = None;
    for read in site.expr.reads() {
        if is_within(&read.path, "event.payload") {
            // The payload of a platform event is written by the platform.
            subject.trigger(site.place).filter(|trigger| matches!(trigger.signal, Signal::Observation(_)))?;
            origin = Some(site);
            continue;
        }
        for write in subject.writes.of_path(&read.path).filter(|writes| !writes.is_empty())? {
            origin = Some(payload_origin(subject, subject.site(write.cel)?, depth.checked_sub(1)?)?);
        }
    }
    origin
}
