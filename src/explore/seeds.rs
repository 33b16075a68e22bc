//! The package's own scenarios, as paths from which the search sets out.
//!
//! A scenario may send invalid input on purpose, so its values are first brought into their domains.

use super::dice::Usual;
use super::moves::{Action, Answer, Here};
use super::subject::Subject;
use crate::json::{Json, Object};
use crate::model::scenario::{Ballot, EmittedSignal, Mocks, ProcessScenario, Reply, ScenarioStep};
use crate::scenario::Mocked;
use crate::scenario::world::{Answers, World};

impl<'a> Subject<'a> {
    /// The positions that a scenario goes through. It passes over the steps that are no moves of a search.
    pub fn follow(&self, origin: &Here<'a>, scenario: &ProcessScenario, mocks: &Mocks) -> Vec<Here<'a>> {
        let (mut mocks, mut trail) = (Mocked::new(mocks), vec![origin.clone()]);
        let mut play = |action: &dyn Fn(&World) -> Option<Action>| {
            let from = &trail[trail.len() - 1];
            let next = action(&from.world).and_then(|action| {
                self.play(from, &action, &mut |call, recipient| {
                    Some(match mocks.answer(call).ok()? {
                        Some(Reply::Output(output)) => match self.outputs(call.step?, recipient) {
                            Some(source) => Answer::Output(source.adopt(&output)?),
                            None => Answer::Silence,
                        },
                        Some(Reply::Error(error)) => Answer::Error { type_: error.type_, status: error.status },
                        Some(Reply::Timeout(_)) | None => Answer::Silence,
                    })
                })
            });
            trail.extend(next);
        };
        let settings = scenario.given.settings.as_ref().and_then(|values| self.sources.settings.adopt(values));
        play(&|_| settings.clone().or_else(|| self.required_settings()).map(Action::Settings));
        play(&|_| self.opening(scenario.given.data.as_ref()?));
        scenario.steps.iter().for_each(|step| play(&|world| self.action_of(step, world)));
        trail.split_off(1)
    }

    /// Data that is given for a test's convenience may be data that no real start leads to. So where cases begin
    /// with an event, the data only lends its values to that event.
    fn opening(&self, data: &Json) -> Option<Action> {
        if self.starts_with_data {
            return self.sources.data.adopt(data).map(Action::Start);
        }
        let source = self.payloads(0);
        let mut payload = (*source.draw(&mut Usual)?).clone();
        for (pointer, leaf) in source.domain.leaves() {
            if let Some((field, given)) =
                payload.pointer_mut(&pointer).zip(leaf.feeds.as_ref().and_then(|it| data.pointer(it)))
            {
                *field = given.clone();
            }
        }
        Some(Action::Emit { channel: 0, by: self.sender(), payload: source.adopt(&payload)? })
    }

    fn action_of(&self, step: &ScenarioStep, world: &World) -> Option<Action> {
        let nothing = Json::from(Object::new());
        Some(match step {
            ScenarioStep::Emit(emit) => {
                let (EmittedSignal::Observation(name) | EmittedSignal::Event(name)) = &emit.signal;
                let topic = (matches!(emit.signal, EmittedSignal::Observation(_)), name.value.clone());
                let with = |source| self.channels.iter().position(|it| it.topic == topic && it.source == source);
                let channel = with(emit.source.clone()).or_else(|| with(None))?;
                let payload = self.payloads(channel).adopt(emit.payload.as_ref().map_or(&nothing, |it| it))?;
                let by = emit.by.as_ref().map(|by| by.value.clone()).or_else(|| self.sender());
                Some(Action::Emit { channel, by, payload })
                    .filter(|_| !self.starts_with_data || !world.instances.is_empty())?
            }
            ScenarioStep::Complete(complete) if complete.cancel => {
                Action::CancelTask { step: complete.step.value.clone() }
            }
            ScenarioStep::Complete(complete) => {
                let step = complete.step.value.clone();
                let output = self.fields(world, &step)?.adopt(complete.output.as_ref().map_or(&nothing, |it| it))?;
                let task = &world.tasks[world.task_for(&step, crate::scenario::world::Among::All, None).ok()?];
                let people = self.cast.people(&task.assignee);
                let by = people.iter().find(|person| complete.by.as_ref().is_some_and(|by| by.value == **person));
                Action::Complete { step, by: by.or(people.first()).cloned(), output }
            }
            ScenarioStep::Approve(vote) => Action::Vote {
                step: vote.step.value.clone(),
                by: vote.by.value.clone(),
                approves: vote.decision == Ballot::Approve,
            },
            ScenarioStep::Advance(how_far) => Action::Advance(how_far.value.clone()),
            _ => return None,
        })
    }
}
