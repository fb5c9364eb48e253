:- module(symrules_assertions,
          [ needs/2,                    % +Goal, -Check
            aggregation/1,              % ?Name
            delays/1,                   % ?Goal
            check/1,                    % +Check
            checked/2,                  % :Closure, ?A
            checked/3,                  % :Closure, ?A, ?B
            checked/4,                  % :Closure, ?A, ?B, ?C
            settled/1,                  % :Goal
            definite/1,                 % :Goal
            settle_tables/0,
            extended/3                  % +Closure, +Extra, -Goal
          ]).

/** <module> Checks that run with a user's code

They stop an answer that would differ from run to run, and one that the
well-founded semantics leaves undefined. instrumentation.pl puts them in place.
*/

:- use_module(library(lists), [member/2, append/3, nth1/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(prolog_wrap), [wrap_predicate/4, current_predicate_wrapper/4]).
:- autoload(library(prolog_format), [format_types/2]).
:- autoload(library(wfs), [call_delays/2]).

:- meta_predicate
    settled(0),
    definite(0),
    checked(1, ?),
    checked(2, ?, ?),
    checked(3, ?, ?, ?).

:- multifile sandbox:safe_primitive/1, sandbox:safe_meta/2.

% A table in the mode `sum` does its arithmetic inside Prolog's library, so the check goes there.
% This file alone uses the internals of tabling, for which Prolog has no public hooks.
:- wrap_predicate('$tabling':sum(Sum, Next, _), symrules, Add,
                  ( symrules_assertions:check(expression(Sum+Next)), Add )).

%!  needs(+Goal, -Check) is semidet.
%
%   Goal, of Prolog, its libraries or runtime.pl, gives the same answer on
%   every run if Check passes.

needs(_ is Value, expression(Value)).
needs(Left < Right, expression(Left-Right)).
needs(Left > Right, expression(Left-Right)).
needs(Left =< Right, expression(Left-Right)).
needs(Left >= Right, expression(Left-Right)).
needs(Left =:= Right, expression(Left-Right)).
needs(Left =\= Right, expression(Left-Right)).
needs(sum_list(Values, _), expression(Values)).
needs(sumlist(Values, _), expression(Values)).
needs(max_list(Values, _), expression(Values)).
needs(min_list(Values, _), expression(Values)).
needs(limit(Count, _), expression(Count)).
needs(offset(Count, _), expression(Count)).
needs(calculate(Value, _), expression(Value)).
needs(number_member(Value, Values), expression(Value-Values)).
needs(epoch_days(Year, Month, Day, _), expression(Year-Month-Day)).
needs(known_value(Value, _), given(Value)).
needs(must_be(Type, _), type(Type)).
needs(is_of_type(Type, _), type(Type)).
needs(format(_, Format, Values), formatted(Positions, Values)) :-
    catch(format_types(Format, Types), error(_, _), fail),
    findall(Position,
            ( nth1(Position, Types, Type),
              memberchk(Type, [integer, float])
            ),
            Positions),
    Positions \== [].
needs(date_time_stamp(Date, _), date(Date)).
needs(stamp_date_time(_, _, Zone), zone(Zone)).
needs(format_time(_, Format, Time), time(Format, Time)).
needs(format_time(_, Format, Time, _), time(Format, Time)).
needs(parse_time(Text, _), written_time(Text)).
needs(parse_time(Text, _, _), written_time(Text)).

%!  aggregation(?Name) is nondet.
%
%   These evaluate their first argument after each solution of their goal.

aggregation(aggregate).
aggregation(aggregate_all).

%!  check(+Check) is det.
%
%   Throw format(Message, Arguments) unless Check passes.

check(expression(Term)) :-
    repeatable(Term).
check(given(Value)) :-
    (   compound(Value)
    ->  repeatable(Value)
    ;   true
    ).
check(type(Type)) :-
    forall(( sub_term(Range, Type), subsumes_term(between(_, _), Range) ), repeatable(Range)).
check(formatted(Positions, Values)) :-
    (   is_list(Values)
    ->  forall(( member(Index, Positions), nth1(Index, Values, Value) ), repeatable(Value))
    ;   repeatable(Values)
    ).
check(template(Template)) :-
    (   \+ compound(Template)
    ->  true
    ;   compound_name_arguments(Template, Name, [First|_]),
        memberchk(Name, [sum, max, min])
    ->  repeatable(First)
    ;   ( Template = bag(_) ; Template = set(_) )
    ->  true
    ;   forall(arg(_, Template, Part), check(template(Part)))
    ).
check(date(Date)) :-
    (   subsumes_term(date(_, _, _), Date)
    ->  refuse_local_time
    ;   nonvar(Date),
        Date = date(_, _, _, _, _, _, Offset, _, _),
        var(Offset)
    ->  refuse_local_time
    ;   true
    ).
check(zone(Zone)) :-
    (   Zone \= local
    ->  true
    ;   refuse_local_time
    ).
check(time(Format, Time)) :-
    (   number(Time)
    ->  refuse_local_time
    ;   atomic(Format),
        member(Code, ['%s', '%z', '%:z', '%Z', '%+']),
        sub_atom(Format, _, _, _, Code)
    ->  check(date(Time))
    ;   true
    ).
check(written_time(Text)) :-
    (   atomic(Text),
        atom_codes(Text, Codes),
        phrase(date:date(_, _, _, _, _, _, _, Offset), Codes)
    ->  check(zone(Offset))
    ;   true
    ).

repeatable(Term) :-
    (   compound(Term)
    ->  (   Term = [First|Rest]
        ->  ( number(First) -> true ; repeatable(First) ),
            repeatable(Rest)
        ;   compound_name_arguments(Term, Name, Arguments),
            repeatable(Name),
            repeatable(Arguments)
        )
    ;   atom(Term),
        varying_function(Term)
    ->  throw(format("it evaluates ~q, which differs from run to run", [Term]))
    ;   true
    ).

varying_function(cputime).
varying_function(random).
varying_function(random_float).
varying_function(realtime).

refuse_local_time :-
    throw(format("it uses the local time zone, which differs from machine to machine; \c
                  give an offset, such as 0 for UTC", [])).

%!  checked(:Closure, ?Argument...) is nondet.
%
%   As call/N, for a closure such as the <(0) of include(<(0), Xs, Ys).

checked(Closure, A) :-
    (   number(A),
        Closure = _:Plain,
        arg(1, Plain, Bound),
        number(Bound),
        functor(Plain, _, 1)
    ->  true
    ;   check_call(Closure, [A])
    ),
    call(Closure, A).

checked(Closure, A, B) :-
    check_call(Closure, [A, B]),
    call(Closure, A, B).

checked(Closure, A, B, C) :-
    check_call(Closure, [A, B, C]),
    call(Closure, A, B, C).

check_call(_:Closure, Extra) :-
    extended(Closure, Extra, Goal),
    forall(needs(Goal, Check), check(Check)).

%!  extended(+Closure, +Extra, -Goal) is det.

extended(Closure, Extra, Goal) :-
    (   Extra == []
    ->  Goal = Closure
    ;   Closure =.. Parts,
        append(Parts, Extra, All),
        Goal =.. All
    ).

%!  settled(:Goal) is nondet.
%
%   As Goal, with an error for an undefined answer. While a table is being
%   filled an answer may yet be settled, so the outermost call decides.

settled(Goal) :-
    settled(Goal, Goal).

settled(Goal, Shown) :-
    (   '$tbl_scc'(_)
    ->  call(Goal)
    ;   definite(Goal, Shown)
    ).

%!  definite(:Goal) is nondet.
%
%   As settled/1, even while a table is being filled.

definite(Goal) :-
    definite(Goal, Goal).

definite(Goal, Shown) :-
    call_delays(Goal, Condition),
    (   Condition == true
    ->  true
    ;   strip_module(Shown, _, Plain),
        throw(format("~W is undefined, neither true nor false, under tnot/1",
                     [Plain, [quoted(true), max_depth(6)]]))
    ).

%!  settle_tables is det.
%
%   From now on our engines call every tabled predicate as settled/1 does.
%   The predicates themselves cannot be wrapped: SWI-Prolog 9.0.4 crashes on
%   freeing a module in which one has two wrappers.

settle_tables :-
    forall(( member(Start,
                    [ start_tabling(_, Goal, _), start_subsumptive_tabling(_, Goal, _),
                      start_moded_tabling(_, Goal, _, _, _)
                    ]),
             \+ current_predicate_wrapper('$tabling':Start, symrules, _, _)
           ),
           wrap_predicate('$tabling':Start, symrules, Tabled,
                          (   nb_current(symrules_engine, true)
                          ->  symrules_assertions:settled(Tabled, Goal)
                          ;   Tabled
                          ))).

%!  delays(?Goal) is nondet.
%
%   Goal can be undefined.

delays(tnot(_)).
delays(not_exists(_)).
delays(undefined).

sandbox:safe_primitive(symrules_assertions:check(_)).
sandbox:safe_primitive(symrules_assertions:check_call(_, _)).
sandbox:safe_meta(symrules_assertions:definite(Goal), [Goal]).
sandbox:safe_meta(symrules_assertions:settled(Goal), [Goal]).
