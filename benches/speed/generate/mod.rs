//! Seeded packages to time things on: a tender whose lots are quoted, assessed, approved and delivered.

mod objects;
mod process;
mod scenarios;

use std::fs;
use std::path::Path;

use fastrand::Rng;

pub const PROCESS: &str = "processes/tender.yaml";

#[derive(Clone, Copy)]
pub struct Size {
    /// Of the process, in all.
    pub steps: usize,
    /// Of each of its decision tables.
    pub rows: usize,
    pub scenarios: usize,
    /// Task types, skills and rules, of each.
    pub objects: usize,
}

impl Size {
    pub const SMALL: Self = Self { steps: 12, rows: 4, scenarios: 4, objects: 1 };
    /// A process of 60 KB in a package of 250 KB.
    pub const LARGE: Self = Self { steps: 90, rows: 20, scenarios: 20, objects: 17 };
}

/// What becomes of a lot. Each takes three steps.
#[derive(Clone, Copy)]
enum Work {
    Quote,
    Assess,
    Approve,
    Deliver,
}

struct Lot {
    number: usize,
    work: Work,
    /// Which of the task types or skills it uses.
    object: usize,
}

/// Writes a package into `folder`, whose name is its key. The keys of its objects start with that.
pub fn package(folder: &Path, size: Size, seed: u64) {
    let (key, rng) = (folder.file_name().unwrap().to_str().unwrap(), &mut Rng::with_seed(seed));
    let kinds = [Work::Quote, Work::Assess, Work::Approve, Work::Deliver];
    let mut works: Vec<_> = kinds.into_iter().cycle().take(size.steps / 3).collect();
    rng.shuffle(&mut works[1..]);
    let lot = |(number, work)| Lot { number, work, object: rng.usize(..size.objects) };
    let lots: Vec<_> = works.into_iter().enumerate().map(lot).collect();

    let write = |path: &str, text: &str| {
        fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), text.replace('§', key)).unwrap();
    };
    let object = |path: &str, kind: &str, key: &str, spec: &str| {
        let header = format!("# yaml-language-server: $schema={}\napiVersion: taimen.ai/v1", crate::SCHEMA);
        write(path, &format!("{header}\nkind: {kind}\nkey: {key}\nspec:\n{spec}"));
    };
    object("package.yaml", "Package", "§", "  version: 1.0.0\n  displayName: Закупки\n");
    object("roles/buyer.yaml", "Role", "§-buyer", "  name: Закупщик\n");
    object("roles/head.yaml", "Role", "§-head", "  name: Руководитель\n");
    object("agents/flow.yaml", "Agent", "§-flow", objects::AGENT);
    object("calendars/office.yaml", "Calendar", "§-office", objects::CALENDAR);
    for n in 0..size.objects {
        object(&format!("task-types/quote-{n}.yaml"), "TaskType", &format!("§-quote-{n}"), &objects::task_type(rng));
        object(&format!("skills/assess{n}.yaml"), "Skill", &format!("§.assess{n}"), &objects::skill(rng));
        object(&format!("rules/request-{n}.yaml"), "WorkRule", &format!("§-request-{n}"), &objects::rule(n, rng));
    }
    object(PROCESS, "Process", "§-tender", &process::spec(&lots, size.rows, rng));
    for number in 0..size.scenarios {
        write(&format!("tests/case-{number}.test.yaml"), &scenarios::scenario(number, &lots, rng));
    }
}

/// Writes `count` packages into `root/packages`.
pub fn repository(root: &Path, count: usize, size: Size, seed: u64) {
    (0..count).for_each(|n| package(&root.join(format!("packages/tenders-{n}")), size, seed + n as u64));
}

/// Text of the kind that authors write, in Cyrillic as most of theirs is.
fn prose(words: usize, rng: &mut Rng) -> String {
    const WORDS: &str = "проверить предложение поставщика срок поставки цена договор смета заявка условия оплаты \
        гарантия качество объём лот комиссия протокол решение документы согласовать замечания бюджет подразделение";
    let all: Vec<_> = WORDS.split(' ').collect();
    (0..words).map(|_| all[rng.usize(..all.len())]).collect::<Vec<_>>().join(" ")
}

/// Makes the process the version after its own: it reads differently, and decides the same.
pub fn next_version(folder: &Path) {
    let text = fs::read_to_string(folder.join(PROCESS)).unwrap();
    let next = "  version: 2\n  migrations: [{from: 1, to: 2, policy: migrate}]\n";
    fs::write(folder.join(PROCESS), text.replacen("  version: 1\n", next, 1).replace("budget > 0.0", "budget >= 1.0"))
        .unwrap();
}
