//! Enums whose variants the journal spells in snake case.

/// Declares an enum that serialises in the journal's style, and whose `name` is its variant's, after any prefix.
macro_rules! named {
    ($(#[$meta:meta])* pub enum $name:ident { $($variants:tt)* }) => {
        named! { $(#[$meta])* pub enum $name after "" { $($variants)* } }
    };
    (
        $(#[$meta:meta])*
        pub enum $name:ident after $prefix:literal {
            $($(#[$variant_meta:meta])* $variant:ident $({ $($fields:tt)* })? $(($inner:ty))?,)+
        }
    ) => {
        #[derive(Clone, Debug, PartialEq, serde::Serialize)]
        $(#[$meta])*
        #[serde(rename_all = "snake_case", rename_all_fields = "camelCase")]
        pub enum $name {
            $($(#[$variant_meta])* $variant $({ $($fields)* })? $(($inner))?,)+
        }

        impl $name {
            /// As the journal spells it.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => const_format::concatcp!(
                        $prefix,
                        const_format::map_ascii_case!(const_format::Case::Snake, stringify!($variant))
                    ),)+
                }
            }
        }
    };
}

/// Declares sets of fixed words.
macro_rules! tokens {
    ($($(#[$meta:meta])* pub enum $name:ident { $($(#[$variant_meta:meta])* $variant:ident),+ $(,)? })+) => {$(
        $crate::engine::named::named! {
            #[derive(Copy, Eq, Hash, serde::Deserialize)]
            $(#[$meta])*
            pub enum $name after "" { $($(#[$variant_meta])* $variant,)+ }
        }
    )+};
}

pub(super) use {named, tokens};
