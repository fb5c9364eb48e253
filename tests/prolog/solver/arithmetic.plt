:- use_module('../../../prolog/solver/arithmetic').

:- begin_tests(arithmetic).

test(a_bound_on_a_product_bounds_its_column, Piece == interval(closed(3), none)) :-
    calculation_slots([col(x) * 2], Slots),
    once(constrain(reals, col(x) * 2, interval(closed(6), none), [col(x)-known(X)|Slots])),
    constrained_piece(X, Piece).
test(the_reals_take_a_float_as_it_prints, Slot == known(1r10)) :-
    exact_slot(reals, 0.1, Slot).

:- end_tests(arithmetic).
