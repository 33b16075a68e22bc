//! What ten times the input costs.

use std::path::Path;

use crate::generate::{self, Size};
use crate::measure::{Job, heading, row};

pub fn table(root: &Path, seed: u64) {
    heading("Ten times the", &["Before, ms", "After, ms", "Ratio", "Before, MiB", "After, MiB", "Ratio"]);
    let large = Size::LARGE;
    let repository = |name: &str, count, size| {
        generate::repository(&root.join(name), count, size, seed);
        root.join(name)
    };
    let one = repository("one", 1, large);
    let pairs = [
        ("packages, 10 to 100", repository("ten", 10, large), repository("hundred", 100, large)),
        ("steps, 90 to 900", one.clone(), repository("steps", 1, Size { steps: 900, ..large })),
        ("table rows, 20 to 200", one.clone(), repository("rows", 1, Size { rows: 200, ..large })),
        ("scenarios, 20 to 200", one, repository("scenarios", 1, Size { scenarios: 200, ..large })),
    ];
    for (what, before, after) in pairs {
        for command in ["check", "test"] {
            let mut jobs = [&before, &after].map(|folder| Job::ours(folder, command));
            let (time, memory) = (jobs.each_mut().map(Job::milliseconds), jobs.each_ref().map(Job::mebibytes));
            row(&format!("{what}: `{command}`"), [time, memory].into_iter().flat_map(|[a, b]| [a, b, b / a]));
        }
    }
}
