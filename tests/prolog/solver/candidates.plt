:- use_module('../../../prolog/solver/candidates').

:- begin_tests(candidates).

test(a_closed_bound_is_taken_as_it_is, Number == 2r5) :-
    once(candidate(number, interval(closed(0.4), none), 0.1, Number)).
test(an_open_bound_is_passed_by_a_round_step, Number == 30001) :-
    once(candidate(number, interval(open(30000.0), none), 5, Number)).
test(a_narrow_interval_gets_more_digits, Number == 10001r10000) :-
    once(candidate(number, interval(open(1.0), open(1.0002)), none, Number)).
test(neighbouring_integers_have_no_middle, fail) :-
    halfway(integer, 4, 5, _).

:- end_tests(candidates).
