//! What must hold of the engine for any process and any inputs. Case `n` has the seed `n`.

mod host;
mod processes;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use package_sdk::check::{Analysis, analyse};
use package_sdk::engine::{
    self, Context, Decided, Input, Intent, Record, RefusalKind, Revision, Scope, StageStatus, State, Status, Wait,
};
use package_sdk::package::{Environment, Selection, Workspace};
use package_sdk::program::Program;
use package_sdk::source::Disk;
use serde_json::{Value, json};

use crate::support::{Scratch, copy_fixture};
use host::Host;

/// Each process runs one instance under each of these.
const REVISIONS: [Revision; 4] = [Revision::First, Revision::Second, Revision::Second, Revision::Second];
const MOST_INPUTS: usize = 60;
const INPUTS_AFTER_THE_END: usize = 3;

const CALENDAR: &str = "{apiVersion: taimen.ai/v1, kind: Calendar, key: shifts, spec: {displayName: Shifts,
  timezone: Europe/Berlin, years: [{year: 2026}], workingHours: {intervals: [{from: '09:00', to: '17:00'}]}}}";

/// The cases are worth little unless each of these happens in some of them.
const WANTED: &str = "activity_cancelled approval_decided cancelled child_completed compensated completed correlated \
    deferred discretionary_started error_caught escalated escalation_skipped event_matched failed fork_completed \
    ignored intent_failed interrupted listen_matched milestone_lost recall_completed recall_timed_out replayed resumed \
    retrospective_done retry_scheduled skill_succeeded sla_breached sla_failed sla_warning step_skipped step_timed_out \
    suspended table_decided task_completed timer_rescheduled";

#[derive(Debug, Default)]
struct Reach {
    valid: usize,
    inputs_while_open: usize,
    refusals: BTreeSet<String>,
    /// In how many instances each kind of decision was taken.
    decisions: BTreeMap<&'static str, usize>,
}

#[test]
fn any_process_takes_any_inputs_the_same_way_twice_and_closes_all_its_work() {
    let scratch = Scratch::new();
    copy_fixture("claims", &scratch.path("claims"));
    scratch.write("claims/calendars/shifts.yaml", CALENDAR);
    // `PROPTEST_CASES` sets the number of instances.
    let instances = proptest::test_runner::Config::default().cases as usize;
    let (cases, mut reach) = (instances.div_ceil(REVISIONS.len()), Reach::default());
    for seed in 0..cases {
        let mut rng = Rng::with_seed(seed as u64);
        let process = processes::process(&mut rng).to_string();
        scratch.write("claims/processes/generated.yaml", &process);
        let held = catch_unwind(AssertUnwindSafe(|| case(&scratch, rng, &mut reach)));
        assert!(held.is_ok(), "case {seed} fails, with the process\n{process}");
    }
    println!("{reach:#?}");
    let count = |kind| reach.decisions.get(kind).copied().unwrap_or(0);
    assert!(reach.valid * 10 >= cases * 9, "too few processes pass the check");
    assert!(reach.inputs_while_open >= 15 * instances, "instances close too soon");
    assert!(count("completed") * 5 >= instances, "too few instances complete");
    assert_eq!(WANTED.split(' ').filter(|kind| count(kind) == 0).collect::<Vec<_>>(), [""; 0], "never decided");
}

fn check(scratch: &Scratch) -> Analysis {
    let selection = Selection { working_directory: scratch.path("claims"), paths: Vec::new(), installation: None };
    analyse(Workspace::load(&Disk, &selection, &Environment::default()))
}

fn case(scratch: &Scratch, mut rng: Rng, reach: &mut Reach) {
    let analysis = check(scratch);
    let Some(compiled) = analysis.packages[0].programs.get("generated") else {
        return reach.refusals.extend(analysis.all_findings().filter(|it| it.is_error()).map(|it| it.message.clone()));
    };
    reach.valid += 1;
    let again = check(scratch);
    for revision in REVISIONS {
        let context = Context { calendars: &analysis.packages[0].calendars, settings: &Value::Null, revision };
        let journal = drive(&compiled.program, &context, rng.fork(), reach);
        let kinds: BTreeSet<_> = journal.iter().flat_map(|record| &record.decisions).map(|it| it.kind.name()).collect();
        kinds.into_iter().for_each(|kind| *reach.decisions.entry(kind).or_default() += 1);
        assert_repeats(&journal, &again.packages[0].programs["generated"].program, &context);
    }
}

/// A program compiled afresh, and fed from the journal's own text, must write that text again.
fn assert_repeats(journal: &[Record], program: &Program, context: &Context) {
    let mut state = None;
    for record in journal {
        let input: Input = serde_json::from_value(json!(record.input)).unwrap();
        let (next, repeated) = engine::step(program, state.as_ref(), &input, context).unwrap();
        assert_eq!(serde_json::to_string(&repeated).unwrap(), serde_json::to_string(record).unwrap());
        state = Some(next);
    }
}

fn drive(program: &Program, context: &Context, rng: Rng, reach: &mut Reach) -> Vec<Record> {
    let (mut host, mut journal, mut state) = (Host::new(rng, program), Vec::new(), None::<State>);
    let mut late_inputs = 0;
    for _ in 0..MOST_INPUTS {
        let input = host.next_input(state.as_ref());
        let (next, record) = match engine::step(program, state.as_ref(), &input, context) {
            Ok(taken) => taken,
            // The platform crashes on these too, and keeps the state as it was.
            Err(refusal) if refusal.kind == RefusalKind::Uncaught => continue,
            Err(refusal) => panic!("{refusal}"),
        };
        assert_eq!(record.seq, journal.len() as u64);
        host.note(&next, &record);
        journal.push(record);
        match state.filter(State::is_closed) {
            Some(closed) => {
                assert_eq!((closed.status, &closed.outcome, &closed.data), (next.status, &next.outcome, &next.data));
                late_inputs += 1;
            }
            None => reach.inputs_while_open += 1,
        }
        let endings =
            journal.iter().flat_map(|record| &record.intents).filter(|it| matches!(it, Intent::Complete { .. }));
        assert_eq!(endings.count(), usize::from(next.is_closed()), "{}", json!(journal.last()));
        if next.is_closed() {
            assert_closed(&next, &host, &journal)
        } else {
            assert_waiting(&next)
        }
        state = Some(next);
        if late_inputs == INPUTS_AFTER_THE_END {
            break;
        }
    }
    journal
}

/// Between inputs, threads, activities and timers refer to each other, and nothing is left that could run.
fn assert_waiting(state: &State) {
    for thread in &state.threads {
        match &thread.wait {
            Some(Wait::Activity(id)) => {
                assert_eq!(state.activity(id).and_then(|it| it.place).unwrap().thread, thread.id)
            }
            Some(Wait::Fork) => assert!(state.threads.iter().any(|branch| branch.parent == Some(thread.id))),
            None => assert!(state.is_paused(thread.scope)),
        }
        if let Scope::Stage(index) = thread.scope {
            assert_eq!(state.stages[index].status, StageStatus::Active);
        }
    }
    for activity in &state.activities {
        let thread = state.thread(activity.place.unwrap().thread).unwrap();
        assert_eq!(thread.wait, Some(Wait::Activity(activity.id.clone())));
    }
    for timer in &state.timers {
        assert!(timer.activity.as_ref().is_none_or(|id| state.activity(id).is_some()));
        assert!(timer.frozen.is_none() || state.status == Status::Suspended);
    }
}

fn assert_closed(state: &State, host: &Host, journal: &[Record]) {
    assert!(state.stages.iter().all(|stage| stage.status != StageStatus::Active));
    // The end of a compensating cancel leaves alone the work that events and forks began during it.
    let decisions = journal.iter().flat_map(|record| &record.decisions).map(|decision| &decision.kind);
    let mut during_cancel = decisions.skip_while(|kind| !matches!(kind, Decided::CancelRequested { .. }));
    let spawns = |kind: &Decided| {
        matches!(kind, Decided::Correlated { .. } | Decided::EventMatched { .. } | Decided::ForkStarted { .. })
    };
    if state.status == Status::Cancelled && during_cancel.any(spawns) {
        return;
    }
    let work: Vec<_> = state.activities.iter().filter(|activity| activity.place.is_some()).collect();
    assert!(state.threads.is_empty() && state.timers.is_empty() && work.is_empty(), "left open: {state:#?}");
    assert!(host.outstanding.is_empty(), "the host was never told to end {:?}", host.outstanding);
}
