:- module(symrules_coercion,
          [ coerced/2                   % +Clauses, -Coerced
          ]).

/** <module> Constants in knowledge, spelt as the cells that they are to match

A cell is an atom or, if a whole number, an integer. So with

    c(Case) :- value(Case, name, Name), vip(Name).
    vip("ann").

"ann" becomes ann, and likewise 2.0 becomes 2, and date(1970, 1, 9) becomes
8 days. Constants that no cell can meet are left alone.

This is type inference by unification. Each argument of each predicate has a
type, type(IsCell, IsKept), which it shares with the variables that stand
there, at any depth. IsKept is set where the code needs its strings or dates
as they are: it makes strings itself, or takes dates apart.
*/

:- use_module(library(apply), [maplist/3, maplist/4, foldl/4, foldl/6]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../runtime', [known_value/2]).

%!  coerced(+Clauses, -Coerced) is det.
%
%   Both are lists of Head-Body, with the same variables.

coerced(Clauses, Coerced) :-
    (   sub_term(Constant, Clauses),
        cell_spelling(Constant, _)
    ->  findall(Name/Arity, ( member(Head-_, Clauses), functor(Head, Name, Arity) ), All),
        sort(All, Predicates),
        maplist(signature, Predicates, Pairs),
        list_to_assoc(Pairs, Signatures),
        foldl(clause_typed(Signatures), Clauses, Coerced, Constants, []),
        term_variables(Clauses, Variables),
        maplist(untyped, Variables),
        maplist(spell, Constants)
    ;   Coerced = Clauses
    ).

signature(Name/Arity, Name/Arity-Types) :-
    length(Types, Arity).

cell_spelling(String, Atom) :-
    string(String),
    atom_string(Atom, String).
cell_spelling(Date, Days) :-
    nonvar(Date),
    Date = date(_, _, _),
    forall(arg(_, Date, Part), integer(Part)),
    catch(known_value(Date, Days), error(domain_error(date, _), _), fail).
cell_spelling(Float, Integer) :-
    float(Float),
    abs(Float) =< 2 ** 53,
    Integer is truncate(Float),
    Integer =:= Float.

% The nonterminals below list constant(Old, Type, New), leaving New open.
clause_typed(Signatures, Head-Body, NewHead-NewBody) -->
    goal_typed(Signatures, Head, NewHead),
    goal_typed(Signatures, Body, NewBody).

goal_typed(Signatures, Goal, New) -->
    (   { compound(Goal),
          compound_name_arguments(Goal, Name, Arguments),
          length(Arguments, Arity)
        }
    ->  (   { get_assoc(Name/Arity, Signatures, Types)
            ; built_in(Name, Types),
              length(Types, Arity)
            }
        ->  foldl(term_typed, Types, Arguments, Inner)
        ;   { collects(Name, Arguments, Item, Items) }
        ->  term_typed(_, Item-Items, _),
            foldl(goal_typed(Signatures), Arguments, Inner)
        ;   foldl(goal_typed(Signatures), Arguments, Inner)
        ),
        { compound_name_arguments(New, Name, Inner) }
    ;   { New = Goal }
    ).

term_typed(Type, Term, New) -->
    (   { var(Term) }
    ->  { ( get_attr(Term, symrules_coercion, Known) -> Known = Type
          ; put_attr(Term, symrules_coercion, Type)
          ),
          New = Term
        }
    ;   { cell_spelling(Term, _) }
    ->  [constant(Term, Type, New)]
    ;   { compound(Term) }
    ->  { compound_name_arguments(Term, Name, Arguments),
          ( Name == date -> Type = type(_, true) ; true )
        },
        foldl(term_typed(Type), Arguments, Inner),
        { compound_name_arguments(New, Name, Inner) }
    ;   { New = Term }
    ).

built_in(value, [_, type(true, _), type(true, _)]).
built_in(Name, [Type, Type]) :-
    memberchk(Name,
              [ =, ==, \=, \==, @<, @>, @=<, @>=, dif, downcase_atom, last, member, memberchk,
                msort, ord_memberchk, sort, upcase_atom
              ]).
built_in(Name, [_, Type, Type]) :-
    memberchk(Name, [nth0, nth1]).
built_in(Name, [_, type(_, true)]) :-
    memberchk(Name, [atom_string, number_string, string_lower, string_upper, term_string]).
built_in(day_of_the_week, [type(_, true), _]).
built_in(format_time, [_, _, type(_, true)]).
built_in(string_concat, [_, _, type(_, true)]).
built_in(split_string, [_, _, _, type(_, true)]).
built_in(sub_string, [_, _, _, _, type(_, true)]).

collects(Name, [Item, _, Items], Item, Items) :-
    memberchk(Name, [bagof, findall, setof]).

untyped(Variable) :-
    del_attr(Variable, symrules_coercion).

spell(constant(Old, type(IsCell, IsKept), New)) :-
    (   IsCell == true,
        ( float(Old) ; IsKept \== true )
    ->  once(cell_spelling(Old, New))
    ;   New = Old
    ).
