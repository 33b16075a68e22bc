//! Decision tables and the steps that use them.

use serde_json::json;

use super::Checker;
use super::scope::{Scope, Typing};
use crate::expr::Type;
use crate::finding::{Code, Finding, Safety};
use crate::json::Json;
use crate::model::process::{Decide, DecisionTable, HitPolicy, InputType, OutputType, TableInput, TableRow};
use crate::shape::{At, Name, found};
use crate::table::{self, Cell, Flaw, Row, Table};
use crate::yaml::Typed;

impl<'a> Checker<'a> {
    /// Checks a `decide` step, and gives the type of its result.
    pub(super) fn decide(&mut self, decide: &Decide, table: Option<usize>, scope: &Scope<'a>) -> Typing<'a> {
        self.write(&decide.input, None, scope);
        let tables = &self.spec.decisions;
        let Some(table) = table.map(|index| &tables[index]) else {
            if self.source.sound(self.spec.node).is_some()
                && tables.iter().all(|table| self.source.sound(table.id.node).is_some())
            {
                let message = format!("there is no table `{}` in `decisions`", decide.table);
                let known = tables.iter().map(|table| table.id.as_str());
                self.flag(decide.table.node, |node| node.unknown(Code::UnknownDecisionTable, message, known));
            }
            return Typing::open();
        };
        if !self.source.is_sound_below(table.node) {
            return Typing::open();
        }
        decide.input.iter().for_each(|(key, _)| self.known_input(table, key));
        let columns = table.outputs.iter().map(|output| (output.id.as_str(), output_schema(output.type_)));
        let row = json!({"type": "object", "properties": columns.collect::<Json>()});
        let origin = self.node(table.node).get("outputs");
        match table.hit_policy {
            HitPolicy::Collect => Typing::of_schema(
                &json!({"type": "object", "properties": {"items": {"type": "array", "items": row}}}),
                origin,
            ),
            HitPolicy::First | HitPolicy::Unique => Typing::of_schema(&row, origin),
        }
    }

    fn known_input(&mut self, table: &DecisionTable, key: &At<Name>) {
        let ids = table.inputs.iter().map(|input| input.id.as_str());
        if !ids.clone().any(|id| id == key.as_str()) {
            self.flag(key.node, |node| {
                node.unknown(Code::UnknownTableInput, format!("the table `{}` has no input `{key}`", table.id), ids)
            });
        }
    }

    pub(super) fn table(&mut self, spec: &DecisionTable, scope: &Scope<'a>) -> Table {
        let types: Vec<_> = spec.inputs.iter().map(|input| self.input_type(spec, input, scope)).collect();
        let mut table = Table { policy: spec.hit_policy, types, rows: Vec::new() };
        if self.scopes.is_some() || !self.source.is_sound_below(spec.node) {
            return table;
        }
        let before = self.findings.len();
        self.repeated_columns(spec, spec.inputs.iter().map(|input| &input.id), Code::DuplicateTableInput);
        self.repeated_columns(spec, spec.outputs.iter().map(|output| &output.id), Code::DuplicateTableOutput);
        table.rows = spec.rules.iter().map(|row| self.row(spec, &table.types, row)).collect();
        if self.findings.len() == before {
            for flaw in table::analyse(&table) {
                self.findings.push(self.flaw_finding(spec, &table, flaw));
            }
        }
        let used = |index: usize| self.spec.decisions[index].id.value == spec.id.value;
        if self.source.is_sound() && !self.outline.steps.iter().any(|place| place.table.is_some_and(used)) {
            self.findings.push(self.about_table(
                spec,
                Code::UnusedDecisionTable,
                format!("no `decide` step uses the table `{}`", spec.id),
            ));
        }
        table
    }

    fn about_table(&self, spec: &DecisionTable, code: Code, message: String) -> Finding {
        self.node(spec.node).finding_at(self.node(spec.id.node).span(), code, message)
    }

    fn input_type(&mut self, table: &DecisionTable, input: &TableInput, scope: &Scope<'a>) -> InputType {
        let from_expression = self.compile(&input.expr, scope).and_then(|expr| match expr.result_type().non_null() {
            Type::String => Some(InputType::String),
            Type::Int | Type::Uint | Type::Double => Some(InputType::Number),
            Type::Bool => Some(InputType::Boolean),
            Type::Timestamp => Some(InputType::Timestamp),
            _ => None,
        });
        input.type_.or(from_expression).unwrap_or_else(|| {
            let cells =
                || table.rules.iter().filter_map(|row| row.when.get(&input.id)).filter(|cell| cell.value != "-");
            match cells().next() {
                Some(_) if cells().all(|cell| cell.is_boolean()) => InputType::Boolean,
                Some(_) if cells().all(|cell| cell.is_number()) => InputType::Number,
                _ => InputType::String,
            }
        })
    }

    fn repeated_columns<'c>(
        &mut self,
        table: &DecisionTable,
        ids: impl Iterator<Item = &'c At<Name>> + Clone,
        code: Code,
    ) {
        for (index, id) in ids.clone().enumerate() {
            if let [first] = ids.clone().take(index).filter(|other| other.value == id.value).collect::<Vec<_>>()[..] {
                let finding = self.node(table.node).finding_at(
                    self.node(id.node).span(),
                    code,
                    format!("the column `{id}` is declared twice"),
                );
                self.findings.push(finding.related(self.node(first.node).span(), "first declared here"));
            }
        }
    }

    fn row(&mut self, table: &DecisionTable, types: &[InputType], row: &TableRow) -> Row {
        row.when.iter().for_each(|(key, _)| self.known_input(table, key));
        let mut cell = |(input, kind): (&TableInput, &InputType)| {
            let Some(cell) = row.when.get(&input.id) else { return Cell::Any };
            Cell::parse(*kind, cell).unwrap_or_else(|why| {
                let hint = match kind {
                    InputType::Boolean => "a boolean cell is `true`, `false` or `-`",
                    _ => "a cell is `-`, a value, a list `a,b`, a range `[a..b)` or a comparison `>=a`",
                };
                self.flag(cell.node, |node| node.finding(Code::InvalidTableCell, why).hint(hint));
                Cell::Any
            })
        };
        let cells = table.inputs.iter().zip(types).map(&mut cell).collect();
        for (key, value) in row.then.iter() {
            match table.outputs.iter().rfind(|output| output.id.value == key.value).map(|output| output.type_) {
                None => self.flag(key.node, |node| {
                    let message = format!("the table `{}` has no output `{key}`", table.id);
                    node.unknown(
                        Code::UnknownTableOutput,
                        message,
                        table.outputs.iter().map(|output| output.id.as_str()),
                    )
                }),
                Some(Some(kind)) if !output_fits(kind, value) => self.flag(value.node, |node| {
                    let message = format!("the output `{key}` takes `{}`, but this is {}", kind.name(), found(node));
                    let finding = node.finding(Code::TableOutputTypeMismatch, message);
                    let is_meant = |typed: &Typed| {
                        matches!(
                            (kind, typed),
                            (OutputType::Number, Typed::Int(_) | Typed::Float(_))
                                | (OutputType::Boolean, Typed::Bool(_))
                        )
                    };
                    match node.unquote().filter(|(_, typed)| is_meant(typed)) {
                        Some((edit, _)) => finding
                            .hint("an output is a literal, not an expression: write it without quotes")
                            .fix(Safety::Safe, "unquote it", [edit]),
                        None if value.is_string() => finding.hint("an output is a literal, not an expression"),
                        None => finding,
                    }
                }),
                Some(_) => {}
            }
        }
        for output in table.outputs.iter().filter(|output| row.then.get(&output.id).is_none()) {
            self.flag(row.then.node, |node| {
                node.finding(Code::TableOutputMissing, format!("this row gives no `{}`", output.id))
                    .hint("every row gives every output; `null` fits any type")
            });
        }
        Row { cells, outputs: self.node(row.then.node).to_json() }
    }

    fn flaw_finding(&self, spec: &DecisionTable, table: &Table, flaw: Flaw) -> Finding {
        const SHOWN_ROWS: usize = 3;
        let row = |index: usize| self.node(spec.rules[index].node);
        match flaw {
            Flaw::Overlap { row: later, earlier } => row(later)
                .finding(
                    Code::TableOverlap,
                    "this row matches some of the same inputs as an earlier one, which a `unique` table forbids",
                )
                .related(row(earlier).focus(), "it overlaps this row")
                .hint("narrow one of them, or use `hitPolicy: first`"),
            Flaw::Unreachable { row: later, earlier } => {
                let finding = row(later).finding(
                    Code::TableRuleUnreachable,
                    "this row is never chosen: earlier rows match all that it matches",
                );
                earlier
                    .iter()
                    .take(SHOWN_ROWS)
                    .fold(finding, |finding, &earlier| finding.related(row(earlier).focus(), "this row comes first"))
            }
            Flaw::Gap(example) => {
                let values =
                    example.iter().zip(&spec.inputs).zip(&table.types).map(|((value, input), kind)| match value {
                        Some(value) => format!("`{}` is {}", input.id, value.display(*kind)),
                        None => format!("`{}` is a text that no row names", input.id),
                    });
                let message =
                    format!("no row of `{}` matches when {}", spec.id, values.collect::<Vec<_>>().join(" and "));
                self.about_table(spec, Code::TableGap, message)
                    .hint("such an input fails the step with `decision_no_match`: add a row for it")
            }
            Flaw::Truncated => {
                let message =
                    format!("`{}` is too intricate to be searched for gaps and unreachable rows to the end", spec.id);
                self.about_table(spec, Code::TableCheckTruncated, message)
                    .hint("use ranges in place of lists, or split the table")
            }
        }
    }
}

fn output_schema(kind: Option<OutputType>) -> Json {
    match kind {
        None => json!({}),
        Some(OutputType::Date) => json!({"type": "string"}),
        Some(OutputType::Duration) => json!({"type": "string", "format": "duration"}),
        Some(kind) => json!({"type": kind.name()}),
    }
}

fn output_fits(kind: OutputType, value: &Json) -> bool {
    matches!(
        (kind, value),
        (_, Json::Null)
            | (OutputType::String | OutputType::Date | OutputType::Duration, Json::String(_))
            | (OutputType::Number, Json::Number(_))
            | (OutputType::Boolean, Json::Bool(_))
            | (OutputType::Object, Json::Object(_))
            | (OutputType::Array, Json::Array(_))
    )
}
