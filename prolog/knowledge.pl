:- module(symrules_knowledge,
          [ add_knowledge/4,            % +Module, +Texts, +Trust, -Done
            inspect_knowledge/4,        % +Module, +Texts, +Trust, -Report
            run_directive/2,            % +Module, +Directive
            harmless/1                  % +Directive
          ]).

/** <module> Knowledge files, read as data

A file holds ordinary clauses, and offers some of them to rules:

    concept(overextended).              % overextended(+Case)
    feature(exposure).                  % exposure(+Case, -Value)

Unless Trust is true, nothing in a file runs while it is read and vetted.
*/

:- use_module(models, [add_clause/2]).
:- use_module(bridge, [error_text/2]).
:- use_module(vetting).
:- use_module(reading).
:- use_module(guards).
:- use_module(respelling).
:- use_module(singletons).
:- use_module(library(apply), [maplist/3, foldl/4, foldl/5]).
:- use_module(library(lists), [member/2, nth0/3, append/2, append/3, list_to_set/2]).

max_term_depth(2000).

%!  add_knowledge(+Module, +Texts, +Trust, -Done) is det.
%
%   Add files that inspect_knowledge/4 has passed.

add_knowledge(Module, Texts, Trust, true) :-
    read_files(Module, Texts, Trust, Files),
    append(Files, Clauses),
    findall(Predicate-Added,
            member(clause(_, Predicate, _, _, source(_, _, _, Added)), Clauses),
            Pairs),
    guard_knowledge(Module, Trust, Pairs).

%!  inspect_knowledge(+Module, +Texts, +Trust, -Report) is det.
%
%   Add and vet the files. Report is fault(File, Line, Column, Message), or
%   a list of file(Concepts, Features, Reads, Predicates, Warnings, Edits).
%   Files count from 0. Reads has Column-Line pairs as columns_read/2 names
%   them, and Warnings has Line-Message pairs. Edits are edit(From, To, Text),
%   for the clauses that respelt/2 changes.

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
    ;   vet_clauses(Module, Clauses)
    ),
    edits(Module, Clauses, Edits),
    findall(Summary,
            ( nth0(File, Files, Own),
              findall(Edit, member(File-Edit, Edits), OwnEdits),
              summary(Module, Own, OwnEdits, Summary)
            ),
            Report).

read_files(Module, Texts, Trust, Files) :-
    findall(Clauses,
            ( nth0(File, Texts, Text),
              setup_call_cleanup(
                  open_string(Text, Stream),
                  findall(Clause, added_clause(Stream, File, Module, Trust, Clause), Clauses),
                  close(Stream))
            ),
            Files).

%   added_clause(+Stream, +File, +Module, +Trust, -Clause) is nondet.
%
%   Clause is clause(Place, Name/Arity, Head, Body, Source), and now part of
%   Module. Source is source(From-To, Term, Bindings, Added): the characters
%   that it spans, what was read there, and what was asserted.

added_clause(Stream, File, Module, Trust, Clause) :-
    Clause = clause(Place, Name/Arity, Head, Body, source(Span, Term, Bindings, Added)),
    repeat,
    next_term(Stream, File, Module, Term, Bindings, Place, Span),
    (   Term == end_of_file
    ->  !,
        fail
    ;   at(Place, add_term(Term, Module, Trust, Head, Body, Added)),
        functor(Head, Name, Arity)
    ).

next_term(Stream, File, Module, Term, Bindings, Place, From-To) :-
    catch(read_term(Stream, Term,
                    [ module(Module), term_position(Position), variable_names(Bindings),
                      quasi_quotations(Quotations)
                    ]),
          error(Formal, Context),
          syntax_fault(File, Formal, Context)),
    stream_position_data(char_count, Position, From),
    character_count(Stream, To),
    stream_position_data(line_count, Position, Line),
    stream_position_data(line_position, Position, Offset),
    Column is Offset + 1,
    Place = place(File, Line, Column),
    (   Quotations \== []
    ->  throw(fault(Place, "quasi quotations are not allowed"))
    ;   too_deep(Term)
    ->  throw(fault(Place, "this is nested more than 2,000 deep, which is the limit"))
    ;   true
    ).

syntax_fault(File, Formal, Context) :-
    error_text(error(Formal, _), Message),
    (   nonvar(Context),
        Context = stream(_, Line, Offset, _)
    ->  Column is Offset + 1,
        throw(fault(place(File, Line, Column), Message))
    ;   throw(fault(place(File, 1, 1), Message))
    ).

too_deep(Term) :-
    max_term_depth(Max),
    term_size(Term, Size),
    Size > Max,
    deeper_than(Term, Max),
    !.

deeper_than(_, 0).
deeper_than(Term, Depth) :-
    compound(Term),
    Less is Depth - 1,
    (   is_list(Term)
    ->  member(Part, Term)
    ;   arg(_, Term, Part)
    ),
    deeper_than(Part, Less).

at(Place, Goal) :-
    catch(Goal, Error, fault(Place, Error)).

fault(Place, Error) :-
    (   Error = undefined(Predicate)
    ->  format(string(Message), "unknown predicate ~q; define it, or declare it dynamic",
               [Predicate])
    ;   Error = refused(format(Format, Arguments))
    ->  format(string(Reason), Format, Arguments),
        format(string(Message), "refused: ~w. If you trust this file, give --trust (trust=True)",
               [Reason])
    ;   error_text(Error, Message)
    ),
    throw(fault(Place, Message)).

%   add_term(+Term, +Module, +Trust, -Head, -Body, -Clause) is semidet.
%
%   Fails for a directive.

add_term(Term, Module, Trust, Head, Body, Clause) :-
    must_be(callable, Term),
    (   ( Term = (:- Directive) ; Term = (?- Directive) )
    ->  must_be(callable, Directive),
        obey(Directive, Module, Trust),
        fail
    ;   Term = (_ --> _)
    ->  dcg_translate_rule(Term, Clause)
    ;   subsumes_term(((_, _) => _), Term)
    ->  Term = ((Left, Guard) => Right),
        Clause = ?=>(Left, (Guard, !, Right))
    ;   Clause = Term
    ),
    clause_parts(Clause, Head, Body),
    check_head(Head),
    add_clause(Module, Clause).

clause_parts(Clause, Head, Body) :-
    (   memberchk(Clause, [(Head :- Body), (Head => Body), ?=>(Head, Body)])
    ->  true
    ;   Head-Body = Clause-true
    ).

check_head(Head) :-
    must_be(callable, Head),
    functor(Head, Name, Arity),
    (   Head = _:_
    ->  throw(format("a clause may not be added to another module", []))
    ;   memberchk(Name/Arity, [(==>)/2, (:=)/2])
    ->  throw(format("clauses with ~w are not supported", [Name]))
    ;   reserved(Name/Arity)
    ->  throw(format("symrules or Prolog itself uses ~q; choose another name", [Name/Arity]))
    ;   current_predicate(system:Name/Arity)
    ->  throw(format("~q is built into Prolog; choose another name", [Name/Arity]))
    ;   true
    ).

reserved(Name/_) :-
    sub_atom(Name, 0, _, _, symrules_),
    !.
reserved(Predicate) :-
    memberchk(Predicate,
              [ calculate/2, case/2, classify/2, classify/3, epoch_days/4, fires/3,
                goal_expansion/_, known_value/2, never/2, number_member/2, term_expansion/_,
                value/3
              ]).

obey(Directive, Module, Trust) :-
    (   memberchk(Directive, [discontiguous(_), encoding(utf8), module(_, _)])
    ->  true
    ;   memberchk(Directive, [if(_), elif(_), else, endif])
    ->  throw(format("refused: conditional compilation (:- if) is not supported", []))
    ;   Trust \== true,
        memberchk(Directive, [consult(_), ensure_loaded(_), include(_)])
    ->  throw(format("one file may not load another; give each with use or --knowledge", []))
    ;   \+ ( Trust == true ; harmless(Directive) )
    ->  functor(Directive, Name, Arity),
        throw(refused(format("it runs the directive ~q", [Name/Arity])))
    ;   run_directive(Module, Directive)
    ->  true
    ;   throw(format("this directive failed", []))
    ).

%!  run_directive(+Module, +Directive) is semidet.
%
%   Outside a file that Prolog loads, changes to syntax must name their module.

run_directive(Module, op(Priority, Type, Name)) :-
    !,
    op(Priority, Type, Module:Name).
run_directive(Module, set_prolog_flag(Flag, Value)) :-
    !,
    set_prolog_flag(Module:Flag, Value).
run_directive(Module, Directive) :-
    Module:Directive.

%!  harmless(+Directive) is semidet.

harmless(Directive) :-
    (   memberchk(Directive, [use_module(Library), use_module(Library, _)])
    ->  ground(Library),
        Library = library(Name),
        pure_library(Name)
    ;   Directive = op(_, _, Operator)
    ->  atom(Operator)
    ;   memberchk(Directive, [dynamic(Predicates), table(Predicates)]),
        own_predicates(Predicates)
    ).

% A table's modes could name a predicate to call, so only the built-in ones pass.
own_predicates(Predicates) :-
    nonvar(Predicates),
    (   Predicates = (First, Rest)
    ->  own_predicates(First),
        own_predicates(Rest)
    ;   is_list(Predicates)
    ->  forall(member(Each, Predicates), own_predicates(Each))
    ;   memberchk(Predicates, [Name/Arity, Name//Arity])
    ->  atom(Name),
        between(0, 255, Arity),
        functor(Head, Name, Arity),
        check_head(Head)
    ;   check_head(Predicates),
        forall(arg(_, Predicates, Mode), memberchk(Mode, [index, min, max, first, last, sum]))
    ).

refuse_shared_predicates(Clauses) :-
    findall(Predicate-File, member(clause(place(File, _, _), Predicate, _, _, _), Clauses), All),
    sort(All, Owners),
    (   append(_, [Predicate-_, Predicate-File|_], Owners),
        \+ memberchk(Predicate, [concept/1, feature/1])
    ->  Place = place(File, _, _),
        memberchk(clause(Place, Predicate, _, _, _), Clauses),
        fault(Place, format("another knowledge file defines ~q too; rename one", [Predicate]))
    ;   true
    ).

% Direct calls go first, so that a fault is reported in the clause that has it.
vet_clauses(Module, Clauses) :-
    findall(rule(Place, Predicate, Body, Added),
            ( member(clause(Place, Predicate, _, Body, source(_, _, _, Added)), Clauses),
              Body \== true
            ),
            Rules),
    forall(member(rule(Place, Predicate, Body, Added), Rules),
           at(Place, refusing(Predicate, ( vet_goal(Module, Body), check_early(Module, Added) )))),
    findall(Predicate-Place, member(rule(Place, Predicate, _, _), Rules), Places),
    sort(1, @<, Places, FirstPlaces),
    forall(member(Name/Arity-Place, FirstPlaces),
           ( functor(Head, Name, Arity),
             at(Place, refusing(Name/Arity, vet_reachable(Module, Head)))
           )).

refusing(Predicate, Goal) :-
    catch(Goal, format(Format, Arguments),
          ( format(string(Reason), Format, Arguments),
            throw(refused(format("in ~q, ~w", [Predicate, Reason])))
          )).

% A clause is written out afresh, so that an export runs the same text as the engine.
edits(Module, Clauses, Edits) :-
    maplist(head_and_body, Clauses, Old),
    respelt(Old, New),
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
    findall(Text,
            ( member(clause(_, Name/Arity, _, _, _), Clauses),
              between(1, 2, Arity),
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
