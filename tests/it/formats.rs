//! The formats of `check`, and colour.

use serde_json::{Value, json};

use crate::support::{Scratch, fixture, package_sdk};

/// One finding whose file name and text hold all that a format might trip over.
fn awkward() -> Scratch {
    let scratch = Scratch::new();
    let role = "{apiVersion: taimen.ai/v1, kind: Role, key: ab, spec: {name: Роль, \"\\e[31m\\n::error::%\\x7f\": 1}}";
    scratch.manifest("p", "").write("p/роль, 1.yaml", role);
    scratch
}

#[test]
fn json_counts_columns_in_characters_and_keeps_the_text() {
    let finding = &awkward().run("check p --format json").json()["findings"][0];
    let place = ["file", "line", "column", "endLine", "endColumn"].map(|key| finding[key].clone());
    assert_eq!(json!(place), json!(["p/роль, 1.yaml", 1, 68, 1, 92]));
    assert_eq!(finding["message"], "`spec` has no key `\u{1b}[31m\n::error::%\u{7f}`");
}

#[test]
fn an_authors_text_cannot_start_a_line_or_a_colour() {
    let scratch = awkward();
    let first_line =
        |format| scratch.run(&format!("check p --format {format}")).stdout.lines().next().unwrap().to_owned();
    let message = r"`spec` has no key `\u{1b}[31m\n::error::%\u{7f}`";
    assert_eq!(first_line("text"), format!("error[schema_violation]: {message}"));
    assert_eq!(
        first_line("short"),
        format!("p/роль, 1.yaml:1:68: error[schema_violation]: {message}; known here: `description`")
    );
    assert_eq!(
        first_line("github"),
        format!(
            "::error title=schema_violation,file=p/роль%2C 1.yaml,line=1,endLine=1,col=68,endColumn=91::p/роль, 1.yaml:1:68: {}; known here: `description`",
            message.replace('%', "%25")
        )
    );
}

#[test]
fn sarif_fits_its_schema() {
    // The standard's pattern for a language has a bare `]`, which this validator wants escaped.
    let schema = std::fs::read_to_string(fixture("sarif/sarif-schema-2.1.0.json")).unwrap().replace("}]?$", r"}\\]?$");
    let schema: Value = serde_json::from_str(&schema).unwrap();
    let validator = jsonschema::options().should_validate_formats(true).build(&schema).unwrap();
    let mistakes = Scratch::with_example("typical-mistakes").run("check typical-mistakes --format sarif").json();
    let awkward = awkward().run("check p --format sarif").json();
    for log in [&mistakes, &awkward, &Scratch::new().run("check --format sarif").json()] {
        assert_eq!(validator.iter_errors(log).map(|error| error.to_string()).collect::<Vec<_>>(), [""; 0]);
    }
    let first = &mistakes["runs"][0]["results"][0];
    assert_eq!(first["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"]["text"], "travel-flow");
    let uri = &awkward["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
    assert_eq!(uri, "p/%D1%80%D0%BE%D0%BB%D1%8C%2C%201.yaml");
}

#[test]
fn colour_follows_the_usual_conventions() {
    let scratch = Scratch::with_example("typical-mistakes");
    let is_coloured = |flags: &[&str], environment: &[(&str, &str)]| {
        let mut command = package_sdk(&scratch.path("typical-mistakes"));
        command.env_remove("NO_COLOR").envs(environment.iter().copied()).arg("check").args(flags);
        command.output().unwrap().stdout.contains(&0x1b)
    };
    assert!(!is_coloured(&[], &[]));
    assert!(is_coloured(&[], &[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[], &[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
    assert!(is_coloured(&["--color", "always"], &[("NO_COLOR", "1")]));
    assert!(!is_coloured(&["--color", "always", "--json"], &[]));
}
