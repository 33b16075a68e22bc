//! Diagrams as one Mermaid flowchart. Its ids are numbers of our own, so an author's text stands only inside quotes.

use std::fmt::Write;

use super::diagram::{Card, Diagram, Lane, Line, Node};
use super::topic::Tone;
use super::{Direction, svg};

#[derive(Default)]
struct Chart {
    out: String,
    depth: usize,
    ids: usize,
}

/// An arrow that waits for whatever comes next.
struct Exit {
    from: String,
    label: String,
    is_dashed: bool,
}

impl Exit {
    fn from(id: &str) -> Self {
        Self { from: id.to_owned(), label: String::new(), is_dashed: false }
    }
}

/// Mermaid's own width would break most lines of a card.
const SETTINGS: &str = "%%{init: {'flowchart': {'wrappingWidth': 300, 'rankSpacing': 30, 'nodeSpacing': 30}}}%%";

pub fn flowchart(diagrams: &[Diagram], direction: Option<Direction>) -> String {
    let direction = |diagram| match direction.unwrap_or_else(|| svg::fitting(diagram)) {
        Direction::Right => "LR",
        Direction::Down => "TB",
    };
    let outer = if let [only] = diagrams { direction(only) } else { "TB" };
    let mut chart = Chart { out: format!("flowchart {outer}\n"), depth: 1, ids: 0 };
    chart.line(SETTINGS);
    match diagrams {
        [only] => chart.diagram(only),
        _ => {
            let frames: Vec<_> =
                diagrams.iter().map(|it| chart.frame(direction(it), |chart| chart.diagram(it)).0).collect();
            // Unlinked, they would all stand side by side.
            chart.line(&frames.join(" ~~~ "));
        }
    }
    // Only translucent fills, so that the text keeps the colour of the reader's theme.
    for (name, (colour, _)) in Tone::ALL.map(|tone| (tone.name(), tone.colours())) {
        chart.line(&format!("classDef {name} fill:{colour}22,stroke:{colour}"));
    }
    chart.line("classDef heading fill:none,stroke:none");
    chart.out
}

impl Chart {
    fn line(&mut self, text: &str) {
        let _ = writeln!(self.out, "{:width$}{text}", "", width = 2 * self.depth);
    }

    fn id(&mut self) -> String {
        self.ids += 1;
        format!("n{}", self.ids)
    }

    fn shape(&mut self, [open, close]: [&str; 2], label: &str, class: &str) -> String {
        let id = self.id();
        self.line(&format!("{id}{open}\"{label}\"{close}:::{class}"));
        id
    }

    fn card(&mut self, card: &Card) -> String {
        self.shape(["(", ")"], &label(card), card.topic.tone().name())
    }

    /// A subgraph has no title, since Mermaid leaves room for only one row there. The first node says what it is.
    fn frame<T>(&mut self, direction: &str, fill: impl FnOnce(&mut Self) -> T) -> (String, T) {
        let id = self.id();
        self.line(&format!("subgraph {id}[\" \"]"));
        self.depth += 1;
        self.line(&format!("direction {direction}"));
        let filled = fill(self);
        self.depth -= 1;
        self.line("end");
        self.line(&format!("style {id} fill:#8888880d,stroke:#88888888"));
        (id, filled)
    }

    fn join(&mut self, exits: Vec<Exit>, to: &str) {
        for Exit { from, label, is_dashed } in exits {
            let label = if label.is_empty() { label } else { format!("|\"{label}\"|") };
            self.line(&format!("{from} {}{label} {to}", if is_dashed { "-.->" } else { "-->" }));
        }
    }

    fn diagram(&mut self, diagram: &Diagram) {
        let heading = self.shape(["[", "]"], &label(&diagram.heading), "heading");
        let chain: Vec<_> = diagram.chain.iter().map(|node| self.apart(node)).collect();
        chain.iter().take(1).for_each(|first| self.line(&format!("{heading} ~~~ {first}")));
        for link in &diagram.links {
            self.join(vec![Exit { is_dashed: link.is_loose, ..Exit::from(&chain[link.from]) }], &chain[link.to]);
        }
        let asides: Vec<_> = diagram.asides.iter().map(|node| self.apart(node)).collect();
        if asides.len() > 1 {
            self.line(&asides.join(" ~~~ "));
        }
    }

    fn apart(&mut self, node: &Node) -> String {
        if node.lanes.is_empty() { self.card(&node.card) } else { self.frame("TB", |chart| chart.whole(node)).0 }
    }

    /// A node that no flow leads out of. Gives the id of its card.
    fn whole(&mut self, node: &Node) -> String {
        let (id, exits) = self.body(node);
        // An arrow that leads nowhere is not drawn, and its label would be lost with it.
        if exits.iter().any(|exit| !exit.label.is_empty()) {
            let end = self.shape(["((", "))"], "done", Tone::Grey.name());
            self.join(exits, &end);
        }
        id
    }

    /// Gives the id of the card, and the ways out.
    fn body(&mut self, node: &Node) -> (String, Vec<Exit>) {
        let id = self.card(&node.card);
        let mut exits: Vec<_> = node.lanes.iter().flat_map(|lane| self.lane(&id, lane)).collect();
        if node.lanes.is_empty() {
            exits.push(Exit::from(&id));
        }
        for attached in &node.attached {
            let other = self.whole(attached);
            self.line(&format!("{id} -.- {other}"));
        }
        exits.retain(|_| node.is_passable());
        (id, exits)
    }

    fn lane(&mut self, from: &str, lane: &Lane) -> Vec<Exit> {
        let label = lane.caption.as_ref().map(row).unwrap_or_default();
        let first = vec![Exit { label, is_dashed: lane.is_detour, ..Exit::from(from) }];
        lane.steps.iter().fold(first, |exits, node| self.step(exits, node))
    }

    fn step(&mut self, mut entries: Vec<Exit>, node: &Node) -> Vec<Exit> {
        let mut bypass = None;
        if let Some(guard) = &node.guard {
            let id = self.shape(["{{", "}}"], &row(guard), Tone::Grey.name());
            self.join(std::mem::replace(&mut entries, vec![Exit::from(&id)]), &id);
            bypass = Some(Exit { label: "else".to_owned(), is_dashed: true, from: id });
        }
        let (id, mut exits) =
            if node.lanes.is_empty() { self.body(node) } else { self.frame("TB", |chart| chart.body(node)).1 };
        self.join(entries, &id);
        exits.extend(bypass);
        exits
    }
}

fn label(card: &Card) -> String {
    let kind = format!("{} {}", card.tag.to_uppercase(), escape(card.id.as_deref().unwrap_or_default()));
    let title = (!card.title.is_empty()).then(|| format!("<b>{}</b>", escape(&card.title)));
    let rows = [kind.trim_end().to_owned()].into_iter().chain(title).chain(card.lines.iter().map(row));
    rows.collect::<Vec<_>>().join("<br>")
}

fn row(line: &Line) -> String {
    escape(format!("{} {}", &*line.label, &*line.text).trim())
}

/// A label is read as Mermaid's own syntax, then as Markdown, then as HTML. So only what is harmless in all of them
/// stays, and the rest is written as character codes.
fn escape(text: &str) -> String {
    // Mermaid 11 finds its icons, formulas, line breaks and inner marks even in decoded text. A word joiner parts them.
    const MARKS: [(&str, &str); 5] = [(":", "fa-"), ("$", "$"), ("\\", "n"), ("ﬂ", "°"), ("¶", "ß")];
    let mut out = String::new();
    for (at, character) in text.char_indices() {
        let (before, rest) = text.split_at(at);
        if MARKS.iter().any(|(first, second)| before.ends_with(first) && rest.starts_with(second)) {
            out += "#8288;";
        }
        let is_harmless = match character {
            // The lexer finds `direction LR` anywhere in a line, even between quotes.
            ' ' => !before.ends_with("direction"),
            // `www.` begins a link.
            '.' => !before.ends_with("www"),
            _ => character.is_alphanumeric() || ",-'()=?!/+".contains(character),
        };
        if is_harmless { out.push(character) } else { _ = write!(out, "#{};", u32::from(character)) }
    }
    out
}
