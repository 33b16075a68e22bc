//! The steps of operators, and the choice of the instance that a step is about.

use std::sync::Arc;

use serde_json::json;

use super::Player;
use crate::check::revise_calendar;
use crate::engine::Command;
use crate::model::scenario::{CalendarVersion, CancelCommand, PauseCommand, Pick, StartDiscretionary, StartInstance};
use crate::scenario::Stop;
use crate::scenario::world::{Among, Refused};
use crate::shape::{At, Name};

pub(super) const NO_INSTANCE: &str =
    "no instance has started: no `emit` has passed `start.on`, and there is no `given.data`";

impl Player<'_> {
    /// The picked instance, else all.
    pub(super) fn among(&self, pick: &Option<At<Pick>>) -> Result<Among, Stop> {
        let Some(pick) = pick else { return Ok(Among::All) };
        let instances = &self.world.instances;
        self.world.pick(pick).map(Among::One).ok_or_else(|| {
            let shown = instances.iter().enumerate().map(|(index, instance)| match self.world.caller(index) {
                Some(step) => json!({"process": instance.program.key, "calledBy": step}),
                None => json!(instance.key),
            });
            Stop { actual: shown.collect(), ..Stop::new("no such instance has started").at(pick.node) }
        })
    }

    /// The picked instance, else the first.
    fn instance(&self, pick: &Option<At<Pick>>) -> Result<usize, Stop> {
        let index = self.among(pick)?.main();
        self.world.instances.get(index).map(|_| index).ok_or_else(|| Stop::new(NO_INSTANCE))
    }

    pub(super) fn start(&mut self, start: &StartInstance) -> Result<(), Stop> {
        let data = start.data.as_ref().map_or_else(|| Arc::new(json!({})), |data| data.value.clone());
        let refused = self.world.start(&start.key, data, &mut self.mocks)?;
        self.judge_command(&start.expect_refused, refused)
    }

    pub(super) fn pause(&mut self, order: &PauseCommand, command: fn(Name) -> Command) -> Result<(), Stop> {
        let (instance, command) = (self.instance(&order.instance)?, command(order.reason.clone()));
        let refused = self.world.command(instance, command, order.by.clone(), &mut self.mocks)?;
        self.judge_command(&order.expect_refused, refused)
    }

    pub(super) fn cancel(&mut self, order: &CancelCommand) -> Result<(), Stop> {
        let command = Command::Cancel { reason: order.reason.clone(), compensate: order.compensate };
        let refused =
            self.world.command(self.instance(&order.instance)?, command, order.by.clone(), &mut self.mocks)?;
        self.judge_command(&order.expect_refused, refused)
    }

    pub(super) fn start_discretionary(&mut self, order: &StartDiscretionary) -> Result<(), Stop> {
        let (instance, step) = (self.instance(&order.instance)?, &order.step);
        let command = self.world.discretionary(instance, &step.value).ok_or_else(|| {
            let process = &self.world.instances[instance].program.key;
            Stop::new(format!("the process `{process}` has no discretionary step `{step}`")).at(step.node)
        })?;
        let refused = self.world.command(instance, command, order.by.clone(), &mut self.mocks)?;
        self.judge_command(&order.expect_refused, refused)
    }

    pub(super) fn publish_calendar(&mut self, version: &CalendarVersion) -> Result<(), Stop> {
        let calendar = self.calendar(&version.key)?;
        // `check` has reported the faults of the new version.
        let (calendar, _) = revise_calendar(&self.verdict.scenario.source, &calendar, version);
        self.world.publish_calendar(&version.key.value, calendar, &mut self.mocks)
    }

    fn judge_command(&mut self, expected: &Option<At<Name>>, refused: Refused) -> Result<(), Stop> {
        match (expected, refused) {
            (None, None) => {}
            (None, Some((code, why))) => {
                return Err(Stop::new(format!("the command is refused with `{}`: {why}", code.name())));
            }
            (Some(expected), refused) => self.refusal(expected, "command", refused.map(|(code, _)| code.name())),
        }
        Ok(())
    }
}
