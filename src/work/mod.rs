//! Task types and work rules, simulated in memory.

pub mod rule;
