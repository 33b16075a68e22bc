//! The renaming of an object's key: where a shape says that it is meant, and where the text itself does.

use std::ops::Range;

use super::{Changes, Rename, in_order, words};
use crate::index::{Buffer, Definition, Index, Site};
use crate::model::Kind;
use crate::package::Object;
use crate::shape::{Form, Meaning, Shape, Sort, Text};
use crate::source::Edit;
use crate::yaml::Node;

/// The edits that give an object a new key.
pub struct KeyEdits {
    pub certain: Vec<Edit>,
    /// Where the old key stands, but nothing says what it stands for.
    pub doubtful: Vec<Edit>,
}

/// Renames all `versions` of an object of the buffer's package.
pub fn rename_key(buffer: Buffer, versions: &[&Object], key: &str) -> Result<KeyEdits, String> {
    let found = buffer.ask(|index| {
        let (mut certain, mut doubtful) = (Vec::new(), Vec::new());
        for object in versions {
            let old = Definition::declared(Sort::Object, object.source.root().get("key"));
            let rename = Rename { old, new: key, kind: Some(object.kind) };
            match rename.everywhere(buffer, index) {
                Ok(found) => certain.extend(found),
                Err(why) => return Some(Err(why)),
            }
            doubtful.extend(rename.doubts(index));
        }
        let is_edited = |Edit { span, .. }: &Edit| {
            let mut others = certain.iter().map(|edit| &edit.span).filter(|it| it.file.path() == span.file.path());
            others.any(|it| it.range.start < span.range.end && span.range.start < it.range.end)
        };
        doubtful.retain(|edit| !is_edited(edit));
        Some(Ok(KeyEdits { certain: in_order(certain), doubtful: in_order(doubtful) }))
    });
    found.unwrap_or_else(|| Err("the object is in no package".to_owned()))
}

impl Rename<'_> {
    pub(super) fn in_reference<'a>(
        &self,
        kind: Kind,
        index: &Index<'a>,
        node: Node<'a>,
        site: &Site,
    ) -> Result<Changes, String> {
        let stated = self.in_name(index, node, site)?;
        if !stated.is_empty() {
            return Ok(stated);
        }
        let is_ours = |range: &Range<usize>| match site.is_expression() {
            true => is_literal(kind, node.text(), range),
            false => is_tagged(kind, index, node, range),
        };
        Ok(words(node.text(), &self.old.name).filter(is_ours).map(|range| (range, self.new.to_owned())).collect())
    }

    /// Free values that equal the key, and strings in expressions that do.
    fn doubts(&self, index: &Index) -> Vec<Edit> {
        let (old, mut found) = (&*self.old.name, Vec::new());
        for source in index.checked.package.sources() {
            Site::walk(&source.path, source.root(), &mut |node, site| {
                let is_term =
                    |shape: &Shape| matches!(shape, Shape::Words(_) | Shape::Text(Text { form: Form::Pattern(_), .. }));
                let is_record = || node.parent().parent().key().text() == "renames";
                let is_free = || site.meaning() == Meaning::Nothing && !site.shapes().any(is_term) && !is_record();
                let text = node.text();
                let is_whole = |range: &Range<usize>| match site.is_expression() {
                    true => is_quoted(&text[..range.start], &text[range.end..]),
                    false => range.len() == text.len() && is_free() && !node.is_key(),
                };
                found.extend(words(text, old).filter(is_whole).filter_map(|range| node.replace(range, self.new)));
            });
        }
        found
    }
}

/// What stands before the key of a party of this kind.
fn tag(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Role => Some("role:"),
        Kind::Agent => Some("agent:"),
        _ => None,
    }
}

fn is_quoted(before: &str, after: &str) -> bool {
    ['\'', '"'].into_iter().any(|quote| before.ends_with(quote) && after.starts_with(quote))
}

/// Whether this part of an expression is the string `'role:key'` or `'agent:key'`, or a calendar given to `cal`.
fn is_literal(kind: Kind, text: &str, range: &Range<usize>) -> bool {
    let (before, after) = (&text[..range.start], &text[range.end..]);
    match tag(kind) {
        Some(tag) => before.strip_suffix(tag).is_some_and(|before| is_quoted(before, after)),
        None if kind == Kind::Calendar && is_quoted(before, after) => {
            let mut depth = 0;
            let open = before.rfind(|it| {
                depth += i32::from(it == ')') - i32::from(it == '(');
                depth < 0
            });
            let callee = open.map(|at| before[..at].trim_end().trim_end_matches(char::is_alphabetic));
            callee.is_some_and(|it| it.ends_with("cal.")) && after[1..].trim_start().starts_with(')')
        }
        None => false,
    }
}

/// Whether a value that its shape leaves free says by its form, or by its key, that it names an object of this kind.
fn is_tagged(kind: Kind, index: &Index, node: Node, range: &Range<usize>) -> bool {
    let (before, after) = (&node.text()[..range.start], &node.text()[range.end..]);
    let holder = if node.parent().is_list() { node.parent() } else { node };
    let (field, is_whole) = (holder.key().text(), before.is_empty() && after.is_empty());
    match kind {
        // Users' own data may have any keys.
        _ if node.is_key() || (is_whole && index.is_scenario()) => false,
        _ if let Some(tag) = tag(kind).filter(|_| !is_whole) => before == tag && after.is_empty(),
        Kind::Role => {
            let is_recipient = field == "ref" && holder.parent().get("kind").text() == "role";
            is_recipient || (field == "role" && index.kind() == Some(Kind::KnowledgePack))
        }
        Kind::Skill => matches!(field, "skill" | "invoke") && before.is_empty() && (is_whole || after.starts_with('@')),
        Kind::TaskType => {
            let mut operands = node.ancestors().skip(1).take(2).flat_map(Node::items);
            let is_compared = operands.any(|operand| operand.get("var").text().ends_with(".typeKey"));
            is_whole && (is_compared || holder.pointer().ends_with("/ensureWork/type"))
        }
        Kind::ArtifactType if is_whole => holder.pointer().ends_with("/artifact/type"),
        Kind::ArtifactType => before.ends_with(".artifact[") && after.starts_with(']'),
        Kind::Capability => is_whole && holder.pointer() == "/spec/identity/capabilities",
        Kind::KnowledgePack if is_whole => index.kind() == Some(kind) && node.pointer() == "/spec/name",
        Kind::KnowledgePack => {
            matches!(field, "knowledge" | "extends") && matches!(before, "" | "tenant:") && after.starts_with('@')
        }
        _ => false,
    }
}
