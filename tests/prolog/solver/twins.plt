:- use_module('../../../prolog/solver/twins').

:- begin_tests(twins).

test(the_second_case_takes_the_value_of_the_twin, Cases == [[a=1, b=2], [b=2, a=3]]) :-
    twin_cases([a], [a=1, b=2, twin(a)=3], Cases).

:- end_tests(twins).
