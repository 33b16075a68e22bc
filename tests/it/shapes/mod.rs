//! Proves the shapes: on thousands of small changes to valid files, they and a JSON Schema validator must agree.
//!
//! The seeds in `tests/fixtures/shapes` have the right shape and need not make sense. A new field needs a use there.
//! `ALL_MUTATIONS=1` tries every change instead of a seeded sample.

mod mutations;
mod oracles;
mod sites;

use std::collections::BTreeSet;

use package_sdk::finding::{Code, Finding};
use package_sdk::json::Json;
use package_sdk::model::Kind;
use package_sdk::shape::{Form, Shape, Text, validate};
use package_sdk::source::File;
use package_sdk::yaml::{self, Node};
use rayon::prelude::*;

use mutations::{Blame, Mutation, Mutator};
use oracles::Oracle;
use sites::{Seed, Site};

fn faults(shape: &Shape, node: Node) -> Vec<Finding> {
    validate(shape, node, Code::SchemaViolation).into_iter().map(|fault| fault.finding).collect()
}

fn oracles() -> Vec<Oracle> {
    [Oracle::generated()].into_iter().chain(Oracle::published()).collect()
}

#[derive(Default)]
struct Tally {
    mutations: usize,
    refused: usize,
    failures: Vec<String>,
}

impl Tally {
    fn merge(mut self, other: Self) -> Self {
        self.failures.extend(other.failures);
        Self { mutations: self.mutations + other.mutations, refused: self.refused + other.refused, ..self }
    }

    fn judge(&mut self, site: &Site, file: &Json, pointer: &str, mutation: &Mutation, oracles: &[Oracle]) {
        let document = yaml::parse(&File::new("", file.to_string())).0;
        assert!(document.is_complete(), "{file}");
        let findings = faults(&site.seed.shape(), document.root());
        let mut fail = |why: String| {
            let found: Vec<_> = findings.iter().take(3).map(|it| format!("{}: {:.90}", it.path, it.message)).collect();
            self.failures.push(format!("{} {pointer}: {}: {why} {found:?}", site.seed.name, mutation.what));
        };
        for oracle in oracles {
            if oracle.admits(site.seed, file, pointer) == Some(!findings.is_empty()) {
                fail(format!("the {} schema disagrees with", oracle.name));
            }
        }
        if !is_at_the_slip(&findings, document.root().at(pointer), &mutation.blame) {
            fail("expected one finding at the slip, not".to_owned());
        }
        self.mutations += 1;
        self.refused += usize::from(!findings.is_empty());
    }
}

fn is_at_the_slip(findings: &[Finding], site: Node, blame: &Blame) -> bool {
    let marks = |finding: &Finding, node: Node| {
        [Some(node), node.key().present()].into_iter().flatten().any(|node| finding.span == Some(node.focus()))
    };
    match (findings, blame) {
        ([], _) | (_, Blame::Anywhere) => true,
        ([finding], Blame::Site) => marks(finding, site),
        ([finding], Blame::Member(key)) => marks(finding, site.get(key)),
        ([finding], Blame::Item(index)) => site.items().nth(*index).is_some_and(|item| marks(finding, item)),
        ([finding], Blame::SiteOrMember) => site.children().chain([site]).any(|node| marks(finding, node)),
        _ => false,
    }
}

#[test]
fn a_mutation_gets_the_validators_verdict_in_one_finding() {
    let (seeds, oracles) = (Seed::all(), oracles());
    let all = sites::all(&seeds);
    let samples = sites::samples(&all);
    let mutate = |site: &Site| {
        let (mut tally, (mut file, pointer)) = (Tally::default(), site.excerpt());
        let value = file.pointer(&pointer).unwrap().clone();
        let unchanged = Mutation { what: "change nothing".to_owned(), value: value.clone(), blame: Blame::Anywhere };
        tally.judge(site, &file, &pointer, &unchanged, &oracles);
        assert_eq!(tally.refused, 0, "{} is not valid around {pointer}: {file}", site.seed.name);
        tally.mutations = 0;
        for mut mutation in Mutator::all(site, &value, &samples) {
            *file.pointer_mut(&pointer).unwrap() = mutation.value.take();
            tally.judge(site, &file, &pointer, &mutation, &oracles);
        }
        tally
    };
    let tally = sites::distinct(&all).into_par_iter().map(mutate).reduce(Tally::default, Tally::merge);
    let names: Vec<_> = oracles.iter().map(|oracle| oracle.name).collect();
    println!("{} mutations, {} refused, compared with {names:?}", tally.mutations, tally.refused);
    assert!(tally.failures.is_empty(), "{} failures:\n{}", tally.failures.len(), tally.failures.join("\n"));
    assert!(tally.refused > 3000 && tally.mutations - tally.refused > 1000);
}

#[test]
fn the_seeds_are_valid_and_use_every_field_of_every_kind() {
    let seeds = Seed::all();
    for seed in &seeds {
        assert_eq!(faults(&seed.shape(), seed.document.root()), []);
    }
    for kind in Kind::NAMES {
        assert!(seeds.iter().any(|seed| seed.document.root().get("kind").text() == *kind), "no seed of {kind}");
    }
    let samples = sites::samples(&sites::all(&seeds));
    let mut unused = Vec::new();
    for (path, shape) in sites::reachable() {
        let Shape::Record(record) = shape else { continue };
        // Such fields only demand or forbid a key that another record describes.
        let is_demand = |shape: &Shape| record().others.is_some() && matches!(shape, Shape::Any | Shape::Never(_));
        let usable = record().all_fields().filter(|field| !is_demand(&field.shape));
        let absent = usable.filter(|field| !samples.contains_key(&sites::field_id(record(), field.key)));
        unused.extend(absent.map(|field| format!("{path}/{}", field.key)));
    }
    assert!(unused.is_empty(), "no file in tests/fixtures/shapes uses {unused:#?}");
}

/// The keys, fixed words and limits that a schema mentions.
fn vocabulary(schema: &Json, words: &mut BTreeSet<String>) {
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        match (keyword.as_str(), value) {
            ("properties", Json::Object(fields)) => words.extend(fields.keys().map(|key| format!("key {key}"))),
            ("enum", Json::Array(values)) => words.extend(values.iter().map(|value| format!("word {value}"))),
            ("const", Json::String(_)) => _ = words.insert(format!("word {value}")),
            ("maxLength" | "maxItems" | "maxProperties", Json::Number(_)) => {
                _ = words.insert(format!("{keyword} {value}"))
            }
            // We state forbidden words as a pattern.
            ("not", _) => continue,
            _ => {}
        }
        vocabulary(value, words);
    }
    schema.as_array().into_iter().flatten().for_each(|item| vocabulary(item, words));
}

/// Mutations come from our own shapes, so they cannot find a key or a word that those lack altogether.
#[test]
fn the_published_schemas_mention_nothing_that_ours_lack() {
    let Some(published) = Oracle::published() else { return };
    let [ours, theirs] = [Oracle::generated(), published].map(|oracle| {
        let mut words = BTreeSet::new();
        oracle.schemas.iter().for_each(|schema| vocabulary(schema, &mut words));
        words
    });
    assert_eq!(theirs.difference(&ours).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_generated_schemas_are_valid_draft_2020_12() {
    for (name, schema) in package_sdk::model::schemas() {
        jsonschema::draft202012::meta::validate(&schema).unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}

#[test]
fn every_pattern_compiles() {
    for (path, shape) in sites::reachable() {
        let Shape::Text(Text { form: Form::Pattern(pattern), .. }) = shape else { continue };
        for regex in [pattern.regex].into_iter().chain(pattern.unless) {
            regex_lite::Regex::new(regex).unwrap_or_else(|error| panic!("{path}: {error}"));
        }
    }
}
