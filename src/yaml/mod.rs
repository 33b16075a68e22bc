//! YAML text to a tree with spans, in the platform's dialect.

mod compose;
mod edit;
mod fragment;
mod offsets;
mod parse;
mod rewrite;
mod scalar;
mod size;
mod splice;
mod syntax_error;
#[cfg(test)]
mod tests;
mod tree;

pub use edit::quoted;
pub use fragment::{Fragment, flow};
pub use parse::{parse, parse_by_name, parse_json};
pub use scalar::{Scalar, Style, Typed};
pub use size::Size;
pub use tree::{Document, Node, NodeId};
