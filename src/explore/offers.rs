//! The moves that are open in a position.

use super::dice::Dice;
use super::moves::{Action, Answer, Answered, Extended, Here, Position};
use super::subject::Subject;
use crate::engine::{Awaited, StageStatus, State, Status};
use crate::model::process::StepKind;
use crate::model::scenario::TaskState;
use crate::scenario::world::{Among, Recipient, World};
use crate::shape::Name;

const SENDER: &str = "sender";
/// How long nothing happens, in a process that looks at the time.
const LULLS: [&str; 3] = ["P1D", "P5D", "P40D"];
const MOST_LULLS: usize = 2;
/// How many of a role's known holders take turns at a task, where it matters who did.
const TAKERS: usize = 3;

/// How often a random walk takes an offer.
const USUAL: u32 = 24;
const SOMETIMES: u32 = 6;
const SELDOM: u32 = 1;

/// A move whose values are still to be chosen.
pub struct Offer {
    pub weight: u32,
    kind: Offered,
}

enum Offered {
    Ready(Action),
    Settings,
    Start,
    Emit(usize),
    Complete { step: Name, by: Name },
    Answer(usize),
}

impl Offer {
    /// Whether it is what the process waits for.
    pub fn is_usual(&self) -> bool {
        self.weight == USUAL
    }
}

impl<'a> Subject<'a> {
    pub fn offers(&self, position: &Position) -> Vec<Offer> {
        let (world, mut offers) = (&position.world, Vec::new());
        let mut offer = |weight, kind| offers.push(Offer { weight, kind });
        match world.instances.first().and_then(|main| main.state.as_ref()) {
            _ if position.is_over() => {}
            None => {
                let needs_settings = position.depth == 0 && self.required_settings().is_some();
                if !needs_settings {
                    offer(USUAL, if self.starts_with_data { Offered::Start } else { Offered::Emit(0) });
                }
                if needs_settings || (position.depth == 0 && self.sources.settings.domain.has_choice()) {
                    offer(if needs_settings { USUAL } else { SOMETIMES }, Offered::Settings);
                }
            }
            Some(state) => {
                self.tasks(world, &mut offer);
                self.votes(world, &mut offer);
                self.events(state, &mut offer);
                self.time(position, &mut offer);
                self.operations(position, state, &mut offer);
            }
        }
        offers
    }

    pub fn take(&self, from: &Here<'a>, offer: &Offer, dice: &mut dyn Dice) -> Option<Here<'a>> {
        let Some(action) = self.action(&from.world, &offer.kind, dice) else {
            self.spend(1);
            return None;
        };
        self.venture(from, &action, dice)
    }

    pub fn sender(&self) -> Option<Name> {
        self.reads_sender.then(|| SENDER.into())
    }

    fn action(&self, world: &World, offered: &Offered, dice: &mut dyn Dice) -> Option<Action> {
        Some(match offered {
            Offered::Ready(action) => action.clone(),
            Offered::Settings => Action::Settings(self.sources.settings.draw(dice)?),
            Offered::Start => Action::Start(self.sources.data.draw(dice)?),
            // To a running case, a repeat of its start says nothing unless a `correlate` entry reads it.
            Offered::Emit(0) if !world.instances.is_empty() && !self.correlates(0) => {
                Action::Emit { channel: 0, by: self.sender(), payload: self.payloads(0).draw(&mut super::dice::Usual)? }
            }
            &Offered::Emit(channel) => {
                Action::Emit { channel, by: self.sender(), payload: self.payloads(channel).draw(dice)? }
            }
            Offered::Complete { step, by } => Action::Complete {
                step: step.clone(),
                by: Some(by.clone()),
                output: self.fields(world, step)?.draw(dice)?,
            },
            &Offered::Answer(request) => {
                let (step, recipient) =
                    (world.requests[request].step.clone(), world.requests[request].recipient.clone());
                let answer = self.answer(&step, &recipient, dice).filter(|answer| *answer != Answer::Silence)?;
                Action::Extended(Extended::Answer(Answered { step, recipient, answer }))
            }
        })
    }

    fn correlates(&self, channel: usize) -> bool {
        self.program().spec.correlate.iter().any(|entry| self.channels[channel].is_heard_by(&entry.on))
    }

    fn tasks(&self, world: &World, offer: &mut impl FnMut(u32, Offered)) {
        let separates = |place: &crate::program::StepPlace| matches!(&place.step.kind, StepKind::Approve(it) if it.separation_of_duties.is_some());
        for (index, task) in world.tasks.iter().enumerate().filter(|(_, task)| task.state == TaskState::Open) {
            // A scenario can name only the newest task of a step.
            if world.task_for(&task.step, Among::All, None).ok() != Some(index) {
                continue;
            }
            let matters = world.instances[task.instance].program.outline.steps.iter().any(separates);
            let takers = if matters { self.cast.listed(&task.assignee).len().clamp(1, TAKERS) } else { 1 };
            for by in self.cast.people(&task.assignee).into_iter().take(takers) {
                offer(USUAL, Offered::Complete { step: task.step.clone(), by });
            }
            offer(SELDOM, Offered::Ready(Action::CancelTask { step: task.step.clone() }));
        }
    }

    fn votes(&self, world: &World, offer: &mut impl FnMut(u32, Offered)) {
        for approval in world.approvals.iter().filter(|approval| approval.pending) {
            let poll = &world.polls[approval.poll];
            let activity =
                world.instances[poll.instance].state.as_ref().and_then(|state| state.activity(&poll.activity));
            let has_voted = |person: &Name| matches!(activity.map(|it| &it.awaited), Some(Awaited::Approval(ballot)) if ballot.votes.values().any(|vote| vote.principal.as_ref() == Some(person)));
            let people = self.cast.people(&approval.approver).into_iter();
            let voter = people.filter(|person| !poll.excluded.iter().any(|it| **it == **person)).min_by_key(has_voted);
            for (by, (weight, approves)) in voter.iter().cycle().zip([(USUAL, true), (SOMETIMES, false)]) {
                offer(weight, Offered::Ready(Action::Vote { step: poll.step.clone(), by: by.clone(), approves }));
            }
        }
    }

    fn events(&self, state: &State, offer: &mut impl FnMut(u32, Offered)) {
        let outline = &self.program().outline;
        for (index, channel) in
            self.channels.iter().enumerate().filter(|(index, _)| !self.starts_with_data || self.correlates(*index))
        {
            let mut waiting =
                state.activities.iter().filter_map(|activity| Some(&outline[activity.place?.step].step.kind));
            let is_awaited = waiting.any(
                |kind| matches!(kind, StepKind::Listen(it) if it.any.iter().any(|it| channel.is_heard_by(&it.on))),
            );
            let weight = match self.correlates(index) {
                true if is_awaited => USUAL,
                true => SOMETIMES / 2,
                false => SELDOM,
            };
            offer(weight, Offered::Emit(index));
        }
    }

    fn time(&self, position: &Position, offer: &mut impl FnMut(u32, Offered)) {
        let world = &position.world;
        if let Some(timer) = world.pending_timers(Among::All).first() {
            let activities =
                world.instances.iter().filter_map(|it| it.state.as_ref()).flat_map(|state| &state.activities);
            let is_awaited = activities.into_iter().any(|it| matches!(it.awaited, Awaited::Wait | Awaited::Retry));
            let action = Action::Advance(format!("until:{}", timer.element).into());
            offer(if is_awaited { USUAL } else { SOMETIMES }, Offered::Ready(action));
        }
        let lulls =
            || position.recent().filter(|made| matches!(&made.action, Action::Advance(it) if LULLS.contains(&&**it)));
        if self.sight.reads_time && lulls().count() < MOST_LULLS {
            LULLS.into_iter().for_each(|lull| offer(SELDOM, Offered::Ready(Action::Advance(lull.into()))));
        }
    }

    /// What only an extended scenario can do, where that may lead somewhere that no other move does.
    fn operations(&self, position: &Position, state: &State, offer: &mut impl FnMut(u32, Offered)) {
        let (world, program) = (&position.world, self.program());
        let mut command = |extended| offer(SELDOM, Offered::Ready(Action::Extended(extended)));
        if state.closing.is_none() && state.done.iter().any(|done| !done.compensated) {
            command(Extended::Cancel);
        }
        let is_held =
            state.status == Status::Suspended && state.activities.iter().all(|it| state.is_activity_paused(it));
        if is_held && !program.outline.steps.iter().any(|place| matches!(place.step.kind, StepKind::Resume(_))) {
            command(Extended::Resume);
        }
        let open =
            program.spec.stages.iter().zip(&state.stages).filter(|(_, stage)| stage.status == StageStatus::Active);
        for step in open.flat_map(|(stage, _)| &stage.discretionary) {
            if !state.activities.iter().any(|activity| activity.element == step.id.value) {
                command(Extended::Discretionary(step.id.value.clone()));
            }
        }
        // An answer straight after the call is one that a mock could have given, and an agent's is a `complete`.
        let earlier = position.before().map_or(0, |before| before.world.requests.len());
        for index in world.unanswered(Among::All).filter(|&index| index < earlier) {
            let request = &world.requests[index];
            let is_awaited = world.instances[request.instance]
                .state
                .as_ref()
                .is_some_and(|it| it.activity(&request.activity).is_some());
            if is_awaited && !matches!(request.recipient, Recipient::Agent(_)) {
                offer(SOMETIMES, Offered::Answer(index));
            }
        }
    }
}
