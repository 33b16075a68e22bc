//! The section of a README. It speaks of the package's own files only, so it is the same wherever it is made.

use super::Description;
use super::text::one_line;
use crate::report::printable;

pub(super) const OPEN: &str = "<!-- package-sdk:docs -->";
pub(super) const CLOSE: &str = "<!-- /package-sdk:docs -->";
pub(super) const NOTICE: &str = "<!-- `package-sdk docs --write` makes this section from the files of the package. -->";

pub(super) struct Table {
    pub title: &'static str,
    pub head: &'static [&'static str],
    /// The cells, as Markdown.
    pub rows: Vec<Vec<String>>,
}

/// With its two marks, and a final line end.
pub fn section(description: &Description) -> String {
    let mut out = format!("{OPEN}\n{NOTICE}\n");
    for Table { title, head, rows } in tables(description).iter().filter(|table| !table.rows.is_empty()) {
        out += &format!("\n## {title}\n\n| {} |\n|{}\n", head.join(" | "), "---|".repeat(head.len()));
        out.extend(rows.iter().map(|cells| format!("| {} |\n", cells.join(" | "))));
    }
    format!("{out}\n{CLOSE}\n")
}

pub(super) fn tables(description: &Description) -> [Table; 6] {
    let Description { package, display_name, version, license, .. } = description;
    let words = |value: &Option<String>| value.as_deref().map(text).unwrap_or_default();
    let codes = |values: &[String]| values.iter().map(|value| code(value)).collect::<Vec<_>>().join(", ");
    let yes = |holds: bool| if holds { "yes" } else { "no" }.to_owned();
    let objects = description.contents.iter().map(|it| vec![it.kind.to_owned(), code(&it.identity()), words(&it.name)]);
    let variables = description.variables.iter().filter(|it| description.is_own(&it.package)).map(|it| {
        vec![code(&it.name), words(&it.kind), yes(it.required), codes(it.default.as_slice()), words(&it.description)]
    });
    let settings = description.settings.iter().filter(|it| description.is_own(&it.package)).map(|it| {
        let default = if it.has_default { code(&it.default.to_string()) } else { String::new() };
        vec![code(&it.name), words(&it.r#type), yes(it.required), default]
    });
    let need = |what: &str, name: &str, range: &[String]| vec![what.to_owned(), code(name), codes(range)];
    let needs = (description.engines.iter().map(|(name, range)| need("platform", name, std::slice::from_ref(range))))
        .chain(description.requires.iter().map(|it| need("package", &it.package, it.version.as_slice())))
        .chain(description.knowledge.declared.iter().map(|name| need("ontology", name, &[])));
    let agents = description.agents.iter().filter(|it| description.is_own(&it.package)).map(|it| {
        let lists = [it.image.as_slice(), &it.node_labels, &it.node_secrets, &it.roles].map(codes);
        [code(&it.agent), words(&it.executor), yes(it.placement == "node")].into_iter().chain(lists).collect()
    });
    let table = |title, head: &'static [&'static str], rows| Table { title, head, rows };
    let about = vec![code(package), words(display_name), words(version), words(license)];
    [
        table("Package", &["Key", "Name", "Version", "Licence"], vec![about]),
        table("Objects", &["Kind", "Key", "Name"], objects.collect()),
        table("Variables", &["Variable", "Kind", "Required", "Default", "Description"], variables.collect()),
        table("Settings", &["Setting", "Type", "Required", "Default"], settings.collect()),
        table("Requirements", &["Needs", "Name", "Versions"], needs.collect()),
        table(
            "Agents",
            &["Agent", "Executor", "On a node", "Image", "Node labels", "Node secrets", "Roles"],
            agents.collect(),
        ),
    ]
}

/// An author's words on one line, with nothing that Markdown or HTML would act on.
pub fn text(words: &str) -> String {
    let mut out = String::new();
    for character in printable(&one_line(words)).chars() {
        out.extend("\\`*_[]|~#$".contains(character).then_some('\\'));
        out.push(character);
    }
    html_escape::encode_text(&out).into_owned()
}

/// A name or a value. One that could end a code span, a cell or the section is set as words.
fn code(value: &str) -> String {
    match value {
        "" => "`\"\"`".to_owned(),
        _ if value.contains(['`', '|', '\\']) || value.contains(char::is_control) || value.contains("<!--") => {
            text(value)
        }
        _ => format!("`{value}`"),
    }
}
