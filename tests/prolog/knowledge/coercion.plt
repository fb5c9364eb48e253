:- use_module('../../../prolog/knowledge/coercion').

:- begin_tests(coercion).

test(only_a_string_that_meets_a_cell_becomes_an_atom, Facts == [vip(ann)-true, note("ann")-true]) :-
    Rule = c(Case)-(value(Case, name, Name), vip(Name)),
    once(coerced([Rule, vip("ann")-true, note("ann")-true], [_|Facts])).

:- end_tests(coercion).
