//! `invalid_literal`: the platform does not look at a literal argument until it evaluates the call.

use super::Subject;
use super::sites::Site;
use crate::expr;
use crate::finding::{Code, Finding};
use crate::model::Kind;

pub fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    for site in subject.sites.iter().filter(|site| !site.has_unset_variable()) {
        for node in site.expr.nodes() {
            findings.extend(match node.refused_literal() {
                Some((literal, reason)) => Some(site.finding(
                    literal.range(),
                    Code::InvalidLiteral,
                    format!("this call always fails: {reason}"),
                )),
                None => unknown_calendar(subject, site, node),
            });
        }
    }
}

fn unknown_calendar(subject: &Subject, site: &Site, node: expr::Node) -> Option<Finding> {
    let expr::Kind::Call { function, args } = node.kind() else { return None };
    let literal = site.expr.node(*args.get(function.calendar_key_position()?)?);
    let key = literal.as_str().filter(|key| subject.catalog.lacks(Kind::Calendar, key))?;
    let message = format!(
        "no Calendar `{key}` is declared in this package or in those it requires, and without one this call fails"
    );
    let known = subject.catalog.all(Kind::Calendar).map(|object| &*object.identity);
    Some(
        site.finding(literal.range(), Code::InvalidLiteral, message)
            .suggest(key, known, |meant| site.restate(literal, meant)),
    )
}
