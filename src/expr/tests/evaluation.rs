use super::*;

fn assert_values(table: &[(&str, Json)]) {
    for (text, expected) in table {
        assert_eq!(run(text).unwrap_or_else(|error| panic!("{text}: {error}")).into_json(), *expected, "{text}");
    }
}

#[test]
fn records_read_as_the_platform_converts_them() {
    assert_values(&[
        ("[data.number, data.signed, data.note, data.headers]", json!([0, "", null, {}])),
        ("data.copies + 1", json!(4)),
        ("[data.placed, data.grace]", json!(["2026-05-15T15:00:00Z", "5400s"])),
        ("data.lines", json!([{"code": "a", "count": 2}, {"code": ""}])),
        ("data.stock", json!({"north": {"code": "n"}})),
        (
            "[data.buyer == null, has(data.buyer), has(data.number), has(data.sizes)]",
            json!([false, false, false, true]),
        ),
        ("data.?number.orValue(9)", json!(9)),
        ("has(data.shipped) ? null : data.shipped", json!("1970-01-01T00:00:00Z")),
        ("[has(data.extra.nothing), data.extra.?nothing.orValue(1)]", json!([true, null])),
        ("[type(data.extra.n) == double, type(input.n) == int]", json!([true, true])),
        ("[data.?extra.absent.deeper.hasValue(), data.sizes[?-1].hasValue()]", json!([false, false])),
        ("data.?sizes[9].hasValue()", json!(true)),
        ("[task, step.error.code]", json!([{"artifacts": {}}, null])),
    ]);
}

#[test]
fn operators_and_macros() {
    assert_values(&[
        ("[-7 / 2, -7 % 2, 0.5 + 1.5, 0X1f, -0x8000000000000000]", json!([-3, -1, 2, 31, i64::MIN])),
        (
            "[dyn(1) == 1.0, dyn(1u) < 2, dyn('1') == 1, 1e999 > 1e308, -1e999 < 0.0]",
            json!([true, true, false, true, true]),
        ),
        ("[1 / 0 == 1 || true, dyn(1) && false, [0, 1].exists(n, 1 / n == 1)]", json!([true, false, true])),
        ("[cel.bind(v, 1 / 0, 5), optional.of(1).orValue(1 / 0)]", json!([5, 1])),
        ("data.sizes.filter(s, s > 1) + data.sizes.map(s, s < 3, s * 10)", json!([3, 2, 10, 20])),
        ("data.sizes.exists_one(s, s > 1)", json!(false)),
        ("int(dyn(true))", json!(1)),
        ("{?'a': data.?note, ?'b': data.?copies, true: 1}", json!({"b": 3, "True": 1})),
        ("data.?buyer.optFlatMap(b, b.?name).or(optional.of('none')).value()", json!("none")),
    ]);
}

#[test]
fn strings_and_lists() {
    assert_values(&[
        ("['ёжик'.size(), 'ёжик'.indexOf('и'), 'абаб'.lastIndexOf('аб', 1), 'аб'.indexOf('', 2)]", json!([4, 2, 0, 2])),
        ("['ёжик'.substring(1, 4), 'ё'.charAt(1), 'Ёa'.upperAscii(), 'аб'.reverse()]", json!(["жик", "", "ЁA", "ба"])),
        (
            "['a,b,c'.split(',', 2), 'абв'.split('', 2), ''.split(''), 'a'.split('', 0)]",
            json!([["a", "b,c"], ["а", "бв"], [""], []]),
        ),
        (
            "['аб'.replace('', '-'), 'aaa'.replace('a', 'b', 2), data.labels.join('+')]",
            json!(["-а-б-", "bba", "new+gift"]),
        ),
        (
            "[string(100000.0), string(1500000.5), string(0.00001), string(-0.0)]",
            json!(["100000", "1.5000005e+06", "1e-05", "-0"]),
        ),
        (
            "'%s|%.1f|%e|%x|%s|%%'.format([1234567.0, 0.25, 50, -255, {'b': null, 'a': [1]}])",
            json!("1.23457e+06|0.2|5.000000e+01|-ff|{a: [1], b: null}|%"),
        ),
        ("[int(' +12 '), int(-2.9), double('0x1.8p1'), decimal(' 1.50 ')]", json!([12, -2, 3, 1.5])),
        ("[[2, 0.5, 1].sort(), [[2], [1, 3], [1]].sort()]", json!([[0.5, 1, 2], [[1], [1, 3], [2]]])),
        (
            "[[1, 1.0, 1u].distinct(), [[1], 2, [[3]]].flatten(), data.sizes.slice(1, 3)]",
            json!([[1, 1], [1, 2, [3]], [1, 2]]),
        ),
    ]);
}

#[test]
fn patterns_are_those_of_re2() {
    for (text, pattern, found) in [
        ("я", r"\w", false),
        ("Я", r"(?i)я", true),
        ("я", r"^\p{Cyrillic}$", true),
        ("яa", r"\ba", true),
        ("a{", r"a{", true),
        ("[", r"[[]", true),
        ("&", r"[a&&b]", true),
        ("-", r"^[\d-x]$", true),
        ("a-b", r"\Qa.b\E", false),
        ("aa", r"^\141{2}?$", true),
    ] {
        assert_values(&[(&format!("'{text}'.matches(r'{pattern}')"), json!(found))]);
    }
}

#[test]
fn times() {
    assert_values(&[
        ("data.placed + duration('P1DT0.5S')", json!("2026-05-16T15:00:00.500000Z")),
        ("[string(duration('-1.5s')), duration('1h1500ns')]", json!(["-1.500s", "3600.000001s"])),
        ("timestamp(' 2026-5-1t1:2:60+0300')", json!("2026-04-30T22:03:00Z")),
        (
            "[data.placed.getHours(), data.placed.getHours('Asia/Tokyo'), data.placed.getMinutes('-3:30')]",
            json!([15, 0, 30]),
        ),
        ("[data.placed.getMonth(), data.placed.getDate(), data.placed.getDayOfWeek()]", json!([4, 15, 5])),
        ("[data.grace.getMinutes(), duration('-2.25s').getMilliseconds()]", json!([90, -250])),
        ("google.protobuf.Duration{seconds: 5}", json!("5s")),
        ("cal.addWorkdays(data.placed, 1, 'week')", json!("2026-05-18T15:00:00Z")),
    ]);
}

#[test]
fn failures_point_at_their_cause() {
    for (text, at, unset) in [
        ("false && data.shipped > data.placed", "data.shipped", Some("data.shipped")),
        ("'a' + data.note", "'a' + data.note", Some("data.note")),
        ("data.urgent ? 1 : 2", "data.urgent", Some("data.urgent")),
        ("!milestone.paid", "milestone.paid", Some("milestone.paid")),
        ("data.?sizes[9].orValue(1)", "data.?sizes[9]", Some("data.sizes[9]")),
        ("[data.extra.n + 1]", "data.extra.n + 1", None),
        ("1 + (9223372036854775807 + 1)", "9223372036854775807 + 1", None),
        ("{'a': 1, 'a': 2}.size()", "'a'", None),
    ] {
        let error = run(text).expect_err(text);
        assert_eq!((&text[error.range()], error.unset.as_deref(), error.code()), (at, unset, "expression_error"));
    }
    for text in [
        "duration ('P1D')",
        "duration('1h 30m')",
        "timestamp('2026-05-01 10:00:00Z')",
        "timestamp('2400-01-01T00:00:00Z') - data.placed",
        "int(-9223372036854775808.0)",
        "'a'.matches('a++')",
        "'a'.matches('(?x)a')",
        "'%5d'.format([1])",
        "[1, 'a'].sort()",
        "cal.isWorkday(data.placed, 'other')",
        "[data.?note]",
        "1.0 / 0.0",
    ] {
        assert_eq!(run(text).expect_err(text).code(), "expression_error");
    }
}

#[test]
fn one_misfit_fails_every_expression() {
    for (data, message) in [
        (json!({"lines": [{"count": 1.5}]}), "`data.lines[0].count` is `1.5`, which does not fit its type `int`"),
        (json!({"sizes": [null]}), "`data.sizes[0]` is `null`, which does not fit its type `int`"),
        (json!({"grace": "1h"}), "`data.grace` is `\"1h\"`, which does not fit its type `duration`"),
        (json!({"note": []}), "`data.note` is a list, which does not fit its type `string`"),
    ] {
        assert_eq!(run_with("1", &data).unwrap_err().message, message);
    }
}

#[test]
fn cost_follows_the_size_of_the_data() {
    for (text, cost) in [
        ("'text'", 0),
        ("data.buyer.name", 3),
        ("data.amount + 1.0", 4),
        ("data.sizes.all(s, true)", 14),
        ("data.sizes.exists(s, true)", 20),
        ("data.sizes.map(s, s)", 12),
        ("data.sizes.filter(s, true)", 27),
        ("cel.bind(v, data.amount, v)", 3),
        // An absent value counts as large as the largest in the data, which is the 25 characters of `placed`.
        ("size(data.note)", 6),
    ] {
        assert_eq!(compiled(text).cost(&[&order()]), cost, "{text}");
    }
    let error = run_with("data.sizes.filter(s, true)", &json!({"sizes": vec![1; 200]})).unwrap_err();
    assert_eq!(error.code(), "expression_cost_exceeded");
}

#[test]
fn only_calls_that_count_make_a_result_provisional() {
    let late = "cal.isWorkday(timestamp('2031-01-01T00:00:00Z'), 'week')";
    let provisional = |text: &str| run(&text.replace("LATE", late)).unwrap().provisional;
    assert_eq!(["LATE", "cel.bind(v, LATE, v)"].map(provisional), [true, true]);
    assert_eq!(
        ["true || LATE", "cel.bind(v, LATE, 1)", "cal.isWorkday(data.placed, 'week')"].map(provisional),
        [false; 3]
    );
}

#[test]
fn results_convert_for_the_engine() {
    let texts = ["'a'", "null", "true", "2", "2.0"].map(|text| run(text).unwrap().into_text());
    assert_eq!(texts, ["a", "None", "True", "2", "2.0"]);
    assert_eq!(run("data.placed").unwrap().as_timestamp(), crate::time::Instant::parse("2026-05-15T15:00:00Z"));
    assert_eq!(run("data.grace").unwrap().as_duration(), Some(chrono::TimeDelta::minutes(90)));
    assert_eq!(run("string(data.placed)").unwrap().as_timestamp(), None);
}
