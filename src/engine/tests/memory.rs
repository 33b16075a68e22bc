use super::*;

const LEARNING: &str = "
memory:
  case: {key: instance.key}
  entities: [{kind: city, key: \"['oslo', '']\", many: true, rel: about}]
retrospective: {skill: think@1, TASK}
stages: [{id: main, steps: [{id: fill, set: {count: '1'}}]}]";

#[test]
fn confirmed_lessons_are_remembered() {
    let mut case = Case::new(LEARNING);
    let asked = intent(&case.start(json!({})), "invoke_skill");
    assert_eq!(asked["input"]["entities"], json!([{"kind": "city", "key": "oslo", "name": null, "rel": "about"}]));

    let lessons = json!([{"text": "Ask early", "appliesTo": ["oslo", "nowhere", {"kind": "city", "key": "oslo"}]}]);
    let proposed =
        case.answer("skill", "retrospective", json!({"status": "succeeded", "output": {"lessons": lessons}}));
    let mut lesson = intent(&proposed, "create_task")["input"]["lessons"][0].take();
    assert_eq!(lesson["appliesTo"], json!([{"kind": "city", "key": "oslo"}, {"kind": "city", "key": "oslo"}]));

    (lesson["decision"], lesson["editedText"]) = (json!("edit"), json!("Ask twice"));
    let task = json!({"customFields": {"lessons": [{"decision": "reject"}, lesson]}});
    let reviewed = case.answer("task", "retrospective", json!({"status": "completed", "task": task}));
    let done = decision(&reviewed, "retrospective_done");
    assert_eq!((&done["proposed"], &done["confirmed"]), (&json!(2), &json!(1)));
    let links = json!([
        {"rel": "learned_from", "kind": "case", "key": "c-1"},
        {"rel": "applies_to", "kind": "city", "key": "oslo"},
    ]);
    assert_eq!(
        intent(&reviewed, "remember"),
        json!({
            "kind": "remember", "element": "retrospective", "source": "process:claim", "case": "c-1", "evidence": [],
            "dedupKey": format!("process:{INSTANCE}:retrospective:2:0"),
            "entity": {"kind": "lesson", "key": format!("lesson:{INSTANCE}:1"), "text": "Ask twice", "links": links},
        })
    );
}

#[test]
fn a_refused_retrospective_leaves_the_case_completed() {
    let mut case = Case::new(LEARNING).started();
    let record =
        case.answer("intent_failed", "retrospective", json!({"intent": "invoke_skill", "code": "unknown_skill"}));
    assert_eq!(decided(&record), "intent_failed retrospective");
    assert!(matches!(case.state().retrospective, Some(RetrospectivePhase::Failed { .. })));
    assert_eq!(case.state().status, Status::Completed);
}

#[test]
fn a_recall_is_hashed_as_it_arrived_and_recorded_in_stored_form() {
    let answer = |result: Json| {
        let mut case = Case::of_steps("{id: look, recall: {anchors: [{kind: city, key: instance.key}]}}").started();
        let record = case.answer("recall", "look", json!({"status": "completed", "result": result}));
        (decision(&record, "recall_completed")["resultHash"].take(), json!(record.input)["body"]["result"].take())
    };
    assert_eq!(answer(json!({})).0, "sha256:3c0d888320cab137b2991a66999c756abf4b30a097d979a767a517597c127207");
    let (whole, double) = (answer(json!({"nodes": [{"rank": 1}]})), answer(json!({"nodes": [{"rank": 1.0}]})));
    assert_ne!(whole.0, double.0);
    assert_eq!(whole.1, double.1);
}
