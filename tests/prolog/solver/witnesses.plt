:- use_module('../../../prolog/solver/preferences').
:- use_module('../../../prolog/solver/spaces').
:- use_module('../../../prolog/solver/witnesses').

:- begin_tests(witnesses).

test(a_case_satisfies_a_test_on_a_sum, true(X + Z > 10)) :-
    encode([x-number, z-number], [test(col(x) + col(z), >(10))], Space, [in(Index, Mask)]),
    anywhere(Space, Preference),
    whole_box(Space, Box),
    narrow(Box, Index, Mask),
    once(relaxation(reals, Space, Preference, Box, Relaxation)),
    relaxation_case(Space, Preference, Box, Relaxation, [x=X, z=Z]).

:- end_tests(witnesses).
