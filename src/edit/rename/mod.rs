//! Renames an element of a process, a field of its data or an object, wherever it is named. It does all of that or
//! nothing.

mod expression;
mod guard;
pub(super) mod layout;
mod object;

use std::collections::HashMap;
use std::ops::Range;

pub(super) use object::{KeyEdits, rename_key};

use crate::expr::is_field_name;
use crate::index::{Buffer, Definition, Index, Mention, Site, schema};
use crate::model::common::ELEMENT_ID;
use crate::model::{Kind, invariants};
use crate::package::Source;
use crate::shape::{Form, Shape, Sort, Text};
use crate::source::{Edit, Span};
use crate::yaml::{self, Node};

/// Scenarios give these names a meaning of their own.
const RESERVED: [&str; 2] = ["process", "retrospective"];

/// Stretches of a scalar's text, in order, each with what replaces it.
type Changes = Vec<(Range<usize>, String)>;

struct Rename<'a> {
    old: Definition<'a>,
    new: &'a str,
    /// The kind of the object, if that is what is renamed.
    kind: Option<Kind>,
}

/// The name at the offset if it can be renamed, or a sentence that says why not.
pub fn prepare_rename(buffer: Buffer, offset: usize) -> Result<Span, String> {
    with_subject(buffer, offset, |_, mention| Ok(mention.span))
}

/// The edits that give the name at the offset a new spelling, by file and position, or a sentence that says why not.
/// The analysis must have the buffer's text.
pub fn rename(buffer: Buffer, offset: usize, name: &str) -> Result<Vec<Edit>, String> {
    with_subject(buffer, offset, |index, mention| {
        let rename = Rename { old: mention.definition, new: name, kind: None };
        if rename.old.name == name {
            return Ok(Vec::new());
        }
        rename.check_name()?;
        let edits = in_order([rename.everywhere(buffer, index)?, rename.in_layout(buffer, index)?].concat());
        let is_stale = |edit: &Edit| edit.span.file.path() == buffer.file.path() && edit.span.file != *buffer.file;
        if edits.iter().any(is_stale) || !edits.iter().any(|edit| edit.span.file.path() == buffer.file.path()) {
            return Err("this file has changed since it was checked, or is not used by any process".to_owned());
        }
        Ok(edits)
    })
}

/// Each edit once: processes may share a schema, and scenarios an opening.
pub(super) fn in_order(mut edits: Vec<Edit>) -> Vec<Edit> {
    edits.sort_by(|a, b| a.span.position().cmp(&b.span.position()));
    edits.dedup_by(|a, b| a.span.position() == b.span.position());
    edits
}

/// Why `name` cannot be the id of an element.
pub(super) fn check_id(name: &str) -> Result<(), String> {
    match ELEMENT_ID {
        Shape::Text(Text { form: Form::Pattern(pattern), max, .. })
            if !pattern.matches(name) || name.ends_with('\n') || name.len() > max =>
        {
            Err(format!("`{name}` cannot be an id, which is {}, of at most {max} characters", pattern.says))
        }
        _ => Ok(()),
    }
}

fn with_subject<R>(
    buffer: Buffer,
    offset: usize,
    then: impl for<'a> FnOnce(&Index<'a>, Mention<'a>) -> Result<R, String>,
) -> Result<R, String> {
    let found = buffer.ask(|index| {
        let mention = index.mention_at(offset).filter(|mention| mention.definition.span.is_some())?;
        let is_data = || {
            let mut processes = index.checked.catalog.all(Kind::Process);
            processes.any(|process| schema::holds(process.source.spec().get("data"), &mention.definition))
        };
        let sort = mention.definition.sort;
        (Sort::ELEMENTS.contains(&sort) || (sort == Sort::Field && is_data())).then(|| then(index, mention))
    });
    found.unwrap_or_else(|| Err("only the id of an element or a field of a process's data can be renamed".to_owned()))
}

impl Rename<'_> {
    fn check_name(&self) -> Result<(), String> {
        let (new, body) = (self.new, self.old.body);
        if self.old.sort == Sort::Field {
            let rule = "at most 64 letters, digits and `_`, not starting with a digit, and not a word of CEL";
            return match body.is_some_and(|schema| schema.parent().has(new)) {
                _ if !is_field_name(new) => Err(format!("`{new}` cannot name a field, which takes {rule}")),
                true => Err(format!("there is already a field `{new}`")),
                false => Ok(()),
            };
        }
        if RESERVED.contains(&new) {
            Err(format!("`{new}` has a meaning of its own in scenarios"))
        } else {
            check_id(new)
        }
    }

    fn everywhere(&self, buffer: Buffer, index: &Index) -> Result<Vec<Edit>, String> {
        let mut edits = Vec::new();
        for files in index.audience(&self.old).chunk_by(|a, b| std::ptr::eq(a.0, b.0)) {
            let checked = files[0].0;
            // Only `explore` reads these, so they are not among the package's files.
            let read = |path| {
                Some(Source::unchecked(
                    path,
                    yaml::parse(&buffer.snapshot.read(&checked.package.folder.join(path)).ok()?).0,
                ))
            };
            let invariants: Vec<_> = invariants::FILES.into_iter().filter_map(read).collect();
            for source in files.iter().map(|(_, source)| *source).chain(&invariants) {
                edits.extend(Index::with(buffer, checked, source, |file| self.in_file(file))?);
            }
        }
        Ok(edits)
    }

    fn in_file(&self, index: &Index) -> Result<Vec<Edit>, String> {
        self.check_file(index)?;
        let mut scalars = Vec::new();
        Site::walk(&index.source.path, index.source.root(), &mut |node, site| {
            if site.is_expression() || node.text().contains(&*self.old.name) {
                scalars.push((node, site.clone()));
            }
        });
        let (mut edits, mut seen) = (Vec::new(), HashMap::new());
        for (node, site) in scalars {
            let changes = match self.kind {
                Some(kind) => self.in_reference(kind, index, node, &site)?,
                None if site.is_expression() => self.in_expression(index, node)?,
                None => self.in_name(index, node, &site)?,
            };
            let (filled, changes): (Changes, Changes) =
                changes.into_iter().partition(|(range, _)| placeholder(node, range).is_some());
            for name in filled.iter().filter_map(|(range, _)| placeholder(node, range)) {
                edits.extend(self.in_table(node, &name).ok_or_else(|| self.refusal(node, FILLED_IN))?);
            }
            // An alias shows one text in several places, which must all want the same of it.
            let span = node.span();
            match seen.insert((span.file.path().to_owned(), span.range), changes.clone()) {
                Some(other) if other == changes => {}
                Some(_) => return Err(self.refusal(node, "an alias also uses this text where it means something else")),
                None => edits.extend(spelt(node, &changes).ok_or_else(|| self.refusal(node, FILLED_IN))?),
            }
        }
        self.check_schema(index, &edits)?;
        Ok(edits)
    }

    fn in_name<'a>(&self, index: &Index<'a>, node: Node<'a>, site: &Site) -> Result<Changes, String> {
        let slots = index.slots(node, site.meaning());
        let ours = slots.iter().filter(|slot| slot.meant(node).is_some_and(|meant| meant.is(&self.old)));
        let change = |range: Range<usize>| match node.span_within(range.clone()).text() == self.old.name
            || placeholder(node, &range).is_some()
        {
            true => Ok((range, self.new.to_owned())),
            false => Err(self.refusal(node, FILLED_IN)),
        };
        // The version after a skill's name stays.
        let names = ours.map(|slot| slot.range.start..slot.range.start + self.old.name.len());
        let changes: Changes = names.map(change).collect::<Result<_, _>>()?;
        if !changes.is_empty() && Sort::ELEMENTS.contains(&self.old.sort) {
            let namesakes = index.elements(node).into_iter().filter(|element| element.name == self.old.name);
            if namesakes.count() > 1 {
                return Err(self.refusal(node, "several elements have this id, and any of them may be meant"));
            }
        }
        Ok(changes)
    }

    /// The cells of a scenario's table that fill this placeholder with the old name. `None` if there are none.
    fn in_table(&self, node: Node, placeholder: &str) -> Option<Vec<Edit>> {
        let root = node.document().root();
        let cells = root.get("examples").items().chain([root.get("values")]).map(|row| row.get(placeholder));
        let edits =
            cells.filter(|cell| cell.text() == self.old.name).map(|cell| cell.replace(0..cell.text().len(), self.new));
        edits.collect::<Option<Vec<_>>>().filter(|edits| !edits.is_empty())
    }

    fn refusal(&self, node: Node, why: &str) -> String {
        let span = node.span();
        let file = span.file.path().file_name().unwrap_or_default().to_string_lossy();
        let line = span.file.text()[..span.range.start].matches('\n').count() + 1;
        format!("`{}` cannot be renamed everywhere: {why} ({file}, line {line})", self.old.name)
    }
}

const FILLED_IN: &str = "the name is not written out here, but comes from a variable or an escape";

/// The name of the placeholder that this part of a scalar was filled in for.
fn placeholder(node: Node, range: &Range<usize>) -> Option<String> {
    let span = node.span_within(range.clone());
    let name = span.text().strip_prefix('<')?.strip_suffix('>')?;
    Some(name.to_owned()).filter(|name| !name.contains('<'))
}

/// The edits that make the changes. There is one for each, unless the scalar must be put in quotes.
fn spelt(node: Node, changes: &Changes) -> Option<Vec<Edit>> {
    let edits: Vec<_> = changes.iter().map(|(range, text)| node.replace(range.clone(), text)).collect::<Option<_>>()?;
    if edits.len() < 2 || edits.iter().all(|edit| edit.span.range != node.span().range) {
        return Some(edits);
    }
    let range = changes.first()?.0.start..changes.last()?.0.end;
    let mut text = node.text()[..range.end].to_owned();
    changes.iter().rev().for_each(|(range, replacement)| text.replace_range(range.clone(), replacement));
    Some(vec![node.replace(range.clone(), &text[range.start..])?])
}

/// Where `word` stands in `text`, and not as a part of a longer name.
pub(super) fn words<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let is_letter = |it: char| it.is_alphanumeric() || "_-".contains(it);
    let found = text.match_indices(word).map(|(at, _)| at..at + word.len());
    found.filter(move |range| !text[..range.start].ends_with(is_letter) && !text[range.end..].starts_with(is_letter))
}
