//! One page with the pictures in the colours of their coverage, and each scenario's timeline. It has no script.

use std::fmt::Write;

use html_escape::encode_text;

use super::coverage::Coverage;
use super::diagram::Text;
use super::topic::Tone;
use super::{Exhibit, Gallery, svg};
use crate::check::Compiled;
use crate::model::Kind;
use crate::report::Places;
use crate::report::text::{self, Entry, Excerpts};
use crate::scenario::{Covered, ProcessCoverage, Run, Status, TaskTypeCoverage, Verdict};

/// Even if some text did become markup, it could run and fetch nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

const LEGEND: &str = "<p class=\"legend\"><span class=\"covered\">covered</span> <span class=\"partly\">partly covered\
                      </span> <span class=\"missed\">not covered</span> Open a scenario to see its path.</p>\n";

struct Page<'a> {
    gallery: &'a Gallery<'a>,
    places: &'a Places,
    body: String,
    /// How many scenarios have been written.
    scenarios: usize,
}

pub fn page(gallery: &Gallery, runs: &[Run], places: &Places) -> String {
    let mut page = Page { gallery, places, body: String::new(), scenarios: 0 };
    let mut contents = String::new();
    for (number, exhibit) in gallery.exhibits.iter().enumerate() {
        let run = runs.iter().find(|run| run.package.folder == exhibit.checked.package.folder);
        let _ = writeln!(contents, "<a href=\"#o{number}\">{}</a>", name(exhibit));
        page.section(number, exhibit, run.filter(|run| !run.is_invalid()));
    }
    let workspace = &gallery.analysis.workspace;
    let keys: Vec<_> = workspace.selected.iter().map(|&index| &*workspace.packages[index].key).collect();
    let (title, errors) = (escape(&keys.join(", ")), gallery.errors(runs));
    let is_ok = errors.is_empty() && runs.iter().all(Run::has_passed);
    let summary = unstyled(&text::run_summary(runs, errors.len(), is_ok));
    let verdict = if is_ok { Tone::Green } else { Tone::Red }.name();
    let errors = preformatted(&text::findings(&errors, places));
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>\n{}</style>\n\
         <header>\n<h1>{title}</h1>\n<p class=\"{verdict}\">{summary}</p>\n<nav>\n{contents}</nav>\n{errors}</header>\n\
         {}</html>\n",
        style(page.scenarios),
        page.body
    )
}

fn style(scenarios: usize) -> String {
    let mut style = [svg::SHAPES, include_str!("page.css")].concat();
    let coverage = [(".covered, .met::after", Tone::Green), (".partly", Tone::Amber), (".missed", Tone::Red)];
    let coverage = coverage.map(|(selector, tone)| (selector.to_owned(), "color", tone.colours()));
    for (selector, property, (light, dark)) in svg::palette().chain(coverage) {
        let _ = writeln!(style, "{selector} {{ {property}: light-dark({light}, {dark}) }}");
    }
    for number in 0..scenarios {
        let _ = writeln!(style, "section:has(#s{number}[open]) .s{number} {{ opacity: 1 }}");
    }
    style
}

impl Page<'_> {
    fn section(&mut self, number: usize, exhibit: &Exhibit, run: Option<&Run>) {
        let document = &exhibit.object.source.document;
        let all = run.map(Run::covered).unwrap_or_default();
        let covered = all.iter().find(|covered| covered.document.file() == document.file());
        let mut verdicts: Vec<_> = run.iter().flat_map(|run| &run.verdicts).collect();
        verdicts.retain(|verdict| exhibit.is_subject_of(&verdict.scenario));
        verdicts.sort_by_key(|verdict| verdict.status == Status::Passed);

        let _ = writeln!(self.body, "<section id=\"o{number}\">\n<h2>{}</h2>", name(exhibit));
        match exhibit.diagram() {
            Some(diagram) => {
                let coverage = covered.map(|covered| self.coverage(exhibit, covered, &verdicts));
                let picture = svg::inline(&diagram, self.gallery.direction, coverage.as_ref());
                let legend = if coverage.is_some() { LEGEND } else { "" };
                let _ = writeln!(self.body, "<figure>\n{legend}{picture}</figure>");
            }
            None if exhibit.object.kind == Kind::WorkRule => {}
            None => self.body += "<figure class=\"red\">Its file has errors that keep it from being drawn.</figure>\n",
        }
        self.body += "<aside>\n";
        covered.iter().for_each(|covered| self.counters(covered));
        verdicts.iter().for_each(|verdict| self.scenario(verdict));
        if run.is_some() && verdicts.is_empty() {
            self.body += "<p class=\"grey\">No scenarios.</p>\n";
        }
        self.body += "</aside>\n</section>\n";
    }

    fn coverage(&self, exhibit: &Exhibit, all: &Covered, verdicts: &[&Verdict]) -> Coverage {
        let (mut coverage, Exhibit { checked, object }) = (Coverage::of(all), exhibit);
        for (number, &verdict) in (self.scenarios..).zip(verdicts) {
            if object.kind == Kind::Process
                && let Some(Compiled { program, .. }) = checked.programs.get(&object.identity)
            {
                coverage.credit(number, &ProcessCoverage::of(program, verdict.instances.iter()).covered());
            } else {
                let types = TaskTypeCoverage::all(checked, std::slice::from_ref(verdict));
                let own = types.iter().filter(|it| it.object.identity == object.identity);
                own.for_each(|own| coverage.credit(number, &own.covered()));
            }
        }
        coverage
    }

    fn counters(&mut self, covered: &Covered) {
        self.body += "<table>\n";
        for (key, counter) in covered.counters.iter().filter(|(_, counter)| counter.total() > 0) {
            let (name, done, total) = (text::counter_name(key), counter.covered(), counter.total());
            let _ = writeln!(
                self.body,
                "<tr><th>{name}</th><td><meter max=\"{total}\" value=\"{done}\"></meter></td><td>{done}/{total}</td></tr>"
            );
        }
        self.body += "</table>\n";
        let missing = covered.items().filter(|item| !item.covered).map(|item| {
            let place = self.places.of(&covered.span(item)).to_string();
            format!("<li>{} <small>{}</small></li>\n", escape(&item.name), escape(&place))
        });
        let missing: Vec<_> = missing.collect();
        if !missing.is_empty() {
            let (count, items) = (missing.len(), missing.concat());
            let _ = writeln!(self.body, "<details><summary>{count} not covered</summary><ul>\n{items}</ul></details>");
        }
    }

    /// All share one `name`, so that opening one closes the one before.
    fn scenario(&mut self, verdict: &Verdict) {
        let (tone, word) = match verdict.status {
            Status::Passed => (Tone::Green, "passed"),
            Status::Failed => (Tone::Red, "failed"),
            Status::Error => (Tone::Red, "could not run"),
        };
        let _ = writeln!(
            self.body,
            "<details name=\"scenario\" id=\"s{}\"><summary><b class=\"{}\">{}</b> {} <small>{}</small></summary><ol>",
            self.scenarios,
            tone.name(),
            word,
            escape(&verdict.scenario.file.name),
            escape(&verdict.scenario.source.path),
        );
        for entry in text::timeline(verdict, self.places) {
            let (class, text) = match &entry {
                Entry::Step { text, is_met: true } => ("step met", text),
                Entry::Step { text, is_met: false } => ("step", text),
                Entry::Clock(text) => ("clock", text),
                Entry::Cause(text) => ("cause", text),
                Entry::Effect(text) => ("effect", text),
                Entry::Failure(text) => ("failure red", text),
            };
            let _ = writeln!(self.body, "<li class=\"{class}\">{}</li>", escape(text));
        }
        let failures = preformatted(&text::failures(verdict, &mut Excerpts::new(self.places)));
        let _ = writeln!(self.body, "</ol>{failures}</details>");
        self.scenarios += 1;
    }
}

fn name(exhibit: &Exhibit) -> String {
    let noun = match exhibit.object.kind {
        Kind::Process => "process",
        Kind::TaskType => "task type",
        _ => "rule",
    };
    format!("<small>{noun}</small> {}", escape(&exhibit.object.identity))
}

fn escape(text: &str) -> String {
    encode_text(&*Text::new(text)).into_owned()
}

/// A report for the terminal, without its colours.
fn unstyled(report: &str) -> String {
    encode_text(anstream::adapter::strip_str(report).to_string().trim_end()).into_owned()
}

fn preformatted(report: &str) -> String {
    if report.is_empty() { String::new() } else { format!("<pre>{}</pre>\n", unstyled(report)) }
}
