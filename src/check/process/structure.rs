//! Ids, compensation targets, regulations and migrations.

use std::collections::HashMap;

use super::Checker;
use crate::finding::{Code, Safety};
use crate::model::process::{Compensate, Migration, Regulation};
use crate::program::Element;
use crate::source::Edit;
use crate::yaml::quoted;

impl Checker<'_> {
    pub(super) fn structure(&mut self) {
        self.unique_ids();
        let spec = self.spec;
        let stages = spec.stages.iter().map(|stage| &stage.governed_by);
        let steps = self.outline.steps.iter().map(|place| &place.step.governed_by);
        let tables = spec
            .decisions
            .iter()
            .flat_map(|table| table.rules.iter().map(|row| &row.governed_by).chain([&table.governed_by]));
        stages.chain(steps).chain(tables).chain([&spec.governed_by]).for_each(|list| self.regulations(list));
        spec.migrations.iter().for_each(|migration| self.migration(migration));
    }

    fn unique_ids(&mut self) {
        let mut seen: HashMap<&str, &Element> = HashMap::new();
        for element in &self.outline.elements {
            let first = *seen.entry(&element.id).or_insert(element);
            if !std::ptr::eq(first, element) {
                let earlier = self.node(first.id.node).focus();
                self.flag(element.id.node, |node| {
                    node.finding(Code::DuplicateElementId, format!("the id `{}` is used twice", element.id))
                        .related(earlier, format!("this {} has it too", first.kind.noun()))
                        .hint("stages, steps, milestones, timers, branches and tables share one set of ids")
                });
            }
        }
    }

    pub(super) fn compensation(&mut self, targets: &Compensate) {
        if !self.source.is_sound() {
            return;
        }
        let outline = self.outline;
        let steps = || outline.steps.iter().map(|place| &place.step);
        let undoable = || steps().filter(|step| !step.on_compensate.is_empty()).map(|step| step.id.as_str());
        match targets {
            Compensate::All(node) if undoable().next().is_none() => self.flag(*node, |node| {
                node.finding(Code::NothingToCompensate, "no step has `onCompensate`, so this undoes nothing")
            }),
            Compensate::All(_) => {}
            Compensate::Steps(ids) => {
                for id in ids.iter().filter(|id| !undoable().any(|known| known == id.as_str())) {
                    let step =
                        steps().find(|step| step.id.value == id.value).map(|step| self.node(step.id.node).focus());
                    self.flag(id.node, |node| match step {
                        Some(step) => node
                            .finding(Code::UnknownCompensationTarget, format!("the step `{id}` has no `onCompensate`"))
                            .related(step, "nothing undoes this step")
                            .hint("list the steps to undo: those that have an `onCompensate`"),
                        None => node.unknown(
                            Code::UnknownCompensationTarget,
                            format!("there is no step `{id}`"),
                            undoable(),
                        ),
                    });
                }
            }
        }
    }

    fn regulations(&mut self, list: &[Regulation]) {
        for (index, regulation) in list.iter().enumerate() {
            let document = regulation.document.as_str();
            let same = |other: &&Regulation| {
                other.document.value == regulation.document.value && other.section == regulation.section
            };
            if document.trim() != document || document.is_empty() {
                self.flag(regulation.document.node, |node| {
                    let trimmed = node.written_text().trim();
                    let edit = (!trimmed.is_empty()).then(|| Edit { span: node.span(), text: quoted(trimmed) });
                    node.finding(
                        Code::InvalidGovernedBy,
                        "the key of a document cannot be blank, or begin or end with white space",
                    )
                    .fix(Safety::Safe, "trim it", edit)
                });
            } else if let Some(first) = list[..index].iter().find(same) {
                let first = self.node(first.node).focus();
                self.flag(regulation.node, |node| {
                    node.finding(Code::DuplicateGovernedBy, format!("`{document}` is listed twice"))
                        .related(first, "first listed here")
                });
            }
        }
    }

    fn migration(&mut self, migration: &Migration) {
        let Migration { from, to, .. } = migration;
        let version = &self.spec.version;
        if [from, to, version].iter().any(|number| self.source.sound(number.node).is_none()) {
            return;
        }
        if from.value >= to.value || to.value > version.value {
            let message = if from.value >= to.value {
                format!("a migration leads to a later version, not from {from} to {to}")
            } else {
                format!("this migration leads to version {to}, but the process is at version {version}")
            };
            let stale = (from.value < to.value).then(|| self.node(version.node).span());
            self.flag(migration.node, |node| {
                let finding = node.finding_at(node.get("to").span(), Code::InvalidMigration, message);
                stale.into_iter().fold(finding, |finding, span| finding.related(span, "should this be raised?"))
            });
        } else if to.value == version.value {
            let outline = self.outline;
            for (old, target) in migration.map.iter().filter(|(_, target)| outline.element(target).is_none()) {
                let known = outline.elements.iter().map(|element| element.id.as_str());
                self.flag(target.node, |node| {
                    let finding =
                        node.unknown(Code::UnknownElement, format!("this version has no element `{target}`"), known);
                    match outline.element(old).filter(|_| finding.fix.is_none()) {
                        Some(_) => finding
                            .hint(format!("it has `{old}`, and the map leads from the old id to the new: swap them?")),
                        None => finding,
                    }
                });
            }
        }
    }
}
