//! Reads of the package's settings, whose faults have codes of their own.

use super::Checker;
use super::expressions::fault_finding;
use super::scope::Scope;
use crate::expr::{self, Expr, Fault, FaultKind, Read, Segment, Type};
use crate::finding::{Code, Finding};
use crate::json::Json;
use crate::package::Package;
use crate::yaml::Node;

pub fn reads(expr: &Expr) -> impl Iterator<Item = &Read> {
    expr.reads().iter().filter(|read| read.slot == Some(expr::SETTINGS))
}

/// The expression as it compiles when nothing is known of the settings, if it reads them at all.
fn with_open_settings(text: &str, scope: &Scope) -> Option<Expr> {
    expr::compile(text, &scope.env.with("settings", Type::object())).ok().filter(|expr| reads(expr).next().is_some())
}

fn is_declared(schema: &Json, read: &Read) -> bool {
    let end = read.segments.iter().try_fold(schema, |schema, segment| match segment {
        Segment::Field(name) => schema["properties"].get(name),
        Segment::Index(_) => schema.get("items").filter(|_| schema["type"] == "array"),
    });
    end.is_some()
}

/// The schema of the settings, if there is one and it has no fault.
pub fn settings_schema(package: &Package) -> Option<(&Json, Node<'_>)> {
    let schema = &package.manifest.settings.as_ref()?.schema;
    let source = &package.manifest_source;
    let node =
        source.sound(schema.node).filter(|_| source.document.is_complete() && source.is_sound_below(schema.node))?;
    Some((schema.json(), node))
}

/// The finding that replaces the ordinary outcome of compiling an expression, when its settings are to blame.
pub fn settings_fault(
    package: &Package,
    node: Node,
    text: &str,
    compiled: &Result<Expr, Fault>,
    scope: &Scope,
) -> Option<Finding> {
    if scope.hides_settings || !text.contains("settings") {
        return None;
    }
    let unknown = |expr: &Expr, read: &Read, message| {
        node.finding_at(node.span_within(expr.range_of_read(read)), Code::SettingsRefUnknown, message)
    };
    if package.manifest.settings.is_none() && package.manifest_source.is_sound() {
        let expr = compiled.as_ref().ok()?;
        let finding = unknown(expr, reads(expr).next()?, "this package declares no settings".to_owned());
        return Some(finding.hint("declare them under `spec.settings` in `package.yaml`"));
    }
    let (schema, _) = settings_schema(package)?;
    match compiled {
        Ok(expr) => {
            let read = reads(expr).find(|read| !is_declared(schema, read))?;
            Some(unknown(expr, read, format!("the package's settings have no `{}`", read.path)))
        }
        Err(fault) if fault.kind == FaultKind::Type => {
            let all_declared = reads(&with_open_settings(text, scope)?).all(|read| is_declared(schema, read));
            let code = if all_declared { Code::SettingsRefType } else { Code::SettingsRefUnknown };
            Some(Finding { code, ..fault_finding(node, fault.clone(), scope) })
        }
        Err(_) => None,
    }
}

impl Checker<'_> {
    /// The code for a result that does not fit: `ordinary`, unless it is the type of a setting that does not.
    pub(super) fn misfit_code(&self, expr: &Expr, scope: &Scope, fits: impl Fn(&Type) -> bool, ordinary: Code) -> Code {
        let blamed = !scope.hides_settings
            && with_open_settings(expr.source(), scope).is_some_and(|open| fits(open.result_type()));
        if blamed { Code::SettingsRefType } else { ordinary }
    }
}
