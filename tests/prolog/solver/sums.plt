:- use_module('../../../prolog/solver/sums').

:- begin_tests(sums).

test(a_cut_rises_to_the_next_sum_that_can_occur, Sum == at_least(15, [a-15, b-5])) :-
    normal_sum(11, [b-5, a-10, a-5], Sum).

test(shared_terms_cancel, Implied == at_least(4, [c-4])) :-
    cancelled(at_least(3, [a-2, b-3, c-4]), at_least(-2, [a-(-2), b-(-3)]), Implied).

test(tests_on_one_axis_that_exclude_each_other_count_once, Most == 7) :-
    upper_bound([in(1, 0b010)-5, in(1, 0b100)-7], box(0b111), Most).

test(one_change_gains_on_one_axis, Most == 7) :-
    upper_bound_near([in(1, 0b10)-5, in(2, 0b10)-7], box(0b11, 0b11), box(1, 1), [], 1, Most).

:- end_tests(sums).
