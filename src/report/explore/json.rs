//! The document of `explore --json`.

use serde_json::json;

use crate::explore::{Cause, Discovery, Effort, Exploration};
use crate::finding::Finding;
use crate::json::Json;
use crate::report::Places;
use crate::report::json::{finding, process_coverage};
use crate::scenario::ProcessCoverage;

pub fn json(problems: &[Finding], explorations: &[Exploration], ok: bool, places: &Places) -> Json {
    let problems = problems.iter().chain(explorations.iter().flat_map(|it| &it.problems)).map(|it| finding(it, places));
    let discoveries = explorations.iter().flat_map(|it| &it.discoveries).map(|it| discovery(it, places));
    let accepted = explorations.iter().flat_map(|it| &it.accepted).map(|(cause, it)| {
        let mut entry = discovery(it, places);
        entry
            .as_object_mut()
            .into_iter()
            .for_each(|it| it.retain(|key, _| !["code", "severity", "hint"].contains(&&**key)));
        entry["cause"] = if *cause == Cause::Deliberate { "raise" } else { "outside" }.into();
        entry
    });
    json!({
        "ok": ok,
        "findings": problems.chain(discoveries).collect::<Json>(),
        "acceptedFailures": accepted.collect::<Json>(),
        "packages": explorations.iter().map(|it| package(it, places)).collect::<Json>(),
    })
}

fn discovery(discovery: &Discovery, places: &Places) -> Json {
    let mut entry = finding(&discovery.finding, places);
    entry["process"] = json!(discovery.process);
    entry["scenario"] = json!(discovery.scenario.as_ref().map(|script| &script.text));
    entry["scenarioFile"] = json!(discovery.scenario.as_ref().map(|script| &script.path));
    entry
}

fn package(exploration: &Exploration, places: &Places) -> Json {
    let search = |Effort { processes, inputs, states, is_exhaustive, limits }: &Effort| json!({"process": processes[0], "inputs": inputs, "states": states, "exhaustive": is_exhaustive, "limits": limits});
    let coverage = |all: &[ProcessCoverage]| all.iter().map(|it| process_coverage(it, places)).collect::<Json>();
    let folder = &exploration.package.folder;
    let written = exploration.suite.as_ref().map(|suite| {
        json!({
            "scenarios": suite.scenarios.iter().map(|it| json!({"file": it.path, "name": it.name})).collect::<Json>(),
            "removed": suite.removed(folder).map(|file| Places::relative(file.path(), folder)).collect::<Json>(),
            "coverage": coverage(&suite.coverage),
        })
    });
    json!({
        "package": exploration.package.key,
        "searches": exploration.searches.iter().map(search).collect::<Json>(),
        "reached": coverage(&exploration.reached),
        "written": written,
    })
}
