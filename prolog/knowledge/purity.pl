:- module(symrules_purity,
          [ must_be_pure/2,             % +Module, +Goal
            must_be_safe/2,             % +Module, +Goal
            pure_library/1              % ?Name
          ]).

/** <module> Deciding, before it runs, that a user's code only computes

library(sandbox) keeps code from files and processes. It admits some things
that would make a row's answer depend on more than the row, so those are
refused here, or by instrumentation.pl if only their arguments can tell. This guards
against accidents; it is no audited boundary.
*/

:- use_module(library(lists), [member/2]).
:- use_module(library(sandbox), [safe_goal/1]).
:- use_module('../engine/rows', []).
:- use_module(assertions, [extended/3]).
:- autoload(library(prolog_format), [format_types/2]).

:- multifile sandbox:safe_primitive/1.

sandbox:safe_primitive(symrules_rows:cell(_, _, _, _, _)).

%!  pure_library(?Name) is nondet.
%
%   Knowledge may load or call library(Name).

pure_library(Name) :-
    member(Name,
           [ aggregate, apply, assoc, clpfd, clpq, dcg/basics, dicts, dif, error, heaps, lists,
             occurs, ordsets, pairs, rbtrees, solution_sequences, sort, strings, ugraphs,
             when, yall
           ]).

%!  must_be_pure(+Module, +Goal) is det.
%
%   Throw format(Message, Arguments) if Goal calls anything impure or
%   undefined. The predicates of Module itself are not entered.

must_be_pure(_, Goal) :-
    var(Goal),
    !,
    throw(format("it calls a variable, which could be anything", [])).
must_be_pure(Module, _^Goal) :-
    !,
    must_be_pure(Module, Goal).
must_be_pure(Module, Qualifier:Goal) :-
    !,
    (   atom(Qualifier),
        pure_library(Qualifier)
    ->  must_be_pure(Module, Goal)
    ;   throw(format("it calls into the module ~q", [Qualifier]))
    ).
must_be_pure(Module, Goal) :-
    must_be(callable, Goal),
    functor(Goal, Name, Arity),
    (   \+ predicate_property(Module:Goal, defined)
    ->  throw(undefined(Name/Arity))
    ;   predicate_property(Module:Goal, implementation_module(Module))
    ->  true
    ;   impure(Module, Goal)
    ->  throw(format("it calls ~q, which does more than compute", [Name/Arity]))
    ;   predicate_property(Module:Goal, meta_predicate(Modes))
    ->  forall(inner_goal(Goal, Modes, Inner), must_be_pure(Module, Inner))
    ;   must_be_safe(Module, Goal)
    ).

impure(Module, Goal) :-
    predicate_property(Module:Goal, implementation_module(Home)),
    \+ module_property(Home, class(system)),
    \+ pure_module(Home),
    !.
impure(_, Goal) :-
    functor(Goal, Name, _),
    impure_stem(Stem),
    sub_atom(Name, 0, _, _, Stem),
    \+ pure_exception(Goal),
    !.
impure(_, catch(_, Catcher, _)) :-
    var(Catcher),
    !.

pure_module(Home) :-
    (   pure_library(Home)
    ;   memberchk(Home, [backward_compatibility, bb_q, bv_q, date, dcg_basics, ineq_q, nf_q])
    ;   sub_atom(Home, 0, _, _, symrules_)
    ),
    !.

impure_stem(Stem) :-
    member(Stem,
           [ '$', abolish, abort, assert, b_, call_with_, catch_with, consult, convert_time,
             current_, ensure_loaded, feature, flag, format, get_flag, get_time, halt,
             import_module, is_stream, load_files, nb_, nl, open, predicate_property, print,
             prolog_, put_char, read, recorda, recordz, retract, set_, sformat, shell, sleep,
             statistics, strip_module, tab, thread_, undo, use_module, write
           ]).

pure_exception(format(Output, Format, _)) :-
    is_text_sink(Output),
    \+ ( catch(format_types(Format, Types), error(_, _), fail),
         memberchk(callable, Types)
       ).
pure_exception(format_time(Output, _, _)) :-
    is_text_sink(Output).
pure_exception(format_time(Output, _, _, _)) :-
    is_text_sink(Output).
pure_exception(call_with_depth_limit(_, _, _)).
pure_exception(current_op(_, _, _)).
pure_exception(current_prolog_flag(Flag, _)) :-
    atom(Flag),
    memberchk(Flag, [bounded, float_max, float_min, max_integer, min_integer]).

is_text_sink(Output) :-
    nonvar(Output),
    memberchk(Output, [atom(_), string(_), codes(_), chars(_)]).

inner_goal(Lambda, _, Body) :-
    Lambda =.. [>>, _, Inner|_],
    !,
    Body = Inner.
inner_goal(Goal, Modes, Inner) :-
    arg(Index, Modes, Mode),
    arg(Index, Goal, Closure),
    (   Mode == (^)
    ->  Inner = Closure
    ;   Mode == (//),
        nonvar(Closure)
    ->  dcg_translate_rule((start --> Closure), (_ :- Inner))
    ;   integer(Mode),
        completed(Closure, Mode, Inner)
    ).

completed(Closure, Count, Goal) :-
    (   nonvar(Closure),
        Closure = Qualifier:Plain
    ->  Goal = Qualifier:Whole,
        completed(Plain, Count, Whole)
    ;   callable(Closure)
    ->  length(Extra, Count),
        extended(Closure, Extra, Goal)
    ;   Goal = Closure
    ).

%!  must_be_safe(+Module, +Goal) is det.
%
%   Throw unless library(sandbox) admits all that Goal can reach.

must_be_safe(Module, Goal) :-
    catch(safe_goal(Module:Goal), error(Formal, _), refuse(Formal)).

refuse(permission_error(_, _, Culprit)) :-
    strip_module(Culprit, _, Goal),
    callable(Goal),
    !,
    functor(Goal, Name, Arity),
    throw(format("it reaches ~q, which does more than compute", [Name/Arity])).
refuse(_) :-
    throw(format("it makes a call that cannot be checked before it runs", [])).
