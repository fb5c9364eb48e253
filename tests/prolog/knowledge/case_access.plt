:- use_module('../../../prolog/knowledge/case_access').

:- dynamic has_age/1.

has_age(Case) :- memberchk(age=_, Case).

:- begin_tests(case_access).

test(columns_are_named_or_any, Columns == [any, named("age")]) :-
    columns_read(( value(Case, age, _), value(Case, _, _) ), Columns).
test(a_case_is_not_a_list, throws(format(_, [has_age/1]))) :-
    require_opaque_case(user, has_age(_)).

:- end_tests(case_access).
