//! Compares a section with the package by its facts, since another tool or a person may have worded it.
//!
//! The facts are names and values. Each that the package has must be there, and the rows and list items must state
//! none that it lacks. Sentences are free. Only a table that is still as we write it is compared cell by cell.

use std::collections::BTreeSet;

use serde_json::json;

use super::conceal::{HIDDEN, credentials};
use super::markdown::{self, NOTICE, Table, tables};
use super::text::one_line;
use super::{Description, Entry, Variable};
use crate::json::Json;
use crate::model::Kind;
use crate::model::manifest::VariableKind;

pub fn facts(section: &str, description: &Description) -> Vec<String> {
    let written: Vec<_> = section.lines().map(str::trim).collect();
    if written.contains(&NOTICE) {
        let tables = tables(description);
        let differences: Vec<_> = tables.iter().filter_map(|table| cell_by_cell(&written, table)).flatten().collect();
        if !differences.is_empty() || written.iter().copied().eq(markdown::section(description).lines()) {
            return differences;
        }
    }
    let is_head = |index: usize| written.get(index + 1).is_some_and(|next| is_rule(next));
    let lines = written
        .iter()
        .enumerate()
        .filter(|(index, line)| !is_head(*index) && !is_rule(line) && !line.starts_with("<!--"));
    let section = Section { lines: lines.map(|(_, line)| Line::new(line)).collect(), description };
    let mut found = [section.objects(), section.variables(), section.needs(), section.strangers()].concat();
    let mut seen = BTreeSet::new();
    found.retain(|fact| seen.insert(fact.clone()));
    found
}

/// `None` if the section has no table with this head.
fn cell_by_cell(lines: &[&str], table: &Table) -> Option<Vec<String>> {
    let start = lines.iter().position(|line| cells(line) == table.head)?;
    let rows = lines[start + 1..].iter().take_while(|line| line.starts_with('|')).filter(|line| !is_rule(line));
    let written: BTreeSet<_> = rows.map(|line| cells(line).join(" | ")).collect();
    let fresh: BTreeSet<_> =
        table.rows.iter().map(|row| cells(&format!("| {} |", row.join(" | "))).join(" | ")).collect();
    let row = |what: &str, row: &String| {
        format!("{what} under {}: {}", table.title, credentials(row).trim_end_matches([' ', '|']))
    };
    let stale = written.difference(&fresh).map(|it| row("stale", it));
    Some(stale.chain(fresh.difference(&written).map(|it| row("missing", it))).collect())
}

/// The line under a table's head.
fn is_rule(line: &str) -> bool {
    line.contains('|') && line.contains('-') && line.chars().all(|it| "|-: ".contains(it))
}

/// A row of a table, or an item of a list.
fn is_listed(line: &str) -> bool {
    ["|", "- ", "* ", "+ "].iter().any(|start| line.starts_with(start))
}

fn cells(line: &str) -> Vec<String> {
    let inner = line.strip_prefix('|').unwrap_or(line);
    let inner = inner.strip_suffix('|').unwrap_or(inner).replace("\\|", "\0");
    inner.split('|').map(|cell| one_line(cell).replace('\0', "\\|")).collect()
}

/// Names, numbers and versions, without the punctuation around them.
fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    let parts = text.split(|it: char| !(it.is_alphanumeric() || "_-.".contains(it)));
    parts.map(|word| word.trim_matches(['.', '_', '-'])).filter(|word| !word.is_empty())
}

/// All the words of the keys and values in a JSON value.
fn vocabulary(value: &Json) -> BTreeSet<String> {
    match value {
        Json::Array(items) => items.iter().flat_map(vocabulary).collect(),
        Json::Object(members) => {
            members.iter().flat_map(|(key, value)| [vocabulary(&json!(key)), vocabulary(value)]).flatten().collect()
        }
        Json::String(text) => words(text).map(str::to_owned).collect(),
        other => words(&other.to_string()).map(str::to_owned).collect(),
    }
}

fn is_version(word: &str) -> bool {
    word.split('.').count() == 3 && word.split('.').all(|part| part.parse::<u32>().is_ok())
}

struct Line {
    /// Without escapes and entities.
    text: String,
    is_listed: bool,
}

impl Line {
    fn new(written: &str) -> Self {
        let mut characters = written.chars().peekable();
        let unescaped = std::iter::from_fn(|| {
            let next = characters.next()?;
            Some(characters.next_if(|after| next == '\\' && after.is_ascii_punctuation()).unwrap_or(next))
        });
        let text = html_escape::decode_html_entities(&unescaped.collect::<String>()).into_owned();
        Self { text: one_line(&text), is_listed: is_listed(written) }
    }

    fn has(&self, name: &str) -> bool {
        let (wanted, own): (Vec<_>, Vec<_>) = (words(name).collect(), words(&self.text).collect());
        wanted.is_empty() || own.windows(wanted.len()).any(|window| window == wanted)
    }

    fn opens_with(&self, word: &str) -> bool {
        words(&self.text).next() == Some(word)
    }

    /// The words that are meant as names or values: those in code spans, and those that look like nothing else.
    fn names(&self) -> Vec<&str> {
        let is_name = |word: &&str| is_version(word) || (word.contains('_') && *word == word.to_uppercase());
        let spans =
            self.text.split('`').skip(1).step_by(2).filter(|span| self.is_listed && !span.contains("package-sdk"));
        let first = words(&self.text)
            .take(1)
            .filter(|word| self.is_listed && word.contains('-') && *word == word.to_lowercase());
        spans.flat_map(words).chain(first).chain(words(&self.text).filter(is_name)).collect()
    }
}

struct Section<'a> {
    lines: Vec<Line>,
    description: &'a Description,
}

impl Section<'_> {
    /// The lines that are about something: those that open with its name, or else all that have it.
    fn about(&self, name: &str) -> Vec<&Line> {
        let opening: Vec<_> = self.lines.iter().filter(|line| line.opens_with(name)).collect();
        if opening.is_empty() { self.lines.iter().filter(|line| line.has(name)).collect() } else { opening }
    }

    /// Each kind may be given by its keys, or by their number.
    fn objects(&self) -> Vec<String> {
        let (mut found, contents) = (Vec::new(), &self.description.contents);
        for kind in Kind::ALL.iter().filter(|kind| !kind.folder().is_empty()).map(|kind| kind.name()) {
            let own: Vec<&Entry> = contents.iter().filter(|entry| entry.kind == kind).collect();
            let rows: Vec<_> = self.lines.iter().filter(|line| line.is_listed && line.opens_with(kind)).collect();
            let first_values: Vec<_> = rows.iter().filter_map(|row| words(&row.text).nth(1)).collect();
            let count = first_values.iter().find_map(|word| word.parse::<usize>().ok());
            found.extend(
                count
                    .filter(|count| *count != own.len())
                    .map(|count| format!("it counts {count} of the kind {kind}, not {}", own.len())),
            );

            let names_keys = rows.iter().any(|row| own.iter().any(|entry| row.has(&entry.key)));
            let lines = if names_keys { rows.clone() } else { self.lines.iter().collect() };
            let missing = own
                .iter()
                .filter(|entry| (count.is_none() || names_keys) && !lines.iter().any(|line| line.has(&entry.key)));
            found.extend(missing.map(|entry| format!("the {kind} `{}` is missing", entry.key)));

            let known = vocabulary(&json!(own));
            let keys = rows.iter().flat_map(|row| {
                let cells = cells(&row.text);
                let list = Line { text: cells.get(1).unwrap_or(&row.text).clone(), is_listed: true };
                let keys = list.names().into_iter().filter(|name| name.starts_with(char::is_lowercase));
                keys.map(str::to_owned).collect::<Vec<_>>()
            });
            found.extend(
                keys.filter(|key| !known.contains(key))
                    .map(|key| format!("the package has no {kind} `{}`", credentials(&key))),
            );
        }
        found
    }

    fn variables(&self) -> Vec<String> {
        let own = self.description.variables.iter().filter(|it| self.description.is_own(&it.package));
        own.filter_map(|variable| Some(format!("the variable `{}` {}", variable.name, self.variable(variable)?)))
            .collect()
    }

    fn variable(&self, variable: &Variable) -> Option<String> {
        let lines = self.about(&variable.name);
        if lines.is_empty() {
            return Some("is missing".to_owned());
        }
        let default = variable.default.as_deref().unwrap_or_default();
        if default.contains(HIDDEN) {
            return None;
        }
        if !lines.iter().any(|line| line.has(default)) {
            return Some(format!("has the default `{default}`"));
        }
        let line = lines.iter().find(|line| line.is_listed && line.opens_with(&variable.name))?;
        let prose = one_line(variable.description.as_deref().unwrap_or_default());
        let line = Line { text: line.text.replace(&prose, ""), is_listed: true };
        let stated: Vec<_> = line
            .text
            .split(['|', ',', ';', ':', '(', ')'])
            .map(|it| it.trim_matches([' ', '`', '*', '.']).to_lowercase())
            .collect();
        let says = |words: &[&str]| stated.iter().any(|part| words.contains(&part.as_str()));
        let kind = variable.kind.as_deref().unwrap_or_default();
        let (required, optional) = (says(&["yes", "required", "да"]), says(&["no", "optional", "нет"]));
        let known = vocabulary(&json!(variable));
        let numbers = stated.iter().map(String::as_str).filter(|part| part.parse::<i64>().is_ok()).flat_map(words);
        if says(VariableKind::NAMES) && !says(&[kind]) {
            Some(format!("is of the kind `{kind}`"))
        } else if required != optional && required != variable.required {
            Some(if variable.required { "is required" } else { "is not required" }.to_owned())
        } else {
            let stranger = line.names().into_iter().chain(numbers).find(|name| !known.contains(*name))?;
            Some(format!("has no value `{}`", credentials(stranger)))
        }
    }

    /// What must be there before the package is installed: other packages, the platform, and nodes for its agents.
    fn needs(&self) -> Vec<String> {
        let Description { requires, engines, agents, .. } = self.description;
        let solid = |text: &str| text.replace(' ', "");
        let ranges = requires
            .iter()
            .map(|it| (&it.package, it.version.as_ref()))
            .chain(engines.iter().map(|(name, range)| (name, Some(range))));
        let mut found = Vec::new();
        for (name, range) in ranges {
            let (lines, range) = (self.lines.iter().filter(|line| line.has(name)), range.map_or("", |it| it));
            let states = |line: &Line| {
                let (text, range) = (solid(&line.text), solid(range));
                let goes_on = |rest: &str| {
                    rest.strip_prefix(['.', ','])
                        .unwrap_or(rest)
                        .starts_with(|it: char| it.is_ascii_digit() || "<>".contains(it))
                };
                range.is_empty()
                    || text.match_indices(&range).any(|(at, _)| {
                        !goes_on(&text[at + range.len()..]) && !text[..at].ends_with(['^', '~', '=', '>', '<'])
                    })
            };
            found.extend(
                (!lines.clone().any(states))
                    .then(|| format!("the requirement `{}` is missing", format!("{name} {range}").trim_end())),
            );
        }
        for agent in agents.iter().filter(|agent| self.description.is_own(&agent.package)) {
            let needs = agent.node_labels.iter().chain(&agent.node_secrets);
            let missing = needs.filter(|need| !self.lines.iter().any(|line| line.has(need)));
            found.extend(missing.map(|need| format!("the agent `{}` needs `{need}` on its node", agent.agent)));
        }
        found
    }

    /// Names and versions that stand nowhere in the package.
    fn strangers(&self) -> Vec<String> {
        let description = self.description;
        let known = vocabulary(&json!([
            description,
            description.contents,
            description.prose,
            Kind::NAMES,
            ["package.yaml", "packages.yaml", "env", "true", "false", "package-sdk"]
        ]));
        let is_concealed = |line: &&Line| {
            description
                .variables
                .iter()
                .any(|it| line.opens_with(&it.name) && it.default.as_ref().is_some_and(|value| value.contains(HIDDEN)))
        };
        let names = self
            .lines
            .iter()
            .filter(|line| !is_concealed(line))
            .flat_map(Line::names)
            .filter(|name| !known.contains(*name));
        names.map(|name| format!("`{}` is not a name or a value of the package", credentials(name))).collect()
    }
}
