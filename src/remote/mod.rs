//! What lies outside the machine or the process: the platform's API, git sources, and a package's own programs.

pub mod api;
pub mod programs;
pub mod sources;
