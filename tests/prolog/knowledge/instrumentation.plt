:- use_module('../../../prolog/knowledge/instrumentation').

:- begin_tests(instrumentation).

test(an_expression_is_checked_when_it_runs, throws(format(_, [random]))) :-
    instrumented_query(user, false, ( E = random(6), _ is E ), Goal),
    call(Goal).
test(checks_can_be_taken_out_again, Plain == (X is Y + 1)) :-
    instrumented_query(user, false, X is Y + 1, Goal),
    Goal = (_, _),
    uninstrumented(Goal, Plain).

:- end_tests(instrumentation).
