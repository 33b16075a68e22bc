//! Measures and wraps text, with no font at hand.
//!
//! The widths are those that Arial, Helvetica and Liberation Sans share. Each run is drawn with its `textLength`, so
//! with another font it is squeezed a little, and still stays in its box.

use unicode_normalization::char::decompose_canonical;
use unicode_width::UnicodeWidthChar;

/// In hundredths of the font's size: from the space to `~`, then from `А` to `я`.
const REGULAR: [u8; 159] = [
    28, 28, 35, 56, 56, 89, 67, 19, 33, 33, 39, 58, 28, 33, 28, 28, 56, 56, 56, 56, 56, 56, 56, 56, 56, 56, 28, 28, 58,
    58, 58, 56, 102, 67, 67, 72, 72, 67, 61, 78, 72, 28, 50, 67, 56, 83, 72, 78, 67, 78, 72, 67, 61, 72, 67, 94, 67,
    67, 61, 28, 28, 28, 47, 56, 33, 56, 56, 50, 56, 56, 28, 56, 56, 22, 22, 50, 22, 83, 56, 56, 56, 56, 33, 50, 28, 56,
    50, 72, 50, 50, 50, 33, 26, 33, 58, 67, 66, 67, 54, 68, 67, 92, 60, 72, 72, 58, 66, 83, 72, 78, 72, 67, 72, 61, 64,
    76, 67, 74, 67, 92, 94, 79, 89, 66, 72, 101, 72, 56, 57, 53, 36, 58, 56, 67, 46, 56, 56, 44, 58, 69, 55, 56, 54,
    56, 50, 46, 50, 82, 50, 57, 52, 80, 82, 63, 72, 52, 51, 75, 54,
];
const BOLD: [u8; 159] = [
    28, 33, 47, 56, 56, 89, 72, 24, 33, 33, 39, 58, 28, 33, 28, 28, 56, 56, 56, 56, 56, 56, 56, 56, 56, 56, 33, 33, 58,
    58, 58, 61, 98, 72, 72, 72, 72, 67, 61, 78, 72, 28, 56, 72, 61, 83, 72, 78, 67, 78, 72, 67, 61, 72, 67, 94, 67, 67,
    61, 33, 28, 33, 58, 56, 33, 56, 61, 56, 61, 56, 33, 61, 61, 28, 28, 56, 28, 89, 61, 61, 61, 61, 39, 56, 33, 61, 56,
    78, 56, 56, 50, 39, 28, 39, 58, 72, 72, 72, 57, 71, 67, 90, 63, 72, 72, 61, 70, 83, 72, 78, 72, 67, 72, 61, 62, 85,
    67, 73, 70, 100, 102, 87, 98, 72, 71, 103, 72, 56, 62, 61, 42, 63, 56, 71, 50, 61, 61, 50, 64, 74, 60, 61, 60, 61,
    56, 49, 56, 88, 56, 61, 58, 83, 84, 73, 85, 61, 55, 85, 58,
];
const MONOSPACED: i32 = 60;

/// What the later rows of a wrapped line are indented by.
const HANG: i32 = 8;
/// Between two runs of a row.
const SPACE: i32 = 5;

/// `style.css` has a class for each, with the same size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Face {
    Heading,
    Title,
    Tag,
    Id,
    Label,
    Prose,
    Code,
}

/// Text in one face, and where in its row it stands.
pub struct Run {
    pub face: Face,
    pub text: String,
    pub x: i32,
    pub width: i32,
}

impl Face {
    pub fn class(self) -> &'static str {
        ["heading", "title", "tag", "id", "label", "prose", "code"][self as usize]
    }

    pub fn size(self) -> i32 {
        match self {
            Self::Heading => 20,
            Self::Title => 13,
            Self::Label | Self::Prose => 12,
            Self::Id | Self::Code => 11,
            Self::Tag => 10,
        }
    }

    fn width(self, text: &str) -> i32 {
        (text.chars().map(|character| self.advance(character)).sum::<i32>() * self.size() + 99) / 100
    }

    fn advance(self, character: char) -> i32 {
        // An accent adds no width.
        let mut base = None;
        decompose_canonical(character, |part| _ = base.get_or_insert(part));
        let table = if matches!(self, Self::Label | Self::Prose) { &REGULAR } else { &BOLD };
        match (character.width(), base.unwrap_or(character)) {
            (Some(0), _) => 0,
            (Some(2), '\u{1f000}'..='\u{1ffff}') => 125,
            (Some(2), _) => 100,
            _ if matches!(self, Self::Id | Self::Code) => MONOSPACED,
            (_, base @ ' '..='~') => table[base as usize - ' ' as usize].into(),
            (_, base @ 'А'..='я') => table[base as usize - 'А' as usize + 95].into(),
            (_, '→' | '—' | '…' | '№') => 100,
            _ => MONOSPACED,
        }
    }
}

/// Sets texts one after another, in rows no wider than `width`.
pub fn wrap(texts: &[(Face, &str)], width: i32) -> Vec<Vec<Run>> {
    let mut rows = vec![Vec::<Run>::new()];
    for &(face, text) in texts {
        let mut is_open = false;
        for piece in pieces(face, text, width - HANG) {
            let row = rows.last_mut().expect("there is a first row");
            let fresh = |x| Run { face, text: piece.to_owned(), x, width: face.width(piece.trim_end()) };
            let run = match row.last() {
                Some(last) if is_open => {
                    let text = last.text.clone() + piece;
                    Run { width: face.width(text.trim_end()), text, ..*last }
                }
                Some(last) => fresh(last.x + last.width + SPACE),
                None => fresh(0),
            };
            if run.x + run.width > width {
                rows.push(vec![fresh(if matches!(face, Face::Heading | Face::Title) { 0 } else { HANG })]);
            } else {
                row.truncate(row.len() - usize::from(is_open));
                row.push(run);
            }
            is_open = true;
        }
    }
    rows.retain(|row| !row.is_empty());
    rows
}

/// Words. One that is wider than a row breaks after punctuation, and failing that anywhere.
fn pieces(face: Face, text: &str, width: i32) -> Vec<&str> {
    let breaks: [fn(char) -> bool; 2] = [|character| ".,:;/-_([".contains(character), |_| true];
    let mut pieces: Vec<_> = text.split_inclusive(' ').collect();
    for is_break in breaks {
        let split = |piece| {
            let is_wide = face.width(piece) > width;
            str::split_inclusive(piece, move |character| is_wide && is_break(character))
        };
        pieces = pieces.into_iter().flat_map(split).collect();
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str, width: i32) -> Vec<String> {
        let row = |row: Vec<Run>| row.iter().map(|run| run.text.trim_end()).collect::<Vec<_>>().join("|");
        wrap(&[(Face::Label, "when"), (Face::Code, text)], width).into_iter().map(row).collect()
    }

    #[test]
    fn rows_break_at_spaces_then_at_punctuation_then_anywhere() {
        assert_eq!(rows("a > b && c > d", 90), ["when|a > b &&", "c > d"]);
        assert_eq!(rows("data.supplier.name", 90), ["when|data.", "supplier.", "name"]);
        assert_eq!(rows("жжжжжжжжжжжжжжжж", 90), ["when|жжжжжжжж", "жжжжжжжж"]);
    }
}
