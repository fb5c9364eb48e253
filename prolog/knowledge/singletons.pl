:- module(symrules_singletons,
          [ singleton_warning/3         % +Clause, +Bindings, -Message
          ]).

/** <module> The warnings on misspelt variables that consulting a file would give */

:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [free_of_var/2, sub_var/2]).

%!  singleton_warning(+Clause, +Bindings, -Message) is nondet.
%
%   Bindings is as from the option variable_names of read_term/3.

singleton_warning(Clause, Bindings, Message) :-
    Bindings \== [],
    term_singletons(Clause, Singletons),
    (   Kind = "Singleton variables",
        Test = sub_var(Variable, Singletons)
    ;   Kind = "Singleton variables in a branch",
        Clause =.. [Neck, Head, Body],
        memberchk(Neck, [:-, =>]),
        Test = ( free_of_var(Variable, Singletons), once(in_branch(Body, Head, Variable)) )
    ),
    findall(Name,
            ( member(Name=Variable, Bindings),
              \+ sub_atom(Name, 0, _, _, '_'),
              Test
            ),
            Names),
    Names \== [],
    format(string(Message),
           "~w: ~w. A variable that occurs once matches anything; is it misspelt?", [Kind, Names]).

% Variable occurs once in a branch of Goal, and nowhere else on a path through that branch.
in_branch(Goal, Outside, Variable) :-
    compound(Goal),
    free_of_var(Variable, Outside),
    (   Goal = (Either ; Or)
    ->  member(Branch, [Either, Or]),
        (   \+ subsumes_term((_ ; _), Branch),
            term_singletons(Branch, Singletons),
            sub_var(Variable, Singletons)
        ;   in_branch(Branch, [], Variable)
        )
    ;   Goal = (\+ Negated)
    ->  in_branch(Negated, [], Variable)
    ;   Goal =.. [Control, First, Second],
        memberchk(Control, [',', ->, *->]),
        (   in_branch(First, Second, Variable)
        ;   in_branch(Second, First, Variable)
        )
    ).
