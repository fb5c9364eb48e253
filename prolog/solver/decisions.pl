:- module(symrules_decisions,
          [ encode_lists/6,             % +Columns, +Models, +Conditions, -Space, -Lists, -Formulas
            gives/3,                    % +List, +Wanted, -Formula
            rule_reached/3,             % +List, ?Rule, -Formulas
            example/3,                  % +Columns, +Conditions, -Answer
            difference/5                % +Columns, +Old, +New, +Conditions, -Answer
          ]).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(lists), [member/2, selectchk/3]).
:- use_module(search).
:- use_module(spaces).

/** <module> What an ordered list of rules decides, as formulas

Rules are rule(Id, Condition, Class) terms, and end with one that always fires. Encoded, they
are a _list_ of rule(Id, Fires, Fails, Class), with a formula for the body and its negation.
*/

%!  encode_lists(+Columns, +Models, +Conditions, -Space, -Lists, -Formulas) is det.
%
%   Encodes the rules of each of Models as a list, and Conditions as Formulas, in one Space.

encode_lists(Columns, Models, Conditions, Space, Lists, Formulas) :-
    maplist(bodies, Models, Bodies),
    encode(Columns, [and(Bodies)|Conditions], Space, [and(Encoded)|Formulas]),
    maplist(encoded_list, Models, Encoded, Lists).

bodies(Rules, and(Bodies)) :-
    maplist(arg(2), Rules, Bodies).

encoded_list(Rules, and(Bodies), List) :-
    maplist(encoded_rule, Rules, Bodies, List).

encoded_rule(rule(Id, _, Class), Fires, rule(Id, Fires, Fails, Class)) :-
    negation(Fires, Fails).

%!  gives(+List, +Wanted, -Formula) is det.
%
%   Formula holds where the first rule to fire gives a Wanted class: is(Class) or not(Class).

gives([], _, or([])).
gives([rule(_, Fires, Fails, Class)|Rules], Wanted, Formula) :-
    gives(Rules, Wanted, Later),
    (   is_wanted(Wanted, Class)
    ->  either(Fires, Later, Formula)
    ;   both(Fails, Later, Formula)
    ).

is_wanted(is(Wanted), Class) :-
    Class == Wanted.
is_wanted(not(Unwanted), Class) :-
    Class \= Unwanted.

either(First, or(Others), or([First|Others])) :- !.
either(First, Second, or([First, Second])).

both(_, or([]), or([])) :- !.
both(First, and(Others), and([First|Others])) :- !.
both(First, Second, and([First, Second])).

%!  rule_reached(+List, ?Rule, -Formulas:list) is nondet.
%
%   Formulas hold where no rule before Rule fires.

rule_reached(List, Rule, Formulas) :-
    rule_reached(List, [], Rule, Formulas).

rule_reached([Rule|_], Earlier, Rule, Earlier).
rule_reached([rule(_, _, Fails, _)|Rules], Earlier, Rule, Formulas) :-
    rule_reached(Rules, [Fails|Earlier], Rule, Formulas).

%!  example(+Columns, +Conditions, -Answer) is det.
%
%   Answer, as in witness/3, says whether a case meets all of Conditions.

example(Columns, Conditions, Answer) :-
    encode(Columns, Conditions, Space, Formulas),
    search(Space, 5_000_000, 15_000_000, Search),   % as for one rule of a difference
    ordinary_witness(Search, Formulas, Answer).

%!  difference(+Columns, +Old, +New, +Conditions, -Answer) is det.
%
%   Answer, as in witness/3, says whether the rules Old and New give different classes to a
%   case that meets Conditions. A case that depends on rounding is given only as a last resort.

difference(Columns, Old, New, Conditions, Answer) :-
    encode_lists(Columns, [Old, New], Conditions, Space, Lists, Given),
    maplist(maplist(canonical_rule), Lists, [OldList, NewList]),
    search(Space, 5_000_000, 100_000_000, Search),  % one question a rule, so many steps for each
    over_reals(Search, RealSearch),
    first_difference(OldList, NewList, RealSearch, Given, none, Plain),
    (   ( Plain \== none ; RealSearch == Search )
    ->  Answer = Plain
    ;   first_difference(OldList, NewList, Search, Given, none, Answer)
    ).

% Rules are twins if they differ only in the order of their tests.
canonical_rule(rule(Id, Fires, Fails, Class), rule(Id, Canonical, Fails, Class)) :-
    findall(Test, conjunct(Fires, Test), Tests),
    sort(Tests, Sorted),
    Canonical = and(Sorted).

conjunct(Formula, Conjunct) :-
    (   Formula = and(Formulas)
    ->  member(Part, Formulas),
        conjunct(Part, Conjunct)
    ;   Conjunct = Formula
    ).

% Past a rule that did not fire, its twin cannot fire either; so the rules that two lists share
% drop out, and the work follows the size of an edit.
first_difference([], _, _, _, Answer, Answer).
first_difference([rule(_, Fires, Fails, Class)|Old], New, Search, Earlier, Answer0, Answer) :-
    up_to_twin(New, Fires, Rivals),
    gives(Rivals, not(Class), Differs),
    (   Differs == or([])
    ->  Found = none
    ;   ordinary_witness(Search, [Fires, Differs|Earlier], Found)
    ),
    (   Found = case(_)
    ->  Answer = Found
    ;   (   Found == none
        ->  Answer1 = Answer0
        ;   Answer1 = Found
        ),
        (   selectchk(rule(_, Fires, _, _), New, Later)
        ->  true
        ;   Later = New
        ),
        first_difference(Old, Later, Search, [Fails|Earlier], Answer1, Answer)
    ).

up_to_twin([], _, []).
up_to_twin([Rule|Rules], Fires, Rivals) :-
    (   Rule = rule(Id, Fires, _, Class)
    ->  Rivals = [rule(Id, and([]), or([]), Class)]
    ;   Rivals = [Rule|Later],
        up_to_twin(Rules, Fires, Later)
    ).
