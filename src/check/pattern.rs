//! The regular expressions that the platform compiles with Python's `re`.

use std::ops::Range;

use regex_syntax::ast::ErrorKind;
use regex_syntax::ast::parse::Parser;

use crate::finding::{Code, Finding};
use crate::yaml::Node;

/// A finding at the part of the scalar that Python certainly refuses.
pub fn invalid_pattern(node: Node, code: Code) -> Option<Finding> {
    let (range, why) = fault(node.as_str()?)?;
    Some(node.finding_at(node.span_within(range), code, format!("this is not a valid regular expression: {why}")))
}

fn fault(pattern: &str) -> Option<(Range<usize>, String)> {
    foreign_escape(pattern).or_else(|| {
        let error = Parser::new().parse(pattern).err()?;
        let range = error.span().start.offset..error.span().end.offset;
        let rest = pattern.get(range.start..)?;
        // Python has look-around and back-references, and reads a stray `{`, or a `[` in a class, as itself.
        let shared = match error.kind() {
            ErrorKind::GroupUnclosed | ErrorKind::GroupUnopened | ErrorKind::RepetitionCountInvalid => true,
            ErrorKind::ClassRangeInvalid | ErrorKind::ClassRangeLiteral => true,
            ErrorKind::ClassUnclosed => !rest.contains(']'),
            ErrorKind::RepetitionMissing => !rest.starts_with('{'),
            _ => false,
        };
        shared.then(|| (range, error.kind().to_string()))
    })
}

/// An escape of other dialects, such as `\p{L}`.
fn foreign_escape(pattern: &str) -> Option<(Range<usize>, String)> {
    let mut characters = pattern.char_indices();
    while let Some((at, _)) = characters.find(|(_, character)| *character == '\\') {
        match characters.next() {
            None => return Some((at..at + 1, "it ends in a lone backslash".to_owned())),
            Some((_, letter)) if letter.is_ascii_alphabetic() && !"abBdDsSwWAZzfnrtvxuUN".contains(letter) => {
                return Some((at..at + 2, format!("the platform's dialect, Python's, has no `\\{letter}`")));
            }
            Some(_) => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::fault;

    #[test]
    fn only_what_python_refuses_is_a_fault() {
        for valid in [r"^(?!www)\w+\Z", r"(a)\1", "[[]", "{a}", "a{,2}", r"(?P<x>a)(?P=x)", r"\\p", "a*+"] {
            assert_eq!(fault(valid), None, "{valid}");
        }
        let cases =
            [("a(b", 1), ("a)", 1), ("x[a-z", 1), ("[z-a]", 1), ("*a", 0), ("a{3,1}", 1), (r"я\p{L}", 2), ("a\\", 1)];
        for (invalid, start) in cases {
            assert_eq!(fault(invalid).map(|(range, _)| range.start), Some(start), "{invalid}");
        }
    }
}
