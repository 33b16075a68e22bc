//! The language in which a file's shape is stated, once.
//!
//! A [`Shape`] is constant data. [`validate`] follows it and collects every fault with its span, [`Decode`] builds the
//! typed model that the same macros declare, and [`json_schema`] turns it into the files of `schema/`.

mod decode;
mod describe;
mod dialect;
mod json_schema;
mod macros;
mod meaning;
#[cfg(test)]
mod tests;
mod validate;

use std::sync::OnceLock;

use regex_lite::Regex;

pub use decode::{At, Data, Decode, Entries, Name, OwnSchema, Shaped};
pub use describe::{subject, value as found};
pub use dialect::{Dialect, IGNORED, differing, extra};
pub use json_schema::json_schema;
pub(crate) use macros::{choice, field, field_shape, key_of, object, pattern, record, requires, words};
pub use meaning::{FieldOf, Meaning, Sort};
pub use validate::{Fault, validate, validate_in};

use crate::yaml::Node;

/// No upper limit on a length or a count.
pub const MANY: usize = usize::MAX;

#[derive(Clone, Copy)]
pub enum Shape {
    Any,
    /// Nothing fits; the text says why.
    Never(&'static str),
    Bool,
    /// Only this boolean.
    Flag(bool),
    Text(Text),
    /// One of these strings.
    Words(&'static [&'static str]),
    Number(Number),
    List {
        item: &'static Shape,
        min: usize,
        max: usize,
        unique: bool,
    },
    /// A mapping whose keys the author chooses.
    Map {
        key: &'static Shape,
        value: &'static Shape,
        min: usize,
        max: usize,
    },
    /// A mapping with fixed keys. The function breaks cycles.
    Record(fn() -> &'static Record),
    /// Alternatives, told apart by the value's type and then by its keys.
    Either(&'static [Shape]),
    /// The shape of the first case that holds, else the last argument.
    Switch(&'static [(Condition, Shape)], &'static Shape),
    /// Only as a record's field or its `others`: the shape in each [`Dialect`] that has the key.
    Dialects {
        plain: Option<&'static Shape>,
        extended: Option<&'static Shape>,
    },
}

#[derive(Clone, Copy)]
pub struct Text {
    pub min: usize,
    pub max: usize,
    pub form: Form,
    pub meaning: Meaning,
}

/// What a string must look like.
#[derive(Clone, Copy)]
pub enum Form {
    Free,
    /// CEL, which the checker compiles.
    Expression,
    Date,
    DateTime,
    Pattern(&'static Pattern),
}

pub struct Pattern {
    pub regex: &'static str,
    /// What must not match.
    pub unless: Option<&'static str>,
    /// Completes "expected ...".
    pub says: &'static str,
    compiled: OnceLock<(Regex, Option<Regex>)>,
}

#[derive(Clone, Copy)]
pub struct Number {
    pub whole: bool,
    pub min: f64,
    pub min_excluded: bool,
    pub max: f64,
}

pub struct Record {
    /// The name under `$defs`; empty for a record that is written in place.
    pub name: &'static str,
    pub doc: &'static str,
    pub fields: &'static [Field],
    /// Further fields, of which exactly one must be present.
    pub one_of: &'static [Field],
    /// The shape of keys that are not listed; `None` refuses them.
    pub others: Option<&'static Shape>,
    /// Keys that may hold any string and mean nothing, such as `$schema`.
    pub annotations: &'static [&'static str],
    /// Further shapes that the same mapping must fit, usually switches.
    pub also: &'static [Shape],
}

pub struct Field {
    pub key: &'static str,
    pub doc: &'static str,
    pub required: bool,
    pub shape: Shape,
}

/// A test on a mapping. A path is a list of keys.
#[derive(Clone, Copy)]
pub enum Condition {
    Has(&'static str),
    /// The value at the path is one of these strings.
    Is(&'static [&'static str], &'static [&'static str]),
    /// The list under the key holds this string.
    Lists(&'static str, &'static str),
    /// The string at the path contains this text.
    Mentions(&'static [&'static str], &'static str),
    Not(&'static Condition),
}

pub const TEXT: Shape = text(0, MANY);
pub const NUMBER: Shape = number(f64::NEG_INFINITY, f64::INFINITY);
pub const INTEGER: Shape = Shape::Number(Number::new(true, f64::NEG_INFINITY, f64::INFINITY));
/// Any mapping.
pub const OBJECT: Shape = map(&TEXT, &Shape::Any);
/// A JSON Schema of the author's.
pub const SCHEMA: Shape = map(&TEXT.means(Meaning::Keyword), &Shape::Any);
/// Any list.
pub const ARRAY: Shape = list(&Shape::Any, 0, MANY);
pub const DATE: Shape = formed(Form::Date);
pub const DATE_TIME: Shape = formed(Form::DateTime);

pub const fn text(min: usize, max: usize) -> Shape {
    formed(Form::Free).sized(min, max)
}

pub const fn formed(form: Form) -> Shape {
    Shape::Text(Text { min: 0, max: MANY, form, meaning: Meaning::Nothing })
}

pub const fn integer(min: i64, max: i64) -> Shape {
    Shape::Number(Number::new(true, min as f64, max as f64))
}

pub const fn at_least(min: i64) -> Shape {
    Shape::Number(Number::new(true, min as f64, f64::INFINITY))
}

pub const fn number(min: f64, max: f64) -> Shape {
    Shape::Number(Number::new(false, min, max))
}

/// A number above zero.
pub const fn positive(max: f64) -> Shape {
    Shape::Number(Number { min_excluded: true, ..Number::new(false, 0.0, max) })
}

pub const fn list(item: &'static Shape, min: usize, max: usize) -> Shape {
    Shape::List { item, min, max, unique: false }
}

/// A list without repeats.
pub const fn set(item: &'static Shape, min: usize, max: usize) -> Shape {
    Shape::List { item, min, max, unique: true }
}

pub const fn map(key: &'static Shape, value: &'static Shape) -> Shape {
    Shape::Map { key, value, min: 0, max: MANY }
}

/// Applies a shape only when its condition holds.
pub const fn when(cases: &'static [(Condition, Shape)]) -> Shape {
    Shape::Switch(cases, &Shape::Any)
}

impl Shape {
    /// Says what a string refers to.
    pub const fn means(self, meaning: Meaning) -> Self {
        match self {
            Self::Text(text) => Self::Text(Text { meaning, ..text }),
            _ => panic!("only strings have a meaning"),
        }
    }

    pub const fn declares(self, sort: Sort) -> Self {
        self.means(Meaning::Declares(sort))
    }

    /// The string is the key of an object of this kind.
    pub const fn names(self, kind: &'static str) -> Self {
        self.means(Meaning::Object(kind))
    }

    /// The string names a field of that schema.
    pub const fn field(self, of: FieldOf) -> Self {
        self.means(Meaning::Field(of))
    }

    /// Limits the length of a string or the size of a map.
    pub const fn sized(self, min: usize, max: usize) -> Self {
        match self {
            Self::Text(text) => Self::Text(Text { min, max, ..text }),
            Self::Map { key, value, .. } => Self::Map { key, value, min, max },
            _ => panic!("only strings and maps are sized"),
        }
    }
}

impl Number {
    const fn new(whole: bool, min: f64, max: f64) -> Self {
        Self { whole, min, min_excluded: false, max }
    }

    fn admits(&self, value: f64) -> bool {
        (value > self.min || (value == self.min && !self.min_excluded)) && value <= self.max
    }
}

impl Pattern {
    pub const fn new(regex: &'static str, unless: Option<&'static str>, says: &'static str) -> Self {
        Self { regex, unless, says, compiled: OnceLock::new() }
    }

    pub fn matches(&self, text: &str) -> bool {
        let compile = |regex| Regex::new(regex).expect("a test compiles every pattern of every shape");
        let (regex, unless) = self.compiled.get_or_init(|| (compile(self.regex), self.unless.map(compile)));
        // The platform's patterns run in Python, where `$` also matches before a final line break.
        let finds =
            |regex: &Regex| regex.is_match(text) || text.strip_suffix('\n').is_some_and(|text| regex.is_match(text));
        finds(regex) && !unless.as_ref().is_some_and(finds)
    }
}

impl Record {
    pub const CLOSED: Self =
        Self { name: "", doc: "", fields: &[], one_of: &[], others: None, annotations: &[], also: &[] };

    /// Those of the plain dialect, like [`Record::field`].
    pub fn all_fields(&self) -> impl Iterator<Item = &'static Field> + Clone + use<> {
        self.fields_in(Dialect::Plain)
    }

    pub fn field(&self, key: &str) -> Option<&'static Field> {
        self.field_in(Dialect::Plain, key)
    }
}

impl Condition {
    /// The keys that lead to the value that it looks at.
    pub fn path(&self) -> &[&'static str] {
        match self {
            Self::Has(key) | Self::Lists(key, _) => std::slice::from_ref(key),
            Self::Is(path, _) | Self::Mentions(path, _) => path,
            Self::Not(condition) => condition.path(),
        }
    }

    pub fn holds(&self, node: Node) -> bool {
        let at = |path: &[&str]| path.iter().fold(node, |node, key| node.get(key)).as_str();
        match *self {
            Self::Has(key) => node.has(key),
            Self::Is(path, values) => at(path).is_some_and(|text| values.contains(&text)),
            Self::Lists(key, value) => node.get(key).items().any(|item| item.as_str() == Some(value)),
            Self::Mentions(path, part) => at(path).is_some_and(|text| text.contains(part)),
            Self::Not(condition) => !condition.holds(node),
        }
    }
}
