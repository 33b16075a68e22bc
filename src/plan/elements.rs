//! Two versions of a process compared element by element, as their author thinks of them.

use std::collections::{BTreeMap, HashSet};

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::diff::Change;
use super::migration::{Map, Migration, Route};
use super::versions::Declaration;
use crate::json::{self, Json};
use crate::program::{Element, Outline};
use crate::shape::Name;
use crate::yaml::{Document, Node, NodeId};

#[derive(Debug)]
pub struct ProcessDiff {
    /// Both specs without their elements.
    pub header: (Json, Json),
    /// In the order of the new version, then those that are gone.
    pub elements: Vec<ElementChange>,
}

#[derive(Debug)]
pub struct ElementChange {
    /// Such as "stage" or "human step".
    pub kind: String,
    pub id: Name,
    pub edit: ElementEdit,
}

#[derive(Debug)]
pub enum ElementEdit {
    /// With a phrase that says where.
    Added(String),
    Removed,
    /// `before` and `after` are its own fields, without its id and the elements in it.
    Changed {
        former: Option<Name>,
        moved: Option<String>,
        before: Json,
        after: Json,
    },
}

/// One element, apart from those in it.
struct Part {
    id: Name,
    kind: String,
    own: Json,
    /// The element around it, and the pointer from that one to its list.
    parent: Option<Name>,
    list: String,
    previous: Option<Name>,
    next: Option<Name>,
}

impl Part {
    fn place(&self) -> String {
        let after = self.previous.as_ref().map_or("first".to_owned(), |previous| format!("after `{previous}`"));
        let list = self.list.trim_start_matches("/spec").trim_start_matches('/').replace('/', ".");
        self.parent.as_ref().map_or(format!("{after} in {list}"), |parent| format!("{after} in {list} of `{parent}`"))
    }
}

/// The spec without its elements, and those.
fn parts(document: &Document, outline: &Outline) -> (Json, Vec<Part>) {
    let node = |element: &Element| document.node(element.id.node).parent();
    let nodes: HashSet<_> = outline.elements.iter().map(|element| node(element).id).collect();
    let part = |element: &Element| {
        let (node, id) = (node(element), |node: Node| Name::from(node.get("id").text()));
        let parent = node.ancestors().skip(1).find(|outer| nodes.contains(&outer.id));
        let (list, siblings) = (node.parent().pointer(), || node.parent().items());
        let mut own = own_fields(node, &nodes);
        own.as_object_mut().map(|fields| fields.shift_remove("id"));
        Part {
            id: element.id.value.clone(),
            kind: outline.describe(element),
            own,
            parent: parent.map(id),
            list: list[parent.map_or(0, |parent| parent.pointer().len())..].to_owned(),
            previous: siblings().take_while(|other| other.id != node.id).last().map(id),
            next: siblings().skip_while(|other| other.id != node.id).nth(1).map(id),
        }
    };
    (own_fields(document.root().get("spec"), &nodes), outline.elements.iter().map(part).collect())
}

fn own_fields(node: Node, elements: &HashSet<NodeId>) -> Json {
    if node.is_map() {
        let own = node.entries().filter(|(_, value)| !value.items().any(|item| elements.contains(&item.id)));
        own.map(|(key, value)| (key.text(), own_fields(value, elements))).collect()
    } else if node.is_list() {
        node.items().map(|item| own_fields(item, elements)).collect()
    } else {
        node.to_json()
    }
}

impl ProcessDiff {
    /// `None` unless the change is between two versions of a process that both have their shape.
    pub fn of(change: &Change) -> Option<Self> {
        let [old, new] =
            [&change.old, &change.new].map(|side| side.as_deref().filter(|object| object.source.is_sound()));
        let (old, new) = (Declaration::of(old?)?, Declaration::of(new?)?);
        let map = Route::to(new.spec, *old.spec.version).map;
        let mapped = |id: &Name| map.get(id).unwrap_or(id).clone();
        let (before, olds) = parts(&old.object.source.document, &old.outline);
        let (after, news) = parts(&new.object.source.document, &new.outline);
        let former = |new: &Part| {
            let mut sources = olds.iter().filter(|old| mapped(&old.id) == new.id && old.kind == new.kind);
            sources.clone().find(|old| old.id == new.id).or_else(|| sources.next())
        };
        let moved = moved(&olds, &news, &mapped);
        let mut elements = Vec::new();
        let mut note =
            |part: &Part, edit| elements.push(ElementChange { kind: part.kind.clone(), id: part.id.clone(), edit });
        for new in &news {
            let Some(old) = former(new) else {
                note(new, ElementEdit::Added(new.place()));
                continue;
            };
            let (former, moved) =
                ((old.id != new.id).then(|| old.id.clone()), moved.contains(&new.id).then(|| new.place()));
            if former.is_some() || moved.is_some() || !json::equal(&old.own, &new.own) {
                note(new, ElementEdit::Changed { former, moved, before: old.own.clone(), after: new.own.clone() });
            }
        }
        let kept: HashSet<_> = news.iter().filter_map(former).map(|old| &old.id).collect();
        olds.iter().filter(|old| !kept.contains(&old.id)).for_each(|old| note(old, ElementEdit::Removed));
        Some(Self { header: (before, after), elements })
    }
}

/// The new ids of the elements that are not in the longest run which their list has in common with the old one.
fn moved(olds: &[Part], news: &[Part], mapped: &dyn Fn(&Name) -> Name) -> HashSet<Name> {
    let mut lists = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
    olds.iter()
        .for_each(|old| lists.entry((old.parent.as_ref().map(mapped), &old.list)).or_default().0.push(mapped(&old.id)));
    news.iter().for_each(|new| lists.entry((new.parent.clone(), &new.list)).or_default().1.push(new.id.clone()));
    let mut moved = HashSet::new();
    for (old, new) in lists.values() {
        let changes = capture_diff_slices(Algorithm::Myers, old, new)
            .into_iter()
            .filter(|op| !matches!(op, DiffOp::Equal { .. }));
        moved.extend(changes.flat_map(|op| &new[op.new_range()]).cloned());
    }
    moved
}

/// The elements that are gone, each with the one new element of its kind that has its content, or else its place.
pub fn evident_renames(migration: Migration) -> Map {
    let (_, olds) = parts(&migration.old.document, &migration.old.outline);
    let (_, news) = parts(&migration.new.document, &migration.new.outline);
    let mut taken: HashSet<_> = olds.iter().map(|old| migration.id(&old.id)).collect();
    let gone: Vec<_> =
        olds.iter().filter(|old| migration.new.outline.element(&migration.id(&old.id)).is_none()).collect();
    let mut renames = Map::new();
    // Outer elements come first, so that an element's parent has been matched before it.
    for old in &gone {
        let image =
            |id: &Option<Name>| id.as_ref().map(|id| renames.get(id).cloned().unwrap_or_else(|| migration.id(id)));
        let is_free = |new: &&Part| !taken.contains(&new.id);
        let added = || news.iter().filter(|new| new.kind == old.kind).filter(is_free);
        let same_list = |new: &Part| new.parent == image(&old.parent) && new.list == old.list;
        let (follows, precedes) =
            (|new: &Part| new.previous == image(&old.previous), |new: &Part| new.next == image(&old.next));
        let is_unique = gone.iter().filter(|other| other.kind == old.kind && other.own == old.own).count() == 1;
        let tests: [&dyn Fn(&Part) -> bool; 3] = [
            &|new| new.own == old.own && is_unique,
            &|new| new.own == old.own && same_list(new) && follows(new),
            &|new| same_list(new) && follows(new) && precedes(new),
        ];
        let found = tests.into_iter().find_map(|test| match added().filter(|new| test(new)).collect::<Vec<_>>()[..] {
            [only] => Some(only.id.clone()),
            _ => None,
        });
        taken.extend(found.clone());
        renames.extend(found.map(|id| (old.id.clone(), id)));
    }
    renames
}
