:- module(symrules_solutions,
          [ list_solutions/5            % +Module, +Text, +Trust, +Limits, -Lines
          ]).

/** <module> All the solutions of a file's predicates, written as facts

A predicate is listed by calling it with no argument bound. One that cannot be
listed so, such as a helper that computes on its arguments, is left out. A
model that needs it is then told that there is no such relation.
*/

:- use_module(library(lists), [list_to_set/2, member/2]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../engine/rows', [within_limit/2]).
:- use_module(instrumentation, [instrument_knowledge/3]).
:- use_module(loading, [read_files/4]).

%!  list_solutions(+Module, +Text, +Trust, +Limits, -Lines) is det.
%
%   Text has passed inspect_knowledge/4. Limits is limits(Solutions, Inferences),
%   for each predicate.

list_solutions(Module, Text, Trust, Limits, Lines) :-
    read_files(Module, [Text], Trust, [Clauses]),
    findall(Predicate-Added,
            member(clause(_, Predicate, _, _, source(_, _, _, Added)), Clauses),
            Pairs),
    instrument_knowledge(Module, Trust, Pairs),
    pairs_keys(Pairs, Repeated),
    sort(Repeated, Predicates),
    findall(Facts,
            ( member(Predicate, Predicates),
              solutions(Module, Predicate, Limits, Solutions),
              with_output_to(string(Facts), write_facts(Predicate, Solutions))
            ),
            Lines).

% Facts may repeat, as rows do. Two proofs of one solution are still one solution.
solutions(Module, Name/Arity, limits(Most, Inferences), Solutions) :-
    Arity > 0,
    functor(Head, Name, Arity),
    Stop is Most + 1,
    catch(within_limit(findall(Head, limit(Stop, ground_solution(Module:Head)), All), Inferences),
          Error,
          refuse(Name/Arity, Error)),
    (   length(All, Stop)
    ->  throw(format("~q has more than ~D solutions", [Name/Arity, Most]))
    ;   predicate_property(Module:Head, number_of_rules(0))
    ->  Solutions = All
    ;   list_to_set(All, Solutions)
    ).

ground_solution(Goal) :-
    call(Goal),
    (   ground(Goal)
    ->  true
    ;   throw(error(instantiation_error, _))
    ).

refuse(Predicate, Error) :-
    (   Error = error(instantiation_error, _)
    ->  fail
    ;   ( Error = format(_, _) ; Error = error(resource_error(_), _) )
    ->  throw(format("~q does not end; if it is recursive, add \":- table ~q.\"",
                     [Predicate, Predicate]))
    ;   throw(Error)
    ).

write_facts(Predicate, []) :-
    format(":- dynamic ~q.~n", [Predicate]).
write_facts(_, [First|Rest]) :-
    forall(member(Fact, [First|Rest]),
           write_term(Fact, [quoted(true), ignore_ops(true), fullstop(true), nl(true)])).
