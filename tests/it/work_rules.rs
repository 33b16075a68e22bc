//! Rules over work that already exists, which one scenario of a rule cannot set up.

use package_sdk::check::Analysis;
use package_sdk::model::task_type::Relation;
use package_sdk::work::rule::Fact;
use package_sdk::work::{TaskId, World};
use serde_json::{Value, json};

use crate::tables::{analysis, object};
use crate::work_model::{file, settle, task_type, world_of};

struct Rules {
    analysis: Analysis,
    world: World,
}

impl Rules {
    fn new() -> Self {
        let rule = |key, action: &str| {
            object(
                "WorkRule",
                key,
                &format!("trigger: {{kind: observation, type: seen, agent: bot}}, action: {{{action}}}"),
            )
        };
        let key = "dedupKeyTemplate: '{{payload.data.key}}'";
        let analysis = analysis(&[
            task_type("job", ""),
            object("Agent", "bot", "displayName: B, identity: {kind: service}, placement: none"),
            rule("file", &format!("kind: ensure_work, {key}, taskType: job, fields: {{title: First}}")),
            rule("update", &format!("kind: update_work, {key}, fields: {{title: '{{{{payload.data.title}}}}'}}")),
            rule("cancel", &format!("kind: cancel_work, {key}")),
            rule("complete", &format!("kind: complete_work, {key}")),
            rule("prove", &format!("kind: complete_work, {key}, check: built")),
            rule("bound", "kind: complete_work, target: task, taskTypes: [job]"),
            rule(
                "plan",
                "kind: ensure_work, forEach: payload.data.items, dedupKeyTemplate: '{{item.key}}', taskTypes: [job], taskType: \
                 '{{item.type}}', fields: {title: '{{item.key}}', relations: {dependsOn: '{{item.after}}', spawnedBy: '{{item.from}}'}}",
            ),
        ]);
        Self { world: world_of(&analysis), analysis }
    }

    /// The result, and its reason if it has one.
    fn observe(&mut self, key: &str, mut reported: Value) -> String {
        reported["kind"] = json!("seen");
        let fact = Fact::observation(&reported, self.world.clock).unwrap();
        self.world.evaluate(&self.analysis.packages[0].rules[key], fact, &json!({}));
        let evaluation = self.world.evaluations.last().unwrap();
        evaluation.reason.as_ref().map_or(evaluation.result.name(), |refusal| refusal.reason.name()).to_owned()
    }

    fn tasks(&self) -> Vec<String> {
        self.world.tasks.iter().map(|task| format!("{} {}", task.title, task.status)).collect()
    }
}

#[test]
fn a_key_names_one_piece_of_open_work() {
    let mut rules = Rules::new();
    for rule in ["update", "file", "file", "update", "cancel", "file", "complete"] {
        assert_eq!(rules.observe(rule, json!({"data": {"key": " k ", "title": true}})), "matched");
    }
    assert_eq!(rules.tasks(), ["True dropped", "First open"]);
    assert_eq!(&*rules.world.tasks[1].open_attempt().unwrap().checks[0].key, "rule-evidence");
    assert_eq!(rules.observe("prove", json!({"data": {"key": "k"}})), "unknown_acceptance_check");
    assert_eq!(rules.observe("file", json!({})), "invalid_dedup_key");
    settle(&mut rules.world);
    assert_eq!(rules.tasks()[1], "First done");
}

#[test]
fn a_bound_task_is_closed_once() {
    let mut rules = Rules::new();
    let [job, other] =
        ["job", "task"].map(|key| file(&mut rules.world, key)).map(|task| json!({"taskId": rules.world[task].id}));
    let cases = [json!({}), json!({"taskId": "TEST-000009"}), other, job.clone(), job.clone()];
    let expected =
        ["no_bound_task", "bound_task_not_found", "bound_task_type_not_listed", "matched", "verification_pending"];
    assert_eq!(cases.map(|case| rules.observe("bound", case)), expected);
    settle(&mut rules.world);
    assert_eq!(rules.observe("bound", job), "already_done");
}

#[test]
fn items_are_refused_one_by_one_and_related_last() {
    let mut rules = Rules::new();
    rules.observe("file", json!({"data": {"key": "old"}}));
    let items = json!([
        {"key": "a", "type": "job", "after": ["b", "old", " b "], "from": "TEST-000001"},
        {"key": "b", "type": "job", "from": ""},
        {"key": "c", "type": "task"},
        {"key": "d", "type": "job", "after": "c"},
        {"key": "e", "type": "job", "after": "e"},
        {"key": "f", "type": "job", "after": "gone"},
        {"key": "g", "type": "job", "after": [1]},
        {"key": "h", "type": "job", "from": "TEST-000099"},
    ]);
    assert_eq!(rules.observe("plan", json!({"data": {"items": items}})), "matched");
    assert_eq!(rules.tasks(), ["First open", "a open", "b open"]);
    let related =
        [(Relation::SpawnedBy, TaskId(0)), (Relation::DependsOn, TaskId(2)), (Relation::DependsOn, TaskId(0))];
    assert_eq!(rules.world.tasks[1].relations, related);
    let setbacks = rules.world.log.iter().filter(|entry| entry.is_setback);
    let codes: Vec<_> = setbacks.filter_map(|entry| entry.text.split('`').nth(3)).collect();
    let expected = "task_type_not_allowed dependency_refused dependency_cycle dependency_not_found invalid_relations relation_target_not_found";
    assert_eq!(codes.join(" "), expected);
    let lists = [json!([items[2]]), json!(null), json!("a"), json!(vec![0; 51])];
    let expected = ["work_items_refused", "not_matched", "rule_for_each_not_list", "rule_for_each_too_many"];
    assert_eq!(lists.map(|items| rules.observe("plan", json!({"data": {"items": items}}))), expected);
}
