//! Which of a manifest's `renames` take effect.

use super::diff::{PLANNED, find};
use crate::finding::{Code, Finding};
use crate::model::Kind;
use crate::model::manifest::Rename;
use crate::package::Package;
use crate::shape::Name;

pub struct Renames<'a>(Vec<(Kind, &'a Rename)>);

impl<'a> Renames<'a> {
    pub fn of(new: &'a Package, old: Option<&Package>, problems: &mut Vec<Finding>) -> Self {
        let source = &new.manifest_source;
        let node = |id| source.document.node(id);
        let (mut accepted, mut effective) = (Vec::<(Kind, &Rename)>::new(), Vec::new());
        for rename in new.manifest.renames.iter().filter(|rename| source.is_sound_below(rename.node)) {
            let Some(kind) = Kind::named(&rename.kind).filter(|kind| PLANNED.contains(kind)) else { continue };
            let (name, from, to) = (kind.name(), rename.from.as_str(), rename.to.as_str());
            let taken = |same: &dyn Fn(&Rename) -> bool| accepted.iter().any(|(other, it)| *other == kind && same(it));
            let invalid = |id, message: String| Some(node(id).finding(Code::InvalidRename, message));
            let fault = if !matches!(kind, Kind::Process | Kind::Calendar) {
                let message = format!("the platform does not rename a {name}: `{to}` is new, and `{from}` stays");
                Some(node(rename.node).finding(Code::RenameNotPlanned, message))
            } else if from == to {
                invalid(rename.node, format!("this renames `{from}` to itself"))
            } else if find(new, kind, to).is_none() {
                // The check has reported it.
                continue;
            } else if find(new, kind, from).is_some() {
                invalid(rename.from.node, format!("this package still has the {name} `{from}`"))
            } else if taken(&|other| other.from.as_str() == from) {
                invalid(rename.from.node, format!("an earlier entry renames `{from}` too"))
            } else if taken(&|other| other.to.as_str() == to) {
                invalid(rename.to.node, format!("an earlier entry leads to `{to}` too"))
            } else {
                accepted.push((kind, rename));
                let published = |key| old.and_then(|old| find(old, kind, key)).is_some();
                effective.extend((published(from) && !published(to)).then_some((kind, rename)));
                (published(from) && published(to)).then(|| {
                    let message = format!("the {name} `{from}` cannot become `{to}`, which is published too");
                    source.spec().get("renames").finding_at(
                        node(rename.to.node).focus(),
                        Code::RenameTargetExists,
                        message,
                    )
                })
            };
            problems.extend(fault);
        }
        Self(effective)
    }

    /// The published key that an object takes over.
    pub fn source(&self, kind: Kind, key: &str) -> Option<&'a Name> {
        let rename = self.0.iter().find(|(other, rename)| *other == kind && rename.to.as_str() == key);
        rename.map(|(_, rename)| &rename.from.value)
    }
}
