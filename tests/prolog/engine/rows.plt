:- use_module('../../../prolog/engine/rows').

:- begin_tests(rows).

test(a_gap_has_no_value, all(Column-Value == [age-17])) :-
    add_layout(people, person, [age, job], _),
    people:value(person(17, []), Column, Value).
test(a_loop_meets_the_limit, throws(format(_, [1000]))) :-
    within_limit(( repeat, fail ), 1000).

:- end_tests(rows).
