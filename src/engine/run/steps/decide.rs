//! `decide`: a decision table.

use super::*;
use crate::json;
use crate::model::process::Decide;
use crate::table::Miss;

impl Run<'_> {
    pub(super) fn consult_table(&mut self, place: Place, decide: &Decide) -> Flow {
        let Program { spec, outline, tables, .. } = self.program;
        let (table, element) = (decide.table.value.clone(), &self.step_at(place).id.value);
        let Some(index) = outline[place.step].table else {
            return Err(Refusal::rejected(format!("there is no table `{table}`")).at(decide.table.node).into());
        };
        let columns = &spec.decisions[index].inputs;
        let sources = columns.iter().map(|column| decide.input.get(column.id.as_str()).unwrap_or(&column.expr));
        let values = sources.map(|cel| self.value(cel, Some(place.thread))).collect::<Computed<Vec<_>>>()?;
        let answer = tables[index].decide(&values);
        let inputs: Vec<_> = columns.iter().map(|column| column.id.value.clone()).zip(values).collect();
        match answer {
            Ok((rules, mut result)) => {
                self.decide(element, Decided::TableDecided { table, inputs, rules, error: None });
                json::normalise_numbers(&mut result);
                self.finish(place, result)
            }
            Err(miss) => {
                let rows = match miss {
                    Miss::NoMatch => "no row",
                    Miss::Ambiguous => "more than one row",
                };
                let values: Vec<_> = inputs.iter().map(|(id, value)| format!("{id} = {value}")).collect();
                let detail = format!("{rows} of `{table}` matches {}", values.join(", "));
                self.decide(
                    element,
                    Decided::TableDecided { table, inputs, rules: Vec::new(), error: Some(miss.code()) },
                );
                Err(ProcessError::worded(miss.code(), error::UNPROCESSABLE, detail).at(decide.table.node).into())
            }
        }
    }
}
