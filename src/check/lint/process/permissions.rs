//! `missing_permission`: the platform carries out a step in the name of the process's identity.

use super::Subject;
use crate::finding::{Code, Finding};
use crate::model::process::{Callee, StepKind};
use crate::model::{Kind, Spec};
use crate::shape::At;

pub fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    let object = subject.spec.identity.as_ref().and_then(|identity| subject.catalog.get(Kind::Agent, &identity.agent));
    let Some(object) = object.filter(|object| object.source.is_sound()) else { return };
    let Spec::Agent(agent) = &object.spec else { return };
    // Each permission is reported once, at the first step that needs it.
    let mut settled: Vec<_> = agent.identity.permissions.iter().map(At::as_str).collect();
    if settled.contains(&"admin") {
        return;
    }
    let identity = object.source.document.node(agent.identity.node);
    for (_, step) in subject.steps() {
        let (permission, of_skill) = match &step.kind {
            StepKind::Human(_) => ("tasks.write", None),
            StepKind::Approve(_) => ("approvals.manage", None),
            StepKind::Remember(_) => ("observations.write", None),
            StepKind::Call(call) => match &call.callee {
                Callee::Skill(name) => {
                    ("skills.invoke", subject.catalog.skill(name).and_then(|skill| skill.contract.as_ref()))
                }
                Callee::Agent(_) => ("tasks.write", None),
                Callee::Process(_) => continue,
            },
            _ => continue,
        };
        for needed in
            of_skill.iter().flat_map(|contract| &contract.required_permissions).map(At::as_str).chain([permission])
        {
            if !settled.contains(&needed) {
                settled.push(needed);
                let message =
                    format!("the identity `{}` lacks `{needed}`, so this step ends in `intent_failed`", object.key);
                findings.push(
                    (subject.body(step).finding(Code::MissingPermission, message))
                        .related(
                            identity.get("permissions").present().unwrap_or(identity).focus(),
                            "it is not granted here",
                        )
                        .hint(format!(
                            "add `{needed}` to the agent's `identity.permissions`; scenarios do not check permissions"
                        )),
                );
            }
        }
    }
}
