//! The names by which a stored state and a migration know the parts of a process, whatever their place in the file.

use super::{BlockId, Element, ElementKind, Outline, Owner, Part, Program};
use crate::model::common::Cel;
use crate::model::process::{Step, StepKind};
use crate::shape::{At, Name};
use crate::yaml::{Node, NodeId};

impl Outline {
    /// What an element must still be after a migration: for a step its kind, such as `human`.
    pub fn kind_of(&self, element: &Element) -> &'static str {
        if let ElementKind::Step(step) = element.kind { self[step].step.kind.key() } else { element.kind.noun() }
    }

    /// Such as "stage" or "human step".
    pub fn describe(&self, element: &Element) -> String {
        let suffix = if matches!(element.kind, ElementKind::Step(_)) { " step" } else { "" };
        format!("{}{suffix}", self.kind_of(element))
    }
}

impl Program {
    /// The mapping that declares an element.
    pub fn node_of(&self, element: &Element) -> Node<'_> {
        self.document.node(element.id.node).parent()
    }

    /// The innermost element that a node is part of.
    pub fn element_around(&self, node: NodeId) -> Option<&Element> {
        let mut ids = self.document.node(node).ancestors().filter_map(|outer| outer.get("id").present());
        ids.find_map(|id| self.outline.elements.iter().find(|element| element.id.node == id.id))
    }

    /// The id of the element that a block is named after. Those of `correlate` and `onEvent` have none.
    pub fn block_owner(&self, block: BlockId) -> Option<&Name> {
        let Self { spec, outline, .. } = self;
        Some(match outline[block].owner {
            Owner::Correlation(_) | Owner::Reaction(_) => return None,
            Owner::Timer(timer) => &outline.timers[timer].declared(spec).id.value,
            Owner::Stage(stage) => &spec.stages[stage].id.value,
            Owner::Step(step, Part::Branch(index)) if let StepKind::Fork(fork) = &outline[step].step.kind => {
                &fork.branches[index].id.value
            }
            Owner::Discretionary(step) | Owner::Step(step, _) => &outline[step].step.id.value,
        })
    }

    pub fn block_name(&self, block: BlockId) -> String {
        self.block_name_under(block, self.block_owner(block).map_or("", |owner| owner))
    }

    /// The name that a block has if the id of its owner is `owner`.
    pub fn block_name_under(&self, block: BlockId, owner: &str) -> String {
        match self.outline[block].owner {
            Owner::Correlation(index) => format!("correlate:{index}"),
            Owner::Reaction(index) => format!("onEvent:{index}"),
            Owner::Timer(_) => format!("timer:{owner}"),
            Owner::Stage(_) => format!("stage:{owner}/steps"),
            Owner::Discretionary(_) => format!("step:{owner}"),
            Owner::Step(_, Part::Branch(_)) => format!("branch:{owner}"),
            Owner::Step(_, Part::Do) => format!("step:{owner}/do"),
            Owner::Step(_, Part::Try) => format!("step:{owner}/try"),
            Owner::Step(_, Part::Catch(index)) => format!("step:{owner}/catch/{index}"),
            Owner::Step(_, Part::Option(index)) => format!("step:{owner}/any/{index}"),
            Owner::Step(_, Part::OnTimeout) => format!("step:{owner}/onTimeout"),
            Owner::Step(_, Part::OnCompensate) => format!("step:{owner}/onCompensate"),
        }
    }

    pub fn block_named(&self, name: &str) -> Option<BlockId> {
        let blocks = (0..self.outline.blocks.len()).map(BlockId);
        blocks
            .filter(|&block| self.block_owner(block).is_none_or(|owner| name.contains(&**owner)))
            .find(|&block| self.block_name(block) == name)
    }

    /// Every write to the data: its dotted path and its expression.
    pub fn writes(&self) -> impl Iterator<Item = &(At<Name>, Cel)> {
        let correlations = self.spec.correlate.iter().flat_map(|correlation| correlation.set.iter());
        let steps = self.outline.steps.iter().flat_map(|place| writes_of(&place.step));
        self.spec.start.set.iter().chain(correlations).chain(steps)
    }
}

/// The writes that a step itself makes. The platform ignores the `output` and `export` of steps without a result.
pub fn writes_of(step: &Step) -> impl Iterator<Item = &(At<Name>, Cel)> {
    use StepKind::*;
    let maps = match &step.kind {
        Set(map) => vec![map],
        Human(_) | Approve(_) | Call(_) | Decide(_) | Recall(_) | Listen(_) | Wait(_) => {
            vec![&step.output.as_, &step.export.as_]
        }
        _ => Vec::new(),
    };
    maps.into_iter().flat_map(|map| map.iter())
}
