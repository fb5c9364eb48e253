:- use_module('../../../prolog/engine/unfold').

:- dynamic fires/3.

fires(minor, Case, high) :-
    value(Case, age, Age),
    Age < 18.
fires(otherwise, _, low).

:- begin_tests(unfold).

test(a_job_gives_the_first_rule_that_fires, Indices == [0, 1, 1]) :-
    compile_job(user, job, rules, row, [age-true], _),
    once(user:job([row(17), row(40), row([])], Indices)).

test(a_tree_gives_the_same_rules_as_its_job, Indices == [0, 1, 1]) :-
    compile_job(user, plain, rules, row, [age-true], _),
    compile_tree(user, plain, 2, 100, Tree),
    once(call(user:Tree, [row(17), row(40), row([])], Indices)).

:- end_tests(unfold).
