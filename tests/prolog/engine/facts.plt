:- use_module('../../../prolog/engine/facts').

:- begin_tests(facts).

test(each_row_is_a_fact_and_duplicates_stay, all(Who-Paid == [ann-5, bob-7, ann-5])) :-
    add_facts(ledger, paid, [[ann, bob, ann], [5, 7, 5]], true),
    ledger:paid(Who, Paid).
test(empty_columns_add_nothing, fail) :-
    add_facts(ledger, owes, [[], []], _),
    current_predicate(ledger:owes/2).

:- end_tests(facts).
