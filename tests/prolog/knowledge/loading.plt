:- use_module('../../../prolog/knowledge/loading').

:- begin_tests(loading).

test(a_directive_is_no_clause, Predicate == p/1) :-
    read_files(facts, [":- dynamic q/1. p(1)."], false, [[clause(_, Predicate, _, _, _)]]).
test(a_reserved_name_is_refused, throws(format(_, [fires/3]))) :-
    check_head(fires(_, _, _)).
test(an_impure_library_is_not_harmless, fail) :-
    harmless(use_module(library(random))).

:- end_tests(loading).
