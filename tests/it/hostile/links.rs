//! Links, pipes and devices where files should be.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use package_sdk::source::Watched;

use super::*;

const OUTSIDE: &str = "private: [NOT-FOR-THE-PACKAGE";

#[test]
fn no_link_reads_a_file_outside_the_package() {
    for link in
        [ROLE, "claims/i18n/de.yaml", "claims/tests/a.test.yaml", "claims/tests/a.scenario.yaml", "claims/package.yaml"]
    {
        let scratch = claims();
        scratch.write("outside.yaml", OUTSIDE).write(link, "");
        fs::remove_file(scratch.path(link)).unwrap();
        symlink(scratch.path("outside.yaml"), scratch.path(link)).unwrap();
        assert!(scratch.codes("check claims").contains(&format!("{link} unreadable_file")), "{link}");
        for command in ["check claims", "test claims", "check claims --diff --unsafe-fixes"] {
            assert!(!scratch.run(command).stdout.contains("NOT-FOR"), "{link}, {command}");
        }
    }
}

#[test]
fn no_reference_reads_a_file_outside_the_package() {
    let scratch = claims();
    scratch.write("outside/data.yaml", OUTSIDE).write("claims/schemas/.keep", "");
    symlink(scratch.path("outside/data.yaml"), scratch.path("claims/schemas/linked.yaml")).unwrap();
    let absolute = scratch.path("outside/data.yaml").display().to_string();
    let process = scratch.read(PROCESS);
    let (before, after) = (process.find("  data:").unwrap(), process.find("  start:").unwrap());
    for target in ["../../outside/data.yaml", "../schemas/linked.yaml", &absolute] {
        scratch.write(PROCESS, format!("{}  data: {{$ref: {target}}}\n{}", &process[..before], &process[after..]));
        let said = scratch.run("check claims").stdout;
        assert!(said.contains(&format!("`{target}` is outside the package")) && !said.contains("NOT-FOR"), "{said}");
    }
}

#[test]
fn a_link_to_a_folder_elsewhere_is_named_and_not_entered() {
    let scratch = claims();
    scratch.write("outside/role.yaml", OUTSIDE).write("LICENSE", "");
    symlink("../outside", scratch.path("claims/shared")).unwrap();
    symlink("../LICENSE", scratch.path("claims/LICENSE")).unwrap();
    assert_eq!(scratch.codes("check claims"), ["claims/shared unreadable_file"]);
    assert_eq!(scratch.run("check claims").status, 0);
}

#[test]
fn links_within_a_package_and_to_a_whole_package_are_followed() {
    let scratch = claims();
    fs::rename(scratch.path("claims/roles"), scratch.path("claims/.roles")).unwrap();
    symlink(".roles", scratch.path("claims/roles")).unwrap();
    fs::create_dir(scratch.path("packages")).unwrap();
    symlink("../claims", scratch.path("packages/claims")).unwrap();
    assert_eq!(scratch.run("check").stdout, claims().run("check claims").stdout);
}

#[test]
fn loops_and_mazes_of_links_end() {
    let scratch = claims();
    symlink(".", scratch.path("claims/again")).unwrap();
    symlink("self.yaml", scratch.path("claims/self.yaml")).unwrap();
    // Emacs marks a file that is being edited with a dangling link.
    symlink("someone@somewhere.1", scratch.path("claims/roles/.#accountant.yaml")).unwrap();
    for level in 0..40 {
        fs::create_dir(scratch.path(&format!("claims/{level}"))).unwrap();
        for name in ["left", "right"] {
            symlink(format!("../{}", level + 1), scratch.path(&format!("claims/{level}/{name}"))).unwrap();
        }
    }
    assert_eq!(scratch.codes("check claims"), ["claims/self.yaml unreadable_file"]);
    assert!(Watched { folders: vec![scratch.path("claims")], files: Vec::new() }.watch(drop).is_ok());
}

#[test]
fn a_pipe_is_not_waited_for() {
    for pipe in [ROLE, "claims/package.yaml"] {
        let scratch = claims();
        let _ = fs::remove_file(scratch.path(pipe));
        assert!(Command::new("mkfifo").arg(scratch.path(pipe)).status().unwrap().success());
        assert!(scratch.codes("check claims").contains(&format!("{pipe} unreadable_file")));
    }
}
