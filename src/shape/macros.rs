//! Macros that state a shape and, from the same lines, declare the type that it decodes to.

/// A string that matches a regular expression: `pattern!(regex [unless regex], "what is expected")`.
macro_rules! pattern {
    ($regex:literal, $says:expr) => { $crate::shape::pattern!(@ $regex, None, $says) };
    ($regex:literal unless $unless:literal, $says:expr) => { $crate::shape::pattern!(@ $regex, Some($unless), $says) };
    (@ $regex:expr, $unless:expr, $says:expr) => {{
        static PATTERN: $crate::shape::Pattern = $crate::shape::Pattern::new($regex, $unless, $says);
        $crate::shape::formed($crate::shape::Form::Pattern(&PATTERN))
    }};
}

/// The YAML key of a Rust field: `display_name` is `displayName`, and `do_` is `do`.
macro_rules! key_of {
    ($field:ident) => {
        const_format::map_ascii_case!(const_format::Case::Camel, stringify!($field))
    };
}

macro_rules! field {
    (required $($rest:tt)*) => { $crate::shape::field!(@ true, $($rest)*) };
    (optional $($rest:tt)*) => { $crate::shape::field!(@ false, $($rest)*) };
    (@ $required:expr, $key:expr, $shape:expr, $($doc:literal)*) => {
        $crate::shape::Field { key: $key, doc: concat!($($doc),*), required: $required, shape: $shape }
    };
}

/// The shape given for a field, else that of its type.
macro_rules! field_shape {
    ($type:ty) => {
        <$type as $crate::shape::Shaped>::SHAPE
    };
    ($type:ty, $shape:expr) => {
        $shape
    };
}

/// A record with no Rust type of its own. After `;` come members of [`Record`](super::Record), such as `others`.
macro_rules! object {
    ($($(#[doc = $doc:literal])* $presence:ident $key:literal: $shape:expr),* $(,)? $(; $($member:ident: $value:expr),+ $(,)?)?) => {
        $crate::shape::Shape::Record(|| {
            static RECORD: $crate::shape::Record = $crate::shape::Record {
                fields: &[$($crate::shape::field!($presence $key, $shape, $($doc)*)),*],
                $($($member: $value,)+)?
                ..$crate::shape::Record::CLOSED
            };
            &RECORD
        })
    };
}

/// Demands keys of a mapping whose values another shape describes.
macro_rules! requires {
    ($($key:literal),+) => {
        $crate::shape::object! { $(required $key: $crate::shape::Shape::Any),+; others: Some(&$crate::shape::Shape::Any) }
    };
}

/// Structs, each with its shape and decoder. The doc comments are the manual: they reach `schema/` and the editor.
///
/// `+ one_of name: Choice` adds the keys of a [`choice!`]; `+ with { .. }` sets members of [`Record`](super::Record).
macro_rules! record {
    ($(
        $(#[doc = $doc:literal])*
        pub struct $name:ident {
            $($(#[doc = $field_doc:literal])* $presence:ident $field:ident: $type:ty $(= $shape:expr)?,)*
        }
        $(+ one_of $chosen:ident: $choice:ident)?
        $(+ with { $($member:ident: $value:expr),+ $(,)? })?
    )*) => {$(
        $(#[doc = $doc])*
        #[derive(Clone, Debug)]
        pub struct $name {
            pub node: $crate::yaml::NodeId,
            $($(#[doc = $field_doc])* pub $field: $type,)*
            $(pub $chosen: $choice,)?
        }

        impl $crate::shape::Shaped for $name {
            const SHAPE: $crate::shape::Shape = $crate::shape::Shape::Record(|| {
                static RECORD: $crate::shape::Record = $crate::shape::Record {
                    name: stringify!($name),
                    doc: concat!($($doc),*),
                    fields: &[$($crate::shape::field!(
                        $presence $crate::shape::key_of!($field),
                        $crate::shape::field_shape!($type $(, $shape)?),
                        $($field_doc)*
                    )),*],
                    $(one_of: $choice::FIELDS,)?
                    $($($member: $value,)+)?
                    ..$crate::shape::Record::CLOSED
                };
                &RECORD
            });
        }

        impl $crate::shape::Decode for $name {
            fn decode(node: $crate::yaml::Node) -> Self {
                Self {
                    node: node.id,
                    $($field: $crate::shape::Decode::decode(node.get($crate::shape::key_of!($field))),)*
                    $($chosen: $crate::shape::Decode::decode(node),)?
                }
            }
        }
    )*};
}

/// Enums for "exactly one of these keys". The first variant stands in when none is present.
macro_rules! choice {
    ($(
        $(#[doc = $doc:literal])*
        pub enum $name:ident {
            $($(#[doc = $variant_doc:literal])* $variant:ident($type:ty) $(= $shape:expr)?,)+
        }
    )*) => {$(
        $(#[doc = $doc])*
        #[derive(Clone, Debug)]
        pub enum $name {
            $($(#[doc = $variant_doc])* $variant($type),)+
        }

        impl $name {
            pub const FIELDS: &[$crate::shape::Field] = &[$($crate::shape::field!(
                optional $crate::shape::key_of!($variant),
                $crate::shape::field_shape!($type $(, $shape)?),
                $($variant_doc)*
            )),+];

            /// The key that was chosen.
            pub fn key(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => $crate::shape::key_of!($variant),)+
                }
            }
        }

        impl $crate::shape::Shaped for $name {
            const SHAPE: $crate::shape::Shape = $crate::shape::Shape::Record(|| {
                static RECORD: $crate::shape::Record = $crate::shape::Record {
                    name: stringify!($name),
                    doc: concat!($($doc),*),
                    one_of: $name::FIELDS,
                    ..$crate::shape::Record::CLOSED
                };
                &RECORD
            });
        }

        impl $crate::shape::Decode for $name {
            fn decode(node: $crate::yaml::Node) -> Self {
                let variants: &[fn($crate::yaml::Node) -> Self] =
                    &[$(|node| Self::$variant($crate::shape::Decode::decode(node))),+];
                let chosen = Self::FIELDS.iter().position(|field| node.has(field.key)).unwrap_or(0);
                variants[chosen](node.get(Self::FIELDS[chosen].key))
            }
        }
    )*};
}

/// Enums for a fixed set of strings. The first variant is the default.
macro_rules! words {
    ($(
        $(#[doc = $doc:literal])*
        pub enum $name:ident { $first:ident = $first_text:literal $(, $variant:ident = $text:literal)* $(,)? }
    )*) => {$(
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            #[default]
            #[serde(rename = $first_text)]
            $first,
            $(#[serde(rename = $text)] $variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[Self::$first $(, Self::$variant)*];
            pub const NAMES: &[&str] = &[$first_text $(, $text)*];

            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            pub fn named(text: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|word| word.name() == text)
            }
        }

        impl $crate::shape::Shaped for $name {
            const SHAPE: $crate::shape::Shape = $crate::shape::Shape::Words(Self::NAMES);
        }

        impl $crate::shape::Decode for $name {
            fn decode(node: $crate::yaml::Node) -> Self {
                Self::named(node.text()).unwrap_or_default()
            }
        }
    )*};
}

pub(crate) use {choice, field, field_shape, key_of, object, pattern, record, requires, words};
