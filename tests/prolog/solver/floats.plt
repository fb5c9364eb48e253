:- use_module('../../../prolog/solver/floats').

:- begin_tests(floats).

test(a_tenth_is_not_exact, Rational == 3602879701896397r36028797018963968) :-
    float_rational(0.1, Rational).
test(an_open_bound_moves_to_the_next_float, true(Least =:= 1 + 1 rdiv 2^52)) :-
    float_interval(interval(open(1.0), none), interval(closed(Least), none)).
test(a_result_at_the_limit_overflows, true(Float =:= inf)) :-
    overflow_limit(Limit),
    nearest_float(Limit, Float).

:- end_tests(floats).
