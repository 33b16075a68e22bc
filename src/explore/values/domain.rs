//! The values that one source may give, as a finite set that can be walked, sampled and simplified.

use crate::explore::dice::{Dice, Usual};
use crate::json::{self, Json};

/// Items of a list beyond so many are all the usual one.
pub const VARIED_ITEMS: usize = 4;

/// In every list of choices the first is the usual one.
#[derive(Debug)]
pub enum Domain {
    Scalar(Leaf),
    List { item: Box<Domain>, lengths: Vec<usize> },
    Record(Vec<Field>),
}

#[derive(Debug)]
pub struct Leaf {
    pub values: Vec<Json>,
    /// Whether it goes into the key of an instance.
    pub is_key: bool,
    /// The pointer of a field of the data that it is copied to.
    pub feeds: Option<String>,
}

#[derive(Debug)]
pub struct Field {
    pub name: String,
    /// Whether it is there.
    pub presence: &'static [bool],
    pub domain: Domain,
}

impl Domain {
    pub fn usual(&self) -> Json {
        self.draw(&mut Usual)
    }

    pub fn draw(&self, dice: &mut dyn Dice) -> Json {
        match self {
            Self::Scalar(leaf) => leaf.values[dice.roll(leaf.values.len())].clone(),
            Self::List { item, lengths } => {
                let length = lengths[dice.roll(lengths.len())];
                (0..length).map(|index| if index < VARIED_ITEMS { item.draw(dice) } else { item.usual() }).collect()
            }
            Self::Record(fields) => fields.iter().filter_map(|field| Some((&*field.name, field.draw(dice)?))).collect(),
        }
    }

    pub fn has_choice(&self) -> bool {
        match self {
            Self::Scalar(leaf) => leaf.values.len() > 1,
            Self::List { item, lengths } => lengths.len() > 1 || item.has_choice(),
            Self::Record(fields) => fields.iter().any(|field| field.presence.len() > 1 || field.domain.has_choice()),
        }
    }

    /// All that differs from `value` in one place. With `only_plainer`, that place becomes usual, or shorter.
    pub fn neighbours(&self, value: &Json, only_plainer: bool) -> Vec<Json> {
        let wanted = if only_plainer { 1 } else { usize::MAX };
        let mut found = Vec::new();
        match (self, value) {
            (Self::Scalar(leaf), _) => found.extend(leaf.values.iter().take(wanted).cloned()),
            (Self::List { item, lengths }, Json::Array(items)) => {
                let edited = |edit: &dyn Fn(&mut Vec<Json>)| {
                    let mut items = items.clone();
                    edit(&mut items);
                    Json::from(items)
                };
                if lengths.iter().any(|&length| length < items.len()) && (items.len() > lengths[0] || !only_plainer) {
                    found.extend((0..items.len()).map(|index| edited(&|items| _ = items.remove(index))));
                }
                found.extend(
                    lengths.iter().take(wanted).map(|&length| edited(&|items| items.resize(length, item.usual()))),
                );
                for (index, present) in items.iter().enumerate() {
                    let others = item.neighbours(present, only_plainer);
                    found.extend(others.into_iter().map(|other| edited(&|items| items[index] = other.clone())));
                }
            }
            (Self::Record(fields), Json::Object(members)) => {
                let with = |name: &str, member: Option<Json>| {
                    let mut members = members.clone();
                    match member {
                        Some(member) => members.insert(name.to_owned(), member),
                        None => members.shift_remove(name),
                    };
                    Json::from(members)
                };
                let unread = members.keys().filter(|name| only_plainer && fields.iter().all(|it| it.name != **name));
                found.extend(unread.map(|name| with(name, None)));
                for Field { name, presence, domain } in fields {
                    let may_be = |there| presence.iter().take(wanted).any(|&it| it == there);
                    let Some(member) = members.get(name) else {
                        found.extend(may_be(true).then(|| with(name, Some(domain.usual()))));
                        continue;
                    };
                    found.extend(may_be(false).then(|| with(name, None)));
                    found.extend(domain.neighbours(member, only_plainer).into_iter().map(|it| with(name, Some(it))));
                }
            }
            _ => found.push(self.usual()),
        }
        found.retain(|other| !json::equal(other, value));
        found
    }

    /// An author's value, with what it lacks filled in and what has the wrong type replaced.
    pub fn conform(&self, value: &Json) -> Json {
        match (self, value) {
            (Self::List { item, lengths }, Json::Array(items)) if lengths.iter().any(|&it| it <= items.len()) => {
                items.iter().map(|present| item.conform(present)).collect()
            }
            (Self::Record(fields), Json::Object(members)) => {
                let mut members = members.clone();
                for Field { name, presence, domain } in fields {
                    let member = members.get(name).map(|member| domain.conform(member));
                    let member = member.or_else(|| (!presence.contains(&false)).then(|| domain.usual()));
                    members.extend(member.map(|member| (name.clone(), member)));
                }
                members.into()
            }
            (Self::Scalar(leaf), _) if leaf.values.iter().any(|it| is_like(it, value)) => value.clone(),
            _ => self.usual(),
        }
    }

    /// The leaves outside lists, each with its pointer.
    pub fn leaves(&self) -> Vec<(String, &Leaf)> {
        match self {
            Self::Scalar(leaf) => vec![(String::new(), leaf)],
            Self::List { .. } => Vec::new(),
            Self::Record(fields) => {
                let below =
                    fields.iter().flat_map(|field| field.domain.leaves().into_iter().map(move |leaf| (field, leaf)));
                let placed = below.map(|(field, (rest, leaf))| {
                    let mut pointer = String::new();
                    json::push_token(&mut pointer, &field.name);
                    (pointer + &rest, leaf)
                });
                placed.collect()
            }
        }
    }
}

impl Field {
    fn draw(&self, dice: &mut dyn Dice) -> Option<Json> {
        self.presence[dice.roll(self.presence.len())].then(|| self.domain.draw(dice))
    }
}

/// Whether `value` has the type of `known`, and reads as a number or a time if that does.
fn is_like(known: &Json, value: &Json) -> bool {
    let is_numeric = |it: &Json| it.is_number() || it.as_str().is_some_and(|text| text.parse::<f64>().is_ok());
    let is_time = |it: &Json| it.as_str().and_then(crate::time::Instant::parse).is_some();
    std::mem::discriminant(known) == std::mem::discriminant(value)
        && (is_numeric(value) || !is_numeric(known))
        && (is_time(value) || !is_time(known))
}
