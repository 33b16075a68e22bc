//! Standing in for the Python SDK: installations and their lock, commit hooks, the GitHub action, and completions.

#[cfg(unix)]
mod action;
mod changed;
mod lock;
mod sources;

use std::process::{Command, Stdio};

use crate::support::{Scratch, package_sdk};

impl Scratch {
    /// Writes `all.yaml`, an installation with these flow-style entries.
    fn installation(&self, entries: &str) -> &Self {
        let envelope = "apiVersion: taimen.ai/v1\nkind: Installation\nkey: office";
        self.write("all.yaml", format!("{envelope}\nspec:\n  packages: [{entries}]\n"))
    }
}

#[test]
fn what_stays_with_the_python_sdk_gets_one_line_whatever_follows() {
    let scratch = Scratch::new();
    for arguments in [
        "apply --plan plan.json --server x",
        "export --help",
        "image",
        "mcp --color",
        "migrate-expr -- -x",
        "workflow .",
        "cache prune",
    ] {
        let output = package_sdk(&scratch.path(".")).arg("--color=never").args(arguments.split(' ')).output().unwrap();
        let name = arguments.split(' ').next().unwrap();
        let line = format!("error: this tool has no `{name}` command: run it with the Python SDK\n");
        assert_eq!((output.status.code(), &*output.stdout, output.stderr), (Some(2), &[][..], line.into_bytes()));
    }
}

#[test]
fn a_closed_output_changes_no_status() {
    for (arguments, status) in [("", 0), ("--help", 0), ("completions zsh", 0), ("apply", 2), ("--nothing", 2)] {
        let writer = std::io::pipe().unwrap().1;
        let mut command = Command::new(env!("CARGO_BIN_EXE_package-sdk"));
        command.args(arguments.split_whitespace()).stdout(writer.try_clone().unwrap()).stderr(Stdio::from(writer));
        assert_eq!(command.status().unwrap().code(), Some(status), "{arguments}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn bash_completes_commands_options_and_values() {
    let scratch = Scratch::new();
    scratch.write("script", scratch.run("completions bash").stdout);
    let complete = r#"source ./script; COMP_WORDS=(package-sdk "$@"); COMP_CWORD=$#
        read -ra registered < <(complete -p package-sdk)
        "${registered[-2]}" package-sdk "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}""#;
    for (typed, offered) in [("ch", "check"), ("lock --i", "--install"), ("check --format s", "short sarif")] {
        let mut bash = Command::new("bash");
        let output = bash.current_dir(scratch.path(".")).args(["-c", complete, "-"]).args(typed.split(' ')).output();
        assert_eq!(String::from_utf8(output.unwrap().stdout).unwrap().trim(), offered);
    }
}

#[test]
#[cfg(unix)]
fn an_env_file_that_is_a_pipe_serves_every_reading_of_the_packages() {
    let scratch = Scratch::with_example("supplier-invoice");
    let process = "supplier-invoice/processes/supplier-invoice.yaml";
    let declaration = "  variables:\n    GUARD: {kind: string, description: A condition}\n";
    scratch.edit("supplier-invoice/package.yaml", "  variables:\n", declaration);
    scratch.edit(process, "\"!data.matches\"", "\"${GUARD}\"");
    scratch.write("supplier-invoice/role.yaml", "{apiVersion: taimen.ai/v1, kind: Role, key: 12, spec: {name: A}}");
    let mut fix = package_sdk(&scratch.path("supplier-invoice"));
    let output = fix.args(["check", "--fix", "--env", "/dev/stdin"]).write_stdin("GUARD=nobody\n").output().unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(!scratch.read("supplier-invoice/role.yaml").contains("key: 12") && said.contains("'nobody'"), "{said}");
}

#[test]
fn a_value_that_is_no_package_is_a_key_beside_the_first_or_in_the_packages_folder() {
    let scratch = Scratch::new();
    scratch.manifest("shelf/a", "").manifest("shelf/b", "").manifest("packages/c", "");
    for (arguments, packages) in [("shelf/a b", "a b"), ("c shelf/a", "c a"), ("any/where/c/", "c")] {
        let selected = scratch.run(&format!("test --json {arguments}")).json()["packages"].clone();
        assert_eq!(selected, serde_json::json!(packages.split(' ').collect::<Vec<_>>()));
    }
    assert_eq!(scratch.codes("check b"), [" package_not_found"]);
}

#[test]
fn an_entry_with_a_source_outranks_a_search_for_its_key_and_has_only_one() {
    let scratch = Scratch::new();
    scratch.manifest("new/base", "").manifest("base", "requires: [missing]");
    assert_eq!(scratch.installation("base, {key: base, path: new/base}").run("check --install all.yaml").status, 0);
    scratch.installation("{key: base, path: new/base}, {key: base, path: base}");
    assert_eq!(scratch.codes("check --install all.yaml"), ["all.yaml duplicate_object"]);
}
