use super::*;

#[test]
fn usual_mistakes_are_located_and_fixed() {
    for (text, at, fixed) in [
        ("data.amuont > 1.0", "amuont", "data.amount > 1.0"),
        ("duration('P1D') > data.graec", "graec", "duration('P1D') > data.grace"),
        ("amount", "amount", "data.amount"),
        ("dtaa.amount", "dtaa", "data.amount"),
        ("Pay invoice", "Pay invoice", "'Pay invoice'"),
        ("Оплатить счёт\n", "Оплатить счёт", "'Оплатить счёт'\n"),
        ("role:buyer", "role:buyer", "'role:buyer'"),
        ("data.note == Готово", "Готово", "data.note == 'Готово'"),
        ("data.extra.ключ", "ключ", "data.extra['ключ']"),
        ("data.?copies", "data.?copies", "data.?copies.orValue(0)"),
        ("'№' + data.?note", "+", "'№' + data.?note.orValue('')"),
        ("data.amount > 1000", ">", "data.amount > 1000.0"),
        ("data.amount * data.copies", "*", "data.amount * double(data.copies)"),
        ("data.amount in [1, 2]", "in", "data.amount in [1.0, 2.0]"),
        ("'#' + data.number", "+", "'#' + string(data.number)"),
        ("data.signed < instance.clock", "<", "timestamp(data.signed) < instance.clock"),
        ("data.placed + 'P2D'", "+", "data.placed + duration('P2D')"),
        ("now() > data.placed", "now", "instance.clock > data.placed"),
        ("data.number = 1", "=", "data.number == 1"),
        ("duration('P1W') = data.grace", "=", "duration('P1W') == data.grace"),
        ("data.number !== 1", "!==", "data.number != 1"),
        ("true and data.urgent", "and", "true && data.urgent"),
        ("not data.urgent", "not ", "!data.urgent"),
        ("data.urgent == True", "True", "data.urgent == true"),
        ("stage.final-check.active", ".final-check", "stage['final-check'].active"),
        ("has(milestone.half-paid)", ".half-paid", "has(milestone.`half-paid`)"),
        ("{{ data.note }}", "{{ data.note }}", "data.note"),
        ("Order {{data.number}}", "Order {{data.number}}", "'Order ' + string(data.number)"),
        ("$.data.note", "$.", "data.note"),
        ("data.buyer['name']", "[", "data.buyer.name"),
        ("data.labels.length", "length", "data.labels.size()"),
        ("data.sizes.existsOne(s, s > 1)", "existsOne", "data.sizes.exists_one(s, s > 1)"),
        ("cal.isWorkDay(data.placed, 'a')", "cal.isWorkDay", "cal.isWorkday(data.placed, 'a')"),
        ("size('a',)", ",", "size('a')"),
    ] {
        let fault = fault(text);
        assert_eq!(&text[fault.range.clone()], at, "{text}");
        assert_eq!(fault.fix.expect(text).apply(text), fixed);
        compiled(fixed);
    }
}

#[test]
fn messages_name_the_cause() {
    for (text, message, hint) in [
        ("data.amuont", "`data` has no field `amuont`", Some("did you mean `amount`?")),
        ("data.buyer.age", "`data.buyer` has no field `age`", Some("its fields are `name`")),
        ("math.abs(1)", "there is no function `math.abs`", Some("write `x < 0 ? -x : x`")),
        ("'a'.charAt()", "cannot call `string.charAt()`", Some("it takes `string.charAt(int)`")),
        ("true ? 1 : 'a'", "the branches of this conditional differ in type: `int` and `string`", None),
        ("size([1)", "expected an operator or `]`, found `)`", None),
        ("size(1 + 2", "this `(` is never closed", None),
        ("1 +\n", "expected a value after `+`", None),
        ("has(data.)", "expected a field name after `.`, found `)`", None),
    ] {
        let fault = fault(text);
        assert_eq!((&*fault.message, fault.hint.as_deref()), (message, hint));
    }
}

#[test]
fn an_unknown_field_names_its_record() {
    let unknown = fault("data.lines[data.number].price").unknown_field.unwrap();
    let record_pointer = Some("/properties/lines/items".to_owned());
    assert_eq!(*unknown, UnknownField { name: "price".to_owned(), slot: Some(DATA), record_pointer });
    assert_eq!(fault("data.lines.map(l, l.price)").unknown_field.unwrap().slot, None);
}
