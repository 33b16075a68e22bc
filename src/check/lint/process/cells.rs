//! `suspicious_table_cell`: a cell that reads as something else than it looks.

use super::Subject;
use crate::finding::{Code, Finding, Safety};
use crate::json::Json;
use crate::model::process::InputType;
use crate::table::Cell;
use crate::yaml::Node;

pub fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    for (declared, table) in
        subject.spec.decisions.iter().zip(subject.tables).filter(|(_, table)| !table.rows.is_empty())
    {
        for (input, kind) in declared.inputs.iter().zip(&table.types) {
            // If the expression does not compile, the type is only a guess.
            let site = subject.site(&input.expr);
            if site.is_none() && input.type_.is_none() {
                continue;
            }
            let choices = site.and_then(|site| subject.describe(site, site.expr.root())?.choices()).unwrap_or_default();
            for cell in
                declared.rules.iter().filter_map(|row| row.when.get(&input.id)).filter(|cell| !choices.contains(cell))
            {
                let node = subject.node(cell.node);
                findings.extend(match (kind, node.as_str()) {
                    (InputType::String, Some(text)) => text_cell(node, text.trim(), subject.node(input.node)),
                    (InputType::Number, Some(text)) => number_cell(node, text.trim()),
                    _ => None,
                });
            }
        }
    }
}

fn text_cell(node: Node, text: &str, input: Node) -> Option<Finding> {
    let finding = |message: String| node.finding(Code::SuspiciousTableCell, message);
    let only_itself = || finding(format!("this cell matches only the text `{text}`"));
    let is_range = |kind: &InputType| matches!(Cell::parse(*kind, &Json::from(text)), Ok(Cell::Range(..)));
    if text.starts_with(['<', '>', '[', '(', ']'])
        && let Some(kind) = [InputType::Number, InputType::Date, InputType::Timestamp].into_iter().find(is_range)
    {
        let finding = only_itself().related(input.get("id").span(), "the cells of this input are read as strings");
        return Some(finding.hint(format!("to compare, give the input `type: {}`", kind.name())));
    }
    if text.starts_with("!=") || text.starts_with("not(") {
        return Some(
            only_itself().hint("a cell cannot negate: list the values, or follow their row with one that has `-`"),
        );
    }
    let parts = || text.split(',').map(str::trim);
    let is_torn =
        |part: &str| ['"', '\''].into_iter().any(|quote| part.starts_with(quote) && !part[1..].ends_with(quote));
    if text.ends_with(['"', '\'']) && text.contains(',') && parts().any(is_torn) {
        let message = format!("quotes do not protect a comma, so this cell lists {}", crate::suggest::listing(parts()));
        return Some(finding(message).hint("no cell can match a text with a comma: test for it in the input's `expr`"));
    }
    None
}

/// `100,200` is a fair list, so only a part with a leading zero gives a separator of thousands away.
fn number_cell(node: Node, text: &str) -> Option<Finding> {
    let (_, groups) = text.split_once(',').filter(|_| Cell::parse(InputType::Number, &text.into()).is_ok())?;
    let is_padded = |group: &str| group.starts_with('0') && group[1..].starts_with(|next: char| next.is_ascii_digit());
    groups.split(',').any(is_padded).then(|| {
        let is_thousands = groups.split(',').all(|group| group.split('.').next().is_some_and(|whole| whole.len() == 3));
        let meant = text.replace(',', if is_thousands { "" } else { "." });
        let message =
            format!("a comma separates values, so this cell lists {}", crate::suggest::listing(text.split(',')));
        let finding = node.finding(Code::SuspiciousTableCell, message);
        match meant.parse::<f64>() {
            Ok(_) => finding.hint(format!("for one number, write `{meant}`")).fix(
                Safety::Unsafe,
                format!("write `{meant}`"),
                node.replace(0..node.text().len(), &meant),
            ),
            Err(_) => finding,
        }
    })
}
