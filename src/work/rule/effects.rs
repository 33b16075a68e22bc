//! What each kind of action does to work.

use super::evaluation::Ending;
use super::items::{Dependency, Item};
use super::template::as_text;
use super::{Evaluation, RuleResult};
use crate::json::Json;
use crate::model::rule::ActionKind;
use crate::model::task_type::{Category, Relation};
use crate::work::attempt::RULE_EVIDENCE;
use crate::work::expression::plain_text;
use crate::work::moves::Cause;
use crate::work::people::parse_id;
use crate::work::task::{self, MAX_TEXT};
use crate::work::{Approver, Assignee, NewTask, ROLE_PREFIX, Reason, Refusal, TaskId, World, cut};

const MALFORMED: Reason = Reason::InvalidRuleField;

/// A rendered field that names something; `None` if it gave nothing.
fn named(value: &Json) -> Option<String> {
    Some(as_text(value).trim().to_owned()).filter(|text| !text.is_empty())
}

/// The criterion that `complete_work` gives evidence for.
fn check_of(action: &Json, evaluation: &Evaluation) -> Result<String, Refusal> {
    if evaluation.rule.spec.action.check == crate::yaml::NodeId::ABSENT {
        return Ok(RULE_EVIDENCE.to_owned());
    }
    let is_key = |key: &String| key.len() <= 63 && super::fact::is_name(key, "._-");
    named(&action["check"])
        .filter(is_key)
        .ok_or_else(|| MALFORMED.because(format!("{} is not the key of a criterion", action["check"])))
}

impl World {
    pub(super) fn apply(&mut self, evaluation: &Evaluation, actions: Vec<Json>) -> Result<(), Refusal> {
        let items = self.items(evaluation, actions)?;
        let refusals = || {
            items
                .iter()
                .filter_map(|item| Some(format!("`{}` is refused with {}", item.key, item.links.as_ref().err()?)))
        };
        Reason::WorkItemsRefused
            .when(refusals().count() == items.len(), || refusals().collect::<Vec<_>>().join("; "))?;
        refusals().for_each(|refusal| self.note_setback(None, format!("the item {refusal}")));
        self.people.require(evaluation.actor, "tasks.read")?;
        let mut created = Vec::new();
        for (item, links) in items.iter().filter_map(|item| Some((item, item.links.as_ref().ok()?))) {
            created.extend(self.apply_item(evaluation, item)?.map(|task| (task, links)));
        }
        // Relations come last, so that an item can depend on a later one.
        for (task, links) in created {
            links.spawned_by.into_iter().try_for_each(|origin| self.relate(task, Relation::SpawnedBy, origin))?;
            for dependency in &links.depends_on {
                let other = match *dependency {
                    Dependency::Item(index) => self.deduplicated.get(&items[index].key).copied(),
                    Dependency::Task(other) => Some(other),
                };
                other.into_iter().try_for_each(|other| self.relate(task, Relation::DependsOn, other))?;
            }
        }
        Ok(())
    }

    /// Gives the task if it is new.
    fn apply_item(&mut self, evaluation: &Evaluation, item: &Item) -> Result<Option<TaskId>, Refusal> {
        let (kind, key) = (*evaluation.rule.spec.action.kind, &item.key);
        let open = self.deduplicated.get(key).copied().filter(|&task| !self[task].category().is_terminal());
        match open {
            None if kind.creates() => return self.create(evaluation, item).map(Some),
            None => self.note_setback(None, format!("the item `{key}` is skipped with `no_open_work`")),
            Some(task) if kind.creates() => {
                self.note(task, format!("it is open work under `{key}`, so no task is filed"))
            }
            Some(task) if kind.closes() => self.close_work(evaluation, task, &item.action)?,
            Some(task) => self.update(evaluation, task, &item.action["fields"])?,
        }
        Ok(None)
    }

    fn create(&mut self, evaluation: &Evaluation, item: &Item) -> Result<TaskId, Refusal> {
        let (rule, fields) = (&evaluation.rule, &item.action["fields"]);
        let assignee = named(&fields["assignee"]).map(|text| match text.starts_with(ROLE_PREFIX) {
            true => self.people.role_in(&text, MALFORMED).map(Assignee::Role),
            false => self.people.executor(&text, MALFORMED).map(Assignee::Principal),
        });
        let workspace = named(&fields["workspaceId"]).map(|text| parse_id(&text, MALFORMED)).transpose()?;
        let new = NewTask {
            type_key: named(&item.action["taskType"]).unwrap_or_default(),
            title: plain_text(&fields["title"]),
            description: cut(&plain_text(&fields["description"]), MAX_TEXT),
            priority: plain_text(&fields["priority"]),
            assignee: assignee.transpose()?,
            workspace: workspace.or(rule.workspace()),
            fields: task::filled(fields["customFields"].as_object().cloned().unwrap_or_default()),
            acceptance: item.action["acceptance"].clone(),
        };
        let task = self.file(evaluation.actor, new)?;
        self.deduplicated.insert(item.key.clone(), task);
        if *rule.spec.action.kind == ActionKind::RequestDecision {
            let approver = match (named(&fields["approver"]), named(&fields["approverRole"])) {
                (Some(id), _) => Approver::Principal(self.people.with_id(&id, MALFORMED)?),
                (_, Some(role)) => Approver::Role(self.people.role_in(&role, MALFORMED)?),
                _ => return Err(Reason::InvalidApproval.because("the approver is empty")),
            };
            self.open_gate(task, evaluation.actor, approver, format!("The rule `{}` asks for a decision", rule.key))?;
        }
        Ok(task)
    }

    /// The platform ignores `assignee` here.
    fn update(&mut self, evaluation: &Evaluation, id: TaskId, fields: &Json) -> Result<(), Refusal> {
        self.people.require(evaluation.actor, "tasks.write")?;
        let given = |name: &str| Some(plain_text(&fields[name])).filter(|text| !text.is_empty());
        if let Some(title) = given("title") {
            self[id].title = task::title(&title)?;
        }
        if let Some(description) = given("description") {
            self[id].description = cut(&description, MAX_TEXT);
        }
        if let Some(priority) = given("priority") {
            self[id].priority = task::priority(&priority)?;
        }
        self.note(id, format!("the rule `{}` updates it with {fields}", evaluation.rule.key));
        Ok(())
    }

    fn close_work(&mut self, evaluation: &Evaluation, id: TaskId, action: &Json) -> Result<(), Refusal> {
        let (task, by) = (&self[id], evaluation.actor);
        if *evaluation.rule.spec.action.kind == ActionKind::CancelWork {
            let mut targets = task.spec.lifecycle_schema.targets(&task.status).into_iter();
            let target = targets
                .find(|status| *status.category == Category::TerminalCancelled)
                .map(|status| status.key.value.clone());
            let stuck =
                || Reason::RuleCannotCancel.because(format!("no transition from `{}` cancels the task", task.status));
            return self.move_to(id, by, &target.ok_or_else(stuck)?);
        }
        self.people.require(by, "tasks.write")?;
        let check = check_of(action, evaluation)?;
        let is_unknown = check != RULE_EVIDENCE && task.checks().all(|declared| *declared.key != check);
        Reason::UnknownAcceptanceCheck.when(is_unknown, || format!("the task has no criterion `{check}`"))?;
        self.add_evidence(id, &check, evaluation.fact.observed().map(Into::into));
        if self[id].open_attempt().is_some() { Ok(()) } else { self.hand_in(id, by, Cause::Rule) }
    }

    /// `target: task`.
    pub(super) fn close_bound_task(&mut self, evaluation: &Evaluation) -> Result<Ending, Refusal> {
        let skip = |reason: Reason, why: &str| Ok((RuleResult::Skipped, Some(reason.because(why))));
        let (spec, action) = (&evaluation.rule.spec.action, evaluation.rule.action.render(&evaluation.facts));
        let Some(reference) = evaluation.facts["payload"]["taskId"].as_str() else {
            return skip(Reason::NoBoundTask, "the observation is bound to no task");
        };
        let id = self
            .find_task(reference)
            .ok_or_else(|| Reason::BoundTaskNotFound.because(format!("there is no task `{reference}`")))?;
        for permission in ["tasks.read", "tasks.write"] {
            self.people
                .require(evaluation.actor, permission)
                .map_err(|refusal| Reason::BoundTaskForbidden.because(refusal.detail))?;
        }
        let task = &self[id];
        let is_verifying = *spec.kind == ActionKind::CompleteWork && task.open_attempt().is_some();
        match task.category() {
            _ if spec.task_types.iter().all(|key| key.value != task.type_key) => {
                skip(Reason::BoundTaskTypeNotListed, &format!("`{}` is not among `taskTypes`", task.type_key))
            }
            Category::TerminalSuccess => skip(Reason::AlreadyDone, "the task is completed"),
            Category::TerminalCancelled => skip(Reason::AlreadyClosed, "the task is cancelled"),
            _ if is_verifying && task.fresh_evidence(&check_of(&action, evaluation)?).next().is_some() => {
                skip(Reason::VerificationPending, "its attempt already has such evidence")
            }
            _ => self.close_work(evaluation, id, &action).map(|()| (RuleResult::Matched, None)),
        }
    }
}
