//! Compiles each expression once, and compares its type with what its place demands.

use std::borrow::Cow;
use std::ops::Range;

use super::Checker;
use super::scope::Scope;
use super::settings::settings_fault;
use crate::expr::{self, Expr, Fault, FaultKind, Kind, Type};
use crate::finding::{Code, Finding, Safety};
use crate::model::common::Cel;
use crate::model::manifest::VariableKind;
use crate::package::variables::references;
use crate::source::{Edit, Span};
use crate::yaml::Node;

/// What a place demands of its expression.
#[derive(Clone, Copy, PartialEq)]
pub enum Want {
    Bool,
    Text,
    Key,
    Time,
    List,
    Integer,
    Any,
}

impl Want {
    fn admits(self, ty: &Type) -> bool {
        matches!(
            (self, ty.non_null()),
            (Self::Any, _)
                | (_, Type::Dyn)
                | (Self::Bool, Type::Bool)
                | (Self::Text | Self::Key, Type::String)
                | (Self::Key | Self::Integer, Type::Int | Type::Uint)
                | (Self::Time, Type::Timestamp | Type::Duration)
                | (Self::List, Type::List(_))
        )
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Bool => "`true` or `false`",
            Self::Text => "a string",
            Self::Key => "a string or an integer",
            Self::Time => "a timestamp or a duration",
            Self::List => "a list",
            Self::Integer => "an integer",
            Self::Any => "a value",
        }
    }

    /// The brackets that turn a value of another type into what is wanted.
    fn conversion(self, ty: &Type) -> Option<(&'static str, &'static str)> {
        match (self, ty.non_null()) {
            (
                Self::Text | Self::Key,
                Type::Int | Type::Uint | Type::Double | Type::Bool | Type::Timestamp | Type::Duration,
            ) => Some(("string(", ")")),
            (Self::Time, Type::String) => Some(("timestamp(", ")")),
            (Self::Integer, Type::Double | Type::String) => Some(("int(", ")")),
            (Self::List, Type::String) => Some(("[", "]")),
            _ => None,
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn expect(&mut self, cel: &Cel, scope: &Scope<'a>, want: Want) {
        let Some(expr) = self.compile(cel, scope) else { return };
        let ty = expr.result_type();
        if !want.admits(ty) {
            let node = self.node(cel.node);
            let code = self.misfit_code(&expr, scope, |ty| want.admits(ty), Code::ExpressionTypeError);
            let message = format!("this must give {}, but gives `{}`", want.noun(), ty.non_null());
            let finding = converted(node.finding(code, message), node, want.conversion(ty));
            self.findings.push(if want == Want::Time && is_required_time(&expr) {
                finding.hint(
                    "the platform types a `required` date-time field as a plain string: wrap it in `timestamp(...)`",
                )
            } else {
                finding
            });
        }
    }

    pub(super) fn expect_some(&mut self, cel: &Option<Cel>, scope: &Scope<'a>, want: Want) {
        cel.iter().for_each(|cel| self.expect(cel, scope, want));
    }

    /// `None`, after at most one finding, if the expression has no type and no reads.
    pub(super) fn compile(&mut self, cel: &Cel, scope: &Scope<'a>) -> Option<Expr> {
        if let Some(scopes) = &mut self.scopes {
            scopes.insert(cel.node, scope.clone());
            return None;
        }
        let node = self.source.sound(cel.node)?;
        if let Some((error, schema)) = &scope.broken {
            let finding =
                node.finding(Code::InvalidDataSchema, "this cannot be typed, because a schema in its scope is broken");
            let finding =
                finding.related(schema.at(&error.pointer).present().unwrap_or(*schema).focus(), error.message);
            self.findings.push(Finding { path: "/spec/data".to_owned(), ..finding });
            return None;
        }
        let text = self.with_stand_ins(node)?;
        let compiled = expr::compile(&text, &scope.env);
        match (settings_fault(self.context.package, node, &text, &compiled, scope), compiled) {
            (Some(finding), _) => self.findings.push(finding),
            (None, Err(fault)) => self.findings.push(fault_finding(node, fault, scope)),
            (None, Ok(expr)) => {
                self.expressions.insert(cel.node, expr.clone());
                return Some(expr);
            }
        }
        None
    }

    /// The text with a literal of its declared kind, padded to the same length, for each unset variable outside a
    /// string literal. `None` if one is undeclared, which has its own finding.
    fn with_stand_ins(&mut self, node: Node<'a>) -> Option<Cow<'a, str>> {
        let mut text = Cow::Borrowed(node.text());
        for (range, name) in
            references(node.text()).filter(|(range, _)| !is_inside_literal(&node.text()[..range.start]))
        {
            let variable = self.context.package.manifest.variables.get(name)?;
            let stand_in = if variable.kind == VariableKind::Integer { "1" } else { "''" };
            text.to_mut().replace_range(range.clone(), &format!("{stand_in:0$}", range.len()));
            let message = format!("the variable `{name}` has no value, so this expression cannot run");
            let finding = node.finding_at(node.span_within(range), Code::UnresolvedInstallVariable, message);
            let hint = "set it in the environment or in `.env`, or give it a `default` in `package.yaml`";
            self.unset.push((node.id, finding.hint(hint)));
        }
        Some(text)
    }
}

/// Whether a CEL string literal is open at the end of `before`.
fn is_inside_literal(before: &str) -> bool {
    let (mut quote, mut characters) = (None, before.chars());
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None, '\'' | '"') => quote = Some(character),
            (Some(_), '\\') => _ = characters.next(),
            (Some(open), _) if open == character => quote = None,
            _ => {}
        }
    }
    quote.is_some()
}

fn is_required_time(expr: &Expr) -> bool {
    let Kind::Select { operand, .. } = expr.root().kind() else { return false };
    let name = &expr.source()[expr.root().name_range()];
    expr.node(*operand)
        .ty()
        .as_record()
        .and_then(|record| record.field(name))
        .is_some_and(|field| field.ignored_format.is_some())
}

/// Adds the hint and the fix that put the expression at `node` between two brackets.
pub fn converted(finding: Finding, node: Node, brackets: Option<(&str, &str)>) -> Finding {
    let Some((open, close)) = brackets else { return finding };
    let text = node.text().trim_end();
    let edit =
        node.replace(0..text.len(), &format!("{open}{text}{close}")).filter(|_| !node.span().text().contains('\n'));
    finding.hint(format!("write `{open}...{close}` around it")).fix(
        Safety::Unsafe,
        format!("wrap it in `{open}{close}`"),
        edit,
    )
}

/// The `${NAME}` that these bytes of the expression stand for, whether it has a value or a stand-in.
fn variable_at(node: Node, range: Range<usize>) -> Option<Span> {
    let start = node.span_within(range).range.start;
    let mut spans = references(node.written_text()).map(|(range, _)| node.written_span_within(range));
    spans.find(|span| span.range.start == start)
}

pub fn fault_finding(node: Node, fault: Fault, scope: &Scope) -> Finding {
    let code = match fault.kind {
        FaultKind::Syntax => Code::ExpressionSyntaxError,
        FaultKind::Type => Code::ExpressionTypeError,
        FaultKind::TooComplex => Code::ExpressionTooComplex,
    };
    let mut finding =
        Finding { hint: fault.hint, ..node.finding_at(node.span_within(fault.range), code, fault.message) };
    if let Some(fix) = fault.fix.as_ref().filter(|fix| fix.replacement.ends_with(".0"))
        && let Some(span) = variable_at(node, fix.range.clone())
    {
        // The literal that should become a double is a variable's value, which the author cannot edit here.
        let text = format!("double({})", span.text());
        finding = finding.hint(format!("`int` and `double` do not mix: write `{text}`"));
        finding = finding.fix(Safety::Safe, format!("write `{text}`"), [Edit { span, text }]);
    } else if let Some(fix) = fault.fix {
        let safety = if fix.safe { Safety::Safe } else { Safety::Unsafe };
        finding =
            finding.fix(safety, format!("write `{}`", fix.replacement), node.replace(fix.range, &fix.replacement));
    }
    let lacking = fault.unknown_field.and_then(|field| {
        let properties = scope.origin(field.slot?)?.at(&field.record_pointer?).get("properties").present()?;
        Some((properties.focus(), format!("`{}` is not among these", field.name)))
    });
    lacking.into_iter().fold(finding, |finding, (span, note)| finding.related(span, note))
}
