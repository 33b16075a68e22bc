//! The authors' toolchain for Taimen packages. `docs/architecture.md` describes the parts.

pub mod calendar;
pub mod json;
pub mod suggest;
pub mod time;
