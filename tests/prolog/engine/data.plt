:- use_module('../../../prolog/engine/data').

:- begin_tests(data).

test(a_case_leaves_out_its_gaps, all(N-Case == [1-[age=17], 3-[age=40, job=cook]])) :-
    add_cases([age, job], [1, 3], [row(17, []), row(40, cook)], _),
    case(N, Case).

:- end_tests(data).
