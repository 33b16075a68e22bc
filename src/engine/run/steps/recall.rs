//! `recall`: a question to the knowledge base. It never raises: any answer but a result is a timeout.

use std::fmt::Write;

use serde_json::json;
use sha2::{Digest, Sha256};

use super::*;
use crate::json;
use crate::model::process::{Filter, Operand, Recall};

const DEFAULT_TIMEOUT: &str = "PT600S";

impl Run<'_> {
    pub(super) fn recall(&mut self, place: Place, recall: &Recall) -> Flow {
        let anchors = self.anchors(&recall.anchors, place.thread)?;
        let query = self.optional_text(recall.query.as_ref(), place.thread)?;
        let (id, holder) = self.open_activity(place, Awaited::Recall, Chain::new());
        let timeout = recall.timeout.as_ref().map_or_else(|| DEFAULT_TIMEOUT.into(), |period| period.text.clone());
        let filters = recall.where_.iter().map(|filter| self.attribute_test(filter, place.thread));
        let question = Box::new(Question {
            element: self.step_at(place).id.value.clone(),
            anchors,
            traverse: recall.traverse.value.clone(),
            kinds: recall.kinds.clone(),
            query,
            filters: filters.collect::<Computed<_>>()?,
            limit: recall.limit,
            timeout: timeout.clone(),
            as_of: self.now,
        });
        self.intents.push(Intent::Recall { recall_id: id.clone(), activity_id: id, question });
        self.set_timer(&holder, Purpose::Timeout, Recipe::Plain(Rule::Duration(timeout)))?;
        Ok(self.set_declared_deadline(&holder, recall.due.as_ref())?)
    }

    fn attribute_test(&self, filter: &Filter, thread: ThreadId) -> Computed<AttributeTest> {
        let value = filter.value.as_ref().map(|operand| match operand {
            Operand::Literal(Json::Number(number))
                if let Some(double) = number.as_f64().filter(|_| number.is_f64()) =>
            {
                Ok(json::number(double))
            }
            Operand::Literal(value) => Ok(value.clone()),
            Operand::Computed(cel) => self.value(cel, Some(thread)),
            Operand::List(items) => items.iter().map(|cel| self.value(cel, Some(thread))).collect(),
        });
        Ok(AttributeTest { attr: filter.attr.clone(), op: filter.op, value: value.transpose()? })
    }

    pub(in crate::engine::run) fn answer_recall(&mut self, id: Id, place: Place, answer: &RecallAnswer) -> Flow {
        if answer.status != RecallStatus::Completed {
            self.abandon_recall(id, place, given(&answer.reason));
            return Ok(());
        }
        let Some(Activity { element, opened_at, .. }) = self.close_activity(&id) else { return Ok(()) };
        let answered = answer.result.as_deref().unwrap_or(&Json::Null);
        let [nodes, edges] = ["nodes", "edges"].map(|name| answered[name].as_array().map_or(&[][..], Vec::as_slice));
        let truncated = answered["truncated"] == true;
        let mut result = json!({"nodes": nodes, "edges": edges, "truncated": truncated});
        let result_hash = hash(&result);
        json::normalise_numbers(&mut result);
        self.decide(&element, Decided::RecallCompleted { recall_id: id.clone(), result_hash: result_hash.clone() });
        self.emit(Emitted::RecallCompleted {
            step: element,
            recall_id: id,
            as_of: opened_at,
            node_count: nodes.len(),
            edge_count: edges.len(),
            truncated,
            result_hash,
        });
        self.finish(place, result)
    }

    pub(in crate::engine::run) fn abandon_recall(&mut self, id: Id, place: Place, reason: Option<Name>) {
        let (step, reason) = (&self.step_at(place).id.value, reason.unwrap_or_else(|| "timeout".into()));
        self.decide(step, Decided::RecallTimedOut { recall_id: id.clone(), reason: reason.clone() });
        self.emit(Emitted::RecallTimedOut { step: step.clone(), recall_id: id.clone(), reason });
        self.time_out(id, place);
    }
}

fn hash(result: &Json) -> Name {
    let mut text = String::from("sha256:");
    for byte in Sha256::digest(canonical(result)) {
        let _ = write!(text, "{byte:02x}");
    }
    text.into()
}

/// Sorted keys, no spaces, and numbers as the platform prints them.
fn canonical(value: &Json) -> String {
    match value {
        Json::Number(number) => json::number_text(number),
        Json::Array(items) => format!("[{}]", items.iter().map(canonical).collect::<Vec<_>>().join(",")),
        Json::Object(members) => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by_key(|(key, _)| *key);
            let members =
                members.iter().map(|(key, value)| format!("{}:{}", Json::from(key.as_str()), canonical(value)));
            format!("{{{}}}", members.collect::<Vec<_>>().join(","))
        }
        other => other.to_string(),
    }
}
