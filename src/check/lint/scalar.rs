//! `ambiguous_scalar`: plain scalars that YAML 1.2, and so most editors, types otherwise than the platform.

use std::collections::HashSet;

use crate::finding::{Code, Finding};
use crate::package::Source;
use crate::yaml::{Node, Typed};

pub fn check(source: &Source, findings: &mut Vec<Finding>) {
    let mut seen = HashSet::new();
    for node in source.root().descendants() {
        let Some((message, hint)) = ambiguity(node) else { continue };
        let span = node.span();
        let ends_word = |character: char| character.is_whitespace() || matches!(character, ',' | '[' | '{');
        let before = span.file.text()[..span.range.start].trim_end().rsplit(ends_word).next();
        let is_tagged = before.is_some_and(|word| word.contains("!!"));
        let is_json = span.file.path().extension().is_some_and(|extension| extension == "json");
        // An alias repeats a scalar, and a variable hides one.
        if !is_tagged
            && !is_json
            && span.text() == node.text()
            && seen.insert((span.file.path().to_owned(), span.range.start))
        {
            findings.push(Finding {
                path: node.pointer(),
                ..Finding::new(Code::AmbiguousScalar, span, message).hint(hint)
            });
        }
    }
}

fn ambiguity(node: Node) -> Option<(String, String)> {
    let scalar = node.scalar().filter(|scalar| scalar.style.is_plain())?;
    let text =
        Some(&*scalar.text).filter(|text| text.starts_with(|first| matches!(first, '0'..='9' | '+' | '-' | '.')))?;
    let (number, platform, standard) = match scalar.typed() {
        // Rust reads the floats of YAML 1.2, and words such as `-inf` besides.
        Typed::Text if text.contains(|digit: char| digit.is_ascii_digit()) => (text.parse().ok()?, "text", "a number"),
        Typed::Float(number) if text.contains(['_', ':']) => (number, "a number", "text"),
        Typed::Int(number) if text.contains(['_', ':']) => (number as f64, "a number", "text"),
        _ => return None,
    };
    let hint = match number {
        number if f64::abs(number) < 1e21 => format!("write `{number}` for the number, or `\"{text}\"` for the text"),
        _ => format!("write `\"{text}\"` for the text; a number needs a dot and a signed exponent, as in `1.0e+30`"),
    };
    Some((format!("the platform reads `{text}` as {platform}, but YAML 1.2 reads it as {standard}"), hint))
}
