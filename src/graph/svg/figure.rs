//! Shapes with a size, and the ways to put them together.

use super::text::{Face, Run};
use crate::graph::diagram::Items;
use crate::graph::topic::{Tone, Topic};

pub type Point = (i32, i32);

#[derive(Default)]
pub struct Figure {
    pub width: i32,
    pub height: i32,
    /// The `x` at which the flow enters at the top and leaves at the bottom.
    pub axis: i32,
    /// In the order of painting.
    pub pieces: Vec<Piece>,
}

/// Shapes that share their colour and their coverage.
pub struct Piece {
    pub tone: Tone,
    pub items: Items,
    pub shapes: Vec<Shape>,
}

pub enum Shape {
    Box {
        at: Point,
        width: i32,
        height: i32,
        look: Look,
    },
    /// `at` is the start of the baseline.
    Text {
        at: Point,
        width: i32,
        face: Face,
        text: String,
    },
    Icon {
        at: Point,
        topic: Topic,
    },
    Wire {
        points: Vec<Point>,
        is_dashed: bool,
        has_head: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Look {
    Card,
    /// The card at the top of a frame, with square lower corners.
    Head,
    Frame,
    Guard,
    Caption,
    /// Lies under a line of a card, and shows only in the colours of coverage.
    Strip,
    /// Where a flow runs out.
    Dot,
}

impl Shape {
    pub fn text(run: Run, (x, y): Point) -> Self {
        Self::Text { at: (x + run.x, y), width: run.width, face: run.face, text: run.text.trim_end().to_owned() }
    }

    pub fn line(points: impl Into<Vec<Point>>) -> Self {
        Self::wire(points, false, false)
    }

    pub fn arrow(points: impl Into<Vec<Point>>) -> Self {
        Self::wire(points, false, true)
    }

    pub fn wire(points: impl Into<Vec<Point>>, is_dashed: bool, has_head: bool) -> Self {
        Self::Wire { points: points.into(), is_dashed, has_head }
    }

    fn points(&mut self) -> &mut [Point] {
        match self {
            Self::Box { at, .. } | Self::Text { at, .. } | Self::Icon { at, .. } => std::slice::from_mut(at),
            Self::Wire { points, .. } => points,
        }
    }
}

impl Figure {
    pub fn new(width: i32, height: i32) -> Self {
        Self { width, height, axis: width / 2, pieces: Vec::new() }
    }

    /// Adds a shape that stands for nothing that scenarios could cover.
    pub fn draw(&mut self, tone: Tone, shape: Shape) {
        self.pieces.push(Piece { tone, items: Items::new(), shapes: vec![shape] });
    }

    pub fn wire(&mut self, shape: Shape) {
        self.draw(Tone::Grey, shape);
    }

    /// Puts `inner` with its upper left corner at a point, and grows to hold it.
    pub fn place(&mut self, mut inner: Self, (x, y): Point) {
        for point in inner.pieces.iter_mut().flat_map(|piece| &mut piece.shapes).flat_map(Shape::points) {
            *point = (point.0 + x, point.1 + y);
        }
        self.pieces.append(&mut inner.pieces);
        (self.width, self.height) = (self.width.max(x + inner.width), self.height.max(y + inner.height));
    }

    /// Rows of figures, each as long as `width` allows.
    pub fn shelves(figures: Vec<Self>, width: i32, gap: i32) -> Self {
        let (mut all, mut x, mut y) = (Self::default(), 0, 0);
        for figure in figures {
            if x > 0 && x + figure.width > width {
                (x, y) = (0, all.height + gap);
            }
            let next = x + figure.width + gap;
            all.place(figure, (x, y));
            x = next;
        }
        all
    }

    /// One under another.
    pub fn stack(figures: impl IntoIterator<Item = Self>, gap: i32) -> Self {
        Self::shelves(figures.into_iter().filter(|figure| figure.height > 0).collect(), 0, gap)
    }
}
