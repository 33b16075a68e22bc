use serde_json::json;

use super::*;
use crate::finding::{Code, Finding};
use crate::source::{File, applied};

fn read(text: &str) -> (Document, Vec<Finding>) {
    parse(&File::new("a.yaml", text))
}

fn clean(text: &str) -> Document {
    let (document, findings) = read(text);
    assert_eq!(findings, [], "{text}");
    document
}

#[test]
fn plain_scalars_are_typed_as_the_platform_types_them() {
    let typed =
        clean("[~, NULL, True, 012, -7, 0o17, 0x1F, 1., .5, -2.5, 1.0e+3, 1_000.5, 1:30.5, !!str 5, !!float 2]");
    let expected = json!([null, null, true, 12, -7, 15, 31, 1.0, 0.5, -2.5, 1000.0, 1000.5, 90.5, "5", 2.0]);
    assert_eq!(typed.root().to_json(), expected);
    for text in ["on", "no", "1_000", "0b1", "1:30", "-0x1A", "1e3", "1.0e3", "-.5", "2026-09-30", "1.2.3", "."] {
        assert_eq!(clean(&format!("a: {text}")).root().get("a").as_str(), Some(text));
    }
}

#[test]
fn what_the_platform_refuses_is_found_at_its_place() {
    let cases = [
        ("a: .inf", ".inf"),
        ("a: 1.0e+999", "1.0e+999"),
        ("a: =", "="),
        ("a: <<", "<<"),
        ("a: !!bool yes", "!!bool yes"),
        ("a: !!set {}", "!!set "),
        ("a: {b: data.?x}", "data.?x"),
        ("a: [${X}]", "${X}"),
        ("a: {b: ${X}}", "${X}"),
        ("a:\tb", "\t"),
        ("a:\n\tb: 1", "\t"),
        ("a: 1\nb:\n  c: x\n\td: 1", "\t"),
        ("a: &x 1\nb: &x 2", "&x"),
        ("a: &x [*x]", "*x"),
        ("a: 1\n---\n", "---"),
        ("a: {{x}}", "{x}"),
        ("a: \u{7}", "\u{7}"),
        ("# \u{9f}\na: 1", "\u{9f}"),
        ("a: \"\\ud83d\\ude00\"", "\""),
        ("я: x ? 1 : 2", "x ? 1 : 2"),
        ("a: 'x' + data.y # why", "'x' + data.y"),
    ];
    for (text, place) in cases {
        let findings = read(text).1;
        assert_eq!(findings.iter().map(|finding| finding.code).collect::<Vec<_>>(), [Code::InvalidYaml], "{text}");
        assert_eq!(findings[0].span.as_ref().unwrap().text(), place, "{text}: {}", findings[0].message);
    }
}

#[test]
fn fixes_of_syntax_give_a_clean_file() {
    let cases = [
        ("a: {b: data.?x} # c", "a: {b: \"data.?x\"} # c"),
        ("a: [x, ${X}]", "a: [x, \"${X}\"]"),
        ("a:\n  b: {\n  c: ']',\n d: 1\n}\n", "a:\n  b: {\n    c: ']',\n    d: 1\n    }\n"),
        ("- b: \"x\n  y\"\n", "- b: \"x\n    y\"\n"),
        ("a: !has(x) || y # c", "a: \"!has(x) || y\" # c"),
        ("a:\u{a0}1\nb: 2", "a: 1\nb: 2"),
        ("a: c ? 1 : 2", "a: \"c ? 1 : 2\""),
    ];
    for (text, fixed) in cases {
        let finding = read(text).1.remove(0);
        assert_eq!(applied(&finding.fix.expect(&finding.message).edits), fixed);
        clean(fixed);
    }
}

#[test]
fn own_keys_beat_merged_ones_and_earlier_merges_beat_later() {
    let document = clean("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}");
    let merged = document.root().get("c");
    assert_eq!(merged.to_json().to_string(), r#"{"y":1,"z":2,"x":3}"#);
    assert_eq!(merged.get("z").pointer(), "/c/z");
    assert_eq!(merged.get("z").use_site().unwrap().text(), "*b");
    assert_eq!(merged.get("z").span().range.start, 35);
}

#[test]
fn a_repeated_key_names_both_places() {
    let (document, findings) = read("a: 1\nb: 2\na: 3");
    assert_eq!(document.root().to_json(), json!({"a": 3, "b": 2}));
    assert_eq!(findings[0].code, Code::DuplicateKey);
    assert_eq!((findings[0].span.as_ref().unwrap().range.start, findings[0].related[0].span.range.start), (10, 0));
}

#[test]
fn a_syntax_error_keeps_what_was_read() {
    let (document, findings) = read("kind: Role\nkey: clerk\nspec:\n  name: x\n  tags: [a, b\n");
    assert_eq!((findings.len(), document.is_complete()), (1, false));
    assert_eq!(document.root().at("/spec/name").as_str(), Some("x"));
}

#[test]
fn alias_bombs_and_deep_nesting_are_refused() {
    let mut bomb = "a0: &a0 [x, x, x, x, x, x, x, x]\n".to_owned();
    for level in 1..12 {
        bomb += &format!("a{level}: &a{level} [{}]\n", vec![format!("*a{}", level - 1); 8].join(", "));
    }
    assert!(read(&bomb).1[0].message.contains("100000 nodes"));
    assert!(read(&("[".repeat(150) + &"]".repeat(150))).1[0].message.contains("100 levels"));
}

#[test]
fn a_position_inside_a_scalar_is_found_in_every_style() {
    let styles = [
        "a: x + 'я' == data.поле # c",
        "a: &e !!str x ==\n  data.поле",
        "a: '''я'' == data.поле' # c",
        "a: \"\\\"\\u044f\\\"\\t\\\n  == data.поле\"",
        "a: >- # data.поле\n  'я'\n    ==\n\n  data.поле\nb: 1",
        "\u{feff}a: |\r\n  'я' ==\r\n  data.поле\r\n",
    ];
    for text in styles {
        let document = clean(text);
        let node = document.root().get("a");
        let start = node.text().find("поле").unwrap();
        let span = node.span_within(start..start + "поле".len());
        assert_eq!(span.range.start, document.file().text().rfind("поле").unwrap(), "{text}");
        assert_eq!(span.text(), "поле");
    }
}

#[test]
fn a_rewritten_scalar_keeps_its_positions_and_is_typed_again() {
    let mut document = clean("a: ${LIMIT} > data.x\nb: ${LIMIT}");
    for key in ["a", "b"] {
        document.rewrite(document.root().get(key).id, vec![(0..8, "24".to_owned())]);
    }
    let a = document.root().get("a");
    assert_eq!(document.root().to_json(), json!({"a": "24 > data.x", "b": 24}));
    assert_eq!((a.span_within(10..11).text(), a.span_within(0..1).text()), ("x", "${LIMIT}"));
    assert_eq!(a.replace(0..2, "24.0"), None);
}

#[test]
fn an_edit_keeps_the_style_when_it_can() {
    let cases = [
        ("a: stage.x # c", "a: stage['x'] # c"),
        ("{a: stage.x}", "{a: \"stage['x']\"}"),
        ("a: 'stage.x'", "a: 'stage[''x'']'"),
        ("a: >\n  stage.x\n", "a: >\n  stage['x']\n"),
    ];
    for (text, edited) in cases {
        assert_eq!(applied(&[clean(text).root().get("a").replace(5..7, "['x']").unwrap()]), edited);
    }
}

#[test]
fn json_keeps_its_own_rules() {
    let read = |text: &str| parse_json(&File::new("a.json", text));
    let (document, findings) = read("{\n\t\"a\":\t1e3, \"b\": \"\\ud83d\\ude00 \\\\ud83d\",\n\t\"c\":[true]\n}");
    assert_eq!(findings, []);
    assert_eq!(document.root().to_json(), json!({"a": 1000.0, "b": "😀 \\ud83d", "c": [true]}));
    assert_eq!(document.root().at("/c/0").span().text(), "true");
    assert!(read("\u{feff}{}").1[0].message.contains("byte order mark"));
    assert_eq!(read("{\n \"a\": NaN}").1[0].span.as_ref().unwrap().text(), "N");
}
