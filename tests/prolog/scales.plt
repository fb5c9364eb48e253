:- use_module('../../prolog/samples').
:- use_module('../../prolog/scales').

:- begin_tests(scales).

test(a_test_leaves_out_the_missing_value, Mask == 0b000110) :-
    scale(number, [65, 18], Scale),
    test_mask(Scale, =<(18), Mask).
test(whole_numbers_equal_floats, Mask == 0b1111) :-
    scale(number, [0, 0.0, -0.0], Scale),
    whole_mask(Scale, Mask).
test(nothing_lies_beyond_infinity, Mask == 0b0111) :-
    Infinity is inf,
    scale(number, [Infinity], Scale),
    whole_mask(Scale, Mask).
test(some_cells_have_no_integer, Mask == 0b110110) :-
    scale(integer, [1, 2], Scale),
    ordinary_mask(Scale, Mask).
test(neighbouring_cells_are_one_piece,
     all(Piece == [interval(none, closed(1.0)), interval(open(2.0), none)])) :-
    scale(number, [1, 2], Scale),
    mask_piece(Scale, 0b100111, Piece).

:- end_tests(scales).

:- begin_tests(samples).

test(a_closed_bound_is_taken_as_it_is, Number == 2r5) :-
    once(sample(number, interval(closed(0.4), none), 0.1, Number)).
test(an_open_bound_is_passed_by_a_round_step, Number == 30001) :-
    once(sample(number, interval(open(30000.0), none), 5, Number)).
test(a_narrow_interval_gets_more_digits, Number == 10001r10000) :-
    once(sample(number, interval(open(1.0), open(1.0002)), none, Number)).
test(neighbouring_integers_have_no_middle, fail) :-
    halfway(integer, 4, 5, _).

:- end_tests(samples).
