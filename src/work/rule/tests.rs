use serde_json::json;

use super::*;
use crate::source::File;
use crate::yaml;

fn condition(text: &str) -> Result<Condition, Vec<String>> {
    let (document, _) = yaml::parse(&File::new("rule.yaml", text));
    Condition::parse(document.root(), Root::FACTS).map_err(|findings| {
        findings.iter().map(|finding| format!("{} {}", finding.path, finding.span.as_ref().unwrap().text())).collect()
    })
}

#[test]
fn operators_follow_the_platform() {
    let facts = json!({"payload": {"n": 2, "zero": 0, "name": "b", "items": [{"id": 7}], "map": {"0": true}}});
    let cases = [
        ("{eq: [{var: payload.n}, 2.0]}", Some(true)),
        ("{eq: [1, true]}", Some(false)),
        ("{eq: [{var: task.id}, null]}", Some(true)),
        ("{ne: [{var: payload.items}, [{const: {id: 7}}]]}", Some(false)),
        ("{and: [{exists: payload.zero}, {exists: payload.items.0.id}, {exists: payload.map.0}]}", Some(true)),
        ("{exists: payload.name.0}", Some(false)),
        ("{gt: [{var: payload.name}, a]}", Some(true)),
        ("{le: [{var: payload.absent}, 1]}", Some(false)),
        ("{lt: [{var: payload.name}, 1]}", None),
        ("{lt: [false, true]}", None),
        ("{or: [true, {lt: [a, 1]}]}", Some(true)),
        ("{and: [true, {lt: [a, 1]}]}", None),
        ("{in: [2, [1, {var: payload.n}]]}", Some(true)),
        ("{in: [2, null]}", Some(false)),
        ("{in: [b, {var: payload.name}]}", None),
        ("{not: {eq: [{exists: payload.n}, true]}}", Some(false)),
    ];
    for (text, expected) in cases {
        assert_eq!(condition(text).unwrap().holds(&facts).ok(), expected, "{text}");
    }
}

#[test]
fn every_fault_is_found_at_its_place() {
    let text =
        "{and: [{var: payload.a}, {eq: [{var: paylod.a}, 1]}, {exists: 'payload.a[0]'}, {not: [true]}, {gte: []}]}";
    let expected = ["/and/0 var", "/and/1/eq/0/var paylod", "/and/2/exists [0]", "/and/3/not not", "/and/4 gte"];
    assert_eq!(condition(text).unwrap_err(), expected);
}

#[test]
fn depth_and_size_are_limited() {
    let nested = |levels| format!("{}true{}", "{not: ".repeat(levels), "}".repeat(levels));
    assert!(condition(&nested(16)).is_ok());
    assert_eq!(condition(&nested(17)).unwrap_err().len(), 1);
    let wide = |last| format!("{{or: [{}{last}]}}", format!("{{or: [{}]}}, ", ["true"; 50].join(", ")).repeat(5));
    assert!(condition(&wide("")).is_ok());
    assert_eq!(condition(&wide("true")).unwrap_err(), ["/or/5 true"]);
}

#[test]
fn branches_are_the_operators_outside_operands() {
    let condition = condition("{and: [{eq: [{exists: payload.a}, true]}, true, {not: {exists: payload.b}}]}").unwrap();
    let pointers: Vec<_> = condition.branches("").into_iter().map(|(pointer, _)| pointer).collect();
    assert_eq!(pointers, ["", "/and/0", "/and/2", "/and/2/not"]);
}
