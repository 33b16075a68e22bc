//! Chooses a few paths that together cover what the package's scenarios miss, and names them.

use std::collections::BTreeSet;

use super::dice::Usual;
use super::moves::Here;
use super::script::{Script, stem};
use super::subject::Subject;
use super::symptom::Judge;
use crate::engine::Status;
use crate::scenario::ProcessCoverage;
use crate::scenario::world::Instance;

/// How many usual moves may be added to bring a case to its end.
const FINISHING_MOVES: usize = 60;

/// Something to cover: the index of its process in the subject, of its counter, and in that counter.
type Goal = (usize, usize, usize);

/// The order in which the counters of a process say most about a scenario: handlers, rows, transitions, elements.
const TELLING: [usize; 4] = [3, 2, 1, 0];

pub struct Suite<'j, 's, 'a> {
    judge: &'j mut Judge<'s, 'a>,
    subject: &'s Subject<'a>,
    /// What the package's own scenarios cover.
    known: BTreeSet<Goal>,
}

impl<'j, 's, 'a> Suite<'j, 's, 'a> {
    pub fn new(judge: &'j mut Judge<'s, 'a>, tested: &[Instance]) -> Self {
        let mut suite = Self { subject: judge.subject, judge, known: BTreeSet::new() };
        suite.known = suite.goals(tested);
        suite
    }

    /// `claim` turns a file name without its suffix into a path that is free.
    pub fn write(mut self, corpus: &[Here<'a>], claim: &mut dyn FnMut(&str) -> String) -> Vec<(Script, Vec<Instance>)> {
        let paths = self.choose(corpus);
        let mut scripts = Vec::new();
        for (index, (path, goals)) in paths.iter().enumerate() {
            let own = only_of(&paths, index);
            let (title, process) = (self.title(path, &own), &self.subject.program().key);
            let file = claim(&stem(&format!("{process} {}", title.0)));
            let written = self
                .subject
                .script(path, &file, &title.1, &mut |end| self.goals(&end.world.instances).is_superset(goals));
            scripts.extend(written.map(|(script, end)| (script, end.world.instances.clone())));
        }
        scripts
    }

    /// What the instances cover of the package's own processes, and its scenarios do not.
    fn goals(&self, instances: &[Instance]) -> BTreeSet<Goal> {
        let own = &self.subject.deployment.checked.programs;
        let mut goals = BTreeSet::new();
        for (process, program) in self.subject.programs.iter().enumerate().filter(|(_, it)| own.contains_key(&it.key)) {
            for (counter, (_, items)) in
                ProcessCoverage::of(program, instances.iter()).covered().counters.iter().enumerate()
            {
                goals.extend(
                    items
                        .0
                        .iter()
                        .enumerate()
                        .filter(|(_, item)| item.covered)
                        .map(|(item, _)| (process, counter, item)),
                );
            }
        }
        &goals - &self.known
    }

    /// A scenario must not pass off a fault as what is expected.
    fn is_sound(&mut self, path: &Here<'a>) -> bool {
        let mut faults = path
            .lineage()
            .flat_map(|then| self.judge.examine(then, &|it| it.kind.is_fault() && then.depth == path.depth));
        path.is_plain && !faults.any(|(symptom, _)| symptom.kind.is_fault())
    }

    /// Greedily: the path that adds most, then the one that adds most to that.
    fn choose(&mut self, corpus: &[Here<'a>]) -> Vec<(Here<'a>, BTreeSet<Goal>)> {
        let mut candidates: Vec<_> =
            corpus.iter().filter(|it| it.is_plain).map(|it| (it, self.goals(&it.world.instances))).collect();
        let (mut chosen, mut covered) = (Vec::new(), BTreeSet::new());
        loop {
            candidates.iter_mut().for_each(|(_, goals)| *goals = &*goals - &covered);
            candidates.retain(|(_, goals)| !goals.is_empty());
            let merit = |index: &usize| (candidates[*index].1.len(), std::cmp::Reverse(candidates[*index].0.depth));
            let Some(best) = (0..candidates.len()).max_by_key(merit) else { break };
            let (path, gain) = candidates.swap_remove(best);
            if self.is_sound(path) {
                let path = self.polish(path, &gain);
                let goals = self.goals(&path.world.instances);
                covered.extend(&goals);
                chosen.push((path, goals));
            }
        }
        for index in (0..chosen.len()).rev() {
            if only_of(&chosen, index).is_empty() {
                chosen.remove(index);
            }
        }
        chosen
    }

    /// The plainest path with this gain, played on to the end of the case.
    fn polish(&mut self, path: &Here<'a>, gain: &BTreeSet<Goal>) -> Here<'a> {
        let subject = self.subject;
        let short =
            subject.shrink(path, &mut |end| self.goals(&end.world.instances).is_superset(gain) && self.is_sound(end));
        let usual = |from: &Here<'a>| {
            subject.offers(from).iter().filter(|it| it.is_usual()).find_map(|it| subject.take(from, it, &mut Usual))
        };
        let end = std::iter::successors(Some(short.clone()), usual).take(FINISHING_MOVES).find(|end| end.is_over());
        end.filter(|end| self.is_sound(end)).unwrap_or(short)
    }

    /// The words for the file, and the name: how the case ends, and what no other of the scenarios shows.
    fn title(&self, path: &Here, own: &BTreeSet<Goal>) -> (String, String) {
        let state = path.world.instances.first().and_then(|main| main.state.as_ref());
        let (word, ending) = match state.map(|state| (state.status, &state.outcome, &state.error)) {
            Some((_, Some(outcome), _)) if &**outcome == "completed" => (String::new(), "Runs to its end".to_owned()),
            Some((_, Some(outcome), _)) => (outcome.to_string(), format!("Ends as {outcome}")),
            Some((_, _, Some(failure))) => ("fails".to_owned(), format!("Fails with {}", failure.error.type_)),
            Some((Status::Suspended, ..)) => ("suspended".to_owned(), "Is suspended".to_owned()),
            _ => ("open".to_owned(), "Stays open".to_owned()),
        };
        let mut own: Vec<_> = own.iter().collect();
        // Of two levels of escalation, the later one says more.
        own.reverse();
        own.sort_by_key(|(_, counter, _)| TELLING.iter().position(|it| it == counter));
        let mut phrases: Vec<String> = Vec::new();
        for phrase in own.into_iter().filter_map(|&goal| self.phrase(goal)) {
            let is_said = phrases.iter().any(|said| said.split(' ').next() == phrase.split(' ').next());
            let room = if phrase.ends_with(" runs") { 1 } else { 2 };
            phrases.extend((!is_said && phrases.len() < room).then_some(phrase));
        }
        match phrases.first() {
            Some(first) => (format!("{word} {first}"), format!("{ending} after {}", phrases.join(" and "))),
            None => (word, ending),
        }
    }

    /// `None` for what the ending says already.
    fn phrase(&self, (process, counter, item): Goal) -> Option<String> {
        let program = &self.subject.programs[process];
        let coverage = ProcessCoverage::of(program, [].iter());
        let (noun, items) = coverage.covered().counters[counter];
        let (name, node) = (&items.0[item].name, program.document.node(items.0[item].node));
        let (id, way) = name.split_once([':', '/']).unwrap_or((name, ""));
        let (way, number) = way.split_once('/').unwrap_or((way, way));
        let number = number.parse::<usize>().map_or(0, |index| index + 1);
        let heard = node
            .get("on")
            .entries()
            .find(|(key, _)| ["observation", "event"].contains(&key.text()))
            .map(|(_, it)| it.text());
        let step = program.outline.step_named(id).map(|step| &program.outline[step].step.kind);
        Some(match way {
            _ if matches!(step, Some(crate::model::process::StepKind::Complete(_))) => return None,
            _ if let Some(event) = heard => format!("{event} arrives"),
            _ if noun == "decisionRows" => format!("{id} takes row {number}"),
            "skip" => format!("{id} is skipped"),
            "approved" | "rejected" | "answered" => format!("{id} is {way}"),
            "timeout" | "onTimeout" => format!("{id} times out"),
            "onDue" => format!("{id} is decided by its deadline"),
            "catch" => format!("{id} catches {}", node.get("errors").get("type").as_str().unwrap_or("an error")),
            "retry" => format!("{id} retries"),
            "onCompensate" => format!("{id} is undone"),
            "escalations" => format!("{id} escalates to level {number}"),
            "entry" => format!("{id} opens"),
            "exit" => format!("{id} closes"),
            _ => match program.outline.element(id)?.kind {
                crate::program::ElementKind::Timer(_) => format!("{id} fires"),
                crate::program::ElementKind::Milestone { .. } => format!("{id} is reached"),
                _ => format!("{id} runs"),
            },
        })
    }
}

/// The goals that one of the paths has and no other.
fn only_of(paths: &[(Here, BTreeSet<Goal>)], index: usize) -> BTreeSet<Goal> {
    let others = paths.iter().enumerate().filter(|(other, _)| *other != index);
    others.fold(paths[index].1.clone(), |own, (_, (_, goals))| &own - goals)
}
