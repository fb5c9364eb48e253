:- module(symrules_questions,
          [ offer_questions/3,          % +Module, +Vocabulary, +Rules
            leads_to/5,                 % +Module, +Known, ?Class, ?Rule, -Conditions
            possible/3,                 % +Module, +Known, ?Class
            possible/4,                 % +Module, +Known, ?Class, -Evidence
            certain/3,                  % +Module, +Known, ?Class
            matters/3,                  % +Module, +Known, ?Column
            matters/4                   % +Module, +Known, ?Column, -Evidence
          ]).
:- use_module(library(apply), [exclude/3, maplist/3]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [list_to_set/2, member/2, select/4]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(sandbox), []).
:- use_module(decisions).
:- use_module(phrases).
:- use_module(query, [case/2]).
:- use_module(regions).

/** <module> Questions that run a model backwards, or on part of a case

    ?- leads_to(low, Conditions).
    Conditions = [not(age < 18), income > 30000] ;
    ...
    ?- possible([age = 17], Class).
    Class = high.

Known is a list of phrases (see phrases.pl). A column that it leaves out is _unknown_: it may
have any value, or be missing. Users call these predicates without the first argument.
*/

:- dynamic model/3.                     % Module, Vocabulary, Rules
:- multifile sandbox:safe_primitive/1.

%!  offer_questions(+Module, +Vocabulary, +Rules) is det.
%
%   Defines the questions in the module of a model, unless its own predicates have their names.

offer_questions(Module, Vocabulary, Rules) :-
    retractall(model(Module, _, _)),
    assertz(model(Module, Vocabulary, Rules)),
    forall(( question(Module, Head, Goal),
             \+ current_predicate(_, Module:Head)
           ),
           assertz(Module:(Head :- symrules_questions:Goal))).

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
    model(Module, Vocabulary, _),
    rule_reached(List, rule(Rule, Fires, _, Class), Earlier),
    region(Space, [Given, Fires|Earlier], Box),
    box_phrases(Vocabulary, Space, Box, Conditions).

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
    search(Space, 1_000_000, 20_000_000, Search),
    member(Class, Classes),
    gives(List, is(Class), Gives),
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
    findall(Possible, possible(Module, Known, Possible), [Class]).

%!  matters(+Module, +Known, ?Column) is nondet.
%!  matters(+Module, +Known, ?Column, -Evidence) is nondet.
%
%   Two cases that agree with Known, and differ in Column alone, may get different classes.
%   Evidence is a list of two such cases, or open(Reason).

matters(Module, Known, Column) :-
    matters(Module, Known, Column, _).

matters(Module, Known, Column, Evidence) :-
    model(Module, vocabulary(Columns, _), Rules),
    known_condition(Module, Known, Given),
    member(Column-Type, Columns),
    \+ memberchk(Column=_, Known),
    once(sub_term(col(Column), Rules)),
    twinned(Column, Given-Rules, TwinGiven-TwinRules),
    difference([twin(Column)-Type|Columns], Rules, TwinRules, [Given, TwinGiven], Answer),
    (   Answer = case(Both)
    ->  exclude(is_entry(twin(Column)), Both, First),
        exclude(is_entry(Column), Both, Others),
        (   select(twin(Column)=Value, Others, Column=Value, Second)
        ->  true
        ;   Second = Others
        ),
        Evidence = [First, Second]
    ;   Answer = open(_),
        Evidence = Answer
    ).

is_entry(Name, Name=_).

twinned(Column, Term, Twin) :-
    (   Term == col(Column)
    ->  Twin = col(twin(Column))
    ;   compound(Term)
    ->  compound_name_arguments(Term, Name, Arguments),
        maplist(twinned(Column), Arguments, Twins),
        compound_name_arguments(Twin, Name, Twins)
    ;   Twin = Term
    ).

encoded(Module, Known, Space, List, Given) :-
    model(Module, vocabulary(Columns, _), Rules),
    known_condition(Module, Known, Condition),
    encode_lists(Columns, [Rules], [Condition], Space, [List], [Given]).

known_condition(Module, Known, Condition) :-
    must_be(list, Known),
    model(Module, Vocabulary, _),
    exclude(is_only_in_data(Vocabulary), Known, Phrases),
    phrase_condition(Vocabulary, Phrases, Condition).

% So that a row of the data may stand for Known, with columns that the model has never heard of.
is_only_in_data(vocabulary(Columns, _), Name=_) :-
    \+ memberchk(Name-_, Columns),
    catch(case(_, Case), format(_, _), fail),
    memberchk(Name=_, Case),
    !.

sandbox:safe_primitive(symrules_questions:leads_to(_, _, _, _, _)).
sandbox:safe_primitive(symrules_questions:possible(_, _, _)).
sandbox:safe_primitive(symrules_questions:possible(_, _, _, _)).
sandbox:safe_primitive(symrules_questions:certain(_, _, _)).
sandbox:safe_primitive(symrules_questions:matters(_, _, _)).
sandbox:safe_primitive(symrules_questions:matters(_, _, _, _)).
