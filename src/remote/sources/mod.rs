//! The git sources of an installation.

pub mod content;
pub mod lock;
