//! The report of `explore` for a terminal.

use std::fmt::Write;

use crate::explore::{Cause, Discovery, Exploration};
use crate::finding::Finding;
use crate::report::text::{self, verdict};
use crate::report::{Places, printable};
use crate::scenario::ProcessCoverage;
use crate::suggest::count;

pub fn text(problems: &[Finding], explorations: &[Exploration], ok: bool, places: &Places) -> String {
    let mut out = text::findings(problems, places);
    for exploration in explorations {
        out += &text::findings(&exploration.problems, places);
        out.extend(exploration.discoveries.iter().map(|found| discovery(found, places)));
        out += &(accepted(exploration, places) + &searches(exploration, places) + &written(exploration, places));
    }
    let findings = || problems.iter().chain(explorations.iter().flat_map(Exploration::findings));
    let errors = findings().filter(|finding| finding.is_error()).count();
    let explored = match explorations.iter().map(|it| it.reached.len()).sum() {
        0 if ok => "there is no process to explore".to_owned(),
        0 => "nothing was explored".to_owned(),
        1 => "1 process explored".to_owned(),
        processes => format!("{processes} processes explored"),
    };
    format!(
        "{out}{}{explored}; {}, {}\n",
        verdict(ok),
        count(errors, "error"),
        count(findings().count() - errors, "warning")
    )
}

fn discovery(discovery: &Discovery, places: &Places) -> String {
    let mut out = text::findings([&discovery.finding], places);
    if let Some(script) = &discovery.scenario {
        let _ = writeln!(out, "  To see it under `test --trace`, save this as {}:\n", printable(&script.path));
        out.extend(script.text.lines().map(|line| format!("    {}\n", printable(line))));
        out += "\n";
    }
    out
}

fn accepted(exploration: &Exploration, places: &Places) -> String {
    let mut out = String::new();
    for (cause, heading) in [
        (Cause::Outside, "failures that the outside causes"),
        (Cause::Deliberate, "failures that are raised on purpose"),
    ] {
        let findings = exploration.accepted.iter().filter(|(other, _)| *other == cause).map(|(_, it)| &it.finding);
        let line = |it: &Finding| {
            Some(format!("  {}\n", printable(&format!("{}: {}", places.of(it.span.as_ref()?), it.message))))
        };
        let lines: String = findings.filter_map(line).collect();
        if !lines.is_empty() {
            let _ = writeln!(out, "{heading}, which do not fail this run\n{lines}");
        }
    }
    out
}

fn searches(exploration: &Exploration, places: &Places) -> String {
    let mut out = String::new();
    for effort in &exploration.searches {
        let how_far = if effort.is_exhaustive { "exhaustive for its values" } else { "not exhaustive" };
        let (inputs, states) = (count(effort.inputs, "input"), count(effort.states, "state"));
        let _ = writeln!(out, "search of process {}: {inputs}, {states}, {how_far}", printable(&effort.processes[0]));
        out.extend(effort.limits.iter().map(|limit| format!("  {}\n", printable(limit))));
    }
    // With `--write`, the coverage that matters is that of the files.
    out + &coverage(if exploration.suite.is_none() { &exploration.reached } else { &[] }, places)
}

fn coverage(processes: &[ProcessCoverage], places: &Places) -> String {
    processes.iter().map(|process| text::subject_coverage(&process.covered(), true, places)).collect()
}

fn written(exploration: &Exploration, places: &Places) -> String {
    let Some(suite) = exploration.suite.as_ref() else { return String::new() };
    let (folder, mut out) = (&exploration.package.folder, String::new());
    for script in &suite.scenarios {
        let _ = writeln!(
            out,
            "{}",
            printable(&format!("wrote {}: {}", places.name(&folder.join(&script.path)), script.name))
        );
    }
    out.extend(suite.removed(folder).map(|file| format!("removed {}\n", printable(&places.name(file.path())))));
    if suite.scenarios.is_empty() && !suite.coverage.is_empty() {
        out += "wrote nothing: no scenario that was found would raise the coverage\n";
    }
    out + &coverage(&suite.coverage, places)
}
