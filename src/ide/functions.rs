//! The functions, macros and variables of CEL, as an author sees them. `manual.txt` has a line about each.

use std::ops::Range;

use super::Signature;
use crate::expr::{Function, Macro, Style, Type};

const MANUAL: &str = include_str!("manual.txt");

/// The line about a variable, or about a function if the name ends in `()`.
pub fn manual(name: &str) -> &'static str {
    MANUAL.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or_default()
}

/// A function or a macro.
pub struct Callable {
    pub name: &'static str,
    pub is_macro: bool,
    style: Style,
    usages: Vec<String>,
}

impl Callable {
    /// Those that are written after a receiver, or those that are not.
    pub fn all(as_method: bool) -> impl Iterator<Item = Self> {
        let wanted = if as_method { Style::Method } else { Style::Global };
        let functions = Function::written(wanted).map(|function| Self {
            name: function.name(),
            is_macro: false,
            style: function.style(),
            usages: function.signatures().collect(),
        });
        let has = Self::of_macro("has", Style::Global, &["has(value.field) -> bool"]);
        let macros = Macro::ALL.into_iter().map(|kind| {
            let usages: &[&str] = match kind {
                Macro::All | Macro::Exists | Macro::ExistsOne => {
                    &["list(A).#(item, test) -> bool", "map(A, B).#(key, test) -> bool"]
                }
                Macro::Filter => &["list(A).#(item, test) -> list(A)", "map(A, B).#(key, test) -> list(A)"],
                Macro::Map => &[
                    "list(A).#(item, B) -> list(B)",
                    "list(A).#(item, test, B) -> list(B)",
                    "map(A, B).#(key, C) -> list(C)",
                ],
                Macro::Bind => &["#(name, A, B) -> B"],
                Macro::OptMap => &["optional(A).#(name, B) -> optional(B)"],
                Macro::OptFlatMap => &["optional(A).#(name, optional(B)) -> optional(B)"],
            };
            Self::of_macro(kind.name(), if kind == Macro::Bind { Style::Global } else { Style::Method }, usages)
        });
        functions.chain(macros.chain([has]).filter(move |callable| callable.style == wanted))
    }

    fn of_macro(name: &'static str, style: Style, usages: &[&str]) -> Self {
        Self { name, is_macro: true, style, usages: usages.iter().map(|usage| usage.replace('#', name)).collect() }
    }

    pub fn find(name: &str, as_method: bool) -> Option<Self> {
        Self::all(as_method).find(|callable| callable.name == name)
    }

    pub fn documentation(&self) -> &'static str {
        manual(&format!("{}()", self.name))
    }

    /// The overloads that take this receiver, or those without one.
    pub fn signatures(&self, receiver: Option<&Type>) -> Vec<Signature> {
        let head = |text: &str| text.split(|it: char| !it.is_ascii_alphabetic()).next().unwrap_or_default().to_owned();
        let wanted = receiver.filter(|ty| **ty != Type::Dyn).map(|ty| head(&ty.non_null().to_string()));
        let labels = self.usages.iter().map(|usage| match receiver {
            Some(_) if self.style == Style::Either => as_method(self.name, usage),
            _ => usage.clone(),
        });
        let fitting = labels.filter(|label| wanted.as_ref().is_none_or(|wanted| head(label) == *wanted));
        let signature = |label: String| Signature {
            parameters: parameters(self.name, &label),
            label,
            documentation: self.documentation().to_owned(),
        };
        fitting.map(signature).collect()
    }
}

/// `size(string) -> int` as `string.size() -> int`.
fn as_method(name: &str, usage: &str) -> String {
    let all = parameters(name, usage);
    let Some(first) = all.first() else { return usage.to_owned() };
    format!("{}.{name}({}", &usage[first.clone()], &usage[all.get(1).map_or(first.end, |second| second.start)..])
}

fn parameters(name: &str, label: &str) -> Vec<Range<usize>> {
    let start = label.find(&format!(".{name}(")).map_or(0, |dot| dot + 1) + name.len() + 1;
    let (mut found, mut from, mut depth) = (Vec::new(), start, 0);
    for (at, byte) in label.bytes().enumerate().skip(start) {
        match (byte, depth) {
            (b'(', _) => depth += 1,
            (b',', 0) => found.push(std::mem::replace(&mut from, at + ", ".len())..at),
            (b')', 0) => {
                found.extend((from < at).then_some(from..at));
                break;
            }
            (b')', _) => depth -= 1,
            _ => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_covers_every_function_and_variable() {
        for callable in Callable::all(true).chain(Callable::all(false)) {
            assert!(!callable.documentation().is_empty(), "{}", callable.name);
        }
        assert!(crate::expr::variables::NAMES.iter().all(|name| !manual(name).is_empty()));
    }
}
