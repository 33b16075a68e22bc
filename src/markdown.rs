//! Puts authors' text into Markdown so that it stays text.

/// Shows `text` as it is, on one line.
pub fn plain(text: &str) -> String {
    let escape = |character: char| character.is_ascii_punctuation().then_some('\\').into_iter().chain([character]);
    text.split_whitespace().collect::<Vec<_>>().join(" ").chars().flat_map(escape).collect()
}

/// A block of code, fenced by more backticks than it holds in a row.
pub fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}
