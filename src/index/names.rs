//! What each meaning of a string can stand for at one place.

use std::ops::Range;

use super::{Definition, Index, schema};
use crate::check::events;
use crate::model::{Kind, Spec};
use crate::package::{Object, Source};
use crate::program::{ElementKind, Outline};
use crate::shape::{FieldOf, Meaning, Sort};
use crate::source::File;
use crate::yaml::Node;

/// A stretch of a scalar's text that holds one name, and all that the name could be.
pub struct Slot<'a> {
    pub range: Range<usize>,
    pub candidates: Vec<Definition<'a>>,
}

impl<'a> Slot<'a> {
    /// The candidate that is written. A skill without a version is its latest.
    pub fn meant(&self, node: Node) -> Option<Definition<'a>> {
        let name = &node.text()[self.range.clone()];
        let unversioned = |it: &&Definition| it.sort == Sort::Object && it.name.split('@').next() == Some(name);
        let exact = self.candidates.iter().find(|candidate| candidate.name == name);
        exact.or_else(|| self.candidates.iter().rfind(unversioned)).cloned()
    }
}

/// The elements of one process.
fn elements<'a>(source: &'a Source, outline: &Outline) -> Vec<Definition<'a>> {
    let declared = outline.elements.iter().filter_map(|element| {
        let sort = match element.kind {
            ElementKind::Stage(_) => Sort::Stage,
            ElementKind::Milestone { .. } => Sort::Milestone,
            ElementKind::Timer(_) => Sort::Timer,
            ElementKind::Step(_) => Sort::Step,
            ElementKind::Branch(_) => Sort::Branch,
            ElementKind::Table(_) => Sort::Table,
        };
        Some(Definition::declared(sort, source.document.node(element.id.node).present()?))
    });
    declared.collect()
}

fn object(object: &Object) -> Definition<'_> {
    Definition {
        name: (*object.identity).into(),
        ..Definition::declared(Sort::Object, object.source.root().get("key"))
    }
}

fn declared_in<'a>(list: Node<'a>, key: &str, sort: Sort) -> Vec<Definition<'a>> {
    list.items().filter_map(|item| Some(Definition::declared(sort, item.get(key).present()?))).collect()
}

impl<'a> Index<'a> {
    /// The names in a scalar with this meaning: one, or one for each part of a path.
    pub fn slots(&self, node: Node<'a>, meaning: Meaning) -> Vec<Slot<'a>> {
        self.slots_from(node, meaning, 0)
    }

    fn slots_from(&self, node: Node<'a>, meaning: Meaning, start: usize) -> Vec<Slot<'a>> {
        let text = &node.text()[start..];
        match meaning {
            Meaning::Nothing => Vec::new(),
            Meaning::Prefixed(prefixes) => match prefixes.iter().find(|(prefix, _)| text.starts_with(prefix)) {
                Some((prefix, meaning)) => self.slots_from(node, *meaning, start + prefix.len()),
                None => Vec::new(),
            },
            Meaning::Field(of) => self.schema(node, of).map_or_else(Vec::new, |root| path(root, text, start).0),
            _ => vec![Slot { range: start..node.text().len(), candidates: self.candidates(node, meaning) }],
        }
    }

    /// All that a name with this meaning could stand for at `node`.
    pub fn candidates(&self, node: Node<'a>, meaning: Meaning) -> Vec<Definition<'a>> {
        let (catalog, spec) = (&self.checked.catalog, self.source.spec());
        match meaning {
            Meaning::Nothing | Meaning::Keyword | Meaning::Prefixed(_) => Vec::new(),
            Meaning::Declares(sort) => {
                // A branch of a schema may restate a field.
                let first = schema::main(node.parent().parent()).get("properties").get(node.text()).key();
                vec![Definition::declared(sort, if sort == Sort::Field && first.exists() { first } else { node })]
            }
            Meaning::Object(kind) => {
                Kind::named(kind).into_iter().flat_map(|kind| catalog.all(kind)).map(|it| object(it)).collect()
            }
            Meaning::SkillName => {
                catalog.all(Kind::Skill).map(|it| Definition { name: it.key.as_str().into(), ..object(it) }).collect()
            }
            Meaning::Package => {
                let keys = self.analysis.packages.iter().map(|it| it.package.manifest_source.root().get("key"));
                keys.filter_map(|key| Some(Definition::declared(Sort::Object, key.present()?))).collect()
            }
            Meaning::Event => events::types().map(|name| Definition::built_in(Sort::Event, name)).collect(),
            Meaning::Observation => self.observations(node),
            Meaning::Element(sorts, words) => {
                let elements = self.elements(node).into_iter().filter(|element| sorts.contains(&element.sort));
                elements.chain(words.iter().map(|word| Definition::built_in(sorts[0], word))).collect()
            }
            Meaning::MigratedElement if node.parent().parent().get("to").text() == spec.get("version").text() => {
                self.elements(node)
            }
            Meaning::MigratedElement => Vec::new(),
            Meaning::Column(sort) => {
                let named = |id: Node| spec.get("decisions").items().find(|table| table.get("id").text() == id.text());
                let table = node.ancestors().skip(2).find_map(|above| match above.get("table").present() {
                    Some(id) => named(id),
                    None => above.has("rules").then_some(above),
                });
                let columns = table.map(|table| table.get(if sort == Sort::Input { "inputs" } else { "outputs" }));
                columns.map_or_else(Vec::new, |columns| declared_in(columns, "id", sort))
            }
            Meaning::Field(of) => self.schema(node, of).map_or_else(Vec::new, schema::fields),
            Meaning::Status => declared_in(self.task_type(node).at("/lifecycleSchema/statuses"), "key", Sort::Status),
            Meaning::Variable => {
                let variables = self.checked.package.manifest_source.spec().get("variables").entries();
                variables.map(|(name, _)| Definition::declared(Sort::Variable, name)).collect()
            }
            Meaning::File => self.files(node),
        }
    }

    /// The schema of the value under a key that names a field.
    pub fn schema_under(&self, key: Node<'a>) -> Option<Node<'a>> {
        let Meaning::Field(of) = self.site(key)?.meaning() else { return None };
        path(self.schema(key, of)?, key.text(), 0).1.present()
    }

    fn schema(&self, node: Node<'a>, of: FieldOf) -> Option<Node<'a>> {
        let (catalog, holder) = (&self.checked.catalog, node.parent().parent());
        let of_skill = |name: Node, output: bool| {
            let (object, skill) = catalog.get(Kind::Skill, name.text()).zip(catalog.skill(name.text()))?;
            Some(object.source.document.node(if output { skill.outputs() } else { skill.inputs() }.node))
        };
        match of {
            FieldOf::Data => Some(self.subject(node)?.spec().get("data")),
            FieldOf::Settings => Some(self.checked.package.manifest_source.spec().at("/settings/schema")),
            FieldOf::Task => Some(self.task_type(node).get("fieldSchema")),
            FieldOf::Form => {
                let form = self.step(holder.get("step")).and_then(|step| step.at("/human/form/schema").present());
                form.or_else(|| self.schema(node, FieldOf::Task))
            }
            FieldOf::Input => of_skill(holder.get("skill"), false).or_else(|| self.data_of(holder.get("process"))),
            FieldOf::Output => {
                let mocked = node.ancestors().skip(1).find_map(|above| of_skill(above.key(), true));
                mocked.or_else(|| of_skill(self.step(holder.get("step"))?.at("/call/skill"), true))
            }
            FieldOf::Outer => self.schema_of(node.parent()),
            FieldOf::Schema => Some(schema::main(holder)),
        }
    }

    /// The schema of a value that stands under a field, perhaps inside lists.
    pub fn schema_of(&self, value: Node<'a>) -> Option<Node<'a>> {
        match value.key().present() {
            Some(key) => self.schema_under(key),
            None => self.schema_of(value.parent().present()?).map(schema::element),
        }
    }

    /// The schema of the data of the process that a scalar names.
    pub(super) fn data_of(&self, key: Node) -> Option<Node<'a>> {
        Some(self.checked.catalog.get(Kind::Process, key.text())?.source.spec().get("data"))
    }

    /// The process that this place speaks of: the file's own, or the nearest one that it names.
    fn subject(&self, node: Node<'a>) -> Option<&'a Source> {
        if self.process.is_some() {
            return Some(self.source);
        }
        let mut around = node.ancestors();
        let named = |key: Node| self.checked.catalog.get(Kind::Process, key.as_str()?);
        let pointers = ["/instance/process", "/process", "/source/process"];
        around.find_map(|above| pointers.iter().find_map(|it| named(above.at(it)))).map(|object| &object.source)
    }

    /// The process in question. A scenario also speaks of those that it calls, directly or through others.
    fn family(&self, node: Node<'a>) -> Vec<(&'a Source, Outline)> {
        let (catalog, mut family) = (&self.checked.catalog, Vec::<(&Source, Outline)>::new());
        let first = self.subject(node).and_then(|source| catalog.get(Kind::Process, source.root().get("key").text()));
        let mut pending = Vec::from_iter(first);
        while let Some(object) = pending.pop() {
            if let Spec::Process(spec) = &object.spec
                && family.iter().all(|(known, _)| !std::ptr::eq(*known, &object.source))
            {
                let outline = Outline::of(spec);
                let called = outline.called_processes().filter(|_| self.is_scenario());
                pending.extend(called.filter_map(|key| catalog.get(Kind::Process, key)));
                family.push((&object.source, outline));
            }
        }
        family
    }

    /// The elements that may be named at `node`.
    pub fn elements(&self, node: Node<'a>) -> Vec<Definition<'a>> {
        match self.process {
            Some((_, outline)) => elements(self.source, outline),
            None => self.family(node).iter().flat_map(|(source, outline)| elements(source, outline)).collect(),
        }
    }

    fn step(&self, id: Node<'a>) -> Option<Node<'a>> {
        let name = id.as_str()?;
        self.elements(id).into_iter().find(|element| element.name == name)?.body
    }

    /// The `spec` of the nearest task type that is named, else of this file.
    fn task_type(&self, node: Node<'a>) -> Node<'a> {
        let named = |key: Node| self.checked.catalog.get(Kind::TaskType, key.as_str()?);
        let found =
            node.ancestors().skip(1).filter(|above| !node.is_key() || above.id != node.parent().id).find_map(|above| {
                let of_step = || self.step(above.get("step"))?.children().find_map(|kind| named(kind.get("taskType")));
                named(above.get("taskType")).or_else(|| named(above.get("type"))).or_else(of_step)
            });
        found.map_or(self.source, |object| &object.source).spec()
    }

    /// Nothing declares an observation, so these are the kinds that the package's processes hear.
    fn observations(&self, node: Node<'a>) -> Vec<Definition<'a>> {
        let sources = self.subject(node).into_iter().chain([self.source]);
        let triggers = sources.flat_map(|source| source.root().descendants()).map(|node| node.get("observation"));
        triggers.filter_map(|kind| Some(Definition::built_in(Sort::Event, kind.as_str()?))).collect()
    }

    /// The files under `schemas/`, and any other file that the scalar names.
    fn files(&self, node: Node<'a>) -> Vec<Definition<'a>> {
        let Some(here) = self.source.document.file().path().parent() else { return Vec::new() };
        let file = |name: String, path| Definition {
            sort: Sort::File,
            name: name.into(),
            span: Some(File::new(path, "").span(0..0)),
            body: None,
        };
        let mut paths = self.snapshot.list(&self.checked.package.folder.join("schemas"), usize::MAX);
        paths.sort();
        let listed = paths.into_iter().filter_map(|path| {
            let relative = pathdiff::diff_paths(&path, here)?;
            Some(file(relative.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"), path))
        });
        let target = node.text().split('#').next().map(|target| here.join(target));
        let named = target.and_then(|path| self.snapshot.resolve(&path)).filter(|path| path.extension().is_some());
        listed.chain(named.map(|path| file(node.text().to_owned(), path))).collect()
    }
}

/// The parts of a path, written with dots or as a JSON pointer, and the schema that it ends at.
fn path<'a>(mut schema: Node<'a>, text: &str, mut start: usize) -> (Vec<Slot<'a>>, Node<'a>) {
    let names: Vec<_> = match text.strip_prefix('/') {
        _ if schema.get("properties").has(text) => vec![text],
        Some(pointer) => {
            start += 1;
            pointer.split('/').collect()
        }
        None => text.split('.').collect(),
    };
    let mut slots = Vec::new();
    for name in names {
        slots.push(Slot { range: start..start + name.len(), candidates: schema::fields(schema) });
        (schema, start) = (schema::member(schema, name), start + name.len() + 1);
    }
    (slots, schema)
}
