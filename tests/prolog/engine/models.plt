:- use_module('../../../prolog/engine/models').

:- begin_tests(models).

test(clauses_are_added, X == 1) :-
    gensym(model, Module),
    create_model(Module, "p(1).", _),
    Module:p(X).
test('$destroy_module frees a model', fail) :-
    gensym(model, Module),
    create_model(Module, "p(1).", _),
    drop_model(Module, _),
    current_module(Module).

:- end_tests(models).
