:- use_module('../../../prolog/solver/operands').

:- begin_tests(operands).

test(leaves_are_columns, all(Leaf == [col(x), col(z)])) :-
    operand_leaf(col(x) / (col(z) + 1), Leaf).
test(arithmetic_is_in_floats, Value == 1.5) :-
    operand_value(col(x) / 2, [x=3], Value).
test(division_by_zero_is_missing, fail) :-
    operand_value(1 / col(x), [x=0], _).
test(spellings_share_a_key, Matches == ['Own', own]) :-
    with_key(['Own', own, rent], 'OWN', Matches).

:- end_tests(operands).
