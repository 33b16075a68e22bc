//! `init` and `add`.

use package_sdk::model::Kind;
use package_sdk::source::File;
use package_sdk::yaml;

use crate::edit::files;
use crate::support::{Scratch, package_sdk};

fn assert_sound(scratch: &Scratch, package: &str) {
    assert_eq!(scratch.codes(&format!("check {package}")), [""; 0]);
    for command in ["test", "docs --check"] {
        let run = scratch.run(&format!("{command} {package}"));
        assert_eq!(run.status, 0, "{}", run.stdout);
    }
}

#[test]
fn a_new_package_passes_at_once() {
    let scratch = Scratch::new();
    let longest = "a".repeat(55);
    for (key, options) in [("x", ""), ("null", " --integration --image --database --license MIT"), (&longest, "")] {
        let run = scratch.run(&format!("init deep/{key}{options}"));
        let created =
            files(&scratch).keys().filter(|path| path.starts_with(scratch.path(&format!("deep/{key}")))).count();
        assert_eq!((run.status, run.stdout.lines().count()), (0, created));
        assert_sound(&scratch, &format!("deep/{key}"));
    }
    assert!(!scratch.read("deep/null/.github/workflows/package.yml").contains("://"));

    let name = "Счёт: 100% <b>\"a\"</b> %key% #1";
    package_sdk(&scratch.path("")).args(["init", "named", "--display-name", name]).assert().success();
    assert_eq!(scratch.run("describe named --json").json()["displayName"], name);
    assert_sound(&scratch, "named");
}

#[test]
fn every_kind_can_be_added_and_fits_the_schema_that_it_names() {
    let scratch = Scratch::new();
    scratch.run("init shop");
    for (index, kind) in Kind::ALL.iter().filter(|kind| kind.is_in_catalog()).enumerate() {
        let name = [kind.name(), kind.folder()][index % 2];
        assert_eq!(scratch.run_in("shop/roles", &format!("add {name} new-one")).status, 0, "{name}");
    }
    for arguments in ["rule other", "task-type other", "capabilities other", "skill mail.send_now"] {
        assert_eq!(scratch.run(&format!("add {arguments} --package shop")).status, 0, "{arguments}");
    }
    assert_sound(&scratch, "shop");
    assert!(scratch.read("shop/README.md").contains("| Skill | `mail.send_now@1` |"));

    let mut validators = std::collections::HashMap::new();
    let yaml_files = files(&scratch).into_iter().filter(|(path, _)| path.extension().is_some_and(|it| it == "yaml"));
    for (path, bytes) in yaml_files {
        let text = String::from_utf8(bytes).unwrap();
        let named = text.lines().next().unwrap().strip_prefix("# yaml-language-server: $schema=").unwrap();
        let schema = path.with_file_name(named).canonicalize().unwrap();
        let validator = validators.entry(schema).or_insert_with_key(|schema| {
            jsonschema::validator_for(&serde_json::from_slice(&std::fs::read(schema).unwrap()).unwrap()).unwrap()
        });
        let mut value = yaml::parse(&File::new(&path, text)).0.root().to_json();
        assert!(validator.is_valid(&value), "{path:?}");
        value["stranger"] = 1.into();
        assert!(!validator.is_valid(&value), "{path:?}");
    }
    assert_eq!(validators.len(), 2);
}

#[test]
fn a_refusal_writes_nothing() {
    let scratch = Scratch::new();
    scratch.run("init shop");
    scratch
        .write("half/roles/half-owner.yaml", "mine")
        .write("shop/roles/taken.yaml", scratch.read("shop/roles/shop-owner.yaml").replace("shop-owner", "other"));
    let before = files(&scratch);
    let too_long = format!("init {}", "a".repeat(56));
    for arguments in [
        "init shop",
        "init half",
        "init Big",
        "init a --key b",
        "init a --image",
        "init a --display-name=",
        &too_long,
        "add role taken --package shop",
        "add role other --package shop",
        "add role ../x --package shop",
        "add role a --package shop",
        "add view a --package shop",
        "add role fine",
    ] {
        assert_eq!(scratch.run(arguments).status, 1, "{arguments}");
    }
    assert!(files(&scratch) == before && !scratch.path("a").exists());
}

#[test]
fn what_the_author_has_is_kept() {
    let scratch = Scratch::new();
    scratch.write("shop/README.md", "# Mine\r\n").write("shop/.gitignore", "mine");
    assert_eq!(scratch.run_in("shop", "init .").status, 0);
    assert!(scratch.read("shop/README.md").starts_with("# Mine\r\n\r\n<!-- package-sdk:docs -->\r\n"));
    assert_eq!(scratch.read("shop/.gitignore"), "mine");

    scratch.run_in("shop", "add role sale-owner");
    let fresh = scratch.read("shop/.schema/object.schema.json");
    scratch
        .edit("shop/.schema/object.schema.json", "\"required\"", "\"old\"")
        .write("shop/.schema/test.schema.json", "{}");
    let run = scratch.write("shop/README.md", "# No section\n").run_in("shop", "add process sale");
    let lines = "changed .schema/object.schema.json\ncreated agents/sale-process.yaml\ncreated processes/sale.yaml\ncreated tests/sale.test.yaml\n";
    assert_eq!(run.stdout, lines);
    assert_eq!(scratch.read("shop/.schema/object.schema.json"), fresh);
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link_that_leaves_the_package() {
    let scratch = Scratch::new();
    scratch.run("init shop");
    scratch.write("out/notes", "mine").write("out/shop.json", r#"{"nodes": {"review": {}}}"#);
    std::fs::remove_file(scratch.path("shop/README.md")).unwrap();
    for (link, target, arguments) in [
        ("README.md", "../out/notes", "docs --write"),
        ("README.md", "../out/notes", "docs --check"),
        ("capabilities", "../out", "add capability one"),
        (".layout", "../out", "edit rename --file processes/shop.yaml --from review --to look"),
        (".layout", "../out", "edit rename --package . --from shop --to sale"),
    ] {
        let (link, before) = (scratch.path("shop").join(link), files(&scratch));
        std::os::unix::fs::symlink(target, &link).unwrap();
        let output = package_sdk(&scratch.path("shop")).args(arguments.split(' ')).output().unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && error.contains("out of the package"), "{arguments}: {error}");
        assert!(files(&scratch) == before);
        std::fs::remove_file(link).unwrap();
    }
}
