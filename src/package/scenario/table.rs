//! Placeholders, `<name>`, and their values: a row of `examples`, else `values`, else the `values` of an opening.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::finding::{Code, Finding};
use crate::model::scenario::MAX_EXAMPLES;
use crate::shape::Fault;
use crate::suggest::closest;
use crate::yaml::{Document, Node, NodeId, Size};

/// How many nodes, roughly, all the rows of one file may come to.
const MAX_WEIGHT: usize = 2_000_000;

/// How many slips of one row are looked into. Each is held against all the names of the file.
const MAX_SLIPS: usize = 20;

pub struct Table {
    /// One absent row for a scenario without a table.
    rows: Vec<NodeId>,
    /// The `values` of the scenario, then of each opening.
    defaults: Vec<NodeId>,
}

impl Table {
    /// Also reports the scenario's values that fill nothing: a misspelt one would silently leave a default in force.
    pub fn read(document: &Document, openings: &[NodeId], findings: &mut Vec<Finding>) -> Self {
        let root = document.root();
        let roots = || [root].into_iter().chain(openings.iter().map(|&opening| document.node(opening)));
        let rows: Vec<_> = root.get("examples").items().filter(|row| row.is_map()).take(MAX_EXAMPLES).collect();
        let defaults: Vec<_> = roots().map(|root| root.get("values")).collect();
        let used: BTreeSet<_> =
            roots().flat_map(fillable).flat_map(|node| marks(node.text())).filter_map(|(_, name)| name).collect();
        // A placeholder without any value is reported where it stands, with a stray key as the likely one.
        let given: BTreeSet<_> =
            defaults.iter().chain(&rows).flat_map(|values| values.entries()).map(|(key, _)| key.text()).collect();
        let unset: Vec<_> = used.difference(&given).copied().collect();
        for values in rows.iter().chain(&defaults[..1]).filter(|_| document.is_complete()) {
            // The `values` of a file without steps are there for the scenarios that open with it.
            let only_opens = values.id == defaults[0].id && roots().all(|root| root.get("steps").items().len() == 0);
            for (key, _) in
                values.entries().filter(|(key, _)| !only_opens && !used.contains(key.text())).take(MAX_SLIPS)
            {
                if closest(key.text(), unset.iter().copied()).is_none() {
                    let message = format!("no `<{}>` stands in this scenario or in its opening", key.text());
                    findings.push(key.unknown(Code::UnknownPlaceholder, message, used.iter().copied()));
                }
            }
        }
        let ids = |nodes: Vec<Node>| nodes.iter().map(|node| node.id).collect();
        Self { rows: if rows.is_empty() { vec![NodeId::ABSENT] } else { ids(rows) }, defaults: ids(defaults) }
    }

    /// How many nodes the rows come to, unless too many: a small file can multiply itself, as with aliases.
    pub fn weight(&self, template: &Document) -> Option<usize> {
        let names: Vec<_> =
            fillable(template.root()).flat_map(|node| marks(node.text())).filter_map(|mark| mark.1).collect();
        let weight = |size: Size| size.nodes + size.characters / 64;
        // Each row copies every node of the template, even those that an opening left over.
        let whole = weight(Size { nodes: template.nodes(), ..Size::of(template.root()) });
        let mut weights = self.rows.iter().flat_map(|&row| {
            let values = names.iter().map(move |name| self.value(template.node(row), name));
            [whole].into_iter().chain(values.map(move |value| value.map_or(1, |value| weight(Size::of(value)))))
        });
        weights.try_fold(MAX_WEIGHT, usize::checked_sub).map(|left| MAX_WEIGHT - left)
    }

    fn value<'a>(&self, row: Node<'a>, name: &str) -> Option<Node<'a>> {
        let defaults = self.defaults.iter().map(|&values| row.document().node(values));
        [row].into_iter().chain(defaults).find_map(|values| values.get(name).present())
    }

    /// The document once for each row, with the placeholders that could not be filled.
    pub fn fill<'a>(&'a self, template: &'a Document) -> impl Iterator<Item = (Document, Vec<Fault>)> {
        let marked: Vec<_> = fillable(template.root()).filter(|node| marks(node.text()).next().is_some()).collect();
        self.rows.iter().map(move |&row| {
            let (mut document, mut faults) = (template.clone(), Vec::new());
            for &node in marked.iter().filter(|_| template.is_complete()) {
                if let Some(Fault { finding, .. }) = faults.get(MAX_SLIPS - 1) {
                    faults.push(Fault { node: node.id, finding: finding.clone() });
                } else if let Err(finding) = self.fill_scalar(&mut document, node, template.node(row)) {
                    faults.push(Fault { node: node.id, finding: *finding });
                }
            }
            (document, faults)
        })
    }

    /// A placeholder that is a whole unquoted value takes the value with its type. Any other takes its text.
    fn fill_scalar(&self, document: &mut Document, node: Node, row: Node) -> Result<(), Box<Finding>> {
        let is_name = node.id == node.document().root().get("name").id;
        let is_bare = node.scalar().is_some_and(|scalar| scalar.style.is_plain()) && node.key().id != node.id;
        let mut replacements = Vec::new();
        for (range, name) in marks(node.text()) {
            let Some(name) = name else {
                replacements.push((range, String::new()));
                continue;
            };
            let value = self.value(row, name).ok_or_else(|| self.without_value(node, range.clone(), row))?;
            if is_bare && !is_name && range.len() == node.text().len() {
                document.fill(node.id, value.id);
                return Ok(());
            }
            if value.scalar().is_none() {
                let message = format!("`<{name}>` stands in a text, but its value is a list or a mapping");
                let finding = node.finding_at(node.span_within(range), Code::InvalidTest, message);
                return Err(finding.related(value.focus(), "this value").into());
            }
            replacements.push((range, value.text().to_owned()));
        }
        document.rewrite(node.id, replacements);
        // Filling in texts gives a text: `<year>` and `.<number>` must not add up to a fraction.
        document.retype(node.id, crate::yaml::Typed::Text);
        Ok(())
    }

    fn without_value(&self, node: Node, range: Range<usize>, row: Node) -> Finding {
        let (document, inner) = (node.document(), range.start + 1..range.end - 1);
        let (name, span) = (&node.text()[inner.clone()], node.span_within(range));
        if self.rows.iter().any(|&other| document.node(other).has(name)) {
            return row
                .finding(Code::UnknownPlaceholder, format!("this example gives no value for `<{name}>`"))
                .hint("add it to this row, or give it a default under `values`");
        }
        let sources = self.rows.iter().chain(&self.defaults).flat_map(|&values| document.node(values).entries());
        let known: BTreeSet<_> = sources.map(|(key, _)| key.text()).collect();
        let finding = node.finding_at(span, Code::UnknownPlaceholder, format!("`<{name}>` has no value"));
        match closest(name, known) {
            Some(meant) => finding.suggest(name, [meant], |meant| node.replace(inner, meant)),
            None => {
                finding.hint(format!("give it one under `examples` or `values`; for the text itself write `<<{name}>`"))
            }
        }
    }
}

/// The keys and values in which placeholders count.
fn fillable(root: Node) -> impl Iterator<Item = Node> {
    let parts =
        ["name", "given", "mocks", "steps", "coverage"].into_iter().flat_map(move |key| root.get(key).descendants());
    parts.flat_map(|node| node.entries().map(|(key, _)| key).chain([node])).filter(|node| node.as_str().is_some())
}

/// Each `<name>` in a text with its name, and without a name the first `<` of each `<<name>`.
fn marks(text: &str) -> impl Iterator<Item = (Range<usize>, Option<&str>)> {
    text.match_indices('<').filter_map(|(start, _)| {
        let rest = &text[start + 1..];
        let length = rest.find(|c: char| !(c.is_alphanumeric() || c == '_' || c == '-'))?;
        let mark = match text[..start].ends_with('<') {
            true => (start - 1..start, None),
            false => (start..start + length + 2, Some(&rest[..length])),
        };
        (rest.starts_with(char::is_alphabetic) && rest[length..].starts_with('>')).then_some(mark)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comparisons_and_variables_are_not_placeholders() {
        let found: Vec<_> = marks("<a-1> a<b && c>d <2> ${A} <<b> <сумма><").collect();
        assert_eq!(found, [(0..5, Some("a-1")), (26..27, None), (31..43, Some("сумма"))]);
    }
}
