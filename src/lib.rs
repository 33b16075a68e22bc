//! The authors' toolchain for Taimen packages. `docs/architecture.md` describes the parts.

// Unlike the standard one, it does not panic when the reader has closed the pipe.
#[macro_use(eprintln)]
extern crate anstream;

pub mod calendar;
pub mod check;
pub mod cli;
pub mod describe;
pub mod edit;
pub mod engine;
pub mod explore;
pub mod expr;
pub mod finding;
pub mod graph;
pub mod ide;
pub mod index;
pub mod instances;
pub mod json;
pub mod lsp;
pub mod model;
pub mod package;
pub mod plan;
pub mod program;
pub mod remote;
pub mod report;
pub mod scaffold;
pub mod scenario;
pub mod secret;
pub mod shape;
pub mod source;
pub mod suggest;
pub mod table;
pub mod time;
pub mod work;
pub mod yaml;
