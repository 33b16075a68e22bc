//! The authors' toolchain for Taimen packages. `docs/architecture.md` describes the parts.

pub mod calendar;
pub mod expr;
pub mod json;
pub mod suggest;
pub mod time;
