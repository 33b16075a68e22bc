//! After a case completes: a skill proposes lessons, a person reviews them, and the confirmed ones are remembered.

use serde_json::json;

use super::*;
use crate::engine::routing::key_text;
use crate::json;

/// The element of all its records, and the title of its task.
const RETROSPECTIVE: &str = "retrospective";

/// The most projected entities that the skill is shown.
const SHOWN_ENTITIES: usize = 200;

/// The kind and key of a node that a lesson applies to.
type Target = (Name, Name);

impl Run<'_> {
    pub(super) fn begin_retrospective(&mut self) {
        let Some(declared) = &self.program.spec.retrospective else { return };
        let element = Name::from(RETROSPECTIVE);
        let admitted = declared.when.as_ref().map_or(Ok(()), |when| match self.holds(when, None) {
            Ok(true) => Ok(()),
            Ok(false) => Err(NoRetrospective::Guarded { when: when.text.clone() }),
            Err(error) => Err(NoRetrospective::GuardFailed { error }),
        });
        let projected = admitted.and_then(|()| {
            let known = self.project().filter(|(memory, _)| memory.case.key.is_some());
            known.ok_or_else(|| NoRetrospective::CaseUnknown { error: ErrorType { type_: "case_unknown".into() } })
        });
        let Memory { case, entities, .. } = match projected {
            Ok((memory, _)) => memory,
            Err(why) => return self.decide(&element, Decided::RetrospectiveSkipped(why)),
        };
        let text = |value: Json| if value.is_null() { value } else { json::text(value).into() };
        let entities = entities.into_iter().take(SHOWN_ENTITIES);
        let identity = &self.state.identity;
        let input = json!({
            "case": MemoryCase { title: text(case.title), ..case },
            "definitionKey": identity.definition_key,
            "version": identity.version,
            "instanceId": identity.instance_id,
            "outcome": self.state.outcome,
            "data": self.state.data,
            "entities": entities.map(|entity| MemoryEntity { name: text(entity.name), ..entity }).collect::<Vec<_>>(),
            "appliesToKinds": declared.applies_to,
        });
        let skill = Name::from(declared.skill());
        let activity_id = self.open(None, element.clone(), Awaited::RetroSkill { skill: skill.clone() }, Chain::new());
        self.state.retrospective = Some(RetrospectivePhase::Proposing { activity: activity_id.clone() });
        let attach = &[Attachment::Journal];
        self.intents.push(Intent::InvokeSkill(SkillRequest { activity_id, element, skill, input, attach }));
    }

    pub(super) fn answer_retrospective(&mut self, body: &Body) -> Taken {
        let Some(activity) = body.activity().and_then(|id| self.state.activity(id)).cloned() else { return Ok(()) };
        let phase = match (body, activity.awaited) {
            (Body::IntentFailed(failure), _) => {
                RetrospectivePhase::Failed { error: self.note_intent_failure(failure).1 }
            }
            (Body::Skill(answer), Awaited::RetroSkill { .. }) => {
                self.close_activity(&activity.id);
                self.propose_lessons(&activity.element, answer)?
            }
            (Body::Task(answer), Awaited::RetroReview { proposed }) => {
                self.close_activity(&activity.id);
                self.learn_lessons(&activity.element, answer, proposed)
            }
            _ => {
                self.ignore_stale(body);
                return Ok(());
            }
        };
        self.state.retrospective = Some(phase);
        Ok(())
    }

    fn propose_lessons(&mut self, element: &Name, answer: &SkillAnswer) -> Taken<RetrospectivePhase> {
        if answer.status != SkillStatus::Succeeded {
            let type_ = steps::skill_error(answer).type_;
            self.decide(element, Decided::RetrospectiveFailed { error: ErrorType { type_: type_.clone() } });
            return Ok(RetrospectivePhase::Failed { error: ProcessError::new(type_, None, None) });
        }
        let mut lessons = answer.output.as_ref().map_or(&[][..], |output| items(&output["lessons"])).to_vec();
        let proposed = lessons.len();
        let Some(declared) = self.program.spec.retrospective.as_ref().filter(|_| proposed > 0) else {
            return Ok(self.conclude(element, 0, 0));
        };
        let known = self.known_nodes();
        for lesson in lessons.iter_mut().filter(|lesson| lesson.is_object()) {
            lesson["appliesTo"] =
                targets(lesson, &known).map(|(kind, key)| json!({"kind": kind, "key": key})).collect();
        }
        let assign = self.chain(&declared.assign, None);
        let assign = assign.map_err(|error| Refusal::uncomputable("`retrospective.assign`", error))?;
        let activity = self.open(None, element.clone(), Awaited::RetroReview { proposed }, Chain::new());
        self.decide(element, Decided::RetrospectiveProposed { proposed });
        self.intents.push(Intent::CreateTask(Box::new(TaskRequest {
            task_type: Some(declared.task_type.value.clone()),
            input: json!({"lessons": lessons, "outcome": self.state.outcome}),
            ..self.plain_task(activity.clone(), element, element.clone(), assign)
        })));
        Ok(RetrospectivePhase::Review { activity })
    }

    fn learn_lessons(&mut self, element: &Name, answer: &TaskAnswer, proposed: usize) -> RetrospectivePhase {
        if answer.status != TaskStatus::Completed {
            return self.conclude(element, proposed, 0);
        }
        let reviewed = answer.task.as_ref().map_or(&[][..], |task| items(&task["customFields"]["lessons"]));
        let known = self.known_nodes();
        let mut confirmed = 0;
        for lesson in reviewed.iter().filter(|lesson| lesson["decision"] == "confirm" || lesson["decision"] == "edit") {
            confirmed += 1;
            let content = self.lesson(lesson, confirmed, &known);
            self.memorise(element, content);
        }
        self.conclude(element, reviewed.len(), confirmed)
    }

    fn conclude(&mut self, element: &Name, proposed: usize, confirmed: usize) -> RetrospectivePhase {
        self.decide(element, Decided::RetrospectiveDone { proposed, confirmed });
        RetrospectivePhase::Done { confirmed }
    }

    /// `number` counts the confirmed lessons from 1.
    fn lesson(&self, lesson: &Json, number: usize, known: &[Target]) -> MemoContent {
        let member = |name| lesson[name].as_str().filter(|text| !text.is_empty());
        let numbered = || format!("lesson:{}:{number}", self.state.identity.instance_id).into();
        let edited = member("editedText").filter(|_| lesson["decision"] == "edit");
        let link = |rel: &str, (kind, key): Target| MemoLink { rel: rel.into(), kind, key: Some(key) };
        let mut links = Vec::from_iter(self.case_key().map(|key| link("learned_from", (self.case_kind(), key))));
        for link in targets(lesson, known).map(|target| link("applies_to", target)) {
            if !links.contains(&link) {
                links.push(link);
            }
        }
        let entity = MemoEntity {
            kind: "lesson".into(),
            key: Some(member("key").map_or_else(numbered, Name::from)),
            name: None,
            text: Some(edited.or(member("text")).unwrap_or_default().into()),
            links,
        };
        MemoContent::Lesson { entity, evidence: items(&lesson["evidence"]).into() }
    }

    /// The case, then its projected entities.
    fn known_nodes(&self) -> Vec<Target> {
        let Some((Memory { case, entities, .. }, _)) = self.project() else { return Vec::new() };
        let case = case.key.map(|key| (case.kind, key));
        case.into_iter().chain(entities.into_iter().map(|entity| (entity.kind, entity.key))).collect()
    }
}

/// A lesson names each target as `{kind, key}`, or by the bare key of a known node.
fn targets(lesson: &Json, known: &[Target]) -> impl Iterator<Item = Target> {
    items(&lesson["appliesTo"]).iter().filter_map(|target| match target {
        Json::String(key) => known.iter().find(|(_, known)| **known == **key).cloned(),
        _ => Some((key_text(&target["kind"])?, key_text(&target["key"])?)),
    })
}

fn items(value: &Json) -> &[Json] {
    value.as_array().map_or(&[], Vec::as_slice)
}
