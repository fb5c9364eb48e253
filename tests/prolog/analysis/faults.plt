:- use_module('../../../prolog/analysis/faults').

:- begin_tests(faults).

test(a_narrower_later_rule_is_shadowed, Faults == [shadowed(1, [0])]) :-
    Rules = [ rule(0, test(col(age), <(18)), high),
              rule(1, test(col(age), <(16)), low),
              rule(2, and([]), low)
            ],
    faults([age-number], Rules, [0, 1, 2], [[], [], []], Faults).

:- end_tests(faults).
