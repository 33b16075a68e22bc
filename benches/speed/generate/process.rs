//! The spec of the process. `§` stands for the package's key.

use fastrand::Rng;

use super::{Lot, Work, prose};

const HEAD: &str = "  version: 1
  displayName: Тендер
  identity: {agent: §-flow}
  owner: [{role: §-head}]
  calendar: §-office
  start:
    on: {observation: tender.opened}
    key: string(event.payload.id)
    set: {title: string(event.payload.title), budget: double(event.payload.budget), spent: '0.0'}
  correlate:
    - {on: {observation: tender.delivered}, key: string(event.payload.id)}
  data:
    type: object
    properties:
      title: {type: string, description: Предмет закупки}
      budget: {type: number, description: Предельная сумма}
      spent: {type: number, description: Сумма принятых лотов}
";

pub fn spec(lots: &[Lot], rows: usize, rng: &mut Rng) -> String {
    let mut text = HEAD.to_owned();
    for Lot { number, .. } in lots {
        for (field, kind) in [("price", "number"), ("note", "string"), ("share", "number"), ("flagged", "boolean")] {
            text += &format!("      {field}{number}: {{type: {kind}, description: {}}}\n", prose(3, rng));
        }
    }
    text += "  decisions:\n";
    text += &(table("approver", "first", rows) + &table("urgency", "unique", rows));
    text += "  stages:\n";
    for (stage, lots) in lots.chunks((lots.len() / 30).max(5)).enumerate() {
        let entry = stage.checked_sub(1).map(|before| format!("      entry: stage.round{before}.completed\n"));
        text += &format!("    - id: round{stage}\n{}      steps:\n", entry.unwrap_or_default());
        lots.iter().for_each(|lot| text += &steps(lot, rng));
    }
    text
}

fn table(id: &str, policy: &str, rows: usize) -> String {
    let row = |n: usize| {
        let (low, high) = (n / 2 * 1000, (n / 2 + 1) * 1000);
        let spent = match n / 2 {
            0 => format!("<{high}"),
            _ if n + 2 >= rows => format!(">={low}"),
            _ => format!("[{low}..{high})"),
        };
        format!("        - {{when: {{spent: \"{spent}\", large: {}}}, then: {{role: §-head}}}}\n", n.is_multiple_of(2))
    };
    format!(
        "    - id: {id}
      hitPolicy: {policy}
      inputs:
        - {{id: spent, expr: data.spent}}
        - {{id: large, expr: data.budget > 500000.0}}
      outputs: [{{id: role, type: string}}]
      rules:
{}",
        (0..rows).map(row).collect::<String>()
    )
}

fn steps(lot: &Lot, rng: &mut Rng) -> String {
    let Lot { number: n, work, object } = lot;
    let [first, second, third] = [(); 3].map(|()| prose(12, rng));
    let weigh = format!(
        r#"        - id: weigh-{n}
          displayName: {second}
          when: data.budget > 0.0
          set:
            share{n}: "data.price{n} / data.budget * 100.0"
            spent: data.spent + data.price{n}
            flagged{n}: >-
              data.price{n} > data.budget / {}.0
              || data.note{n}.contains('срочно')
"#,
        rng.u8(5..20)
    );
    let stop = format!(
        r#"        - id: stop-{n}
          displayName: {third}
          when: data.price{n} > data.budget && data.?flagged{n}.orValue(false)
          complete: {{outcome: over-budget}}
"#
    );
    match work {
        Work::Quote => format!(
            r#"        - id: quote-{n}
          displayName: {first}
          human:
            taskType: §-quote-{object}
            title: "'Оценить лот {n}: ' + data.title"
            assign: [{{role: §-buyer}}]
            due: {{workdays: {}, warnBefore: {{workhours: 4}}}}
            escalations:
              - {{after: due, action: remind}}
              - {{after: P1D, action: reassign, to: [{{role: §-head}}]}}
          output:
            as:
              price{n}: step.result.price
              note{n}: step.result.?note.orValue('')
{weigh}{stop}"#,
            rng.u8(1..6)
        ),
        Work::Assess => format!(
            r#"        - id: assess-{n}
          displayName: {first}
          call:
            skill: §.assess{object}@1
            input:
              subject: "data.title + ', лот {n}'"
              limit: data.budget - data.spent
            timeout: PT10M
          output:
            as:
              price{n}: step.result.price
              note{n}: step.result.?risks.orValue([]).filter(risk, size(risk) > 3).join(', ')
{weigh}{stop}"#
        ),
        Work::Approve => format!(
            r#"        - id: route-{n}
          displayName: {first}
          decide: {{table: {}}}
          output:
            as:
              note{n}: step.result.role
              price{n}: "data.spent > data.budget / 2.0 ? data.spent / 100.0 : 0.0"
              share{n}: data.spent / data.budget * 100.0
        - id: approve-{n}
          displayName: {second}
          when: data.spent >= 0.0
          approve:
            approvers: [{{expr: "'role:' + data.note{n}"}}]
            quorum: any
            due: {{workdays: 3}}
            onDue: reject
          output:
            as:
              flagged{n}: step.result.outcome == 'rejected'
        - id: decline-{n}
          displayName: {third}
          when: data.?flagged{n}.orValue(false) && data.share{n} >= 0.0 && data.price{n} >= 0.0
          complete: {{outcome: declined}}
"#,
            if n.is_multiple_of(2) { "approver" } else { "urgency" }
        ),
        Work::Deliver => format!(
            r#"        - id: deliver-{n}
          displayName: {first}
          listen:
            any:
              - on: {{observation: tender.delivered, where: "int(event.payload.lot) == {n}"}}
          output:
            as:
              price{n}: double(event.payload.price)
              note{n}: "'Принято ' + string(event.payload.act)"
{weigh}{stop}"#
        ),
    }
}
