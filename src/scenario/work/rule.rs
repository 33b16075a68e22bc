//! `subject: rule`: one evaluation, before the first step. Every `expect` sees all of it.

use std::sync::Arc;

use serde_json::json;

use super::{Player, RuleCoverage, Shelf, given_refused};
use crate::check::events;
use crate::finding::Code;
use crate::json::Json;
use crate::model::Kind;
use crate::model::scenario::{RuleExpect, RuleGiven, RuleInput, RuleScenario};
use crate::package::Scenario;
use crate::scenario::{Stop, Verdict};
use crate::suggest::closest;
use crate::time::Instant;
use crate::work::TaskId;
use crate::work::rule::{Fact, Rule, RuleResult};

pub fn run(shelf: &Shelf, scenario: &Scenario, plan: &RuleScenario, verdict: &mut Verdict) -> Result<(), Stop> {
    let published = shelf.publish(Kind::WorkRule, &plan.rule, &plan.given.variables, &plan.given.clock)?;
    let rule = published.rule.ok_or_else(|| given_refused(plan.rule.node, "this rule cannot run"))?;
    let mut player = Player::new(scenario, published.world, verdict);
    let evaluated = player.evaluate(shelf, &rule, &plan.given);
    player.verdict.end_work_step(scenario.file.given, &player.world);
    let played = evaluated.map(|()| {
        for (index, step) in plan.steps.iter().enumerate() {
            player.step = index;
            player.expect_of_rule(&step.expect);
            player.verdict.end_work_step(step.node, &player.world);
        }
    });
    player.finish(played, "branches", |world| Some(RuleCoverage::of(&world.catalog, &rule, &[world])?.branches));
    Ok(())
}

impl Player<'_> {
    fn evaluate(&mut self, shelf: &Shelf, rule: &Arc<Rule>, given: &RuleGiven) -> Result<(), Stop> {
        let (package, document) = (&shelf.checked.package, &self.scenario.source.document);
        if let Some(values) = &given.settings
            && let Some(refusal) = package.refuse_settings(values, &shelf.checked.catalog)
        {
            let stop = given_refused(values.node, format!("`{}`: {}", refusal.code, refusal.message));
            return Err(Stop { actual: refusal.details, ..stop });
        }
        let settings = package.effective_settings(given.settings.as_ref().map_or(&Json::Null, |values| values));
        let task = given.task.as_ref().map(|task| self.file_given(document.node(task.node).get("type").text(), task));
        let (fact, input) =
            (self.fact(rule, given, task.transpose()?)?, document.node(given.node).get(given.input.key()));
        self.reset_window();
        if !rule.fires_on(&fact) {
            let trigger = &rule.spec.trigger;
            let source = trigger.source.as_ref().map(|source| format!(" from `{source}`")).unwrap_or_default();
            let message = format!(
                "this does not fire the rule, whose trigger is the {} `{}`{source}",
                trigger.kind.name(),
                trigger.type_
            );
            return Err(Stop::new(message).at(input.id));
        }
        if !rule.receives(&fact) {
            let finding = input.finding(
                Code::InputNotDelivered,
                "this event names another workspace than the rule's, so the rule never sees it",
            );
            self.verdict.warnings.push(finding.hint("leave `workspaceId` out of the payload: it is then the rule's"));
            return Ok(());
        }
        self.world.evaluate(rule, fact, &settings);
        // An attempt that `complete_work` opens is not advanced.
        self.settle()?;
        self.warn_of_unmocked_call();
        Ok(())
    }

    fn fact(&mut self, rule: &Rule, given: &RuleGiven, task: Option<TaskId>) -> Result<Fact, Stop> {
        match &given.input {
            // It is never bound to the given task.
            RuleInput::Observation(observation) => {
                let mut reported = observation.as_object().cloned().unwrap_or_default();
                reported.insert("workspaceId".to_owned(), json!(rule.workspace()));
                Fact::observation(&reported.into(), self.world.clock)
                    .map_err(|why| given_refused(observation.node, why))
            }
            RuleInput::Event(event) if events::types().all(|known| known != event.type_.as_str()) => {
                let meant = closest(&event.type_, events::types()).map(|meant| format!("; did you mean `{meant}`?"));
                Err(given_refused(
                    event.type_.node,
                    format!("the platform has no event `{}`{}", event.type_, meant.unwrap_or_default()),
                ))
            }
            RuleInput::Event(event) => {
                let mut payload = event.payload.as_object().cloned().unwrap_or_default();
                for (name, id) in [("workspaceId", rule.workspace()), ("taskId", task.map(|task| self.world[task].id))]
                {
                    id.into_iter().for_each(|id| _ = payload.entry(name).or_insert(json!(id)));
                }
                Ok(Fact::Event { type_: event.type_.value.clone(), payload: payload.into() })
            }
            RuleInput::Schedule(slot) => {
                let at = slot.at.as_deref().and_then(Instant::parse).unwrap_or(self.world.clock);
                self.world.clock = self.world.clock.max(at);
                Ok(Fact::Slot(at))
            }
        }
    }

    fn warn_of_unmocked_call(&mut self) {
        let (mocks, root) = (&self.scenario.file.mocks.skills, self.scenario.source.root());
        let Some(call) = self.world.calls.iter().find(|call| !call.has_ended() && mocks.get(&call.skill).is_none())
        else {
            return;
        };
        let place = root.at("/mocks/skills").present().unwrap_or(root.get("rule"));
        let mut finding =
            place.finding(Code::UnmockedSkillCall, format!("the rule waits for `{}`, which has no mock", call.skill));
        finding.path = "/mocks/skills".to_owned();
        self.verdict
            .warnings
            .push(finding.hint(format!("add `{}: [{{output: {{...}}}}]` under `mocks.skills`", call.skill)));
    }

    fn expect_of_rule(&mut self, expect: &RuleExpect) {
        let (evaluation, failed) = (self.world.evaluations.last(), self.verdict.failures.len());
        let result = evaluation.map(|evaluation| evaluation.result);
        if let Some(expected) =
            expect.result.as_ref().filter(|expected| result.map(RuleResult::name) != Some(expected.as_str()))
        {
            let error = evaluation
                .and_then(|evaluation| evaluation.reason.as_ref())
                .filter(|_| result == Some(RuleResult::Failed));
            let actual = json!({"result": result, "error": error.map(|error| json!({"code": error.reason, "message": error.detail}))});
            let message = match result {
                Some(result) => format!("the rule's result is `{}`", result.name()),
                None => "the rule was not evaluated".to_owned(),
            };
            self.fail(expected.node, message, expected.as_str().into(), actual);
        }
        self.expect_effects(&expect.ensure_work, &expect.invoke_skill);
        self.explain_failures(failed);
    }
}
