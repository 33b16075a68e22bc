//! What a picture shows, whatever its format.

use unicode_normalization::UnicodeNormalization;

use super::topic::Topic;
use crate::report::printable;
use crate::yaml::NodeId;

pub struct Diagram {
    pub heading: Card,
    /// The start and the stages, or the statuses, in reading order.
    pub chain: Vec<Node>,
    pub links: Vec<Link>,
    /// What stands outside the chain: handlers, tables, a task's gate and its acceptance.
    pub asides: Vec<Node>,
}

/// An arrow between two members of the chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub from: usize,
    pub to: usize,
    /// `to` depends on `from`, but need not wait for its end.
    pub is_loose: bool,
}

/// A card, and the box under it if it holds anything.
pub struct Node {
    /// The flow passes the node by unless this holds.
    pub guard: Option<Line>,
    pub card: Card,
    /// The ways through the box, side by side.
    pub lanes: Vec<Lane>,
    /// What belongs to the node but is outside its flow, such as a timer or a compensation.
    pub attached: Vec<Node>,
    /// The flow stops here, whatever the lanes do.
    pub ends: bool,
}

#[derive(Default)]
pub struct Lane {
    pub caption: Option<Line>,
    /// It is taken after an error or a timeout.
    pub is_detour: bool,
    pub steps: Vec<Node>,
}

pub struct Card {
    pub topic: Topic,
    /// What kind of thing it is, in the package's own words.
    pub tag: &'static str,
    pub title: Text,
    /// The id, where the title is a display name.
    pub id: Option<Text>,
    pub lines: Vec<Line>,
    pub items: Items,
}

pub struct Line {
    pub label: Text,
    pub text: Text,
    pub is_code: bool,
    pub items: Items,
}

/// The nodes of the file at which the coverage items that a part stands for are declared.
pub type Items = Vec<NodeId>;

/// Text on one line, in which every character is visible and allowed in XML. A format need only escape its own syntax.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text(String);

impl Text {
    pub fn new(text: &str) -> Self {
        let words: Vec<_> = text.split_whitespace().collect();
        let mut shown = String::new();
        for character in printable(&words.join(" ")).nfc() {
            match character {
                // The first two ranges would reorder the text around them, and XML forbids the third.
                '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}'..='\u{ffff}' => {
                    shown.extend(character.escape_unicode());
                }
                _ => shown.push(character),
            }
        }
        Self(shown)
    }
}

impl std::ops::Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Line {
    pub fn prose(label: &str, text: impl AsRef<str>) -> Self {
        Self { label: Text::new(label), text: Text::new(text.as_ref()), is_code: false, items: Vec::new() }
    }

    pub fn code(label: &str, text: impl AsRef<str>) -> Self {
        Self { is_code: true, ..Self::prose(label, text) }
    }

    pub fn covering(mut self, item: NodeId) -> Self {
        self.items.push(item);
        self
    }
}

impl Card {
    pub fn new(topic: Topic, tag: &'static str, title: &str) -> Self {
        Self { topic, tag, title: Text::new(title), id: None, lines: Vec::new(), items: Vec::new() }
    }

    /// For a thing with an id, and perhaps a display name.
    pub fn named(topic: Topic, tag: &'static str, id: &str, name: &str) -> Self {
        match Self::new(topic, tag, name) {
            card if card.title.is_empty() || name == id => Self::new(topic, tag, id),
            card => Self { id: Some(Text::new(id)), ..card },
        }
    }

    pub fn with(mut self, lines: impl IntoIterator<Item = Line>) -> Self {
        self.lines.extend(lines);
        self
    }

    pub fn covering(mut self, item: NodeId) -> Self {
        self.items.push(item);
        self
    }

    /// A box with one way through it.
    pub fn holding(self, steps: Vec<Node>) -> Node {
        let lanes = (!steps.is_empty()).then(|| Lane { steps, ..Lane::default() });
        Node { lanes: lanes.into_iter().collect(), ..self.into() }
    }
}

impl From<Card> for Node {
    fn from(card: Card) -> Self {
        Self { guard: None, card, lanes: Vec::new(), attached: Vec::new(), ends: false }
    }
}

impl Node {
    /// Whether the flow can come out of the node once it has gone in.
    pub fn is_passable(&self) -> bool {
        !self.ends && (self.lanes.is_empty() || self.lanes.iter().any(Lane::goes_on))
    }

    pub fn goes_on(&self) -> bool {
        self.guard.is_some() || self.is_passable()
    }
}

impl Lane {
    pub fn new(caption: Line, steps: Vec<Node>) -> Self {
        Self { caption: Some(caption), is_detour: false, steps }
    }

    pub fn detour(caption: Line, steps: Vec<Node>) -> Self {
        Self { is_detour: true, ..Self::new(caption, steps) }
    }

    pub fn goes_on(&self) -> bool {
        self.steps.iter().all(Node::goes_on)
    }
}
