//! The search of one process: a sweep that can prove it has seen everything, and random walks led by coverage.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::dice::{Dice, Loaded, Odometer};
use super::fingerprint::hash_of;
use super::moves::{Action, Here, Position};
use super::offers::Offer;
use super::subject::Subject;
use super::symptom::{Judge, Symptom};
use crate::engine::Decided;
use crate::scenario::coverage::note;
use crate::scenario::world::Recipient;

/// The inputs of one turn. The walks get three turns for each of the sweep's.
const TURN: usize = 250;
const WALKS_TO_A_SWEEP: usize = 3;
/// Far below the 500 steps of a scenario, of which every second one is an `expect`.
const LONGEST_PATH: usize = 160;
/// How many moves a walk goes on for after the last one that showed something new.
const PERSISTENCE: usize = 8;
const MOST_BYWAYS: usize = 1000;
const DARINGS: [f32; 4] = [0.05, 0.2, 0.5, 0.9];

pub struct Search<'s, 'a> {
    subject: &'s Subject<'a>,
    pub judge: Judge<'s, 'a>,
    random: fastrand::Rng,
    pub origin: Here<'a>,
    /// The fingerprints of all states seen.
    pub states: HashSet<u64>,
    features: HashSet<u64>,
    /// The positions that first covered something, and the ends of the walks through them.
    pub corpus: Vec<Here<'a>>,
    /// The positions that covered nothing new, but in which the instances stood as never before.
    byways: Vec<Here<'a>>,
    /// The best path to each symptom.
    pub witnesses: BTreeMap<Symptom, Here<'a>>,
    sweep: Sweep<'a>,
}

/// A depth-first walk through every state, which keeps only the path that it is on.
#[derive(Default)]
struct Sweep<'a> {
    stack: Vec<(Here<'a>, Vec<Offer>, Odometer)>,
    /// Whether each state was reached by a plain path.
    seen: HashMap<u64, bool>,
    /// Whether it has had to leave something out.
    has_gaps: bool,
}

impl<'s, 'a> Search<'s, 'a> {
    pub fn new(subject: &'s Subject<'a>, seed: u64) -> Self {
        let origin = subject.origin("explore");
        let sweep =
            Sweep { stack: vec![(origin.clone(), subject.offers(&origin), Odometer::default())], ..Sweep::default() };
        let (states, features, corpus, byways, witnesses) = Default::default();
        let (judge, random) = (Judge::new(subject), fastrand::Rng::with_seed(seed));
        Self { subject, judge, random, origin, states, features, corpus, byways, witnesses, sweep }
    }

    pub fn sow(&mut self, trail: &[Here<'a>]) {
        trail.iter().for_each(|position| _ = self.visit(position));
        self.corpus.extend(trail.last().cloned());
    }

    /// Says whether every state was seen. `progress` is told how many inputs have been spent.
    pub fn run(&mut self, budget: usize, progress: &dyn Fn(usize)) -> bool {
        let spent = &self.subject.spent;
        for turn in 0.. {
            let (start, end) = (spent.get(), (spent.get() + TURN).min(budget));
            if start >= budget || self.is_exhausted() {
                break;
            }
            while spent.get() < end && !self.is_exhausted() {
                if turn % (WALKS_TO_A_SWEEP + 1) == 0 && !self.sweep.stack.is_empty() {
                    self.sweep_on()
                } else {
                    self.walk(budget)
                }
            }
            progress(spent.get());
        }
        self.is_exhausted()
    }

    fn is_exhausted(&self) -> bool {
        self.sweep.stack.is_empty() && !self.sweep.has_gaps
    }

    fn sweep_on(&mut self) {
        let Some((from, offers, dice)) = self.sweep.stack.last_mut() else { return };
        let next =
            (!offers.is_empty()).then(|| self.subject.take(from, &offers[dice.roll(offers.len())], dice)).flatten();
        if !dice.turn() {
            self.sweep.stack.pop();
        }
        let Some(next) = next else { return };
        self.visit(&next);
        let fingerprint = self.subject.sight.fingerprint(&next.world);
        if next.is_over() || self.sweep.seen.get(&fingerprint).is_some_and(|&was_plain| was_plain || !next.is_plain) {
            return;
        }
        self.sweep.seen.insert(fingerprint, next.is_plain);
        self.sweep.has_gaps |= recalls_again(&next);
        if next.depth < LONGEST_PATH {
            self.sweep.stack.push((next.clone(), self.subject.offers(&next), Odometer::default()));
        } else {
            // The states have no end, so the rest of the budget is better spent on walks.
            self.sweep = Sweep { has_gaps: true, ..Sweep::default() };
        }
    }

    fn below(&mut self, bound: usize) -> usize {
        Loaded { random: &mut self.random, daring: 1.0 }.roll_evenly(bound)
    }

    /// Goes on from a known path, or changes one of its moves and plays the rest again.
    fn walk(&mut self, budget: usize) {
        let is_byway = !self.byways.is_empty() && self.below(4) == 0;
        let known = if is_byway { self.byways.len() } else { self.corpus.len() };
        // The later of two, because the later ones were harder to find.
        let index = self.below(known.max(1)).max(self.below(known.max(1)));
        let path = if is_byway { &self.byways } else { &self.corpus }.get(index).unwrap_or(&self.origin).clone();
        let (daring, manner) = (DARINGS[self.below(DARINGS.len())], self.below(8));
        let (mut here, mut is_new) = (path.clone(), false);
        if path.depth > 0 && (manner > 1 || path.is_over()) {
            let (cut, mut moves) = (self.below(path.depth), path.moves());
            here = path.lineage().nth(path.depth - cut).unwrap_or(&path).clone();
            let mut later = moves.split_off(cut);
            if manner > 3 {
                for _ in 0..[1, 1, 2, 3][self.below(4)] {
                    let mut variants = self.subject.variants(&here.world, &later[0], false);
                    if !variants.is_empty() {
                        later[0] = variants.swap_remove(self.below(variants.len()));
                    }
                }
            } else if let Some(next) = self.step(&here, daring, true) {
                is_new |= self.visit(&next);
                here = next;
            }
            for next in self.subject.replay(&here.clone(), &later).take(LONGEST_PATH.saturating_sub(here.depth)) {
                is_new |= self.visit(&next);
                here = next;
            }
        }
        self.subject.spend(1);
        let mut patience = PERSISTENCE;
        while patience > 0 && !here.is_over() && here.depth < LONGEST_PATH && self.subject.spent.get() < budget {
            patience -= 1;
            let Some(next) = self.step(&here, daring, false) else { continue };
            if self.visit(&next) {
                (is_new, patience) = (true, 2 * PERSISTENCE);
            }
            here = next;
        }
        self.corpus.extend(is_new.then_some(here));
    }

    fn step(&mut self, from: &Here<'a>, daring: f32, is_even: bool) -> Option<Here<'a>> {
        let offers = self.subject.offers(from);
        let weight = |offer: &Offer| if is_even { 1 } else { offer.weight as usize };
        let mut left = self.below(offers.iter().map(weight).sum::<usize>().max(1));
        let offer = offers.iter().find(|offer| left.checked_sub(weight(offer)).map(|rest| left = rest).is_none())?;
        self.subject.take(from, offer, &mut Loaded { random: &mut self.random, daring })
    }

    /// Notes all that a position shows, and says whether it covers something new.
    fn visit(&mut self, position: &Here<'a>) -> bool {
        self.states.insert(self.subject.sight.fingerprint(&position.world));
        let rank = |position: &Position| (!position.is_plain, position.depth);
        let is_better =
            |symptom: &Symptom| self.witnesses.get(symptom).is_none_or(|known| rank(position) < rank(known));
        let symptoms = self.judge.examine(position, &is_better);
        let is_faulty = symptoms.iter().any(|(symptom, _)| symptom.kind.is_fault());
        let better: Vec<_> = symptoms.into_iter().map(|(symptom, _)| symptom).filter(is_better).collect();
        self.witnesses.extend(better.into_iter().map(|symptom| (symptom, position.clone())));
        let (mut is_new, mut marks) = (false, Vec::new());
        for (instance, record) in position.news() {
            record.decisions.iter().for_each(|decision| note(decision, &mut marks));
            // What only an extended or a faulty path covers is still to be found for a scenario that can be written.
            let circumstances = (&position.world.instances[instance].program.key, position.is_plain, is_faulty);
            marks.drain(..).for_each(|mark| is_new |= self.features.insert(hash_of((circumstances, mark))));
        }
        is_new |= self
            .subject
            .near_misses(position)
            .into_iter()
            .fold(false, |is_new, miss| self.features.insert(miss) | is_new);
        let is_byway = self.features.insert(self.subject.sight.outline(&position.world)) && !position.is_over();
        if is_new {
            self.corpus.push(position.clone());
            self.send_early(position);
        } else if is_byway && self.byways.len() < MOST_BYWAYS {
            self.byways.push(position.clone());
        }
        is_new
    }

    /// If a `listen` has just taken an event, tries that event before the move that opened the `listen`. The sweep
    /// never would, since an event that is lost changes no state.
    fn send_early(&mut self, position: &Here<'a>) -> Option<()> {
        let (before, emit) = position.past.as_ref().filter(|(_, made)| matches!(made.action, Action::Emit { .. }))?;
        let mut decisions = position.news().flat_map(|(_, record)| &record.decisions);
        let listen = decisions.find(|decision| matches!(decision.kind, Decided::ListenMatched { .. }))?.element();
        let opens =
            |then: &&Here| then.news().flat_map(|(_, record)| &record.decisions).any(|it| it.element() == listen);
        let (from, opening) = before.lineage().filter(opens).last()?.past.as_ref()?;
        for next in self.subject.replay(from, &[emit.clone(), opening.clone()]) {
            self.visit(&next);
        }
        Some(())
    }
}

/// Whether a `recall` step has run again, and so was given its first answer and no other.
fn recalls_again(position: &Position) -> bool {
    let recalls: Vec<_> = position.world.requests.iter().filter(|it| it.recipient == Recipient::Memory).collect();
    recalls.split_last().is_some_and(|(last, earlier)| earlier.iter().any(|it| it.step == last.step))
}
