//! The status of a case and the verdict of a run.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use tapgate_diagnostics::CommandErrorKind;
use tapgate_events::*;

use crate::tests::support::*;

fn compute_status(kinds: Vec<EventKind>, no_skips: bool, no_flaky: bool) -> Status {
    EventStream::from_case_names(&["a"])
        .with_strict_flags(no_skips, no_flaky)
        .with_case_events(0, kinds)
        .compute_state()
        .get_case_status(0)
        .status
}

#[test]
fn a_case_status_follows_from_its_events() {
    let pass_case = || finish_case(CaseOutcome::Passed);
    let add_check = || pass_check("fine");
    let create_retried_case = |first: EventKind, final_outcome: CaseOutcome| {
        vec![start_attempt(1), first, retry_case(), start_attempt(2), add_check(), finish_case(final_outcome)]
    };
    for (kinds, status) in [
        (vec![start_attempt(1), add_check(), pass_case()], Status::Passed),
        (vec![start_attempt(1), pass_case()], Status::Failed),
        (vec![start_attempt(1), pass_case(), add_check()], Status::Failed),
        (vec![start_attempt(1), add_check(), create_failure(FailureCause::Check), pass_case()], Status::Failed),
        (vec![start_attempt(1), add_check(), pass_case(), create_failure(FailureCause::Check)], Status::Failed),
        (vec![start_attempt(1), add_check(), create_denial(), pass_case()], Status::Failed),
        (
            vec![start_attempt(1), create_failure(FailureCause::Check), finish_case(CaseOutcome::Skipped)],
            Status::Failed,
        ),
        (
            vec![start_attempt(1), create_failure(FailureCause::Check), start_attempt(2), add_check(), pass_case()],
            Status::Failed,
        ),
        (
            vec![
                start_attempt(1),
                add_check(),
                create_failure(FailureCause::Check),
                retry_case(),
                start_attempt(2),
                pass_case(),
            ],
            Status::Failed,
        ),
        (vec![start_attempt(1), create_failure(FailureCause::Check), retry_case()], Status::Failed),
        (vec![start_attempt(1), add_check(), finish_case(CaseOutcome::Unverified), pass_case()], Status::Unverified),
        (vec![start_attempt(1), add_check()], Status::Cancelled),
        (vec![], Status::Cancelled),
        (vec![finish_case(CaseOutcome::Excluded)], Status::Excluded),
        (create_retried_case(create_failure(FailureCause::Timeout), CaseOutcome::Passed), Status::Flaky),
        (create_retried_case(create_failure(FailureCause::Timeout), CaseOutcome::Skipped), Status::Failed),
        (create_retried_case(create_failure(FailureCause::Timeout), CaseOutcome::Cancelled), Status::Failed),
        (create_retried_case(create_failure(FailureCause::Teardown), CaseOutcome::Passed), Status::Failed),
        (create_retried_case(create_denial(), CaseOutcome::Passed), Status::Failed),
    ] {
        assert_eq!(compute_status(kinds.clone(), false, false), status, "{kinds:?}");
    }
    assert_eq!(
        compute_status(create_retried_case(create_failure(FailureCause::Check), CaseOutcome::Passed), false, true),
        Status::Failed
    );
    assert_eq!(compute_status(vec![start_attempt(1), finish_case(CaseOutcome::Skipped)], true, false), Status::Failed);
    assert_eq!(compute_status(vec![finish_case(CaseOutcome::Excluded)], true, false), Status::Excluded);
}

#[test]
fn exit_codes_follow_their_precedence() {
    let plan_two_cases = || EventStream::from_case_names(&["a", "b"]);
    let fail_before_plan = |error| EventStream::without_plan().with_event(error).with_event(EventKind::RunFinished);
    let skip_all_cases = || {
        plan_two_cases()
            .with_case_events(0, [finish_case(CaseOutcome::Skipped)])
            .with_case_events(1, [finish_case(CaseOutcome::Excluded)])
    };
    let set_shard =
        |count| move |plan: &mut RunPlan| plan.shard = Some(Shard { index: 1, count, sources_hash: "".into() });
    for (stream, code) in [
        (plan_two_cases().with_passed_case(0).with_passed_case(1).finish_with_clean_gate(), 0),
        (
            plan_two_cases()
                .with_passed_case(0)
                .with_case_events(1, [finish_case(CaseOutcome::Skipped)])
                .finish_with_gate(GateVerdict::Off),
            0,
        ),
        (plan_two_cases().with_passed_case(0).with_failed_case(1).finish_with_clean_gate(), 1),
        (plan_two_cases().with_passed_case(0).with_passed_case(1).finish_with_gate(GateVerdict::Incomplete), 1),
        (
            plan_two_cases()
                .with_passed_case(0)
                .with_passed_case(1)
                .with_event(create_fatal_line("FATAL", &[]))
                .finish_with_clean_gate(),
            1,
        ),
        (
            plan_two_cases()
                .with_failed_case(0)
                .with_case_events(1, [finish_case(CaseOutcome::Unverified)])
                .finish_with_clean_gate(),
            1,
        ),
        (
            plan_two_cases()
                .with_failed_case(0)
                .with_event(create_error(CommandErrorKind::Unverified, "down"))
                .finish_with_clean_gate(),
            1,
        ),
        (
            plan_two_cases()
                .with_passed_case(0)
                .with_case_events(1, [finish_case(CaseOutcome::Unverified)])
                .finish_with_clean_gate(),
            3,
        ),
        (plan_two_cases().with_passed_case(0).with_passed_case(1).with_event(EventKind::RunFinished), 3),
        (skip_all_cases().finish_with_clean_gate(), 3),
        (skip_all_cases().with_plan(set_shard(2)).finish_with_clean_gate(), 0),
        (skip_all_cases().with_plan(set_shard(1)).finish_with_clean_gate(), 3),
        (fail_before_plan(create_error(CommandErrorKind::Usage, "bad")), 2),
        (fail_before_plan(create_error(CommandErrorKind::Locked, "held")), 4),
        (
            plan_two_cases()
                .with_failed_case(0)
                .with_event(EventKind::Interrupted { signal: 2 })
                .finish_with_clean_gate(),
            130,
        ),
        (plan_two_cases().with_event(EventKind::Interrupted { signal: 15 }).finish_with_clean_gate(), 143),
        (EventStream(Vec::new()), 3),
    ] {
        assert_eq!(stream.compute_exit().code(), code, "{stream:?}");
    }
}

/// Generates three cases, each passing, flaky or skipped, but never all skipped.
fn generate_green_stream() -> impl Strategy<Value = EventStream> {
    let passing = vec![start_attempt(1), pass_check("fine"), finish_case(CaseOutcome::Passed)];
    let flaky = vec![
        start_attempt(1),
        create_failure(FailureCause::Trap),
        retry_case(),
        start_attempt(2),
        pass_check("fine"),
        finish_case(CaseOutcome::Passed),
    ];
    let any_case =
        select(vec![passing.clone(), flaky.clone(), vec![start_attempt(1), finish_case(CaseOutcome::Skipped)]]);
    (select(vec![passing, flaky]), any_case.clone(), any_case).prop_map(|(first, second, third)| {
        EventStream::from_case_names(&["a", "b", "c"])
            .with_case_events(0, first)
            .with_case_events(1, second)
            .with_case_events(2, third)
            .finish_with_clean_gate()
    })
}

/// Extra events that could make an incorrect `RunState` report a green verdict.
fn generate_noise() -> impl Strategy<Value = Vec<(Index, Option<CaseId>, EventKind)>> {
    let mut kinds = vec![
        start_attempt(1),
        start_attempt(2),
        pass_check("fine"),
        retry_case(),
        finish_case(CaseOutcome::Passed),
        finish_case(CaseOutcome::Skipped),
    ];
    kinds.extend(EventStream::from_case_names(&["a"]).finish_with_clean_gate().0.into_iter().map(|event| event.kind));
    prop::collection::vec((any::<Index>(), prop::option::of(0..4u32), select(kinds)), 0..8)
}

fn insert_event(stream: &mut EventStream, (position, case, kind): (Index, Option<CaseId>, EventKind)) {
    stream.0.insert(position.index(stream.0.len() + 1), Event { kind, us: 0, case });
}

#[test]
fn no_event_clears_a_non_retryable_fault() {
    let faults = select(vec![
        create_denial(),
        create_failure(FailureCause::Denial),
        create_failure(FailureCause::Teardown),
        create_fatal_line("FATAL", &[]),
        create_error(CommandErrorKind::Unverified, "down"),
        EventKind::Interrupted { signal: 2 },
        EventStream::without_plan().finish_with_gate(GateVerdict::Incomplete).0.remove(1).kind,
    ]);
    let fault = (any::<Index>(), prop::option::of(0..4u32), faults);
    let property = |(mut stream, fault, noise): (EventStream, _, Vec<_>)| {
        prop_assert_eq!(stream.compute_exit(), Exit::Green);
        [fault].into_iter().chain(noise).for_each(|event| insert_event(&mut stream, event));
        prop_assert_ne!(stream.compute_exit(), Exit::Green);
        Ok(())
    };
    create_seeded_runner(3_000).run(&(generate_green_stream(), fault, generate_noise()), property).unwrap();
}

#[test]
fn a_failure_in_the_last_attempt_is_never_green() {
    let property = |(mut stream, noise, id, position): (EventStream, Vec<_>, CaseId, Index)| {
        noise.into_iter().for_each(|event| insert_event(&mut stream, event));
        let is_start = |event: &Event| event.case == Some(id) && matches!(event.kind, EventKind::CaseStarted { .. });
        let min_index = stream.0.iter().rposition(is_start).unwrap() + 1;
        let event = Event { kind: create_failure(FailureCause::Check), us: 0, case: Some(id) };
        stream.0.insert(min_index + position.index(stream.0.len() + 1 - min_index), event);
        prop_assert_eq!(stream.compute_exit(), Exit::Red);
        Ok(())
    };
    create_seeded_runner(3_000)
        .run(&(generate_green_stream(), generate_noise(), 0..3u32, any::<Index>()), property)
        .unwrap();
}

#[test]
fn a_stream_with_missing_events_is_never_green() {
    let removals: [fn(&Event) -> bool; 6] = [
        |event| matches!(event.kind, EventKind::RunStarted(_)),
        |event| matches!(event.kind, EventKind::Planned(_)),
        |event| matches!(event.kind, EventKind::GateFinished(_)),
        |event| matches!(event.kind, EventKind::RunFinished),
        |event| event.case == Some(0) && matches!(event.kind, EventKind::Check { .. }),
        |event| event.case == Some(2) && matches!(event.kind, EventKind::CaseFinished { .. }),
    ];
    let property = |(mut stream, noise, removal, truncation_point): (EventStream, Vec<_>, usize, Index)| {
        prop_assert_ne!(
            EventStream(stream.0[..truncation_point.index(stream.0.len())].into()).compute_exit(),
            Exit::Green
        );
        noise.into_iter().for_each(|event| insert_event(&mut stream, event));
        stream.0.retain(|event| !removals[removal](event));
        // An extra event can mark the case without checks as skipped, which does not count as a pass.
        let is_skipped = removal == 4
            && stream.compute_exit() == Exit::Green
            && stream.compute_state().get_case_status(0).status == Status::Skipped;
        prop_assert!(stream.compute_exit() != Exit::Green || is_skipped);
        Ok(())
    };
    create_seeded_runner(3_000)
        .run(&(generate_green_stream(), generate_noise(), 0..removals.len(), any::<Index>()), property)
        .unwrap();
}
