//! One evaluation of a rule: its condition, its interpretation, and the items of its action.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::json;

use super::{Condition, Fact, Rule};
use crate::json::Json;
use crate::model::rule::ActionTarget;
use crate::shape::words;
use crate::work::{CallId, People, PrincipalId, Reason, Refusal, TaskId, World, id_of};

const MAX_ITEMS: usize = 50;

/// Where a rule's two conditions stand, as coverage names them.
pub const CONDITION: &str = "/condition";
pub const FILTER: &str = "/action/where";

words! {
    pub enum RuleResult {
        Matched = "matched", NotMatched = "not_matched", Failed = "failed", Skipped = "skipped", Waiting = "waiting",
    }
}

#[derive(Clone, Debug)]
pub struct Evaluation {
    pub rule: Arc<Rule>,
    pub result: RuleResult,
    /// Why it failed or was skipped.
    pub reason: Option<Refusal>,
    /// The call of its interpretation.
    pub call: Option<CallId>,
    /// The pointer of each operator, with each value that it took.
    pub branches: HashSet<(String, bool)>,
    pub(super) fact: Fact,
    /// An object with a member for each root.
    pub(super) facts: Json,
    pub(super) actor: PrincipalId,
}

/// How an evaluation ends, unless it fails.
pub(super) type Ending = (RuleResult, Option<Refusal>);

/// Evaluates a condition. For coverage each operator is also evaluated alone, so that no short cut hides one.
fn test(
    condition: &Condition,
    pointer: &str,
    facts: &Json,
    seen: &mut HashSet<(String, bool)>,
) -> Result<bool, Refusal> {
    seen.extend(
        condition.branches(pointer).into_iter().filter_map(|(pointer, part)| Some((pointer, part.holds(facts).ok()?))),
    );
    condition.holds(facts).map_err(|error| Reason::RuleConditionError.because(error))
}

impl World {
    /// Evaluates a rule whose trigger the fact fires. With an interpretation it goes on when the world settles.
    pub fn evaluate(&mut self, rule: &Arc<Rule>, fact: Fact, settings: &Json) {
        let facts = json!({"trigger": self.trigger_of(rule, &fact), "payload": fact.payload(), "settings": settings});
        let mut evaluation = Evaluation {
            rule: rule.clone(),
            result: RuleResult::Waiting,
            reason: None,
            call: None,
            branches: HashSet::new(),
            fact,
            facts,
            actor: People::CALLER,
        };
        self.note(None, format!("the rule `{}` is evaluated on {}", rule.key, evaluation.facts["payload"]));
        let ending = self.begin(&mut evaluation);
        self.conclude(&mut evaluation, ending);
        self.evaluations.push(evaluation);
    }

    pub(in crate::work) fn resume_rules(&mut self) {
        let mut evaluations = std::mem::take(&mut self.evaluations);
        for evaluation in evaluations.iter_mut().filter(|evaluation| evaluation.result == RuleResult::Waiting) {
            if let Some(call) = evaluation.call.filter(|&call| self[call].has_ended()) {
                let ending = self.resume(evaluation, call);
                self.conclude(evaluation, ending);
            }
        }
        self.evaluations = evaluations;
    }

    fn conclude(&mut self, evaluation: &mut Evaluation, ending: Result<Ending, Refusal>) {
        (evaluation.result, evaluation.reason) = ending.unwrap_or_else(|refusal| (RuleResult::Failed, Some(refusal)));
        let text = format!("the result of the rule `{}` is `{}`", evaluation.rule.key, evaluation.result.name());
        match &evaluation.reason {
            Some(reason) => self.note_setback(None, format!("{text}, with {reason}")),
            None => self.note(None, text),
        }
    }

    fn begin(&mut self, evaluation: &mut Evaluation) -> Result<Ending, Refusal> {
        let rule = evaluation.rule.clone();
        if let Some(identity) = &rule.spec.identity {
            evaluation.actor = self.people.agent(&identity.agent)?;
        }
        self.people.require(evaluation.actor, "events.read")?;
        let (trigger, payload) = (&evaluation.facts["trigger"], &evaluation.facts["payload"]);
        let named = if trigger["entityType"] == "task" { &trigger["entityId"] } else { &payload["taskId"] };
        if let Some(id) = named.as_str().filter(|_| rule.reads_task) {
            self.people.require(evaluation.actor, "tasks.read")?;
            let missing = || Reason::NotFound.because(format!("the rule reads `task`, but there is no task `{id}`"));
            evaluation.facts["task"] = self.task_for_rule(self.find_task(id).ok_or_else(missing)?);
        }
        if !test(&rule.condition, CONDITION, &evaluation.facts, &mut evaluation.branches)? {
            return Ok((RuleResult::NotMatched, None));
        }
        let Some(interpretation) = &rule.spec.interpretation else { return self.act(evaluation) };
        let inputs = rule.inputs.render(&evaluation.facts);
        evaluation.call = Some(self.queue_call(evaluation.actor, &interpretation.skill.value, inputs, None, None)?);
        Ok((RuleResult::Waiting, None))
    }

    fn resume(&mut self, evaluation: &mut Evaluation, call: CallId) -> Result<Ending, Refusal> {
        let output = self[call].output().map_err(|refusal| Reason::RuleSkillFailed.because(refusal.detail))?;
        evaluation.facts["skill"] = json!({
            "invocationId": id_of("call", call.0), "skill": self[call].skill, "status": "succeeded",
            "output": output, "artifactId": id_of("output", call.0),
        });
        self.act(evaluation)
    }

    /// The root `task`. It has no `description`.
    fn task_for_rule(&self, id: TaskId) -> Json {
        let task = &self[id];
        let verification =
            task.attempts.last().map(|last| json!({"status": last.state, "attempt": task.attempts.len()}));
        json!({
            "id": task.id, "publicId": task.public_id, "typeKey": task.type_key, "typeVersion": 1, "title": task.title,
            "status": task.status, "systemStatusCategory": task.category(), "priority": task.priority,
            "workspaceId": task.workspace, "assigneeId": task.principal().map(|assignee| self.people[assignee].id),
            "goalId": null, "customFields": task.fields, "verification": verification,
        })
    }

    /// Any refusal undoes the whole action.
    fn act(&mut self, evaluation: &mut Evaluation) -> Result<Ending, Refusal> {
        let rule = evaluation.rule.clone();
        if rule.spec.action.target == ActionTarget::Task {
            return self.atomically(|world| world.close_bound_task(evaluation));
        }
        let elements = match rule.for_each.as_ref().map(|path| (path, path.read(&evaluation.facts))) {
            None => vec![Json::Null],
            Some((_, Json::Null)) => Vec::new(),
            Some((_, Json::Array(items))) if items.len() <= MAX_ITEMS => items.clone(),
            Some((path, Json::Array(_))) => {
                return Err(Reason::RuleForEachTooMany.because(format!("`{path}` has more than {MAX_ITEMS} items")));
            }
            Some((path, other)) => return Err(Reason::RuleForEachNotList.because(format!("`{path}` is {other}"))),
        };
        let mut actions = Vec::new();
        for element in elements {
            evaluation.facts["item"] = element;
            if test(&rule.filter, FILTER, &evaluation.facts, &mut evaluation.branches)? {
                actions.push(rule.action.render(&evaluation.facts));
            }
        }
        if actions.is_empty() {
            return Ok((RuleResult::NotMatched, None));
        }
        self.atomically(|world| world.apply(evaluation, actions)).map(|()| (RuleResult::Matched, None))
    }
}
