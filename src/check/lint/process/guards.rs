//! What may keep a read of something unset from failing, and the edit that guards it.

use super::sites::Site;
use crate::expr::{self, Expr, Function, Kind, Literal};
use crate::finding::{Finding, Safety};

/// Whether an expression tests for the presence of `path`, or of something that holds it or lies in it.
pub fn tests_presence(expr: &Expr, path: &str) -> bool {
    let is_related = |other: &str| is_within(path, other) || is_within(other, path);
    let is_null = |node: expr::Node| *node.kind() == Kind::Literal(Literal::Null);
    let tested = expr.nodes().filter_map(|node| match node.call()? {
        (Function::In, [_, holder]) => holder.path(),
        (Function::Equal | Function::NotEqual, [value, null] | [null, value]) if is_null(null) => value.path(),
        _ => None,
    });
    expr.reads().iter().any(|read| read.guarded && is_related(&read.path)) || { tested }
        .any(|read| is_related(&read.path))
}

/// Whether `path` is `outer`, or lies below it.
pub fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// The parts of an expression that decide whether a failure of `node` matters, each with its operator if it has one.
pub fn conditions(node: expr::Node<'_>) -> impl Iterator<Item = (Option<Function>, expr::Node<'_>)> {
    node.ancestors().filter_map(|(parent, child)| {
        let other = parent.children().find(|other| other.id() != child.id())?;
        let is_first = parent.children().next()?.id() == child.id();
        match parent.kind() {
            // A deciding operand absorbs an error on either side.
            Kind::Call { function: function @ (Function::And | Function::Or), .. } => Some((Some(*function), other)),
            Kind::Call { function: Function::Conditional | Function::OrValue | Function::OrOptional, .. }
                if !is_first =>
            {
                Some((None, other))
            }
            // `cel.bind` is lazy.
            Kind::Macro { kind, .. } if !is_first || *kind == expr::Macro::Bind => Some((None, other)),
            _ => None,
        }
    })
}

/// Adds the hint and the fix that turn the selection `node` into its optional form.
pub fn with_optional_form(finding: Finding, site: &Site, node: expr::Node, default: &str, safety: Safety) -> Finding {
    let (whole, name) = (node.range(), node.name_range());
    // The `?` goes before a field's name, and after an index's bracket.
    let at = if matches!(node.kind(), Kind::Select { .. }) { name.start } else { name.start + 1 };
    let source = site.expr.source();
    let (Some(head), Some(tail)) = (source.get(whole.start..at), source.get(at..whole.end)) else { return finding };
    let tail = format!("?{tail}.orValue({default})");
    finding.hint(format!("write `{head}{tail}`")).fix(
        safety,
        "use the optional form",
        site.node.replace(at..whole.end, &tail),
    )
}
