:- module(symrules_backward,
          [ offer_questions/4,          % +Module, +Vocabulary, +Rules, +Classes
            leads_to/5,                 % +Module, +Known, ?Class, ?Rule, -Conditions
            possible/3,                 % +Module, +Known, ?Class
            possible/4,                 % +Module, +Known, ?Class, -Evidence
            certain/3,                  % +Module, +Known, ?Class
            matters/3,                  % +Module, +Known, ?Column
            matters/4                   % +Module, +Known, ?Column, -Evidence
          ]).
:- use_module(library(apply), [exclude/3, maplist/3, maplist/4]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(sandbox), []).
:- use_module('../engine/data', [data_column/1]).
:- use_module('../runtime', [must_be_among/3]).
:- use_module('../solver/decisions').
:- use_module('../solver/operands', [is_related/1]).
:- use_module('../solver/search').
:- use_module('../solver/twins').
:- use_module(box_syntax).
:- use_module(query_syntax).

/** <module> Questions that run a model backwards, or on part of a case

    ?- leads_to(low, Conditions).
    Conditions = [not(age < 18), income > 30000] ;
    ...
    ?- possible([age = 17], Class).
    Class = high.

Known is a list of conditions (see query_syntax.pl). A column that it leaves out is _unknown_:
it may have any value, or be missing. Users call these predicates without the first argument.
*/

:- dynamic model/4.                     % Module, Vocabulary, Rules, Classes
:- multifile sandbox:safe_primitive/1.

%!  offer_questions(+Module, +Vocabulary, +Rules, +Classes:list) is det.
%
%   Defines the questions in the module of a model, unless its own predicates have their names.
%   A model that predicts a number has no Classes. Where a score gives that number, the
%   default's class is score(Name).

offer_questions(Module, Vocabulary, Rules, Classes) :-
    retractall(model(Module, _, _, _)),
    assertz(model(Module, Vocabulary, Rules, Classes)),
    forall(( question(Module, Head, Goal),
             \+ current_predicate(_, Module:Head)
           ),
           assertz(Module:(Head :- symrules_backward:Goal))).

question(Module, leads_to(Class, Conditions), leads_to(Module, [], Class, _, Conditions)).
question(Module, leads_to(Class, Rule, Conditions), leads_to(Module, [], Class, Rule, Conditions)).
question(Module, Head, Goal) :-
    member(Name/Arity, [leads_to/4, possible/2, possible/3, certain/2, matters/2, matters/3]),
    length(Arguments, Arity),
    Head =.. [Name|Arguments],
    Goal =.. [Name, Module|Arguments].

%!  leads_to(+Module, +Known, ?Class, ?Rule, -Conditions:list) is nondet.
%
%   Rule gives Class to every case that meets Conditions. Each case that agrees with Known
%   meets the Conditions of exactly one solution.

leads_to(Module, Known, Class, Rule, Conditions) :-
    encoded(Module, Known, Space, List, Given),
    model(Module, Vocabulary, Rules, _),
    maplist(arg(1), Rules, Names),
    must_be_among(rule, Rule, Names),
    outcome(Module, Class, Outcome),
    rule_reached(List, rule(Rule, Fires, _, Outcome), Earlier),
    region(Space, [Given, Fires|Earlier], Box),
    box_expressions(Vocabulary, Space, Box, Conditions).

%!  possible(+Module, +Known, ?Class) is nondet.
%!  possible(+Module, +Known, ?Class, -Evidence) is nondet.
%
%   Known does not rule out Class. Evidence is a case that gets it, or open(Reason).

possible(Module, Known, Class) :-
    possible(Module, Known, Class, _).

possible(Module, Known, Class, Evidence) :-
    encoded(Module, Known, Space, List, Given),
    maplist(arg(4), List, Outcomes),
    list_to_set(Outcomes, Classes),
    search(Space, 1_000_000, 20_000_000, Search),   % well within the limit on a whole query
    outcome(Module, Class, Outcome),
    member(Outcome, Classes),
    gives(List, is(Outcome), Gives),
    ordinary_witness(Search, [Given, Gives], Answer),
    (   Answer = case(Case)
    ->  Evidence = Case
    ;   Answer = open(_),
        Evidence = Answer
    ).

%!  certain(+Module, +Known, ?Class) is semidet.
%
%   It is proved that Known leaves no other class.

certain(Module, Known, Class) :-
    outcome(Module, Class, Outcome),
    findall(Possible, possible(Module, Known, Possible), [Outcome]),
    Outcome \= score(_).

% Outcome is Class as the rules spell it, so that 1 may stand for 1.0.
outcome(Module, Class, Outcome) :-
    model(Module, _, Rules, Classes),
    (   nonvar(Class),
        memberchk(rule(_, _, score(Name)), Rules)
    ->  (   Class = score(_)
        ->  Outcome = Class
        ;   throw(format("a score gives this number, so ask about it among the conditions, \c
                          as in possible([~q > 100], Outcome)", [Name]))
        )
    ;   number(Class),
        \+ memberchk(Class, Classes),
        member(rule(_, _, Outcome), Rules),
        number(Outcome),
        Outcome =:= Class
    ->  true
    ;   Outcome = Class,
        (   Classes == []
        ->  ( var(Class) -> true ; must_be(number, Class) )
        ;   must_be_among(class, Class, Classes)
        )
    ).

%!  matters(+Module, +Known, ?Column) is nondet.
%!  matters(+Module, +Known, ?Column, -Evidence) is nondet.
%
%   Two cases that agree with Known, and differ in Column alone, may get different classes.
%   Evidence is a list of two such cases, or open(Reason). A define or a Prolog predicate
%   matters if a case may get another class when it takes its value from the second case.

matters(Module, Known, Column) :-
    matters(Module, Known, Column, _).

matters(Module, Known, Name, Evidence) :-
    model(Module, Vocabulary, Rules, _),
    Vocabulary = vocabulary(Columns, _),
    known_condition(Module, Known, Given),
    (   var(Name)
    ->  member(Name-_, Columns),
        atom(Name)
    ;   must_be(atom, Name),
        \+ is_only_in_data(Vocabulary, Name=_)
    ),
    named_term(Vocabulary, Name, Term),
    \+ memberchk(Name=_, Known),
    (   memberchk(rule(_, _, score(Target)), Rules)
    ->  named_term(Vocabulary, Target, Score)
    ;   Score = none
    ),
    once(sub_term(Term, Rules-Score)),
    (   is_related(Term)
    ->  Evidence = open(related)            % related data moves it, though no column does
    ;   differing_cases(Columns, Rules, Score, Given, Term, Evidence)
    ).

differing_cases(Columns, Rules, Score, Given, Term, Evidence) :-
    setof(Column, sub_term(col(Column), Term), Under),
    twin(Under, Term-Given, TwinTerm-TwinGiven),
    replaced(Term, TwinTerm, Rules-Score, TwinRules-TwinScore),
    with_twin_columns(Under, Columns, AllColumns),
    difference(AllColumns, Rules, TwinRules, [Given, TwinGiven], ByRules),
    (   ( ByRules = case(_) ; Score == TwinScore )
    ->  Answers = [ByRules]
    ;   score_differs(Rules, Score, TwinScore, Differs),
        example(AllColumns, [Given, TwinGiven, Differs], ByScore),
        Answers = [ByScore, ByRules]
    ),
    (   memberchk(case(Both), Answers)
    ->  twin_cases(Under, Both, Evidence)
    ;   Evidence = open(_),
        memberchk(Evidence, Answers)
    ).

% The default decides, and the scores differ. For that, a rule of theirs must differ and fire.
score_differs(Rules, Score, Twin, and([not(or(Earlier)), or(Changes), Unequal])) :-
    append(Proper, [_], Rules),
    !,
    maplist(arg(2), Proper, Earlier),
    maplist(arg(2), [Score, Twin], [Adds, TwinAdds]),
    maplist(change, Adds, TwinAdds, Changes),
    Unequal = test(versus(Score, Twin), not_in([0])).

change(adds(Fires, Amount), adds(TwinFires, TwinAmount), Change) :-
    (   Amount \== TwinAmount
    ->  Change = or([and([Fires, test(Amount, known)]), and([TwinFires, test(TwinAmount, known)])])
    ;   Fires \== TwinFires
    ->  Change = or([and([Fires, not(TwinFires)]), and([TwinFires, not(Fires)])])
    ;   Change = or([])
    ).

encoded(Module, Known, Space, List, Given) :-
    model(Module, vocabulary(Columns, _), Rules, _),
    known_condition(Module, Known, Condition),
    encode_lists(Columns, [Rules], [Condition], Space, [List], [Given]).

known_condition(Module, Known, Condition) :-
    must_be(list, Known),
    must_be(ground, Known),
    model(Module, Vocabulary, _, _),
    exclude(is_only_in_data(Vocabulary), Known, Expressions),
    parse_condition(Module, Vocabulary, Expressions, Condition).

% Known may be a row of the data, so its columns that the model lacks are ignored.
is_only_in_data(vocabulary(Columns, Meanings), Name=_) :-
    \+ memberchk(Name-_, Columns),
    \+ memberchk(Name-_, Meanings),
    data_column(Name).

sandbox:safe_primitive(symrules_backward:leads_to(_, _, _, _, _)).
sandbox:safe_primitive(symrules_backward:possible(_, _, _)).
sandbox:safe_primitive(symrules_backward:possible(_, _, _, _)).
sandbox:safe_primitive(symrules_backward:certain(_, _, _)).
sandbox:safe_primitive(symrules_backward:matters(_, _, _)).
sandbox:safe_primitive(symrules_backward:matters(_, _, _, _)).
