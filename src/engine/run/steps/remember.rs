//! `remember`: a write to the knowledge base, which the step does not wait for.

use super::*;
use crate::model::process::{Entity, Link, Remember};

impl Run<'_> {
    pub(super) fn remember(&mut self, place: Place, remember: &Remember) -> Computed<()> {
        let content = match remember {
            Remember::Facts(facts) => MemoContent::Facts { facts: self.object(facts, place.thread)?.into() },
            Remember::Entity(entity) => MemoContent::Entity { entity: self.entity(entity, place.thread)? },
        };
        self.memorise(&self.step_at(place).id, content);
        self.finish_bare(place);
        Ok(())
    }

    fn entity(&self, entity: &Entity, thread: ThreadId) -> Computed<MemoEntity> {
        let link = |Link { rel, kind, key, .. }: &Link| {
            Ok(MemoLink { rel: rel.clone(), kind: kind.clone(), key: self.key(key, Some(thread))? })
        };
        Ok(MemoEntity {
            kind: entity.kind.clone(),
            key: self.key(&entity.key, Some(thread))?,
            name: self.optional_value(entity.name.as_ref(), thread)?,
            text: self.optional_value(entity.text.as_ref(), thread)?,
            links: entity.links.iter().map(link).collect::<Computed<_>>()?,
        })
    }
}
