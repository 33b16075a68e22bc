//! Decision tables.

use super::*;
use crate::json::Json;

record! {
    /// Rows of conditions on inputs, each with its outputs.
    pub struct DecisionTable {
        /// Unique among all elements of the process.
        required id: At<Name> = ELEMENT_ID.declares(Sort::Table),
        /// The name that people see.
        optional display_name: Option<Name> = DISPLAY_NAME,
        /// The `first` matching row, the `unique` one, or all of them (`collect`, as `step.result.items`).
        required hit_policy: HitPolicy,
        /// The regulations that the table follows.
        optional governed_by: Vec<Regulation> = GOVERNED_BY,
        /// The columns that rows test.
        required inputs: Vec<TableInput> = list(&TableInput::SHAPE, 1, 20),
        /// The columns that rows give.
        required outputs: Vec<TableOutput> = list(&TableOutput::SHAPE, 1, 20),
        /// The rows.
        required rules: Vec<TableRow> = list(&TableRow::SHAPE, 1, 500),
    }

    /// A column that rows test.
    pub struct TableInput {
        /// The name that `when` uses.
        required id: At<Name> = ELEMENT_ID.declares(Sort::Input),
        /// Computes the value.
        required expr: Cel,
        /// How cells are read. By default the type of `expr`; `date` is never inferred.
        optional type_: Option<InputType>,
    }

    /// A column that rows give.
    pub struct TableOutput {
        /// The name that `then` and `step.result` use.
        required id: At<Name> = ELEMENT_ID.declares(Sort::Output),
        /// The type of its values.
        optional type_: Option<OutputType>,
    }

    /// One row of a decision table.
    pub struct TableRow {
        /// An input to a cell: `-` for any, a value, a list `a,b`, a range `[1..5)` or a comparison `>=10`.
        required when: Entries<At<Json>> = map(&TEXT.means(Meaning::Column(Sort::Input)), &Shape::Either(&[TEXT, NUMBER, Shape::Bool])),
        /// Every output to a literal value.
        required then: Entries<At<Json>> = map(&TEXT.means(Meaning::Column(Sort::Output)), &Shape::Any),
        /// Why the row exists.
        optional note: Option<Name> = text(0, 500),
        /// The regulations that the row follows.
        optional governed_by: Vec<Regulation> = GOVERNED_BY,
    }
}

words! {
    pub enum HitPolicy { Collect = "collect", First = "first", Unique = "unique" }
    pub enum InputType { String = "string", Number = "number", Boolean = "boolean", Date = "date", Timestamp = "timestamp" }
    pub enum OutputType {
        String = "string", Number = "number", Boolean = "boolean", Date = "date", Duration = "duration",
        Object = "object", Array = "array",
    }
}
