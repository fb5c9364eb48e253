:- use_module('../../../prolog/engine/trees').

:- begin_tests(trees).

interval(X, High, (X >= Low, X < High)-High) :-
    Low is High - 1.

longest_path(leaf(Branches), Length) :-
    length(Branches, Length).
longest_path(node(_, _, Then, Else), Length) :-
    longest_path(Then, OfThen),
    longest_path(Else, OfElse),
    Length is 1 + max(OfThen, OfElse).

test(a_thousand_intervals_take_under_twenty_tests, true(Length < 20)) :-
    numlist(1, 1000, Ends),
    maplist(interval(X), Ends, Intervals),
    append(Intervals, [true-none], Branches),
    decision_tree(Branches, [X], 100_000, Tree),
    longest_path(Tree, Length).

test(a_shared_test_is_asked_once) :-
    Branches = [(C == red, f(X))-a, (C == red, g(X))-b, true-c],
    decision_tree(Branches, [C, X], 100, Tree),
    Tree == node(C == red, 3, leaf([f(X)-a, g(X)-b, true-c]), leaf([true-c])).

test(a_gap_is_kept_from_comparisons_and_from_the_rules_above) :-
    Branches = [(X \== [], X < 1)-a, (X \== [], X >= 1)-b, true-c],
    decision_tree(Branches, [X], 100, Tree),
    Tree == node((X \== [], X < 1), 3, leaf([true-a]), leaf([(X \== [])-b, true-c])).

test(a_whole_number_and_its_float_are_one_point) :-
    decision_tree([(X < 1)-a, (X >= 1.0)-b, true-c], [X], 100, node(_, _, Then, Else)),
    Then-Else == leaf([true-a])-leaf([true-b]).

test(a_computed_value_is_not_tested_before_it_is_known) :-
    Branches = [(Y is X + 1, Y < 1)-a, (Y is X + 1, Y >= 1)-b, true-c],
    decision_tree(Branches, [X], 100, Tree),
    Tree == leaf(Branches).

test(without_a_budget_the_list_stays_as_it_is) :-
    Branches = [(X < 1)-a, (X >= 1)-b, true-c],
    decision_tree(Branches, [X], 0, Tree),
    Tree == leaf(Branches).

:- end_tests(trees).
