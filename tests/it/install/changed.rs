//! `--changed`, as a commit hook calls it.

use crate::support::{Scratch, package_sdk};

const CLERK: &str = "{apiVersion: taimen.ai/v1, kind: Role, key: clerk, spec: {name: Clerk}}";

/// `top` requires `app`, which requires `base`. `other` has nothing to do with them, but has a role of the same key.
fn repository() -> Scratch {
    let scratch = Scratch::new();
    scratch.manifest("packages/base", "").manifest("packages/app", "requires: [base]");
    scratch.manifest("далеко/top", "requires: [app]").manifest("packages/other", "");
    scratch.write("packages/base/roles/clerk.yaml", CLERK).write("packages/other/roles/clerk.yaml", CLERK);
    scratch.write("haskell/package.yaml", "name: other\n").write("compose.yaml", "services: {}\n");
    for arguments in ["init -q", "add .", "commit -qm first"] {
        scratch.git(arguments);
    }
    scratch
}

fn selected(scratch: &Scratch, files: &str) -> String {
    let run = scratch.run(format!("test --json --changed {files}").trim());
    assert_eq!(run.status, 0, "{}", run.stdout);
    run.json()["packages"].as_array().unwrap().iter().map(|key| key.as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn files_select_their_packages_and_those_that_require_them_once() {
    let scratch = repository();
    assert_eq!(selected(&scratch, "packages/other/package.yaml packages/other/roles/clerk.yaml"), "other");
    assert_eq!(selected(&scratch, "packages/base/roles/clerk.yaml compose.yaml"), "app base top");
    assert_eq!(selected(&scratch, "packages/other/gone/gone.yaml далеко/top"), "other top");
    assert_eq!(selected(&scratch, "compose.yaml haskell/package.yaml gone.yaml"), "");
    assert_eq!(selected(&scratch, ""), "");
    scratch.write(".ignore", "далеко\n");
    assert_eq!(selected(&scratch, "packages/app/package.yaml"), "app");
}

#[test]
fn the_verdict_does_not_depend_on_which_names_come_together() {
    let scratch = repository();
    scratch.manifest("a-draft/base", "requires: [missing]");
    let check = |files: &str| scratch.codes(&format!("check --changed {files}"));
    assert_eq!(check("packages/base/package.yaml packages/other/package.yaml"), [""; 0]);
    assert!(scratch.run("check --changed a-draft/base packages/app").stdout.contains("failed: 4 packages"));
    scratch.write("packages/app/clerk.yaml", CLERK);
    assert_eq!(check("packages/app/clerk.yaml"), ["packages/app/clerk.yaml duplicate_object"]);
}

#[test]
fn a_manifest_that_is_broken_beyond_recognition_is_still_checked() {
    let scratch = repository();
    for content in [&b""[..], b"\xff\xfek\0"] {
        scratch.write("packages/other/package.yaml", content);
        assert_eq!(scratch.run("check --changed packages/other/package.yaml").status, 1);
    }
}

#[test]
fn deletions_are_found_though_no_hook_names_them() {
    let scratch = repository();
    scratch.git("rm -q packages/other/roles/clerk.yaml");
    assert_eq!(selected(&scratch, ""), "other");
    scratch.git("rm -qr packages/other");
    assert_eq!(selected(&scratch, ""), "");
    scratch.git("mv packages/base packages/moved");
    assert_eq!(scratch.codes("check --changed"), ["packages/app/package.yaml package_not_found"]);

    scratch.git("commit -qm second");
    assert_eq!(selected(&scratch, ""), "");
    let mut push = package_sdk(&scratch.path("."));
    push.args(["check", "--changed"]).env("PRE_COMMIT_FROM_REF", "HEAD~").env("PRE_COMMIT_TO_REF", "HEAD");
    push.assert().code(1);
}
