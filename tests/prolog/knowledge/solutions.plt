:- use_module('../../../prolog/knowledge/solutions').

listed(Text, Lines) :-
    gensym(facts, Module),
    list_solutions(Module, Text, false, limits(5, 100_000), Lines).

:- begin_tests(solutions).

test(facts_may_repeat_but_solutions_do_not, Lines == ["p(a).\np(a).\n", "q(a).\n"]) :-
    listed("p(a). p(a). q(X) :- p(X).", Lines).
test(a_helper_that_needs_its_arguments_is_left_out, Lines == ["p(1).\n"]) :-
    listed("p(1). twice(X, Y) :- Y is 2 * X.", Lines).
test(a_predicate_without_solutions_is_declared, Lines == [":- dynamic p/1.\n"]) :-
    listed("p(X) :- member(X, []).", Lines).
test(too_many_solutions_are_refused, throws(format(_, [p/1, 5]))) :-
    listed("p(X) :- between(1, 6, X).", _).
test(an_endless_recursion_is_refused, throws(format(_, [p/1, p/1]))) :-
    listed("p(X) :- p(X).", _).

:- end_tests(solutions).
