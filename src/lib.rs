//! The authors' toolchain for Taimen packages. `docs/architecture.md` describes the parts.

pub mod calendar;
pub mod check;
pub mod cli;
pub mod edit;
pub mod engine;
pub mod expr;
pub mod finding;
pub mod ide;
pub mod index;
pub mod instances;
pub mod json;
pub mod lsp;
pub mod model;
pub mod package;
pub mod plan;
pub mod program;
pub mod report;
pub mod scenario;
pub mod secret;
pub mod shape;
pub mod source;
pub mod suggest;
pub mod table;
pub mod time;
pub mod work;
pub mod yaml;
