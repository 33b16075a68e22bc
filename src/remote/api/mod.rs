//! The platform's HTTP API. No call made here changes anything on a server.

mod client;
mod fault;
mod journal;
mod packages;
mod plan;
mod problem;
mod pull;
mod review;
mod run;

pub use client::{Client, TOKEN_VARIABLE};
pub use fault::Fault;
pub use packages::{Answer, Upload};
pub use plan::{CoreChange, CoreDeadline, CoreGroup, CorePlan, CoreProcess, PlanRequest};
pub use problem::{Problem, findings};
pub use pull::{Filter, Listed, Puller};
pub use review::{Core, Review};
pub use run::Report;
