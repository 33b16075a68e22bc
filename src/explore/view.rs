//! An instance as a condition sees it between two inputs.

use crate::engine::State;
use crate::expr::{self, EvalError, Expr};
use crate::json::Json;
use crate::program::Program;
use crate::scenario::story::words;
use crate::scenario::world::World;

pub struct View<'a> {
    data: &'a Json,
    settings: &'a Json,
    others: Json,
}

impl<'a> View<'a> {
    pub fn of(program: &Program, state: &'a State, world: &'a World) -> Self {
        // Unlike the platform's guards, an invariant may read a milestone that was never reached.
        let milestones = program.spec.stages.iter().enumerate().flat_map(|(stage, declared)| {
            declared
                .milestones
                .iter()
                .enumerate()
                .map(move |(index, it)| (it.id.as_str(), state.is_reached(stage, index)))
        });
        let others = serde_json::json!({
            "stage": state.stage_variable(program),
            "milestone": milestones.collect::<Json>(),
            "instance": state.instance_variable(world.clock),
            "status": state.status.name(),
            "outcome": state.outcome.as_deref().unwrap_or_default(),
        });
        Self { data: &state.data, settings: &world.settings, others }
    }

    fn variable(&self, name: &str) -> &Json {
        match name {
            "data" => self.data,
            "settings" => self.settings,
            _ => &self.others[name],
        }
    }

    pub fn judge(&self, condition: &Expr, world: &World) -> Result<bool, EvalError> {
        let variables: Vec<_> = condition.env().variables().map(|(name, _)| self.variable(name)).collect();
        Ok(condition.eval(&variables, &world.calendars)?.is_true())
    }

    /// What an expression finds, as "`data.a` is 1, `data.b` is not set".
    pub fn readings(&self, expr: &Expr) -> String {
        let reading = |read: &expr::Read| {
            let path = read.path.replace('[', ".").replace(']', "");
            let (variable, rest) = path.split_once('.').unwrap_or((&path, ""));
            let found = if rest.is_empty() {
                Some(self.variable(variable))
            } else {
                words::field(self.variable(variable), rest)
            };
            format!("`{}` is {}", read.path, found.map_or_else(|| "not set".to_owned(), words::value))
        };
        expr.reads().iter().filter(|read| read.slot.is_some()).map(reading).collect::<Vec<_>>().join(", ")
    }
}
