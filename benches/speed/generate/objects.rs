//! The specs of the objects around the process. `§` stands for the package's key.

use fastrand::Rng;

use super::prose;

pub const AGENT: &str = "  displayName: Процесс
  identity:
    kind: service
    permissions: [tasks.read, tasks.write, approvals.manage, skills.invoke, events.read]
  placement: none
";

pub const CALENDAR: &str = r#"  displayName: Офис
  timezone: Europe/Moscow
  workingHours:
    intervals: [{from: "09:00", to: "13:00"}, {from: "14:00", to: "18:00"}]
  years:
    - year: 2026
      holidays: [2026-01-01, 2026-01-02, 2026-01-07, 2026-02-23, 2026-03-09, 2026-05-01, 2026-05-11, 2026-06-12]
    - year: 2027
      holidays: [2027-01-01, 2027-01-07, 2027-02-23, 2027-03-08, 2027-05-03, 2027-05-10, 2027-06-14, 2027-11-04]
"#;

/// Optional members of a JSON Schema's `properties`.
fn fields(indent: usize, rng: &mut Rng) -> String {
    let field = |n| {
        let kind = rng.choice(["string, maxLength: 500", "number, minimum: 0", "boolean", "integer"]).unwrap();
        format!("{:indent$}extra{n}: {{type: {kind}, description: {}}}\n", "", prose(4, rng))
    };
    (0..8).map(field).collect()
}

pub fn task_type(rng: &mut Rng) -> String {
    let instructions: String = (0..12).map(|n| format!("    {}. {}.\n", n + 1, prose(9, rng))).collect();
    format!(
        "  displayName: {}
  instructions: |
{instructions}  fieldSchema:
    type: object
    required: [price]
    properties:
      price: {{type: number, title: Цена с налогами и доставкой}}
      note: {{type: string, title: Замечание к предложению}}
{}  lifecycleSchema:
    initialStatus: open
    statuses:
      - {{key: open, category: active}}
      - {{key: done, category: terminal_success}}
      - {{key: dropped, category: terminal_cancelled}}
    transitions:
      - {{from: open, to: [done, dropped]}}
",
        prose(3, rng),
        fields(6, rng)
    )
}

pub fn skill(rng: &mut Rng) -> String {
    format!(
        r#"  version: "1"
  description: {}
  sideEffects: none
  riskLevel: low
  contract:
    inputs:
      type: object
      required: [subject, limit]
      properties:
        subject: {{type: string}}
        limit: {{type: number}}
{}    outputs:
      type: object
      required: [price]
      properties:
        price: {{type: number}}
        risks: {{type: array, items: {{type: string}}}}
{}    idempotency: natural
    implementation: {{protocol: local, entrypoint: "tenders.assess:run"}}
"#,
        prose(12, rng),
        fields(8, rng),
        fields(8, rng)
    )
}

pub fn rule(number: usize, rng: &mut Rng) -> String {
    format!(
        r#"  description: {}
  identity: {{agent: §-flow}}
  trigger: {{kind: observation, type: request.filed{number}}}
  condition: {{in: [purchase, {{var: payload.data.labels}}]}}
  action:
    kind: ensure_work
    taskType: §-quote-{number}
    dedupKeyTemplate: "request:{{{{payload.data.number}}}}"
    fields:
      title: "Оценить {{{{payload.data.title}}}}"
      assignee: "role:§-buyer"
      customFields: {{price: "{{{{payload.data.price}}}}"}}
"#,
        prose(12, rng)
    )
}
