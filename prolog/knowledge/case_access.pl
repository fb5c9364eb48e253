:- module(symrules_case_access,
          [ columns_read/2,             % +Terms, -Columns
            require_opaque_case/2       % +Module, +Head
          ]).

/** <module> What a user's code reads of a case, and how */

:- use_module(library(occurs), [sub_term/2]).

%!  columns_read(+Terms, -Columns) is det.
%
%   Columns are those that value/3 is asked for by name, with `any` among
%   them if a name is only known when the code runs.

columns_read(Terms, Columns) :-
    findall(Column, (sub_term(Term, Terms), reads(Term, Column)), All),
    sort(All, Columns).

reads(Term, Column) :-
    compound(Term),
    (   compound_name_arguments(Term, value, Arguments)
    ->  (   Arguments = [_, Name|_],
            atom(Name)
        ->  atom_string(Name, Text),
            Column = named(Text)
        ;   Column = any
        )
    ;   arg(1, Term, Closure),
        Closure == value
    ->  Column = any
    ).

%!  require_opaque_case(+Module, +Head) is det.
%
%   Throw if the first argument of Head is taken for a list, here or in a
%   predicate that it is passed to. On a row of data that would just fail.

require_opaque_case(Module, Head) :-
    functor(Head, Name, Arity),
    follow_case([Name/Arity-1], [], Module).

follow_case([], _, _).
follow_case([Place|Places], Seen, Module) :-
    (   memberchk(Place, Seen)
    ->  follow_case(Places, Seen, Module)
    ;   findall(Next, passes_case(Module, Place, Next), Pending, Places),
        follow_case(Pending, [Place|Seen], Module)
    ).

passes_case(Module, Name/Arity-Index, Callee/Count-Position) :-
    functor(Head, Name, Arity),
    clause(Module:Head, Body),
    arg(Index, Head, Case),
    (   nonvar(Case)
    ->  opened(Name/Arity)
    ;   sub_term(Goal, Body),
        compound(Goal),
        arg(Position, Goal, Argument),
        Argument == Case,
        functor(Goal, Callee, Count),
        Callee \== value,
        (   takes_list(Goal)
        ->  opened(Name/Arity)
        ;   current_predicate(Module:Callee/Count),
            predicate_property(Module:Goal, dynamic)
        )
    ).

takes_list(Goal) :-
    (   Goal = (_ = Pattern)
    ->  nonvar(Pattern)
    ;   functor(Goal, Name, _),
        memberchk(Name,
                  [ append, exclude, foldl, include, is_list, last, length, maplist, member,
                    memberchk, nth0, nth1, select, selectchk, subset
                  ])
    ).

opened(Predicate) :-
    throw(format("~q takes its case for a list; read it with value(Case, Column, Value)",
                 [Predicate])).
