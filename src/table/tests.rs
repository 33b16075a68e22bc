use serde_json::json;

use super::*;
use crate::model::process::InputType::{Boolean, Date, Number, String as Text, Timestamp};

fn table(policy: HitPolicy, types: &[InputType], rows: &[&[&str]]) -> Table {
    let row = |(index, cells): (usize, &&[&str])| Row {
        cells: types.iter().zip(*cells).map(|(kind, cell)| Cell::parse(*kind, &json!(cell)).unwrap()).collect(),
        outputs: json!({"row": index}),
    };
    Table { policy, types: types.to_vec(), rows: rows.iter().enumerate().map(row).collect() }
}

#[test]
fn cells_match_what_they_say() {
    let cases = [
        (Number, "[10..20)", json!(10), true),
        (Number, "[10..20)", json!(20), false),
        (Number, "]10 .. [", json!("1_1"), true),
        (Number, ">= 1e3", json!(1000.0), true),
        (Number, "1,000", json!(1000), false),
        (Number, "(..)", json!(null), false),
        (Number, " - ", json!(null), true),
        (Number, "1", json!(true), false),
        (Text, "a, 'b' ,", json!("b"), true),
        (Text, "a, 'b' ,", json!(""), true),
        (Text, ">5", json!("6"), false),
        (Text, "7", json!(7), true),
        (Boolean, "TRUE", json!(true), true),
        (Boolean, "true", json!(1), false),
        (Date, "(2026-03-01..2026-03-03)", json!("2026-W10-1"), true),
        (Date, ">20260301", json!("2026-03-02T10:00:00Z"), false),
        (Timestamp, "2026-03-02 13:00+03", json!("2026-03-02T10:00:00Z"), true),
        (Timestamp, "<20260302T100000.5-0100", json!("2026-03-02T11:00:00.400000Z"), true),
    ];
    for (kind, cell, value, expected) in cases {
        let matches = Cell::parse(kind, &json!(cell)).unwrap().matches(Value::convert(kind, &value).as_ref());
        assert_eq!(matches, expected, "{cell} on {value}");
    }
}

#[test]
fn cells_that_hold_nothing_are_invalid() {
    let cases = [
        (Number, "[5..1]"),
        (Number, "[1..1)"),
        (Number, "1,"),
        (Number, "inf"),
        (Number, "=5"),
        (Number, ">"),
        (Number, "[1..2],3"),
        (Boolean, "true,false"),
        (Date, "(2026-03-01..2026-03-02)"),
        (Date, "2026-02-30"),
        (Timestamp, "2026-03-02T10:00:00"),
        (Timestamp, "2026-03-02T10:00:00z"),
    ];
    for (kind, cell) in cases {
        assert!(Cell::parse(kind, &json!(cell)).is_err(), "{cell}");
    }
}

#[test]
fn each_policy_picks_its_rows() {
    let rows: &[&[&str]] = &[&["<10"], &["<20"]];
    assert_eq!(table(HitPolicy::First, &[Number], rows).decide(&[json!(5)]), Ok((vec![0], json!({"row": 0}))));
    assert_eq!(table(HitPolicy::First, &[Number], rows).decide(&[json!(20)]), Err(Miss::NoMatch));
    assert_eq!(table(HitPolicy::Unique, &[Number], rows).decide(&[json!(5)]), Err(Miss::Ambiguous));
    assert_eq!(table(HitPolicy::Collect, &[Number], rows).decide(&[json!(20)]), Ok((vec![], json!({"items": []}))));
}

#[test]
fn numbers_are_continuous_and_days_are_not() {
    let numbers = table(HitPolicy::Unique, &[Number], &[&["<=5"], &[">=6"]]);
    assert_eq!(analyse(&numbers), [Flaw::Gap(vec![Some(Value::Point(5.5))])]);
    assert_eq!(analyse(&table(HitPolicy::Unique, &[Date], &[&["<=2026-03-01"], &[">=2026-03-02"]])), []);
}

#[test]
fn rows_that_share_inputs_overlap_or_hide_later_ones() {
    let rows: &[&[&str]] = &[&["a", "true"], &["a,b", "false"], &["a", "-"]];
    let gap = Flaw::Gap(vec![Some(Value::Text("b".into())), Some(Value::Bool(true))]);
    assert_eq!(
        analyse(&table(HitPolicy::First, &[Text, Boolean], rows)),
        [Flaw::Unreachable { row: 2, earlier: vec![0, 1] }, gap.clone()]
    );
    assert_eq!(analyse(&table(HitPolicy::Unique, &[Text, Boolean], rows)), [Flaw::Overlap { row: 2, earlier: 0 }, gap]);
}
