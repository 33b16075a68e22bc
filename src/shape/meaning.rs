//! What a string declares or refers to. Validation ignores it; navigation, completion and renaming follow from it.

/// The part that a string plays among the names of a package.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    Nothing,
    Declares(Sort),
    /// An object of the kind with this name.
    Object(&'static str),
    /// A skill without its version.
    SkillName,
    Package,
    /// The type of one of the platform's events.
    Event,
    /// The kind of an observation that the process hears.
    Observation,
    /// An element of the process, of one of these sorts, or else one of these words.
    Element(&'static [Sort], &'static [&'static str]),
    /// An element of the version that a migration leads to.
    MigratedElement,
    /// A column of the table in question: [`Sort::Input`] or [`Sort::Output`].
    Column(Sort),
    /// A field, or a path of fields, in a JSON Schema.
    Field(FieldOf),
    /// A status of the task type in question.
    Status,
    Variable,
    /// A file of the package, relative to this one.
    File,
    /// A keyword of JSON Schema: the mapping that has such keys is a schema.
    Keyword,
    /// What follows a prefix such as `role:` has the meaning beside it.
    Prefixed(&'static [(&'static str, Meaning)]),
}

/// Whose schema declares a field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FieldOf {
    Data,
    Settings,
    /// The task type in question.
    Task,
    /// The form of the step in question, else its task type.
    Form,
    /// The skill or the process that is called.
    Input,
    /// The skill that answers.
    Output,
    /// The field whose value this mapping is.
    Outer,
    /// The schema in which the name stands.
    Schema,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Object,
    Stage,
    Step,
    Milestone,
    Timer,
    Branch,
    Table,
    Input,
    Output,
    Field,
    Status,
    Variable,
    Event,
    File,
}

impl Sort {
    /// Those that share the ids of a process.
    pub const ELEMENTS: &[Self] = &[Self::Stage, Self::Step, Self::Milestone, Self::Timer, Self::Branch, Self::Table];

    pub fn noun(self) -> &'static str {
        match self {
            Self::Object => "object",
            Self::Stage => "stage",
            Self::Step => "step",
            Self::Milestone => "milestone",
            Self::Timer => "timer",
            Self::Branch => "branch",
            Self::Table => "table",
            Self::Input => "input",
            Self::Output => "output",
            Self::Field => "field",
            Self::Status => "status",
            Self::Variable => "variable",
            Self::Event => "event",
            Self::File => "file",
        }
    }
}
