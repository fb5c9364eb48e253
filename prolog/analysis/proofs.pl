:- module(symrules_proofs,
          [ proof/5                     % +Module, +Name, +Arity, +Case, -Steps
          ]).
:- use_module(library(apply), [exclude/3, maplist/3]).
:- use_module(library(lists), [append/2, append/3, member/2, reverse/2]).
:- use_module(library(prolog_code), [comma_list/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../knowledge/instrumentation', [is_check/1, uninstrumented/2]).

/** <module> How a Prolog concept or feature came to hold, or where it failed

Each goal is run by Prolog itself, and only then traced to a clause. So cuts and tables keep
their meaning, which they would lose in a plain meta-interpreter.
*/

% Higher limits trace more proofs in full, and make `explain` wait longer on a loop.
max_depth(40).
max_inferences(5_000_000).

% Higher limits say more about a failure, and give more lines to read.
max_failure_depth(4).
max_failed_clauses(4).

%!  proof(+Module, +Name, +Arity, +Case, -Steps:list) is det.
%
%   Steps has one step(Text, Holds, Steps) for the call of Name on Case. It is empty if nothing is
%   traced within the limit. Holds is `true`, `false`, or `none` for the heading of a clause.

proof(Module, Name, Arity, Case, Steps) :-
    functor(Goal, Name, Arity),
    arg(1, Goal, Case),
    max_inferences(Limit),
    (   catch(call_with_inference_limit(outcome(Module, Goal, Tree), Limit, Ending),
              error(_, _),
              fail),
        Ending \== inference_limit_exceeded
    ->  step(Case, Tree, Step),
        Steps = [Step]
    ;   Steps = []
    ).

outcome(Module, Goal, Tree) :-
    (   Module:Goal
    ->  traced(Module, [], Goal, Tree)
    ;   failure(Module, [], Goal, Tree)
    ).

traced(Module, Ancestors, Goal, tree(Goal, true, Subtrees)) :-
    (   is_traceable(Module, Ancestors, Goal)
    ->  once(( clause(Module:Goal, Body),
               \+ \+ Module:Body,
               phrase(solved(Body, Module), Subgoals),
               \+ ( member(Subgoal, Subgoals),
                    member(Ancestor, [Goal|Ancestors]),
                    Subgoal =@= Ancestor
                  ),
               maplist(traced(Module, [Goal|Ancestors]), Subgoals, Subtrees)
             ))
    ;   Subtrees = []
    ).

% Under a goal that fails goes the furthest attempt of each clause, or what breaks a negation.
failure(Module, Ancestors, Goal, tree(Goal, false, Subtrees)) :-
    length(Ancestors, Depth),
    max_failure_depth(Max),
    (   ( Goal = (\+ Negated) ; Goal = not(Negated) )
    ->  findall(Met, once(phrase(solved(Negated, Module), Met)), Solutions),
        append(Solutions, Goals),
        maplist(met, Goals, Subtrees)
    ;   Depth < Max,
        is_traceable(Module, Ancestors, Goal),
        \+ ( member(Ancestor, Ancestors), Ancestor =@= Goal )
    ->  max_failed_clauses(Most),
        findall(Attempt, limit(Most, attempt(Module, Ancestors, Goal, Attempt)), Attempts),
        (   Attempts = [tree(_, _, Only)]
        ->  Subtrees = Only
        ;   Subtrees = Attempts
        )
    ;   Subtrees = []
    ).

% A cut that is passed keeps later clauses from being tried, here as in the call.
attempt(Module, Ancestors, Goal, tree(clause(Number), none, Subtrees)) :-
    copy_term(Goal, Head),
    clause(Module:Head, Body, Reference),
    nth_clause(_, Number, Reference),
    uninstrumented(Body, Written),
    comma_list(Written, Goals),
    furthest(Goals, Module, Passed, Failed),
    (   member(Cut, Passed), Cut == !
    ->  !
    ;   true
    ),
    exclude(==(!), Passed, Shown),
    maplist(met, Shown, Met),
    failure(Module, [Goal|Ancestors], Failed, Subtree),
    append(Met, [Subtree], Subtrees).

% Passed is the longest start of Goals that has a solution, with the bindings of its first.
furthest(Goals, Module, Passed, Failed) :-
    reverse(Goals, Backwards),
    append(_, [Failed|Before], Backwards),
    reverse(Before, Passed),
    comma_list(Conjunction, [true|Passed]),
    call(Module:Conjunction),
    !.

met(Goal, tree(Goal, true, [])).

is_traceable(Module, Ancestors, Goal) :-
    length(Ancestors, Depth),
    max_depth(Max),
    Depth < Max,
    Goal \= value(_, _, _),
    predicate_property(Module:Goal, dynamic),
    \+ predicate_property(Module:Goal, ssu).

% Solves a body that is known to succeed, and lists the goals on the path that it takes.
solved(true, _) --> !.
solved(!, _) --> !.
solved((Test, Goal), Module) -->
    { is_check(Test) },
    !,
    solved(Goal, Module).
solved((First, Second), Module) -->
    !,
    solved(First, Module),
    solved(Second, Module).
solved((If -> Then ; Else), Module) -->
    !,
    (   solved(If, Module)
    ->  solved(Then, Module)
    ;   solved(Else, Module)
    ).
solved((If -> Then), Module) -->
    !,
    solved((If -> Then ; fail), Module).
solved((Either ; Or), Module) -->
    { Either \= (_ *-> _) },
    !,
    (   solved(Either, Module)
    ;   solved(Or, Module)
    ).
solved(Goal, Module) -->
    { Module:Goal },
    [Goal].

step(Case, tree(clause(Number), none, Subtrees), step(Text, none, Steps)) :-
    !,
    format(string(Text), "clause ~d", [Number]),
    maplist(step(Case), Subtrees, Steps).
step(Case, tree(Goal, Holds, Subtrees), step(Text, Holds, Steps)) :-
    uninstrumented(Goal, Written),
    abbreviated(Case, Written, Short),
    copy_term(Short, Plain, _),
    numbervars(Plain, 0, _, [singletons(true)]),
    format(string(Text), "~W",
           [Plain, [quoted(true), numbervars(true), spacing(next_argument), max_depth(12)]]),
    maplist(step(Case), Subtrees, Steps).

abbreviated(Case, Term, Short) :-
    (   \+ compound(Term)
    ->  Short = Term
    ;   Term == Case
    ->  Short = '$VAR'('Case')
    ;   is_list(Term)
    ->  Short = Term
    ;   compound_name_arguments(Term, Name, Arguments),
        maplist(abbreviated(Case), Arguments, Shorter),
        compound_name_arguments(Short, Name, Shorter)
    ).
