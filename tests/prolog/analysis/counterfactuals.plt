:- use_module('../../../prolog/analysis/counterfactuals').

rules([rule(0, test(col(age), <(18)), high), rule(1, and([]), low)]).

:- begin_tests(counterfactuals).

test(the_nearest_change_is_given, Result == result([[age=18]], none)) :-
    rules(Rules),
    counterfactuals([age-integer], Rules, [age=12], is(low), [], Result).
test(a_fixed_column_does_not_change, Result == result([], none)) :-
    rules(Rules),
    counterfactuals([age-integer], Rules, [age=12], is(low), [age], Result).

:- end_tests(counterfactuals).
