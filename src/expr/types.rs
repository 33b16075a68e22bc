//! The types of values.

use std::fmt;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// Not known before evaluation.
    Dyn,
    Null,
    Bool,
    Int,
    Uint,
    Double,
    String,
    Bytes,
    Timestamp,
    Duration,
    /// A scalar field that may be null.
    Nullable(Scalar),
    List(Arc<Type>),
    Map(Arc<Type>, Arc<Type>),
    Record(Arc<Record>),
    Optional(Arc<Type>),
    /// The type of `int` or `type(x)`.
    Type,
    /// A numbered unknown, such as the element of `[]`. Only the checker sees it: a compiled expression has none.
    Open(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    Int,
    Double,
    String,
}

impl Scalar {
    pub fn plain(self) -> &'static Type {
        match self {
            Self::Bool => &Type::Bool,
            Self::Int => &Type::Int,
            Self::Double => &Type::Double,
            Self::String => &Type::String,
        }
    }
}

impl Type {
    /// The open object, `map(string, dyn)`.
    pub fn object() -> Self {
        static OBJECT: LazyLock<Type> = LazyLock::new(|| Type::map(Type::String, Type::Dyn));
        OBJECT.clone()
    }

    pub fn list(element: Type) -> Self {
        Self::List(Arc::new(element))
    }

    pub fn map(key: Type, value: Type) -> Self {
        Self::Map(Arc::new(key), Arc::new(value))
    }

    pub fn optional(content: Type) -> Self {
        Self::Optional(Arc::new(content))
    }

    /// The base of a nullable scalar; any other type as it is.
    pub fn non_null(&self) -> &Type {
        match self {
            Self::Nullable(scalar) => scalar.plain(),
            other => other,
        }
    }

    pub fn as_record(&self) -> Option<&Arc<Record>> {
        match self {
            Self::Record(record) => Some(record),
            _ => None,
        }
    }

    pub fn is_time(&self) -> bool {
        matches!(self, Self::Timestamp | Self::Duration)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Dyn | Self::Open(_) => f.write_str("dyn"),
            Self::Null => f.write_str("null"),
            Self::Bool => f.write_str("bool"),
            Self::Int => f.write_str("int"),
            Self::Uint => f.write_str("uint"),
            Self::Double => f.write_str("double"),
            Self::String => f.write_str("string"),
            Self::Bytes => f.write_str("bytes"),
            Self::Timestamp => f.write_str("timestamp"),
            Self::Duration => f.write_str("duration"),
            Self::Nullable(scalar) => write!(f, "{}?", scalar.plain()),
            Self::List(element) => write!(f, "list({element})"),
            Self::Map(key, value) => write!(f, "map({key}, {value})"),
            Self::Record(record) => record.fmt(f),
            Self::Optional(content) => write!(f, "optional({content})"),
            Self::Type => f.write_str("type"),
        }
    }
}

/// An object with declared fields.
#[derive(Debug)]
pub struct Record {
    id: u64,
    fields: Vec<Field>,
    /// The hash of each name with its index in `fields`, in order.
    by_name: Vec<(u32, u32)>,
    pointer: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    /// The time type that the field's `format` asks for, when being `required` made it a plain string instead.
    pub ignored_format: Option<Type>,
}

impl Field {
    pub fn new(name: &str, ty: Type) -> Self {
        Self { name: name.to_owned(), ty, ignored_format: None }
    }
}

impl Record {
    pub(super) fn new(fields: Vec<Field>, pointer: Option<String>) -> Self {
        let mut by_name: Vec<_> = fields.iter().map(|field| name_hash(&field.name)).zip(0..).collect();
        by_name.sort_unstable();
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), fields, by_name, pointer }
    }

    /// Never 0, and unlike an address never used again.
    pub(super) fn id(&self) -> u64 {
        self.id
    }

    /// The fields in the order of their declaration.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        let hash = name_hash(name);
        let from = &self.by_name[self.by_name.partition_point(|entry| entry.0 < hash)..];
        let alike = from.iter().take_while(|entry| entry.0 == hash);
        alike.map(|entry| &self.fields[entry.1 as usize]).find(|field| field.name == name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.fields.iter().map(|field| field.name.as_str())
    }

    /// The JSON pointer of the record's schema within the schema it was built from. `None` for a built-in record.
    pub fn pointer(&self) -> Option<&str> {
        self.pointer.as_deref()
    }
}

fn name_hash(name: &str) -> u32 {
    foldhash::fast::FixedState::default().hash_one(name) as u32
}

/// A record type belongs to its place: on the platform two identical schemas give two different types.
impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const SHOWN: usize = 3;
        let names: Vec<_> = self.names().take(SHOWN).collect();
        write!(f, "object{{{}{}}}", names.join(", "), if self.fields.len() > SHOWN { ", …" } else { "" })
    }
}
