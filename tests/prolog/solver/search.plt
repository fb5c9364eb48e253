:- use_module('../../../prolog/solver/search').
:- use_module('../../../prolog/solver/spaces').

columns([n-integer, x-number, z-number, home-text([own, rent])]).

answer(Conditions, Answer) :-
    answer(witness, 1_000_000, Conditions, Answer).

answer(Question, Budget, Conditions, Answer) :-
    columns(Columns),
    encode(Columns, Conditions, Space, Formulas),
    search(Space, Budget, Budget, Search),
    call(Question, Search, Formulas, Answer).

never_holds(_) :-
    fail.

:- begin_tests(search).

test(bounds_that_cross, Answer == none) :-
    answer([test(col(x), >(2)), test(col(x), =<(2))], Answer).
test(a_missing_value_fails_both_ways, Answer == case([])) :-
    answer([not(test(col(x), >(2))), not(test(col(x), =<(2)))], Answer).
test(unseen_categories_exist, Answer == case([home=other])) :-
    answer([test(col(home), not_in([own, rent]))], Answer).
test(an_integer_column_admits_fractions, Answer == case([n=1.01])) :-
    answer([test(col(n), >(1)), test(col(n), <(2))], Answer).
test(an_ordinary_witness_has_every_value, Answer == case([home=rent])) :-
    answer(ordinary_witness, 1_000_000, [not(test(col(home), in([own])))], Answer).
test(a_sum_is_linear, Answer == none) :-
    answer([test(col(x) + col(z), <(3)), test(col(x), >(1)), test(col(z), >(2))], Answer).
test(a_divisor_may_be_negative, true(Z < 0)) :-
    answer([test(col(x) / col(z), <(0)), test(col(x), >(0))], case([x=_, z=Z])).
test(a_product_is_not_decided, Answer == open(arithmetic)) :-
    answer([test(col(x) * col(x), <(0))], Answer).
test(a_predicate_is_not_decided, Answer == open(knowledge)) :-
    answer([test(concept(user:never_holds, [x=col(x)]), known)], Answer).
test(a_budget_leaves_a_question_open, Answer == open(budget)) :-
    answer(witness, 5, [test(col(x), >(2))], Answer).
test(regions_do_not_overlap, Boxes == [box(0b1000, 0b1111), box(0b0111, 0b1000)]) :-
    columns(Columns),
    encode(Columns, [or([test(col(x), >(0)), test(col(z), >(0))])], Space, Formulas),
    findall(Box, region(Space, Formulas, Box), Boxes).

:- end_tests(search).
