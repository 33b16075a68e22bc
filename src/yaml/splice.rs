//! Puts values into a document, in the manner of the text around them.
//!
//! Every result is read again, and must hold the old values with this one change. So a change that an anchor would
//! spread, or that the layout cannot take, is refused and never half made.

use std::ops::Range;

use super::fragment::{Form, Fragment, Indents, indent_of, scalar};
use super::parse::parse_by_name;
use super::quoted;
use super::scalar::Style;
use super::tree::{Document, Node};
use crate::json::Json;
use crate::source::{Edit, File, applied};

/// Stretches of the file's text, in order, each with what replaces it.
type Splices = Vec<(Range<usize>, String)>;

/// The changed document, or a sentence that says why there is none.
type Spliced = Result<Document, String>;

impl<'a> Node<'a> {
    /// Whether this is a collection that is written without brackets.
    pub fn is_block(self) -> bool {
        (self.is_map() || self.is_list()) && !self.is_bracketed() && !self.is_in_flow()
    }

    /// Sets the value that `keys` lead to from this node. Mappings that are missing on the way are made.
    pub fn put(self, keys: &[&str], value: &Fragment) -> Spliced {
        let indents = self.document.indents();
        let wrapped = |keys: &[&str]| keys.iter().rfold(value.clone(), |value, key| value.under(key, indents));
        match keys {
            [key, rest @ ..] if self.has(key) && !(rest.is_empty() && self.get(key).is_merged()) => {
                self.get(key).put(rest, value)
            }
            [key, rest @ ..] if self.is_map() && !self.is_bare() => self.add_entry(key, &wrapped(rest)),
            _ => self.assign(&wrapped(keys)),
        }
    }

    /// Puts an item at `index` of the list that `keys` lead to, which is made if it is missing.
    pub fn insert(self, keys: &[&str], index: usize, item: &Fragment) -> Spliced {
        let list = keys.iter().fold(self, |node, key| node.get(key));
        if !list.is_list() || list.is_bare() {
            return self.put(keys, &item.listed());
        }
        let change =
            |list: &mut Json| list.as_array_mut().into_iter().for_each(|it| it.insert(index, item.value.clone()));
        list.check_own(list)?;
        list.splice(item, change, |item| match list.is_block() {
            true => list.block_item(index, item),
            false => list.flow_member(&list.items().map(Node::written).collect::<Vec<_>>(), index, &item.in_flow()),
        })
    }

    fn add_entry(self, key: &str, value: &Fragment) -> Spliced {
        self.check_own(self)?;
        let change = |map: &mut Json| map[key] = value.value.clone();
        self.splice(value, change, |value| {
            if !self.is_block() {
                let entries = self.entries().map(|(key, value)| key.written().start..value.written().end);
                let mut entries: Vec<_> = entries.collect();
                entries.sort_by_key(|entry| entry.start);
                let has_quotes = self.entries().last().is_some_and(|(key, _)| key.span().text().starts_with('"'));
                let key = if has_quotes { quoted(key) } else { scalar(key, Style::FlowPlain) };
                let entry = format!("{key}: {}", value.in_flow());
                return self.flow_member(&entries, entries.len(), &entry);
            }
            let column = self.column(self.written().start);
            let (at, entry) = (self.end_of_block(column), value.under(key, self.document.indents()).at(column));
            Some(vec![(at..at, format!("\n{}{entry}", " ".repeat(column)))])
        })
    }

    fn assign(self, value: &Fragment) -> Spliced {
        // As texts, since the order of keys counts.
        let [old, new] = [&self.to_json(), &value.value].map(Json::to_string);
        if old == new {
            return Ok(self.document.clone());
        }
        self.check_own(self.parent())?;
        let value = self.scalar().map_or_else(|| value.clone(), |old| value.in_quotes(old.style));
        self.splice(&value, |old| *old = value.value.clone(), |value| self.replacement(value))
    }

    fn replacement(self, value: &Fragment) -> Option<Splices> {
        let (old, text) = (self.written(), self.source());
        let Some(key) = self.key().present().map(Node::written) else {
            return Some(vec![(
                old.clone(),
                if self.is_in_flow() { value.in_flow() } else { value.at(self.column(old.start)) },
            )]);
        };
        let colon = next_token(text, key.end).filter(|&at| text[at..].starts_with(':'))? + 1;
        if self.is_in_flow() {
            return Some(vec![if old.is_empty() {
                (colon..colon, format!(" {}", value.in_flow()))
            } else {
                (old, value.in_flow())
            }]);
        }
        let new = value.after_key(self.column(key.start), self.document.indents());
        let (old, key_line_end) = (if old.is_empty() { colon..colon } else { old }, self.line_end(colon));
        // An anchor stays before the value, and a comment on the line of the key.
        let head = &text[colon..old.start.min(key_line_end)];
        let slot = colon + head.split(" #").next().unwrap_or(head).trim_end().len();
        Some(match (old.start <= key_line_end, value.form) {
            (true, Form::Inline) if !old.is_empty() => vec![(old, new[1..].to_owned())],
            (true, Form::Inline) => vec![(old, new)],
            (true, _) => vec![(slot..old.end, String::new()), (self.line_end(old.end)..self.line_end(old.end), new)],
            (false, Form::Inline) => vec![(slot..slot, new), (key_line_end..self.line_end(old.end), String::new())],
            (false, _) => vec![(key_line_end..self.line_end(old.end), new)],
        })
    }

    fn block_item(self, index: usize, item: &Fragment) -> Option<Splices> {
        let (text, items) = (self.source(), self.items().collect::<Vec<_>>());
        let (colon, dash) = self.first_dash()?;
        let column = self.column(dash);
        let width = 1 + indent_of(&text[dash + 1..]);
        let width = if text[dash + width..].starts_with(['\r', '\n', '#']) { 2 } else { width.max(2) };
        let is_spaced = items.windows(2).next().is_some_and(|pair| {
            let between = text.get(pair[0].written().end..pair[1].written().start).unwrap_or_default();
            between.split_inclusive('\n').skip(1).any(|line| line.ends_with('\n') && line.trim().is_empty())
        });
        let (gap, item) = (if is_spaced { "\n" } else { "" }, " ".repeat(column) + &item.after_dash(column, width));
        // A comment above an item is about that item, so the new one goes right after the one before.
        let (at, new) = match index.checked_sub(1) {
            Some(before) => (items[before].end_of_block(column), format!("{gap}\n{item}")),
            None => (self.line_end(colon), format!("\n{item}{gap}")),
        };
        Some(vec![(at..at, new)])
    }

    /// Puts `new` among the `members` of this bracketed collection, on a line of its own if they have theirs.
    fn flow_member(self, members: &[Range<usize>], index: usize, new: &str) -> Option<Splices> {
        let (text, open) = (self.source(), self.written().start + 1);
        let Some(beside) = members.get(index.saturating_sub(1)) else {
            return Some(vec![(open..open, new.to_owned())]);
        };
        let margin = &text[self.document.file().line_at(beside.start).start..beside.start];
        let gap = if margin.trim().is_empty() { format!("\n{margin}") } else { " ".to_owned() };
        if index == 0 {
            let at = next_token(text, open)?;
            return Some(vec![(at..at, format!("{new},{gap}"))]);
        }
        let (end, line_end) = (beside.end, self.line_end(beside.end));
        let (rest, has_comma) =
            text[end..line_end].trim().strip_prefix(',').map_or((&text[end..line_end], false), |it| (it, true));
        Some(match rest.trim_start().starts_with('#') && gap != " " {
            true if has_comma => vec![(line_end..line_end, format!("{gap}{new},"))],
            true => vec![(end..end, ",".to_owned()), (line_end..line_end, format!("{gap}{new}"))],
            false => vec![(end..end, format!(",{gap}{new}"))],
        })
    }

    /// Writes the value as its author did, or else on one line, whichever first reads back as `change` has it.
    fn splice(
        self,
        value: &Fragment,
        change: impl FnOnce(&mut Json),
        write: impl Fn(&Fragment) -> Option<Splices>,
    ) -> Spliced {
        let (file, mut expected) = (self.document.file(), self.document.root().to_json());
        expected.pointer_mut(&self.pointer()).map(change);
        let attempt = |value: &Fragment| {
            let edits: Vec<_> =
                write(value)?.into_iter().map(|(range, text)| Edit { span: file.span(range), text }).collect();
            edits.windows(2).all(|pair| pair[0].span.range.end <= pair[1].span.range.start).then_some(())?;
            let (document, findings) = parse_by_name(&File::new(file.path(), applied(&edits)));
            (findings.is_empty() && document.root().to_json() == expected).then_some(document)
        };
        let as_json = || Fragment { text: value.value.to_string(), ..Fragment::of(value.value.clone()) };
        let written = attempt(value).or_else(|| attempt(&Fragment::of(value.value.clone())));
        written.or_else(|| attempt(&as_json())).ok_or_else(|| {
            let why = if self.document.uses.is_empty() {
                "as it is laid out"
            } else {
                "and nothing else: an alias may repeat it"
            };
            format!("`{}` cannot be changed {why}", self.pointer())
        })
    }

    /// The text of `holder` must be written where it stands, or the change would be made somewhere else.
    fn check_own(self, holder: Node) -> Result<(), String> {
        holder.use_site().map_or(Ok(()), |alias| {
            Err(format!(
                "`{}` comes from the alias `{}`: change it at its anchor, by hand",
                self.pointer(),
                alias.text()
            ))
        })
    }

    fn source(self) -> &'a str {
        self.document.file().text()
    }

    /// Where the node stands in the text: for an alias, that is the alias.
    fn written(self) -> Range<usize> {
        let range = self.document.uses.get(&self.id).unwrap_or(&self.slot().range);
        range.start as usize..range.end as usize
    }

    fn is_bracketed(self) -> bool {
        self.scalar().is_none() && self.span().text().starts_with(if self.is_map() { '{' } else { '[' })
    }

    fn is_in_flow(self) -> bool {
        self.ancestors().skip(1).any(Node::is_bracketed)
    }

    /// An empty pair of brackets shows no style to keep.
    fn is_bare(self) -> bool {
        self.children().next().is_none() && !self.is_in_flow() && !self.span().text().contains('#')
    }

    fn is_merged(self) -> bool {
        self.document.uses.contains_key(&self.key().id)
    }

    fn column(self, offset: usize) -> usize {
        self.source()[self.document.file().line_at(offset).start..offset].chars().count()
    }

    fn line_end(self, offset: usize) -> usize {
        self.document.file().line_at(offset).end
    }

    /// The colon before this list, and its first dash.
    fn first_dash(self) -> Option<(usize, usize)> {
        let text = self.source();
        let colon = next_token(text, self.key().present()?.written().end)?;
        let mut at = next_token(text, colon + 1)?;
        while text[at..].starts_with(['&', '!']) {
            at = next_token(text, at + text[at..].find(char::is_whitespace)?)?;
        }
        text[at..].starts_with('-').then_some((colon, at))
    }

    /// The end of the node's last line, or of the comments below it that are indented beyond `column`.
    fn end_of_block(self, column: usize) -> usize {
        let (text, mut end) = (self.source(), self.line_end(self.written().end));
        let last = self.descendants().last().unwrap_or(self);
        let keeps_blanks = last.scalar().is_some_and(|it| it.style == Style::Block && it.text.ends_with("\n\n"));
        while let Some(start) = text[end..].find('\n').map(|at| end + at + 1).filter(|&start| start < text.len()) {
            let line = &text[start..self.line_end(start)];
            let is_inner_comment = line.trim_start().starts_with('#') && indent_of(line) > column;
            if !(is_inner_comment || keeps_blanks && line.trim().is_empty()) {
                break;
            }
            end = start + line.len();
        }
        end
    }
}

impl Document {
    fn indents(&self) -> Indents {
        let nested = || self.root().descendants().filter(|node| node.is_block() && node.use_site().is_none());
        let depth = |node: Node, start: usize| {
            node.column(start).checked_sub(node.column(node.key().present()?.written().start))
        };
        let mapping =
            nested().filter(|it| it.is_map()).find_map(|map| depth(map, map.written().start)).unwrap_or(2).max(1);
        let list = nested().filter(|it| it.is_list()).find_map(|list| depth(list, list.first_dash()?.1));
        Indents { mapping, list: list.unwrap_or(mapping) }
    }
}

/// The first offset from `at` on that is neither white space nor in a comment.
pub(super) fn next_token(text: &str, mut at: usize) -> Option<usize> {
    loop {
        at += text.get(at..)?.find(|character: char| !character.is_whitespace())?;
        if !text[at..].starts_with('#') {
            return Some(at);
        }
        at += text[at..].find('\n')?;
    }
}
