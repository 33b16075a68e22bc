//! Files as people really save them.

use package_sdk::source::{Disk, Snapshot};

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
