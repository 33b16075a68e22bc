//! Phrases that messages share: "did you mean", lists of names, and counts.

/// The candidate that `name` most likely misspells, if one is close enough to be worth proposing.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing is quadratic in the length, and each of a file's many slips may be held against its many names.
    const LONGEST: usize = 256;
    const MOST_COMPARED: usize = 2000;
    if name.len() > LONGEST {
        return None;
    }
    let folded: String = fold(name).collect();
    let (length, letters) = (folded.chars().count(), tally(name, [0; 32], 1));
    let mut best = (if length < 3 { 0 } else { (length / 3).min(3) }, None);
    let near =
        candidates.into_iter().filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= 16);
    for candidate in near.take(MOST_COMPARED) {
        // An edit adds one letter at most, and drops one at most. Counting them rules out nearly all, and costs little.
        let surplus = tally(candidate, letters, -1);
        let sum = |sign: i16| surplus.iter().map(|count| (count * sign).max(0)).sum::<i16>() as usize;
        if sum(1).max(sum(-1)) <= best.0 {
            let distance = strsim::osa_distance(&folded, &fold(candidate).collect::<String>());
            if distance < best.0 || (distance == best.0 && best.1.is_none_or(|best| candidate < best)) {
                best = (distance, Some(candidate));
            }
        }
    }
    best.1
}

/// Case and separators are free, so that `due_date` finds `dueDate`.
fn fold(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|character| !matches!(character, '-' | '_')).flat_map(char::to_lowercase)
}

fn tally(text: &str, mut counts: [i16; 32], each: i16) -> [i16; 32] {
    fold(text).for_each(|character| counts[character as usize % 32] += each);
    counts
}

/// Names as a short list for a message: "`a`, `b`, `c` and 4 more".
pub fn listing<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 12;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(SHOWN).map(|name| format!("`{name:.200}`")).collect();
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
