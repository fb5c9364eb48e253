:- use_module('../../../prolog/solver/preferences').
:- use_module('../../../prolog/solver/spaces').

two_columns(Space, Box) :-
    encode([x-number, z-number], [test(col(x), >(0)), test(col(z), >(0))], Space, _),
    whole_box(Space, Box).

:- begin_tests(preferences).

test(the_original_cell_is_preferred, Cell == 0b1000) :-
    two_columns(Space, Box),
    near(Space, [x=5, z=5], none, Preference),
    preferred_cell(Preference, Box, 1, Cell).
test(a_cap_that_is_reached_fixes_the_other_columns, Box == box(0b0010, 0b1000)) :-
    two_columns(Space, Box),
    near(Space, [x=5, z=5], 1, Preference),
    narrow(Box, 1, 0b0010),
    within_cap(Space, Preference, Box).

:- end_tests(preferences).
