//! `kind: Skill`: something that the platform can call.

use super::common::*;
use crate::shape::*;
use crate::yaml::NodeId;

record! {
    /// An operation that processes, rules and task types call as `name@version`.
    pub struct Skill {
        /// Its version, as a string.
        required version: At<Name> = text(1, 50),
        /// What it does.
        optional description: Option<Name>,
        /// How it is reached.
        optional protocol: Option<At<Name>> = Shape::Words(&["mcp", "http", "local", "opencode", "custom"]),
        /// Settings of that protocol.
        optional config: NodeId = OBJECT,
        /// The JSON Schema of its input, when there is no `contract`.
        optional input_schema: OwnSchema,
        /// The JSON Schema of its output, when there is no `contract`.
        optional output_schema: OwnSchema,
        /// What a call does to the outside world.
        optional side_effects: Option<At<SideEffects>>,
        /// How much harm a wrong call can do.
        optional risk_level: NodeId = Shape::Words(&["low", "medium", "high"]),
        /// What it takes, gives and needs. It requires `sideEffects` and `riskLevel`.
        optional contract: Option<Contract>,
    } + with { also: &[when(&[(Condition::Has("contract"), requires!("sideEffects", "riskLevel"))])] }

    /// The terms on which a skill is called.
    pub struct Contract {
        /// The JSON Schema of its input.
        required inputs: OwnSchema,
        /// The JSON Schema of its output. It types `step.result`.
        required outputs: OwnSchema,
        /// The permissions that a caller needs.
        optional required_permissions: Vec<At<Name>> = STRINGS,
        /// Reserved; it must be empty.
        optional preconditions: NodeId = ARRAY,
        /// Reserved; it must be empty.
        optional postconditions: NodeId = ARRAY,
        /// How long one attempt may take; 60 by default.
        optional timeout_seconds: Option<i64> = integer(1, 3600),
        /// How a failed call is repeated.
        optional retry_policy: NodeId = object! {
            /// The most attempts; 1 by default.
            optional "maxAttempts": integer(1, 10),
            /// The pause between them.
            optional "backoffSeconds": integer(0, 3600),
        },
        /// Whether a repeat is harmless: with a key (`required`), by its nature, or not.
        optional idempotency: Option<Name> = Shape::Words(&["required", "natural", "none"]),
        /// What a call costs.
        optional cost_model: NodeId = object! {
            /// The unit of cost.
            required "unit": text(1, MANY),
            /// The usual cost of one call.
            optional "estimate": number(0.0, f64::INFINITY),
        },
        /// Where the code is.
        required implementation: NodeId = object! {
            /// How it is reached.
            required "protocol": Shape::Words(&["http", "local", "mcp"]),
            /// The URL, for `http`.
            optional "endpoint": TEXT,
            /// `module:function` for `local`, or the tool's name for `mcp`.
            optional "entrypoint": TEXT,
            /// How the call is authorised. It must hold no secret.
            optional "auth": OBJECT,
        },
    }
}

words! {
    pub enum SideEffects { None = "none", ExternalRead = "external_read", ExternalWrite = "external_write" }
}

impl Skill {
    pub fn writes_outside(&self) -> bool {
        self.side_effects.as_ref().is_some_and(|effects| **effects == SideEffects::ExternalWrite)
    }

    pub fn inputs(&self) -> &OwnSchema {
        self.contract.as_ref().map_or(&self.input_schema, |contract| &contract.inputs)
    }

    pub fn outputs(&self) -> &OwnSchema {
        self.contract.as_ref().map_or(&self.output_schema, |contract| &contract.outputs)
    }
}
