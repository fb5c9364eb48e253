:- use_module('../../../prolog/knowledge/query').

:- begin_tests(query).

test(solutions_stop_at_the_limit, Lines == ["X = 1", "X = 2"]) :-
    solutions(user, "between(1, 9, X)", options(false, 2, 100_000, true), Lines).
test(a_second_goal_is_an_error, throws(format(_, []))) :-
    solutions(user, "true. true", options(false, 1, 100_000, true), _).

:- end_tests(query).
