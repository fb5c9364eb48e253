:- module(symrules_proofs,
          [ proof/5                     % +Module, +Name, +Arity, +Case, -Steps
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module('../knowledge/instrumentation', [is_check/1, uninstrumented/2]).

/** <module> How a Prolog concept or feature came to hold

Each goal is run by Prolog itself, and only then traced to a clause. So cuts and tables keep
their meaning, which they would lose in a plain meta-interpreter.
*/

% Higher limits trace more proofs in full, and make `explain` wait longer on a loop.
max_depth(40).
max_inferences(5_000_000).

%!  proof(+Module, +Name, +Arity, +Case, -Steps:list) is det.
%
%   Steps has one step(Text, Steps) for the call of Name on Case. It is empty if the call
%   fails, or if no proof is traced within the limit.

proof(Module, Name, Arity, Case, Steps) :-
    functor(Goal, Name, Arity),
    arg(1, Goal, Case),
    max_inferences(Limit),
    (   catch(call_with_inference_limit(( once(Module:Goal), traced(Module, [], Goal, Tree) ),
                                        Limit, Ending),
              error(_, _),
              fail),
        Ending \== inference_limit_exceeded
    ->  step(Case, Tree, Step),
        Steps = [Step]
    ;   Steps = []
    ).

traced(Module, Ancestors, Goal, Goal-Subtrees) :-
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

step(Case, Goal-Subtrees, step(Text, Steps)) :-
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
