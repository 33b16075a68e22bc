//! The bytes of `packages.lock`, and `lock --check`.

use crate::support::Scratch;

const LOCK: &str = "lock --install all.yaml";
const VERIFY: &str = "lock --install all.yaml --check";
/// Of the files below, by Python's `hashlib` and `sorted`.
const HASH: &str = "sha256:ec9d82f42275eeb8de8b27af504be032a63996cc86b638e105839ce08bae8049";

fn with_base() -> Scratch {
    let scratch = Scratch::new();
    scratch.manifest("packages/base", "").installation("base");
    let counted: [(&str, &[u8]); 6] = [
        ("a-b.txt", b"1\r\n"),
        ("a/b.txt", b"\x00\xff"),
        ("a/.layout/x", b""),
        (".hidden", b"h"),
        ("я.txt", "я".as_bytes()),
        ("Z.txt", b"z"),
    ];
    let ignored = [".layout/p.json", ".git/HEAD", "a/.git", "a/__pycache__/m", "a/m.pyc", "a/.DS_Store", "Thumbs.db"];
    for (path, content) in counted.into_iter().chain(ignored.map(|path| (path, &b"noise"[..]))) {
        scratch.write(&format!("packages/base/{path}"), content);
    }
    scratch
}

#[test]
fn the_lock_has_the_format_and_the_hash_of_the_python_sdk() {
    let scratch = with_base();
    assert_eq!(scratch.run(LOCK).stdout, "base 1.0.0 from packages/base\npackages.lock is written: 1 package\n");
    let expected = r#"{
  "format": "package-sdk.lock/v1",
  "installation": "office",
  "packages": [
    {
      "key": "base",
      "version": "1.0.0",
      "source": {
        "path": "packages/base"
      },
      "contentHash": "HASH"
    }
  ]
}
"#;
    assert_eq!(scratch.read("packages.lock"), expected.replace("HASH", HASH));
}

#[test]
fn a_lock_that_says_the_same_in_another_layout_is_left_alone() {
    let scratch = with_base();
    let entry = format!("- {{key: base, version: 1.0.0, source: {{path: packages/base}}, contentHash: '{HASH}'}}");
    let written =
        format!("\u{feff}# pinned\r\nformat: package-sdk.lock/v1\r\ninstallation: office\r\npackages:\r\n{entry}");
    scratch.write("packages.lock", &written);
    assert_eq!((scratch.run(VERIFY).status, scratch.run(LOCK).status), (0, 0));
    assert_eq!(scratch.read("packages.lock"), written);
}

#[test]
fn only_lock_check_compares_local_packages() {
    let scratch = with_base();
    let refusal = |text: &str| {
        let run = scratch.run(VERIFY);
        assert!(run.status == 1 && run.stdout.contains(text), "{}", run.stdout);
        assert_eq!(scratch.run("check --install all.yaml").status, 0);
        assert_eq!((scratch.run(LOCK).status, scratch.run(VERIFY).status), (0, 0));
    };
    refusal("lock_required: there is no `packages.lock`");
    scratch.write("packages/base/Z.txt", "changed");
    refusal("content_mismatch: `base`");
    scratch.manifest("app", "requires: [base]").installation("app");
    refusal("lock_required: `app`");
    assert!(scratch.run(VERIFY).stdout.starts_with("base 1.0.0 from packages/base\napp 1.0.0 from app\n"));
    scratch.installation("base");
    refusal("lock_stale: `packages.lock` pins `app`");
}

#[test]
fn a_malformed_lock_fails_a_check_and_is_mended_by_locking() {
    let scratch = with_base();
    let other_format = r#"{"format": "package-sdk.lock/v2", "installation": "office", "packages": []}"#;
    for malformed in ["", "[]", "{\n<<<<<<< ours\n\"format\": [", other_format] {
        scratch.write("packages.lock", malformed);
        assert_eq!(scratch.codes("check --install all.yaml"), ["packages.lock lock_mismatch"], "{malformed}");
        assert_eq!((scratch.run(LOCK).status, scratch.run(VERIFY).status), (0, 0));
    }
}

#[test]
fn nothing_is_written_unless_every_package_is_found() {
    let scratch = Scratch::new();
    scratch.manifest("app", "requires: [base]");
    for entries in ["app", "other", "{key: app}", "{key: other, path: app}"] {
        assert_eq!(scratch.installation(entries).run(LOCK).status, 1, "{entries}");
    }
    assert_eq!(scratch.run("lock --install nothing.yaml").status, 1);
    assert!(!scratch.path("packages.lock").exists());
}

#[test]
#[cfg(unix)]
fn a_lock_that_is_a_link_to_elsewhere_is_neither_shown_nor_written() {
    let (scratch, elsewhere) = (with_base(), Scratch::new());
    std::os::unix::fs::symlink(elsewhere.path("private"), scratch.path("packages.lock")).unwrap();
    assert!(scratch.run(LOCK).status == 1 && !elsewhere.path("private").exists());
    elsewhere.write("private", "hunter2");
    for arguments in [LOCK, VERIFY, "check --install all.yaml"] {
        let run = scratch.run(arguments);
        assert!(run.status == 1 && run.stdout.contains("it is a link") && !run.stdout.contains("hunter2"));
    }
    assert_eq!(elsewhere.read("private"), "hunter2");
}
