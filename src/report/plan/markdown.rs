//! A plan as a comment on a pull request.
//!
//! All that an author wrote stands in fenced blocks, where it can neither format, link nor mention anybody.

use super::{Page, Row, Sign};
use crate::finding::Finding;
use crate::report::{Places, printable, text};
use crate::suggest::count;

/// GitHub refuses a longer comment.
const LIMIT: usize = 65_536;
/// In a comment that has to be cut.
const LONGEST_LINE: usize = 1000;

/// A line of a fenced block. Those of a higher rank are left out first.
struct Line {
    text: String,
    rank: Rank,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Error,
    /// With its depth: a package, an object, or something that needs attention.
    Outline(usize),
    Warning,
    Detail(usize),
}

impl Page<'_> {
    pub fn markdown(&self, places: &Places) -> String {
        let verdict = if self.is_ok() { "can be applied" } else { "would be refused" };
        let mut rows = Vec::new();
        for (title, section) in &self.sections {
            let title = format!("@@ {} @@", printable(title));
            rows.extend([title, String::new()].map(|text| Line { text, rank: Rank::Outline(0) }));
            rows.extend(section.0.iter().map(row));
        }
        let head = format!("### The plan {verdict}\n\n{}.\n", self.summary());
        comment(&head, rows, problems(self.problems.iter().copied(), places))
    }
}

/// Stands in for a plan that could not be made.
pub fn markdown_failure(findings: &[Finding], places: &Places) -> String {
    comment("### No plan could be made\n", Vec::new(), problems(findings.iter(), places))
}

/// The sign stands in the first column, where a diff is coloured by it.
fn row(Row { sign, depth, text }: &Row) -> Line {
    let rank = if *depth == 0 || *sign == Sign::Alert { Rank::Outline(depth + 1) } else { Rank::Detail(*depth) };
    Line { text: format!("{} {:indent$}{text}", sign.look().0, "", indent = depth * 4).trim_end().to_owned(), rank }
}

fn problems<'a>(findings: impl Iterator<Item = &'a Finding>, places: &Places) -> Vec<Line> {
    let line = |finding: &Finding| Line {
        text: anstream::adapter::strip_str(text::short([finding], places).trim_end()).to_string(),
        rank: if finding.is_error() { Rank::Error } else { Rank::Warning },
    };
    findings.map(line).collect()
}

fn comment(head: &str, mut rows: Vec<Line>, mut problems: Vec<Line>) -> String {
    let whole = blocks(head, &rows, &problems);
    if length(&whole) <= LIMIT {
        return whole;
    }
    let tally = |rows: &[Line], problems: &[Line]| {
        let errors = problems.iter().filter(|line| line.rank == Rank::Error).count();
        [rows.iter().filter(|line| !line.text.is_empty()).count(), errors, problems.len() - errors]
    };
    let before = tally(&rows, &problems);
    let clipped = rows.iter_mut().chain(&mut problems).map(Line::clip).filter(|is_clipped| *is_clipped).count();
    // Each of the four fences may be as long as a line. A fifth line is the note.
    let mut room = LIMIT - length(head) - 5 * (LONGEST_LINE + 20);
    // Problems may take half, or all that the rows leave.
    let wanted: usize = rows.iter().map(Line::cost).sum();
    room -= keep(&mut problems, (room / 2).max(room.saturating_sub(wanted)));
    keep(&mut rows, room);
    let lost = before.into_iter().zip(tally(&rows, &problems)).map(|(before, after)| before - after);
    let lost =
        lost.zip(["row", "error", "warning"]).filter(|(lost, _)| *lost > 0).map(|(lost, noun)| count(lost, noun));
    let lost: Vec<_> =
        lost.chain((clipped > 0).then(|| format!("the end of {}", count(clipped, "long line")))).collect();
    let note = format!("**Left out to fit a comment:** {}. `--format text` shows everything.", lost.join(", "));
    format!("{}\n{note}\n", blocks(head, &rows, &problems))
}

/// Keeps the lines of the lowest ranks that fit, in their order, and says how much room they take.
fn keep(lines: &mut Vec<Line>, room: usize) -> usize {
    let mut order: Vec<_> = (0..lines.len()).collect();
    order.sort_by_key(|&index| lines[index].rank);
    let (mut is_kept, mut taken) = (vec![false; lines.len()], 0);
    for index in order {
        if taken + lines[index].cost() > room {
            break;
        }
        (is_kept[index], taken) = (true, taken + lines[index].cost());
    }
    let mut is_kept = is_kept.into_iter();
    lines.retain(|_| is_kept.next() == Some(true));
    taken
}

impl Line {
    fn cost(&self) -> usize {
        length(&self.text) + 1
    }

    /// Says whether it was too long.
    fn clip(&mut self) -> bool {
        let end = self.text.char_indices().nth(LONGEST_LINE).map(|(end, _)| end);
        end.inspect(|&end| self.text.replace_range(end.., "…")).is_some()
    }
}

/// In UTF-16 units, which are never fewer than the characters.
fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

fn blocks(head: &str, rows: &[Line], problems: &[Line]) -> String {
    head.to_owned() + &fenced("", "diff", rows) + &fenced("\n#### Problems\n", "text", problems)
}

fn fenced(heading: &str, language: &str, lines: &[Line]) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let body = lines.iter().map(|line| &*line.text).collect::<Vec<_>>().join("\n");
    format!("{heading}\n{}\n", crate::markdown::fenced(language, body.trim_end()))
}
