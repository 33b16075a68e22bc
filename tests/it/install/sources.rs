//! Git sources and their cache. Git is told that `example.com` is the folder `host`, and may use no other transport.

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use serde_json::{Value, json};

use crate::support::{Scratch, package_sdk};

const LOCK: &str = "lock --install all.yaml";
const CHECK: &str = "check --install all.yaml";
const BASE: &str = r#"{key: base, git: "https://example.com/shelf", ref: v1, path: all/base}"#;

/// An installation of the local `app`, which requires `base` from the repository `host/shelf`.
struct Site(Scratch);

impl Site {
    fn new() -> Self {
        let site = Self(Scratch::new());
        site.0.manifest("host/shelf/all/base", "").manifest("app", "requires: [base]");
        site.0.write("host/shelf/all/base/notes.txt", "one\n").write("host/shelf/.gitattributes", "*.txt eol=crlf");
        site.0.installation(&format!("app, {BASE}"));
        site.git("init -q");
        site.release();
        site
    }

    fn locked() -> Self {
        let site = Self::new();
        site.passes(LOCK);
        site
    }

    fn git(&self, arguments: &str) -> String {
        self.0.git(&format!("-C host/shelf {arguments}")).trim().to_owned()
    }

    /// Commits, and moves the tag `v1` there.
    fn release(&self) {
        self.git("add .");
        self.git("commit -qm change");
        self.git("tag -f -a -m release v1");
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = package_sdk(&self.0.path("."));
        let mirror = format!("url.file://{}/.insteadOf", self.0.path("host").display());
        command.args(arguments.split(' ')).env("PACKAGE_SDK_CACHE", ".cache").env("GIT_ALLOW_PROTOCOL", "file");
        command.env("GIT_CONFIG_COUNT", "2").env("GIT_CONFIG_KEY_0", &mirror).env("GIT_CONFIG_KEY_1", &mirror);
        command.env("GIT_CONFIG_VALUE_0", "https://example.com/").env("GIT_CONFIG_VALUE_1", "git@example.com:");
        command
    }

    fn passes(&self, arguments: &str) -> String {
        said(&mut self.command(arguments), 0)
    }

    fn fails(&self, arguments: &str, with: &str) -> String {
        let said = said(&mut self.command(arguments), 1);
        assert!(said.contains(with), "{said}");
        said
    }

    fn pin(&self) -> Value {
        serde_json::from_str::<Value>(&self.0.read("packages.lock")).unwrap()["packages"][0].take()
    }

    fn files_named(&self, name: &str) -> Vec<PathBuf> {
        let walk = walkdir::WalkDir::new(self.0.path(".cache")).into_iter().flatten();
        walk.filter(|entry| entry.file_name() == name).map(|entry| entry.into_path()).collect()
    }

    fn empty_cache(&self) {
        fs::remove_dir_all(self.0.path(".cache")).unwrap();
    }
}

/// Both outputs of a command that must end with this status.
fn said(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{said}");
    said
}

#[test]
fn a_git_source_is_pinned_with_the_hash_that_its_folder_has() {
    let site = Site::locked();
    let pin = site.pin();
    assert_eq!(crate::support::keys(&pin), "key version source commit contentHash");
    let source = json!({"git": "https://example.com/shelf", "ref": "v1", "path": "all/base"});
    assert_eq!((pin["source"].to_string(), &pin["commit"]), (source.to_string(), &json!(site.git("rev-parse HEAD"))));
    assert_eq!(site.passes(CHECK), "ok: 2 packages, 0 objects, 0 scenarios\n");
    for entry in ["{key: base, path: host/shelf/all/base}", &BASE.replace("https://example.com/", "git@example.com:")] {
        site.0.installation(entry);
        site.passes(LOCK);
        assert_eq!(site.pin()["contentHash"], pin["contentHash"]);
    }
}

#[test]
fn a_cached_commit_needs_neither_the_repository_nor_git() {
    let site = Site::locked();
    fs::remove_dir_all(site.0.path("host")).unwrap();
    for arguments in [CHECK, "test --install all.yaml", "lock --install all.yaml --check"] {
        said(site.command(arguments).env("PATH", ""), 0);
    }
    site.empty_cache();
    let said = site.fails(CHECK, "error[source_unavailable]: the package `base` cannot be fetched: git says: ");
    assert!(said.ends_with("1 error, 0 warnings\n"), "{said}");
}

#[test]
fn the_lock_decides_and_not_the_tag() {
    let site = Site::new();
    site.fails(CHECK, "lock_required");
    assert!(!site.0.path(".cache").exists());
    site.passes(LOCK);
    let first = site.git("rev-parse HEAD");
    site.0.write("host/shelf/all/base/broken.yaml", "[");
    site.release();
    site.empty_cache();
    site.passes(CHECK);
    assert!(site.passes(LOCK).contains(&format!("the tag has moved from {first:.12}")));
    site.fails(CHECK, "invalid_yaml");

    site.0.edit("packages.lock", &site.git("rev-parse HEAD"), &first);
    site.fails(CHECK, "content_mismatch");
    site.0.edit("packages.lock", &first, &"1".repeat(40));
    site.fails(CHECK, "does not give out the pinned commit");
    site.0.edit("all.yaml", "ref: v1", "ref: v2");
    site.fails(CHECK, "lock_stale");
}

#[test]
fn a_branch_or_a_folder_without_a_package_is_refused() {
    let site = Site::new();
    site.git("branch stable");
    site.0.installation(&BASE.replace("v1", "stable"));
    site.fails(LOCK, "refs/tags/stable");
    site.0.installation(&BASE.replace("all/base", "all"));
    site.fails(LOCK, "there is no `all/package.yaml` at the tag `v1`");
}

#[test]
fn a_copy_is_never_fixed_and_a_changed_one_is_fetched_again() {
    let site = Site::new();
    site.0.write("host/shelf/all/base/role.yaml", "{apiVersion: taimen.ai/v1, kind: Role, key: 12, spec: {name: A}}");
    site.release();
    site.passes(LOCK);
    site.fails("check --install all.yaml --fix", "`key` must be a non-empty string");
    fs::remove_file(&site.files_named("role.yaml")[0]).unwrap();
    site.fails(CHECK, "`key` must be a non-empty string");
    site.passes("check host/shelf/all/base --fix");
}

#[test]
fn runs_at_the_same_time_share_an_empty_or_a_damaged_cache() {
    let site = Site::locked();
    let together = || {
        std::thread::scope(|scope| (0..6).for_each(|_| drop(scope.spawn(|| site.passes(CHECK)))));
        let copies = site.files_named("notes.txt");
        assert_eq!(copies.iter().map(|copy| fs::read_to_string(copy).unwrap()).collect::<Vec<_>>(), ["one\n"]);
    };
    site.empty_cache();
    together();
    fs::write(&site.files_named("notes.txt")[0], "damaged").unwrap();
    together();
}

#[test]
fn no_part_of_a_source_or_a_lock_becomes_an_option_or_a_way_out() {
    let site = Site::locked();
    site.empty_cache();
    let commit = site.git("rev-parse HEAD");
    for written in ["--upload-pack=false", "../../outside", "HEAD"] {
        site.0.edit("packages.lock", &commit, written);
        site.fails(CHECK, "a `commit` must be a full id");
        site.0.edit("packages.lock", written, &commit);
    }
    for (from, to) in [
        ("https://example.com/shelf", "--upload-pack=false"),
        ("https://example.com/shelf", "ext::false"),
        ("https://example.com/shelf", "git@-oProxyCommand=false:shelf"),
        ("https://example.com/shelf", "host/shelf"),
        ("v1", "--all"),
        ("v1", "'v1:refs/heads/x'"),
        ("all/base", "../base"),
        ("all/base", "/all/base"),
        ("key: base", "key: ../base"),
    ] {
        site.0.installation(&BASE.replace(from, to));
        site.fails(LOCK, "schema_violation");
        // A file that is cut short, or is of another kind, is not compared with the shape at all.
        site.0.edit("all.yaml", "Installation", "Role");
        site.fails(LOCK, "invalid_document");
        site.0.edit("all.yaml", "Role", "Installation").edit("all.yaml", "}]\n", "}]\n  a: [");
        site.fails(LOCK, "invalid_yaml");
    }
    assert!(!site.0.path(".cache").exists());
}

#[test]
fn a_link_or_a_crafted_name_is_not_copied() {
    let site = Site::new();
    site.0.installation(&BASE.replace(", path: all/base", ""));
    let (package, manifest) = (site.git("rev-parse v1:all/base"), site.git("rev-parse v1:all/base/package.yaml"));
    for (entry, why) in [
        (format!("120000 blob {manifest}\tlink"), "`link` is a symbolic link"),
        (format!("040000 tree {package}\t.."), "`../notes.txt` is not a safe name"),
        (format!("040000 tree {package}\t.GIT"), "`.GIT/notes.txt` is not a safe name"),
    ] {
        let mut mktree = Command::new("git");
        mktree.current_dir(site.0.path("host/shelf")).env_remove("GIT_DIR").arg("mktree");
        let tree = said(mktree.write_stdin(format!("{entry}\n100644 blob {manifest}\tpackage.yaml\n")), 0);
        site.git(&format!("tag -f v1 {}", site.git(&format!("commit-tree -m crafted {}", tree.trim()))));
        site.fails(LOCK, why);
        assert_eq!(site.files_named("notes.txt"), [] as [PathBuf; 0]);
    }
}

#[test]
fn credentials_in_a_url_reach_no_output() {
    let site = Site::locked();
    let hidden = |arguments: &str| assert!(!site.fails(arguments, "example.com").contains("hunter2"), "{arguments}");
    site.0.edit("packages.lock", "https://", "https://me:hunter2@");
    hidden(CHECK);
    for url in ["https://me:hunter2@example.com/a", "me:hunter2@example.com:a", "https://example.com/a?t=hunter2"] {
        site.0.installation(&BASE.replace("https://example.com/shelf", url));
        [LOCK, CHECK, "check --install all.yaml --json", "test --install all.yaml"].into_iter().for_each(hidden);
        site.0.edit("all.yaml", "ref: v1", "ref: [v1");
        hidden(CHECK);
    }
    // Git's own settings may put them there, and git then repeats them.
    site.0.installation(BASE);
    let said = said(site.command(LOCK).env("GIT_CONFIG_KEY_0", "url./me:hunter2@mirror/.insteadOf"), 1);
    assert!(said.contains("me:*******@mirror"), "{said}");
}

#[test]
fn the_variables_of_a_git_hook_do_not_lead_a_fetch_into_its_repository() {
    let site = Site::new();
    site.0.git("init -q");
    let (git, objects) = (site.0.path(".git"), site.0.path(".git/objects"));
    said(site.command(LOCK).env("GIT_DIR", &git).env("GIT_OBJECT_DIRECTORY", objects), 0);
    assert!(site.0.git("count-objects").starts_with("0 objects") && !git.join("shallow").exists());
}
