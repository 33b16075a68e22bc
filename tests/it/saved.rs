//! Files as people really save them.

use package_sdk::source::{Disk, Snapshot};
use package_sdk::yaml;

use crate::support::Scratch;

const PROCESS: &str = "supplier-invoice/processes/supplier-invoice.yaml";

#[test]
fn an_ordinary_way_of_saving_changes_nothing() {
    let expected = Scratch::with_example("supplier-invoice").run("test supplier-invoice").stdout;
    let ways: [fn(&str) -> String; 5] = [
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| text.trim_end().to_owned(),
        |text| text.replace('\n', "  \n"),
        |text| format!("---\n{text}...\n"),
    ];
    for (index, save) in ways.into_iter().enumerate() {
        let scratch = Scratch::with_example("supplier-invoice");
        for path in Disk.list(&scratch.path("."), usize::MAX) {
            std::fs::write(&path, save(&std::fs::read_to_string(&path).unwrap())).unwrap();
        }
        std::fs::rename(scratch.path(PROCESS), scratch.path("supplier-invoice/processes/счёт поставщика.yml")).unwrap();
        assert_eq!(scratch.run("test supplier-invoice").stdout, expected, "way {index}");
    }
}

#[test]
fn another_encoding_is_named_as_the_cause() {
    let scratch = Scratch::with_example("supplier-invoice");
    let role = "supplier-invoice/roles/cfo.yaml";
    let utf16: Vec<u8> = scratch.read(role).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [[&[0xff, 0xfe], &utf16[..]].concat(), utf16, b"name: \xd0\xee\xeb\xfc".to_vec()] {
        let report = scratch.write(role, bytes).run("check supplier-invoice --json").json();
        let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report:#}") };
        assert!(finding["file"] == role && finding["hint"].as_str().unwrap().contains("UTF-8"), "{finding:#}");
    }
}

#[test]
fn flow_style_and_anchors_change_nothing() {
    let scratch = Scratch::with_example("supplier-invoice");
    let expected = scratch.run("test supplier-invoice").stdout;
    let tree = |scratch: &Scratch| yaml::parse(&Disk.read(&scratch.path(PROCESS)).unwrap()).0.root().to_json();
    let mut process = tree(&scratch);
    let spec = process.as_object_mut().unwrap().shift_remove("spec").unwrap();
    let text = format!("<<: &envelope {process}\nspec: {{<<: &body {spec}, <<: *body}}");
    assert_eq!(scratch.write(PROCESS, text).run("test supplier-invoice").stdout, expected);
}

#[test]
fn a_folder_may_have_any_name() {
    let scratch = Scratch::with_example("supplier-invoice");
    let expected = scratch.run("test supplier-invoice").stdout;
    std::fs::create_dir(scratch.path("Мои пакеты (2) #1")).unwrap();
    std::fs::rename(scratch.path("supplier-invoice"), scratch.path("Мои пакеты (2) #1/supplier-invoice")).unwrap();
    assert_eq!(scratch.run_in("Мои пакеты (2) #1", "test supplier-invoice").stdout, expected);
}

#[test]
fn a_slip_that_is_hard_to_see_is_named() {
    type Slip = fn(&str) -> String;
    let slips: [(Slip, &str); 4] = [
        (|text| text.replace("\n  ", "\n\t"), "indented with a tab"),
        (|text| text.replace("kind: ", "kind:\u{a0}"), "no-break space"),
        (|text| format!("```yaml\n{text}```\n"), "fence of a Markdown code block"),
        (|text| text.replace("kind: Process", "kind: Pro\u{441}ess"), "`\u{441}` is not a letter of ASCII"),
    ];
    for (slip, cause) in slips {
        let scratch = Scratch::with_example("supplier-invoice");
        let said = scratch.write(PROCESS, slip(&scratch.read(PROCESS))).run("check supplier-invoice").stdout;
        assert!(said.contains(cause) && said.contains("; 1 error"), "{said}");
    }
}

#[test]
fn a_change_keeps_the_line_ends_and_the_mark() {
    let windows = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    let set = format!("edit set --file {PROCESS} --path spec.version --value 1");
    for command in ["check supplier-invoice --fix", &set] {
        let [clean, saved] = [str::to_owned, windows as fn(&str) -> String].map(|save| {
            let scratch = Scratch::with_example("supplier-invoice");
            let before = save(&scratch.read(PROCESS).replace("  version: 1", "  version: \"1\""));
            assert_eq!(scratch.write(PROCESS, &before).run(command).status, 0, "{command}");
            assert_ne!(scratch.read(PROCESS), before);
            scratch.read(PROCESS)
        });
        assert_eq!(saved, windows(&clean), "{command}");
    }
}
