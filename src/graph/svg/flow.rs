//! Lays out a node. Processes are block-structured, so each box is laid out from those inside it, and nothing crosses.

use super::card::{self, WIDTH};
use super::figure::{Figure, Look, Shape};
use crate::graph::diagram::{Lane, Line, Node};
use crate::graph::topic::Tone;

/// The length of the arrow between two steps.
const GAP: i32 = 20;
/// Between a frame and what it holds, and between lanes.
const INSET: i32 = 10;
/// The height in which lanes part, and that in which they meet again.
const FAN: i32 = 12;
/// How far a bypass keeps from the step.
const BYPASS: i32 = 12;
const DOT: i32 = 8;

/// A node that no flow leads out of: a stage, a status, a handler.
pub fn apart(node: &Node, least: i32) -> Figure {
    if is_frame(node) { frame(node, false) } else { card::card(&node.card, Look::Card, least..=card::WIDEST) }
}

fn is_frame(node: &Node) -> bool {
    !node.lanes.is_empty() || !node.attached.is_empty()
}

fn step(node: &Node) -> Figure {
    let body = if is_frame(node) { frame(node, true) } else { card::card(&node.card, Look::Card, WIDTH..=WIDTH) };
    match &node.guard {
        Some(guard) => guarded(guard, body, node.is_passable()),
        None => body,
    }
}

/// The guard above the step, and a way round on the right.
fn guarded(guard: &Line, body: Figure, is_passable: bool) -> Figure {
    let guard = card::label(guard, Look::Guard, Tone::Grey);
    let (reach, middle) = (guard.width - guard.axis, guard.height / 2);
    let mut figure = column(vec![(guard, true), (body, true)]);
    let (axis, side, bottom) = (figure.axis, figure.width + BYPASS, figure.height);
    let (below, end) = (bottom + INSET, bottom + INSET + 6);
    figure.wire(Shape::wire(
        [(axis + reach, middle), (side, middle), (side, below), (axis, below), (axis, end)],
        true,
        false,
    ));
    if is_passable {
        figure.wire(Shape::line([(axis, bottom), (axis, end)]));
    }
    Figure { width: side + 1, height: end, ..figure }
}

/// One under another on one axis, with an arrow out of each that the flow can leave.
fn column(figures: Vec<(Figure, bool)>) -> Figure {
    let axis = figures.iter().map(|(figure, _)| figure.axis).max().unwrap_or(0);
    let (mut all, mut above) = (Figure { axis, ..Figure::default() }, None);
    for (figure, goes_on) in figures {
        let top = above.map_or(0, |_| all.height + GAP);
        if above == Some(true) {
            all.wire(Shape::arrow([(axis, all.height), (axis, top)]));
        }
        let left = axis - figure.axis;
        all.place(figure, (left, top));
        above = Some(goes_on);
    }
    all
}

fn lane(lane: &Lane, flows_out: bool) -> Figure {
    let tone = if lane.is_detour { Tone::Red } else { Tone::Grey };
    let caption = lane.caption.iter().map(|caption| (card::label(caption, Look::Caption, tone), true));
    let mut figure = column(caption.chain(lane.steps.iter().map(|node| (step(node), node.goes_on()))).collect());
    // Without a dot, the way round the last step would end in the air.
    if !flows_out && lane.steps.last().is_some_and(|last| last.guard.is_some()) {
        let at = (figure.axis - DOT / 2, figure.height);
        figure.draw(Tone::Grey, Shape::Box { at, width: DOT, height: DOT, look: Look::Dot });
        figure.height += DOT;
    }
    figure
}

/// Side by side, with the lines that lead into them from the top and, if the flow goes on, out at the bottom.
fn lanes(node: &Node, flows_out: bool) -> Figure {
    let is_single = node.lanes.len() == 1;
    let top = match (is_single, flows_out) {
        (true, false) => INSET,
        (true, true) => GAP,
        (false, _) => FAN + GAP,
    };
    let (mut all, mut ends) = (Figure::default(), Vec::new());
    for each in &node.lanes {
        let (figure, left) = (lane(each, flows_out), all.width + if ends.is_empty() { 0 } else { INSET + 4 });
        ends.push((left + figure.axis, top + figure.height));
        all.place(figure, (left, top));
    }
    let usual: Vec<_> =
        node.lanes.iter().zip(&ends).filter(|(lane, _)| !lane.is_detour).map(|(_, end)| end.0).collect();
    all.axis = usual.first().zip(usual.last()).map_or(all.width / 2, |(first, last)| (first + last) / 2);
    // A narrow first lane must not push the whole box to the right of the steps around it.
    all.axis = all.axis.max(all.width.min(WIDTH) / 2);
    let leaves = |lane: &Lane| flows_out && node.is_passable() && lane.goes_on();
    let meets = node.lanes.iter().zip(&ends).any(|(lane, end)| leaves(lane) && end.0 != all.axis);
    let (axis, meeting) = (all.axis, all.height + if meets { FAN } else { 0 });
    all.height = meeting + INSET;
    for (lane, &(x, bottom)) in node.lanes.iter().zip(&ends) {
        if flows_out || !is_single {
            all.wire(Shape::wire([(axis, 0), (axis, FAN), (x, FAN), (x, top)], lane.is_detour, true));
        }
        if leaves(lane) {
            all.wire(Shape::line([(x, bottom), (x, meeting), (axis, meeting), (axis, all.height)]));
        }
    }
    all
}

/// The card as a head, the lanes under it, and under those what is attached.
fn frame(node: &Node, flows_out: bool) -> Figure {
    let body = (!node.lanes.is_empty()).then(|| lanes(node, flows_out));
    let held = body.as_ref().map_or(0, |body| body.width);
    let attached = Figure::shelves(node.attached.iter().map(step_apart).collect(), held, INSET);
    let width = (held.max(attached.width) + 2 * INSET).max(WIDTH);
    let head = card::card(&node.card, Look::Head, width..=width);

    let mut inside = Figure::new(width, 0);
    inside.place(head, (0, 0));
    if let Some(body) = body {
        let left = (width - body.width) / 2;
        inside.axis = left + body.axis;
        inside.place(body, (left, inside.height));
    }
    if !node.attached.is_empty() {
        if !node.lanes.is_empty() {
            inside.wire(Shape::wire([(0, inside.height), (width, inside.height)], true, false));
        }
        let left = (width - attached.width) / 2;
        inside.place(attached, (left, inside.height + INSET));
        inside.height += INSET;
    }
    let mut figure = Figure { axis: inside.axis, ..Figure::default() };
    figure.draw(node.card.topic.tone(), Shape::Box { at: (0, 0), width, height: inside.height, look: Look::Frame });
    figure.place(inside, (0, 0));
    figure
}

/// What is attached is as wide as a step, however long its text.
fn step_apart(node: &Node) -> Figure {
    if is_frame(node) { frame(node, false) } else { step(node) }
}
