//! Phrases that messages share: "did you mean", lists of names, and counts.

/// The candidate that `name` most likely misspells, if one is close enough to be worth proposing.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Case and separators are free, so that `due_date` finds `dueDate`.
    let fold = |text: &str| text.to_lowercase().replace(['-', '_'], "");
    let folded = fold(name);
    let length = folded.chars().count();
    let allowed = if length < 3 { 0 } else { (length / 3).min(3) };
    candidates
        .into_iter()
        .filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= 16)
        .map(|candidate| (strsim::osa_distance(&folded, &fold(candidate)), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

/// Names as a short list for a message: "`a`, `b`, `c` and 4 more".
pub fn listing<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 12;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(SHOWN).map(|name| format!("`{name}`")).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// "1 item", "2 items".
pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_slips_and_ignores_strangers() {
        let names = ["amount", "dueDate", "id", "сумма"];
        assert_eq!(closest("amuont", names), Some("amount"));
        assert_eq!(closest("due_date", names), Some("dueDate"));
        assert_eq!(closest("сума", names), Some("сумма"));
        assert_eq!(closest("total", names), None);
        assert_eq!(closest("if", names), None);
    }
}
