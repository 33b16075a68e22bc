//! The people who take tasks and cast votes.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::engine::Candidate;
use crate::json::Json;
use crate::model::Kind;
use crate::model::scenario::Given;
use crate::package::Catalog;
use crate::program::Program;
use crate::scenario::world::{Poll, World};
use crate::shape::Name;

/// Enough for a role to cast several votes after some of its holders are excluded.
const INVENTED: usize = 6;

pub struct Cast {
    /// The holders that the package's scenarios name, taken together.
    listed: BTreeMap<Name, Vec<Name>>,
    /// Every role, with its listed holders and then some invented ones.
    pub principals: Arc<BTreeMap<Name, Vec<Name>>>,
}

impl Cast {
    pub fn new<'a>(catalog: &Catalog, programs: &[Arc<Program>], set_ups: impl Iterator<Item = &'a Given>) -> Self {
        let mut listed: BTreeMap<Name, Vec<Name>> = BTreeMap::new();
        for (role, people) in set_ups.flat_map(|given| given.principals.iter()) {
            let holders = listed.entry(role.value.clone()).or_default();
            people.iter().for_each(|person| holders.extend((!holders.contains(person)).then(|| person.clone())));
        }
        let mut roles: Vec<Name> = catalog.all(Kind::Role).map(|role| role.identity.clone()).collect();
        // A package that declares no role at all counts on those of the organisation.
        if roles.is_empty() {
            let nodes = programs.iter().flat_map(|program| program.document.root().descendants());
            roles.extend(
                nodes.filter(|node| node.key().text() == "role").filter_map(|node| Some(node.as_str()?.into())),
            );
        }
        let holders = |role: &Name| {
            let invented = (1..=INVENTED).map(|number| format!("{role}-{number}").into());
            (role.clone(), listed.get(role).into_iter().flatten().cloned().chain(invented).collect())
        };
        Self { principals: Arc::new(roles.iter().chain(listed.keys()).map(holders).collect()), listed }
    }

    /// Who may act for a candidate, the likeliest first.
    pub fn people(&self, candidate: &Candidate) -> Vec<Name> {
        match candidate {
            Candidate::Role(role) => self.principals.get(role).cloned().unwrap_or_default(),
            other => vec![other.to_string().into()],
        }
    }

    pub fn listed(&self, candidate: &Candidate) -> &[Name] {
        match candidate {
            Candidate::Role(role) => self.listed.get(role).map_or(&[], Vec::as_slice),
            _ => &[],
        }
    }

    /// The approvers of a vote whose known holders are all excluded from it.
    pub fn silenced<'a>(&'a self, poll: &'a Poll) -> impl Iterator<Item = &'a Candidate> {
        poll.approvers.iter().filter(|approver| {
            let holders = self.listed(approver);
            !holders.is_empty() && holders.iter().all(|holder| poll.excluded.iter().any(|it| **it == **holder))
        })
    }

    /// The `given.principals` that a scenario needs to get to this world.
    pub fn needed(&self, world: &World, actors: &[&Name]) -> Json {
        let approvers = world.polls.iter().flat_map(|poll| poll.approvers.iter());
        let asked: Vec<_> = world.tasks.iter().map(|task| &task.assignee).chain(approvers).collect();
        let is_excluded =
            |person: &Name| world.polls.iter().any(|poll| poll.excluded.iter().any(|it| **it == **person));
        let entries = self.principals.iter().filter_map(|(role, holders)| {
            let is_asked = asked.contains(&&Candidate::Role(role.clone()));
            let seen = holders.iter().filter(|holder| is_asked && (actors.contains(holder) || is_excluded(holder)));
            let seen: Vec<_> = seen.map(|holder| &**holder).collect();
            let is_declared = world.deployment.checked.catalog.get(Kind::Role, role).is_some();
            (!seen.is_empty() || !is_declared).then_some((&**role, seen))
        });
        entries.collect()
    }
}
