//! Renames an element of a process, or a field of its data, wherever it is named. It does all of that or nothing.

mod expression;
mod guard;

use std::collections::HashMap;
use std::ops::Range;

use crate::expr::is_field_name;
use crate::index::{Buffer, Definition, Index, Mention, Site, schema};
use crate::model::Kind;
use crate::model::common::ELEMENT_ID;
use crate::shape::{Form, Shape, Sort, Text};
use crate::source::{Edit, Span};
use crate::yaml::Node;

/// Scenarios give these names a meaning of their own.
const RESERVED: [&str; 2] = ["process", "retrospective"];

/// Stretches of a scalar's text, in order, each with what replaces it.
type Changes = Vec<(Range<usize>, String)>;

struct Rename<'a> {
    old: Definition<'a>,
    new: &'a str,
}

/// The name at the offset if it can be renamed, or a sentence that says why not.
pub fn prepare_rename(buffer: Buffer, offset: usize) -> Result<Span, String> {
    with_subject(buffer, offset, |_, mention| Ok(mention.span))
}

/// The edits that give the name at the offset a new spelling, by file and position, or a sentence that says why not.
/// The analysis must have the buffer's text.
pub fn rename(buffer: Buffer, offset: usize, name: &str) -> Result<Vec<Edit>, String> {
    with_subject(buffer, offset, |index, mention| {
        let rename = Rename { old: mention.definition, new: name };
        if rename.old.name == name {
            return Ok(Vec::new());
        }
        rename.check_name()?;
        let mut edits = Vec::new();
        for (checked, source) in index.audience(&rename.old) {
            edits.extend(Index::with(buffer, checked, source, |file| rename.in_file(file))?);
        }
        // Processes may share a schema, and scenarios an opening.
        edits.sort_by(|a, b| a.span.position().cmp(&b.span.position()));
        edits.dedup_by(|a, b| a.span.position() == b.span.position());
        let is_stale = |edit: &Edit| edit.span.file.path() == buffer.file.path() && edit.span.file != *buffer.file;
        if edits.iter().any(is_stale) || !edits.iter().any(|edit| edit.span.file.path() == buffer.file.path()) {
            return Err("this file has changed since it was checked, or is not used by any process".to_owned());
        }
        Ok(edits)
    })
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
        match ELEMENT_ID {
            Shape::Text(Text { form: Form::Pattern(pattern), max, .. })
                if !pattern.matches(new) || new.ends_with('\n') || new.len() > max =>
            {
                Err(format!("`{new}` cannot be an id, which is {}, of at most {max} characters", pattern.says))
            }
            _ if RESERVED.contains(&new) => Err(format!("`{new}` has a meaning of its own in scenarios")),
            _ => Ok(()),
        }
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
            let changes =
                if site.is_expression() { self.in_expression(index, node)? } else { self.in_name(index, node, &site)? };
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
        let change = |range: Range<usize>| match node.span_within(range.clone()).text() == self.old.name {
            true => Ok((range, self.new.to_owned())),
            false => Err(self.refusal(node, FILLED_IN)),
        };
        let changes: Changes = ours.map(|slot| change(slot.range.clone())).collect::<Result<_, _>>()?;
        if !changes.is_empty() && self.old.sort != Sort::Field {
            let namesakes = index.elements(node).into_iter().filter(|element| element.name == self.old.name);
            if namesakes.count() > 1 {
                return Err(self.refusal(node, "several elements have this id, and any of them may be meant"));
            }
        }
        Ok(changes)
    }

    fn refusal(&self, node: Node, why: &str) -> String {
        let span = node.span();
        let file = span.file.path().file_name().unwrap_or_default().to_string_lossy();
        let line = span.file.text()[..span.range.start].matches('\n').count() + 1;
        format!("`{}` cannot be renamed everywhere: {why} ({file}, line {line})", self.old.name)
    }
}

const FILLED_IN: &str = "the name is not written out here, but comes from a variable or an escape";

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
