//! The changes that are tried at one site. They probe both sides of each limit, so many leave the file valid.

use std::collections::BTreeMap;

use package_sdk::json::{self, Json};
use package_sdk::shape::{Form, MANY, Shape};
use serde_json::json;

use super::sites::{FieldId, Site, field_id, records};

/// Where we state no limit, these sizes look for one in the other schema.
const LONG_TEXT: usize = 4001;
const LONG_LIST: usize = 101;
/// Greater sizes take most of the time, so only a full run tries them.
const QUICK_SIZE: usize = 2000;

const SEED: u64 = 0x5eed;

type Members = serde_json::Map<String, Json>;

pub struct Mutation {
    pub what: String,
    /// What replaces the site's value.
    pub value: Json,
    pub blame: Blame,
}

/// Where the one finding belongs, if the mutation is refused.
#[derive(Clone)]
pub enum Blame {
    Site,
    Member(String),
    Item(usize),
    /// On the site or one of its members, since either of two keys may be the slip.
    SiteOrMember,
    /// The change alters what is demanded of other values, or is several slips, so any findings will do.
    Anywhere,
}

pub struct Mutator<'a> {
    site: &'a Site<'a>,
    value: &'a Json,
    random: u64,
    mutations: Vec<Mutation>,
}

impl<'a> Mutator<'a> {
    pub fn all(site: &'a Site, value: &'a Json, samples: &BTreeMap<FieldId, Json>) -> Vec<Mutation> {
        // Seeded by the place, so that a new seed file leaves the choices elsewhere alone.
        let random = site.node.pointer().bytes().fold(SEED, |state, byte| state.wrapping_mul(31) ^ u64::from(byte));
        let mut mutator = Self { site, value, random, mutations: Vec::new() };
        mutator.types();
        match value {
            Json::String(text) => mutator.text(text),
            Json::Number(_) => mutator.number(),
            Json::Bool(flag) => mutator.add("negate", json!(!flag), Blame::Site),
            Json::Array(items) => mutator.list(items),
            Json::Object(members) if site.records().next().is_some() => mutator.record(members, samples),
            Json::Object(members) => mutator.map(members),
            Json::Null => {}
        }
        mutator.mutations.retain(|mutation| mutation.value != *value);
        mutator.mutations
    }

    fn add(&mut self, what: impl Into<String>, value: Json, blame: Blame) {
        self.mutations.push(Mutation { what: what.into(), value, blame });
    }

    /// A seeded sample of `count` choices, or all of them in a full run.
    fn some<T>(&mut self, mut choices: Vec<T>, count: usize) -> Vec<T> {
        while choices.len() > count && !is_full_run() {
            self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            choices.swap_remove((self.random >> 33) as usize % choices.len());
        }
        choices
    }

    fn types(&mut self) {
        let mut others = vec![json!(null), json!(true), json!(7), json!(1.5), json!("word"), json!([]), json!({})];
        others.retain(|other| std::mem::discriminant(other) != std::mem::discriminant(self.value));
        for other in self.some(others, 2) {
            // As another alternative, an empty mapping may lack several keys.
            let blame = if other.is_object() && !self.site.rivals.is_empty() { Blame::Anywhere } else { Blame::Site };
            self.add(format!("retype as {other}"), other, blame);
        }
    }

    fn text(&mut self, text: &str) {
        for shape in self.site.shapes.iter().chain(&self.site.rivals) {
            if let Shape::Words(words) = shape {
                words.iter().for_each(|word| self.add(format!("choose {word}"), json!(word), Blame::Anywhere));
            }
        }
        for (what, text) in self.variants(text, &self.site.shapes) {
            self.add(what, json!(text), Blame::Site);
        }
    }

    /// Other lengths and spellings of a string, be it a value or a key.
    fn variants(&mut self, text: &str, shapes: &[Shape]) -> Vec<(String, String)> {
        let mut variants = vec![("empty".to_owned(), String::new()), ("append !".to_owned(), format!("{text}!"))];
        for shape in shapes {
            let Shape::Text(limits) = shape else { continue };
            for length in sizes(limits.min, limits.max, LONG_TEXT).into_iter().filter(|length| *length > 0) {
                variants.push((format!("resize to {length}"), resized(text, length)));
            }
            if !matches!(limits.form, Form::Free | Form::Expression) {
                let marks = ["A", "a", "9", "_", "-", ".", "..", "/", "@", ":", "*", " ", "я", "\n", "_TOKEN", ".lock"];
                let middle = text.ceil_char_boundary(text.len() / 2);
                let edits = marks.iter().flat_map(|mark| {
                    [("prepend", 0), ("insert", middle), ("append", text.len())]
                        .map(|(verb, at)| (format!("{verb} {mark:?}"), [&text[..at], mark, &text[at..]].concat()))
                });
                variants.extend(self.some(edits.collect(), 2));
                variants.push(("shorten".to_owned(), text[..middle].to_owned()));
            }
        }
        variants
    }

    fn number(&mut self) {
        let mut values = vec![0.0, 2.5];
        for shape in &self.site.shapes {
            let Shape::Number(limits) = shape else { continue };
            values.extend(if limits.min.is_finite() { vec![limits.min - 1.0, limits.min] } else { vec![-1e9] });
            values.extend(if limits.max.is_finite() { vec![limits.max, limits.max + 1.0] } else { vec![1e9] });
        }
        values.into_iter().for_each(|value| self.add(format!("set to {value}"), json::number(value), Blame::Site));
        self.add("write as a float", json!(self.value.as_f64()), Blame::Site);
    }

    fn list(&mut self, items: &[Json]) {
        let first = items.first().cloned().unwrap_or(json!("word"));
        self.add("repeat an item", json!([first, first]), Blame::Item(1));
        for shape in &self.site.shapes {
            let &Shape::List { item, min, max, unique } = shape else { continue };
            // A set is grown only where its items can be made distinct and stay valid.
            let plain = matches!(item, Shape::Text(text) if !matches!(text.form, Form::Date)) && max != MANY;
            for size in sizes(min, max, LONG_LIST).into_iter().filter(|size| !unique || plain || *size < 2) {
                let nth = |index| first.as_str().filter(|_| unique).map_or(first.clone(), |it| json!(nth(it, index)));
                self.add(format!("resize to {size}"), (0..size).map(nth).collect(), Blame::Site);
            }
        }
    }

    fn record(&mut self, members: &Members, samples: &BTreeMap<FieldId, Json>) {
        let site = self.site;
        let with = |key: &str, value: &Json| {
            members.clone().into_iter().chain([(key.to_owned(), value.clone())]).collect::<Json>()
        };
        self.add("empty", json!({}), Blame::Anywhere);
        self.add("add an unknown key", with("zebra", &json!(1)), Blame::Member("zebra".to_owned()));
        for key in members.keys() {
            let rest = members.iter().filter(|(other, _)| *other != key).map(|(key, value)| (key, value.clone()));
            let required = site.records().any(|record| record.field(key).is_some_and(|field| field.required));
            let switches = !required && site.deciding.contains(&key.as_str());
            self.add(format!("drop {key}"), rest.collect(), if switches { Blame::Anywhere } else { Blame::Site });
        }
        let known = members.keys().filter(|key| site.records().any(|record| record.field(key).is_some()));
        for key in self.some(known.filter(|key| key.len() > 2).collect(), 2) {
            let slip = format!("{key}{}", &key[key.len() - 1..]);
            self.add(format!("misspell {key}"), renamed(members, key, &slip), Blame::Member(slip));
        }
        let fields = site.records().chain(records(&site.rivals)).flat_map(|record| {
            record.all_fields().filter_map(move |field| Some((field.key, samples.get(&field_id(record, field.key))?)))
        });
        let absent: Vec<_> = fields.filter(|(key, _)| !members.contains_key(*key)).collect();
        for (key, sample) in self.some(absent, 3) {
            self.add(format!("add {key}"), with(key, sample), Blame::SiteOrMember);
        }
    }

    /// A mapping whose keys the author chooses.
    fn map(&mut self, members: &Members) {
        self.add("empty", json!({}), Blame::Site);
        let Some((key, value)) = members.iter().next() else { return };
        for shape in &self.site.shapes {
            let &Shape::Map { key: key_shape, min, max, .. } = shape else { continue };
            for (what, new) in self.variants(key, &[*key_shape]) {
                self.add(format!("{what} in a key"), renamed(members, key, &new), Blame::Member(new));
            }
            // Where keys are few, such as the days of a week, the made-up ones are slips of their own.
            let blame =
                if matches!(key_shape, Shape::Text(_)) && key.len() > 1 { Blame::Site } else { Blame::Anywhere };
            for size in sizes(min, max, LONG_LIST) {
                let grown = (0..size).map(|index| (nth(key, index), value.clone()));
                self.add(format!("resize to {size}"), grown.collect(), blame.clone());
            }
        }
    }
}

fn is_full_run() -> bool {
    std::env::var_os("ALL_MUTATIONS").is_some()
}

fn renamed(members: &Members, old: &str, new: &str) -> Json {
    members.iter().map(|(key, value)| (if key == old { new } else { key }, value.clone())).collect()
}

/// Both sides of both limits.
fn sizes(min: usize, max: usize, long: usize) -> Vec<usize> {
    let upper = match max {
        _ if max > QUICK_SIZE && !is_full_run() => Vec::new(),
        MANY => vec![long],
        _ => vec![max, max + 1],
    };
    min.checked_sub(1).into_iter().chain([min]).chain(upper).collect()
}

/// The text cut short, or with its last letter repeated.
fn resized(text: &str, length: usize) -> String {
    let (at, letter) = text.char_indices().rfind(|(_, letter)| letter.is_alphanumeric()).unwrap_or((0, 'a'));
    let padding = letter.to_string().repeat(length.saturating_sub(text.chars().count()));
    [&text[..at], &padding, &text[at..]].concat().chars().take(length).collect()
}

/// A distinct string of the same form, with digits after the first character.
fn nth(text: &str, index: usize) -> String {
    let at = text.ceil_char_boundary(1);
    if index == 0 { text.to_owned() } else { format!("{}{index}{}", &text[..at], &text[at..]) }
}
