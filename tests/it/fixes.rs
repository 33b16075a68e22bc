//! `check --fix` and `check --diff`.

use crate::support::Scratch;

const PROCESS: &str = "supplier-invoice/processes/supplier-invoice.yaml";
const SKILL: &str = "supplier-invoice/skills/bank.transfer.yaml";

#[test]
fn safe_fixes_change_only_the_slip_and_keep_line_ends_and_the_bom() {
    let scratch = Scratch::with_example("supplier-invoice");
    let clean = format!("\u{feff}{}", scratch.read(PROCESS).replace('\n', "\r\n"));
    // The tab hides nothing, but the syntax error hides the quoted number until a second round.
    let broken =
        clean.replace("version: 1", "version:\t\"1\"").replace("{role: cfo}]\r\n  cal", "{role:\r\n cfo}]\r\n  cal");
    scratch.write(PROCESS, &broken).edit(SKILL, "version: \"1\"", "version: 1 # the first");
    let run = scratch.run("check supplier-invoice --fix");
    assert_eq!((run.status, run.stdout.as_str()), (0, "ok: 1 package, 10 objects, 12 scenarios\n"));
    assert_eq!(scratch.read(PROCESS), clean.replace("{role: cfo}]\r\n  cal", "{role:\r\n    cfo}]\r\n  cal"));
    assert!(scratch.read(SKILL).contains("  version: \"1\" # the first\n"));
}

#[test]
fn a_guess_is_applied_only_when_asked_for() {
    let scratch = Scratch::with_example("supplier-invoice");
    let clean = scratch.read(PROCESS);
    scratch.edit(PROCESS, "payee: data.supplier", "payee: data.suplier").edit(PROCESS, "escalations:", "escalation:");
    let broken = scratch.read(PROCESS);
    assert_eq!((scratch.run("check supplier-invoice --fix").status, scratch.read(PROCESS)), (1, broken));
    assert_eq!((scratch.run("check supplier-invoice --fix --unsafe-fixes").status, scratch.read(PROCESS)), (0, clean));
}

#[test]
fn a_diff_shows_the_change_and_makes_none() {
    let scratch = Scratch::with_example("supplier-invoice");
    scratch.edit(SKILL, "version: \"1\"", "version: 1");
    let (before, run) = (scratch.read(SKILL), scratch.run("check supplier-invoice --diff"));
    assert_eq!((run.status, scratch.read(SKILL)), (1, before));
    assert!(run.stdout.starts_with(&format!("--- a/{SKILL}\n+++ b/{SKILL}\n")), "{}", run.stdout);
    assert!(run.stdout.contains("\n-  version: 1\n+  version: \"1\"\n"), "{}", run.stdout);
}

#[test]
fn a_package_that_is_only_required_is_not_edited() {
    let scratch = Scratch::with_example("supplier-invoice");
    scratch.manifest("app", "requires: [supplier-invoice]").edit(SKILL, "version: \"1\"", "version: 1");
    let before = scratch.read(SKILL);
    assert_eq!((scratch.run("check app --fix").status, scratch.read(SKILL)), (1, before));
}

#[cfg(unix)]
#[test]
fn a_fixed_file_keeps_its_permissions_and_a_link_stays_a_link() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let scratch = Scratch::with_example("supplier-invoice");
    scratch.edit(SKILL, "version: \"1\"", "version: 1");
    let (link, target) = (scratch.path(SKILL), scratch.path("supplier-invoice/.shared.yaml"));
    fs::rename(&link, &target).unwrap();
    symlink(&target, &link).unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    assert_eq!(scratch.run("check supplier-invoice --fix").status, 0);
    assert!(link.is_symlink() && scratch.read("supplier-invoice/.shared.yaml").contains("version: \"1\""));
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
}
