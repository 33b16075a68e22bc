//! `value_outside_schema`: a literal or a table's value that meets a field whose `enum` or bounds exclude it.

use std::collections::HashSet;

use super::Subject;
use super::sites::Site;
use crate::check::lint::known::{Known, shown};
use crate::expr::{self, Function as F};
use crate::finding::{Code, Finding};
use crate::json::Json;
use crate::model::Kind;
use crate::model::common::Cel;
use crate::model::process::{Callee, StepKind};
use crate::source::Edit;
use crate::table::{Cell, Value};
use crate::yaml::NodeId;

pub fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    let mut lint = Lint { subject, findings, followed: HashSet::new() };
    for write in subject.writes.all() {
        lint.written(write.cel, subject.data().at(write.key), write.key, "the data will break its schema");
    }
    for (id, step) in subject.steps() {
        let (map, schema) = match &step.kind {
            StepKind::Human(human) if let Some(fields) = &human.custom_fields => (fields, subject.task_fields(id)),
            StepKind::Call(call) if let Callee::Skill(name) = &call.callee => (
                &call.input,
                subject.catalog.skill(name).and_then(|skill| subject.foreign(Kind::Skill, name, skill.inputs())),
            ),
            _ => continue,
        };
        for (key, cel) in map.iter() {
            lint.written(cel, schema.and_then(|schema| schema.at(key)), key, "the step ends in `intent_failed`");
        }
    }
    for site in subject.sites.iter().filter(|site| !site.has_unset_variable()) {
        site.expr
            .nodes()
            .filter_map(expr::Node::call)
            .for_each(|(function, operands)| lint.comparison(site, function, operands));
    }
    lint.cells();
}

struct Lint<'a, 'f> {
    subject: &'a Subject<'a>,
    findings: &'f mut Vec<Finding>,
    /// The table columns, each by its first cell, that have been held against a field already.
    followed: HashSet<(NodeId, *const Json)>,
}

/// A field, as messages name it, and what follows from a value that it excludes.
#[derive(Clone, Copy)]
struct Field<'a> {
    known: Known<'a>,
    name: &'a str,
    effect: &'a str,
}

impl Field<'_> {
    fn refusal(
        self,
        value: &Json,
        finding: impl FnOnce(String) -> Finding,
        edit: impl FnOnce(&str) -> Option<Edit>,
    ) -> Option<Finding> {
        let keyword = self.known.excludes(value).filter(|_| !value.is_null())?;
        let finding = finding(format!("`{}` cannot be {}, so {}", self.name, shown(value), self.effect));
        let finding = match (value.as_str(), self.known.choices()) {
            (Some(text), Some(choices)) => finding.suggest(text, choices.iter().filter_map(Json::as_str), edit),
            _ => finding,
        };
        Some(self.known.cite(finding, keyword, format!("this `{keyword}` excludes it")))
    }

    fn literal(self, site: &Site, node: expr::Node) -> Option<Finding> {
        let finding = |message| site.finding(node.range(), Code::ValueOutsideSchema, message);
        self.refusal(&node.scalar()?, finding, |meant| site.restate(node, meant))
    }
}

impl Lint<'_, '_> {
    fn written(&mut self, cel: &Cel, known: Option<Known>, name: &str, effect: &str) {
        let (Some(site), Some(known)) = (self.subject.site(cel).filter(|site| !site.has_unset_variable()), known)
        else {
            return;
        };
        let (field, root) = (Field { known, name, effect }, site.expr.root());
        self.findings.extend(root.outcomes().into_iter().filter_map(|value| field.literal(site, value)));
        let source = match root.call() {
            Some((F::ToDouble | F::Decimal | F::ToInt, [inner])) if *inner.ty().non_null() == expr::Type::Double => {
                inner
            }
            _ => root,
        };
        let mut cells = self.subject.table_outputs(site, source).into_iter().flatten().peekable();
        // A later step may run for some rows only.
        let is_for_all_rows = matches!(site.place, super::sites::Place::Output(_));
        if cells.peek().is_some_and(|first| is_for_all_rows && self.followed.insert((first.id, known.schema))) {
            let truncates = matches!(root.call(), Some((F::ToInt, [_])));
            for cell in cells.filter(|cell| !cell.text().contains("${") && (!truncates || cell.as_i64().is_some())) {
                let finding = |message| {
                    cell.finding(Code::ValueOutsideSchema, message).related(site.node.focus(), "it is written here")
                };
                self.findings
                    .extend(field.refusal(&cell.to_json(), finding, |meant| cell.replace(0..cell.text().len(), meant)));
            }
        }
    }

    fn comparison(&mut self, site: &Site, function: F, [left, right]: [expr::Node; 2]) {
        let is_literal = |node: expr::Node| matches!(node.kind(), expr::Kind::Literal(_));
        let (subject, literals) = match function {
            F::In if matches!(right.kind(), expr::Kind::List(_)) => (left, right.children().collect()),
            F::Equal | F::NotEqual | F::Less | F::LessOrEqual | F::Greater | F::GreaterOrEqual
                if is_literal(left) != is_literal(right) =>
            {
                if is_literal(left) {
                    (right, vec![left])
                } else {
                    (left, vec![right])
                }
            }
            _ => return,
        };
        let (subject, default) = match subject.call() {
            Some((F::OrValue, [value, default])) if is_literal(default) => (value, default.scalar()),
            _ => (subject, None),
        };
        let is_value = !matches!(subject.kind(), expr::Kind::Select { access: expr::Access::Has, .. });
        let Some(known) = self.subject.describe(site, subject).filter(|_| is_value) else { return };
        for literal in literals {
            let Some((value, keyword)) =
                literal.scalar().and_then(|value| known.excludes(&value).map(|keyword| (value, keyword)))
            else {
                continue;
            };
            // An unset field that is `required` reads as its zero value, and comparing with that tests for it.
            let may_be_unset = default.is_none() && !matches!(subject.ty(), expr::Type::Nullable(_));
            let is_zero = value == "" || value == 0 || value == false;
            let is_order = !matches!(function, F::Equal | F::NotEqual | F::In);
            let is_bound = keyword.ends_with("imum");
            if (is_zero && (may_be_unset || function != F::Equal))
                || default.as_ref() == Some(&value)
                || (is_order && (!is_bound || keyword.starts_with("exclusive") || default.is_some()))
            {
                continue;
            }
            let effect = match function {
                F::Equal | F::In => "this never matches valid data",
                _ => "this gives the same answer for all valid data",
            };
            self.findings.extend(Field { known, name: subject.text(), effect }.literal(site, literal));
        }
    }

    /// The texts that the rows of tables compare their inputs with.
    fn cells(&mut self) {
        let subject = self.subject;
        let overridden: HashSet<_> = (subject.outline.steps.iter())
            .filter_map(|place| {
                if let StepKind::Decide(decide) = &place.step.kind { Some((place.table?, decide)) } else { None }
            })
            .flat_map(|(table, decide)| decide.input.keys().map(move |input| (table, input)))
            .collect();
        for (index, (declared, table)) in subject.spec.decisions.iter().zip(subject.tables).enumerate() {
            for (column, input) in declared
                .inputs
                .iter()
                .enumerate()
                .filter(|(_, input)| !overridden.contains(&(index, input.id.as_str())))
            {
                let Some(site) = subject.site(&input.expr) else { continue };
                let known = subject
                    .describe(site, site.expr.root())
                    .filter(|_| *site.expr.result_type().non_null() == expr::Type::String);
                let Some(known) = known else { continue };
                let field = Field { known, name: input.expr.text.trim(), effect: "this never matches valid data" };
                for (row, parsed) in declared.rules.iter().zip(&table.rows) {
                    let (Some(cell), Cell::OneOf(values)) = (row.when.get(&input.id), &parsed.cells[column]) else {
                        continue;
                    };
                    let cell = subject.node(cell.node);
                    for value in values {
                        let Value::Text(text) = value else { continue };
                        let Some(range) = part_range(cell.text(), text).filter(|_| !text.contains("${")) else {
                            continue;
                        };
                        let finding = |message| {
                            cell.finding_at(cell.span_within(range.clone()), Code::ValueOutsideSchema, message)
                        };
                        self.findings.extend(
                            field.refusal(&text.as_str().into(), finding, |meant| cell.replace(range.clone(), meant)),
                        );
                    }
                }
            }
        }
    }
}

/// Where a value stands in a cell's list. An empty one has no place.
fn part_range(cell: &str, value: &str) -> Option<std::ops::Range<usize>> {
    let is_edge = |character: Option<char>| character.is_none_or(|character| ", '\"".contains(character));
    let mut ranges = cell.match_indices(value).map(|(at, _)| at..at + value.len());
    ranges.find(|range| {
        !range.is_empty()
            && is_edge(cell[..range.start].chars().next_back())
            && is_edge(cell[range.end..].chars().next())
    })
}
