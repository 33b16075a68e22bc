//! The author's conditions on every state, from `tests/invariants.yaml`.

use std::sync::Arc;

use crate::check::{Checked, scopes};
use crate::expr::{self, Expr, Type};
use crate::finding::{Code, Finding};
use crate::model::invariants::{self, FILES, InvariantsFile};
use crate::package::Source;
use crate::shape::{Decode, Name, Shaped, validate};
use crate::source::Snapshot;
use crate::yaml::{self, Document, Node, NodeId};

pub struct Invariant {
    pub process: Name,
    pub name: Name,
    pub condition: Expr,
    document: Arc<Document>,
    node: NodeId,
}

/// The sound invariants of a package. What is wrong with the others goes to `findings`.
pub fn read(snapshot: &dyn Snapshot, checked: &Checked, findings: &mut Vec<Finding>) -> Vec<Invariant> {
    let mut invariants = Vec::new();
    for path in
        FILES.map(|file| checked.package.folder.join(file)).iter().filter(|path| snapshot.resolve(path).is_some())
    {
        let known = findings.len();
        let document = match snapshot.read(path) {
            Ok(file) => {
                let (document, faults) = yaml::parse(&file);
                findings.extend(faults);
                Arc::new(document)
            }
            Err(error) => {
                let span = crate::source::File::new(path, "").span(0..0);
                findings.push(Finding::new(Code::UnreadableFile, span, format!("this file cannot be read: {error}")));
                continue;
            }
        };
        if document.is_complete() && document.root().exists() {
            findings.extend(
                validate(&InvariantsFile::SHAPE, document.root(), Code::InvalidInvariant)
                    .into_iter()
                    .map(|it| it.finding),
            );
        }
        if !findings[known..].iter().any(Finding::is_error) {
            for declared in InvariantsFile::decode(document.root()).invariants {
                match compile(&declared, &document, checked) {
                    Ok(invariant) => invariants.push(invariant),
                    Err(finding) => findings.push(*finding),
                }
            }
        }
    }
    invariants
}

fn compile(
    declared: &invariants::Invariant,
    document: &Arc<Document>,
    checked: &Checked,
) -> Result<Invariant, Box<Finding>> {
    let (process, node) = (declared.process.value.clone(), document.node(declared.always.node));
    let Some(program) = checked.programs.get(&process).map(|compiled| &compiled.program) else {
        let (message, known) =
            (format!("this package has no process `{process}`"), checked.programs.keys().map(|key| &**key));
        return Err(document.node(declared.process.node).unknown(Code::InvalidInvariant, message, known).into());
    };
    let source = Source::unchecked("", (*program.document).clone());
    let scope = scopes(checked, &source, &program.spec, &program.outline).remove(&program.spec.start.key.node);
    let env = scope
        .map_or_else(expr::Env::process, |scope| scope.env)
        .with("status", Type::String)
        .with("outcome", Type::String);
    let at = |range, message: String| node.finding_at(node.span_within(range), Code::InvalidInvariant, message);
    let condition = expr::compile(&declared.always.text, &env)
        .map_err(|fault| Finding { hint: fault.hint, ..at(fault.range, fault.message) })?;
    if !matches!(condition.result_type().non_null(), Type::Bool | Type::Dyn) {
        let message = format!("an invariant must be true or false, but this gives `{}`", condition.result_type());
        return Err(node.finding(Code::InvalidInvariant, message).into());
    }
    if let Some(read) =
        condition.reads().iter().find(|read| matches!(read.slot, Some(expr::EVENT | expr::STEP | expr::TASK)))
    {
        let finding = at(
            condition.range_of_read(read),
            format!("an invariant is judged between inputs, so it has no `{}`", read.path),
        );
        return Err(finding.hint("read what the process has written to `data`").into());
    }
    Ok(Invariant { process, name: declared.name.clone(), condition, document: document.clone(), node: node.id })
}

impl Invariant {
    pub fn node(&self) -> Node<'_> {
        self.document.node(self.node)
    }
}
