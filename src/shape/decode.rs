//! From nodes to typed values.
//!
//! Decoding never fails. What is absent or ill-shaped becomes a placeholder, which [`validate`](super::validate) has
//! already reported, so a slip costs one value and the rest of the object can still be checked.

use std::ops::Deref;
use std::sync::Arc;

use super::{OBJECT, SCHEMA, Shape, TEXT};
use crate::json::{Json, Schema};
use crate::yaml::{Node, NodeId};

/// A string of the author's, shared with the tree.
pub type Name = Arc<str>;

pub trait Decode {
    fn decode(node: Node) -> Self;
}

/// A type with one natural shape, so that a field of that type need not state it.
pub trait Shaped {
    const SHAPE: Shape;
}

/// A value and the node that it was read from.
#[derive(Clone, Debug, Default)]
pub struct At<T> {
    pub value: T,
    pub node: NodeId,
}

/// A mapping whose keys the author chooses, in the order written.
#[derive(Clone, Debug)]
pub struct Entries<T> {
    pub node: NodeId,
    entries: Vec<(At<Name>, T)>,
}

/// The author's own JSON, such as a schema or a payload. Null when absent.
pub type Data = At<Arc<Json>>;

/// A JSON Schema of the author's. An absent one admits everything.
pub type OwnSchema = At<Arc<Schema>>;

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl At<Name> {
    pub fn as_str(&self) -> &str {
        &self.value
    }
}

impl<T: std::fmt::Display> std::fmt::Display for At<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.value.fmt(f)
    }
}

impl<T> Entries<T> {
    pub fn get(&self, key: &str) -> Option<&T> {
        self.entries.iter().find(|(name, _)| name.as_str() == key).map(|(_, value)| value)
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> + Clone {
        self.entries.iter().map(|(name, _)| name.as_str())
    }
}

impl<T> Deref for Entries<T> {
    type Target = [(At<Name>, T)];

    fn deref(&self) -> &Self::Target {
        &self.entries
    }
}

impl<T: Decode> Decode for Entries<T> {
    fn decode(node: Node) -> Self {
        Self {
            node: node.id,
            entries: node.entries().map(|(key, value)| (At::decode(key), T::decode(value))).collect(),
        }
    }
}

macro_rules! decode {
    ($($(<$parameter:ident>)? for $type:ty: |$node:ident| $body:expr;)*) => {$(
        impl$(<$parameter: Decode>)? Decode for $type {
            fn decode($node: Node) -> Self {
                $body
            }
        }
    )*};
}

decode! {
    <T> for At<T>: |node| At { value: T::decode(node), node: node.id };
    <T> for Option<T>: |node| node.present().map(T::decode);
    <T> for Vec<T>: |node| node.items().map(T::decode).collect();
    <T> for Arc<T>: |node| Arc::new(T::decode(node));
    <T> for Box<T>: |node| Box::new(T::decode(node));
    for Name: |node| node.scalar().map(|scalar| scalar.text.clone()).unwrap_or_default();
    for NodeId: |node| node.id;
    for Json: |node| node.to_json();
    for Schema: |node| Schema::new(Decode::decode(node));
    for bool: |node| node.as_bool().unwrap_or_default();
    for i64: |node| node.as_i64().unwrap_or_default();
    for f64: |node| node.as_f64().unwrap_or_default();
}

macro_rules! shaped {
    ($($(<$parameter:ident>)? for $type:ty: $shape:expr;)*) => {$(
        impl$(<$parameter: Shaped>)? Shaped for $type {
            const SHAPE: Shape = $shape;
        }
    )*};
}

shaped! {
    <T> for At<T>: T::SHAPE;
    <T> for Option<T>: T::SHAPE;
    <T> for Arc<T>: T::SHAPE;
    <T> for Box<T>: T::SHAPE;
    for Name: TEXT;
    for Json: OBJECT;
    for Schema: SCHEMA;
    for bool: Shape::Bool;
}
