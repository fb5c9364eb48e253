:- use_module('../../../prolog/knowledge/assertions').

:- use_module(library(date), [parse_time/2]).

:- table total(sum), outer/0, paradox/0.

total(1).
total(random(6)).

outer :- settled(undefined).
outer.

paradox :- tnot(paradox).

:- begin_tests(assertions).

test(a_random_number_is_refused, throws(format(_, [random]))) :-
    check(expression(1 + random(6))).
test('date:date//8 gives the offset of a written time', Offset == 0) :-
    atom_codes('2024-01-01T10:00:00Z', Codes),
    once(phrase(date:date(_, _, _, _, _, _, _, Offset), Codes)),
    check(written_time('2024-01-01T10:00:00Z')).
test('$tabling:sum/3 checks what a table adds', throws(format(_, [random]))) :-
    total(_).
test('$tbl_scc/1 lets the outermost call decide', [nondet]) :-
    outer.
test(an_undefined_answer_is_an_error, throws(format(_, [undefined, _]))) :-
    settled(undefined).
test('$tabling:start_tabling/3 reports an undefined table',
     [ setup(nb_setval(symrules_engine, true)),
       cleanup(nb_delete(symrules_engine)),
       throws(format(_, [paradox, _]))
     ]) :-
    settle_tables,
    paradox.

:- end_tests(assertions).
