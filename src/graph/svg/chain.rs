//! Lays out stages or statuses in a line, with the links between them.
//!
//! Neighbours are joined directly. Any other link runs beside the line, forwards on one side and backwards on the other,
//! and those that lead to one place share a track. So no link meets a box, and even a full lifecycle needs few tracks.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::figure::{Figure, Point, Shape};
use crate::graph::Direction;
use crate::graph::diagram::Link;
use crate::graph::topic::Tone;

const GAP: i32 = 36;
/// Between tracks, and before the first.
const PITCH: i32 = 12;
const CLEARANCE: i32 = 22;
/// How far the link back to a neighbour is from the link forward.
const BACK: i32 = 10;
/// How far below their tops neighbours that stand side by side are joined.
const SHOULDER: i32 = 14;

/// Where a figure lies, along the line and across it. The links between neighbours run where `across` is 0.
struct Slot {
    along: RangeInclusive<i32>,
    across: RangeInclusive<i32>,
}

impl Slot {
    /// A link leaves from the half that is nearer to its target, and arrives in the half that is nearer to its source.
    fn port(&self, is_late: bool) -> i32 {
        let inset = ((self.along.end() - self.along.start()) / 3).min(48);
        if is_late { self.along.end() - inset } else { self.along.start() + inset }
    }

    fn side(&self, is_forward: bool) -> i32 {
        if is_forward { *self.across.start() } else { *self.across.end() }
    }
}

/// How wide the figures are side by side.
pub fn breadth(figures: &[Figure]) -> i32 {
    figures.iter().map(|figure| figure.width + GAP).sum()
}

/// A link has the tone of its target, by which the eye can follow it.
pub fn chain(figures: Vec<Figure>, tones: &[Tone], links: &[Link], direction: Direction) -> Figure {
    let slots = slots(&figures, direction);
    let (direct, routed): (Vec<_>, Vec<_>) = links.iter().copied().partition(|link| link.from.abs_diff(link.to) == 1);
    let direct = direct.into_iter().map(|link| {
        let (from, to) = (&slots[link.from].along, &slots[link.to].along);
        let forwards = vec![(*from.end(), 0), (*to.start(), 0)];
        (link, if link.from < link.to { forwards } else { vec![(*from.start(), BACK), (*to.end(), BACK)] })
    });
    let tracks = tracks(&slots, &routed);
    let routed = routed.iter().map(|&link| {
        let (from, to, is_forward) = (&slots[link.from], &slots[link.to], link.from < link.to);
        let (out, into, track) = (from.port(is_forward), to.port(!is_forward), tracks[&(is_forward, link.to)]);
        (link, vec![(out, from.side(is_forward)), (out, track), (into, track), (into, to.side(is_forward))])
    });
    let wires: Vec<_> = direct.chain(routed).collect();

    let extents = || slots.iter().flat_map(|slot| [slot.side(true), slot.side(false)]).chain(tracks.values().copied());
    let (least, most) = (extents().min().unwrap_or(0), extents().max().unwrap_or(0));
    let point = |(along, across): Point| match direction {
        Direction::Right => (along, across - least),
        Direction::Down => (across - least, along),
    };
    let (width, height) = point((0, most));
    let mut all = Figure::new(width, height);
    // The farthest first, so that where links leave together, the stretch up to each turn has that link's colour.
    for (link, points) in wires.into_iter().rev() {
        all.draw(tones[link.to], Shape::wire(Vec::from_iter(points.into_iter().map(point)), link.is_loose, true));
    }
    for (figure, slot) in figures.into_iter().zip(&slots) {
        all.place(figure, point((*slot.along.start(), *slot.across.start())));
    }
    all
}

fn slots(figures: &[Figure], direction: Direction) -> Vec<Slot> {
    let mut start = 0;
    let slot = |figure: &Figure| {
        let (length, breadth, anchor) = match direction {
            Direction::Right => (figure.width, figure.height, SHOULDER),
            Direction::Down => (figure.height, figure.width, figure.axis),
        };
        let along = start..=start + length;
        start += length + GAP;
        Slot { along, across: -anchor..=breadth - anchor }
    };
    figures.iter().map(slot).collect()
}

/// For each side and target, how far across its track runs: clear of the boxes and the shorter tracks that it passes.
fn tracks(slots: &[Slot], links: &[Link]) -> BTreeMap<(bool, usize), i32> {
    let mut spans = BTreeMap::new();
    for link in links {
        let (first, last) = spans.entry((link.from < link.to, link.to)).or_insert((link.to, link.to));
        (*first, *last) = (link.from.min(*first), link.from.max(*last));
    }
    let mut spans = Vec::from_iter(spans);
    spans.sort_by_key(|(_, (first, last))| last - first);
    let mut tracks = BTreeMap::<_, i32>::new();
    for (index, &(key @ (is_forward, _), (first, last))) in spans.iter().enumerate() {
        let boxes = slots[first..=last].iter().map(|slot| slot.side(is_forward).abs() + CLEARANCE);
        let passed =
            spans[..index].iter().filter(|((side, _), (from, to))| *side == is_forward && first < *to && *from < last);
        let distance = boxes.chain(passed.map(|(other, _)| tracks[other].abs() + PITCH)).max().unwrap_or(0);
        tracks.insert(key, if is_forward { -distance } else { distance });
    }
    tracks
}
