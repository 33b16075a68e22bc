//! Decision tables: their cells, their evaluation, and the search for overlaps and gaps.

mod analysis;
mod cell;
#[cfg(test)]
mod tests;
mod value;

pub use analysis::{Flaw, analyse};
pub use cell::Cell;
pub use value::Value;

use crate::json::Json;
use crate::model::process::{HitPolicy, InputType};

#[derive(Clone, Debug)]
pub struct Table {
    pub policy: HitPolicy,
    /// The type of each input, in declared order.
    pub types: Vec<InputType>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug)]
pub struct Row {
    /// One for each input.
    pub cells: Vec<Cell>,
    /// The row's `then`.
    pub outputs: Json,
}

/// Why a table has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Miss {
    NoMatch,
    Ambiguous,
}

impl Miss {
    /// The platform's error type.
    pub fn code(self) -> &'static str {
        match self {
            Self::NoMatch => "decision_no_match",
            Self::Ambiguous => "decision_ambiguous",
        }
    }
}

impl Table {
    /// The indexes of the rows that answer `inputs`, given in declared order and stored form, and the step's result.
    pub fn decide(&self, inputs: &[Json]) -> Result<(Vec<usize>, Json), Miss> {
        let values: Vec<_> = self.types.iter().zip(inputs).map(|(kind, input)| Value::convert(*kind, input)).collect();
        let matches = |row: &Row| row.cells.iter().zip(&values).all(|(cell, value)| cell.matches(value.as_ref()));
        let matching = (0..self.rows.len()).filter(|&index| matches(&self.rows[index]));
        let rows: Vec<_> = matching.take(if self.policy == HitPolicy::First { 1 } else { usize::MAX }).collect();
        let outputs = |&index: &usize| self.rows[index].outputs.clone();
        let result = match (self.policy, &rows[..]) {
            (HitPolicy::Collect, _) => Json::from_iter([("items", rows.iter().map(outputs).collect::<Json>())]),
            (_, []) => return Err(Miss::NoMatch),
            (_, [only]) => outputs(only),
            _ => return Err(Miss::Ambiguous),
        };
        Ok((rows, result))
    }
}
