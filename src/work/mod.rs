//! Task types and work rules, simulated in memory.

pub mod rule;

/// Names a principal by the key of its Agent.
pub const AGENT_PREFIX: &str = "agent:";
/// Names a role by its slug.
pub const ROLE_PREFIX: &str = "role:";
