use super::*;

#[test]
fn expressions_have_these_types() {
    for (text, ty) in [
        ("data.number", "int"),
        ("data.signed", "string"),
        ("data.note", "string?"),
        ("data.placed", "timestamp"),
        ("data.grace", "duration"),
        ("data.labels", "list(string)"),
        ("data.stock", "map(string, object{code, count})"),
        ("data.headers", "map(string, dyn)"),
        ("data.extra.a[0]", "dyn"),
        ("data.urgent ? 'a' : data.note", "string?"),
        ("data.urgent ? null : data.placed", "timestamp"),
        ("data.urgent ? [] : data.sizes", "list(int)"),
        ("data.extra * 2", "int"),
        ("data.extra + data.extra", "dyn"),
        ("data.extra - data.placed", "duration"),
        ("[1, 2.0]", "list(dyn)"),
        ("[]", "list(dyn)"),
        ("{'a': 1, 'b': data.extra}", "map(string, int)"),
        ("{'a': null, 'b': data.note}", "map(string, dyn)"),
        ("[?data.?copies]", "list(int?)"),
        ("data.?buyer.name.orValue('')", "string?"),
        ("data.lines.map(l, l.count > 1, l.code)", "list(string)"),
        ("data.stock.filter(k, k != '')", "list(string)"),
        ("cel.bind(data, 1.5, data)", "double"),
        ("data.sizes.map(data, .data.number + data)", "list(int)"),
        ("data.?note.optMap(n, size(n)).orValue(0)", "int"),
        ("data.sizes.sort()", "list(dyn)"),
        ("!!'a'", "string"),
        ("google.protobuf.Duration", "type"),
        ("cal.isWorkday(data.placed, 'week')", "bool"),
    ] {
        assert_eq!(compiled(text).result_type().to_string(), ty, "{text}");
    }
}

#[test]
fn refusals_have_the_platforms_kind() {
    let sum = |terms: usize| vec!["7"; terms].join(" + ");
    let nested = |open: &str, close: &str, depth: usize| format!("{}7{}", open.repeat(depth), close.repeat(depth));
    let chained = |loops: usize| format!("data.sizes{}", ".map(s, s)".repeat(loops));
    let refused_as = |kind, texts: &[&str]| texts.iter().for_each(|text| assert_eq!(fault(text).kind, kind, "{text}"));
    refused_as(FaultKind::Syntax, &["\t", "2 *", "[,]", "data.in", "9223372036854775808", "2 2 '\\y'", "[2, )"]);
    refused_as(FaultKind::Type, &["'\\y' *", "while", "int(2,)", "has(data)", "has(has(data.note))", "`a`"]);
    refused_as(FaultKind::Type, &["duration('P1Y') *", "cel.bind(1, 2, 3)", "data.buyer == data.seller", "{0.5: 1}"]);
    refused_as(
        FaultKind::Type,
        &["data.number == null", "data.labels == null", "cel.bind(e, [], e + [1] == e + [''])"],
    );
    refused_as(FaultKind::Type, &[&sum(34), &nested("(", ")", 33), &nested("[", "]", 32), &nested("dyn(", ")", 32)]);
    refused_as(FaultKind::TooComplex, &[&sum(33), &chained(4), &format!("'{}'", "ж".repeat(3999))]);
    for text in [sum(32), nested("(", ")", 32), nested("[", "]", 31), chained(3), format!("'{}'", "ж".repeat(3998))] {
        compiled(&text);
    }
}

#[test]
fn a_calendar_key_may_be_left_out_only_with_a_default() {
    let text = "cal.isWorkday(data.placed)";
    assert_eq!(fault(text).kind, FaultKind::Type);
    let expr = compile(text, &env().with_calendar(Some("week"))).unwrap();
    assert!(expr.eval(&[&order()], &calendars()).unwrap().is_true());
}

#[test]
fn schemas_give_records_that_know_their_place() {
    let place = |text| compiled(text).result_type().as_record().unwrap().pointer().map(str::to_owned);
    assert_eq!(place("data").as_deref(), Some(""));
    assert_eq!(place("data.lines[0]").as_deref(), Some("/properties/lines/items"));
    assert_eq!(place("data.stock.a").as_deref(), Some("/properties/stock/additionalProperties"));
    assert_eq!(place("step.error"), None);

    let broken = json!({"properties": {"a": {"required": 5, "properties": {"b": {}}}}});
    assert_eq!(Type::from_schema(&broken).unwrap_err().pointer, "/properties/a/required");
    let settings = variables::settings(&json!({"required": ["a"], "properties": {"a": {"type": "integer"}}})).unwrap();
    assert_eq!(settings.as_record().unwrap().field("a").unwrap().ty, Type::Nullable(Scalar::Int));
}

#[test]
fn reads_are_whole_paths() {
    let expr = compiled(
        "has(data.note) && data.note != '' && data.lines[data.copies].code == data.headers['x-id'][0] \
         && data.sizes.all(s, type(s) == int) && stage[?'intake'].active.orValue(false)",
    );
    let reads: Vec<_> =
        expr.reads().iter().map(|read| (&*read.path, read.guarded, &expr.source()[expr.range_of_read(read)])).collect();
    assert_eq!(
        reads,
        [
            ("data.copies", false, "data.copies"),
            ("data.headers.x-id[0]", false, "data.headers['x-id'][0]"),
            ("data.lines", false, "data.lines"),
            ("data.note", true, "data.note"),
            ("data.sizes", false, "data.sizes"),
            ("int", false, "int"),
            ("stage.intake.active", true, "stage[?'intake'].active"),
        ]
    );
}

#[test]
fn nodes_know_their_text() {
    let texts = |text| compiled(text).nodes().map(|node| node.text().to_owned()).collect::<Vec<_>>();
    assert_eq!(texts("(1 - -2) * --(3)"), ["1", "-2", "1 - -2", "3", "(1 - -2) * --(3)"]);
    assert_eq!(texts("!has((input).a)"), ["input", "has((input).a)", "!has((input).a)"]);
    assert_eq!(texts("[duration('P1D'), 'ё'] // why"), ["'P1D'", "duration('P1D')", "'ё'", "[duration('P1D'), 'ё']"]);
    assert_eq!(
        texts("{1: 2}.map(k, true, k)[0]"),
        ["1", "2", "{1: 2}", "true", "k", "{1: 2}.map(k, true, k)", "0", "{1: 2}.map(k, true, k)[0]"]
    );
    assert_eq!(texts("cel.bind(v, 1, v)"), ["1", "v", "cel.bind(v, 1, v)"]);
}
