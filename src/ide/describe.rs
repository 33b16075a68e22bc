//! Definitions in words. What an author wrote stays text in Markdown.

use crate::index::{Definition, schema};
use crate::markdown::{fenced, plain};
use crate::model::process::StepKind;
use crate::shape::Sort;
use crate::suggest::listing;
use crate::yaml::Node;

pub fn code(text: &str) -> String {
    fenced("", text)
}

pub fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// What sort of thing it is, in a word or two; for a field or a column, its declared type.
pub fn detail(definition: &Definition) -> String {
    let noun = definition.sort.noun();
    let Some(body) = definition.body else { return noun.to_owned() };
    let found = match definition.sort {
        Sort::Object => body.get("kind").text().to_owned(),
        Sort::Step => {
            let kind = StepKind::FIELDS.iter().find(|kind| body.has(kind.key));
            kind.map(|kind| format!("{} step", kind.key)).unwrap_or_default()
        }
        Sort::Field | Sort::Input | Sort::Output => declared_type(body),
        Sort::Status => body.get("category").as_str().map(|it| format!("{it} status")).unwrap_or_default(),
        Sort::Variable => body.get("kind").as_str().map(|it| format!("{it} variable")).unwrap_or_default(),
        _ => String::new(),
    };
    if found.is_empty() { noun.to_owned() } else { found }
}

fn declared_type(schema: Node) -> String {
    let schema = schema::resolved(schema);
    let names = schema.get("type").items().chain([schema.get("type")]).filter(|name| name.scalar().is_some());
    let names = names.map(Node::text).collect::<Vec<_>>().join(" or ");
    match (schema.get("format").as_str(), schema.at("/items/type").as_str()) {
        (Some(format), _) => format!("{names} ({format})"),
        (_, Some(item)) => format!("{names} of {item}"),
        _ => names,
    }
}

/// All that its author says about it, as Markdown.
pub fn documentation(definition: &Definition) -> String {
    let Some(body) = definition.body else { return String::new() };
    let body = if definition.sort == Sort::Object { body.get("spec") } else { body };
    let texts = ["displayName", "name", "title", "description"].map(|key| plain(body.get(key).text()));
    let values: Vec<_> = body.get("enum").items().map(Node::text).collect();
    let values = (!values.is_empty()).then(|| plain(&format!("One of {}.", listing(values).replace('`', "'"))));
    let condition = ["entry", "when", "expr"].into_iter().find_map(|key| Some((key, body.get(key).as_str()?)));
    paragraphs(texts.into_iter().chain(values).chain(condition.map(|(key, text)| code(&format!("{key}: {text}")))))
}

/// A heading of code, then the documentation.
pub fn card(definition: &Definition) -> String {
    let heading = match definition.sort {
        Sort::Field | Sort::Input | Sort::Output => format!("{}: {}", definition.name, detail(definition)),
        _ => format!("{} {}", detail(definition), definition.name),
    };
    paragraphs([code(&heading), documentation(definition)])
}
