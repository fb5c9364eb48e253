:- use_module('../../../prolog/analysis/directions').

:- begin_tests(directions).

test(points_for_a_large_value_rise, Answer == none) :-
    reversal([age-number], age, 1, score(0, [adds(test(col(age), >=(18)), 5)], none), Answer).

test(they_do_not_fall, Answer == cases([age=17], [age=18])) :-
    reversal([age-number], age, -1, score(0, [adds(test(col(age), >=(18)), 5)], none), Answer).

:- end_tests(directions).
