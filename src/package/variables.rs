//! Installation variables: `${NAME}` in a package, and where its value comes from.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use super::Object;
use super::budget::Budget;
use crate::model::Spec;
use crate::model::manifest::Manifest;
use crate::yaml::{Document, Size};

/// The values that an installation supplies.
#[derive(Clone, Debug, Default)]
pub struct Environment(HashMap<String, String>);

impl Environment {
    /// The variables of this process over those of an env file's text.
    pub fn of_process(file: &str) -> Self {
        Self::new(
            file,
            std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok())),
        )
    }

    /// The lines of an env file, under the variables of the process, which win.
    ///
    /// The file is read as the Python SDK reads it: no `export`, trailing comment, escape or interpolation.
    pub fn new(file: &str, process: impl IntoIterator<Item = (String, String)>) -> Self {
        let assignments = file.lines().map(str::trim).filter(|line| !line.starts_with('#')).filter_map(|line| {
            let (name, value) = line.split_once('=')?;
            Some((name.trim().to_owned(), value.trim().trim_matches('"').trim_matches('\'').to_owned()))
        });
        Self(assignments.chain(process).collect())
    }
}

/// The declared variables of one package that have a value.
#[derive(Debug, Default)]
pub struct Values<'a>(HashMap<&'a str, &'a str>);

impl<'a> Values<'a> {
    pub fn new(manifest: &'a Manifest, environment: &'a Environment) -> Self {
        let values = manifest.variables.iter().filter_map(|(name, variable)| {
            let supplied = environment.0.get(name.as_str()).map(String::as_str);
            let optional = variable.required.as_ref().is_some_and(|required| !required.value);
            let value =
                supplied.or(variable.default.as_ref().map(|default| default.as_str())).or(optional.then_some(""));
            Some((name.as_str(), value?))
        });
        Self(values.collect())
    }

    pub fn get(&self, name: &str) -> Option<&'a str> {
        self.0.get(name).copied()
    }

    pub(super) fn to_owned(&self) -> BTreeMap<String, String> {
        self.0.iter().map(|(&name, &value)| (name.to_owned(), value.to_owned())).collect()
    }

    /// Says whether anything changed. A long value may be named many times, so each use is paid for.
    pub(super) fn substitute(&self, document: &mut Document, budget: &Budget) -> bool {
        let value = |name: &str| {
            let value = self.get(name).filter(|_| budget.holds())?;
            budget.spend(Size { characters: value.chars().count(), ..Size::default() }).then(|| value.to_string())
        };
        !self.0.is_empty() && substitute(document, value)
    }
}

impl Object {
    /// A copy in which the variables that are still unset have the values that `value` gives.
    pub fn with_values(&self, value: impl FnMut(&str) -> Option<String>) -> Self {
        let mut source = self.source.clone();
        substitute(Arc::make_mut(&mut source.document), value);
        let spec = Spec::decode(self.kind, source.spec());
        Self { kind: self.kind, key: self.key.clone(), identity: self.identity.clone(), spec, source }
    }
}

/// Substitutes inside scalars, so that spans stay true. Says whether anything changed.
fn substitute(document: &mut Document, mut value: impl FnMut(&str) -> Option<String>) -> bool {
    let mut replacements =
        |text| -> Vec<_> { references(text).filter_map(|(range, name)| Some((range, value(name)?))).collect() };
    let changes: Vec<_> = (document.scalars().map(|id| (id, replacements(document.node(id).text()))))
        .filter(|(_, replacements)| !replacements.is_empty())
        .collect();
    let changed = !changes.is_empty();
    for (id, replacements) in changes {
        document.rewrite(id, replacements);
    }
    changed
}

/// Each `${NAME}` in a text, with its name.
pub fn references(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    text.match_indices('$').filter_map(|(start, _)| {
        let rest = text[start..].strip_prefix("${")?;
        let length = rest.find(|c: char| !(c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_'))?;
        let well_formed = rest.starts_with(|c: char| c.is_ascii_uppercase()) && rest[length..].starts_with('}');
        well_formed.then(|| (start..start + length + 3, &rest[..length]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_capital_names_are_references() {
        let found: Vec<_> = references("$${A_1}-${b}-${1A}-${B${C}").collect();
        assert_eq!(found, [(1..7, "A_1"), (22..26, "C")]);
    }

    #[test]
    fn the_process_outranks_the_file_and_the_last_line_wins() {
        let file = "# A=0\nA=1\n B = \"'x=y'\" \r\nC=1\nC=2 # kept\nnothing";
        let environment = Environment::new(file, [("A".to_owned(), String::new())]);
        assert_eq!(["A", "B", "C"].map(|name| environment.0[name].as_str()), ["", "x=y", "2 # kept"]);
    }
}
