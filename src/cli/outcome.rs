//! What a command prints, and its exit status.

use std::any::Any;
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use crate::json::Json;
use crate::report::is_unprintable;

pub struct Outcome {
    pub output: String,
    /// The output carries ANSI colours. Any other is written byte for byte, unless to a terminal.
    pub styled: bool,
    pub status: u8,
    /// Reports to be written beside the output.
    pub files: Vec<(PathBuf, String)>,
    /// What the command built, so that the caller decides whether to spend time on freeing it.
    pub remains: Box<dyn Any>,
}

impl Outcome {
    pub fn verbatim(output: String, ok: bool) -> Self {
        Self { output, styled: false, status: u8::from(!ok), files: Vec::new(), remains: Box::new(()) }
    }

    pub fn styled(output: String, ok: bool) -> Self {
        Self { styled: true, ..Self::verbatim(output, ok) }
    }

    pub fn json(document: &Json, ok: bool) -> Self {
        Self::verbatim(format!("{document:#}\n"), ok)
    }

    pub fn leaving(self, remains: impl Any) -> Self {
        Self { remains: Box::new(remains), ..self }
    }

    /// Says whether anybody still reads the output. A reader such as `head` may stop early, and the verdict stands.
    pub fn print(&self) -> io::Result<bool> {
        let written = match anstream::stdout().current_choice() {
            _ if !self.styled && io::stdout().is_terminal() => io::stdout().write_all(defused(&self.output).as_bytes()),
            _ if !self.styled => io::stdout().write_all(self.output.as_bytes()),
            // Stripping in one pass, and not in the stream, keeps this to a single write.
            anstream::ColorChoice::Never => {
                io::stdout().write_all(anstream::adapter::strip_str(&self.output).to_string().as_bytes())
            }
            _ => anstream::stdout().write_all(self.output.as_bytes()),
        };
        for (path, content) in &self.files {
            save(path, content)
                .map_err(|error| io::Error::other(format!("`{}` cannot be written: {error}", path.display())))?;
        }
        match written {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
            written => written.map(|()| true),
        }
    }
}

/// A diff or a JSON document holds authors' texts as they are. The escapes are those of JSON, which so stays valid.
fn defused(output: &str) -> String {
    let mut shown = String::with_capacity(output.len());
    for character in output.replace("\r\n", "\n").chars() {
        if is_unprintable(character) && !matches!(character, '\n' | '\t') {
            shown += &format!("\\u{:04x}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown
}

fn save(path: &Path, content: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, content)
}
