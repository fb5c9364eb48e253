:- use_module('../../../prolog/knowledge/answers').

:- begin_tests(answers).

test(constraints_are_written_too, Answer == "dif(X, b)") :-
    dif(X, b),
    answer(user, true, ['X'=X], ['X'=X], Answer).
test(a_long_list_is_not_deep, fail) :-
    numlist(1, 5000, List),
    is_too_deep(List).

:- end_tests(answers).
