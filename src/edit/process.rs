//! Additions to a process: steps, stages, rows, reactions and the fields of forms.

use std::path::Path;

use serde_json::json;

use super::rename::check_id;
use super::{Draft, Reason, Refusal};
use crate::finding::Code;
use crate::model::Kind;
use crate::model::common::FIELD_NAME;
use crate::model::process::Process;
use crate::program::{ElementKind, Outline};
use crate::shape::{Decode, validate};
use crate::source::File;
use crate::yaml::{self, Document, Fragment, Node};

/// Where an element goes among its like.
#[derive(Clone, Copy)]
pub enum Position<'a> {
    Last,
    After(&'a str),
    Before(&'a str),
}

/// A process as it is written.
pub struct ProcessFile {
    document: Document,
    outline: Outline,
}

/// The name by which a block of steps is asked for, and the keys that lead to it from its element.
type BlockKeys = (&'static str, &'static [&'static str]);

impl ProcessFile {
    pub fn open(draft: &Draft, path: &Path) -> Result<Self, Refusal> {
        let document = draft.open(path)?;
        let root = document.root();
        if root.get("kind").text() != Kind::Process.name() || !root.get("spec").is_map() {
            return Err(Reason::NotAProcess.because("this file does not hold a process"));
        }
        Ok(Self { outline: Outline::of(&Process::decode(root.get("spec"))), document })
    }

    pub(super) fn spec(&self) -> Node<'_> {
        self.document.root().get("spec")
    }

    /// The element with this id: its kind, and the mapping that declares it.
    pub(super) fn element(&self, id: &str) -> Result<(ElementKind, Node<'_>), Refusal> {
        let found = self.outline.element(id).map(|it| (it.kind, self.document.node(it.id.node).parent()));
        let ids = self.outline.elements.iter().map(|element| element.id.as_str());
        let missing = || Reason::ElementNotFound.because(format!("the process has no element `{id}`")).among(id, ids);
        found.filter(|(_, node)| node.exists()).ok_or_else(missing)
    }

    pub(super) fn check_new_id(&self, id: &str) -> Result<(), Refusal> {
        check_id(id).map_err(|why| Reason::ElementIdInvalid.because(why))?;
        let taken =
            |kind: ElementKind| Reason::ElementIdTaken.because(format!("the id `{id}` is taken by a {}", kind.noun()));
        self.outline.element(id).map_or(Ok(()), |element| Err(taken(element.kind)))
    }

    /// Gives the step's id, and the block that it went into.
    pub fn add_step(
        &self,
        draft: &mut Draft,
        holder: &str,
        block: Option<&str>,
        position: Position,
        step: &Fragment,
    ) -> Result<(String, String), Refusal> {
        let (id, (kind, node)) = (self.id_of(step, "step")?, self.element(holder)?);
        let (noun, blocks) = (kind.noun(), blocks(kind, node));
        let list = |keys: &[&str]| keys.iter().fold(node, |node, key| node.get(key));
        let (name, keys) = match block {
            Some(block) => blocks.iter().find(|(name, _)| *name == block).ok_or_else(|| {
                let is_known =
                    matches!(block, "do" | "onCompensate" | "onTimeout") && !matches!(kind, ElementKind::Stage(_));
                let reason = if is_known { Reason::BlockNotFound } else { Reason::BlockInvalid };
                let refusal = reason.because(format!("the {noun} `{holder}` cannot have a block `{block}`"));
                refusal.among(block, blocks.iter().map(|(name, _)| *name))
            })?,
            None => (blocks
                .iter()
                .find(|(_, keys)| !matches!(position, Position::Last) && position.index(list(keys)).is_ok()))
            .or_else(|| blocks.iter().find(|(name, keys)| *name == "steps" || list(keys).is_list()))
            .ok_or_else(|| {
                let refusal = Reason::BlockNotFound.because(format!("the {noun} `{holder}` holds no steps"));
                refusal.hint("`--in` names what holds the new step, and `--after` the step before it")
            })?,
        };
        draft.save(&insert(node, keys, position.index(list(keys))?, step)?)?;
        Ok((id, format!("{noun} {holder}.{name}")))
    }

    /// Gives the stage's id.
    pub fn add_stage(&self, draft: &mut Draft, position: Position, stage: &Fragment) -> Result<String, Refusal> {
        let (id, index) = (self.id_of(stage, "stage")?, position.index(self.spec().get("stages"))?);
        draft.save(&insert(self.spec(), &["stages"], index, stage)?)?;
        Ok(id)
    }

    /// Gives the row's index.
    pub fn add_row(
        &self,
        draft: &mut Draft,
        table: &str,
        index: Option<i64>,
        row: &Fragment,
    ) -> Result<usize, Refusal> {
        let tables = self.spec().get("decisions").items();
        let node = tables.clone().find(|it| it.get("id").text() == table).ok_or_else(|| {
            let refusal = Reason::DecisionNotFound.because(format!("the process has no decision table `{table}`"));
            refusal.among(table, tables.map(|it| it.get("id").text()))
        })?;
        check_mapping(row, "row")?;
        for (side, columns, noun) in [("when", "inputs", "input"), ("then", "outputs", "output")] {
            let known = node.get(columns).items().map(|column| column.get("id").text());
            let mut names = row.value[side].as_object().into_iter().flat_map(|cells| cells.keys());
            if let Some(name) = names.find(|name| !known.clone().any(|id| id == *name)) {
                let message = format!("the table `{table}` has no {noun} `{name}`");
                return Err(Reason::DecisionColumnUnknown.because(message).among(name, known));
            }
        }
        insert_at(draft, node, "rules", index, row)
    }

    /// Gives the index of the new entry of `onEvent`.
    pub fn add_reaction(&self, draft: &mut Draft, index: Option<i64>, reaction: &Fragment) -> Result<usize, Refusal> {
        check_mapping(reaction, "reaction")?;
        insert_at(draft, self.spec(), "onEvent", index, reaction)
    }

    pub fn add_form_field(
        &self,
        draft: &mut Draft,
        step: &str,
        name: &str,
        schema: &Fragment,
        is_required: bool,
        label: Option<&str>,
    ) -> Result<(), Refusal> {
        let (kind, node) = self.element(step)?;
        let human = node.get("human");
        if !human.is_map() {
            return Err(Reason::NotAHumanStep.because(format!("the {} `{step}` is not a `human` step", kind.noun())));
        }
        let (written, _) = yaml::parse(&File::new("", yaml::quoted(name)));
        if name.ends_with('\n') || !validate(&FIELD_NAME, written.root(), Code::SchemaViolation).is_empty() {
            let rule = "letters, digits and `_`, not starting with a digit";
            return Err(Reason::FieldNameInvalid.because(format!("`{name}` cannot name a field, which takes {rule}")));
        }
        if human.at("/form/schema/properties").has(name) {
            return Err(Reason::FieldTaken.because(format!("the form of `{step}` already has a field `{name}`")));
        }
        check_mapping(schema, "schema")?;

        let (pointer, mut document) = (human.pointer(), self.document.clone());
        if !human.at("/form/schema").is_map() {
            document = human.put(&["form", "schema", "type"], &Fragment::of("object".into()))?;
        }
        document = document.root().at(&pointer).put(&["form", "schema", "properties", name], schema)?;
        let form = format!("{pointer}/form");
        let required = human.at("/form/schema/required");
        if is_required && !required.items().any(|item| item.text() == name) {
            let schema = document.root().at(&form).get("schema");
            document = match required.is_list() {
                true => schema.insert(&["required"], required.items().len(), &Fragment::of(name.into()))?,
                false => schema.put(&["required"], &Fragment::of(json!([name])))?,
            };
        }
        // A layout shows only the fields that it lists, so a new one must list them all.
        let layout = human.at("/form/uischema");
        let mut shown = if layout.get("elements").is_list() { vec![name] } else { Vec::new() };
        if label.is_some() && !layout.is_map() {
            document = document.root().at(&form).put(&["uischema", "type"], &Fragment::of("VerticalLayout".into()))?;
            shown = human.at("/form/schema/properties").entries().map(|(key, _)| key.text()).chain([name]).collect();
        } else if label.is_some() && shown.is_empty() {
            return Err(format!("the `uischema` of `{step}` has no `elements` in which to put the label").into());
        }
        for field in shown {
            let mut control = json!({"type": "Control", "scope": format!("#/properties/{field}")});
            label.filter(|_| field == name).into_iter().for_each(|label| control["label"] = label.into());
            document = append(document.root().at(&form).get("uischema"), "elements", control)?;
        }
        draft.save(&document)
    }

    fn id_of(&self, element: &Fragment, noun: &str) -> Result<String, Refusal> {
        check_mapping(element, noun)?;
        let id = element.value["id"].as_str();
        let id =
            id.ok_or_else(|| Reason::ElementIdInvalid.because(format!("the {noun} needs an `id`, which is a string")))?;
        self.check_new_id(id).map(|()| id.to_owned())
    }
}

impl Position<'_> {
    fn index(self, list: Node) -> Result<usize, Refusal> {
        let (id, offset) = match self {
            Self::Last => return Ok(list.items().len()),
            Self::After(id) => (id, 1),
            Self::Before(id) => (id, 0),
        };
        let ids = list.items().map(|item| item.get("id").text());
        let missing = || Reason::ElementNotFound.because(format!("`{id}` does not stand directly in that list"));
        ids.clone().position(|other| other == id).map(|index| index + offset).ok_or_else(|| missing().among(id, ids))
    }
}

/// The blocks that an element may have, the usual one first.
fn blocks(kind: ElementKind, node: Node) -> Vec<BlockKeys> {
    const DO: BlockKeys = ("do", &["do"]);
    const OF_STEPS: [BlockKeys; 4] =
        [DO, ("do", &["try", "do"]), ("onTimeout", &["listen", "onTimeout"]), ("onTimeout", &["recall", "onTimeout"])];
    match kind {
        ElementKind::Stage(_) => vec![("steps", &["steps"]), ("discretionary", &["discretionary"])],
        ElementKind::Timer(_) | ElementKind::Branch(_) => vec![DO],
        ElementKind::Step(_) => {
            let mut blocks: Vec<_> = OF_STEPS.into_iter().filter(|(_, keys)| node.has(keys[0])).collect();
            blocks.push(("onCompensate", &["onCompensate"]));
            blocks
        }
        ElementKind::Milestone { .. } | ElementKind::Table(_) => Vec::new(),
    }
}

fn check_mapping(fragment: &Fragment, noun: &str) -> Result<(), Refusal> {
    let refusal = || Reason::FragmentInvalid.because(format!("the {noun} must be a mapping, such as `{{key: value}}`"));
    fragment.value.is_object().then_some(()).ok_or_else(refusal)
}

/// Something that is there, and is no list, is not ours to replace.
fn insert(holder: Node, keys: &[&str], index: usize, item: &Fragment) -> Result<Document, Refusal> {
    let list = keys.iter().fold(holder, |node, key| node.get(key));
    if !list.is_list() && !list.to_json().is_null() {
        return Err(Reason::SchemaViolation.found(list.finding(Code::SchemaViolation, "this must be a list")));
    }
    Ok(holder.insert(keys, index, item)?)
}

fn insert_at(
    draft: &mut Draft,
    holder: Node,
    key: &str,
    index: Option<i64>,
    item: &Fragment,
) -> Result<usize, Refusal> {
    let length = holder.get(key).items().len();
    let index = index.map_or(Some(length), |index| usize::try_from(index).ok()).filter(|index| *index <= length);
    let index =
        index.ok_or_else(|| Reason::IndexOutOfRange.because(format!("the index must be from 0 to {length}")))?;
    draft.save(&insert(holder, &[key], index, item)?).map(|()| index)
}

/// Adds a mapping to the list under `key`, in the style of the one before it.
pub(super) fn append(holder: Node, key: &str, item: serde_json::Value) -> Result<Document, Refusal> {
    let items = holder.get(key).items();
    let item =
        if items.clone().last().is_some_and(Node::is_block) { Fragment::of_lines(item) } else { Fragment::of(item) };
    insert(holder, &[key], items.len(), &item)
}
