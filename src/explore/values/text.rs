//! Strings that satisfy a pattern or a format, and that read well in a scenario.

use regex_syntax::hir::{Class, Hir, HirKind};

/// A little after the default clock.
pub const DATE: &str = "2026-01-15";
const LONGEST: usize = 5000;

/// A short text that the regular expression matches.
pub fn matching(pattern: &str) -> Option<String> {
    let mut text = String::new();
    spell(&regex_syntax::parse(pattern).ok()?, &mut text);
    Some(text)
}

fn spell(hir: &Hir, text: &mut String) {
    match hir.kind() {
        _ if text.len() > LONGEST => {}
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => {}
        HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(Class::Unicode(class)) => {
            let holds = |it: &char| class.iter().any(|range| (range.start()..=range.end()).contains(it));
            text.extend(
                ['a', 'A', '1', ' '].into_iter().find(holds).or(class.iter().next().map(|range| range.start())),
            );
        }
        HirKind::Repetition(repeated) => {
            (0..(repeated.min as usize).min(LONGEST)).for_each(|_| spell(&repeated.sub, text));
        }
        HirKind::Capture(group) => spell(&group.sub, text),
        HirKind::Concat(parts) => parts.iter().for_each(|part| spell(part, text)),
        HirKind::Alternation(options) => spell(&options[0], text),
    }
}

pub fn of_length(length: usize) -> String {
    "1234567890".chars().cycle().take(length.min(LONGEST)).collect()
}

/// A value of a `format` that is neither a time nor a duration. `name` tells one id from another.
pub fn of_format(format: &str, name: &str) -> Option<String> {
    let number = name.bytes().fold(0, |sum: u32, byte| (sum * 31 + u32::from(byte)) % 1000);
    Some(match format {
        "date" => DATE.to_owned(),
        "time" => "09:00:00Z".to_owned(),
        "email" | "idn-email" => format!("person-{number}@example.com"),
        "uri" | "uri-reference" | "iri" | "url" => format!("https://example.com/{number}"),
        "hostname" => "example.com".to_owned(),
        "uuid" => format!("00000000-0000-4000-8000-{number:012}"),
        _ => return None,
    })
}

/// What a field of this name holds if nothing says otherwise.
pub fn named(name: &str) -> String {
    let is_date = name == "date" || ["Date", "_date", "On", "Until"].iter().any(|end| name.ends_with(end));
    if is_date { DATE.to_owned() } else { format!("{name}-1") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_matches_its_pattern() {
        for pattern in [r"^\d{10}(\d{2})?$", "^[A-Z]{3}$", r"^(INV|CR)-\w+$", r"^[^@\s]+@[^@\s]+\.[а-я]{2,}$", "x*"] {
            let sample = matching(pattern).unwrap();
            assert!(regex::Regex::new(pattern).unwrap().is_match(&sample), "{pattern}: {sample}");
        }
        assert_eq!(matching("("), None);
    }
}
