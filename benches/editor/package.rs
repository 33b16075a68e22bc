//! A large package to time things on: a process of over 60 KB with 105 steps, and 20 scenarios.

use std::fmt::Write;
use std::fs;
use std::path::Path;

pub const PROCESS: &str = "processes/tender.yaml";

const STAGES: usize = 7;
const ROUNDS: usize = 5;

/// Writes the package into `folder`, whose name is its key.
pub fn write(folder: &Path) {
    let key = folder.file_name().unwrap().to_str().unwrap();
    let file = |path: &str, text: String| {
        fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), text).unwrap();
    };
    let schema = concat!(env!("CARGO_MANIFEST_DIR"), "/schema/object.schema.json");
    let object = |path: &str, kind: &str, key: &str, spec: &str| {
        file(
            path,
            format!(
                "# yaml-language-server: $schema={schema}\napiVersion: taimen.ai/v1\nkind: {kind}\nkey: {key}\nspec:\n{spec}"
            ),
        )
    };
    object("package.yaml", "Package", key, "  version: 1.0.0\n  displayName: Закупки\n");
    object("roles/buyer.yaml", "Role", "buyer", "  name: Закупщик\n");
    let identity = "{kind: service, permissions: [tasks.read, tasks.write, events.read]}";
    object(
        "agents/flow.yaml",
        "Agent",
        "flow",
        &format!("  displayName: Процесс\n  identity: {identity}\n  placement: none\n"),
    );
    object(PROCESS, "Process", "tender", &process());
    for number in 0..20 {
        file(&format!("tests/case-{number}.test.yaml"), scenario(number));
    }
}

fn process() -> String {
    let mut text = "  version: 1
  displayName: Тендер
  identity: {agent: flow}
  owner: [{role: buyer}]
  start:
    on: {observation: tender.opened}
    key: string(event.payload.id)
    set: {title: string(event.payload.title), budget: double(event.payload.budget)}
  data:
    type: object
    properties:
      title: {type: string, description: Предмет закупки}
      budget: {type: number, description: Предельная сумма}
"
    .to_owned();
    for lot in 0..STAGES * ROUNDS {
        let _ = write!(
            text,
            "      price{lot}: {{type: number, description: Цена лота {lot} по предложению поставщика}}
      note{lot}: {{type: string, description: Замечание закупщика к лоту {lot}}}
      share{lot}: {{type: number, description: Доля лота {lot} в бюджете}}
      flagged{lot}: {{type: boolean, description: Лот {lot} требует внимания}}
"
        );
    }
    text += "  stages:\n";
    for stage in 0..STAGES {
        let entry =
            if stage == 0 { String::new() } else { format!("      entry: stage.round{}.completed\n", stage - 1) };
        let _ = write!(text, "    - id: round{stage}\n{entry}      steps:\n");
        (0..ROUNDS).for_each(|round| text += &lot_steps(stage * ROUNDS + round));
    }
    text
}

fn lot_steps(lot: usize) -> String {
    format!(
        r#"        - id: quote-{lot}
          displayName: Получить и проверить предложение по лоту {lot}
          human:
            taskType: task
            title: "'Оценить лот {lot}: ' + data.title"
            assign: [{{role: buyer}}]
            due: P2D
            escalations:
              - {{after: due, action: remind}}
            form:
              schema:
                type: object
                required: [price]
                properties:
                  price: {{type: number, title: Цена с налогами и доставкой}}
                  note: {{type: string, title: Замечание к предложению}}
          output:
            as:
              price{lot}: step.result.price
              note{lot}: step.result.?note.orValue('')
        - id: weigh-{lot}
          displayName: Сопоставить цену лота {lot} с бюджетом
          when: data.budget > 0.0
          set:
            share{lot}: "data.price{lot} / data.budget * 100.0"
            flagged{lot}: >-
              data.price{lot} > data.budget / 10.0
              || data.note{lot}.contains('срочно')
        - id: stop-{lot}
          displayName: Остановить закупку, если лот {lot} дороже всего бюджета
          when: data.price{lot} > data.budget && data.?flagged{lot}.orValue(false)
          raise: {{type: over-budget, detail: "'Лот {lot} превышает бюджет: ' + data.title"}}
"#
    )
}

fn scenario(number: usize) -> String {
    let mut text = format!("process: tender\nname: закупка {number}\nsteps:\n");
    let _ = writeln!(
        text,
        "  - emit: {{observation: tender.opened, payload: {{id: T-{number}, title: Бумага, budget: 100000}}}}"
    );
    for lot in 0..STAGES * ROUNDS {
        let _ = writeln!(text, "  - complete: {{step: quote-{lot}, output: {{price: {}}}}}", 100 + number * lot);
    }
    text + "  - expect: {status: completed}\n"
}
