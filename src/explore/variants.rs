//! The moves that differ from a given one in a single value or answer.

use super::dice::Usual;
use super::moves::{Action, Answer, Answered, Extended, Move};
use super::subject::Subject;
use crate::scenario::world::World;

impl Subject<'_> {
    /// `world` is the one before the move. With `only_plainer`, each variant is a step towards the usual move.
    pub fn variants(&self, world: &World, made: &Move, only_plainer: bool) -> Vec<Move> {
        let mut actions = Vec::new();
        match &made.action {
            Action::Settings(values) => {
                actions.extend(self.sources.settings.neighbours(values, only_plainer).map(Action::Settings))
            }
            Action::Start(data) => actions.extend(self.sources.data.neighbours(data, only_plainer).map(Action::Start)),
            &Action::Emit { channel, ref by, ref payload } => {
                let payloads = self.payloads(channel).neighbours(payload, only_plainer);
                actions.extend(payloads.map(|payload| Action::Emit { channel, by: by.clone(), payload }));
            }
            Action::Complete { step, by, output } => {
                let outputs = self.fields(world, step).into_iter().flat_map(|it| it.neighbours(output, only_plainer));
                actions.extend(outputs.map(|output| Action::Complete { step: step.clone(), by: by.clone(), output }));
            }
            Action::Vote { step, by, approves } if !(only_plainer && *approves) => {
                actions.push(Action::Vote { step: step.clone(), by: by.clone(), approves: !approves });
            }
            Action::Extended(Extended::Answer(late)) => {
                let others = self.other_answers(late, only_plainer).filter(|other| other.answer != Answer::Silence);
                actions.extend(others.map(|other| Action::Extended(Extended::Answer(other))));
            }
            _ => {}
        }
        let mut variants: Vec<_> =
            actions.into_iter().map(|action| Move { action, answers: made.answers.clone() }).collect();
        for (index, answered) in made.answers.iter().enumerate() {
            variants.extend(self.other_answers(answered, only_plainer).map(|other| {
                let mut variant = made.clone();
                variant.answers[index] = other;
                variant
            }));
        }
        variants
    }

    fn other_answers(&self, answered: &Answered, only_plainer: bool) -> impl Iterator<Item = Answered> {
        let Answered { step, recipient, answer } = answered;
        let mut others: Vec<_> = match answer {
            Answer::Output(output) => {
                let outputs =
                    self.outputs(step, recipient).into_iter().flat_map(|it| it.neighbours(output, only_plainer));
                outputs.map(Answer::Output).collect()
            }
            _ => Vec::from_iter(self.answer(step, recipient, &mut Usual)),
        };
        if let Some((program, id)) = self.caller(step, recipient).filter(|_| !only_plainer) {
            others.extend(self.mishaps(program, id, recipient));
        }
        others.into_iter().filter(move |other| other != answer).map(|answer| Answered { answer, ..answered.clone() })
    }
}
