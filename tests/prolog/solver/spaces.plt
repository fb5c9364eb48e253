:- use_module('../../../prolog/solver/spaces').

:- begin_tests(spaces).

test(a_negated_test_admits_the_missing_value, Box == box(0b1101)) :-
    encode([age-number], [not(test(col(age), <(18)))], Space, [in(Index, Mask)]),
    whole_box(Space, Box),
    narrow(Box, Index, Mask).
test(a_sum_has_an_axis_and_so_have_its_columns, Operands == [col(x), col(z), col(x) + col(z)]) :-
    encode([x-number, z-number], [test(col(x) + col(z), >(0))], Space, _),
    findall(Operand, axis(Space, _, Operand, _), Operands).

:- end_tests(spaces).
