//! The explanations of the codes, for a terminal and as the page `docs/codes.md`.

use anstyle::Style;

use super::text::{BAD, GOOD, WARY};
use crate::finding::explanation::{Part, Role};
use crate::finding::{Code, Severity};

const BOLD: Style = Style::new().bold();

const INTRODUCTION: &str = "\
# Finding codes

<!-- Generated from src/finding/codes. To refresh: UPDATE_GENERATED=1 cargo test --test it generated -->

Every finding has a code, and `package-sdk explain CODE` prints its section of this page. An error fails `check`;
a warning does so only with `--deny-warnings`.

The examples are changes to a [small package](../tests/fixtures/claims) that handles expense claims.
";

fn label(role: Role) -> (&'static str, Style) {
    match role {
        Role::Given => ("Given", BOLD),
        Role::Published => ("Published", BOLD),
        Role::Wrong => ("Wrong", BAD),
        Role::Right => ("Right", GOOD),
    }
}

fn style_of(code: Code) -> Style {
    if code.severity() == Severity::Error { BAD } else { WARY }
}

/// One code in full, for a terminal.
pub fn explanation(code: Code) -> String {
    let (explanation, style) = (code.explanation(), style_of(code));
    let heading =
        format!("{style}{}[{}]{style:#}: {BOLD}{}{BOLD:#}\n", code.severity().name(), code.name(), explanation.summary);
    let parts = explanation.parts.iter().map(|part| match part {
        Part::Prose(prose) => format!("\n{prose}\n"),
        Part::Example(example) => {
            let (label, style) = label(example.role);
            let lines: String = example.text.lines().map(|line| format!("    {line}\n")).collect();
            format!("\n{style}{label}{style:#}, {}:\n\n{lines}", example.whereabouts())
        }
    });
    heading + &parts.collect::<String>()
}

/// Every code with its summary, for a terminal.
pub fn index() -> String {
    let width = Code::ALL.iter().map(|code| code.name().len()).max().unwrap_or_default();
    let line = |&code: &Code| {
        let (style, summary) = (style_of(code), code.explanation().summary);
        format!("  {:width$}  {style}{:7}{style:#}  {summary}\n", code.name(), code.severity().name())
    };
    let group = |(title, codes): &(&str, &[Code])| {
        format!("{BOLD}{title}{BOLD:#}\n{}\n", codes.iter().map(line).collect::<String>())
    };
    Code::GROUPS.iter().map(group).collect::<String>() + "`package-sdk explain CODE` shows an example and its fix.\n"
}

/// One code in full, as Markdown without a heading.
pub fn markdown(code: Code) -> String {
    let explanation = code.explanation();
    let parts = explanation.parts.iter().map(|part| match part {
        Part::Prose(prose) => format!("\n{prose}\n"),
        Part::Example(example) => {
            let (label, place) = (label(example.role).0, example.whereabouts());
            format!("\n**{label}**, {place}:\n\n```{}\n{}```\n", example.language, example.text)
        }
    });
    format!("{}\n{}", explanation.summary, parts.collect::<String>())
}

/// `docs/codes.md`. A code's heading is its bare name, which makes that its anchor too.
pub fn page() -> String {
    let row = |code: &Code| {
        let summary = code.explanation().summary.replace('|', "\\|");
        format!("| [`{0}`](#{0}) | {1} | {summary} |\n", code.name(), code.severity().name())
    };
    let section = |&code: &Code| format!("\n### {}\n\n{}", code.name(), markdown(code));
    let group = |(title, codes): &(&str, &[Code])| {
        let (rows, sections): (String, String) = codes.iter().map(|code| (row(code), section(code))).collect();
        format!("\n## {title}\n\n| Code | Severity | Meaning |\n|---|---|---|\n{rows}{sections}")
    };
    INTRODUCTION.to_owned() + &Code::GROUPS.iter().map(group).collect::<String>()
}
