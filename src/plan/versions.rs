//! The rules that a process must keep towards its published versions.

use std::collections::BTreeMap;

use crate::finding::{Code, Finding, Safety};
use crate::model::Spec;
use crate::model::process::Process;
use crate::package::Object;
use crate::program::Outline;
use crate::shape::Name;
use crate::source::Edit;
use crate::yaml::{Node, NodeId};

/// One version of a process, whether or not it passes the check.
pub struct Declaration<'a> {
    pub object: &'a Object,
    pub spec: &'a Process,
    pub outline: Outline,
}

impl<'a> Declaration<'a> {
    pub fn of(object: &'a Object) -> Option<Self> {
        let Spec::Process(spec) = &object.spec else { return None };
        Some(Self { object, spec, outline: Outline::of(spec) })
    }

    pub fn node(&self, id: NodeId) -> Node<'a> {
        self.object.source.document.node(id)
    }

    /// `None` if the file does not say.
    pub fn version(&self) -> Option<i64> {
        self.object.source.sound(self.spec.version.node).map(|_| *self.spec.version)
    }

    pub fn version_conflict(&self, published: &Self) -> Option<Finding> {
        let (old, new) = (published.version()?, self.version()?);
        (new <= old).then(|| {
            let (node, next) = (self.node(self.spec.version.node), old.saturating_add(1).to_string());
            let message =
                format!("`{}` has changed, so its version must be above the published {old}", self.object.key);
            let finding = node.finding(Code::ProcessVersionConflict, message).hint(format!("write `version: {next}`"));
            // A version that comes from a variable is not ours to change.
            let edit = (node.written_text() == node.text()).then(|| Edit { span: node.span(), text: next.clone() });
            finding.fix(Safety::Unsafe, format!("write `{next}`"), edit)
        })
    }

    /// The keys of migrations' maps that are no elements of the versions that they lead from, where those are known.
    pub fn unknown_sources(&self, known: &BTreeMap<i64, Vec<Name>>) -> Vec<Finding> {
        let valid = self.spec.migrations.iter().filter(|it| *it.from < *it.to && *it.to <= *self.spec.version);
        let mut findings = Vec::new();
        for (migration, ids) in valid.filter_map(|migration| Some((migration, known.get(&migration.from)?))) {
            findings.extend(migration.map.iter().filter(|(source, _)| !ids.contains(source)).map(|(source, _)| {
                let message = format!("version {} has no element `{source}`", migration.from);
                self.node(source.node).unknown(Code::UnknownElement, message, ids.iter().map(|id| &**id))
            }));
        }
        findings
    }

    /// The findings on ids that changed their kind or are gone, and whether the platform's own check would fail.
    /// It lets a step change its kind, which its guide forbids.
    pub fn unstable_ids(&self, published: &Self) -> (Vec<Finding>, bool) {
        let (mut findings, mut refused) = (Vec::new(), false);
        // Half a file would seem to have lost its other half.
        if !self.object.source.is_sound() || !published.object.source.is_sound() {
            return (findings, refused);
        }
        let version = *published.spec.version;
        let mapped = |id| self.spec.migrations.iter().any(|it| *it.from == version && it.map.get(id).is_some());
        for (id, old) in published.outline.elements.iter().map(|old| (old.id.as_str(), old)).collect::<BTreeMap<_, _>>()
        {
            let was = published.outline.describe(old);
            match self.outline.element(id) {
                Some(new) if self.outline.kind_of(new) != published.outline.kind_of(old) => {
                    refused |= new.kind.noun() != old.kind.noun();
                    let now = self.outline.describe(new);
                    let message = format!("the {was} `{id}` of version {version} cannot become this {now}");
                    let finding = self.node(new.id.node).finding(Code::ElementKindChanged, message);
                    findings.push(finding.hint("an id keeps its kind for good: give this one a new id"));
                }
                None if !mapped(id) => {
                    let message = format!("the {was} `{id}` of version {version} is gone");
                    let finding = self.node(self.spec.node).finding(Code::ElementRemoved, message);
                    findings.push(finding.hint("if it was renamed, say so in the `map` of a migration"));
                }
                _ => {}
            }
        }
        (findings, refused)
    }
}
