//! Divergences as people read them: one entry for all the instances that part from their journals in the same way.

use indexmap::IndexMap;

use super::brief;
use crate::instances::{Divergence, DivergenceKind, Replayed};
use crate::suggest::{count, listing};

pub struct Alike<'a> {
    pub summary: String,
    /// That of the first instance.
    pub divergence: &'a Divergence,
    instances: Vec<&'a Replayed>,
}

/// In the order of their first instances.
pub fn alike(instances: &[Replayed]) -> Vec<Alike<'_>> {
    let mut groups = IndexMap::new();
    for instance in instances {
        let Some(divergence) = &instance.divergence else { continue };
        let (summary, span) = (divergence.summary(), &divergence.span);
        let key = (span.file.path(), span.range.start, summary.clone());
        groups.entry(key).or_insert(Alike { summary, divergence, instances: Vec::new() }).instances.push(instance);
    }
    groups.into_values().collect()
}

impl Alike<'_> {
    /// Which instances they are, and the values of the first.
    pub fn notes(&self) -> Vec<String> {
        let (first, divergence) = (self.instances[0], self.divergence);
        let keys = listing(self.instances.iter().map(|instance| &*instance.instance_key));
        let example = format!("`{}` ({}), record {}", first.instance_key, first.instance_id, divergence.journal_seq);
        let mut notes = match self.instances.len() {
            1 => vec![format!("instance {example}")],
            several => vec![format!("{}: {keys}", count(several, "instance")), format!("the first is {example}")],
        };
        if !matches!(divergence.kind, DivergenceKind::Input | DivergenceKind::Settings) {
            let (path, recorded, replayed) = divergence.first_difference();
            let member = if path.is_empty() { path } else { format!(" {path}") };
            let [recorded, replayed] = brief([recorded, replayed]);
            notes.extend([format!("recorded{member}: {recorded}"), format!("replayed{member}: {replayed}")]);
        }
        notes
    }
}
