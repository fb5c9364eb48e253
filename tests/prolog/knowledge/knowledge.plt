:- use_module('../../../prolog/engine/models').
:- use_module('../../../prolog/knowledge/knowledge').

inspected(Text, Report) :-
    gensym(model, Module),
    create_model(Module, "", _),
    once(inspect_knowledge(Module, [Text], false, Report)).

:- begin_tests(knowledge).

test(concepts_are_offered, Concepts == ["c"]) :-
    inspected("concept(c). c(_).", [file(Concepts, _, _, _, _, _)]).
test(a_fault_has_its_line, Line == 2) :-
    inspected("concept(c).\nc(_) :- nl.", fault(0, Line, _, _)).

:- end_tests(knowledge).
