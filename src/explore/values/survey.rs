//! From the schema of a source and the uses of its values to their domain.

use super::domain::{Domain, Field, Leaf, VARIED_ITEMS};
use super::facet::Facet;
use super::flow::{Fidelity, Flow, Key, Link, Reach, Slot, Sort, Use};
use super::scalars;
use crate::json::Json;
use crate::time::Instant;

/// Below this only what a schema requires is made, so that a recursive one ends.
const DEPTH: usize = 8;
const LONGEST_LIST: usize = 60;

pub struct Surveyor<'a> {
    pub flow: &'a Flow,
    pub clock: Instant,
    pub manner: Manner,
    /// Whether some decision rests on a value in a way that could not be worked backwards.
    pub is_guessing: bool,
}

/// When a field that is read may be absent.
#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    /// Whenever the schema allows it. With no schema, when the process guards its reads.
    BySchema,
    /// Only when the process guards its reads.
    ByUse,
    /// Whenever the schema allows it, and usually it is.
    Overriding,
}

/// All that is known of one value.
pub struct Survey<'a> {
    pub name: &'a str,
    /// The schemas of the source.
    pub own: Vec<Facet>,
    /// The schemas of the places that it goes to.
    pub wanted: Vec<Facet>,
    pub uses: Vec<(&'a Use, Link)>,
    reach: Reach,
}

/// The values that something is compared with.
#[derive(Default)]
pub struct Bounds {
    pub values: Vec<Json>,
    pub is_ordered: bool,
    /// Whether one of them is no literal.
    pub has_unknown: bool,
}

impl<'a> Survey<'a> {
    /// The uses that see the value itself, or one converted from it.
    pub fn direct(&self) -> impl Iterator<Item = &'a Use> {
        self.uses.iter().filter(|(_, link)| link.fidelity <= Fidelity::Converted).map(|(used, _)| *used)
    }

    pub fn schemas(&self) -> impl Iterator<Item = &Facet> {
        self.own.iter().chain(&self.wanted)
    }

    /// The values of a numeric keyword in all schemas.
    pub fn limits(&self, keyword: &str) -> impl Iterator<Item = f64> {
        self.schemas().flat_map(move |facet| facet.keyword(keyword)).filter_map(|limit| limit.as_f64())
    }

    /// What the operations on it need it to be.
    pub fn needs(&self) -> Option<Sort> {
        let sorts = |at_most| {
            let uses = self.uses.iter().filter(move |(_, link)| link.fidelity <= at_most);
            uses.filter_map(|(used, _)| if let Use::As(sort) = used { Some(*sort) } else { None })
        };
        // `int(string(x))` needs a whole number too, and `string(x)` takes anything.
        sorts(Fidelity::Same).min().filter(|sort| *sort != Sort::Text).or(sorts(Fidelity::Converted).min())
    }

    /// The type that its own schema gives it, else that of where it goes, else the one that its uses need.
    pub fn sort(&self) -> Option<Sort> {
        let same = self.uses.iter().filter(|(_, link)| link.fidelity == Fidelity::Same);
        let kept = same.filter_map(|(used, _)| if let Use::Fits(facet) = used { Some(facet) } else { None });
        let needed = self.needs().filter(|sort| *sort != Sort::Text);
        (self.own.iter().chain(kept).find_map(declared)).or(needed).or_else(|| self.wanted.iter().find_map(declared))
    }
}

fn declared(facet: &Facet) -> Option<Sort> {
    let sort = |name: &String| {
        Some(match name.as_str() {
            "object" => Sort::Map,
            "array" => Sort::List,
            "boolean" => Sort::Bool,
            "integer" => Sort::Integer,
            "number" => Sort::Number,
            "string" => Sort::Text,
            _ => return None,
        })
    };
    facet.types().iter().find_map(sort).or((!facet.properties().is_empty()).then_some(Sort::Map))
}

impl<'a> Surveyor<'a> {
    /// The domain of the mapping that enters at `slot`, unless its schema makes it something else.
    pub fn source(&mut self, slot: Slot, own: Vec<Facet>) -> Domain {
        let survey = self.survey("value", &[slot], own, Vec::new());
        if survey.own.iter().find_map(declared).is_some() { self.domain(&survey, 0) } else { self.record(&survey, 0) }
    }

    pub fn survey<'s>(&self, name: &'s str, slots: &[Slot], own: Vec<Facet>, wanted: Vec<Facet>) -> Survey<'s>
    where
        'a: 's,
    {
        let (flow, reach) = (self.flow, self.flow.destinations(slots));
        let uses = reach.iter().flat_map(|&(slot, link)| flow.uses(slot).iter().map(move |used| (used, link)));
        let mut survey = Survey { name, own, wanted, uses: uses.collect(), reach };
        let fits =
            survey.direct().filter_map(|used| if let Use::Fits(facet) = used { Some(facet.clone()) } else { None });
        survey.wanted.extend(fits.collect::<Vec<_>>());
        survey
    }

    fn parts(&self, whole: &Survey<'_>) -> Vec<&'a (Key, Slot)> {
        let copies = whole.reach.iter().filter(|(_, link)| link.fidelity == Fidelity::Same);
        copies.flat_map(|(slot, _)| self.flow.parts(*slot)).collect()
    }

    fn part<'s>(&self, whole: &Survey<'_>, name: &'s str, key: &Key) -> Survey<'s>
    where
        'a: 's,
    {
        let slots: Vec<_> = self.parts(whole).into_iter().filter(|(known, _)| known == key).map(|it| it.1).collect();
        let [own, wanted] = [&whole.own, &whole.wanted].map(|all| all.iter().filter_map(|it| it.part(key)).collect());
        self.survey(name, &slots, own, wanted)
    }

    pub fn bounds(&mut self, survey: &Survey) -> Bounds {
        let mut bounds = Bounds::default();
        for &(used, link) in &survey.uses {
            let is_obscured = link.fidelity == Fidelity::Obscured;
            self.is_guessing |= is_obscured && matches!(used, Use::Compared { .. } | Use::Tested);
            let Use::Compared { with, ordered } = used else { continue };
            bounds.is_ordered |= ordered;
            let before = bounds.values.len();
            for (origin, back) in self.flow.origins(*with) {
                self.is_guessing |= back.fidelity == Fidelity::Obscured;
                let held = self
                    .flow
                    .uses(origin)
                    .iter()
                    .filter_map(|it| if let Use::Holds(value) = it { Some(value) } else { None });
                bounds.values.extend(held.map(|value| link.source_of(&back.source_of(value))));
                if self.flow.is_input(origin) {
                    bounds.has_unknown = true;
                    // In `a > b * 2`, the boundary of one lies at what the usual value of the other becomes.
                    let scaled =
                        scalars::USUAL.map(|usual| link.source_of(&back.source_of(&crate::json::number(usual))));
                    bounds
                        .values
                        .extend(scaled.into_iter().filter(|_| link.fidelity.max(back.fidelity) == Fidelity::Scaled));
                }
            }
            bounds.has_unknown |= bounds.values.len() == before;
        }
        self.is_guessing |= bounds.is_ordered && bounds.has_unknown;
        bounds
    }

    fn domain(&mut self, survey: &Survey, depth: usize) -> Domain {
        let has = |wanted: fn(&Key) -> bool| self.parts(survey).iter().any(|(key, _)| wanted(key));
        let is_enumerated =
            survey.own.iter().any(|facet| !facet.listed("enum").is_empty() || !facet.keyword("const").is_empty());
        match survey.sort() {
            _ if is_enumerated => self.leaf(survey),
            Some(Sort::Map) => self.record(survey, depth),
            Some(Sort::List) => self.list(survey, depth),
            None if has(|key| *key == Key::Item) => self.list(survey, depth),
            _ => self.leaf(survey),
        }
    }

    fn leaf(&mut self, survey: &Survey) -> Domain {
        let sizes = self.bounds(&self.part(survey, "size", &Key::Size));
        let bounds = self.bounds(survey);
        let mut values = scalars::of(survey, &bounds, &sizes, self.clock);
        // With no schema to say so, null is valid only where nothing but comparisons would meet it.
        if survey.own.is_empty() && bounds.values.contains(&Json::Null) {
            match survey.uses.iter().any(|(_, link)| link.fidelity != Fidelity::Same) {
                true => self.is_guessing = true,
                false => values.push(Json::Null),
            }
        }
        let feeds = survey.direct().find_map(|used| if let Use::Data(path) = used { Some(path.clone()) } else { None });
        Domain::Scalar(Leaf { values, is_key: survey.uses.iter().any(|(used, _)| matches!(used, Use::Key)), feeds })
    }

    fn list(&mut self, survey: &Survey, depth: usize) -> Domain {
        let item = self.part(survey, survey.name, &Key::Item);
        let sizes = self.bounds(&self.part(survey, "size", &Key::Size));
        let is_read = |survey: &Survey| survey.uses.iter().any(|(used, _)| matches!(used, Use::Tested | Use::Guarded));
        let is_examined = is_read(survey) || is_read(&item) || !sizes.values.is_empty();
        let is_indexed = self.parts(survey).iter().any(|(key, _)| *key == Key::Item);
        let shortest = survey.limits("minItems").fold(0.0, f64::max) as usize;
        let longest = survey.limits("maxItems").fold(LONGEST_LIST as f64, f64::min) as usize;
        if depth > DEPTH {
            return Domain::List { item: Box::new(Domain::Record(Vec::new())), lengths: vec![0] };
        }
        let item = self.domain(&item, depth + 1);
        let mut lengths = vec![1];
        // A list that nobody describes is empty only if the process reckons with that.
        lengths.extend((is_examined || (is_indexed && !survey.own.is_empty())).then_some(0));
        // Each search of the list may want an item of its own.
        let searches = survey.uses.iter().filter(|(used, _)| matches!(used, Use::Tested)).count();
        lengths.extend([2, searches.clamp(2, VARIED_ITEMS)].into_iter().filter(|_| is_examined && item.has_choice()));
        let named = sizes.values.iter().filter_map(Json::as_u64).map(|size| size as usize);
        for size in named {
            self.is_guessing |= size >= LONGEST_LIST || (size >= VARIED_ITEMS && item.has_choice());
            lengths.extend([size.saturating_sub(1), size, size.saturating_add(1)]);
        }
        let mut distinct = Vec::new();
        for length in lengths.into_iter().map(|length| length.max(shortest).min(longest)) {
            distinct.extend((!distinct.contains(&length)).then_some(length));
        }
        Domain::List { item: Box::new(item), lengths: distinct }
    }

    fn record(&mut self, survey: &Survey, depth: usize) -> Domain {
        let required = |facets: &[Facet]| -> Vec<String> {
            facets
                .iter()
                .flat_map(|facet| facet.listed("required"))
                .filter_map(|name| Some(name.as_str()?.to_owned()))
                .collect()
        };
        let (required, demanded) = (required(&survey.own), required(&survey.wanted));
        let declared: Vec<_> = survey.own.iter().flat_map(Facet::properties).collect();
        let is_closed = survey.own.iter().any(|facet| facet.keyword("additionalProperties").contains(&false.into()));
        let read = self.parts(survey).into_iter().filter(|_| depth <= DEPTH);
        let read: Vec<_> =
            read.filter_map(|(key, _)| if let Key::Field(name) = key { Some(name.clone()) } else { None }).collect();
        self.is_guessing |= self.parts(survey).iter().any(|(key, _)| *key == Key::Name);
        let mut fields: Vec<Field> = Vec::new();
        for name in declared.iter().chain(&required).chain(&read).chain(&demanded).filter(|_| depth <= DEPTH + 2) {
            let is_wanted = [&required, &read, &demanded].iter().any(|names| names.contains(name));
            if !is_wanted || (is_closed && !declared.contains(name)) || fields.iter().any(|field| field.name == *name) {
                continue;
            }
            let part = self.part(survey, name, &Key::Field(name.clone()));
            // Whether the field of a copy is guarded says nothing of whether this one is.
            let own_slots =
                self.parts(survey).into_iter().filter(|(key, _)| matches!(key, Key::Field(it) if it == name));
            let uses: Vec<_> = own_slots.flat_map(|(_, slot)| self.flow.uses(*slot)).collect();
            let is_guarded =
                uses.iter().any(|it| matches!(it, Use::Guarded)) && !uses.iter().any(|it| matches!(it, Use::Needed));
            let presence: &[bool] = match self.manner {
                _ if required.contains(name) => &[true],
                Manner::Overriding => &[false, true],
                Manner::BySchema if !declared.is_empty() => &[true, false],
                _ if is_guarded && !demanded.contains(name) => &[true, false],
                _ => &[true],
            };
            let domain = self.domain(&part, depth + 1);
            if self.manner != Manner::Overriding || presence == [true] || domain.has_choice() {
                fields.push(Field { name: name.clone(), presence, domain });
            }
        }
        Domain::Record(fields)
    }
}
