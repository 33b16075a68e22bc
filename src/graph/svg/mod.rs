//! Diagrams as SVG, laid out here: no other program, font or script is needed.

mod card;
mod chain;
mod figure;
mod flow;
mod paint;
mod text;

use std::fmt::Write;

use html_escape::encode_double_quoted_attribute;

use super::Direction;
use super::coverage::Coverage;
use super::diagram::Diagram;
use super::topic::Tone;
use figure::Figure;

/// Stages that would be wider than this side by side run downwards.
const WIDEST_ROW: i32 = 1500;
/// The room for a heading and the asides, however narrow the chain.
const LEAST_ROOM: i32 = 760;
const MARGIN: i32 = 24;

/// A file of its own.
pub fn document(diagrams: &[Diagram], direction: Option<Direction>) -> String {
    let all = Figure::stack(diagrams.iter().map(|diagram| picture(diagram, direction)), 2 * MARGIN);
    let titles: Vec<_> = diagrams.iter().map(|diagram| &*diagram.heading.title).collect();
    element(all, &titles.join(", "), &format!("<style>\n{}</style>\n", style()), None)
}

/// For a page that has [`SHAPES`] and the [`palette`] in its style.
pub fn inline(diagram: &Diagram, direction: Option<Direction>, coverage: Option<&Coverage>) -> String {
    element(picture(diagram, direction), &diagram.heading.title, "", coverage)
}

/// A selector, a property, and its values on a light and on a dark ground.
pub type Paint = (String, &'static str, (&'static str, &'static str));

/// All of the style but the colours.
pub const SHAPES: &str = include_str!("style.css");

pub fn palette() -> impl Iterator<Item = Paint> {
    let fills = [
        (".paper", ("#fff", "#12161d")),
        (".heading, .title, .prose, .code", ("#1b2230", "#e7ecf3")),
        (".label, .id", ("#566173", "#a3aebf")),
    ];
    let fills = fills.into_iter().map(|(selector, colours)| (selector.to_owned(), "fill", colours));
    fills.chain(Tone::ALL.map(|tone| (format!(".{}", tone.name()), "color", tone.colours())))
}

/// It uses neither variables nor `light-dark()`, which many programs that show SVG do not know.
fn style() -> String {
    let (mut light, mut dark) = (String::new(), String::new());
    for (selector, property, (on_light, on_dark)) in palette() {
        let _ = writeln!(light, "{selector} {{ {property}: {on_light} }}");
        let _ = writeln!(dark, "  {selector} {{ {property}: {on_dark} }}");
    }
    format!("{SHAPES}{light}@media (prefers-color-scheme: dark) {{\n{dark}}}\n")
}

/// Side by side is easier to take in, as long as it fits a screen.
pub fn fitting(diagram: &Diagram) -> Direction {
    if chain::breadth(&members(diagram)) <= WIDEST_ROW { Direction::Right } else { Direction::Down }
}

fn members(diagram: &Diagram) -> Vec<Figure> {
    diagram.chain.iter().map(|node| flow::apart(node, card::NARROWEST)).collect()
}

fn picture(diagram: &Diagram, direction: Option<Direction>) -> Figure {
    let tones: Vec<_> = diagram.chain.iter().map(|node| node.card.topic.tone()).collect();
    let chain = chain::chain(members(diagram), &tones, &diagram.links, direction.unwrap_or_else(|| fitting(diagram)));
    let room = chain.width.max(LEAST_ROOM);
    let asides = diagram.asides.iter().map(|node| flow::apart(node, card::WIDTH)).collect();
    Figure::stack([card::heading(&diagram.heading, room), chain, Figure::shelves(asides, room, MARGIN)], MARGIN)
}

fn element(content: Figure, title: &str, style: &str, coverage: Option<&Coverage>) -> String {
    let (width, height) = (content.width + 2 * MARGIN, content.height + 2 * MARGIN);
    // A page may shrink a picture to fit, but only while its text can be read.
    let least = width * 7 / 10;
    let mut figure = Figure::default();
    figure.place(content, (MARGIN, MARGIN));
    let mut out = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"graph\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" style=\"--least: {least}px\" role=\"img\" aria-label=\"{}\">\n\
         {style}<rect class=\"paper\" width=\"{width}\" height=\"{height}\" rx=\"10\"/>\n",
        encode_double_quoted_attribute(title)
    );
    figure.pieces.iter().for_each(|piece| paint::piece(piece, coverage, &mut out));
    out + "</svg>\n"
}
