//! A description for the terminal, and as a file of variables.

use super::conceal::HIDDEN;
use super::{Description, Variable};
use crate::report::printable;

pub fn summary(description: &Description) -> String {
    let Description { package, version, display_name, license, authors, homepage, knowledge, .. } = description;
    let from = |other: &String| (!description.is_own(other)).then(|| format!("from {other}"));
    let head = [Some(package.clone()), version.clone(), display_name.as_ref().map(|name| format!("({name})"))];
    let mut out = printable(&head.into_iter().flatten().collect::<Vec<_>>().join(" ")) + "\n";
    let about =
        [named("licence", license.as_slice()), named("authors", authors), named("homepage", homepage.as_slice())];
    out.extend(about.into_iter().flatten().map(|line| printable(&line) + "\n"));

    let mut part = |title: &str, lines: Vec<String>| {
        out.extend((!lines.is_empty()).then(|| format!("\n{title}\n")));
        out.extend(lines.iter().map(|line| format!("  {}\n", printable(line))));
    };
    let kinds = description.contents.chunk_by(|a, b| a.kind == b.kind);
    part("Objects", kinds.map(|kind| item(kind[0].kind, kind.iter().map(|entry| Some(entry.identity())))).collect());
    let engines = description.engines.iter().map(|(name, range)| item(name, [Some(range.clone())]));
    let requires = description.requires.iter().map(|it| {
        let range = it.version.clone().unwrap_or_else(|| "any version".to_owned());
        item(&format!("package {}", it.package), [Some(range), named("found", it.resolved.as_slice())])
    });
    part("Requires", engines.chain(requires).collect());
    let variables = description.variables.iter().flat_map(|it| {
        let facts =
            [it.kind.clone(), Some(it.need().to_owned()), named("default", it.default.as_slice()), from(&it.package)];
        let users = named("used by", &Vec::from_iter(it.used_by.iter().cloned()));
        let more = it.description.as_deref().map(one_line).into_iter().chain(users);
        [item(&it.name, facts)].into_iter().chain(more.map(|line| format!("  {line}")))
    });
    part("Variables", variables.collect());
    let settings = description.settings.iter().map(|it| {
        let default = it.has_default.then(|| format!("default {}", it.default));
        let choice = it.r#enum.is_array().then(|| format!("one of {}", it.r#enum));
        let (required, refers) = (it.required.then(|| "required".to_owned()), named("names a", it.r#ref.as_slice()));
        item(&it.name, [it.r#type.clone(), refers, required, default, choice, from(&it.package)])
    });
    part("Settings", settings.collect());
    let agents = description.agents.iter().map(|it| {
        let place = Some(if it.placement == "none" { "runs on no node" } else { "runs on a node" }.to_owned());
        let (labels, secrets) = (named("labels", &it.node_labels), named("secrets", &it.node_secrets));
        let image = named("image", it.image.as_slice());
        item(
            &it.agent,
            [it.executor.clone(), place, image, labels, secrets, named("roles", &it.roles), from(&it.package)],
        )
    });
    part("Agents", agents.collect());
    let terms = [("kinds used", &knowledge.used.kinds), ("relations used", &knowledge.used.relations)];
    let terms = terms.map(|(title, terms)| named(title, &Vec::from_iter(terms.iter().cloned())));
    part(
        "Knowledge",
        named("ontologies", &knowledge.declared).into_iter().chain(terms.into_iter().flatten()).collect(),
    );
    part("The packages that it requires are left out", description.problem.iter().cloned().collect());
    out
}

/// A line for each variable, under its description. One that several packages share comes once.
pub fn env_example(description: &Description) -> String {
    let comment = |text: &str| format!("# {}\n", printable(&one_line(text)));
    let mut blocks = Vec::from_iter(
        description.problem.iter().map(|why| comment(&format!("Required packages are left out: {why}"))),
    );
    for (index, variable) in description.variables.iter().enumerate() {
        let Variable { name, package, kind, default, example, description: about, .. } = variable;
        if description.variables[..index].iter().any(|earlier| earlier.name == *name) {
            continue;
        }
        let facts =
            item(package, [kind.clone(), Some(variable.need().to_owned()), named("for example", example.as_slice())]);
        let value = default.as_deref().unwrap_or_default();
        // An empty value would outrank the default, so one that cannot be shown leaves the line switched off.
        let is_plain = !value.contains(HIDDEN)
            && !value.contains(char::is_control)
            && value.trim().trim_matches(['"', '\'']) == value;
        let line = if is_plain { format!("{}={value}\n", printable(name)) } else { comment(&format!("{name}=")) };
        blocks.push(about.iter().chain([&facts]).map(|text| comment(text)).collect::<String>() + &line);
    }
    blocks.join("\n")
}

impl Variable {
    fn need(&self) -> &'static str {
        match (self.declared, self.required) {
            (false, _) => "not declared",
            (true, true) => "required",
            (true, false) => "optional",
        }
    }
}

fn item(name: &str, facts: impl IntoIterator<Item = Option<String>>) -> String {
    format!("{name}: {}", facts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

fn named(name: &str, values: &[String]) -> Option<String> {
    (!values.is_empty()).then(|| format!("{name} {}", values.join(", ")))
}

pub(super) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
