//! Replays an export on both versions of a package, and plans its migration from one to the other.

#![no_main]

use std::sync::LazyLock;

use package_sdk::check::Analysis;
use package_sdk::instances::Replay;
use package_sdk::plan::{Options, plan};
use package_sdk::report::{self, Places, text};
use package_sdk::time::Instant;
use package_sdk_fuzz::example;

static VERSIONS: LazyLock<[Analysis; 2]> =
    LazyLock::new(|| ["leave-request/v1/leave-request", "leave-request/v2/leave-request"].map(example));

libfuzzer_sys::fuzz_target!(|export: &[u8]| {
    let ([old, new], places) = (&*VERSIONS, Places::new("/"));
    for version in [old, new] {
        let Ok(replay) = Replay::of(version, export) else { return };
        text::replay(&replay, &places);
    }
    let options = Options { now: Instant::SCENARIO_START, replay_limit: 50 };
    let plans = plan(new, &[old.packages.first()], Some(export), options).expect("`replay` has read this export");
    report::plan::Page::of(&plans, true, &places).text(&places);
});
