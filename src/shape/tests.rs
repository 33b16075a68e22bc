use super::*;
use crate::finding::Code;
use crate::source::File;
use crate::yaml::{self, NodeId};

words! {
    pub enum Speed { Normal = "normal", Express = "express" }
}

choice! {
    pub enum Target {
        Locker(i64) = integer(1, 99),
        HomeAddress(Name) = text(1, 20),
    }
}

record! {
    pub struct Parcel {
        required tracking_id: At<Name> = pattern!("^[A-Z]+$", "capital letters"),
        optional speed: Speed,
        optional labels: Vec<Name> = set(&TEXT, 0, 3),
        optional due: NodeId = Shape::Either(&[DATE, object! { required "at": TEXT }, object! { required "days": INTEGER }]),
    } + one_of target: Target
}

/// Each fault as its underlined text, its message and its hint.
fn faults(text: &str) -> Vec<String> {
    let document = yaml::parse(&File::new("a.yaml", text)).0;
    let faults = validate(&Parcel::SHAPE, document.root(), Code::SchemaViolation);
    let describe = |Fault { finding, .. }| {
        format!("{} | {} | {}", finding.span.unwrap().text(), finding.message, finding.hint.unwrap_or_default())
    };
    faults.into_iter().map(describe).collect()
}

#[test]
fn one_statement_gives_the_shape_and_the_decoder() {
    let text = "{trackingId: AB, speed: express, homeAddress: Rua 1, labels: [a]}";
    assert_eq!(faults(text), [""; 0]);
    let parcel = Parcel::decode(yaml::parse(&File::new("a.yaml", text)).0.root());
    assert!(parcel.node != NodeId::ABSENT && parcel.due == NodeId::ABSENT);
    assert_eq!((parcel.tracking_id.as_str(), parcel.speed, parcel.labels.len()), ("AB", Speed::Express, 1));
    assert!(matches!(&parcel.target, Target::HomeAddress(address) if &**address == "Rua 1"));
    assert!(matches!(Target::decode(yaml::parse(&File::new("a.yaml", "locker: 7")).0.root()), Target::Locker(7)));
    assert_eq!(parcel.target.key(), "homeAddress");
}

#[test]
fn a_misspelt_key_is_one_finding() {
    assert_eq!(
        faults("{trackingid: A, locker: 1}"),
        ["trackingid | the file has no key `trackingid` | did you mean `trackingId`?"]
    );
    assert_eq!(faults("{trackingId: A, lockr: 1}"), ["lockr | the file has no key `lockr` | did you mean `locker`?"]);
}

#[test]
fn a_slip_inside_an_alternative_is_reported_at_the_slip() {
    assert_eq!(
        faults("{trackingId: A, locker: 1, due: {days: '2'}}"),
        ["'2' | `days` must be a whole number, but is the string `2` | write it without quotes: 2"]
    );
    assert_eq!(
        faults("{trackingId: A, locker: 1, due: {day: 2}}"),
        ["day | `due` has no key `day` | did you mean `days`?"]
    );
}

#[test]
fn every_fault_is_collected() {
    assert_eq!(
        faults("{trackingId: a, speed: expres, labels: [x, 1, x], locker: 0, homeAddress: ''}"),
        [
            "a | `trackingId` must be capital letters, but is the string `a` | ",
            "expres | `speed` must be one of `normal`, `express`, but is the string `expres` | did you mean `express`?",
            "1 | this item of `labels` must be a string, but is the number `1` | put it in quotes: \"1\"",
            "x | this item of `labels` repeats an earlier one | ",
            "0 | `locker` must be a whole number from 1 to 99, but is the number `0` | ",
            "'' | `homeAddress` must not be empty | ",
            "homeAddress | `homeAddress` cannot stand beside `locker` | keep exactly one of `locker`, `homeAddress`",
        ]
    );
}
