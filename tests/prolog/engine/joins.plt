:- use_module('../../../prolog/runtime').

% An export copies the file after the runtime, so it is loaded there.
:- symrules_runtime:consult('../../../prolog/engine/joins').

symrules_runtime:symrules_edge(ring, From, To) :-
    member(From-To, [a-b, b-c, c-a, c-d]).

:- begin_tests(joins).

test(a_closure_gives_each_end_once_on_a_cycle, all(To == [b, c, a, d])) :-
    symrules_runtime:symrules_path(ring, a, To).
test(a_closure_runs_backwards, set(From == [a, b, c])) :-
    symrules_runtime:symrules_path(ring, From, d).
test(a_closure_takes_at_least_one_step, fail) :-
    symrules_runtime:symrules_path(ring, d, d).
test(a_sum_does_not_depend_on_the_order_of_the_facts, One == Other) :-
    symrules_runtime:symrules_aggregate(sum, [0.1, 0.2, 0.3], One),
    symrules_runtime:symrules_aggregate(sum, [0.3, 0.2, 0.1], Other).
test(only_a_sum_has_a_value_over_no_rows, all(Function-Value == [sum-0.0])) :-
    symrules_runtime:symrules_aggregate(Function, [], Value).
test(a_sum_that_overflows_is_missing, fail) :-
    symrules_runtime:symrules_aggregate(sum, [1.0e308, 1.0e308], _).
test(a_whole_number_equals_its_float) :-
    symrules_runtime:symrules_among(1, [a, 1.0]).
test(a_code_is_no_number, all(Number == [7, 1.5])) :-
    member(Text, ['7', '007', '1.5', '1.50', '1000000000000000']),
    symrules_runtime:symrules_numeral(Text, Number).

:- end_tests(joins).
