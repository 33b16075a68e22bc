//! Work rules: the language of their paths and conditions.

mod condition;
mod path;
#[cfg(test)]
mod tests;

pub use condition::{Condition, ConditionError};
pub use path::{Path, Read, Reader, Root, Usage};
