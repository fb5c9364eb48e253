:- module(symrules_loading,
          [ read_files/4,               % +Module, +Texts, +Trust, -Files
            at/2,                       % +Place, :Goal
            check_head/1,               % +Head
            run_directive/2,            % +Module, +Directive
            harmless/1                  % +Directive
          ]).

/** <module> The clauses and directives of knowledge files, read into a module one by one */

:- use_module(library(lists), [member/2, nth0/3]).
:- use_module('../engine/bridge', [error_text/2]).
:- use_module('../engine/models', [add_clause/2]).
:- use_module(answers, [is_too_deep/1]).
:- use_module(purity, [pure_library/1]).

:- meta_predicate at(+, 0).

%!  read_files(+Module, +Texts, +Trust, -Files) is det.
%
%   Files has a list for each text, of its clauses as added_clause/5 gives them.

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
    ;   is_too_deep(Term)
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

%!  at(+Place, :Goal) is nondet.
%
%   As Goal, but an error becomes fault(Place, Message).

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
