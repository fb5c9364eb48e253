:- use_module('../../../prolog/solver/scores').

:- begin_tests(scores).

test(a_cut_counts_from_the_base, Condition == or([and([at_least(13, [late-45])])])) :-
    sum_condition(score(-10, [adds(late, 45)], none), >=(2.5), Condition).

test(a_decimal_amount_is_not_taken_apart, fail) :-
    sum_condition(score(0, [adds(late, 0.1)], none), >=(1), _).

:- end_tests(scores).
