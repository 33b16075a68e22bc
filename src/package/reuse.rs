//! What an earlier reading of a package still holds, so that an editor pays only for the file that changed.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::load::{Loaded, Loader};
use super::{Package, Source, file_reference};
use crate::model::Kind;
use crate::shape::Dialect;

/// The objects and scenarios that came from nothing but their own text and the variables, by path.
#[derive(Default)]
pub(super) struct Reusable<'a>(HashMap<&'a str, (&'a Source, Loaded)>);

impl<'a> Reusable<'a> {
    pub fn of(earlier: &'a Package) -> Self {
        let objects = earlier.objects.iter().filter(|object| !reads_other_files(object.kind, &object.source));
        let objects = objects.map(|object| (&object.source, Loaded::Object(object.clone())));
        let scenarios = earlier.scenarios.iter().filter(|scenario| scenario.dialect == Dialect::Plain);
        let scenarios = scenarios.map(|scenario| (&scenario.source, Loaded::Scenario(scenario.clone())));
        // A file with findings is read again, which reports them again.
        let faulty: HashSet<_> = earlier.findings.iter().filter_map(|it| Some(it.span.as_ref()?.file.path())).collect();
        let sound = objects.chain(scenarios).filter(|(source, _)| !faulty.contains(source.document.file().path()));
        Self(sound.map(|entry| (entry.0.path.as_str(), entry)).collect())
    }

    /// What the file gave, if it still has the same text.
    pub fn get(&self, path: &str, loader: &Loader) -> Option<Loaded> {
        let (source, loaded) = self.0.get(path)?;
        let file = source.document.file();
        let is_same = !loader.snapshot.leads_out(file.path(), loader.folder)
            && loader.snapshot.read(file.path()).is_ok_and(|now| Arc::ptr_eq(&now, file) || now == *file);
        is_same.then(|| {
            loader.published.spend(source.document.size());
            loaded.clone()
        })
    }
}

fn reads_other_files(kind: Kind, source: &Source) -> bool {
    let data = source.spec().get("data");
    let is_inlined = data.exists() && data.span().file.path() != source.document.file().path();
    kind == Kind::Component || (kind == Kind::Process && (is_inlined || file_reference(data).is_some()))
}
