//! The cases in which a rename would miss a place, or change what a name means.

use super::{Rename, words};
use crate::index::{Index, schema};
use crate::model::Kind;
use crate::shape::Sort;
use crate::source::Edit;
use crate::yaml::Node;

impl Rename<'_> {
    pub(super) fn check_file(&self, index: &Index) -> Result<(), String> {
        let (source, old) = (index.source, &*self.old.name);
        let first = |wanted: &dyn Fn(&str) -> bool| {
            source.document.scalars().map(|id| source.document.node(id)).find(|node| wanted(node.text()))
        };
        let has_word = |text: &str| words(text, old).next().is_some();
        let may_name =
            self.kind.is_some() || index.is_scenario() || matches!(index.kind(), Some(Kind::Process | Kind::View));
        if may_name && !source.is_sound() && has_word(source.document.file().text()) {
            return Err(format!("`{old}` cannot be renamed until the errors of shape in `{}` are fixed", source.path));
        }
        let elements = index.elements(source.root());
        if elements.iter().any(|element| element.is(&self.old))
            && let Some(taken) = elements.iter().find(|element| element.name == self.new)
        {
            return Err(format!("the id `{}` is taken by a {} (see `{}`)", self.new, taken.sort.noun(), source.path));
        }
        let unfollowed = match self.old.sort {
            Sort::Field if source.path.starts_with("i18n/") => {
                first(&|text| text.split_once(".fields.").is_some_and(|(_, path)| has_word(path)))
                    .map(|node| (node, "this label is found by the field's name"))
            }
            Sort::Field | Sort::Stage | Sort::Milestone if index.kind() == Some(Kind::Component) => {
                let variable = if self.old.sort == Sort::Field { "data" } else { self.old.sort.noun() };
                first(&|text| text.contains(variable) && has_word(text))
                    .map(|node| (node, "a component does not say which process it shows"))
            }
            _ => None,
        };
        unfollowed.map_or(Ok(()), |(node, why)| Err(self.refusal(node, why)))
    }

    /// An expression that computes a whole object gives it the fields that it knows.
    pub(super) fn check_write<'a>(&self, index: &Index<'a>, value: Node<'a>) -> Result<(), String> {
        let target = value.key().present().and_then(|key| index.schema_under(key));
        let is_empty = matches!(value.text().trim(), "[]" | "{}" | "null");
        if !is_empty && target.is_some_and(|target| schema::holds(target, &self.old)) {
            let why = format!("`{}` is written whole, from a value that keeps the old name", value.key().text());
            return Err(self.refusal(value, &why));
        }
        Ok(())
    }

    /// Keywords such as `default`, `dependentRequired` and `$ref` may name a field too.
    pub(super) fn check_schema(&self, index: &Index, edits: &[Edit]) -> Result<(), String> {
        let (data, old) = (index.source.spec().get("data"), &*self.old.name);
        if index.kind() != Some(Kind::Process) || !schema::holds(data, &self.old) {
            return Ok(());
        }
        let is_edited = |node: Node| {
            let span = node.span();
            edits.iter().any(|it| it.span.file.path() == span.file.path() && span.range.contains(&it.span.range.start))
        };
        let followed = ["properties", "items", "additionalProperties", "$defs", "type", "title", "description"];
        let holders = data.descendants().filter(|schema| schema::holds(*schema, &self.old));
        let keywords = holders.flat_map(Node::entries).filter(|(key, _)| !followed.contains(&key.text()));
        let values = keywords.flat_map(|(_, value)| value.descendants());
        let mut names = values.flat_map(|node| node.entries().map(|(key, _)| key).chain([node]));
        let pointer = format!("/properties/{old}");
        let missed = names.find(|node| node.text() == old && !is_edited(*node));
        let missed =
            missed.or_else(|| data.descendants().map(|it| it.get("$ref")).find(|it| it.text().contains(&pointer)));
        missed.map_or(Ok(()), |node| Err(self.refusal(node, "the schema names it in a way that is not followed")))
    }
}
