//! A value on its way into a document.

use super::edit::{needs_escape, stays_plain};
use super::scalar::Style;
use super::{parse, quoted};
use crate::finding::Finding;
use crate::json::{self, Json};
use crate::source::File;

#[derive(Clone, Debug)]
pub struct Fragment {
    pub value: Json,
    /// As its author wrote it, comments included, with `\n` and without a margin.
    pub(super) text: String,
    pub(super) form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Form {
    /// A scalar or a bracketed collection: it may follow a key on its line.
    Inline,
    Mapping,
    List,
}

/// How far a file indents a mapping, and the dash of a list, under a key.
#[derive(Clone, Copy)]
pub(super) struct Indents {
    pub mapping: usize,
    pub list: usize,
}

impl Fragment {
    pub fn parse(text: &str) -> Result<Self, Box<Finding>> {
        let file = File::new("", text.replace("\r\n", "\n").trim_end_matches('\n').to_owned() + "\n");
        let (document, findings) = parse(&file);
        if let Some(fault) = findings.into_iter().next() {
            return Err(fault.into());
        }
        let root = document.root();
        if root.span().range.is_empty() {
            return Ok(Self::of(Json::Null));
        }
        let lines = file.text().lines().filter(|line| !matches!(line.trim_end(), "---" | "..."));
        let margin = lines.clone().filter(|line| !line.trim().is_empty()).map(indent_of).min().unwrap_or(0);
        let text = lines.map(|line| &line[margin.min(indent_of(line))..]).collect::<Vec<_>>().join("\n");
        let form = match () {
            _ if !root.is_block() => Form::Inline,
            _ if root.is_map() => Form::Mapping,
            _ => Form::List,
        };
        Ok(Self { value: root.to_json(), text: text.trim_matches('\n').to_owned(), form })
    }

    /// On one line.
    pub fn of(value: Json) -> Self {
        Self { text: flow(&value, Style::Plain, scalar), value, form: Form::Inline }
    }

    /// A mapping with a line for each key.
    pub fn of_lines(value: Json) -> Self {
        let Some(members) = value.as_object().filter(|members| !members.is_empty()) else { return Self::of(value) };
        let line = |(key, value): (&String, &Json)| {
            format!("{}: {}", scalar(key, Style::Plain), flow(value, Style::Plain, scalar))
        };
        Self { text: members.iter().map(line).collect::<Vec<_>>().join("\n"), value, form: Form::Mapping }
    }

    /// As it is written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The mapping that has only this, under `key`.
    pub(super) fn under(&self, key: &str, indents: Indents) -> Self {
        let text = format!("{}:{}", scalar(key, Style::Plain), self.after_key(0, indents));
        Self { value: Json::from_iter([(key, self.value.clone())]), text, form: Form::Mapping }
    }

    /// The list that has only this.
    pub(super) fn listed(&self) -> Self {
        Self { value: Json::from([self.value.clone()]), text: self.after_dash(0, 2), form: Form::List }
    }

    /// All that follows the colon of a key in this column.
    pub(super) fn after_key(&self, column: usize, indents: Indents) -> String {
        let column = column + if self.form == Form::List { indents.list } else { indents.mapping };
        match self.form {
            // The lines of a block scalar bring their own indentation.
            Form::Inline if self.text.starts_with(['|', '>']) => format!(" {}", self.at(column - indents.mapping)),
            Form::Inline => format!(" {}", self.at(column)),
            _ => format!("\n{}{}", " ".repeat(column), self.at(column)),
        }
    }

    /// An item whose dash is in this column, and whose text starts `width` further. Its heading stays above it.
    pub(super) fn after_dash(&self, column: usize, width: usize) -> String {
        let heading: usize =
            self.text.split_inclusive('\n').take_while(|line| line.starts_with('#')).map(str::len).sum();
        let (heading, body) = self.text.split_at(heading);
        let item = format!("{heading}{:width$}{}", "-", indented(body.trim_start_matches('\n'), width));
        indented(&item, column)
    }

    /// The text for a start in this column.
    pub(super) fn at(&self, column: usize) -> String {
        indented(&self.text, column)
    }

    /// The text for a place inside brackets.
    pub(super) fn in_flow(&self) -> String {
        let is_whole = self.text.starts_with(['{', '[', '"', '\'']) && !self.text.contains(['\n', '#']);
        if is_whole && self.form == Form::Inline {
            self.text.clone()
        } else {
            flow(&self.value, Style::FlowPlain, scalar)
        }
    }

    /// A plain string takes the quotes of the one that it replaces.
    pub(super) fn in_quotes(&self, style: Style) -> Self {
        let text = match (self.value.as_str(), style) {
            (Some(text), Style::SingleQuoted) if !text.contains(needs_escape) => format!("'{}'", style.spell(text)),
            (Some(text), Style::DoubleQuoted) => quoted(text),
            _ => return self.clone(),
        };
        if self.text.starts_with(['|', '>']) { self.clone() } else { Self { text, ..self.clone() } }
    }
}

pub(super) fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// Moves every line but the first to the right. An empty one stays empty.
fn indented(text: &str, by: usize) -> String {
    let line = |(index, line): (usize, &str)| match index == 0 || line.is_empty() {
        true => line.to_owned(),
        false => " ".repeat(by) + line,
    };
    text.split('\n').enumerate().map(line).collect::<Vec<_>>().join("\n")
}

pub(super) fn scalar(text: &str, style: Style) -> String {
    // Other readers of YAML take such a text for a number or a date.
    let is_numeric = text.parse::<f64>().is_ok() || text.parse::<chrono::NaiveDate>().is_ok();
    if stays_plain(text, style) && !is_numeric { text.to_owned() } else { quoted(text) }
}

/// The value on one line, for a place where a plain scalar has `style`. `scalar` writes each text.
pub fn flow(value: &Json, style: Style, scalar: fn(&str, Style) -> String) -> String {
    let inner = |value| flow(value, Style::FlowPlain, scalar);
    match value {
        Json::String(text) => scalar(text, style),
        Json::Array(items) => format!("[{}]", items.iter().map(inner).collect::<Vec<_>>().join(", ")),
        Json::Object(members) => {
            let entries =
                members.iter().map(|(key, value)| format!("{}: {}", scalar(key, Style::FlowPlain), inner(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
        // The platform reads an exponent only after a dot.
        Json::Number(number) if number.is_f64() => match json::double_text(number.as_f64().unwrap_or_default()) {
            text if text.contains('.') => text,
            text => text.replace('e', ".0e"),
        },
        _ => value.to_string(),
    }
}
