//! What operators do: find and start instances, give them commands, and publish calendars.

use std::sync::Arc;

use super::{Answers, World};
use crate::calendar::Calendar;
use crate::engine::{Body, Command, StageStatus, Start, Status};
use crate::json::Json;
use crate::model::scenario::{ChildPick, Objection, Pick};
use crate::program::Owner;
use crate::scenario::Stop;
use crate::shape::Name;

/// A refusal changes nothing. Its text says why.
pub type Refused = Option<(Objection, String)>;

impl World<'_> {
    /// The index of the newest instance that fits.
    pub fn pick(&self, pick: &Pick) -> Option<usize> {
        (0..self.instances.len()).rfind(|&index| self.fits(pick, index))
    }

    fn fits(&self, pick: &Pick, index: usize) -> bool {
        let instance = &self.instances[index];
        match (pick, &instance.parent) {
            (Pick::Root(key), None) => instance.key == *key,
            (Pick::Child(ChildPick { process, called_by, parent, .. }), Some((actual_parent, _))) => {
                process.as_ref().is_none_or(|process| process.value == instance.program.key)
                    && called_by.as_ref().is_none_or(|step| self.caller(index) == Some(&step.value))
                    && parent.as_ref().is_none_or(|parent| self.fits(parent, *actual_parent))
            }
            _ => false,
        }
    }

    /// Starts an instance of the tested process with its data given.
    pub fn start(&mut self, key: &str, data: Arc<Json>, answers: &mut dyn Answers) -> Result<Refused, Stop> {
        if let Some(violation) = self.tested.data_schema.violation(&data) {
            let why = format!("the data does not fit the schema of the process: {violation}");
            return Ok(Some((Objection::InvalidData, why)));
        }
        if self.instances.iter().any(|instance| instance.parent.is_none() && &*instance.key == key) {
            return Ok(Some((Objection::InstanceExists, format!("an instance with the key `{key}` exists"))));
        }
        let instance = self.create(self.tested.clone(), key.into(), None);
        self.send(instance, Body::Start(Start::explicit(self.instances[instance].id.clone(), key, data)), None);
        self.settle(answers).map(|()| None)
    }

    /// Gives a command, unless the platform's API would refuse it before it reaches the engine.
    pub fn command(
        &mut self,
        instance: usize,
        command: Command,
        by: Option<Name>,
        answers: &mut dyn Answers,
    ) -> Result<Refused, Stop> {
        if let Some(refusal) = self.objection(instance, &command) {
            return Ok(Some(refusal));
        }
        self.send(instance, Body::Command(command), by);
        self.settle(answers).map(|()| None)
    }

    /// Why the instance would not take the command now.
    pub fn objection(&self, instance: usize, command: &Command) -> Refused {
        let (program, state) = (&self.instances[instance].program, self.instances[instance].state.as_ref()?);
        let allowed = match command {
            Command::Suspend { .. } => state.status == Status::Running,
            Command::Resume { .. } => state.status == Status::Suspended,
            Command::Cancel { .. } | Command::StartDiscretionary { .. } => !state.is_closed(),
        };
        if !allowed {
            return Some((Objection::WrongStatus, format!("the instance is `{}`", state.status.name())));
        }
        let Command::StartDiscretionary { stage, .. } = command else { return None };
        let index = program.spec.stages.iter().position(|declared| declared.id.value == *stage)?;
        (state.stages[index].status != StageStatus::Active)
            .then(|| (Objection::StageNotActive, format!("the stage `{stage}` is not open")))
    }

    /// The command that starts a step of the instance's process, if that step is discretionary.
    pub fn discretionary(&self, instance: usize, step: &Name) -> Option<Command> {
        let program = &self.instances[instance].program;
        let block = &program.outline[program.outline[program.outline.step_named(step)?].parent];
        let stage = program.spec.stages[block.stage?].id.value.clone();
        matches!(block.owner, Owner::Discretionary(_))
            .then(|| Command::StartDiscretionary { stage, step: step.clone() })
    }

    /// Replaces a calendar, and tells the open instances that have timers.
    pub fn publish_calendar(&mut self, key: &Name, calendar: Calendar, answers: &mut dyn Answers) -> Result<(), Stop> {
        Arc::make_mut(&mut self.calendars).insert(key.to_string(), Arc::new(calendar));
        for index in 0..self.instances.len() {
            if self.instances[index].state.as_ref().is_some_and(|state| !state.is_closed() && !state.timers.is_empty())
            {
                self.send(index, Body::Calendar { key: Some(key.clone()) }, None);
            }
        }
        self.settle(answers)
    }
}
