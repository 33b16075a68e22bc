//! The versions that a manifest asks of the packages that it requires.

use std::cmp::Ordering;

use crate::finding::{Code, Finding};
use crate::package::Workspace;

pub fn check(workspace: &Workspace, index: usize) -> Vec<Finding> {
    let package = &workspace.packages[index];
    let mismatches = package.manifest.requires.iter().filter_map(|requirement| {
        let range = package.manifest_source.sound(requirement.version.as_ref()?.node)?;
        let found = workspace
            .visible(index)
            .map(|other| &workspace.packages[other])
            .find(|other| other.key == requirement.package.value)?;
        let version = found.manifest_source.sound(found.manifest.version.node)?;
        (!admits(range.text(), version.text())).then(|| {
            let message =
                format!("`{}` is at version {}, which is outside `{}`", found.key, version.text(), range.text());
            let finding = range
                .finding(Code::RequiresVersionMismatch, message)
                .related(version.span(), "the version that was found");
            let wider = format!("^{}", range.text().trim());
            if range.text().starts_with(|first: char| first.is_ascii_digit()) && admits(&wider, version.text()) {
                finding.hint(format!("a bare version means only that one; `{wider}` admits later ones too"))
            } else {
                finding
            }
        })
    });
    mismatches.collect()
}

fn numbers(version: &str) -> Vec<u64> {
    version.trim().split('.').map(|part| part.parse().unwrap_or(u64::MAX)).collect()
}

/// Whether a well-formed range admits a release. Unlike in Cargo, a bare version means exactly that version.
pub fn admits(range: &str, version: &str) -> bool {
    let version = numbers(version);
    range.split(',').map(str::trim).filter(|condition| *condition != "*").all(|condition| {
        let (operator, bound) = condition.split_at(condition.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
        let (bound, prerelease) = bound.split_once('-').map_or((bound, false), |(bound, _)| (bound, true));
        let bound = numbers(bound);
        // Only the parts that the bound names are compared, so `<=1.2` admits 1.2.9. A release follows its prereleases.
        let same = |parts: usize| version.get(..parts) == bound.get(..parts);
        let order = version.iter().take(bound.len()).cmp(&bound);
        let order = order.then(if prerelease && bound.len() == 3 { Ordering::Greater } else { Ordering::Equal });
        match operator.trim() {
            ">=" => order.is_ge(),
            ">" => order.is_gt(),
            "<=" => order.is_le(),
            "<" => order.is_lt(),
            "~" => order.is_ge() && same(bound.len().min(2)),
            "^" => order.is_ge() && same(bound.iter().position(|part| *part != 0).map_or(bound.len(), |at| at + 1)),
            _ => order.is_eq(),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::admits;

    #[test]
    fn ranges_end_where_the_platform_ends_them() {
        let cases = [
            ("1.2", "1.2.9", "1.3.0"),
            ("1.2.3", "1.2.3", "1.2.4"),
            (">1.2", "1.3.0", "1.2.9"),
            ("<= 1.2", "1.2.9", "1.3.0"),
            ("<1.2", "1.1.9", "1.2.0"),
            ("~1.2.3", "1.2.9", "1.3.0"),
            ("~1", "1.9.0", "2.0.0"),
            ("^1.2.3", "1.9.0", "1.2.2"),
            ("^0.2.3", "0.2.9", "0.3.0"),
            ("^0.0.3", "0.0.3", "0.0.4"),
            ("^0.0", "0.0.9", "0.1.0"),
            (">=1.0, <2.0.0-rc.1", "1.10.0", "2.0.0"),
        ];
        for (range, inside, outside) in cases {
            assert!(admits(range, inside) && !admits(range, outside), "{range}");
        }
        assert!(admits(" * ", "0.0.1"));
    }
}
