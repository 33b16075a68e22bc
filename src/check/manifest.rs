//! What a manifest says of the platform and of its own past: `engines` and `renames`.

use super::requires::admits;
use crate::finding::{Code, Finding};
use crate::model::Kind;
use crate::model::manifest::Rename;
use crate::package::Package;

/// The releases of the platform whose behaviour this tool reproduces.
pub const PLATFORM_SERIES: &str = "0.10";

pub fn check(package: &Package) -> Vec<Finding> {
    if !package.manifest_source.was_validated() {
        return Vec::new();
    }
    let renames = package.manifest.renames.iter().filter_map(|rename| invalid_rename(package, rename));
    renames.chain(other_platform(package)).collect()
}

/// No server is at hand to compare with, but a package for other releases may behave otherwise than is predicted here.
fn other_platform(package: &Package) -> Option<Finding> {
    let range = package.manifest_source.sound(package.manifest.engines.get("control-plane")?.node)?;
    let excluded = !(0..100).any(|patch| admits(range.text(), &format!("{PLATFORM_SERIES}.{patch}")));
    excluded.then(|| {
        let message = format!("`{}` admits no {PLATFORM_SERIES} release of the platform", range.text());
        range.finding(Code::EnginesMismatch, message).hint(format!(
            "checks and scenarios here follow {PLATFORM_SERIES}, so other releases may judge the package differently"
        ))
    })
}

fn invalid_rename(package: &Package, rename: &Rename) -> Option<Finding> {
    let source = &package.manifest_source;
    let name = source.sound(rename.kind.node)?;
    let kinds = Kind::ALL.iter().copied().filter(|kind| kind.is_in_catalog());
    let Some(kind) = kinds.clone().find(|kind| kind.name() == name.text()) else {
        let message = format!("`{}` is not a kind of object that can be renamed", name.text());
        return Some(name.unknown(Code::InvalidRename, message, kinds.map(Kind::name)));
    };
    let to = source.sound(rename.to.node)?;
    let named = |key: &str| package.own(kind).find(|object| object.key.as_str() == key || &*object.identity == key);
    if named(to.text()).is_some() || !package.knows_all(kind) {
        return None;
    }
    let message = format!("this package has no {} `{}`", kind.name(), to.text());
    Some(match named(&rename.from) {
        Some(old) => (to.finding(Code::InvalidRename, message))
            .related(old.source.root().get("key").span(), "it still has its old key")
            .hint("`renames` only records a change: give the object its new key too"),
        None => to.unknown(Code::InvalidRename, message, package.own(kind).map(|object| object.key.as_str())),
    })
}
