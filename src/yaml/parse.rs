//! Builds the tree from the parser's events, and refuses what the platform refuses.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use saphyr_parser::{Event, Parser, ScalarStyle, Tag};

use super::scalar::{self, Scalar, Style, Typed, quoted_length};
use super::size::Size;
use super::syntax_error;
use super::tree::{Content, Document, Node, NodeId};
use crate::compact;
use crate::finding::{Code, Finding, Safety};
use crate::source::{Edit, File};

const MAX_DEPTH: usize = Size::FILE.depth;

/// Reads a YAML file. After a syntax error the tree holds what came before it.
pub fn parse(file: &Arc<File>) -> (Document, Vec<Finding>) {
    Builder::new(file, false).run(file.text())
}

/// Reads a JSON file into the same kind of tree.
pub fn parse_json(file: &Arc<File>) -> (Document, Vec<Finding>) {
    match serde_json::from_str::<serde::de::IgnoredAny>(file.content()) {
        // The YAML parser only finds the positions, and must not meet surrogate escapes, which YAML lacks.
        Ok(_) => Builder::new(file, true).run(&file.text().replace("\\ud", "\\u0").replace("\\uD", "\\u0")),
        Err(error) => (Document::unread(file.clone()), vec![syntax_error::explain_json(file, &error)]),
    }
}

/// Reads a file as JSON if its name ends in `.json`, otherwise as YAML.
pub fn parse_by_name(file: &Arc<File>) -> (Document, Vec<Finding>) {
    if file.path().extension().is_some_and(|extension| extension == "json") { parse_json(file) } else { parse(file) }
}

/// A collection whose end has not been read yet.
struct Open {
    is_map: bool,
    start: usize,
    anchor: usize,
    /// It begins with `{` or `[`.
    bracketed: bool,
    in_flow: bool,
    /// For a mapping, keys and values in turn.
    children: Vec<NodeId>,
}

struct Builder<'a> {
    file: &'a Arc<File>,
    json: bool,
    document: Document,
    findings: Vec<Finding>,
    open: Vec<Open>,
    anchors: HashMap<usize, NodeId>,
    anchor_names: HashMap<&'a str, Range<usize>>,
    merge_keys: HashSet<NodeId>,
    /// The last character index converted, and its byte offset: the parser counts characters.
    cursor: (usize, usize),
    ascii: bool,
    /// Where the last node that was read ends.
    read_to: usize,
    /// The characters in the scalars that aliases have repeated.
    repeated: usize,
    oversized: bool,
}

type Step = Result<(), Box<Finding>>;

impl<'a> Builder<'a> {
    fn new(file: &'a Arc<File>, json: bool) -> Self {
        Self {
            file,
            json,
            document: Document::empty(file.clone()),
            findings: Vec::new(),
            open: Vec::new(),
            anchors: HashMap::new(),
            anchor_names: HashMap::new(),
            merge_keys: HashSet::new(),
            cursor: (0, 0),
            ascii: file.text().is_ascii(),
            read_to: 0,
            repeated: 0,
            oversized: false,
        }
    }

    fn run(mut self, text: &str) -> (Document, Vec<Finding>) {
        let source = text.chars().count();
        let read = self.within_limits(Size { source, ..Size::default() }).and_then(|()| self.read(text));
        while !self.open.is_empty() {
            self.close(None);
        }
        self.document.size = Size { source, ..Size::of(self.document.root()) };
        let control = if self.json { None } else { syntax_error::control_character(self.file) };
        let refusal = match read {
            Ok(()) => self.within_limits(self.document.size).err().map(|finding| *finding),
            Err(finding) => Some(control.clone().unwrap_or(*finding)),
        };
        self.document.complete = refusal.is_none();
        // A syntax error may hide the excess of what came before it.
        if self.oversized || self.document.size.excess(Size::FILE).is_some() {
            self.findings.clear();
            self.keep_identity();
        }
        self.findings.extend(refusal.or(control));
        self.document.slots = compact::exact(self.document.slots);
        (self.document, self.findings)
    }

    /// Empties all but the top two levels, which say what the file defines, so that nothing else has to bear its size.
    fn keep_identity(&mut self) {
        let deeper: Vec<_> = self.document.root().children().flat_map(Node::children).map(|node| node.id).collect();
        for id in deeper {
            match &mut self.document.slots[id.index()].content {
                Content::List(items) => items.clear(),
                Content::Map(entries) => entries.clear(),
                _ => {}
            }
        }
        // It has its own finding, and should not sink its package too. Its nodes still take memory.
        let source = self.document.size.source.min(Size::FILE.source);
        self.document.size = Size { nodes: self.document.slots.len(), source, ..Size::default() };
    }

    fn read(&mut self, text: &str) -> Step {
        let mut documents = 0;
        for event in Parser::new_from_str(text) {
            let (event, span) = event.map_err(|error| {
                let offset = self.byte(error.marker().index());
                // The scanner reads ahead, and has a limit of its own on brackets.
                if error.info().contains("recursion limit") {
                    return self.too_deep(offset..offset);
                }
                let flow_start = self.open.iter().find(|open| open.in_flow).map(|open| open.start);
                Box::new(syntax_error::explain(self.file, error.info(), offset, flow_start))
            })?;
            let range = self.byte(span.start.index())..self.byte(span.end.index());
            match event {
                Event::DocumentStart(_) if documents > 0 => {
                    return Err(syntax_error::second_document(self.file, range).into());
                }
                Event::DocumentStart(_) => documents += 1,
                Event::Scalar(value, style, anchor, tag) => self.scalar(&value, style, anchor, tag.as_deref(), range),
                Event::SequenceStart(anchor, tag) => self.begin(false, anchor, tag.as_deref(), range)?,
                Event::MappingStart(anchor, tag) => self.begin(true, anchor, tag.as_deref(), range)?,
                Event::SequenceEnd | Event::MappingEnd => self.close(Some(range.start)),
                Event::Alias(anchor) => self.alias(anchor, range)?,
                _ => {}
            }
            // Merges and repeated keys may yet drop some, so this only stops a file that is far past the limits.
            let so_far =
                Size { nodes: self.document.slots.len() / 2, characters: self.repeated / 2, ..Size::default() };
            self.within_limits(so_far)?;
        }
        Ok(())
    }

    fn byte(&mut self, character: usize) -> usize {
        let text = self.file.text();
        if self.ascii {
            return character.min(text.len());
        }
        let (index, offset) = &mut self.cursor;
        while *index < character && *offset < text.len() {
            (*index, *offset) = (*index + 1, text.ceil_char_boundary(*offset + 1));
        }
        while *index > character {
            (*index, *offset) = (*index - 1, text.floor_char_boundary(*offset - 1));
        }
        *offset
    }

    fn invalid(&self, range: Range<usize>, message: impl Into<String>) -> Finding {
        Finding::new(Code::InvalidYaml, self.file.span(range), message)
    }

    fn within_limits(&mut self, size: Size) -> Step {
        size.excess(Size::FILE).map_or(Ok(()), |excess| Err(self.too_large(0..0, &excess)))
    }

    fn too_deep(&mut self, range: Range<usize>) -> Box<Finding> {
        self.too_large(range, &format!("more than {MAX_DEPTH} levels of nesting"))
    }

    fn too_large(&mut self, range: Range<usize>, excess: &str) -> Box<Finding> {
        self.oversized = true;
        Box::new(self.invalid(range, format!("the platform refuses a file with {excess}, aliases expanded")))
    }

    /// Steps over a node's anchor and tag, which the parser counts as part of it.
    fn skip_properties(&mut self, mut at: usize, count: usize) -> usize {
        let text = self.file.text();
        for _ in 0..count {
            let end = text[at..].find([' ', '\t', '\r', '\n', ',', ']', '}']).map_or(text.len(), |length| at + length);
            if text[at..].starts_with('&')
                && let Some(first) = self.anchor_names.insert(&text[at..end], at..end)
            {
                let finding = self.invalid(at..end, format!("the anchor `{}` is defined twice", &text[at..end]));
                self.findings.push(finding.related(self.file.span(first), "first defined here"));
            }
            at = text.len() - text[end..].trim_start().len();
            while text[at..].starts_with('#') {
                at = text.len() - text[self.file.line_at(at).end..].trim_start().len();
            }
        }
        at
    }

    fn scalar(&mut self, value: &str, style: ScalarStyle, anchor: usize, tag: Option<&Tag>, range: Range<usize>) {
        let text = self.file.text();
        let start = self.skip_properties(range.start, usize::from(anchor > 0) + usize::from(tag.is_some()));
        let written = text.get(start..range.end).unwrap_or("");
        let (style, length) = match style {
            ScalarStyle::Plain if self.open.last().is_some_and(|open| open.in_flow) => {
                (Style::FlowPlain, written.len())
            }
            ScalarStyle::Plain => (Style::Plain, written.len()),
            ScalarStyle::SingleQuoted => (Style::SingleQuoted, quoted_length(written)),
            ScalarStyle::DoubleQuoted => (Style::DoubleQuoted, quoted_length(written)),
            ScalarStyle::Literal | ScalarStyle::Folded => (Style::Block, written.trim_end().len()),
        };
        let decoded: Option<String> = self.json.then(|| serde_json::from_str(&written[..length]).ok()).flatten();
        let value = decoded.as_deref().unwrap_or(value);
        let tagged =
            tag.filter(|tag| tag.is_yaml_core_schema()).and_then(|tag| scalar::resolve_tagged(&tag.suffix, value));
        let is_key = self.open.last().is_some_and(|open| open.is_map && open.children.len() % 2 == 0);
        let range = match value {
            _ if tag.is_some_and(|tag| tag.suffix != "merge") && tagged.is_none() => {
                range.start..range.end.min(start + length)
            }
            "" if style.is_plain() && self.open.last().is_some_and(|open| open.is_map) => self.read_to..self.read_to,
            "" if style.is_plain() => range.start..range.start,
            _ => start..start + length,
        };
        let merges = tag.map_or(style.is_plain() && value == "<<", |tag| tag.suffix == "merge");
        let typed = match tag {
            _ if merges && is_key => Ok(Typed::Text),
            _ if merges => Err("the platform reads a plain `<<` only as a merge key".to_owned()),
            Some(tag) => tagged.ok_or_else(|| syntax_error::bad_tag(tag)),
            None if !style.is_plain() => Ok(Typed::Text),
            None if self.json => scalar::resolve_json(value).map_err(str::to_owned),
            None if style == Style::FlowPlain && value.contains('?') => {
                Err("the platform cannot read `?` in an unquoted value inside `{}` or `[]`".to_owned())
            }
            None => scalar::resolve(value).map_err(str::to_owned),
        };
        let typed = typed.unwrap_or_else(|message| {
            let mut finding = self.invalid(range.clone(), message);
            if tag.is_none_or(|tag| !tag.is_yaml_core_schema()) && style.is_plain() {
                let meant = if tag.is_some() { &text[range.clone()] } else { value };
                let quote = Edit { span: self.file.span(range.clone()), text: super::quoted(meant) };
                finding = finding.hint(format!("to make it text, write {}", quote.text));
                finding =
                    finding.fix(if value.contains('?') { Safety::Safe } else { Safety::Unsafe }, "quote it", [quote]);
            }
            self.findings.push(finding);
            Typed::Text
        });
        let content = Content::Scalar(Scalar::new(compact::shared(value), typed, style));
        let id = self.document.push(content, range.start as u32..range.end as u32, 0);
        if is_key && merges {
            self.merge_keys.insert(id);
        }
        if is_key && !self.json {
            self.findings.extend(syntax_error::tab_after_key(self.file, range.end));
        }
        self.attach(id, anchor, range.end);
    }

    fn begin(&mut self, is_map: bool, anchor: usize, tag: Option<&Tag>, range: Range<usize>) -> Step {
        if self.open.len() > MAX_DEPTH {
            return Err(self.too_deep(range));
        }
        let start = self.skip_properties(range.start, usize::from(anchor > 0) + usize::from(tag.is_some()));
        if let Some(tag) = tag.filter(|tag| !tag.is_yaml_core_schema() || tag.suffix != ["seq", "map"][is_map as usize])
        {
            self.findings.push(self.invalid(range.start..start, syntax_error::bad_tag(tag)));
        }
        let bracketed = self.file.text()[start..].starts_with(if is_map { '{' } else { '[' });
        let in_flow = bracketed || self.open.last().is_some_and(|open| open.in_flow);
        self.open.push(Open { is_map, start, anchor, bracketed, in_flow, children: Vec::new() });
        Ok(())
    }

    fn close(&mut self, bracket: Option<usize>) {
        let Some(open) = self.open.pop() else { return };
        // After a trailing comma the parser puts the end of a mapping at that comma.
        let text = self.file.text();
        let end = bracket
            .and_then(|at| if text[at..].starts_with(',') { super::splice::next_token(text, at + 1) } else { Some(at) })
            .filter(|_| open.bracketed)
            .map_or(self.read_to, |at| at + 1)
            .clamp(open.start, self.file.text().len());
        let end = self.file.text().ceil_char_boundary(end);
        let content =
            if open.is_map { Content::Map(self.entries(&open.children)) } else { Content::List(open.children) };
        let id = self.document.push(content, open.start as u32..end as u32, 0);
        self.attach(id, open.anchor, end);
    }

    fn alias(&mut self, anchor: usize, range: Range<usize>) -> Step {
        let Some(&definition) = self.anchors.get(&anchor) else {
            return Err(self.invalid(range, "this alias stands inside the node that it names").into());
        };
        let size = Size::of(self.document.node(definition));
        self.repeated += size.characters;
        if self.open.len() + size.depth > MAX_DEPTH {
            return Err(self.too_deep(range));
        }
        let id = self.document.copy(None, definition);
        self.document.uses.insert(id, range.start as u32..range.end as u32);
        self.attach(id, 0, range.end);
        Ok(())
    }

    fn attach(&mut self, id: NodeId, anchor: usize, end: usize) {
        if anchor > 0 {
            self.anchors.insert(anchor, id);
        }
        self.read_to = self.read_to.max(end);
        match self.open.last_mut() {
            Some(open) => open.children.push(id),
            None => self.document.root = id,
        }
    }

    /// Pairs keys with values. Merged entries come first and own keys win, each key keeping its first position.
    fn entries(&mut self, children: &[NodeId]) -> Vec<(NodeId, NodeId)> {
        let (mut entries, mut own) = (Vec::new(), Vec::with_capacity(children.len() / 2));
        for &[key, value] in children.as_chunks().0 {
            if self.merge_keys.contains(&key) {
                self.merge(value, &mut entries);
            } else if self.document.node(key).scalar().is_some() {
                own.push((key, value));
            } else {
                self.findings.push(syntax_error::collection_key(self.document.node(key).span()));
            }
        }
        let merged = entries.len();
        let name = |key: NodeId| self.document.node(key).text();
        let repeats =
            |(index, entry): (usize, &(NodeId, NodeId))| own[..index].iter().any(|e| name(e.0) == name(entry.0));
        if merged == 0 && own.len() <= 16 && !own.iter().enumerate().any(repeats) {
            return own;
        }
        let mut unique = indexmap::IndexMap::new();
        for (index, (key, value)) in entries.into_iter().chain(own).enumerate() {
            match unique.insert(name(key), (index, key, value)) {
                Some((earlier, first, _)) if earlier >= merged && !self.json => {
                    let message = format!("the key `{}` appears twice in this mapping", name(key));
                    let finding = Finding::new(Code::DuplicateKey, self.document.node(key).span(), message);
                    let first = self.document.node(first).span();
                    self.findings.push(finding.related(first, "the platform silently drops this value"));
                }
                _ => {}
            }
        }
        unique.into_values().map(|(_, key, value)| (key, value)).collect()
    }

    fn merge(&mut self, value: NodeId, entries: &mut Vec<(NodeId, NodeId)>) {
        let value = self.document.node(value);
        let mut sources: Vec<_> =
            if value.is_list() { value.items().map(|item| item.id).collect() } else { vec![value.id] };
        // Later entries overwrite earlier ones, and the first mapping of a list must win.
        sources.reverse();
        for source in sources {
            let Content::Map(merged) = self.document.slots[source.index()].content.clone() else {
                let span = self.document.node(source).span();
                self.findings.push(self.invalid(span.range, "`<<` merges a mapping or a list of mappings"));
                continue;
            };
            if let Some(alias) = self.document.uses.get(&source).cloned() {
                self.document
                    .uses
                    .extend(merged.iter().flat_map(|&(key, value)| [(key, alias.clone()), (value, alias.clone())]));
            }
            entries.extend(merged);
        }
    }
}
