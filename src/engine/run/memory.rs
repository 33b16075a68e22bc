//! The case in the knowledge base: its projection, and the anchors that name it.

use super::evaluate::Computed;
use super::*;
use crate::engine::routing::key_text;
use crate::model::common::Cel;
use crate::model::process::{Anchor, Context as Declaration};
use crate::yaml::NodeId;

impl Run<'_> {
    /// The projection is computed afresh for each event that carries it, and each time reports what failed.
    pub(super) fn project_for_event(&mut self) -> Option<Box<Memory>> {
        let (memory, failed) = self.project()?;
        if !failed.is_empty() {
            let paths = failed.into_iter().map(|node| self.program.pointer(node)).collect();
            self.decide(&Name::from("memory"), Decided::ProjectionIncomplete { paths });
        }
        Some(Box::new(memory))
    }

    /// The projection, and the expressions that failed and so count as null.
    pub(super) fn project(&self) -> Option<(Memory, Vec<NodeId>)> {
        let declared = self.program.spec.memory.as_ref()?;
        let mut failed = Vec::new();
        let mut value = |cel: &Cel| self.value(cel, None).inspect_err(|_| failed.push(cel.node)).unwrap_or_default();
        let case = MemoryCase {
            kind: self.case_kind(),
            key: key_text(&value(&declared.case.key)),
            title: declared.case.title.as_ref().map(&mut value).unwrap_or_default(),
        };
        // Unlike everywhere else, a dotted name does not nest.
        let facts = declared.facts.iter().map(|(name, cel)| (name.value.clone(), value(cel))).collect();
        let mut entities = Vec::new();
        for entity in &declared.entities {
            if entity.when.as_ref().is_some_and(|when| value(when) != Json::Bool(true)) {
                continue;
            }
            let keys = match value(&entity.key) {
                Json::Array(keys) if entity.many => keys,
                key => vec![key],
            };
            let name = entity.name.as_ref().map(&mut value).unwrap_or_default();
            entities.extend(keys.iter().filter_map(key_text).map(|key| MemoryEntity {
                kind: entity.kind.clone(),
                key,
                name: name.clone(),
                rel: entity.rel.clone(),
            }));
        }
        Some((Memory { case, facts, entities, documents: self.declared(declared.documents.node) }, failed))
    }

    pub(super) fn case_kind(&self) -> Name {
        self.program.spec.memory.as_ref().and_then(|memory| memory.case.kind.clone()).unwrap_or_else(|| "case".into())
    }

    pub(super) fn case_key(&self) -> Option<Name> {
        self.key(&self.program.spec.memory.as_ref()?.case.key, None).ok()?
    }

    /// An anchor whose key comes to nothing is dropped, unless it is the case's.
    pub(super) fn anchors(&self, anchors: &[Anchor], thread: ThreadId) -> Computed<Vec<AnchorNode>> {
        let mut nodes = Vec::new();
        for anchor in anchors {
            if anchor.case.is_some() {
                nodes.push(AnchorNode { case: true, kind: self.case_kind(), key: self.case_key(), via: None });
            } else if let (Some(kind), Some(key)) = (&anchor.kind, &anchor.key)
                && let key @ Some(_) = self.key(key, Some(thread))?
            {
                nodes.push(AnchorNode { case: false, kind: kind.clone(), key, via: anchor.via.clone() });
            }
        }
        Ok(nodes)
    }

    pub(super) fn briefing(&self, declared: Option<&Declaration>, thread: ThreadId) -> Computed<Option<Briefing>> {
        let Some(declared) = declared else { return Ok(None) };
        Ok(Some(Briefing {
            anchors: self.anchors(&declared.anchors, thread)?,
            traverse: declared.traverse.value.clone(),
            semantic: declared.semantic.unwrap_or(true),
            budget_tokens: declared.budget_tokens,
        }))
    }

    pub(super) fn memorise(&mut self, element: &Name, content: MemoContent) {
        let index = self.next_index();
        let Identity { instance_id, definition_key, .. } = &*self.state.identity;
        self.intents.push(Intent::Remember(Box::new(Memo {
            element: element.clone(),
            source: format!("process:{definition_key}"),
            dedup_key: format!("process:{instance_id}:{element}:{}:{index}", self.state.seq),
            case: self.case_key(),
            content,
        })));
    }
}
