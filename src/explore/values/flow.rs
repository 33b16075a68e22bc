//! Where values go and what is done with them there, as a graph that ignores the order of steps.

use std::collections::HashSet;

use super::facet::Facet;
use crate::json::Json;

/// How many containers deep a value is followed. `data.a: data.a.b` would lead on for ever.
const NESTING: usize = 5;

/// A place that holds a value: a variable, a part of one, or the result of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot(usize);

/// A part of a value.
#[derive(Clone, Debug, PartialEq)]
pub enum Key {
    Field(String),
    /// Any item of a list, or any value of a map that is read by a computed key.
    Item,
    /// Any key of a map.
    Name,
    Size,
}

/// What a value must be for an operation to work. Of several, the first in this order is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sort {
    Map,
    List,
    Bool,
    Time,
    Span,
    Integer,
    Number,
    Text,
}

#[derive(Clone, Debug)]
pub enum Use {
    As(Sort),
    /// A field that is read with `has` or `.?`.
    Guarded,
    /// A field that is read, unguarded, whenever its event arrives.
    Needed,
    /// It decides something by itself: a condition, or a list that is searched.
    Tested,
    /// A literal is written here.
    Holds(Json),
    Compared {
        with: Slot,
        ordered: bool,
    },
    /// A value that is worth trying.
    Try(Json),
    /// What to take where any value would do.
    Prefer(Json),
    /// The names of things that exist, such as roles.
    OneOf(Vec<Json>),
    Fits(Facet),
    /// It is part of the key of an instance.
    Key,
    /// It is this field of the data of the process that is explored.
    Data(String),
}

/// What happens to a value on its way from one slot to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub fidelity: Fidelity,
    /// A number `x` arrives as `x * scale + offset`.
    pub scale: f64,
    pub offset: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fidelity {
    Same,
    Converted,
    Scaled,
    /// It goes into the result in a way that cannot be worked backwards.
    Obscured,
}

impl Link {
    pub const SAME: Self = Self { fidelity: Fidelity::Same, scale: 1.0, offset: 0.0 };
    pub const CONVERTED: Self = Self { fidelity: Fidelity::Converted, ..Self::SAME };
    pub const OBSCURED: Self = Self { fidelity: Fidelity::Obscured, ..Self::SAME };

    pub fn linear(scale: f64, offset: f64) -> Self {
        if scale.is_normal() { Self { fidelity: Fidelity::Scaled, scale, offset } } else { Self::OBSCURED }
    }

    fn then(self, next: Self) -> Self {
        let (scale, offset) = (self.scale * next.scale, self.offset * next.scale + next.offset);
        Self { fidelity: self.fidelity.max(next.fidelity), scale, offset }
    }

    fn reversed(self) -> Self {
        Self { scale: 1.0 / self.scale, offset: -self.offset / self.scale, ..self }
    }

    /// What sets out, if `value` arrives.
    pub fn source_of(self, value: &Json) -> Json {
        match value.as_f64().filter(|_| (self.scale, self.offset) != (1.0, 0.0)) {
            Some(number) => crate::json::number((number - self.offset) / self.scale),
            None => value.clone(),
        }
    }
}

#[derive(Default)]
struct Facts {
    parent: Option<(Slot, Key)>,
    parts: Vec<(Key, Slot)>,
    onward: Vec<(Slot, Link)>,
    backward: Vec<(Slot, Link)>,
    uses: Vec<Use>,
}

#[derive(Default)]
pub struct Flow(Vec<Facts>);

/// The slots that a value gets to, each with what has happened to it by then.
pub type Reach = Vec<(Slot, Link)>;

impl Flow {
    pub fn slot(&mut self) -> Slot {
        self.0.push(Facts::default());
        Slot(self.0.len() - 1)
    }

    /// A slot that holds what any of `sources` holds.
    pub fn merged(&mut self, sources: impl IntoIterator<Item = Slot>, link: Link) -> Slot {
        let merged = self.slot();
        sources.into_iter().for_each(|source| self.link(source, merged, link));
        merged
    }

    pub fn literal(&mut self, value: &Json) -> Slot {
        let slot = self.slot();
        self.hold(slot, value);
        slot
    }

    pub fn hold(&mut self, slot: Slot, value: &Json) {
        let parts: Vec<_> = match value {
            Json::Array(items) => items.iter().map(|item| (Key::Item, item)).collect(),
            Json::Object(members) => members.iter().map(|(name, member)| (Key::Field(name.clone()), member)).collect(),
            scalar => return self.note(slot, Use::Holds(scalar.clone())),
        };
        for (key, value) in parts {
            let part = self.part(slot, key);
            self.hold(part, value);
        }
    }

    /// A new part takes its share of the schemas that the whole has by then.
    pub fn part(&mut self, whole: Slot, key: Key) -> Slot {
        if let Some(known) = self.known_part(whole, &key) {
            return known;
        }
        let inherited = self.uses(whole).iter().filter_map(|used| match (used, &key) {
            (Use::Fits(facet), _) => facet.part(&key).map(Use::Fits),
            (Use::Data(path), Key::Field(name)) => Some(Use::Data(format!("{path}/{name}"))),
            _ => None,
        });
        let (uses, part) = (inherited.collect(), self.slot());
        self.0[part.0] = Facts { parent: Some((whole, key.clone())), uses, ..Facts::default() };
        self.0[whole.0].parts.push((key, part));
        part
    }

    /// Another part of the whole that this is a part of.
    pub fn beside(&mut self, part: Slot, key: Key) -> Slot {
        self.part(self.0[part.0].parent.as_ref().map_or(part, |(whole, _)| *whole), key)
    }

    /// The part at a dotted path.
    pub fn field(&mut self, whole: Slot, path: &str) -> Slot {
        path.split('.').fold(whole, |whole, name| self.part(whole, Key::Field(name.to_owned())))
    }

    pub fn link(&mut self, from: Slot, to: Slot, link: Link) {
        self.0[from.0].onward.push((to, link));
        self.0[to.0].backward.push((from, link.reversed()));
    }

    pub fn note(&mut self, slot: Slot, used: Use) {
        self.0[slot.0].uses.push(used);
    }

    pub fn compare(&mut self, a: Slot, b: Slot, ordered: bool) {
        self.note(a, Use::Compared { with: b, ordered });
        self.note(b, Use::Compared { with: a, ordered });
    }

    pub fn uses(&self, slot: Slot) -> &[Use] {
        &self.0[slot.0].uses
    }

    pub fn parts(&self, slot: Slot) -> &[(Key, Slot)] {
        &self.0[slot.0].parts
    }

    pub fn known_part(&self, whole: Slot, key: &Key) -> Option<Slot> {
        self.parts(whole).iter().find(|(known, _)| known == key).map(|(_, part)| *part)
    }

    /// Whether nothing in the processes fills the slot or a whole that it is part of, so that the outside does.
    pub fn is_input(&self, slot: Slot) -> bool {
        let Facts { backward, uses, parent, .. } = &self.0[slot.0];
        let is_filled = !backward.is_empty() || uses.iter().any(|used| matches!(used, Use::Holds(_) | Use::Data(_)));
        !is_filled && parent.as_ref().is_some_and(|(whole, _)| self.0[whole.0].backward.is_empty())
    }

    /// Where the values of these slots go.
    pub fn destinations(&self, slots: &[Slot]) -> Reach {
        self.closure(slots, |facts| &facts.onward, NESTING)
    }

    /// Where the value of this slot comes from. The links lead from it to there.
    pub fn origins(&self, slot: Slot) -> Reach {
        self.closure(&[slot], |facts| &facts.backward, NESTING)
    }

    fn closure(&self, slots: &[Slot], edges: fn(&Facts) -> &Reach, nesting: usize) -> Reach {
        let mut reach: Reach = slots.iter().map(|&slot| (slot, Link::SAME)).collect();
        let mut seen: HashSet<_> = reach.iter().map(|(slot, link)| (*slot, link.fidelity)).collect();
        let mut next = 0;
        while let Some(&(slot, so_far)) = reach.get(next) {
            next += 1;
            let facts = &self.0[slot.0];
            let mut further = edges(facts).clone();
            // A part travels with its whole.
            if let Some((whole, key)) = facts.parent.as_ref().filter(|_| nesting > 0) {
                let copies = self.closure(&[*whole], edges, nesting - 1);
                let copies = copies.into_iter().filter(|(_, link)| link.fidelity == Fidelity::Same);
                for (copy, link) in copies {
                    let by_any_key = matches!(key, Key::Field(_)).then_some(&Key::Item);
                    further.extend(
                        [key].into_iter().chain(by_any_key).filter_map(|key| Some((self.known_part(copy, key)?, link))),
                    );
                }
            }
            let further = further.into_iter().map(|(slot, link)| (slot, so_far.then(link)));
            reach.extend(further.filter(|(slot, link)| seen.insert((*slot, link.fidelity))));
        }
        reach
    }
}
