//! Shapes as SVG elements.

use std::fmt::Write;

use html_escape::encode_text;

use super::figure::{Look, Piece, Point, Shape};
use crate::graph::coverage::Coverage;
use crate::graph::diagram::Text;
use crate::suggest::listing;

const RADIUS: i32 = 7;
/// The length of an arrow's head.
const HEAD: i32 = 7;

/// With coverage, colour says nothing else. The class `s<n>` marks what the scenario with that number reaches.
pub fn piece(piece: &Piece, coverage: Option<&Coverage>, out: &mut String) {
    match coverage.map(|coverage| coverage.at(&piece.items)) {
        None => _ = write!(out, "<g class=\"{}\">", piece.tone.name()),
        Some(None) => *out += "<g class=\"grey\">",
        Some(Some(tally)) => {
            let scenarios: String = tally.scenarios.iter().map(|number| format!(" s{number}")).collect();
            let _ = write!(out, "<g class=\"item {}{scenarios}\">", tally.class());
            if !tally.missing.is_empty() {
                let names = Text::new(&listing(tally.missing.iter().map(String::as_str)));
                let _ = write!(out, "<title>missing {}</title>", encode_text(&*names));
            }
        }
    }
    piece.shapes.iter().for_each(|it| *out += &shape(it));
    *out += "</g>\n";
}

fn shape(shape: &Shape) -> String {
    match shape {
        &Shape::Box { at, width, height, look } => outline(at, width, height, look),
        Shape::Text { at: (x, y), width, face, text } => format!(
            r#"<text class="{}" x="{x}" y="{y}" textLength="{width}" lengthAdjust="spacingAndGlyphs">{}</text>"#,
            face.class(),
            encode_text(text)
        ),
        Shape::Icon { at: (x, y), topic } => {
            format!(r#"<path class="icon" transform="translate({x} {y})" d="{}"/>"#, topic.icon())
        }
        Shape::Wire { points, is_dashed, has_head } => wire(points, *is_dashed, *has_head),
    }
}

fn outline((x, y): Point, width: i32, height: i32, look: Look) -> String {
    let rect = |class, radius| {
        format!(r#"<rect class="{class}" x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}"/>"#)
    };
    let (right, bottom, middle) = (x + width, y + height, y + height / 2);
    match look {
        Look::Card => rect("card", RADIUS),
        Look::Frame => rect("frame", RADIUS),
        Look::Caption => rect("card", 10),
        Look::Strip => rect("strip", 3),
        Look::Dot => rect("tip", width / 2),
        Look::Head => {
            let corners = [(x, bottom), (x, y), (right, y), (right, bottom)];
            format!(r#"<path class="card" d="{}z"/>"#, rounded(&corners))
        }
        Look::Guard => {
            let (left, far) = (x + 9, right - 9);
            format!(
                r#"<path class="card" d="M{x} {middle}L{left} {y}H{far}L{right} {middle}L{far} {bottom}H{left}z"/>"#
            )
        }
    }
}

/// `distance` from one point towards another, which lies straight across or straight down.
fn towards(from: Point, to: Point, distance: i32) -> Point {
    (from.0 + (to.0 - from.0).signum() * distance, from.1 + (to.1 - from.1).signum() * distance)
}

fn wire(points: &[Point], is_dashed: bool, has_head: bool) -> String {
    let (mut points, mut head) = (points.to_vec(), String::new());
    points.dedup();
    if let (true, [.., before, tip]) = (has_head, &mut points[..]) {
        let (x, y) = towards(*tip, *before, HEAD);
        let (dx, dy) = if x == tip.0 { (4, 0) } else { (0, 4) };
        head = format!(r#"<path class="tip" d="M{} {}L{} {}L{} {}z"/>"#, tip.0, tip.1, x - dx, y - dy, x + dx, y + dy);
        *tip = (x, y);
    }
    format!(r#"<path class="wire{}" d="{}"/>{head}"#, if is_dashed { " dashed" } else { "" }, rounded(&points))
}

/// Path data through the points, with round corners.
fn rounded(points: &[Point]) -> String {
    let (Some(first), Some(last)) = (points.first(), points.last()) else { return String::new() };
    let mut data = format!("M{} {}", first.0, first.1);
    let turns = points.array_windows().filter(|[before, _, after]| before.0 != after.0 && before.1 != after.1);
    for &[before, corner, after] in turns {
        let room = |other: Point| ((other.0 - corner.0).abs() + (other.1 - corner.1).abs()) / 2;
        let (from, to) =
            (towards(corner, before, RADIUS.min(room(before))), towards(corner, after, RADIUS.min(room(after))));
        let _ = write!(data, "L{} {}Q{} {} {} {}", from.0, from.1, corner.0, corner.1, to.0, to.1);
    }
    format!("{data}L{} {}", last.0, last.1)
}
