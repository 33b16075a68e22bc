//! Files and packages that are too large, or that multiply themselves.

use super::*;

/// A mapping of about `8 ^ (levels + 1)` nodes.
fn aliases(levels: usize) -> String {
    let level = |level| format!("a{0}: &a{0} [{1}]", level + 1, many(8, |_| format!("*a{level}")));
    format!("{{a0: &a0 [{}], {}}}", many(8, |_| 'x'), many(levels, level))
}

#[test]
fn a_file_past_a_limit_gets_one_finding() {
    let deep = "more than 100 levels of nesting";
    let cases = [
        (aliases(12), "more than 100000 nodes"),
        (format!("[&a {}, {}]", "x".repeat(100_000), many(50_000, |_| "*a")), "4000000 characters in scalars"),
        (format!("{{? {}: [{}]}}", "x".repeat(10_000), many(3_000, |_| 1)), "20000000 characters in the paths"),
        (format!("{{}} #{}", " ".repeat(4_000_000)), "more than 4000000 characters,"),
        ("[".repeat(100_000) + &"]".repeat(100_000), deep),
        ("{a: ".repeat(100_000) + &"}".repeat(100_000), deep),
        (format!("\n{}", "- ".repeat(100_000)), deep),
    ];
    for (spec, excess) in cases {
        let refusal = refusal(claims().write(ROLE, role("hostile", &spec)));
        assert!(refusal.starts_with(&format!("{ROLE} invalid_yaml")) && refusal.contains(excess), "{refusal}");
    }
}

#[test]
fn a_huge_file_is_not_read() {
    let scratch = claims();
    std::fs::File::create(scratch.path(ROLE)).unwrap().set_len((16 << 20) + 1).unwrap();
    assert_eq!(
        refusal(&scratch),
        format!("{ROLE} invalid_yaml: the platform refuses this file: it is larger than 16 MiB")
    );
}

#[test]
fn deep_json_is_refused() {
    let scratch = claims();
    scratch.write("claims/schemas/deep.json", "[".repeat(100_000) + &"]".repeat(100_000));
    scratch.edit(PROCESS, "  data:\n", "  data: {$ref: ../schemas/deep.json}\n  description: |\n");
    assert!(scratch.codes("check claims").contains(&"claims/schemas/deep.json invalid_yaml".to_owned()));
}

#[test]
fn many_small_files_cannot_add_up_without_bound() {
    let scratch = claims();
    let add = |files| {
        for index in 0..files {
            let text =
                role(&format!("r{index}"), "{name: A}") + "# package-sdk: allow(unknown_key)\nmore: " + &aliases(4);
            scratch.write(&format!("claims/roles/r{index}.yaml"), text);
        }
    };
    let too_large = "claims/package.yaml invalid_yaml";
    add(5);
    let codes = scratch.codes("check claims");
    assert!(codes[0] == too_large && codes.len() > 1, "{codes:?}");
    add(1000);
    assert!(refusal(&scratch).starts_with(too_large));
}

#[test]
fn a_variable_cannot_multiply_a_text_without_bound() {
    let scratch = claims();
    let declaration =
        format!("  variables: {{A: {{kind: string, description: A, default: {}}}}}\n", "x".repeat(100_000));
    scratch.edit("claims/package.yaml", "spec:\n", &format!("spec:\n{declaration}"));
    scratch.write(ROLE, role("hostile", &format!("{{name: A, description: '{}'}}", "${A}".repeat(100_000))));
    assert!(refusal(&scratch).starts_with("claims/package.yaml invalid_yaml"));
}

#[test]
fn tables_cannot_multiply_scenarios_without_bound() {
    let table = |uses| {
        let (rows, uses) = (many(200, |row| format!("{{a: {row}}}")), many(uses, |_| "<a>"));
        format!("process: claim\nname: A\nexamples: [{rows}]\nsteps: [{{expect: {{data: {{note: [{uses}]}}}}}}]")
    };
    let scratch = claims();
    scratch.write("claims/tests/0.scenario.yaml", table(5000));
    assert!(refusal(&scratch).starts_with("claims/tests/0.scenario.yaml invalid_test: this scenario is too large"));
    (0..3).for_each(|index| _ = scratch.write(&format!("claims/tests/{index}.scenario.yaml"), table(4000)));
    assert!(refusal(&scratch).starts_with("claims/package.yaml limit_exceeded"));
}
