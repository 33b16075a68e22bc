//! The boxes that hold text.

use super::figure::{Figure, Look, Piece, Shape};
use super::text::{Face, wrap};
use crate::graph::diagram::{Card, Items, Line};
use crate::graph::topic::Tone;

/// The width of a step.
pub const WIDTH: i32 = 224;
/// The bounds of a card whose text decides its width.
pub const NARROWEST: i32 = 120;
pub const WIDEST: i32 = 480;
const PADDING: (i32, i32) = (10, 7);
const ICON: i32 = 17;

/// Rows of text that grow downwards.
#[derive(Default)]
struct Writer {
    figure: Figure,
    /// The rows that have coverage of their own: top, bottom, items and text.
    marked: Vec<(i32, i32, Items, Vec<Shape>)>,
    plain: Vec<Shape>,
}

impl Writer {
    fn rows(&mut self, texts: &[(Face, &str)], x: i32, limit: i32) -> Vec<Shape> {
        let mut shapes = Vec::new();
        for row in wrap(texts, limit - x) {
            let size = row.iter().map(|run| run.face.size()).fold(12, i32::max);
            for run in row {
                self.figure.width = self.figure.width.max(x + run.x + run.width);
                shapes.push(Shape::text(run, (x, self.figure.height + size + 1)));
            }
            self.figure.height += size + size / 3 + 1;
        }
        shapes
    }

    fn write(&mut self, texts: &[(Face, &str)], x: i32, limit: i32) {
        let shapes = self.rows(texts, x, limit);
        self.plain.extend(shapes);
    }

    fn card(card: &Card, title: Face, limit: i32) -> Self {
        let (mut writer, tag) = (Self::default(), card.tag.to_uppercase());
        writer.plain.push(Shape::Icon { at: (0, 3), topic: card.topic });
        let beside = [(Face::Tag, tag.as_str()), (title, &card.title)];
        if card.id.is_none() && title == Face::Title && wrap(&beside, limit - ICON).len() == 1 {
            writer.write(&beside, ICON, limit);
        } else {
            writer.write(&[beside[0], (Face::Id, card.id.as_deref().unwrap_or_default())], ICON, limit);
            writer.write(&beside[1..], 0, limit);
        }
        for line in &card.lines {
            let top = writer.figure.height;
            let shapes = writer.rows(&runs(line), 0, limit);
            if line.items.is_empty() {
                writer.plain.extend(shapes);
            } else {
                writer.marked.push((top, writer.figure.height, line.items.clone(), shapes));
            }
        }
        writer
    }

    /// Puts the text in a box at least `least` wide.
    fn boxed(self, look: Look, tone: Tone, items: &Items, least: i32, (left, top): (i32, i32)) -> Figure {
        let (width, height) = (least.max(self.figure.width + 2 * left), self.figure.height + 2 * top);
        let outline = Shape::Box { at: (-left, -top), width, height, look };
        let mut pieces =
            vec![Piece { tone, items: items.clone(), shapes: Vec::from_iter([outline].into_iter().chain(self.plain)) }];
        for (from, to, items, mut shapes) in self.marked {
            let (at, width) = ((4 - left, from), width - 8);
            shapes.insert(0, Shape::Box { at, width, height: to - from, look: Look::Strip });
            pieces.push(Piece { tone, items, shapes });
        }
        let mut figure = Figure::new(width, height);
        figure.place(Figure { pieces, ..Figure::default() }, (left, top));
        figure
    }
}

fn runs(line: &Line) -> [(Face, &str); 2] {
    [(Face::Label, &line.label), (if line.is_code { Face::Code } else { Face::Prose }, &line.text)]
}

/// As narrow as its text allows, within `widths`.
pub fn card(card: &Card, look: Look, widths: std::ops::RangeInclusive<i32>) -> Figure {
    let writer = Writer::card(card, Face::Title, widths.end() - 2 * PADDING.0);
    writer.boxed(look, card.topic.tone(), &card.items, *widths.start(), PADDING)
}

/// The title of a picture. It has no box.
pub fn heading(card: &Card, limit: i32) -> Figure {
    let Writer { figure, plain: shapes, .. } = Writer::card(card, Face::Heading, limit);
    Figure { pieces: vec![Piece { tone: Tone::Grey, items: Items::new(), shapes }], ..figure }
}

/// A guard, or the caption of a lane.
pub fn label(line: &Line, look: Look, tone: Tone) -> Figure {
    let (mut writer, padding) = (Writer::default(), if look == Look::Guard { (14, 4) } else { (9, 2) });
    writer.write(&runs(line), 0, WIDTH - 2 * padding.0);
    writer.boxed(look, tone, &line.items, 0, padding)
}
