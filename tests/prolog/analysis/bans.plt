:- use_module('../../../prolog/analysis/bans').

rules([rule(0, test(col(age), <(18)), high), rule(1, and([]), low)]).

:- begin_tests(bans).

test(a_wider_ban_is_breached, Breaches == [breach(1, 0, case([age=18]))]) :-
    rules(Rules),
    breaches([age-integer], Rules, [rule(0, test(col(age), =<(18)), low)], Breaches).
test(a_narrower_ban_is_kept, Breaches == []) :-
    rules(Rules),
    breaches([age-integer], Rules, [rule(0, test(col(age), <(16)), low)], Breaches).

:- end_tests(bans).
