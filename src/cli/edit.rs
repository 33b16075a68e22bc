//! `package-sdk edit`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use serde_json::json;

use super::{Outcome, note};
use crate::edit::{self, Draft, History, Position, ProcessFile, Reason, Refusal};
use crate::json::Json;
use crate::model::Kind;
use crate::report::edit::{self as report, Done};
use crate::report::{Places, diff};
use crate::scaffold;
use crate::source::{Disk, Rewrite, Snapshot, write_all};
use crate::yaml::Fragment;

#[derive(Args)]
#[command(after_help = "YAML is the text itself, or @FILE to read it from a file.")]
pub struct Edit {
    #[command(subcommand)]
    operation: Operation,
    /// Prints the result as one line of JSON
    #[arg(long, global = true)]
    json: bool,
    /// Prints the changes as a diff, and writes nothing
    #[arg(long, global = true)]
    dry_run: bool,
}

#[derive(Subcommand)]
enum Operation {
    /// Adds a step to a stage, or to another element that holds steps
    AddStep {
        #[command(flatten)]
        process: InProcess,
        /// The stage, step, branch or timer that holds the new step
        #[arg(long = "in", value_name = "ID")]
        holder: String,
        /// The step, such as '{id: close, complete: {outcome: done}}'
        #[arg(long, value_name = "YAML", allow_hyphen_values = true)]
        step: String,
        /// steps or discretionary in a stage; else do, onCompensate or onTimeout [default: the first that it has]
        #[arg(long)]
        block: Option<String>,
        #[command(flatten)]
        beside: Beside,
    },
    /// Adds a stage
    AddStage {
        #[command(flatten)]
        process: InProcess,
        /// The stage, with its steps
        #[arg(long, value_name = "YAML", allow_hyphen_values = true)]
        stage: String,
        #[command(flatten)]
        beside: Beside,
    },
    /// Adds a row to a decision table
    AddDecisionRow {
        #[command(flatten)]
        process: InProcess,
        /// The id of the table
        #[arg(long, value_name = "ID")]
        table: String,
        /// The row, such as '{when: {amount: ">100"}, then: {role: cfo}}'
        #[arg(long, value_name = "YAML", allow_hyphen_values = true)]
        row: String,
        #[command(flatten)]
        at: AtIndex,
    },
    /// Adds a row to a decision table, or a reaction to an event
    AddRule {
        #[command(flatten)]
        process: InProcess,
        /// The id of the table
        #[arg(long, value_name = "ID")]
        table: Option<String>,
        /// The row
        #[arg(long, value_name = "YAML", allow_hyphen_values = true)]
        row: Option<String>,
        /// The entry of onEvent, with its `on` and `do`
        #[arg(long, value_name = "YAML", allow_hyphen_values = true)]
        on_event: Option<String>,
        #[command(flatten)]
        at: AtIndex,
    },
    /// Adds a field to the form of a human step
    AddFormField {
        #[command(flatten)]
        process: InProcess,
        /// The id of the step
        #[arg(long, value_name = "ID")]
        step: String,
        /// The name of the field
        #[arg(long)]
        name: String,
        /// Its JSON Schema, such as '{type: string}'
        #[arg(long, value_name = "YAML", allow_hyphen_values = true)]
        schema: String,
        /// The field must be filled in
        #[arg(long)]
        required: bool,
        /// Its label in the form's layout
        #[arg(long, value_name = "TEXT")]
        label: Option<String>,
    },
    /// Sets one value of any file
    Set {
        /// The file
        #[arg(long)]
        file: PathBuf,
        /// Such as spec.stages[review].exit; brackets take an id, an index or a quoted key
        #[arg(long)]
        path: String,
        /// The new value
        #[arg(long, value_name = "YAML", allow_hyphen_values = true)]
        value: String,
        /// Takes the value as a string, exactly as given
        #[arg(long)]
        string: bool,
    },
    /// Renames an element of a process (--file) or an object (--package), wherever the package names it
    Rename(Rename),
}

#[derive(Args)]
struct InProcess {
    /// The file of the process
    #[arg(long)]
    file: PathBuf,
}

#[derive(Args)]
struct Beside {
    /// Puts it after this one [default: last]
    #[arg(long, value_name = "ID")]
    after: Option<String>,
    /// Puts it before this one
    #[arg(long, value_name = "ID")]
    before: Option<String>,
}

#[derive(Args)]
struct AtIndex {
    /// Its place in the list, counted from 0 [default: last]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    index: Option<i64>,
}

#[derive(Args)]
struct Rename {
    /// The file of the process whose element is renamed
    #[arg(long)]
    file: Option<PathBuf>,
    /// The package whose object is renamed
    #[arg(long, value_name = "DIR")]
    package: Option<PathBuf>,
    /// The kind of the object [default: Process]
    #[arg(long)]
    kind: Option<String>,
    /// The id or key as it is
    #[arg(long, value_name = "NAME")]
    from: String,
    /// The new one
    #[arg(long, value_name = "NAME")]
    to: String,
    /// Raises no version and adds no migration: for what has never been published
    #[arg(long)]
    no_migration: bool,
    /// The present version is published, with its migration: starts the next one
    #[arg(long, conflicts_with = "no_migration")]
    published: bool,
}

impl Edit {
    pub(super) fn run(&self, here: &Path) -> Outcome {
        let places = Places::new(here);
        match self.attempt(here, &places) {
            Ok(output) => Outcome::verbatim(output, true),
            Err(refusal) if self.json => Outcome::verbatim(format!("{}\n", report::failure(&refusal, &places)), false),
            Err(refusal) => refused(&refusal, here),
        }
    }

    fn attempt(&self, here: &Path, places: &Places) -> Result<String, Refusal> {
        let mut draft = Draft::new(&Disk);
        let done = self.operation.apply(&mut draft, here, places, self.dry_run)?;
        let rewrites = if self.dry_run { draft.rewrites() } else { commit(&draft)? };
        let diff = if self.dry_run { diff::of_rewrites(&rewrites, places) } else { String::new() };
        let text = report::text(&done, &rewrites, places);
        Ok(match (self.json, self.dry_run) {
            (true, _) => format!("{diff}{}\n", report::success(done, &rewrites, places)),
            (false, false) => text,
            // The diff stands alone, so that it can be applied.
            (false, true) => {
                note(report::text(&done, &[], places) + "This is a dry run: nothing was written.");
                diff
            }
        })
    }
}

/// Writes the draft, and gives what was written.
pub(super) fn commit(draft: &Draft) -> Result<Vec<Rewrite>, Refusal> {
    let rewrites = draft.rewrites();
    write_all(&rewrites).map_err(|error| Reason::WriteFailed.because(error.to_string()))?;
    Ok(rewrites)
}

pub(super) fn refused(refusal: &Refusal, here: &Path) -> Outcome {
    note(report::refusal(refusal, &Places::new(here)).trim_end());
    Outcome::verbatim(String::new(), false)
}

/// The one name of a folder, which need not exist.
pub(super) fn folder(here: &Path, path: &Path) -> PathBuf {
    Disk.resolve(&here.join(path)).unwrap_or_else(|| Disk::locate(&here.join(path)))
}

impl Operation {
    fn apply(&self, draft: &mut Draft, here: &Path, places: &Places, is_dry: bool) -> Result<Done, Refusal> {
        let file = match self {
            Self::Rename(rename) => return rename.apply(draft, here, places, is_dry),
            Self::Set { file, .. } => file,
            Self::AddStep { process, .. }
            | Self::AddStage { process, .. }
            | Self::AddDecisionRow { process, .. }
            | Self::AddRule { process, .. }
            | Self::AddFormField { process, .. } => &process.file,
        };
        let file = Disk::locate(&here.join(file));
        let done = self.in_file(draft, here, &file).map(|(summary, result)| Done::new(summary, result));
        done.map_err(|refusal| refusal.in_file(file))
    }

    /// Says what was done, for people and as JSON.
    fn in_file(&self, draft: &mut Draft, here: &Path, file: &Path) -> Result<(String, Json), Refusal> {
        let yaml = |text: &str| fragment(here, text);
        if let Self::Set { path, value, string, .. } = self {
            let value = if *string { Fragment::of(value.as_str().into()) } else { yaml(value)? };
            let old = edit::set(draft, file, path, &value)?;
            return Ok((format!("set {path}"), json!({"path": path, "old": old, "new": value.value})));
        }
        let process = ProcessFile::open(draft, file)?;
        Ok(match self {
            Self::AddStep { holder, step, block, beside, .. } => {
                let (id, into) = process.add_step(draft, holder, block.as_deref(), beside.position()?, &yaml(step)?)?;
                (format!("added the step `{id}` to {into}"), json!({"added": id, "into": into}))
            }
            Self::AddStage { stage, beside, .. } => {
                let id = process.add_stage(draft, beside.position()?, &yaml(stage)?)?;
                (format!("added the stage `{id}`"), json!({"added": id, "into": "spec.stages"}))
            }
            Self::AddDecisionRow { table, row, at, .. }
            | Self::AddRule { table: Some(table), row: Some(row), on_event: None, at, .. } => {
                let index = process.add_row(draft, table, at.index, &yaml(row)?)?;
                (format!("added row {index} to the table `{table}`"), json!({"table": table, "row": index}))
            }
            Self::AddRule { table: None, row: None, on_event: Some(reaction), at, .. } => {
                let index = process.add_reaction(draft, at.index, &yaml(reaction)?)?;
                (format!("added entry {index} to onEvent"), json!({"onEvent": index}))
            }
            Self::AddFormField { step, name, schema, required, label, .. } => {
                process.add_form_field(draft, step, name, &yaml(schema)?, *required, label.as_deref())?;
                (format!("added the field `{name}` to the form of `{step}`"), json!({"step": step, "field": name}))
            }
            _ => return Err(Reason::ArgumentsConflict.because("give either `--table` with `--row`, or `--on-event`")),
        })
    }
}

impl Beside {
    fn position(&self) -> Result<Position<'_>, Refusal> {
        match (&self.after, &self.before) {
            (None, None) => Ok(Position::Last),
            (Some(id), None) => Ok(Position::After(id)),
            (None, Some(id)) => Ok(Position::Before(id)),
            (Some(_), Some(_)) => Err(Reason::ArgumentsConflict.because("give `--after` or `--before`, not both")),
        }
    }
}

impl Rename {
    fn apply(&self, draft: &mut Draft, here: &Path, places: &Places, is_dry: bool) -> Result<Done, Refusal> {
        let (old, new) = (&self.from, &self.to);
        let history = match (self.no_migration, self.published) {
            (true, _) => History::Untouched,
            (_, true) => History::Published,
            _ => History::Open,
        };
        match (&self.file, &self.package, &self.kind) {
            (Some(file), None, None) => {
                let file = Disk::locate(&here.join(file));
                let renamed = edit::rename_element(draft, &file, old, new, history).map_err(|it| it.in_file(&file))?;
                Ok(Done::of_element(old, new, &renamed, is_dry, places))
            }
            (None, Some(package), kind) => {
                let (kind, package) =
                    (kind.as_deref().map_or(Ok(Kind::Process), scaffold::kind)?, folder(here, package));
                let renamed = edit::rename_object(draft, &package, kind, old, new, history)?;
                Ok(Done::of_object(kind, old, new, &renamed, places))
            }
            _ => Err(Reason::ArgumentsConflict
                .because("give `--file` to rename an element, or `--package` and `--kind` to rename an object")),
        }
    }
}

fn fragment(here: &Path, text: &str) -> Result<Fragment, Refusal> {
    let file = text.strip_prefix('@').map(|path| Draft::new(&Disk).file(&here.join(path))).transpose()?;
    Fragment::parse(file.as_ref().map_or(text, |file| file.text())).map_err(|fault| {
        let message = format!("the value given is not YAML: {}", fault.message);
        Refusal { message, ..Reason::FragmentInvalid.found(*fault) }
    })
}
