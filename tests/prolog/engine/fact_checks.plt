:- use_module('../../../prolog/runtime').

% An export copies these files after the runtime, so they are loaded there.
:- symrules_runtime:consult('../../../prolog/engine/joins').
:- symrules_runtime:consult('../../../prolog/engine/fact_checks').

:- dynamic symrules_runtime:customer/1.

% The copy of the runtime gives these two a prefix.
symrules_runtime:(symrules_category_key(Text, Key) :- category_key(Text, Key)).
symrules_runtime:(symrules_as_in_row(Given, Value) :- as_in_row(Given, Value)).

symrules_runtime:symrules_relation(customer/1, 1, [1]).

check_customers(Names) :-
    retractall(symrules_runtime:customer(_)),
    forall(member(Name, Names), assertz(symrules_runtime:customer(Name))),
    symrules_runtime:symrules_check_facts.

:- begin_tests(fact_checks).

test(facts_that_are_not_loaded_are_an_error, error(existence_error(relation, customer/1))) :-
    check_customers([]).
test(a_key_is_spelt_as_the_facts_spell_it, Spelling == 'Ann') :-
    check_customers(['Ann', bob, 'Ann']),
    symrules_runtime:symrules_spelling(ann, Spelling).
test(changed_facts_are_checked_again, error(domain_error(one_spelling, [ann, 'Ann']))) :-
    check_customers([ann]),
    check_customers([ann, 'Ann']).
test(a_date_may_be_text_a_term_or_days, all(Days == [1, 1, 1, 1.5])) :-
    member(Cell, ['1970-01-02', date(1970, 1, 2), 1, '1970-01-02T12:00']),
    symrules_runtime:symrules_days(Cell, Days).
test(other_text_is_no_date, error(type_error(date, soon))) :-
    symrules_runtime:symrules_days(soon, _).

:- end_tests(fact_checks).
