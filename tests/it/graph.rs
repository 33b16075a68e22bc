//! `graph`, and the page of `test --html`.

use std::collections::BTreeSet;
use std::fs;

use roxmltree::{Document, Node};

use crate::support::{Scratch, copy_fixture, package_sdk, project};

const PROCESS: &str = "loans/processes/loan.yaml";

fn loans() -> Scratch {
    let scratch = Scratch::new();
    copy_fixture("loans", &scratch.path("loans"));
    scratch
}

fn drawn(scratch: &Scratch, arguments: &str) -> String {
    let run = scratch.run(&format!("graph {arguments}"));
    assert_eq!(run.status, 0, "graph {arguments}");
    run.stdout
}

fn has_class(node: Node, class: &str) -> bool {
    node.attribute("class").is_some_and(|classes| classes.split(' ').any(|it| it == class))
}

/// The runs of text under a node, with a space between them.
fn words(node: Node) -> String {
    node.descendants().filter(|it| it.has_tag_name("text")).filter_map(|it| it.text()).collect::<Vec<_>>().join(" ")
}

fn titles(svg: &str) -> String {
    Document::parse(svg).unwrap().root_element().attribute("aria-label").unwrap().to_owned()
}

/// The pictures of a page. Each is well-formed XML by itself.
fn pictures(page: &str) -> Vec<Document<'_>> {
    let picture = |(start, _)| Document::parse(page[start..].split_inclusive("</svg>").next().unwrap()).unwrap();
    page.match_indices("<svg ").map(picture).collect()
}

/// Left, top, right and bottom. Paths of boxes have absolute coordinates only.
fn bounds(node: Node) -> [i32; 4] {
    let number = |name| node.attribute(name).unwrap().parse::<i32>().unwrap();
    match node.tag_name().name() {
        "rect" => [number("x"), number("y"), number("x") + number("width"), number("y") + number("height")],
        "text" => [number("x"), number("y") - 10, number("x") + number("textLength"), number("y") + 3],
        _ => {
            let (mut xs, mut ys) = (BTreeSet::new(), BTreeSet::new());
            for command in node.attribute("d").unwrap().split(['M', 'L', 'Q', 'H', 'z']) {
                for (index, number) in command.split_whitespace().enumerate() {
                    if index % 2 == 0 { &mut xs } else { &mut ys }.insert(number.parse::<i32>().unwrap());
                }
            }
            [xs.first(), ys.first(), xs.last(), ys.last()].map(|it| *it.unwrap())
        }
    }
}

fn assert_tidy(svg: &str) {
    let document = Document::parse(svg).unwrap();
    let size = |name| document.root_element().attribute(name).unwrap().parse().unwrap();
    let holds = |a: [i32; 4], b: [i32; 4]| a[0] <= b[0] && a[1] <= b[1] && b[2] <= a[2] && b[3] <= a[3];
    let meet = |a: [i32; 4], b: [i32; 4]| a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
    let all =
        |is: fn(Node) -> bool| Vec::from_iter(document.descendants().filter(|it| is(*it)).map(|it| (bounds(it), it)));
    let (cards, texts) = (all(|it| has_class(it, "card")), all(|it| it.has_tag_name("text")));
    assert!(!cards.is_empty() && !texts.is_empty());
    for shapes in [&cards, &texts] {
        for (index, &(area, node)) in shapes.iter().enumerate() {
            assert!(holds([0, 0, size("width"), size("height")], area), "{node:?} leaves the picture");
            assert!(shapes[..index].iter().all(|other| !meet(other.0, area)), "{node:?} overlaps another");
        }
    }
    for (area, text) in texts {
        let own = text.prev_siblings().find(|it| has_class(*it, "card") || has_class(*it, "strip"));
        assert!(own.is_none_or(|own| holds(bounds(own), area)), "{text:?} leaves its box");
    }
    for (frame, _) in all(|it| has_class(it, "frame")) {
        assert!(cards.iter().all(|&(card, _)| holds(frame, card) || !meet(frame, card)), "{frame:?} cuts a card");
    }
}

/// `UPDATE_GENERATED=1` draws it again.
#[test]
fn the_readmes_picture_is_current() {
    let svg = drawn(&Scratch::with_example("supplier-invoice"), "supplier-invoice --process supplier-invoice");
    let path = project().join("docs/images/supplier-invoice.svg");
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(&path, &svg).unwrap();
    }
    let is_current = fs::read_to_string(path).is_ok_and(|saved| saved.lines().eq(svg.lines()));
    assert!(is_current, "the picture is stale: run `UPDATE_GENERATED=1 cargo test --test it graph`");
}

#[test]
fn nothing_overlaps_and_no_text_leaves_its_box() {
    for direction in ["right", "down"] {
        assert_tidy(&drawn(&loans(), &format!("loans --direction {direction}")));
    }
}

/// The flowchart has all that a diagram says, in a form that can be read.
#[test]
fn every_part_of_the_language_is_shown() {
    let scratch = loans();
    insta::assert_snapshot!(drawn(&scratch, "loans --format mermaid"));
    let svg = drawn(&scratch, "loans");
    let shown = words(Document::parse(&svg).unwrap().root());
    let kinds = "DO HUMAN APPROVE CALL DECIDE RECALL REMEMBER LISTEN WAIT SET RAISE COMPENSATE FORK TRY SUSPEND RESUME \
                 COMPLETE STAGE MILESTONE TIMER DISCRETIONARY CORRELATE TABLE RETROSPECTIVE GATE ACCEPTANCE";
    assert!(kinds.split(' ').all(|kind| shown.split(' ').any(|word| word == kind)), "{shown}");
    assert!(shown.contains("Найти книгу в хранилище и принести её на стойку выдачи"));
    assert!(shown.contains("data.fine > ${FINE_LIMIT}") && !shown.contains("731"));
}

#[test]
fn the_page_colours_every_item_that_coverage_counts() {
    let scratch = loans();
    fs::remove_dir_all(scratch.path("loans/tests")).unwrap();
    let report = scratch.run("test loans").stdout;
    let missing = report.lines().filter_map(|line| line.trim().strip_prefix("missing ")?.split(' ').next());
    let (missing, page) = (Vec::from_iter(missing), drawn(&scratch, "loans --format html"));
    assert!(missing.len() > 60, "{report}");
    let pictures = pictures(&page);
    let tips = pictures.iter().flat_map(Document::descendants).filter(|it| it.has_tag_name("title"));
    let tips: String = tips.filter(|it| has_class(it.parent().unwrap(), "missed")).filter_map(|it| it.text()).collect();
    missing.iter().for_each(|name| assert!(tips.contains(&format!("`{name}`")), "nothing stands for {name}"));
}

#[test]
fn the_page_shows_each_scenarios_path_and_timeline() {
    let scratch = loans();
    scratch.edit("loans/tests/returned.test.yaml", "outcome: returned", "outcome: lapsed");
    let page = drawn(&scratch, "loans --format html");
    let pictures = pictures(&page);
    let classes = |text: &str| {
        let mut groups = pictures[0].descendants().filter(|it| it.has_tag_name("g"));
        groups.find(|it| words(*it).starts_with(text)).expect(text).attribute("class").unwrap()
    };
    assert_eq!(classes("DECIDE term"), "item covered s0 s1");
    assert_eq!(classes("row 1"), "item covered s1");
    assert_eq!(classes("when data.rare"), "item partly s0");
    assert_eq!(classes("RAISE alarm"), "item missed");
    // The failed one comes first.
    assert!(page.contains(r#"id="s0"><summary><b class="red">failed</b> a common book comes back"#));
    let trace = scratch.run("test loans --trace").stdout;
    let effects: Vec<_> = trace.lines().filter_map(|line| line.strip_prefix("        `")).collect();
    assert!(effects.len() > 10 && effects.iter().all(|line| page.contains(&*html_escape::encode_text(line))));
}

#[test]
fn test_and_sandbox_write_the_same_page() {
    let scratch = Scratch::with_example("code-review");
    let page = drawn(&scratch, "code-review --format html");
    assert_eq!(pictures(&page).len(), 2);
    assert!(page.contains("<small>rule</small> feature-requested") && page.contains("item covered s"));
    for command in ["test", "sandbox"] {
        assert_eq!(scratch.run(&format!("{command} code-review --html {command}.html")).status, 0);
        assert_eq!(scratch.read(&format!("{command}.html")), page);
    }
}

#[test]
fn an_authors_text_stays_text() {
    let hostile = r#"\"><script>&amp;]]>`a`%%\nend direction LR $$x$$ \u0001\uffff\u202e"#;
    let scratch = loans();
    (scratch.edit(PROCESS, "Выдача книги читателю", &format!("\"{hostile}\"")))
        .edit(PROCESS, "Подклеить переплёт", &format!("\"{hostile} {}\"", "Щ".repeat(100)))
        .edit("loans/tests/rare.test.yaml", "a rare book is lent for a week", &format!("\"{hostile}\""))
        .edit("loans/tests/rare.test.yaml", "days: 7", "days: </pre><script>");
    let shown = r#""><script>&amp;]]>`a`%% end direction LR $$x$$ \u{1}\u{ffff}\u{202e}"#;
    let svg = drawn(&scratch, "loans --process loan");
    assert_tidy(&svg);
    assert_eq!(titles(&svg), shown);
    assert!(words(Document::parse(&svg).unwrap().root()).contains(shown));

    let page = drawn(&scratch, "loans --format html");
    assert!(!page.contains("<script") && !page.contains('\u{1}'));
    assert!(page.contains(&format!("</b> {}", html_escape::encode_text(shown))));

    let coded = "<b>#34;#62;#60;script#62;#38;amp#59;#93;#93;#62;#96;a#96;#37;#37; end direction#32;LR #36;#8288;#36;x";
    assert_eq!(drawn(&scratch, "loans --format mermaid").matches(coded).count(), 2);
}

#[test]
fn a_key_or_a_file_chooses_what_is_drawn() {
    let (scratch, process, task_type) = (loans(), "Выдача книги читателю", "Поручение библиотекарю");
    let both = format!("{process}, {task_type}");
    for (arguments, expected) in [
        ("loans", &*both),
        ("loans/package.yaml", &both),
        ("loans --process loan", process),
        ("loans --task-type errand", task_type),
        (PROCESS, process),
        ("loans/tests/rare.test.yaml", process),
        ("loans/task-types/errand.yaml loans/processes/loan.yaml", &both),
    ] {
        assert_eq!(titles(&drawn(&scratch, arguments)), expected, "{arguments}");
    }
}

#[test]
fn the_output_file_says_its_format() {
    let scratch = loans();
    for (file, start) in [("a/b.SVG", "<svg "), ("b.mmd", "flowchart "), ("b.html", "<!doctype html>")] {
        assert_eq!(drawn(&scratch, &format!("loans -o {file}")), "");
        assert!(scratch.read(file).starts_with(start), "{file}");
    }
    assert_eq!(scratch.run("graph loans -o b.png").status, 2);
    assert!(!scratch.path("b.png").exists());
}

#[test]
fn a_draft_is_drawn_and_a_broken_file_replaces_no_picture() {
    let scratch = loans();
    let complaint = |arguments: &str| {
        let output = package_sdk(&scratch.path(".")).args(arguments.split(' ')).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    };
    let sound = drawn(&scratch, "loans --process loan");
    assert!(complaint("graph loans --process laon").contains("did you mean `loan`"));

    scratch.edit(PROCESS, "identity: {agent: desk}", "identity: {agent: nobody}");
    assert!(complaint("graph loans --process loan -o a.svg").contains("unknown_agent"));
    assert_eq!(scratch.read("a.svg"), sound);

    scratch.edit(PROCESS, "stages:", "stages: [");
    assert!(complaint("graph loans --process loan -o a.svg").contains("invalid_yaml"));
    assert_eq!(scratch.read("a.svg"), sound);
    let page = scratch.run("graph loans --format html").stdout;
    assert!(page.contains("error[invalid_yaml]") && pictures(&page).len() == 1);
}
