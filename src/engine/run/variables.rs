//! What expressions see.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use super::*;
use crate::expr::{self, Env, Knowledge, Supply, Survey};

/// What the evaluations of one input share.
#[derive(Default)]
pub(super) struct Variables {
    /// Like the next two a view of the state, built when first needed.
    pub stage: OnceCell<Json>,
    pub milestone: OnceCell<Json>,
    instance: OnceCell<Json>,
    step: Latest,
    task: Latest,
    settings: Survey,
}

/// The survey of the value that a variable had last.
#[derive(Default)]
struct Latest {
    value: RefCell<Option<Arc<Json>>>,
    survey: Survey,
}

impl Latest {
    fn of(&self, value: &Arc<Json>) -> &Survey {
        let mut known = self.value.borrow_mut();
        if !known.as_ref().is_some_and(|known| Arc::ptr_eq(known, value)) {
            *known = Some(value.clone());
            self.survey.forget();
        }
        &self.survey
    }
}

/// The variables of one evaluation.
pub(super) struct Seen<'a> {
    pub run: &'a Run<'a>,
    pub env: &'a Env,
    pub thread: Option<&'a Thread>,
    pub event: Option<&'a Event>,
}

impl Seen<'_> {
    fn step(&self) -> Option<&Arc<Json>> {
        self.thread?.step.as_ref()
    }

    fn task(&self) -> Option<&Arc<Json>> {
        self.thread.and_then(|thread| thread.task.as_ref()).or(self.run.state.last_task.as_ref())
    }

    /// A caught error may be named `settings`, and then hides them.
    fn bound(&self, slot: usize) -> Option<&Json> {
        self.thread?.binding(self.env.variable(slot).0)
    }

    fn is_settings(&self, slot: usize) -> bool {
        slot == expr::SETTINGS && self.run.program.reads_settings && self.bound(slot).is_none()
    }
}

impl Supply for Seen<'_> {
    fn value(&self, slot: usize) -> &Json {
        let Run { state, program, variables, context, now, .. } = self.run;
        let value = match slot {
            expr::DATA => Some(&*state.data),
            expr::EVENT => self.event.map(|event| &event.variable().0),
            expr::STEP => self.step().map(Arc::as_ref),
            expr::TASK => self.task().map(Arc::as_ref),
            expr::STAGE => Some(variables.stage.get_or_init(|| state.stage_variable(program))),
            expr::INSTANCE => Some(variables.instance.get_or_init(|| state.instance_variable(*now))),
            expr::MILESTONE => Some(variables.milestone.get_or_init(|| state.milestone_variable(program))),
            _ if self.is_settings(slot) => Some(context.settings),
            _ => self.bound(slot),
        };
        value.unwrap_or(&Json::Null)
    }

    fn spend(&self, work: usize) {
        self.run.spend(work);
    }

    fn knowledge(&self, slot: usize) -> Knowledge<'_> {
        let Run { state, variables, .. } = self.run;
        let survey = match slot {
            expr::DATA => Some(&state.data_survey),
            expr::EVENT => self.event.map(|event| &event.variable().1),
            expr::STEP => self.step().map(|step| variables.step.of(step)),
            expr::TASK => self.task().map(|task| variables.task.of(task)),
            expr::STAGE | expr::INSTANCE | expr::MILESTONE => return Knowledge::Fits,
            _ => self.is_settings(slot).then_some(&variables.settings),
        };
        survey.map_or(Knowledge::None, Knowledge::Surveyed)
    }
}
