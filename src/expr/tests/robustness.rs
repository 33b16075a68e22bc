//! No text may panic, overflow the stack or run away.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;

/// Uses everything that a caller can get, so that each range is also checked against the text.
fn exercise(text: &str) {
    thread_local! {
        static WORLD: (Env, Json, Calendars) = (env(), order(), calendars());
    }
    WORLD.with(|(env, data, calendars)| match compile(text, env) {
        Err(fault) => {
            assert!(text.get(fault.range).is_some(), "{text}");
            fault.fix.map(|fix| fix.apply(text));
        }
        Ok(expr) => {
            for (node, child) in expr.nodes().flat_map(|node| node.children().map(move |child| (node, child))) {
                assert!(node.range().start <= child.range().start && child.range().end <= node.range().end, "{text}");
            }
            if let Err(error) = expr.eval(&[data], calendars) {
                assert!(text.get(error.range()).is_some(), "{text}");
            }
        }
    });
}

#[test]
fn long_and_deep_texts_end() {
    for unit in [
        "(", "[", "{", "!", "-", "!(", "1+", "a.", "a?a:", "a?a:,", "a?", ".f()", "[0]", "f(", "true&&", "ж", "'", "{{",
    ] {
        exercise(&format!("{}1", unit.repeat(3990 / unit.chars().count())));
        exercise(&format!("input{}", unit.repeat(3990 / unit.chars().count())));
    }
    let deepest = "input||input||input||input&&input&&input&&input<input+input*(";
    exercise(&format!("{}input{}", deepest.repeat(31), ")".repeat(31)));
}

#[test]
fn doubling_is_cut_short() {
    let doubled =
        |value: &str| format!("cel.bind(v, 'abc', {}v{})", format!("cel.bind(v, {value}, ").repeat(24), ")".repeat(24));
    assert_eq!(run(&doubled("[v, v, v]")).unwrap_err().message, "the value is too large");
    assert_eq!(run(&doubled("optional.of(v + v + v).value()")).unwrap_err().message, "the value is too large");
    assert_eq!(fault(&doubled("{v: v}")).kind, FaultKind::TooComplex);
}

fn soup() -> impl Strategy<Value = String> {
    let pieces = "data . .? note stage a-b ( ) [ ] { } {{ }} , : ? ! - + = == && not in if has map 1 1e999 0x ' \" ` \\ $ ж « \n \r \
                  // duration( 'P1D' 'P' cel.bind( existsOne";
    let pieces: Vec<_> = pieces.split(' ').chain([" "]).collect();
    prop::collection::vec(select(pieces), 1..10).prop_map(|pieces| pieces.concat())
}

/// Calls of every function on `dyn` operands, which pass the checker and so reach evaluation.
fn calls() -> impl Strategy<Value = String> {
    let leaves = "0 -1 2 9223372036854775807 -9223372036854775808 18446744073709551615u 0.5 1e999 0.0/0.0 '' 'ёж' '%.3e%s' \
                  '[a-' 'week' '99999999999:9' b'\\xff' true null int data data.sizes data.labels data.stock data.placed \
                  timestamp(253402300799) duration('-87660000h') data.?note [] [[1],['a']]";
    let leaf = select(leaves.split(' ').collect::<Vec<_>>()).prop_map(str::to_owned);
    leaf.prop_recursive(2, 8, 3, |inner| {
        (select(Function::ALL), any::<prop::sample::Index>(), prop::collection::vec(inner, 4)).prop_map(
            |(function, overload, args)| {
                let count = overload.get(function.overloads()).0.len();
                let args: Vec<_> = args[..count].iter().map(|arg| format!("dyn({arg})")).collect();
                match (function, &args[..]) {
                    _ if function.style() != Style::Operator => function.usage(&args),
                    (Function::Index, [holder, key]) => format!("{holder}[{key}]"),
                    (Function::OptionalIndex, [holder, key]) => format!("{holder}[?{key}]"),
                    (_, [operand]) => format!("{}{operand}", function.name()),
                    (_, [test, then, otherwise]) => format!("{test} ? {then} : {otherwise}"),
                    _ => args.join(&format!(" {} ", function.name())),
                }
            },
        )
    })
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_is_handled(text in soup()) {
        exercise(&text);
    }

    #[test]
    fn any_call_is_handled(text in calls()) {
        exercise(&text);
    }
}
