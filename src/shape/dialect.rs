//! One statement of a shape, read in two ways: as the platform takes it, and with our additions.

use super::{Field, Record, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// What the platform reads.
    Plain,
    /// `*.scenario.yaml`, which the platform passes over.
    Extended,
}

/// A key that only the extended dialect has.
pub const fn extra(shape: &'static Shape) -> Shape {
    Shape::Dialects { plain: None, extended: Some(shape) }
}

/// A key whose value the extended dialect judges otherwise.
pub const fn differing(plain: &'static Shape, extended: &'static Shape) -> Shape {
    Shape::Dialects { plain: Some(plain), extended: Some(extended) }
}

/// For [`Record::others`]: the platform ignores unknown keys here, and the extended dialect refuses them.
pub const IGNORED: Shape = Shape::Dialects { plain: Some(&Shape::Any), extended: None };

impl Shape {
    /// `None` for a key that the dialect does not have.
    pub fn in_dialect(&self, dialect: Dialect) -> Option<&Self> {
        match (self, dialect) {
            (Self::Dialects { plain, .. }, Dialect::Plain) => *plain,
            (Self::Dialects { extended, .. }, Dialect::Extended) => *extended,
            _ => Some(self),
        }
    }
}

impl Record {
    pub fn fields_in(&self, dialect: Dialect) -> impl Iterator<Item = &'static Field> + Clone + use<> {
        self.fields.iter().chain(self.one_of).filter(move |field| field.shape.in_dialect(dialect).is_some())
    }

    pub fn field_in(&self, dialect: Dialect, key: &str) -> Option<&'static Field> {
        self.fields_in(dialect).find(|field| field.key == key)
    }

    /// The keys of which exactly one must be present.
    pub fn choices_in(&self, dialect: Dialect) -> impl Iterator<Item = &'static str> + Clone + use<> {
        self.one_of.iter().filter(move |field| field.shape.in_dialect(dialect).is_some()).map(|field| field.key)
    }

    pub fn others_in(&self, dialect: Dialect) -> Option<&'static Shape> {
        self.others?.in_dialect(dialect)
    }

    /// The shape of the value under `key`; `None` if the key is refused.
    pub fn member_in(&self, dialect: Dialect, key: &str) -> Option<&'static Shape> {
        self.field_in(dialect, key).map_or(self.others_in(dialect), |field| field.shape.in_dialect(dialect))
    }
}
