//! A task type as a whole, and its small sections.

use super::Checker;
use super::acceptance::Owner;
use crate::check::guards::{self, LARGE};
use crate::finding::Code;
use crate::model::Kind;
use crate::model::task_type::TaskType;
use crate::shape::{Shape, map, pattern};
use crate::suggest::listing;
use crate::yaml::{Node, NodeId};

const MAX_INSTRUCTIONS: usize = 16_384;

/// These paths walk the task as the API shows it, and are not the `$.task` expressions of gates.
const INPUT_PATH: Shape = pattern!(
    r"^\$(\.[A-Za-z_][A-Za-z0-9_-]*|\[[0-9]{1,6}\])*$",
    "a path in the task, such as `$.customFields.items[0]`"
)
.sized(0, 500);
const INPUT_NAME: Shape = pattern!("^[A-Za-z_][A-Za-z0-9_-]*$", "a name of letters, digits, `_` and `-`").sized(0, 100);
const INPUTS: Shape = Shape::Either(&[INPUT_PATH, map(&INPUT_NAME, &INPUT_PATH).sized(0, 100)]);

impl<'a> Checker<'a> {
    pub(super) fn task_type(&mut self, spec: &'a TaskType) {
        self.task_type = Some(spec);
        self.execution(self.node(spec.execution));
        spec.instructions.iter().for_each(|instructions| self.instructions(instructions.node));
        self.acceptance(&spec.acceptance, Owner::Type);
        spec.executor_roles.iter().for_each(|role| self.role("", role.node));
        self.guard(spec.field_schema.node, |node| guards::schema(node, LARGE));
        self.guard(spec.field_schema.node, guards::secret_names);
        self.lifecycle(&spec.lifecycle_schema);
        self.gates(spec);
        self.context_schema(self.node(spec.context_schema));
        self.completion(&spec.completion_schema);
        self.artifact_schema(&spec.artifact_schema);
    }

    fn instructions(&mut self, id: NodeId) {
        let size = self.node(id).text().len();
        self.guard(id, |node| {
            let message = format!("the instructions take {size} bytes of UTF-8, and may take {MAX_INSTRUCTIONS}");
            (size > MAX_INSTRUCTIONS).then(|| node.finding_at(node.key().focus(), Code::InstructionsTooLarge, message))
        });
        self.guard(id, guards::secret_text);
    }

    fn execution(&mut self, execution: Node) {
        const CODE: Code = Code::InvalidTaskExecution;
        self.shape(execution.get("inputs").id, &INPUTS, CODE);
        let (Some(name), Some(version)) =
            (self.settled(execution.get("skill").id), self.settled(execution.get("version").id))
        else {
            return;
        };
        let (identity, catalog) = (format!("{}@{}", name.text(), version.text()), self.catalog);
        if catalog.lacks(Kind::Skill, &identity) {
            let message = format!("no Skill `{identity}` is declared in this package or in those it requires");
            let versions: Vec<_> = catalog.versions_of(name.text()).collect();
            let finding = name.finding(CODE, message);
            self.findings.push(match versions[..] {
                [] => finding.suggest(name.text(), catalog.all(Kind::Skill).map(|skill| skill.key.as_str()), |meant| {
                    name.replace(0..name.text().len(), meant)
                }),
                _ => finding.hint(format!("its versions are {}", listing(versions))),
            });
        } else if catalog.skill(&identity).is_some_and(|skill| skill.contract.is_none()) {
            let message = format!("`{identity}` has no `contract`, so the platform cannot call it");
            self.findings.extend(self.declared(
                name.finding(CODE, message),
                Kind::Skill,
                &identity,
                "",
                "declared here",
            ));
        }
    }
}
