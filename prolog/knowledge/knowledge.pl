:- module(symrules_knowledge,
          [ add_knowledge/4,            % +Module, +Texts, +Trust, -Done
            inspect_knowledge/4         % +Module, +Texts, +Trust, -Report
          ]).

/** <module> Knowledge files, read as data

A file holds ordinary clauses, and offers some of them to rules:

    concept(overextended).              % overextended(+Case)
    feature(exposure).                  % exposure(+Case, -Value)

Unless Trust is true, nothing in a file runs while it is read and checked.
*/

:- use_module(library(apply), [maplist/3, foldl/4, foldl/5]).
:- use_module(library(lists), [member/2, nth0/3, append/2, append/3, list_to_set/2]).
:- use_module(case_access).
:- use_module(coercion).
:- use_module(instrumentation).
:- use_module(loading).
:- use_module(purity).
:- use_module(singletons).

%!  add_knowledge(+Module, +Texts, +Trust, -Done) is det.
%
%   Add files that inspect_knowledge/4 has passed.

add_knowledge(Module, Texts, Trust, true) :-
    read_files(Module, Texts, Trust, Files),
    append(Files, Clauses),
    findall(Predicate-Added,
            member(clause(_, Predicate, _, _, source(_, _, _, Added)), Clauses),
            Pairs),
    instrument_knowledge(Module, Trust, Pairs).

%!  inspect_knowledge(+Module, +Texts, +Trust, -Report) is det.
%
%   Add and check the files. Report is fault(File, Line, Column, Message), or
%   a list of file(Concepts, Features, Reads, Predicates, Warnings, Edits).
%   Files count from 0. Reads has Column-Line pairs as columns_read/2 names
%   them, and Warnings has Line-Message pairs. Edits are edit(From, To, Text),
%   for the clauses that coerced/2 changes. Predicates has Name-Arity pairs.

inspect_knowledge(Module, Texts, Trust, Report) :-
    catch(inspect(Module, Texts, Trust, Report),
          fault(place(File, Line, Column), Message),
          Report = fault(File, Line, Column, Message)).

inspect(Module, Texts, Trust, Report) :-
    read_files(Module, Texts, Trust, Files),
    append(Files, Clauses),
    refuse_shared_predicates(Clauses),
    forall(member(clause(Place, _, Head, Body, _), Clauses),
           at(Place, refuse_dict_access(Head-Body))),
    (   Trust == true
    ->  true
    ;   check_purity(Module, Clauses)
    ),
    edits(Module, Clauses, Edits),
    findall(Summary,
            ( nth0(File, Files, Own),
              findall(Edit, member(File-Edit, Edits), OwnEdits),
              summary(Module, Own, OwnEdits, Summary)
            ),
            Report).

refuse_shared_predicates(Clauses) :-
    findall(Predicate-File, member(clause(place(File, _, _), Predicate, _, _, _), Clauses), All),
    sort(All, Owners),
    (   append(_, [Predicate-_, Predicate-File|_], Owners),
        \+ memberchk(Predicate, [concept/1, feature/1])
    ->  Place = place(File, _, _),
        memberchk(clause(Place, Predicate, _, _, _), Clauses),
        at(Place, throw(format("another knowledge file defines ~q too; rename one", [Predicate])))
    ;   true
    ).

% Direct calls go first, so that a fault is reported in the clause that has it.
check_purity(Module, Clauses) :-
    findall(rule(Place, Predicate, Body, Added),
            ( member(clause(Place, Predicate, _, Body, source(_, _, _, Added)), Clauses),
              Body \== true
            ),
            Rules),
    forall(member(rule(Place, Predicate, Body, Added), Rules),
           at(Place, refusing(Predicate,
                              ( must_be_pure(Module, Body), check_early(Module, Added) )))),
    findall(Predicate-Place, member(rule(Place, Predicate, _, _), Rules), Places),
    sort(1, @<, Places, FirstPlaces),
    forall(member(Name/Arity-Place, FirstPlaces),
           ( functor(Head, Name, Arity),
             at(Place, refusing(Name/Arity, must_be_safe(Module, Head)))
           )).

refusing(Predicate, Goal) :-
    catch(Goal, format(Format, Arguments),
          ( format(string(Reason), Format, Arguments),
            throw(refused(format("in ~q, ~w", [Predicate, Reason])))
          )).

% A clause is written out afresh, so that an export runs the same text as the engine.
edits(Module, Clauses, Edits) :-
    maplist(head_and_body, Clauses, Old),
    coerced(Old, New),
    foldl(edit(Module), Clauses, New, Edits, []).

head_and_body(clause(_, _, Head, Body, _), Head-Body).

edit(Module, clause(place(File, _, _), _, Head, Body, Source), NewHead-NewBody) -->
    (   { Head-Body == NewHead-NewBody }
    ->  []
    ;   { Source = source(From-To, _, Bindings, Added),
          rebuilt(Added, NewHead, NewBody, Clause),
          term_variables(Clause, Variables),
          foldl(with_name, Variables, Bindings, Names),
          with_output_to(string(Line),
                         write_term(Clause,
                                    [ quoted(true), spacing(next_argument), fullstop(true),
                                      variable_names(Names), module(Module)
                                    ])),
          split_string(Line, "", " ", [Text])
        },
        [File-edit(From, To, Text)]
    ).

% A variable without a name is anonymous, or was added to a grammar rule.
with_name(Variable, Names, All) :-
    (   member(_=Named, Names),
        Named == Variable
    ->  All = Names
    ;   length(Names, Count),
        atom_concat('_V', Count, Name),
        All = [Name=Variable|Names]
    ).

rebuilt(Old, Head, Body, Clause) :-
    (   Old = ?=>(_, _),
        Body = (Guard, !, Right)
    ->  Clause = ((Head, Guard) => Right)
    ;   Old = (_ => _)
    ->  Clause = (Head => Body)
    ;   Body == true
    ->  Clause = Head
    ;   Clause = (Head :- Body)
    ).

summary(Module, Clauses, Edits, file(Concepts, Features, Reads, Predicates, Warnings, Edits)) :-
    findall(Line-Message,
            ( member(clause(place(_, Line, _), _, _, _, source(_, Term, Bindings, _)), Clauses),
              singleton_warning(Term, Bindings, Message)
            ),
            Warnings),
    offered(Module, Clauses, concept, 1, Concepts),
    offered(Module, Clauses, feature, 2, Features),
    findall(Column-Line,
            ( member(clause(place(_, Line, _), _, _, Body, _), Clauses),
              Body \== true,
              columns_read(Body, Columns),
              member(Column, Columns)
            ),
            Reads),
    findall(Text-Arity,
            ( member(clause(_, Name/Arity, _, _, _), Clauses),
              atom_string(Name, Text)
            ),
            Names),
    sort(Names, Predicates).

offered(Module, Clauses, Kind, Arity, Names) :-
    findall(Text,
            ( member(clause(Place, Kind/1, Head, Body, _), Clauses),
              arg(1, Head, Name),
              at(Place, check_offer(Module, Kind, Name/Arity, Body)),
              atom_string(Name, Text)
            ),
            All),
    list_to_set(All, Names).

check_offer(Module, Kind, Name/Arity, Body) :-
    (   \+ ( atom(Name), Body == true )
    ->  throw(format("write ~w(name) as a plain fact", [Kind]))
    ;   functor(Head, Name, Arity),
        check_head(Head),
        current_predicate(Module:Name/Arity)
    ->  require_opaque_case(Module, Head)
    ;   throw(format("the ~w ~q has no clauses for ~q", [Kind, Name, Name/Arity]))
    ).
