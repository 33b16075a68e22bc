//! Findings and results for people and for programs. A file per format.

pub mod diff;
mod divergences;
pub mod edit;
pub mod explore;
pub mod github;
pub mod json;
pub mod junit;
pub mod lcov;
pub mod manual;
mod places;
pub mod plan;
pub mod sarif;
pub mod text;

pub use places::{Place, Places};

use crate::check::Analysis;
use crate::finding::Safety;

/// What a check covered, required packages included.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub packages: usize,
    pub objects: usize,
    pub tests: usize,
    pub errors: usize,
    pub warnings: usize,
    /// The findings that have a safe fix, and those that have an unsafe one.
    pub fixable: (usize, usize),
}

impl Counts {
    pub fn of(analysis: &Analysis) -> Self {
        let packages = &analysis.workspace.packages;
        let errors = analysis.all_findings().filter(|finding| finding.is_error()).count();
        let fixes = |safety| {
            analysis
                .all_findings()
                .filter(|finding| finding.fix.as_ref().is_some_and(|fix| fix.safety == safety))
                .count()
        };
        Self {
            fixable: (fixes(Safety::Safe), fixes(Safety::Unsafe)),
            packages: packages.len(),
            objects: packages.iter().map(|package| package.objects.len()).sum(),
            tests: packages.iter().map(|package| package.scenarios.len()).sum(),
            errors,
            warnings: analysis.all_findings().count() - errors,
        }
    }
}

/// A control character, or one that breaks a line or turns its text around, so that it reads otherwise than it is.
pub fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Makes such characters visible, so that an author's text cannot drive a terminal or break a line format.
pub fn printable(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unprintable(character) { result.extend(character.escape_default()) } else { result.push(character) }
    }
    result
}

/// Two values as JSON, short enough for a line each. A long start that they share is cut, so that they differ in sight.
fn brief(values: [&crate::json::Json; 2]) -> [String; 2] {
    const WIDTH: usize = 160;
    let texts = values.map(ToString::to_string);
    let shared = texts[0].chars().zip(texts[1].chars()).take_while(|(a, b)| a == b).count();
    let skipped = if shared > WIDTH - 20 { shared - 20 } else { 0 };
    texts.map(|text| {
        let mut rest = text.chars().skip(skipped);
        let shown: String = rest.by_ref().take(WIDTH).collect();
        format!("{}{shown}{}", if skipped > 0 { "…" } else { "" }, if rest.next().is_some() { "…" } else { "" })
    })
}
