//! The canned answers of a scenario.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use super::Stop;
use super::world::{Answers, Call, Callee};
use crate::calendar::Calendars;
use crate::expr::{self, Expr};
use crate::json::Json;
use crate::model::scenario::{MockAnswer, Mocks, Reply};
use crate::yaml::NodeId;

pub struct Mocked<'a> {
    mocks: &'a Mocks,
    /// How many answers each skill or agent has given, by the node of its first answer.
    picks: HashMap<NodeId, usize>,
    conditions: HashMap<NodeId, Expr>,
    /// The answers that some call took.
    pub(super) taken: HashSet<NodeId>,
    /// The steps whose latest call got no answer.
    pub(super) silences: HashMap<String, Silence>,
}

pub(super) enum Silence {
    Timeout,
    /// With the input of the call.
    NothingFits(Json),
}

impl<'a> Mocked<'a> {
    pub fn new(mocks: &'a Mocks) -> Self {
        let (picks, conditions, taken, silences) = Default::default();
        Self { mocks, picks, conditions, taken, silences }
    }

    fn fits(&mut self, answer: &MockAnswer, call: &Call) -> Result<bool, Stop> {
        if answer.step.as_ref().zip(call.step).is_some_and(|(wanted, step)| wanted.as_str() != step) {
            return Ok(false);
        }
        let Some(when) = &answer.when else { return Ok(true) };
        let broken = |why: &dyn std::fmt::Display| Stop::new(format!("the mock's `when` fails: {why}")).at(when.node);
        let condition = match self.conditions.entry(when.node) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(expr::compile(&when.text, &expr::variables::of_mock()).map_err(|fault| broken(&fault))?)
            }
        };
        let variables: Vec<_> = condition
            .env()
            .variables()
            .map(|(name, _)| if name == "input" { call.input } else { &Json::Null })
            .collect();
        let value = condition
            .eval(&variables, &Calendars::new())
            .map_err(|error| Stop { actual: call.input.clone(), ..broken(&error) })?;
        Ok(value.is_true())
    }

    /// Calls take the fitting answers in turn. The turn is counted per skill or agent, not per filter.
    fn next_of(&mut self, answers: &'a [MockAnswer], call: &Call) -> Result<Option<&'a MockAnswer>, Stop> {
        let mut fitting = Vec::new();
        for answer in answers {
            fitting.extend(self.fits(answer, call)?.then_some(answer));
        }
        let Some(last) = fitting.last() else { return Ok(None) };
        let turn = self.picks.entry(answers[0].node).or_default();
        *turn += 1;
        Ok(Some(fitting.get(*turn - 1).unwrap_or(last)))
    }

    fn first_of(&mut self, answers: &'a [MockAnswer], call: &Call) -> Result<Option<&'a MockAnswer>, Stop> {
        for answer in answers {
            if self.fits(answer, call)? {
                return Ok(Some(answer));
            }
        }
        Ok(None)
    }
}

impl Answers for Mocked<'_> {
    fn answer(&mut self, call: &Call) -> Result<Option<Reply>, Stop> {
        let mocks = self.mocks;
        let answer = match call.callee {
            Callee::Skill(name) => self.next_of(mocks.skills.get(name).map_or(&[], Vec::as_slice), call),
            Callee::Agent(key) => self.next_of(mocks.agents.get(key).map_or(&[], Vec::as_slice), call),
            Callee::Memory => self.first_of(&mocks.recall, call),
        }?;
        self.taken.extend(answer.map(|answer| answer.node));
        let step = call.step.unwrap_or_default();
        match answer.map(|answer| &answer.reply) {
            None => self.silences.insert(step.to_owned(), Silence::NothingFits(call.input.clone())),
            Some(Reply::Timeout(_)) => self.silences.insert(step.to_owned(), Silence::Timeout),
            Some(_) => self.silences.remove(step),
        };
        Ok(answer.map(|answer| answer.reply.clone()))
    }
}
