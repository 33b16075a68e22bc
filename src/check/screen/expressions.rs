//! The expressions of a screen: CEL with a few aggregates, over `data`, `settings` and variables of the console's.

use super::Checker;
use crate::check::process::{Scope, Typing, fault_finding, settings_fault};
use crate::expr::{self, Env, Expr, Fault, FaultKind, Type, is_field_name, variables};
use crate::finding::{Code, Finding, Severity};
use crate::model::Spec;
use crate::package::variables::references;
use crate::package::{Object, Package};
use crate::suggest::closest;
use crate::yaml::Node;

const AGGREGATES: [&str; 5] = ["count", "sum", "avg", "min", "max"];

/// Only `data` and `settings` are typed: the console's own variables are not documented.
pub fn scope<'a>(package: &'a Package, process: Option<&'a Object>) -> Scope<'a> {
    let names = variables::NAMES.into_iter().chain(["param"]);
    let env = names
        .fold(Env::empty(), |env, name| env.with(name, if name == "settings" { Type::object() } else { Type::Dyn }));
    // Whether `cal.*` has a default calendar here is not documented either, so it is assumed.
    let scope = Scope::new(env.with_calendar(Some(""))).with_settings(package);
    match process {
        Some(Object { spec: Spec::Process(spec), source, .. }) => {
            scope.with("data", &Typing::of_schema(&spec.data, source.document.node(spec.data.node)), |ty| ty)
        }
        _ => scope,
    }
}

impl Checker<'_, '_, '_> {
    pub(super) fn expression(&mut self, node: Node, takes_aggregates: bool) {
        let Some(written) = node.as_str().filter(|text| references(text).next().is_none()) else { return };
        let Some(text) = self.without_aggregates(node, takes_aggregates) else { return };
        let mut scope = self.scope.clone();
        let compiled = compile(node, &text, &mut scope, self.findings);
        match (settings_fault(self.context.package, node, &text, &compiled, &scope), compiled) {
            (None, Ok(expr)) => {
                for read in expr.reads().iter().filter(|read| read.path.starts_with("param.")) {
                    let range = expr.range_of_read(read);
                    if text.get(range.clone()) == Some(&read.path) && !read.path.contains('[') {
                        self.report_undeclared(node, &read.path, range.start);
                    }
                }
            }
            (Some(finding), _) => self.report(finding, text != written),
            (None, Err(fault)) => self.report(fault_finding(node, fault, &scope), text != written),
        }
    }

    fn report(&mut self, mut finding: Finding, rewritten: bool) {
        // A fix may quote the text that was compiled, which is not the author's.
        finding.fix.take_if(|fix| rewritten && fix.edits.iter().any(|edit| edit.text.contains("dyn(")));
        self.messages.allow_all();
        self.findings.push(finding);
    }

    /// The text with `dyn(…)` for each aggregate, padded so that every offset stays. `None` if one lacks its value.
    fn without_aggregates(&mut self, node: Node, allowed: bool) -> Option<String> {
        let (written, mut text) = (node.text(), node.text().to_owned());
        let tokens = expr::tokens(written);
        let token =
            |index: Option<usize>| index.and_then(|index| tokens.get(index)).map_or("", |token| token.text(written));
        for (index, call) in tokens.windows(2).enumerate() {
            let name = call[0].text(written);
            if !AGGREGATES.contains(&name) || call[1].text(written) != "(" || token(index.checked_sub(1)) == "." {
                continue;
            }
            let finding = |code, message| node.finding_at(node.span_within(call[0].range.clone()), code, message);
            let is_bare = token(Some(index + 2)) == ")";
            if !allowed {
                let message = format!("`{name}` works over many rows, but here there is only one");
                let hint = "aggregates belong in the `value` of a `metrics` item or of a `chart`";
                self.findings.push(finding(Code::AggregateOutsideMetrics, message).hint(hint));
            } else if is_bare && name != "count" {
                let finding =
                    finding(Code::InvalidAggregate, format!("`{name}` needs the value to take from each row"));
                self.findings.push(finding.hint(format!("as in `{name}(data.amount)`")));
            }
            let range = call[0].range.start..call[1].range.end;
            if is_bare && name != "count" {
                return None;
            }
            let stand_in = if is_bare { "dyn(0" } else { "dyn(" };
            text.replace_range(range.clone(), &format!("{stand_in:0$}", range.len()));
        }
        Some(text)
    }
}

/// Compiles with each unknown name taken for a variable of the console, and warns of one that looks like a slip.
fn compile(node: Node, text: &str, scope: &mut Scope, findings: &mut Vec<Finding>) -> Result<Expr, Fault> {
    loop {
        let fault = match expr::compile(text, &scope.env) {
            Err(fault) if fault.kind == FaultKind::Type => fault,
            compiled => return compiled,
        };
        let Some(name) = text.get(fault.range.clone()) else { return Err(fault) };
        let is_call = text[fault.range.end..].trim_start().starts_with('(');
        if !is_field_name(name) || fault.unknown_field.is_some() || is_call || scope.env.slot(name).is_some() {
            return Err(fault);
        }
        if closest(name, ["data", "param", "settings"]).is_some() {
            findings.push(fault_finding(node, fault, scope).severity(Severity::Warning));
        }
        scope.env = scope.env.with(name, Type::Dyn);
    }
}
