:- use_module('../../../prolog/solver/decisions').

rules(Test, [rule(0, test(col(age), Test), high), rule(1, and([]), low)]).

:- begin_tests(decisions).

test(a_moved_threshold_differs_at_its_end, Answer == case([age=18])) :-
    rules(<(18), Old),
    rules(=<(18), New),
    difference([age-number], Old, New, [], Answer).
test(a_list_equals_itself, Answer == none) :-
    rules(<(18), Rules),
    difference([age-number], Rules, Rules, [], Answer).

:- end_tests(decisions).
