//! A scenario as YAML that a person might have written: on one line where that fits, and in blocks where not.

use crate::json::Json;
use crate::yaml::{self, Style, quoted};

const WIDTH: usize = 110;
/// The sections of a scenario, and the lists of its mocks, are blocks however short they are.
const BLOCKS: [&str; 6] = ["given", "mocks", "steps", "skills", "agents", "recall"];

pub fn document(scenario: &Json) -> String {
    let mut text = String::new();
    block(scenario, "", 0, &mut text);
    text
}

/// `lead` stands before the first line: an indentation, or that with the dash of a list.
fn block(value: &Json, lead: &str, depth: usize, text: &mut String) {
    let indent = " ".repeat(lead.len());
    let lead = |index| if index == 0 { lead } else { &indent };
    for (index, (key, member)) in value.as_object().into_iter().flatten().enumerate() {
        let line = match member {
            Json::String(member) => {
                format!("{}{}: {}", lead(index), scalar(key, Style::Plain), scalar(member, Style::Plain))
            }
            _ => format!("{}{}: {}", lead(index), scalar(key, Style::Plain), flow(member)),
        };
        let is_section = (depth < 2 && BLOCKS.contains(&key.as_str())) || (depth == 2 && key.contains('@'));
        if has_parts(member) && (is_section || line.chars().count() > WIDTH) {
            *text += &format!("{}{}:\n", lead(index), scalar(key, Style::Plain));
            block(member, &format!("{indent}  "), depth + 1, text);
        } else {
            *text += &(line + "\n");
        }
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        let line = format!("{}- {}\n", lead(index), flow(item));
        let is_single = item.as_object().is_some_and(|members| members.len() == 1);
        if has_parts(item) && (is_single || line.chars().count() > WIDTH) {
            block(item, &format!("{}- ", lead(index)), depth + 1, text);
        } else {
            *text += &line;
        }
    }
}

fn has_parts(value: &Json) -> bool {
    value.as_object().is_some_and(|it| !it.is_empty()) || value.as_array().is_some_and(|it| !it.is_empty())
}

fn flow(value: &Json) -> String {
    yaml::flow(value, Style::FlowPlain, scalar)
}

/// It also quotes what YAML 1.1 takes for a date, a number or a boolean, since editors and the Python SDK may.
fn scalar(text: &str, style: Style) -> String {
    let is_flag = ["y", "n", "yes", "no", "on", "off"].contains(&text.to_lowercase().as_str());
    let is_odd = |character: char| !character.is_alphanumeric() && !character.is_ascii_graphic() && character != ' ';
    let is_safe = text.starts_with(char::is_alphabetic) && !is_flag && !text.contains(is_odd);
    if is_safe && !(style == Style::FlowPlain && text.contains(':')) { style.spell(text) } else { quoted(text) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::source::File;

    #[test]
    fn any_value_reads_back_as_itself() {
        let texts = json!([
            "",
            "no",
            "1e3",
            "null",
            "a: b",
            "a #b",
            "- x",
            "x\ny",
            "\u{85}\u{2028}\u{7f}",
            "счёт №1",
            "<<",
            "a,b ",
            "role:x"
        ]);
        let long: Json = (0..30).map(|number| json!({"key": number, "more": [[1, 2], {}], "<<": null})).collect();
        let keyed: Json = texts.as_array().unwrap().iter().map(|text| (text.as_str().unwrap(), text.clone())).collect();
        let value =
            json!({"given": keyed, "steps": [{"a": texts}, [long, []], 1e-7, 1e-15, 2e21, 0.5, -3], "mocks": {}});
        let (parsed, faults) = crate::yaml::parse(&File::new("", document(&value)));
        assert_eq!((parsed.root().to_json(), faults), (value, Vec::new()));
    }
}
