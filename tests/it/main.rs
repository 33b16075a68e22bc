//! All integration tests, in one binary because linking is slow.

mod bad_input;
mod cli;
mod codes;
mod declarations;
mod engine;
mod examples;
mod extended;
mod fixes;
mod formats;
mod generated;
mod ide;
mod lsp;
mod plan;
mod replay;
mod runs;
mod shapes;
mod support;
mod tables;
mod watch;
mod work_checks;
mod work_model;
mod work_rules;
mod work_scenarios;
