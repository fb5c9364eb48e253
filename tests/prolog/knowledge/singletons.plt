:- use_module('../../../prolog/knowledge/singletons').

:- begin_tests(singletons).

test(a_lone_variable_is_named, true(sub_string(Message, _, _, _, "[Agee]"))) :-
    term_string(Clause, "p(Age) :- Age > 1, Agee < 9", [variable_names(Bindings)]),
    once(singleton_warning(Clause, Bindings, Message)).
test(an_underscore_silences_it, fail) :-
    term_string(Clause, "p(_Age)", [variable_names(Bindings)]),
    singleton_warning(Clause, Bindings, _).

:- end_tests(singletons).
