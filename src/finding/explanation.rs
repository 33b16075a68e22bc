//! The explanation of a code, as read from its Markdown file: a summary, then prose and examples.

const FENCE: &str = "```";

pub struct Explanation {
    /// One sentence.
    pub summary: &'static str,
    pub parts: Vec<Part>,
}

pub enum Part {
    Prose(&'static str),
    Example(Example),
}

/// A fenced block, whose info string is `<language> <role> <place> [<encoding>]`.
#[derive(Clone, Copy)]
pub struct Example {
    pub language: &'static str,
    pub role: Role,
    pub place: Place,
    pub encoding: Option<&'static str>,
    pub text: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Part of both the wrong and the right example.
    Given,
    /// Part of the version that is published, which a plan compares both examples with.
    Published,
    Wrong,
    Right,
}

/// Where in a package a fragment goes.
#[derive(Clone, Copy)]
pub enum Place {
    Steps,
    Stage,
    Table,
    Process,
    Manifest,
    Command,
    /// Relative to the package. Without a pointer the fragment is the whole file.
    File {
        path: &'static str,
        pointer: Option<&'static str>,
    },
}

impl Explanation {
    pub(super) fn parse(text: &'static str) -> Self {
        let (summary, rest) = text.split_once('\n').unwrap_or((text, ""));
        let parts = rest.split(FENCE).enumerate().filter_map(|(index, piece)| match index % 2 {
            0 => Some(piece.trim()).filter(|prose| !prose.is_empty()).map(Part::Prose),
            _ => Some(Part::Example(Example::parse(piece).expect("a test reads every explanation"))),
        });
        Self { summary: summary.trim_end(), parts: parts.collect() }
    }
}

impl Example {
    fn parse(block: &'static str) -> Option<Self> {
        let (info, text) = block.split_once('\n')?;
        let mut words = info.split_whitespace();
        let language = words.next()?;
        let role = match words.next()? {
            "given" => Role::Given,
            "published" => Role::Published,
            "wrong" => Role::Wrong,
            "right" => Role::Right,
            _ => return None,
        };
        let place = match words.next()? {
            "steps" => Place::Steps,
            "stage" => Place::Stage,
            "table" => Place::Table,
            "process" => Place::Process,
            "manifest" => Place::Manifest,
            "command" => Place::Command,
            file => match file.split_once('#') {
                Some((path, pointer)) => Place::File { path, pointer: Some(pointer) },
                None => Place::File { path: file, pointer: None },
            },
        };
        Some(Self { language, role, place, encoding: words.next(), text })
    }

    /// Says where the fragment goes: "in the `steps` of a stage".
    pub fn whereabouts(&self) -> String {
        let place = match self.place {
            Place::Steps => "in the `steps` of a stage".to_owned(),
            Place::Stage => "in a stage".to_owned(),
            Place::Table => "in a decision table".to_owned(),
            Place::Process => "in the `spec` of a process".to_owned(),
            Place::Manifest => "in the `spec` of `package.yaml`".to_owned(),
            Place::Command => "on the command line".to_owned(),
            Place::File { path, pointer: None } => format!("as `{path}`"),
            Place::File { path, pointer: Some(pointer) } => {
                format!("under `{}` in `{path}`", pointer.trim_start_matches('/').replace('/', "."))
            }
        };
        self.encoding.iter().fold(place, |place, encoding| format!("{place}, saved as {}", encoding.to_uppercase()))
    }
}
