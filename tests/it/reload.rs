//! Reading a package again after an edit gives what a first reading would.

use std::path::Path;
use std::sync::Arc;

use package_sdk::check::{Analysis, analyse};
use package_sdk::package::{Environment, Selection, Workspace};
use package_sdk::source::{Disk, Memory, Overlay, Snapshot};

/// The findings, and every object and scenario as it was understood.
fn digest(analysis: &Analysis) -> Vec<String> {
    let findings = analysis.all_findings().map(|it| format!("{:?} {} {:?}", it.code, it.message, it.span));
    let sources = analysis.workspace.packages[0].sources();
    findings.chain(sources.map(|source| format!("{} {}", source.path, source.root().to_json()))).collect()
}

#[test]
fn after_any_edit_a_reload_agrees_with_a_load_and_shares_the_other_files() {
    let folder = Disk.resolve(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/supplier-invoice")).unwrap();
    let selection = Selection { working_directory: folder.clone(), paths: Vec::new(), installation: None };
    let mut snapshot = Overlay { files: Memory::default(), below: &Disk };
    let mut earlier = analyse(Workspace::load(&snapshot, &selection, &Environment::default()));
    let workspace = "FINANCE_WORKSPACE_ID=0b0c3b1e-7c53-4f0e-9a57-1f2f6f0c9d11";
    for (file, old, new, variables) in [
        ("schemas/invoice.yaml", "remark:", "note:", ""),
        ("schemas/invoice.yaml", "note:", "remark:", ""),
        ("skills/bank.transfer.yaml", "riskLevel", "risk", ""),
        ("tests/paid.test.yaml", "steps:", "stepz:", ""),
        ("agents/invoice-flow.yaml", "Invoice process", "${FINANCE_WORKSPACE_ID}", ""),
        ("skills/bank.transfer.yaml", "risk:", "riskLevel:", workspace),
        ("tests/paid.test.yaml", "stepz:", "steps:", workspace),
        ("package.yaml", "FINANCE_WORKSPACE_ID", "OTHER", workspace),
        ("task-types/invoice-match.yaml", "fieldSchema:", "fieldSchema: [", workspace),
    ] {
        let (path, environment) = (folder.join(file), Environment::new(variables, []));
        snapshot.files.insert(&path, snapshot.read(&path).unwrap().text().replace(old, new));
        let again = analyse(earlier.workspace.reload(&snapshot, &selection, &environment));
        assert_ne!(digest(&again), digest(&earlier), "{file}: {new}");
        assert_eq!(digest(&again), digest(&analyse(Workspace::load(&snapshot, &selection, &environment))), "{file}");
        if variables.is_empty() {
            let [before, after] = [&earlier, &again].map(|it| &it.workspace.packages[0].objects[1]);
            assert!(Arc::ptr_eq(before, after), "{} was read again", after.source.path);
        }
        earlier = again;
    }
}
