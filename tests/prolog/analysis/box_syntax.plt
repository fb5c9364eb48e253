:- use_module('../../../prolog/analysis/box_syntax').
:- use_module('../../../prolog/solver/spaces').

written(Mask, Expressions) :-
    encode([age-number], [test(col(age), in([18, 65]))], Space, _),
    box_expressions(vocabulary([age-number], []), Space, box(Mask), Expressions).

:- begin_tests(box_syntax).

test(an_interval_is_two_bounds, Expressions == [age > 18, age =< 65]) :-
    written(0b011000, Expressions).
test(a_box_with_the_missing_value_is_a_negation, Expressions == [not(age > 65)]) :-
    written(0b011111, Expressions).

:- end_tests(box_syntax).
