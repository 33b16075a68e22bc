//! What the outside can do, in the terms of a scenario, and the positions that it leads to.

use std::rc::Rc;
use std::sync::Arc;

use super::dice::{Dice, Usual};
use super::subject::Subject;
use super::values::Source;
use crate::engine::{Command, Record, VoteOutcome};
use crate::json::Json;
use crate::model::scenario::{MockError, Reply};
use crate::scenario::world::{Among, Answers, Call, Callee, Recipient, World};
use crate::scenario::{Status, Stop};
use crate::shape::{At, Name};
use crate::yaml::NodeId;

/// A stage that calls a skill and opens again on its answer would otherwise never let a move end.
const CALLS_IN_A_MOVE: usize = 40;
/// A move that the world stops after so many inputs would never have ended.
const ENDLESS: usize = 2000;
/// An input that computes and copies more bytes than this counts for several, so that the budget bounds the time.
const WORK_OF_AN_INPUT: usize = 64 << 10;
/// Far below the 500 steps of a scenario, of which every second one is an `expect`.
pub const LONGEST_PATH: usize = 160;
pub const ERROR_DETAIL: &str = "It did not work";

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Settings(Arc<Json>),
    /// Starts the instance with its data given.
    Start(Arc<Json>),
    Emit {
        channel: usize,
        by: Option<Name>,
        payload: Arc<Json>,
    },
    Complete {
        step: Name,
        by: Option<Name>,
        output: Arc<Json>,
    },
    CancelTask {
        step: Name,
    },
    Vote {
        step: Name,
        by: Name,
        approves: bool,
    },
    /// As a scenario writes it.
    Advance(Name),
    Extended(Extended),
}

/// What only an extended scenario can do.
#[derive(Clone, Debug, PartialEq)]
pub enum Extended {
    Cancel,
    Resume,
    Discretionary(Name),
    /// Answers a call that was left waiting.
    Answer(Answered),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Output(Arc<Json>),
    Error { type_: Name, status: Option<i64> },
    Silence,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answered {
    pub step: Name,
    pub recipient: Recipient,
    pub answer: Answer,
}

/// An action, with the answers to the calls that it causes. A mock answers at once or never.
#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    pub action: Action,
    pub answers: Vec<Answered>,
}

pub struct Position<'a> {
    pub world: World<'a>,
    /// The position before, and the move from there.
    pub past: Option<(Here<'a>, Move)>,
    pub depth: usize,
    /// Whether a scenario that the platform runs can get here.
    pub is_plain: bool,
    /// Set if the engine gave up on an input, as the platform does, or the inputs had no end.
    pub crash: Option<Stop>,
}

pub type Here<'a> = Rc<Position<'a>>;

/// Where the answers to the calls of a move come from.
pub type Oracle<'o> = &'o mut dyn FnMut(&Call, &Recipient) -> Option<Answer>;

impl From<Answer> for Reply {
    fn from(answer: Answer) -> Self {
        match answer {
            Answer::Output(output) => Self::Output(At { value: (*output).clone(), node: NodeId::ABSENT }),
            Answer::Error { type_, status } => {
                Self::Error(MockError { node: NodeId::ABSENT, type_, status, detail: Some(ERROR_DETAIL.into()) })
            }
            Answer::Silence => Self::Timeout(true),
        }
    }
}

impl<'a> Position<'a> {
    /// This position and all before it, latest first.
    pub fn lineage(self: &Rc<Self>) -> impl Iterator<Item = &Here<'a>> {
        std::iter::successors(Some(self), |position| position.before())
    }

    pub fn before(&self) -> Option<&Here<'a>> {
        self.past.as_ref().map(|(before, _)| before)
    }

    /// The moves that led here, latest first.
    pub fn recent(&self) -> impl Iterator<Item = &Move> {
        std::iter::successors(self.past.as_ref(), |(before, _)| before.past.as_ref()).map(|(_, made)| made)
    }

    pub fn moves(&self) -> Vec<Move> {
        let mut moves: Vec<_> = self.recent().cloned().collect();
        moves.reverse();
        moves
    }

    /// The records that the last move added, each with the index of its instance.
    pub fn news(&self) -> impl Iterator<Item = (usize, &Record)> {
        self.world.instances.iter().enumerate().flat_map(|(index, instance)| {
            let known =
                self.before().and_then(|before| before.world.instances.get(index)).map_or(0, |it| it.journal.len());
            instance.journal[known..].iter().map(move |taken| (index, &taken.record))
        })
    }

    pub fn is_over(&self) -> bool {
        let mut states = self.world.instances.iter().filter_map(|instance| instance.state.as_ref()).peekable();
        self.crash.is_some() || (states.peek().is_some() && states.all(|state| state.is_closed()))
    }
}

struct Driver<'d, 'a> {
    from: &'d Position<'a>,
    oracle: Oracle<'d>,
    given: Vec<Answered>,
}

impl Answers for Driver<'_, '_> {
    fn answer(&mut self, call: &Call) -> Result<Option<Reply>, Stop> {
        let recipient = match call.callee {
            Callee::Skill(name) => Recipient::Skill(name.into()),
            Callee::Agent(key) => Recipient::Agent(key.into()),
            Callee::Memory => Recipient::Memory,
        };
        let step = Name::from(call.step.unwrap_or_default());
        let mut earlier = self.given.iter().chain(self.from.recent().flat_map(|made| &made.answers));
        // A scenario has one answer for a `recall` step, however often it runs.
        let answer =
            match earlier.find(|it| recipient == Recipient::Memory && it.recipient == recipient && it.step == step) {
                Some(earlier) => earlier.answer.clone(),
                None if self.given.len() >= CALLS_IN_A_MOVE => Answer::Silence,
                None => (self.oracle)(call, &recipient).ok_or_else(|| Stop::new("no valid answer was drawn"))?,
            };
        self.given.push(Answered { step, recipient, answer: answer.clone() });
        Ok((answer != Answer::Silence).then(|| answer.into()))
    }
}

impl<'a> Subject<'a> {
    /// The world before anything has happened. Its ids are made from `id_prefix`.
    pub fn origin(&self, id_prefix: &str) -> Here<'a> {
        let mut world = World::new(self.deployment, self.program().clone(), self.clock, id_prefix.into());
        world.principals = self.cast.principals.clone();
        Rc::new(Position { world, past: None, depth: 0, is_plain: true, crash: None })
    }

    /// `None` if the action is impossible there.
    pub fn play(&self, from: &Here<'a>, action: &Action, oracle: Oracle) -> Option<Here<'a>> {
        self.spend(1);
        let action = self.addressed(action, &from.world).filter(|_| !from.is_over())?;
        let (mut world, mut driver) = (from.world.clone(), Driver { from, oracle, given: Vec::new() });
        let played = self.perform(&action, &mut world, &mut driver);
        let inputs = world.inputs() - from.world.inputs();
        self.spend(inputs.saturating_sub(1));
        let crash = match played? {
            Ok(()) => None,
            Err(stop) if stop.status == Status::Error || inputs > ENDLESS => Some(stop),
            Err(_) => return None,
        };
        let is_plain = from.is_plain && !matches!(action, Action::Extended(_));
        let past = Some((from.clone(), Move { action, answers: driver.given }));
        let position = Position { world, past, depth: from.depth + 1, is_plain, crash };
        self.spend(position.news().map(|(_, record)| record.work / WORK_OF_AN_INPUT).sum());
        Some(Rc::new(position))
    }

    /// Plays an action, with the dice for the answers.
    pub fn venture(&self, from: &Here<'a>, action: &Action, dice: &mut dyn Dice) -> Option<Here<'a>> {
        self.play(from, action, &mut |call, recipient| self.answer(call.step.unwrap_or_default(), recipient, dice))
    }

    /// Plays a move again, perhaps in other circumstances. A call that it did not make before gets the answer that one
    /// of the `others` gave to that step, or else the usual one.
    pub fn repeat(&self, from: &Here<'a>, made: &Move, others: &[Move]) -> Option<Here<'a>> {
        let mut unused: Vec<_> = made.answers.iter().collect();
        self.play(from, &made.action, &mut |call, recipient| {
            let step = call.step.unwrap_or_default();
            let fits = |it: &&Answered| *it.step == *step && it.recipient == *recipient;
            let own = unused.iter().position(fits).map(|index| unused.remove(index));
            let known = own.or_else(|| others.iter().flat_map(|other| &other.answers).find(fits));
            known.map(|it| it.answer.clone()).or_else(|| self.answer(step, recipient, &mut Usual))
        })
    }

    /// Plays those of the moves that are possible, and gives each position on the way.
    pub fn replay<'r>(&'r self, from: &Here<'a>, moves: &'r [Move]) -> impl Iterator<Item = Here<'a>> + use<'r, 'a> {
        let mut here = from.clone();
        moves.iter().filter_map(move |made| {
            here = self.repeat(Some(&here).filter(|here| !here.is_over())?, made, moves)?;
            Some(here.clone())
        })
    }

    pub fn answer(&self, step: &str, recipient: &Recipient, dice: &mut dyn Dice) -> Option<Answer> {
        let Some((program, id)) = self.caller(step, recipient) else { return Some(Answer::Silence) };
        if dice.is_unlucky() {
            let mut mishaps = self.mishaps(program, id, recipient);
            return Some(mishaps.swap_remove(dice.roll_evenly(mishaps.len())));
        }
        self.outputs(step, recipient)?.draw(dice).map(Answer::Output)
    }

    pub fn outputs(&self, step: &str, recipient: &Recipient) -> Option<&Source> {
        let (program, id) = self.caller(step, recipient)?;
        self.results(program, &program.outline[id].step.id.value)
    }

    /// What the newest open task of a step may be completed with.
    pub fn fields(&self, world: &World, step: &Name) -> Option<&Source> {
        let task = &world.tasks[world.task_for(step, Among::All, None).ok()?];
        self.results(&world.instances[task.instance].program, step)
    }

    /// There is one case in a world, so every event after the first is made to name it.
    fn addressed(&self, action: &Action, world: &World) -> Option<Action> {
        Some(match action {
            Action::Emit { channel, by, payload } if !world.instances.is_empty() => {
                let payload = self.channels[*channel].addressed(payload, by, self.payloads(*channel), world)?;
                Action::Emit { channel: *channel, by: by.clone(), payload: Arc::new(payload) }
            }
            other => other.clone(),
        })
    }

    fn perform(&self, action: &Action, world: &mut World, driver: &mut Driver) -> Option<Result<(), Stop>> {
        let is_started = !world.instances.is_empty();
        Some(match action {
            Action::Settings(values) => world.save_settings(values),
            Action::Start(data) if !is_started => unless_refused(world.start("test", data.clone(), driver))?,
            Action::Emit { channel, by, payload } => {
                let channel = &self.channels[*channel];
                let reached =
                    world.emit(&channel.signal, channel.source.clone(), by.clone(), (**payload).clone(), driver);
                let roots = world.instances.iter().filter(|instance| instance.parent.is_none()).count();
                unless_refused(reached.map(|reached| (!reached || roots != 1).then_some(())))?
            }
            Action::Complete { step, by, output } => {
                let task = world.task_for(step, Among::All, by.as_deref()).ok()?;
                world.complete_task(task, output, by.clone(), driver)
            }
            Action::CancelTask { step } => world.cancel_task(world.task_for(step, Among::All, None).ok()?, driver),
            Action::Vote { step, by, approves } => {
                let outcome = if *approves { VoteOutcome::Approved } else { VoteOutcome::Rejected };
                unless_refused(world.vote(step, Among::All, by, outcome, driver))?
            }
            Action::Advance(how_far) if is_started => world.advance_to(world.moment(how_far).ok()?, driver),
            Action::Extended(extended) if is_started => {
                let command = match extended {
                    Extended::Cancel => Command::Cancel { reason: Name::default(), compensate: None },
                    Extended::Resume => Command::Resume { reason: Name::default() },
                    Extended::Discretionary(step) => world.discretionary(0, step)?,
                    Extended::Answer(Answered { step, answer, .. }) => {
                        let request =
                            world.unanswered(Among::All).rfind(|&index| world.requests[index].step == *step)?;
                        return Some(world.answer(request, answer.clone().into(), driver));
                    }
                };
                unless_refused(world.command(0, command, None, driver))?
            }
            Action::Start(_) | Action::Advance(_) | Action::Extended(_) => return None,
        })
    }
}

fn unless_refused<T>(result: Result<Option<T>, Stop>) -> Option<Result<(), Stop>> {
    result.map(|refusal| refusal.is_none().then_some(())).transpose()
}
