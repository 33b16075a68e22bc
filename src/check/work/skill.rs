//! The contract of a skill.

use super::Checker;
use crate::check::guards::{self, LARGE};
use crate::finding::{Code, Safety};
use crate::model::skill::{Contract, Skill};
use crate::shape::*;
use crate::yaml::Node;

const CODE: Code = Code::InvalidSkillContract;
const DRAFT: &str = "https://json-schema.org/draft/2020-12/schema";

const PERMISSIONS: &str = "admin principals.read principals.write tasks.read tasks.write artifacts.read \
    artifacts.write goals.read goals.write rules.read rules.write processes.read processes.write workspaces.read \
    workspaces.manage org.read org.manage approvals.read approvals.manage projects.read projects.manage \
    project_templates.read project_templates.manage operations.read operations.manage task_types.read \
    task_types.manage artifact_types.read artifact_types.manage agents.read agents.manage connections.read \
    connections.manage packages.settings.read packages.settings.manage delegations.manage sessions.open \
    sessions.manage tasks.claim claims.manage events.read events.export approvals.decide observations.write \
    skills.invoke skills.execute agents.status.write agents.secrets.manage processes.operate packages.test \
    packages.plan calendars.write knowledge.packs.manage connections.status.write";

const ADDRESS: Shape = text(1, 2000);
const URL: Shape = pattern!("^https?://", "a URL that starts with `http://` or `https://`");
const FUNCTION: Shape = pattern!(
    r"^[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*:[A-Za-z_][A-Za-z0-9_]*$",
    "a module and a function, such as `billing.skills:charge`"
);
const TOOL: Shape =
    pattern!("^[A-Za-z0-9_][A-Za-z0-9_./-]*$", "the name of a tool, of letters, digits and `_./-`").sized(0, 200);
const SCOPE: Shape = pattern!("^[A-Za-z0-9_.:*/-]+$", "a scope of letters, digits and `_.:*/-`").sized(0, 200);
const SCOPES: Shape = list(&SCOPE, 0, 20);

impl Checker<'_> {
    pub(super) fn skill(&mut self, skill: &Skill) {
        let (spec, schemas) = (self.node(skill.node), [skill.input_schema.node, skill.output_schema.node]);
        let Some(contract) = &skill.contract else {
            schemas.into_iter().for_each(|schema| self.guard(schema, |node| guards::schema(node, LARGE)));
            for (given, needed) in [("sideEffects", "riskLevel"), ("riskLevel", "sideEffects")] {
                if spec.has(given) {
                    self.demand(spec.id, needed, CODE, &format!("which goes with `{given}`"));
                }
            }
            return;
        };
        for schema in schemas {
            self.forbid(schema, CODE, "cannot stand beside a `contract`, which has the schemas");
        }
        self.contract(contract);
        let implemented = self.settled(self.node(contract.implementation).get("protocol").id);
        if let Some((stated, implemented)) =
            skill.protocol.as_ref().zip(implemented).filter(|(a, b)| a.as_str() != b.text())
        {
            self.flag(stated.node, |node| {
                node.finding(
                    CODE,
                    format!("the protocol is `{stated}` here, but `{}` in the contract", implemented.text()),
                )
                .related(implemented.focus(), "the contract's protocol")
            });
        }
        let is_repeatable = contract.idempotency.as_deref().is_some_and(|idempotency| idempotency != "none");
        let attempts = self.node(contract.retry_policy).get("maxAttempts");
        if skill.writes_outside() && !is_repeatable && attempts.as_i64().is_some_and(|attempts| attempts > 1) {
            self.flag(attempts.id, |node| {
                node.finding(CODE, "a second attempt could repeat this skill's write to an outside system")
                    .hint("make one attempt, or declare `idempotency: required` or `natural`")
            });
        }
    }

    fn contract(&mut self, contract: &Contract) {
        let before = self.findings.len();
        for schema in [contract.inputs.node, contract.outputs.node] {
            self.guard(schema, |node| guards::schema(node, LARGE));
            self.flag(self.node(schema).get("$schema").id, |node| {
                (node.text().trim_end_matches('#') != DRAFT).then(|| {
                    let edit = node.replace(0..node.text().len(), DRAFT);
                    node.finding(CODE, "a contract's schemas are of draft 2020-12").fix(
                        Safety::Unsafe,
                        "name that draft",
                        edit,
                    )
                })
            });
        }
        // A schema that is too large has been named already.
        if self.findings.len() == before {
            self.guard(contract.node, |node| guards::size(node, LARGE));
        }
        let known = PERMISSIONS.split(' ');
        for permission in
            contract.required_permissions.iter().filter(|name| known.clone().all(|known| known != name.as_str()))
        {
            let message = format!("the platform has no permission `{permission}`");
            self.flag(permission.node, |node| node.unknown(CODE, message, known.clone()));
        }
        for conditions in [contract.preconditions, contract.postconditions] {
            if self.node(conditions).items().len() > 0 {
                self.forbid(
                    conditions,
                    Code::UnsupportedSkillCondition,
                    "must be empty: the platform cannot check them",
                );
            }
        }
        self.implementation(self.node(contract.implementation));
    }

    fn implementation(&mut self, implementation: Node) {
        let protocol = implementation.get("protocol").text();
        ["endpoint", "entrypoint"].into_iter().for_each(|key| self.shape(implementation.get(key).id, &ADDRESS, CODE));
        let address = match protocol {
            "http" => Some(("endpoint", &URL)),
            "local" => Some(("entrypoint", &FUNCTION)),
            "mcp" => Some(("entrypoint", &TOOL)),
            _ => None,
        };
        if let Some((key, shape)) = address {
            self.demand(implementation.id, key, CODE, &format!("which the protocol `{protocol}` needs"));
            self.shape(implementation.get(key).id, shape, CODE);
        }
        let (auth, scopes) = (implementation.get("auth"), implementation.at("/auth/scopes"));
        self.guard(auth.id, guards::secret_names);
        self.shape(scopes.id, &SCOPES, CODE);
        scopes.items().for_each(|scope| self.guard(scope.id, guards::secret_text));
    }
}
