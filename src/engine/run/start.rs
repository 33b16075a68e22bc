//! The first input.

use std::sync::Arc;

use super::timers::Holder;
use super::*;
use crate::engine::routing::key_text;
use crate::json::Object;

pub(super) fn first_state(
    definition: (&Name, i64),
    program: &Program,
    input: &Input,
    context: &Context,
) -> Taken<State> {
    let Body::Start(start) = &input.body else {
        return Err(Refusal::rejected(format!("an instance begins with `start`, not `{}`", input.body.name())));
    };
    if start.instance_id.is_empty() {
        return Err(Refusal::rejected("the start has no `instanceId`"));
    }
    let (key, data) = match (&start.key, &start.event) {
        (Some(key), _) => {
            let refusal = || Refusal::rejected(format!("`{key}` cannot be the key of an instance"));
            (key_text(key).ok_or_else(refusal)?, start.data.clone())
        }
        (None, event) => {
            let key = event.as_ref().and_then(|event| start_key(program, event, context.settings));
            let refusal =
                || Refusal::rejected("the event does not pass `start.on`, or `start.key` gives no key for it");
            (key.ok_or_else(|| refusal().at(program.spec.start.node))?, None)
        }
    };
    let (instance_id, definition_key) = (start.instance_id.clone(), definition.0.clone());
    let identity = Identity { instance_id, definition_key, version: definition.1, key };
    Ok(State::new(program, identity, input.at, data.unwrap_or_else(|| Arc::new(Object::new().into()))))
}

impl Run<'_> {
    pub(super) fn begin(&mut self) -> Taken {
        let (spec, element) = (&self.program.spec, Name::from("start"));
        let explicit = matches!(self.input.body, Body::Start(Start { key: Some(_), .. }));
        let event = self.input.body.event().filter(|_| !explicit);
        let written = event.map(|_| self.write(&spec.start.set, None, &element)).transpose();
        // The first data is not a change.
        self.changes.clear();

        let trigger = Stimulus::of(event.map(Arc::as_ref));
        self.decide(None, Decided::Started { key: self.state.identity.key.clone(), trigger: trigger.clone() });
        if let Err(error) = written {
            self.fail(Failure::of(&element, error));
            return Ok(());
        }
        let memory = self.project_for_event();
        self.emit(Emitted::Started { trigger_event_id: trigger.event_id, trigger_type: trigger.type_, memory });

        if let Err((timer, error)) = self.set_boundary_timers(None)? {
            return Err(Refusal::uncomputable(format_args!("the moment of the timer `{timer}`"), error));
        }
        self.set_declared_deadline(&Holder::process(&self.state), spec.due.as_ref())
            .map_err(|refusal| refusal.within("spec.due", self.program.document.node(spec.node).get("due").id))
    }
}
