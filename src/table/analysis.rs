//! Finds rows that overlap, rows that can never be chosen, and inputs that no row matches.
//!
//! The search visits pieces in the platform's order and stops at its limit, so that both report the same.

use super::cell::order;
use super::{Cell, Row, Table, Value};
use crate::model::process::{HitPolicy, InputType};

const STEP_LIMIT: usize = 50_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Flaw {
    /// In a `unique` table, a row shares an input with an earlier one.
    Overlap { row: usize, earlier: usize },
    /// In a `first` table, the `earlier` rows together match all that a row matches.
    Unreachable { row: usize, earlier: Vec<usize> },
    /// No row matches these values of the leading inputs. `None` is a string that no cell names.
    Gap(Vec<Option<Value>>),
    /// The search ran out of steps.
    Truncated,
}

pub fn analyse(table: &Table) -> Vec<Flaw> {
    let mut flaws = Vec::new();
    if table.policy != HitPolicy::Collect && collect_flaws(table, &mut flaws).is_err() {
        flaws.push(Flaw::Truncated);
    }
    flaws
}

struct OutOfSteps;

fn collect_flaws(table: &Table, flaws: &mut Vec<Flaw>) -> Result<(), OutOfSteps> {
    let meet = |a: &Row, b: &Row| a.cells.iter().zip(&b.cells).all(|(a, b)| a.meets(b));
    for (row, current) in table.rows.iter().enumerate() {
        let earlier: Vec<_> = (0..row).filter(|&other| meet(current, &table.rows[other])).collect();
        match earlier.first() {
            None => {}
            Some(&earlier) if table.policy == HitPolicy::Unique => flaws.push(Flaw::Overlap { row, earlier }),
            Some(_) if gap(table, &earlier, &current.cells)?.is_none() => {
                flaws.push(Flaw::Unreachable { row, earlier })
            }
            Some(_) => {}
        }
    }
    let all: Vec<_> = (0..table.rows.len()).collect();
    flaws.extend(gap(table, &all, &vec![Cell::Any; table.types.len()])?.map(Flaw::Gap));
    Ok(())
}

/// An input within the `confines` that none of `rows` matches.
fn gap(table: &Table, rows: &[usize], confines: &[Cell]) -> Result<Option<Vec<Option<Value>>>, OutOfSteps> {
    let mut search = Search { table, confines, steps: 0, example: Vec::new() };
    Ok(search.finds_gap(rows)?.then_some(search.example))
}

struct Search<'a> {
    table: &'a Table,
    confines: &'a [Cell],
    steps: usize,
    /// The piece chosen for each input so far.
    example: Vec<Option<Value>>,
}

impl Search<'_> {
    fn finds_gap(&mut self, rows: &[usize]) -> Result<bool, OutOfSteps> {
        self.steps += 1;
        if self.steps > STEP_LIMIT {
            return Err(OutOfSteps);
        }
        let (table, input) = (self.table, self.example.len());
        let cell = |row: usize| &table.rows[row].cells[input];
        if rows.is_empty() {
            return Ok(true);
        }
        if rows.iter().any(|&row| table.rows[row].cells[input..].iter().all(|cell| *cell == Cell::Any)) {
            return Ok(false);
        }
        let confine = &self.confines[input];
        let named = rows.iter().map(|&row| cell(row)).chain([confine]).flat_map(Cell::named).collect();
        for sample in pieces(table.types[input], named).into_iter().filter(|sample| confine.matches(sample.as_ref())) {
            let left: Vec<_> = rows.iter().copied().filter(|&row| cell(row).matches(sample.as_ref())).collect();
            self.example.push(sample);
            if self.finds_gap(&left)? {
                return Ok(true);
            }
            self.example.pop();
        }
        Ok(false)
    }
}

/// One sample from each piece that the `named` values cut a type's domain into.
fn pieces(kind: InputType, mut named: Vec<Value>) -> Vec<Option<Value>> {
    named.sort_by(order);
    named.dedup();
    match kind {
        InputType::Boolean => vec![Some(Value::Bool(true)), Some(Value::Bool(false))],
        InputType::String => named.into_iter().map(Some).chain([None]).collect(),
        _ => {
            let points: Vec<_> = named
                .iter()
                .filter_map(|value| if let Value::Point(point) = value { Some(*point) } else { None })
                .collect();
            // Past 2^53 a unit changes nothing, so the platform misses the gap beyond such a point, and we do too.
            let unit = if kind == InputType::Timestamp { 1e6 } else { 1.0 };
            let mut samples = vec![points.first().map_or(0.0, |least| least - unit)];
            for (index, &point) in points.iter().enumerate() {
                samples.push(point);
                samples.extend(match points.get(index + 1) {
                    None => Some(point + unit),
                    Some(&next) if kind == InputType::Date => (next > point + 1.0).then_some(point + 1.0),
                    Some(&next) => Some(point.midpoint(next)),
                });
            }
            samples.into_iter().map(|point| Some(Value::Point(point))).collect()
        }
    }
}
