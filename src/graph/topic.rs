//! What a card is about, and the colour and icon that say so.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Start,
    Stage,
    Person,
    Vote,
    Call,
    Table,
    Memory,
    Event,
    Time,
    Data,
    Failure,
    Undo,
    Fork,
    Group,
    Attempt,
    Pause,
    Running,
    Waiting,
    Success,
    Cancelled,
    Milestone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Grey,
    Blue,
    Violet,
    Teal,
    Amber,
    Red,
    Green,
}

impl Tone {
    pub const ALL: [Self; 7] = [Self::Grey, Self::Blue, Self::Violet, Self::Teal, Self::Amber, Self::Red, Self::Green];

    pub fn name(self) -> &'static str {
        ["grey", "blue", "violet", "teal", "amber", "red", "green"][self as usize]
    }

    /// Its colour on a light ground, and on a dark one.
    pub fn colours(self) -> (&'static str, &'static str) {
        match self {
            Self::Grey => ("#566173", "#9aa6b8"),
            Self::Blue => ("#1f5fd1", "#74a9ff"),
            Self::Violet => ("#7443d6", "#b69cff"),
            Self::Teal => ("#08727d", "#4cc6d1"),
            Self::Amber => ("#9a5b00", "#e8b04a"),
            Self::Red => ("#c22a36", "#ff858b"),
            Self::Green => ("#17753a", "#5ccb7c"),
        }
    }
}

impl Topic {
    pub fn tone(self) -> Tone {
        use Topic::*;
        match self {
            Stage | Data | Fork | Group | Attempt | Waiting | Cancelled => Tone::Grey,
            Person | Vote | Running => Tone::Blue,
            Call | Memory => Tone::Violet,
            Start | Table | Event | Milestone => Tone::Teal,
            Time | Undo | Pause => Tone::Amber,
            Failure => Tone::Red,
            Success => Tone::Green,
        }
    }

    /// An SVG path, to be stroked, in a square of 12.
    pub fn icon(self) -> &'static str {
        macro_rules! ringed {
            ($inside:literal) => {
                concat!("M1 6a5 5 0 1 0 10 0A5 5 0 1 0 1 6", $inside)
            };
        }
        match self {
            Self::Start | Self::Running => "M3 1.5v9L10.5 6z",
            Self::Stage => "M1 2h10v8H1zM1 5h10",
            Self::Person => "M3.8 3.5a2.2 2.2 0 1 0 4.4 0a2.2 2.2 0 1 0-4.4 0M1.5 11c.5-4 8.5-4 9 0",
            Self::Vote => "M1.5 1.5h9v9h-9zM3.8 6.2l1.6 1.6 2.9-3.5",
            Self::Call => "M1 6h7M5.5 3.5L8 6 5.5 8.5M8 1.5h3v9H8",
            Self::Table => "M1 1.5h10v9H1zM1 4.5h10M1 7.5h10M7 1.5v9",
            Self::Memory => "M1.5 3c0-2.5 9-2.5 9 0s-9 2.5-9 0v6c0 2.5 9 2.5 9 0V3",
            Self::Event => "M1 2.5h10v7.5H1zM1 3l5 4 5-4",
            Self::Time => ringed!("M6 3.2V6l2 1.3"),
            Self::Data => "M1.5 10.5L2 8l6.5-6.5 2 2L4 10z",
            Self::Failure => "M7 1L2.5 7H6l-1 4 4.5-6H6z",
            Self::Undo => "M4 1.5L1.5 4 4 6.5M1.5 4h6a3 3 0 0 1 0 6.5H4",
            Self::Fork => "M6 1v4M2 11V5h8v6",
            Self::Group => "M1.5 2.5h9M1.5 6h9M1.5 9.5h9",
            Self::Attempt => "M6 1l4.5 1.5C10.5 7 9 9.5 6 11 3 9.5 1.5 7 1.5 2.5z",
            Self::Pause => "M4 2v8M8 2v8",
            Self::Waiting => ringed!(""),
            Self::Success => ringed!("M3.8 6.2l1.6 1.6 2.9-3.3"),
            Self::Cancelled => ringed!("M4.2 4.2l3.6 3.6M7.8 4.2L4.2 7.8"),
            Self::Milestone => "M2.5 11V1.5h8l-2 2.5 2 2.5h-8",
        }
    }
}
