:- use_module('../../../prolog/solver/preferences').
:- use_module('../../../prolog/solver/propagation').
:- use_module('../../../prolog/solver/spaces').

propagated(Conditions, Box, Clauses) :-
    encode([x-number, z-number], Conditions, Space, Formulas),
    anywhere(Space, Preference),
    whole_box(Space, Box),
    once(propagate(Formulas, Space, Preference, Box, Clauses)).

:- begin_tests(propagation).

test(the_last_alternative_is_forced, Box-Clauses == box(0b0010, 0b1000)-[]) :-
    propagated([or([test(col(x), >(0)), test(col(z), >(0))]), test(col(x), <(0))], Box, Clauses).
test(a_contradiction_fails, fail) :-
    propagated([test(col(x), >(0)), test(col(x), <(0))], _, _).

:- end_tests(propagation).
