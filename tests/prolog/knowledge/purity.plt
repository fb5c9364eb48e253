:- use_module('../../../prolog/knowledge/purity').

:- begin_tests(purity).

test(output_is_refused_inside_a_closure, throws(format(_, [writeln/1]))) :-
    must_be_pure(user, maplist(writeln, [a])).
test(an_unknown_predicate_is_named, throws(undefined(absent/0))) :-
    must_be_pure(user, ( atom_length(a, _), absent )).

:- end_tests(purity).
