:- use_module('../../../prolog/engine/json').

:- begin_tests(json).

test(a_rational_is_tagged, Text == "{\"fraction\":[1,3]}") :-
    with_output_to(string(Text), write_json(1r3)).
test(infinity_is_spelt_as_python_reads_it, Text == "-Infinity") :-
    Number is -inf,
    with_output_to(string(Text), write_json(Number)).

:- end_tests(json).
