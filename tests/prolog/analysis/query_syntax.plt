:- use_module('../../../prolog/analysis/query_syntax').

% A model's module has the runtime under these names.
loans:symrules_is_gap_code(Value, Codes) :-
    symrules_runtime:is_gap_code(Value, Codes).
loans:symrules_matched_category(Column, Given, Category) :-
    symrules_runtime:matched_category(Column, Given, Category).

:- assertz(symrules_runtime:symrules_category(home, own, own)).

parse(Expression, Condition) :-
    Columns = [age-number, gaps(age)-[-999], home-text([own, rent])],
    parse_condition(loans, vocabulary(Columns, []), Expression, Condition).

:- begin_tests(query_syntax).

test(a_comparison_is_a_test, Condition == test(col(age), >=(18))) :-
    parse(age >= 18, Condition).
test(a_category_is_matched_by_the_runtime, Condition == test(col(home), in([own]))) :-
    parse(home = 'OWN', Condition).
test(a_gap_code_is_the_missing_value, Condition == not(test(col(age), known))) :-
    parse(age = -999.0, Condition).
test(a_misspelt_column_is_an_error, error(existence_error(column, aeg))) :-
    parse(aeg >= 18, _).

:- end_tests(query_syntax).
