:- use_module('../../../prolog/knowledge/outline').

:- begin_tests(outline).

test(data_is_left_out, Parts == [fact("p/1"), clause(6, 27, [edit(23, 26, "[...]")])]) :-
    outline(user, ["p(1). q(X) :- member(X,[a])."], [Parts]).

:- end_tests(outline).
