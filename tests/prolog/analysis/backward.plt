:- use_module('../../../prolog/analysis/backward').

:- offer_questions(loans, vocabulary([age-number], []),
                   [rule(minor, test(col(age), <(18)), high), rule(otherwise, and([]), low)],
                   [high, low]).

:- begin_tests(backward).

test(a_class_leads_back_to_its_conditions, all(Conditions == [[age < 18]])) :-
    loans:leads_to(high, Conditions).
test(a_range_can_settle_the_class, Class == low) :-
    loans:certain([age > 30], Class).
test(an_unknown_column_leaves_both, all(Class == [high, low])) :-
    loans:possible([], Class).

:- end_tests(backward).
