//! Which parts of a task type or a rule its scenarios have been through.

use std::sync::Arc;

use crate::check::Checked;
use crate::model::Kind;
use crate::model::scenario::Subject;
use crate::model::task_type::{DEFAULT_GATE, Decision, OutcomeAction};
use crate::package::{Catalog, Object};
use crate::scenario::{Counter, Covered, Verdict};
use crate::shape::{At, Name};
use crate::work::rule::{CONDITION, Evaluation, FILTER, Rule, RuleResult};
use crate::work::{CheckResult, CheckSource, World};

#[derive(Debug)]
pub struct RuleCoverage {
    pub object: Arc<Object>,
    pub tests: usize,
    pub branches: Counter,
    pub outcomes: Counter,
}

#[derive(Debug)]
pub struct TaskTypeCoverage {
    pub object: Arc<Object>,
    pub tests: usize,
    pub outcomes: Counter,
    pub completion: Counter,
    pub acceptance: Counter,
}

/// How many scenarios an object has, and the worlds of those that got as far as one.
fn played<'a>(verdicts: &'a [Verdict], subject: Subject, key: &str) -> (usize, Vec<&'a World>) {
    let own = verdicts.iter().filter(|verdict| {
        let file = &verdict.scenario.file;
        file.subject == subject && file.object().is_some_and(|object| object.as_str() == key)
    });
    (own.clone().count(), own.filter_map(|verdict| verdict.work.as_ref()).collect())
}

impl RuleCoverage {
    /// For each of the package's rules, tested or not.
    pub fn all(checked: &Checked, verdicts: &[Verdict]) -> Vec<Self> {
        let of = |rule: &Arc<Rule>| {
            let (tests, worlds) = played(verdicts, Subject::Rule, &rule.key);
            Some(Self { tests, ..Self::of(&checked.catalog, rule, &worlds)? })
        };
        checked.rules.values().filter_map(of).collect()
    }

    pub(super) fn of(catalog: &Catalog, rule: &Rule, worlds: &[&World]) -> Option<Self> {
        let object = catalog.get(Kind::WorkRule, &rule.key)?.clone();
        let any = |holds: &dyn Fn(&World, &Evaluation) -> bool| {
            worlds
                .iter()
                .any(|world| world.evaluations.iter().any(|found| found.rule.key == rule.key && holds(world, found)))
        };
        let (spec, mut branches, mut outcomes) = (&rule.spec, Counter::default(), Counter::default());
        for (condition, pointer) in [(&rule.condition, CONDITION), (&rule.filter, FILTER)] {
            for side in condition
                .branches(pointer)
                .into_iter()
                .flat_map(|(pointer, _)| [(pointer.clone(), true), (pointer, false)])
            {
                let node = object.source.spec().at(&side.0).id;
                branches.push(format!("{}:{}", side.0, side.1), node, any(&|_, found| found.branches.contains(&side)));
            }
        }
        for result in [RuleResult::Matched, RuleResult::NotMatched] {
            outcomes.push(result.name(), spec.action.node, any(&|_, found| found.result == result));
        }
        if let Some(interpretation) = &spec.interpretation {
            for (name, succeeded) in [("interpretation:answered", true), ("interpretation:failed", false)] {
                let ended_so = |world: &World, found: &Evaluation| {
                    found.call.is_some_and(|call| world[call].has_ended() && world[call].output().is_ok() == succeeded)
                };
                outcomes.push(name, interpretation.node, any(&ended_so));
            }
        }
        Some(Self { object, tests: worlds.len(), branches, outcomes })
    }

    pub fn covered(&self) -> Covered<'_> {
        let counters = vec![("branches", &self.branches), ("outcomes", &self.outcomes)];
        Covered { noun: "rule", key: &self.object.identity, document: &self.object.source.document, counters }
    }
}

impl TaskTypeCoverage {
    /// For each of the package's task types that has anything to cover, tested or not, by key.
    pub fn all(checked: &Checked, verdicts: &[Verdict]) -> Vec<Self> {
        let each = checked.package.own(Kind::TaskType).filter_map(|object| {
            let (tests, worlds) = played(verdicts, Subject::TaskType, &object.identity);
            Some(Self { tests, ..Self::of(&checked.catalog, &object.identity, &worlds)? })
        });
        let mut all: Vec<_> = each.filter(|found| found.covered().items().next().is_some()).collect();
        all.sort_by(|a, b| a.object.identity.cmp(&b.object.identity));
        all
    }

    pub(super) fn of(catalog: &Catalog, key: &Name, worlds: &[&World]) -> Option<Self> {
        let (object, spec) = (catalog.get(Kind::TaskType, key)?.clone(), catalog.task_type(key)?);
        let tasks = || worlds.iter().flat_map(|world| &world.tasks).filter(|task| task.type_key == *key);
        let ran = |action: &At<OutcomeAction>| tasks().any(|task| task.actions_run.contains(&action.node));
        let [mut outcomes, mut completion, mut acceptance]: [Counter; 3] = Default::default();
        for (decision, actions) in
            Decision::ALL.iter().filter_map(|&decision| Some((decision, spec.outcome(decision)?)))
        {
            let decided = |world: &&World| {
                world.gates.iter().any(|gate| world[gate.task].type_key == *key && gate.decision() == Some(decision))
            };
            let name = format!("{DEFAULT_GATE}/{}", decision.name());
            outcomes.push(&name, actions.node, worlds.iter().any(decided));
            for (index, action) in actions.iter().enumerate() {
                let OutcomeAction::InvokeSkill(call) = &action.value else { continue };
                for (branch, reactions) in [("onSuccess", &call.on_success), ("onFailure", &call.on_failure)] {
                    if !reactions.is_empty() {
                        outcomes.push(format!("{name}/{index}/{branch}"), reactions.node, reactions.iter().any(ran));
                    }
                }
            }
        }
        for (index, action) in spec.completion_schema.on_complete.actions.iter().enumerate() {
            completion.push(format!("completion/{index}"), action.node, ran(action));
        }
        for criterion in &spec.acceptance {
            let results = || {
                let all = tasks()
                    .flat_map(|task| &task.attempts)
                    .flat_map(|attempt| attempt.checks.iter().zip(&attempt.results));
                all.filter(|(check, _)| check.source == CheckSource::Type && check.key == criterion.key.value)
                    .map(|(_, result)| result)
            };
            let passed = results().any(|result| *result == CheckResult::Passed);
            let failed = results().any(|result| matches!(result, CheckResult::Failed(_)));
            for (side, reached) in [("passed", passed), ("failed", failed)] {
                acceptance.push(format!("acceptance/{}:{side}", criterion.key), criterion.key.node, reached);
            }
        }
        Some(Self { object, tests: worlds.len(), outcomes, completion, acceptance })
    }

    /// The published shape has no preconditions, so a package has none to cover.
    pub fn covered(&self) -> Covered<'_> {
        const NONE: &Counter = &Counter(Vec::new());
        let counters = vec![
            ("outcomes", &self.outcomes),
            ("preconditions", NONE),
            ("completion", &self.completion),
            ("acceptance", &self.acceptance),
        ];
        Covered { noun: "task type", key: &self.object.identity, document: &self.object.source.document, counters }
    }
}
