:- use_module('../../../prolog/analysis/proofs').

:- dynamic sign/2, near/1, endless/1.

sign([x=X], Sign) :- X < 0, !, Sign = negative.
sign(_, positive).

near([x=X]) :- ( X > 9 -> fail ; X < 0 ; X < 5 ).

endless(Case) :- endless(Case).

:- begin_tests(proofs).

test(a_cut_keeps_its_meaning, Text == "sign(Case, negative)") :-
    proof(user, sign, 2, [x= -1], [step(Text, _)]).
test(only_the_path_taken_is_shown, Steps == [step("3<5", [])]) :-
    proof(user, near, 1, [x=3], [step(_, Steps)]).
test(a_failure_has_no_proof, Steps == []) :-
    proof(user, near, 1, [x=7], Steps).
test(a_loop_meets_the_limit, Steps == []) :-
    proof(user, endless, 1, [x=7], Steps).

:- end_tests(proofs).
