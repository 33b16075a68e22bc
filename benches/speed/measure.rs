//! Stopwatches, and Markdown tables of what they show.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// The median in milliseconds of at least 3 runs, and of up to `most` if they fit in two seconds.
pub fn median(most: usize, mut work: impl FnMut(usize)) -> f64 {
    let (begun, mut times) = (Instant::now(), Vec::new());
    while times.len() < 3 || (times.len() < most && begun.elapsed() < Duration::from_secs(2)) {
        let started = Instant::now();
        work(times.len());
        times.push(started.elapsed().as_secs_f64() * 1000.0);
    }
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// A command with the exit status that it must have, so that a quick refusal is never taken for speed.
pub struct Job(Command, i32);

impl Job {
    pub fn new(program: &str, folder: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        let mut command = Command::new(program);
        command.current_dir(folder).args(arguments).stdout(Stdio::null());
        Self(command, 0)
    }

    pub fn ours(folder: &Path, line: &str) -> Self {
        Self::new(crate::BINARY, folder, line.split(' '))
    }

    pub fn exiting(self, status: i32) -> Self {
        Self(self.0, status)
    }

    pub fn run(&mut self) {
        let output = self.0.output().unwrap_or_else(|error| panic!("{:?}: {error}", self.0.get_program()));
        assert!(output.status.code() == Some(self.1), "{:?}: {}", self.0, String::from_utf8_lossy(&output.stderr));
    }

    pub fn milliseconds(&mut self) -> f64 {
        self.run();
        median(101, |_| self.run())
    }

    /// The peak of resident memory, by GNU `time`: a child of this process would start from our own peak.
    pub fn mebibytes(&self) -> f64 {
        let report = tempfile::NamedTempFile::new().unwrap();
        let options = ["-f".as_ref(), "%M".as_ref(), "-o".as_ref(), report.path().as_os_str(), self.0.get_program()];
        Self::new("time", self.0.get_current_dir().unwrap(), options.into_iter().chain(self.0.get_args())).run();
        std::fs::read_to_string(report.path()).unwrap().trim().parse::<f64>().unwrap() / 1024.0
    }
}

pub fn heading(title: &str, columns: &[&str]) {
    println!("\n| {title} | {} |\n|---|{}", columns.join(" | "), "---:|".repeat(columns.len()));
}

pub fn row(title: &str, figures: impl IntoIterator<Item = f64>) {
    let shown = |figure: f64| if figure < 20.0 { format!("{figure:.1}") } else { format!("{figure:.0}") };
    println!("| {title} | {} |", figures.into_iter().map(shown).collect::<Vec<_>>().join(" | "));
}
