:- use_module('../../prolog/runtime').

:- multifile
    symrules_runtime:fires/3,
    symrules_runtime:never/2,
    symrules_runtime:symrules_column/3,
    symrules_runtime:symrules_names/2.

symrules_runtime:symrules_column(age, number, [-999]).
symrules_runtime:symrules_column(flagged, boolean, []).
symrules_runtime:symrules_column(housing, text, []).

symrules_runtime:symrules_names(class, [low, high]).
symrules_runtime:symrules_names(rule, [minor, otherwise]).

symrules_runtime:fires(minor, Case, high) :-
    value(Case, age, Age),
    Age < 18.
symrules_runtime:fires(otherwise, _, low).

symrules_runtime:never(Case, low) :-
    value(Case, flagged, true).

:- begin_tests(runtime).

test(first_rule_decides, Class-Rule == high-minor) :-
    classify([age=17], Class, Rule).
test(missing_value_fails_the_test, Class == low) :-
    classify([], Class).
test(bound_class_lets_no_later_rule_past, fail) :-
    classify([age=17], low).
test(bound_rule_lets_no_later_rule_past, fail) :-
    classify([age=17], _, otherwise).
test(banned_class_is_an_error, error(permission_error(give, banned_class, low))) :-
    classify([flagged=true], _).
test(unbound_case_is_an_error, error(instantiation_error)) :-
    classify(_, _).
test(values_are_enumerated, all(Column == [flagged, housing])) :-
    value([flagged=true, age= -999, housing=own], Column, _).
test(nan_is_missing, fail) :-
    NaN is nan,
    value([age=NaN], age, _).
test(string_is_a_category) :-
    value([housing="own"], housing, own).
test(date_is_days, Days == [0, -1, 19782, 19783]) :-
    maplist(known_value,
            [date(1970, 1, 1), date(1969, 12, 31), date(2024, 2, 29), date(2024, 3, 1)],
            Days).
test(impossible_date_is_an_error, error(domain_error(date, _))) :-
    known_value(date(2023, 2, 29), _).
test(nearest_name_shares_most_letters, Nearest == income) :-
    nearest_name(incme, [age, income, income_tax], Nearest).
test(unlike_names_are_not_near, fail) :-
    nearest_name(xyz, [age], _).
test(division_by_zero_is_missing, fail) :-
    calculate(1.0 / 0, _).
test(overflow_is_missing, fail) :-
    calculate(1.0e308 * 10, _).
test(numbers_match_across_types) :-
    number_member(1.0, [2, 1]).

:- end_tests(runtime).
