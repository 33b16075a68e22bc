//! Principals, their permissions and their roles.

use std::collections::BTreeMap;

use uuid::Uuid;

use super::{Reason, Refusal, id_of};
use crate::model::{Kind, Spec};
use crate::package::Catalog;
use crate::shape::Name;

/// Names a principal by the key of its Agent.
pub const AGENT_PREFIX: &str = "agent:";
/// Names a role by its slug.
pub const ROLE_PREFIX: &str = "role:";

const ADMIN: &str = "admin";
/// What the platform gives each person whom a scenario names.
const OF_A_PERSON: [&str; 10] = [
    "tasks.read",
    "tasks.write",
    "approvals.read",
    "approvals.decide",
    "approvals.manage",
    "skills.invoke",
    "artifacts.read",
    "artifacts.write",
    "observations.write",
    "events.read",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PrincipalId(usize);

#[derive(Clone, Debug)]
pub struct Principal {
    pub id: Uuid,
    /// A person's name, or `agent:<key>`.
    pub name: Name,
    pub roles: Vec<Name>,
    permissions: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct People {
    principals: Vec<Principal>,
    /// The id of each role, by slug.
    roles: BTreeMap<Name, Uuid>,
}

impl Principal {
    pub fn is_person(&self) -> bool {
        !self.name.starts_with(AGENT_PREFIX)
    }
}

impl std::ops::Index<PrincipalId> for People {
    type Output = Principal;

    fn index(&self, id: PrincipalId) -> &Principal {
        &self.principals[id.0]
    }
}

impl Default for People {
    fn default() -> Self {
        let mut people = Self { principals: Vec::new(), roles: BTreeMap::new() };
        people.add("the caller", id_of("caller", ""), vec![ADMIN.into()]);
        people
    }
}

impl People {
    /// Sets a scenario up, and may do anything.
    pub const CALLER: PrincipalId = PrincipalId(0);

    fn add(&mut self, name: &str, id: Uuid, permissions: Vec<Name>) -> PrincipalId {
        self.principals.push(Principal { id, name: name.into(), roles: Vec::new(), permissions });
        PrincipalId(self.principals.len() - 1)
    }

    fn find(&self, fits: impl Fn(&Principal) -> bool) -> Option<PrincipalId> {
        self.principals.iter().position(fits).map(PrincipalId)
    }

    pub(super) fn admit(&mut self, catalog: &Catalog) {
        catalog.all(Kind::Role).for_each(|role| _ = self.role(&role.identity, None));
        for object in catalog.all(Kind::Agent) {
            let Spec::Agent(agent) = &object.spec else { continue };
            let permissions = agent.identity.permissions.iter().map(|permission| permission.value.clone()).collect();
            let added = self.add(&format!("{AGENT_PREFIX}{}", object.key), id_of("agent", &object.key), permissions);
            agent.identity.roles.iter().for_each(|role| self.grant(added, role));
        }
    }

    /// The person of this name, who comes to be on first mention, under `id` if one is given.
    pub fn person(&mut self, name: &str, id: Option<Uuid>) -> PrincipalId {
        self.find(|principal| &*principal.name == name).unwrap_or_else(|| {
            self.add(name, id.unwrap_or_else(|| id_of("person", name)), OF_A_PERSON.map(Name::from).into())
        })
    }

    /// The id of the role with this slug, which likewise comes to be on first mention.
    pub fn role(&mut self, slug: &str, id: Option<Uuid>) -> Uuid {
        *self.roles.entry(slug.into()).or_insert_with(|| id.unwrap_or_else(|| id_of("role", slug)))
    }

    pub fn grant(&mut self, principal: PrincipalId, role: &str) {
        self.role(role, None);
        self.principals[principal.0].roles.push(role.into());
    }

    /// Whom a scenario means by `agent:<key>`, or else by a person's name.
    pub fn named(&mut self, name: &str) -> Result<PrincipalId, Refusal> {
        match name.strip_prefix(AGENT_PREFIX) {
            Some(key) => self.agent(key),
            None => Ok(self.person(name, None)),
        }
    }

    pub(super) fn agent(&self, key: &str) -> Result<PrincipalId, Refusal> {
        self.find(|principal| principal.name.strip_prefix(AGENT_PREFIX) == Some(key))
            .ok_or_else(|| Reason::UnknownAgent.because(format!("there is no agent `{key}`")))
    }

    /// Whom a package means by an id. Any other text is refused as `malformed`.
    pub(super) fn with_id(&self, text: &str, malformed: Reason) -> Result<PrincipalId, Refusal> {
        let id = parse_id(text, malformed)?;
        self.find(|principal| principal.id == id)
            .ok_or_else(|| Reason::NotFound.because(format!("no principal has the id `{id}`")))
    }

    /// The same, where `agent:<key>` is also allowed.
    pub(super) fn executor(&self, text: &str, malformed: Reason) -> Result<PrincipalId, Refusal> {
        text.strip_prefix(AGENT_PREFIX).map_or_else(|| self.with_id(text, malformed), |key| self.agent(key))
    }

    pub fn has_role(&self, slug: &str) -> bool {
        self.roles.contains_key(slug)
    }

    /// The slug of the role that a package means by `role:<slug>` or by an id.
    pub(super) fn role_in(&self, text: &str, malformed: Reason) -> Result<Name, Refusal> {
        let found = match text.strip_prefix(ROLE_PREFIX).filter(|slug| !slug.is_empty()) {
            Some(slug) => self.roles.get_key_value(slug),
            None => parse_id(text, malformed).map(|id| self.roles.iter().find(|(_, known)| **known == id))?,
        };
        found.map(|(slug, _)| slug.clone()).ok_or_else(|| Reason::UnknownRole.because(format!("there is no `{text}`")))
    }

    pub(super) fn require(&self, principal: PrincipalId, permission: &str) -> Result<(), Refusal> {
        let Principal { name, permissions, .. } = &self[principal];
        let holds = permissions.iter().any(|held| [permission, ADMIN].contains(&&**held));
        Reason::Forbidden.when(!holds, || format!("{name} lacks the permission `{permission}`"))
    }
}

pub(super) fn parse_id(text: &str, malformed: Reason) -> Result<Uuid, Refusal> {
    Uuid::try_parse(text).map_err(|_| malformed.because(format!("`{text}` is not an id")))
}
