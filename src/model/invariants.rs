//! `tests/invariants.yaml`: conditions that `explore` judges in every state. The platform ignores the file.

use super::common::*;
use crate::shape::*;

/// Where it may stand in a package.
pub const FILES: [&str; 2] = ["tests/invariants.yaml", "tests/invariants.yml"];

record! {
    /// Conditions that must hold whatever happens to a case.
    pub struct InvariantsFile {
        /// The version of this format.
        required format: Name = Shape::Words(&["package-sdk.invariants/v1"]),
        /// The conditions.
        required invariants: Vec<Invariant> = list(&Invariant::SHAPE, 0, MANY),
    } + with { annotations: &["$schema"] }

    /// One condition on the instances of a process.
    pub struct Invariant {
        /// The key of the Process.
        required process: At<Name> = PROCESS_KEY,
        /// What it claims, in a few words.
        required name: Name = text(1, 150),
        /// Must be true after every step of every scenario. It reads what a stage's guard reads, `status` and `outcome`.
        required always: Cel,
    }
}
