:- use_module('../../../prolog/engine/scoring').

:- dynamic fires/3, adds/4, points/2.

fires(r1, Case, yes) :-
    points(Case, Points),
    Points >= 0.
fires(otherwise, _, no).

points(Case, Points) :-
    findall(Amount, adds(points, _, Case, Amount), Amounts),
    symrules_total(Amounts, -5, Points).

adds(points, late, Case, 8) :-
    value(Case, late, Late),
    Late >= 2.

:- begin_tests(scoring).

test(a_job_gives_the_points_and_the_rule_as_one_number, Results == [30, -49, -49]) :-
    compile_job(user, job, scored([points], points, 10, 1), row, [late-true], _),
    once(user:job([row(2), row(0), row([])], Results)).

:- end_tests(scoring).
