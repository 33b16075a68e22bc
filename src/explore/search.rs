//! The search of one process. Four ways of looking take turns:
//!
//! - the sweep goes through every state, and so can prove that it has seen them all;
//! - wherever the instances stand as never before, each open move is made once, and the last one in other ways;
//! - along the paths that get furthest, each value is changed in turn;
//! - random walks set out from the paths that have covered something.

use std::collections::{BTreeMap, HashSet, VecDeque};

use super::dice::{Dice, Loaded, Usual};
use super::fingerprint::hash_of;
use super::moves::{Action, Here, LONGEST_PATH, Move, Position};
use super::offers::Offer;
use super::subject::Subject;
use super::sweep::Sweep;
use super::symptom::{Judge, Symptom};
use crate::engine::{Decided, StageStatus};
use crate::scenario::coverage::note;

/// The inputs of one turn.
const TURN: usize = 50;
/// How many moves a walk goes on for after the last one that showed something new.
const PERSISTENCE: usize = 4;
/// Of one move at a time. The longer ways of looking try the rest.
const MOST_VARIANTS: usize = 12;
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
    /// The positions whose moves are still to be made once each.
    agenda: VecDeque<Here<'a>>,
    /// The positions whose last move is still to be made with each other value and answer.
    fresh: Vec<Here<'a>>,
    /// The paths whose values are still to be changed, and the changes that are left of the one in hand.
    unvaried: Vec<Here<'a>>,
    trials: Vec<(Here<'a>, Move, Here<'a>)>,
}

impl<'s, 'a> Search<'s, 'a> {
    pub fn new(subject: &'s Subject<'a>, seed: u64) -> Self {
        let (origin, mut sweep) = (subject.origin("explore"), Sweep::default());
        sweep.reach(subject, &origin);
        let (states, features, corpus, byways, witnesses, fresh, unvaried, trials) = Default::default();
        let (judge, random, agenda) = (Judge::new(subject), fastrand::Rng::with_seed(seed), [origin.clone()].into());
        Self {
            subject,
            judge,
            random,
            origin,
            states,
            features,
            corpus,
            byways,
            witnesses,
            sweep,
            agenda,
            fresh,
            unvaried,
            trials,
        }
    }

    pub fn sow(&mut self, trail: &[Here<'a>]) {
        for position in trail {
            self.visit(position);
            self.sweep.reach(self.subject, position);
        }
        self.corpus.extend(trail.last().cloned());
        self.unvaried.extend(trail.last().cloned());
    }

    /// Says whether every state was seen. `progress` is told how many inputs have been spent.
    pub fn run(&mut self, budget: usize, progress: &dyn Fn(usize)) -> bool {
        let spent = &self.subject.spent;
        let ways = [Self::widen, Self::walk, Self::vary, Self::sweep_on, Self::walk];
        for way in ways.into_iter().cycle() {
            let end = (spent.get() + TURN).min(budget);
            while spent.get() < end && !self.sweep.is_complete() && way(self).is_some() {}
            progress(spent.get());
            if spent.get() >= budget || self.sweep.is_complete() {
                break;
            }
        }
        self.sweep.is_complete()
    }

    /// Like the other ways, `None` when it has nothing left to do.
    fn sweep_on(&mut self) -> Option<()> {
        self.sweep.step(self.subject)?.iter().for_each(|next| _ = self.visit(next));
        Some(())
    }

    fn widen(&mut self) -> Option<()> {
        if let Some(position) = self.fresh.pop() {
            let (from, made) = position.past.as_ref()?;
            for variant in self.subject.variants(&from.world, made, false).into_iter().rev().take(MOST_VARIANTS) {
                self.follow(from, &[variant]);
            }
            return Some(());
        }
        let from = self.agenda.pop_front()?;
        for offer in self.subject.offers(&from) {
            let Some(next) = self.subject.take(&from, &offer, &mut Usual) else { continue };
            if self.visit(&next) && next.is_over() {
                self.unvaried.push(next);
            }
        }
        Some(())
    }

    fn vary(&mut self) -> Option<()> {
        let Some((from, variant, path)) = self.trials.pop() else {
            let reach = |path: &Here| {
                let stages = path.world.instances.iter().filter_map(|it| it.state.as_ref()).flat_map(|it| &it.stages);
                let is_sound =
                    path.world.instances.iter().all(|it| it.state.as_ref().is_some_and(|it| it.error.is_none()));
                (stages.filter(|stage| stage.status != StageStatus::Available).count(), is_sound && path.is_over())
            };
            let furthest = (0..self.unvaried.len()).rev().max_by_key(|&index| reach(&self.unvaried[index]))?;
            let path = self.unvaried.remove(furthest);
            for (from, made) in path.lineage().filter_map(|position| position.past.as_ref()) {
                let variants = self.subject.variants(&from.world, made, false).into_iter();
                self.trials.extend(variants.map(|variant| (from.clone(), variant, path.clone())));
            }
            return Some(());
        };
        let mut moves = path.moves().split_off(from.depth);
        moves[0] = variant;
        let (end, is_new) = self.follow(&from, &moves);
        if is_new {
            self.go_on(end, 0.0, true);
        }
        Some(())
    }

    /// Plays those of the moves that are possible, and says whether they covered something new.
    fn follow(&mut self, from: &Here<'a>, moves: &[Move]) -> (Here<'a>, bool) {
        let trail = self.subject.replay(from, moves).take(LONGEST_PATH.saturating_sub(from.depth));
        trail.fold((from.clone(), false), |(_, is_new), next| {
            let is_new = self.visit(&next) || is_new;
            (next, is_new)
        })
    }

    fn below(&mut self, bound: usize) -> usize {
        Loaded { random: &mut self.random, daring: 1.0 }.roll_evenly(bound)
    }

    /// Goes on from a known path, or changes one of its moves and plays the rest again.
    fn walk(&mut self) -> Option<()> {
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
            let (end, has_news) = self.follow(&here, &later);
            (here, is_new) = (end, is_new || has_news);
        }
        self.subject.spend(1);
        self.go_on(here, daring, is_new);
        Some(())
    }

    /// Makes random moves for as long as they show something new, and keeps the path if it has.
    fn go_on(&mut self, mut here: Here<'a>, daring: f32, mut is_new: bool) {
        let mut patience = PERSISTENCE;
        while patience > 0 && !here.is_over() && here.depth < LONGEST_PATH {
            patience -= 1;
            let Some(next) = self.step(&here, daring, false) else { continue };
            if self.visit(&next) {
                (is_new, patience) = (true, 2 * PERSISTENCE);
            }
            here = next;
        }
        if is_new {
            self.corpus.push(here.clone());
            self.unvaried.push(here);
        }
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
            self.agenda.push_front(position.clone());
            self.fresh.push(position.clone());
            self.send_early(position);
        } else if is_byway && self.byways.len() < MOST_BYWAYS {
            self.byways.push(position.clone());
            self.agenda.push_back(position.clone());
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
