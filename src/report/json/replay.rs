//! The document of `replay`.

use serde_json::json;

use super::problems;
use crate::instances::{Divergence, Replay, Replayed};
use crate::json::Json;
use crate::report::Places;

pub fn replay(replay: &Replay, places: &Places) -> Json {
    let mut document = json!({
        "ok": replay.is_ok(),
        "replayed": replay.instances.len(),
        "diverged": replay.diverged(),
        "skipped": replay.skipped,
        "problems": problems(&replay.problems, places),
    });
    document["instances"] = replay.instances.iter().map(|replayed| instance(replayed, places)).collect();
    document
}

pub(super) fn instance(replayed: &Replayed, places: &Places) -> Json {
    let divergence = |divergence: &Divergence| {
        let (mut item, place) = (json!(divergence), places.of(&divergence.span));
        (item["file"], item["line"]) = (place.file.into(), place.line.into());
        item
    };
    json!({
        "instanceId": replayed.instance_id,
        "instanceKey": replayed.instance_key,
        "definitionKey": replayed.definition_key,
        "version": replayed.version,
        "events": replayed.events,
        "divergences": replayed.divergence.as_deref().into_iter().map(divergence).collect::<Json>(),
    })
}
