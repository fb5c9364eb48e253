:- use_module('../../../prolog/solver/domains').

:- begin_tests(domains).

test(a_test_leaves_out_the_missing_value, Mask == 0b000110) :-
    domain(number, [65, 18], Domain),
    test_mask(Domain, =<(18), Mask).
test(whole_numbers_equal_floats, Mask == 0b1111) :-
    domain(number, [0, 0.0, -0.0], Domain),
    whole_mask(Domain, Mask).
test(nothing_lies_beyond_infinity, Mask == 0b0111) :-
    Infinity is inf,
    domain(number, [Infinity], Domain),
    whole_mask(Domain, Mask).
test(some_cells_have_no_integer, Mask == 0b110110) :-
    domain(integer, [1, 2], Domain),
    ordinary_mask(Domain, Mask).
test(neighbouring_cells_are_one_piece,
     all(Piece == [interval(none, closed(1.0)), interval(open(2.0), none)])) :-
    domain(number, [1, 2], Domain),
    mask_piece(Domain, 0b100111, Piece).

:- end_tests(domains).
