//! Walks the seed files along their shapes, and finds the places to mutate.

use std::collections::{BTreeMap, HashSet};
use std::fs;

use package_sdk::json::Json;
use package_sdk::model::OBJECT_FILE;
use package_sdk::model::scenario::ScenarioFile;
use package_sdk::shape::{Dialect, Record, Shape, Shaped};
use package_sdk::source::File;
use package_sdk::yaml::{self, Document, Node};

use crate::support::fixture;

pub struct Seed {
    pub name: String,
    pub document: Document,
}

impl Seed {
    pub fn all() -> Vec<Self> {
        let read = |entry: std::io::Result<fs::DirEntry>| {
            let path = entry.unwrap().path();
            let (document, faults) = yaml::parse(&File::new(&path, fs::read_to_string(&path).unwrap()));
            assert_eq!(faults, []);
            Self { name: path.file_name().unwrap().to_str().unwrap().to_owned(), document }
        };
        let mut seeds: Vec<_> = fs::read_dir(fixture("shapes")).unwrap().map(read).collect();
        seeds.sort_by(|a, b| a.name.cmp(&b.name));
        seeds
    }

    pub fn is_scenario(&self) -> bool {
        self.name.ends_with(".test.yaml")
    }

    pub fn shape(&self) -> Shape {
        if self.is_scenario() { ScenarioFile::SHAPE } else { OBJECT_FILE }
    }

    fn root(&self) -> Site<'_> {
        Site::new(self, self.document.root(), &[self.shape()], Vec::new())
    }
}

/// A field, known by the address of its record and its key.
pub type FieldId = (usize, &'static str);

pub fn field_id(record: &'static Record, key: &'static str) -> FieldId {
    (std::ptr::from_ref(record).addr(), key)
}

/// One node of a seed, with all that is demanded of it.
#[derive(Clone)]
pub struct Site<'a> {
    pub seed: &'a Seed,
    pub node: Node<'a>,
    /// The shapes that apply, with switches and alternatives resolved.
    pub shapes: Vec<Shape>,
    /// The alternatives that the seed did not take.
    pub rivals: Vec<Shape>,
    /// The keys of this mapping that decide which shapes apply.
    pub deciding: Vec<&'static str>,
    /// The nearest fields at or above the node.
    pub fields: Vec<FieldId>,
}

impl<'a> Site<'a> {
    fn new(seed: &'a Seed, node: Node<'a>, shapes: &[Shape], fields: Vec<FieldId>) -> Self {
        let mut site = Self { seed, node, shapes: Vec::new(), rivals: Vec::new(), deciding: Vec::new(), fields };
        shapes.iter().for_each(|shape| site.resolve(shape));
        site
    }

    fn resolve(&mut self, shape: &Shape) {
        match *shape {
            Shape::Any => {}
            Shape::Switch(cases, otherwise) => {
                self.deciding.extend(cases.iter().map(|(condition, _)| condition.path()[0]));
                self.resolve(cases.iter().find(|case| case.0.holds(self.node)).map_or(otherwise, |case| &case.1));
            }
            Shape::Either(alternatives) => {
                for shape in alternatives {
                    if super::faults(shape, self.node).is_empty() {
                        self.resolve(shape)
                    } else {
                        self.rivals.push(*shape)
                    }
                }
            }
            Shape::Record(record) => {
                self.shapes.push(*shape);
                record().also.iter().for_each(|shape| self.resolve(shape));
            }
            _ => self.shapes.push(*shape),
        }
    }

    pub fn records(&self) -> impl Iterator<Item = &'static Record> {
        records(&self.shapes)
    }

    fn child(&self, node: Node<'a>) -> Self {
        let key = node.key().text();
        let shapes = self.shapes.iter().filter_map(|shape| match *shape {
            Shape::List { item, .. } => Some(*item),
            Shape::Map { value, .. } => Some(*value),
            Shape::Record(record) => record().member_in(Dialect::Plain, key).copied(),
            _ => None,
        });
        let own: Vec<_> = self.records().filter_map(|record| Some(field_id(record, record.field(key)?.key))).collect();
        let fields = if own.is_empty() { self.fields.clone() } else { own };
        Self::new(self.seed, node, &shapes.collect::<Vec<_>>(), fields)
    }

    /// This value with only what it must have, what leads to `kept`, and the members of `kept`.
    fn lean(&self, kept: Node) -> Json {
        let least = self.shapes.iter().map(|shape| match shape {
            Shape::List { min, .. } | Shape::Map { min, .. } => *min,
            _ => 0,
        });
        let least = least.max().unwrap_or_default();
        let stays = |(index, child): &(usize, Node)| {
            let key = child.key().text();
            let demands = |record: &Record| {
                record.one_of.iter().chain(record.fields.iter().filter(|field| field.required)).any(|it| it.key == key)
            };
            *index < least
                || self.node.id == kept.id
                || kept.ancestors().any(|node| node.id == child.id)
                || self.deciding.contains(&key)
                || self.records().any(demands)
        };
        let children = self.node.children().enumerate().filter(stays).map(|(_, child)| child);
        if self.node.is_map() {
            children.map(|child| (child.key().text(), self.child(child).lean(kept))).collect()
        } else if self.node.is_list() {
            // The item that leads to `kept` goes first, so that its index is known.
            let mut children: Vec<_> = children.collect();
            children.sort_by_key(|child| kept.ancestors().all(|node| node.id != child.id));
            children.into_iter().map(|child| self.child(child).lean(kept)).collect()
        } else {
            self.node.to_json()
        }
    }

    /// A small valid file around this site, and the site's pointer in it. Whole seeds would be ten times as slow.
    pub fn excerpt(&self) -> (Json, String) {
        let mut steps: Vec<_> = self.node.ancestors().filter(|node| node.parent().exists()).collect();
        steps.reverse();
        let mut pointer = String::new();
        for node in steps {
            package_sdk::json::push_token(&mut pointer, node.key().present().map_or("0", Node::text));
        }
        (self.seed.root().lean(self.node), pointer)
    }

    fn collect(self, sites: &mut Vec<Self>) {
        let children: Vec<_> = self.node.children().map(|child| self.child(child)).collect();
        sites.push(self);
        children.into_iter().for_each(|child| child.collect(sites));
    }
}

pub fn records(shapes: &[Shape]) -> impl Iterator<Item = &'static Record> {
    shapes.iter().filter_map(|shape| if let Shape::Record(record) = shape { Some(record()) } else { None })
}

/// Every node of every seed.
pub fn all(seeds: &[Seed]) -> Vec<Site<'_>> {
    let mut sites = Vec::new();
    seeds.iter().for_each(|seed| seed.root().collect(&mut sites));
    sites
}

/// One site for each field, each depth below it, and each way in which the seeds fill it.
pub fn distinct<'a>(sites: &'a [Site<'a>]) -> Vec<&'a Site<'a>> {
    let mut seen = HashSet::new();
    let likeness = |site: &Site| {
        let keys: Vec<_> = site.node.entries().map(|(key, _)| key.text().to_owned()).collect();
        let records: Vec<_> = site.records().map(|record| field_id(record, "")).collect();
        (site.fields.clone(), site.shapes.iter().map(Shape::describe).collect::<Vec<_>>(), records, keys)
    };
    sites.iter().filter(|site| seen.insert(likeness(site))).collect()
}

/// A valid value of each field that the seeds use.
pub fn samples(sites: &[Site]) -> BTreeMap<FieldId, Json> {
    let mut samples = BTreeMap::new();
    for site in sites {
        for id in site.fields.iter().filter(|id| id.1 == site.node.key().text()) {
            samples.entry(*id).or_insert_with(|| site.lean(site.seed.document.root()));
        }
    }
    samples
}

/// Every shape that a file can meet, each with a path that leads to it.
pub fn reachable() -> Vec<(String, Shape)> {
    let mut pending = vec![(String::new(), OBJECT_FILE), ("scenario".to_owned(), ScenarioFile::SHAPE)];
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    while let Some((path, shape)) = pending.pop() {
        let inner: Vec<&Shape> = match shape {
            Shape::List { item, .. } => vec![item],
            Shape::Map { key, value, .. } => vec![key, value],
            Shape::Either(alternatives) => alternatives.iter().collect(),
            Shape::Dialects { plain, .. } => plain.into_iter().collect(),
            Shape::Switch(cases, otherwise) => cases.iter().map(|case| &case.1).chain([otherwise]).collect(),
            Shape::Record(record) if !seen.insert(field_id(record(), "")) => continue,
            Shape::Record(record) => {
                pending.extend(record().all_fields().map(|field| (format!("{path}/{}", field.key), field.shape)));
                record().also.iter().chain(record().others).collect()
            }
            _ => Vec::new(),
        };
        pending.extend(inner.into_iter().map(|inner| (path.clone(), *inner)));
        found.push((path, shape));
    }
    found
}
