//! The section's place in `README.md`. The rest of that file is its author's.

use std::ops::Range;
use std::path::Path;

use super::markdown::{CLOSE, OPEN, section};
use super::{Description, stale};
use crate::edit::{Draft, Reason, Refusal};
use crate::source::{Edit, File};

pub const NAME: &str = "README.md";

pub fn has_section(draft: &Draft, folder: &Path) -> bool {
    draft.file(&folder.join(NAME)).is_ok_and(|file| matches!(find(&file), Ok(Some(_))))
}

/// Replaces the section, or else appends it after a blank line.
pub fn write(draft: &mut Draft, description: &Description) -> Result<(), Refusal> {
    draft.confine(&description.folder);
    let (path, section) = (description.folder.join(NAME), section(description));
    if !draft.exists(&path) {
        return draft.create(&path, section);
    }
    let file = draft.file(&path)?;
    let text = file.text();
    let edit = match find(&file)? {
        Some(range) => Edit { span: file.span(range), text: section.trim_end().to_owned() },
        None => {
            let line_ends =
                if text.is_empty() { 2 } else { text[text.trim_end().len()..].matches('\n').count().min(2) };
            Edit { span: file.span(text.len()..text.len()), text: "\n".repeat(2 - line_ends) + &section }
        }
    };
    draft.apply(&[edit])
}

/// A sentence for each fact that the section lacks or has wrong.
pub fn stale(draft: &mut Draft, description: &Description) -> Result<Vec<String>, Refusal> {
    draft.confine(&description.folder);
    let path = description.folder.join(NAME);
    let file = draft.exists(&path).then(|| draft.file(&path)).transpose()?.unwrap_or_else(|| File::new(path, ""));
    Ok(match find(&file)? {
        Some(range) => stale::facts(&file.text()[range], description),
        None => vec![format!("there is no section that opens with `{OPEN}`")],
    })
}

/// From the first mark through the second. A mark counts on a line of its own, outside a fenced example.
fn find(file: &File) -> Result<Option<Range<usize>>, Refusal> {
    let (mut offset, mut fence, mut marks) = (0, None, Vec::new());
    for line in file.text().split_inclusive('\n') {
        let content = line.trim();
        match fence {
            Some(open) if content.starts_with(open) => fence = None,
            Some(_) => {}
            None if [OPEN, CLOSE].contains(&content) => {
                marks.push((content, offset + line.len() - line.trim_start().len()))
            }
            None => {
                fence = ["```", "~~~"]
                    .into_iter()
                    .find(|open| content.starts_with(open) && content.matches(open).count() == 1)
            }
        }
        offset += line.len();
    }
    match marks[..] {
        [] if fence.is_none() => Ok(None),
        [(OPEN, start), (CLOSE, end)] => Ok(Some(start..end + CLOSE.len())),
        [] => Err(Reason::EditUnsafe.because("a fenced block is never closed").in_file(file.path())),
        _ => Err(Reason::EditUnsafe
            .because(format!("there must be one `{OPEN}`, and after it one `{CLOSE}`"))
            .in_file(file.path())),
    }
}
