//! Evaluation, and what becomes of the values.

use super::variables::Seen;
use super::*;
use crate::engine::routing::{key_text, matches};
use crate::expr::Evaluated;
use crate::json::Object;
use crate::model::common::{Cel, CelMap};
use crate::model::process::{Assignee, Raise, Trigger};
use crate::yaml::NodeId;

/// A value, or the error that computing it raises.
pub(super) type Computed<T> = Result<T, ProcessError>;

impl Run<'_> {
    /// Evaluates as part of `thread`, or of none.
    pub(super) fn evaluate(&self, node: NodeId, thread: Option<ThreadId>) -> Computed<Evaluated> {
        let thread = thread.and_then(|id| self.state.thread(id));
        let event = thread.and_then(|thread| thread.event.as_ref()).or(self.input.body.event());
        self.evaluate_with(node, thread, event.map(|event| &**event), self.context.calendars)
    }

    /// In a trigger's `where` there is no thread and no calendar, and an error is silently no match.
    pub(super) fn triggers(&self, trigger: &Trigger, event: &Event) -> bool {
        matches(trigger, event, |condition| {
            self.evaluate_with(condition.node, None, Some(event), &Calendars::new()).is_ok_and(|value| value.is_true())
        })
    }

    fn evaluate_with(
        &self,
        node: NodeId,
        thread: Option<&Thread>,
        event: Option<&Event>,
        calendars: &Calendars,
    ) -> Computed<Evaluated> {
        let program = self.program;
        let missing = || ProcessError::unusable("expression_error", program, node, "there is no expression here");
        let expr = program.expressions.get(node).filter(|_| !self.is_spent()).ok_or_else(missing)?;
        let seen = Seen { run: self, env: expr.env(), thread, event };
        expr.eval_with(&seen, calendars).map_err(|error| ProcessError::of_expression(program, node, error))
    }

    pub(super) fn holds(&self, guard: &Cel, thread: Option<ThreadId>) -> Computed<bool> {
        Ok(self.evaluate(guard.node, thread)?.is_true())
    }

    pub(super) fn value(&self, cel: &Cel, thread: Option<ThreadId>) -> Computed<Json> {
        Ok(self.evaluate(cel.node, thread)?.into_json())
    }

    pub(super) fn optional_value(&self, cel: Option<&Cel>, thread: ThreadId) -> Computed<Option<Json>> {
        cel.map(|cel| self.value(cel, Some(thread))).transpose()
    }

    pub(super) fn optional_text(&self, cel: Option<&Cel>, thread: ThreadId) -> Computed<Option<Name>> {
        cel.map(|cel| Ok(self.evaluate(cel.node, Some(thread))?.into_text().into())).transpose()
    }

    pub(super) fn key(&self, cel: &Cel, thread: Option<ThreadId>) -> Computed<Option<Name>> {
        Ok(key_text(&self.value(cel, thread)?))
    }

    /// Dotted names nest, as in a write.
    pub(super) fn object(&self, map: &CelMap, thread: ThreadId) -> Computed<Object> {
        let mut object = Object::new();
        for (path, cel) in map.iter() {
            data::put(&mut object, path.as_str(), self.value(cel, Some(thread))?);
        }
        Ok(object)
    }

    pub(super) fn chain(&self, assignees: &[Assignee], thread: Option<ThreadId>) -> Computed<Chain> {
        assignees.iter().filter_map(|assignee| self.candidate(assignee, thread).transpose()).collect()
    }

    /// An expression that gives null or `""` names nobody.
    pub(super) fn candidate(&self, assignee: &Assignee, thread: Option<ThreadId>) -> Computed<Option<Candidate>> {
        Ok(match assignee {
            Assignee::Role(slug) => Some(Candidate::Role(slug.value.clone())),
            Assignee::Principal(id) => Some(Candidate::Principal(id.value.clone())),
            Assignee::Agent(key) => Some(Candidate::Agent(key.value.clone())),
            Assignee::Expr(cel) => {
                let value = self.evaluate(cel.node, thread)?;
                let text = (!value.clone().into_json().is_null()).then(|| value.into_text());
                text.filter(|text| !text.is_empty()).map(|text| Candidate::parse(&text))
            }
        })
    }

    pub(super) fn declared_error(&self, raise: &Raise, thread: ThreadId) -> Computed<ProcessError> {
        let detail = self.optional_text(raise.detail.as_ref(), thread)?;
        Ok(ProcessError::new(raise.type_.value.clone(), raise.status, detail).at(raise.type_.node))
    }
}
