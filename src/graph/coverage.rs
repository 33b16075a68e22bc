//! The coverage of one object, by the nodes of its file, which is how the parts of a diagram ask for it.

use std::collections::{BTreeSet, HashMap};

use crate::scenario::Covered;
use crate::yaml::NodeId;

#[derive(Default)]
pub struct Coverage(HashMap<NodeId, Tally>);

#[derive(Default)]
pub struct Tally {
    covered: usize,
    /// The names of the items that no scenario reaches.
    pub missing: Vec<String>,
    /// The numbers of the scenarios that reach any.
    pub scenarios: BTreeSet<usize>,
}

impl Coverage {
    pub fn of(all: &Covered) -> Self {
        let mut coverage = Self::default();
        for item in all.items() {
            let tally = coverage.0.entry(item.node).or_default();
            if item.covered { tally.covered += 1 } else { tally.missing.push(item.name.clone()) }
        }
        coverage
    }

    /// Notes what one scenario covers by itself.
    pub fn credit(&mut self, scenario: usize, own: &Covered) {
        for item in own.items().filter(|item| item.covered) {
            self.0.entry(item.node).or_default().scenarios.insert(scenario);
        }
    }

    /// `None` if nothing is counted at these nodes.
    pub fn at(&self, nodes: &[NodeId]) -> Option<Tally> {
        let mut sum = None;
        for tally in nodes.iter().filter_map(|node| self.0.get(node)) {
            let sum: &mut Tally = sum.get_or_insert_default();
            sum.covered += tally.covered;
            sum.missing.extend_from_slice(&tally.missing);
            sum.scenarios.extend(&tally.scenarios);
        }
        sum
    }
}

impl Tally {
    pub fn class(&self) -> &'static str {
        match (self.covered, self.missing.len()) {
            (_, 0) => "covered",
            (0, _) => "missed",
            _ => "partly",
        }
    }
}
