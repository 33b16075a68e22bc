//! A depth-first walk through every state, which holds only the path that it is on.

use std::collections::HashMap;

use super::dice::{Dice, Odometer};
use super::moves::{Here, LONGEST_PATH, Position};
use super::offers::Offer;
use super::subject::Subject;
use crate::scenario::world::Recipient;

/// All the moves of one position, with all their values and answers, one after another.
pub struct Fan<'a> {
    from: Here<'a>,
    offers: Vec<Offer>,
    dice: Odometer,
}

impl<'a> Fan<'a> {
    pub fn new(subject: &Subject, from: Here<'a>) -> Self {
        Self { offers: subject.offers(&from), from, dice: Odometer::default() }
    }

    /// `None` at the end, and `Some(None)` for a move that turns out to be impossible.
    pub fn next(&mut self, subject: &Subject<'a>) -> Option<Option<Here<'a>>> {
        let offer = self.offers.get(self.dice.roll(self.offers.len()))?;
        let next = subject.take(&self.from, offer, &mut self.dice);
        if !self.dice.turn() {
            self.offers.clear();
        }
        Some(next)
    }
}

#[derive(Default)]
pub struct Sweep<'a> {
    stack: Vec<Fan<'a>>,
    /// Whether each state was reached by a plain path.
    seen: HashMap<u64, bool>,
    /// Whether it has had to leave something out.
    has_gaps: bool,
}

impl<'a> Sweep<'a> {
    pub fn is_complete(&self) -> bool {
        self.stack.is_empty() && !self.has_gaps
    }

    /// Goes on from this position next, unless it has been there.
    pub fn reach(&mut self, subject: &Subject, position: &Here<'a>) {
        let fingerprint = subject.sight.fingerprint(&position.world);
        if position.is_over() || self.seen.get(&fingerprint).is_some_and(|&was_plain| was_plain || !position.is_plain) {
            return;
        }
        self.seen.insert(fingerprint, position.is_plain);
        self.has_gaps |= recalls_again(position);
        if position.depth < LONGEST_PATH {
            self.stack.push(Fan::new(subject, position.clone()));
        } else {
            // The states have no end, so the rest of the budget is better spent otherwise.
            *self = Self { has_gaps: true, ..Self::default() };
        }
    }

    /// Tries one more move. `None` once there is none.
    pub fn step(&mut self, subject: &Subject<'a>) -> Option<Option<Here<'a>>> {
        let next = self.stack.last_mut()?.next(subject);
        match &next {
            Some(next) => next.iter().for_each(|next| self.reach(subject, next)),
            None => _ = self.stack.pop(),
        }
        Some(next.flatten())
    }
}

/// Whether a `recall` step has run again, and so was given its first answer and no other.
fn recalls_again(position: &Position) -> bool {
    let recalls: Vec<_> = position.world.requests.iter().filter(|it| it.recipient == Recipient::Memory).collect();
    recalls.split_last().is_some_and(|(last, earlier)| earlier.iter().any(|it| it.step == last.step))
}
