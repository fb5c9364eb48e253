:- use_module('../../../prolog/analysis/proofs').

:- dynamic sign/2, near/1, above/1, endless/1.

sign([x=X], Sign) :- X < 0, !, Sign = negative.
sign(_, positive).

near([x=X]) :- ( X > 9 -> fail ; X < 0 ; X < 5 ).

above([x=X]) :- member(Y, [1, 3]), Y > 2, Y > X.

endless(Case) :- endless(Case).

:- begin_tests(proofs).

test(a_cut_keeps_its_meaning, Text == "sign(Case, negative)") :-
    proof(user, sign, 2, [x= -1], [step(Text, true, _)]).
test(only_the_path_taken_is_shown, Steps == [step("3<5", true, [])]) :-
    proof(user, near, 1, [x=3], [step(_, true, Steps)]).
test(a_failure_shows_the_furthest_attempt, Steps == [Met, Also, Failed]) :-
    Met = step("member(3, [1, 3])", true, []),
    Also = step("3>2", true, []),
    Failed = step("3>7", false, []),
    proof(user, above, 1, [x=7], [step(_, false, Steps)]).
test(a_loop_meets_the_limit, Steps == []) :-
    proof(user, endless, 1, [x=7], Steps).

:- end_tests(proofs).
