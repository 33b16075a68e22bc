//! Times the real binary on generated packages, beside other tools. `docs/performance.md` says how to run it.

#[path = "../../tests/it/lsp/client.rs"]
mod client;
mod commands;
mod editor;
mod generate;
mod measure;
mod replay;
mod scaling;

use std::path::{Path, PathBuf};

use clap::{Parser, ValueEnum};

/// The binary's own allocator, so that the parsing that replay is compared with has no handicap.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const BINARY: &str = env!("CARGO_BIN_EXE_package-sdk");
const SCHEMA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/schema/object.schema.json");

#[derive(Parser)]
struct Options {
    /// The tables to print [default: all]
    parts: Vec<Part>,
    /// Chooses the generated packages
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// A package of your own, to time beside check-jsonschema too
    #[arg(long)]
    package: Vec<PathBuf>,
    /// The schema that check-jsonschema is given
    #[arg(long, default_value = SCHEMA)]
    schema: PathBuf,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    Peer,
    Commands,
    Scaling,
    Replay,
    Editor,
    Requests,
}

fn main() {
    let options = Options::parse();
    for part in if options.parts.is_empty() { Part::value_variants() } else { &options.parts } {
        let folder = tempfile::Builder::new().prefix("bench").tempdir().unwrap();
        let (root, seed): (&Path, _) = (folder.path(), options.seed);
        match part {
            Part::Peer => commands::beside_peer(root, &options),
            Part::Commands => commands::each(root, seed),
            Part::Scaling => scaling::table(root, seed),
            Part::Replay => replay::table(root, seed),
            Part::Editor => editor::beside_peer(root, seed),
            Part::Requests => editor::each_request(root, seed),
        }
    }
}
