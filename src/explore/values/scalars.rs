//! The numbers, texts and flags that are worth trying in one place.

use chrono::{Days, TimeDelta};

use super::facet::Facet;
use super::flow::{Fidelity, Sort, Use};
use super::survey::{Bounds, Survey};
use super::text;
use crate::json::{self, Json, Schema};
use crate::time::{Instant, parse_date};

/// The usual number, and the usual integer, which is often a count of days.
pub const USUAL: [f64; 2] = [100.0, 3.0];
/// Above what another input is likely to be.
const LARGE: f64 = 100_000.0;
/// What two texts from outside both are when they are to be equal.
const SHARED_TEXT: &str = "same";

/// At least one value, the usual one first. `sizes` are what its length is compared with.
pub fn of(survey: &Survey, bounds: &Bounds, sizes: &Bounds, clock: Instant) -> Vec<Json> {
    let [own, wanted] = [&survey.own, &survey.wanted].map(|all| all.iter().map(Facet::schema).collect::<Vec<_>>());
    let binding: Vec<_> =
        survey.wanted.iter().filter(|it| it.is_binding && own.is_empty()).map(Facet::schema).collect();
    let fits = |schemas: &[Schema], value: &Json| schemas.iter().all(|schema| schema.violation(value).is_none());
    // A conversion on the way may change the type.
    let suits = |schemas: &[Schema], value: &Json| {
        schemas.iter().flat_map(|schema| schema.violations(value)).all(|violation| violation.keyword == "type")
    };
    let is_welcome = |value: &Json| suits(&wanted, value);
    let enumerated = listed(&survey.own);
    let mut values = match enumerated.is_empty() {
        true => [listed(&survey.wanted), invented(survey, bounds, sizes, clock)].concat(),
        false => enumerated.clone(),
    };
    let first = values[0].clone();
    values.retain(|value| fits(&own, value));
    if values.iter().any(|value| suits(&binding, value)) {
        values.retain(|value| suits(&binding, value));
    }
    // A value that only fills the place has no business failing the schema of a skill that it goes to.
    let named = [enumerated, bounds.values.clone(), listed(&survey.wanted)].concat();
    let is_meant =
        |value: &Json| named.iter().any(|it| json::equal(it, value)) || (value.is_number() && *value != first);
    if values.iter().any(is_welcome) {
        values.retain(|value| is_welcome(value) || is_meant(value));
        values.sort_by_key(|value| !is_welcome(value));
    }
    let is_decisive = survey
        .uses
        .iter()
        .any(|(used, _)| matches!(used, Use::Compared { .. } | Use::Tested | Use::Try(_) | Use::OneOf(_)));
    if !is_decisive && sizes.values.is_empty() {
        let unwelcome = values.iter().skip(1).find(|value| !is_welcome(value)).cloned();
        values.truncate(1);
        values.extend(unwelcome);
    }
    values.extend(values.is_empty().then_some(first));
    if survey.own.iter().any(|facet| facet.types().iter().any(|name| name == "null")) && !survey.uses.is_empty() {
        values.extend(fits(&own, &Json::Null).then_some(Json::Null));
    }
    let mut distinct: Vec<Json> = Vec::new();
    for value in values {
        distinct.extend(distinct.iter().all(|known| !json::equal(known, &value)).then_some(value));
    }
    distinct
}

fn listed(facets: &[Facet]) -> Vec<Json> {
    facets.iter().flat_map(|facet| [facet.listed("enum"), facet.keyword("const")].concat()).collect()
}

fn invented(survey: &Survey, bounds: &Bounds, sizes: &Bounds, clock: Instant) -> Vec<Json> {
    let formats: Vec<_> = survey.schemas().flat_map(|facet| facet.keyword("format")).collect();
    let by_format =
        [("date-time", Sort::Time), ("duration", Sort::Span)].into_iter().find(|it| formats.contains(&it.0.into()));
    let by_example = bounds.values.iter().find_map(|value| match value {
        Json::Bool(_) => Some(Sort::Bool),
        Json::Number(_) => Some(Sort::Number),
        _ => None,
    });
    let sort = survey.sort().or(survey.needs()).or(by_example).unwrap_or(Sort::Text);
    // A text may have to read as something else.
    let meaning = if sort == Sort::Text { by_format.map(|it| it.1).or(survey.needs()).unwrap_or(sort) } else { sort };
    let values: Vec<Json> = match meaning {
        Sort::Bool => vec![true.into(), false.into()],
        Sort::Integer | Sort::Number => {
            numbers(survey, bounds, meaning == Sort::Integer).into_iter().map(json::number).collect()
        }
        Sort::Time => times(bounds, clock),
        // `duration()` reads only seconds, and a field of the data reads them too.
        Sort::Span => ["7200s", "60s", "2592000s"].map(Json::from).into(),
        Sort::Text | Sort::List | Sort::Map => texts(survey, bounds, sizes, &formats),
    };
    let as_text = |value: Json| if value.is_string() { value } else { value.to_string().into() };
    if sort == Sort::Text { values.into_iter().map(as_text).collect() } else { values }
}

/// Each boundary, a value between each two neighbours, and one beyond each end.
fn numbers(survey: &Survey, bounds: &Bounds, is_whole: bool) -> Vec<f64> {
    let number =
        |value: &Json| value.as_f64().or_else(|| value.as_str()?.parse().ok()).filter(|it: &f64| it.abs() < 9e15);
    let usual = USUAL[usize::from(is_whole)];
    let mut marks: Vec<_> = bounds.values.iter().filter_map(number).map(|it| (it * 1e6).round() / 1e6).collect();
    marks.extend(bounds.has_unknown.then_some(usual));
    marks.sort_by(f64::total_cmp);
    marks.dedup();
    let between = marks.windows(2).map(|pair| match (pair[0] + 1.0).floor() {
        next if next < pair[1] => next,
        _ => pair[0].midpoint(pair[1]),
    });
    let beyond = marks.first().map(|it| (it - 1.0).ceil()).into_iter().chain(marks.last().map(|it| (it + 1.0).floor()));
    // Few authors write `minimum: 0` on an amount, and none wants to hear of it.
    let beyond = beyond.filter(|it| *it >= 0.0 || marks[0] < 0.0);
    let tried = survey.uses.iter().filter(|(_, link)| link.fidelity < Fidelity::Obscured);
    let tried =
        tried.filter_map(|(used, link)| if let Use::Try(value) = used { link.source_of(value).as_f64() } else { None });
    let mut values: Vec<_> =
        [usual].into_iter().chain(marks.iter().copied()).chain(between).chain(beyond).chain(tried).collect();
    let [low, high] =
        [("minimum", "exclusiveMinimum", 1.0), ("maximum", "exclusiveMaximum", -1.0)].map(|(closed, open, inward)| {
            survey.limits(closed).chain(survey.limits(open).map(move |limit| limit + inward)).collect::<Vec<_>>()
        });
    let open = survey
        .limits("exclusiveMinimum")
        .chain(survey.limits("minimum"))
        .zip(survey.limits("exclusiveMaximum").chain(survey.limits("maximum")));
    values.extend(low.into_iter().chain(high).chain(open.map(|(low, high)| low.midpoint(high))));
    values.extend(survey.limits("maximum").map(|limit| limit + 1.0));
    values.extend((bounds.has_unknown && bounds.is_ordered && !is_whole).then_some(LARGE));
    for step in survey.limits("multipleOf") {
        values.extend(values.iter().map(|value| (value / step).ceil() * step).collect::<Vec<_>>());
    }
    if is_whole { values.into_iter().flat_map(|value| [value.floor(), value.ceil()]).collect() } else { values }
}

fn times(bounds: &Bounds, clock: Instant) -> Vec<Json> {
    let named = bounds.values.iter().filter_map(|value| Instant::parse_iso(value.as_str()?));
    let near = named.flat_map(|moment| [0, -1, 1].map(|hours| (moment, hours)));
    let moments = [10 * 24, -24, 1, 90 * 24].map(|hours| (clock, hours)).into_iter().chain(near);
    let moments = moments.filter_map(|(moment, hours)| moment.checked_add(TimeDelta::hours(hours)));
    moments.chain([clock]).map(|moment| moment.to_string().into()).collect()
}

fn texts(survey: &Survey, bounds: &Bounds, sizes: &Bounds, formats: &[Json]) -> Vec<Json> {
    let mut named: Vec<Json> = bounds.values.iter().filter(|value| value.is_string()).cloned().collect();
    named.extend(
        survey
            .direct()
            .filter_map(|used| if let Use::Try(value @ Json::String(_)) = used { Some(value.clone()) } else { None }),
    );
    let existing = survey.direct().find_map(|used| if let Use::OneOf(names) = used { Some(names) } else { None });
    if let Some(names) = existing.filter(|names| !names.is_empty()) {
        named.retain(|name| names.contains(name));
        named.extend(names.iter().find(|name| !named.contains(name)).cloned());
        return named;
    }
    // An empty text usually stands for none, and is a poor first choice.
    let (empty, mut values): (Vec<_>, Vec<_>) = named.into_iter().partition(|name| name == "");
    let is_dated = bounds.is_ordered || formats.contains(&"date".into());
    if bounds.is_ordered {
        let dates = values.iter().filter_map(|value| parse_date(value.as_str()?));
        let dates: Vec<_> = dates.chain(parse_date(text::DATE).filter(|_| bounds.has_unknown)).collect();
        let near = dates
            .into_iter()
            .flat_map(|date| [Some(date), date.checked_sub_days(Days::new(1)), date.checked_add_days(Days::new(1))]);
        let words = values.iter().filter_map(Json::as_str).filter(|word| parse_date(word).is_none());
        let beyond: Vec<_> =
            near.flatten().map(|date| date.to_string()).chain(words.map(|word| format!("{word}z"))).collect();
        values.extend(beyond.into_iter().map(Json::from));
    }
    let preferred = survey
        .direct()
        .filter_map(|used| if let Use::Prefer(value) = used { value.as_str().map(str::to_owned) } else { None });
    let formatted = formats.iter().filter_map(|format| text::of_format(format.as_str()?, survey.name));
    let plain = if is_dated { text::DATE.to_owned() } else { text::named(survey.name) };
    let patterns = survey.schemas().flat_map(|facet| facet.keyword("pattern"));
    let lengths = survey.limits("minLength").chain(survey.limits("maxLength").map(|length| length.min(8.0)));
    let others = (preferred.chain(formatted).chain([plain]))
        .chain(patterns.filter_map(|pattern| text::matching(pattern.as_str()?)))
        .chain(lengths.map(|length| text::of_length(length as usize)));
    let others: Vec<_> = others.map(Json::from).collect();
    // One text that is none of the named ones is enough.
    let schemas: Vec<_> = survey.schemas().map(Facet::schema).collect();
    let refusals = |value: &&Json| schemas.iter().filter(|schema| schema.violation(value).is_some()).count();
    values.extend(others.iter().min_by_key(refusals).cloned());
    values.extend(empty);
    values.extend((bounds.has_unknown && !is_dated).then(|| SHARED_TEXT.into()));
    let lengths = sizes
        .values
        .iter()
        .filter_map(Json::as_u64)
        .flat_map(|size| [size.saturating_sub(1), size, size.saturating_add(1)]);
    values.extend(lengths.map(|length| text::of_length(length as usize).into()));
    values
}
