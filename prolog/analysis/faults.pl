:- module(symrules_faults,
          [ faults/5,                   % +Columns, +Rules, +Odds, +Paths, -Faults
            lone_faults/4               % +Columns, +Conditions, +Paths, -Faults
          ]).
:- use_module(library(apply), [include/3, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth0/4, reverse/2]).
:- use_module('../solver/decisions').
:- use_module('../solver/search').
:- use_module('../solver/spaces').

/** <module> Rules and tests that do nothing

  | impossible(Id)         | No case satisfies the rule's body |
  | shadowed(Id, Ids)      | A minimal set of earlier rules takes all its cases |
  | no_effect(Id)          | Without the rule, every case gets the same class and odds |
  | other_odds(Id)         | Without the rule, every case gets the same class, but maybe not odds |
  | redundant(Id, Path)    | Without this test, the rule decides the same cases |
  | open(Id, Fault, Why)   | Whether the rule has a Fault of this name is not known |

If two rules or tests each make the other needless, only one is reported. So deleting all that
is reported changes no outcome, provided that the rules with other odds stay.
*/

%!  faults(+Columns, +Rules, +Odds:list, +Paths:list, -Faults:list) is det.
%
%   Odds has a number for each rule, the same for rules that give the same probabilities.
%   Paths has a list for each rule, with the path to each test to examine: the positions, from
%   0, to follow down through `and` and `or`. The rules' ids are their positions too.

faults(Columns, Rules, Odds, Paths, Faults) :-
    encode_lists(Columns, [Rules], [], Space, [Encoded], []),
    maplist(with_odds, Encoded, Odds, List),
    search(Space, 1_000_000, 200_000_000, Search),  % many questions, so few steps for each
    append(Proper, [Default], List),
    !,
    Tests =.. [tests|Paths],
    phrase(( dead_rules(Proper, Search, [], Live),
             needless_rules(Live, Search, List, [Default], Kept),
             redundant_tests(Kept, Search, Tests, [])
           ),
           Faults).

%!  lone_faults(+Columns, +Conditions:list, +Paths:list, -Faults:list) is det.
%
%   As faults/5, for Conditions that do not shadow each other, such as those of a score's rules.

lone_faults(Columns, Conditions, Paths, Faults) :-
    phrase(lone_faults(Conditions, Paths, Columns, 0), Faults).

lone_faults([], [], _, _) --> [].
lone_faults([Condition|Conditions], [Paths|Later], Columns, Id) -->
    { encode(Columns, [Condition], Space, [Fires]),
      search(Space, 1_000_000, 5_000_000, Search),
      plain_witness(Search, [Fires], Answer),
      Next is Id + 1
    },
    (   { Answer == none }
    ->  [impossible(Id)]
    ;   if_open(Answer, Id, impossible),
        redundant_paths(Paths, Search, Id, Fires, [])
    ),
    lone_faults(Conditions, Later, Columns, Next).

with_odds(rule(Id, Fires, Fails, Class), Odds, rule(Id, Fires, Fails, Class-Odds)).

failures(Rules, Formulas) :-
    maplist(arg(3), Rules, Formulas).

% Earlier and Live have the rules that may decide a case, last first.
dead_rules([], _, Live, Live) --> [].
dead_rules([Rule|Rules], Search, Earlier, Live) -->
    { Rule = rule(Id, Fires, _, _),
      failures(Earlier, Failures),
      plain_witness(Search, [Fires|Failures], Answer)
    },
    (   { Answer == none }
    ->  { why_dead(Search, Rule, Earlier, Fault) },
        [Fault],
        dead_rules(Rules, Search, Earlier, Live)
    ;   if_open(Answer, Id, shadowed),
        dead_rules(Rules, Search, [Rule|Earlier], Live)
    ).

if_open(open(Reason), Id, Fault) -->
    !,
    [open(Id, Fault, Reason)].
if_open(_, _, _) --> [].

why_dead(Search, rule(Id, Fires, _, _), Earlier, Fault) :-
    reverse(Earlier, InOrder),
    (   witness(Search, [Fires], none)
    ->  Fault = impossible(Id)
    ;   member(rule(Culprit, _, Fails, _), InOrder),
        is_plainly_false(Search, [Fires, Fails])
    ->  Fault = shadowed(Id, [Culprit])
    ;   include(may_overlap(Search, Fires), Earlier, Suspects),
        culprits(Suspects, Search, Fires, [], Culprits),
        maplist(arg(1), Culprits, Ids),
        Fault = shadowed(Id, Ids)
    ).

may_overlap(Search, Fires, rule(_, Other, _, _)) :-
    \+ is_plainly_false(Search, [Fires, Other]).

culprits([], _, _, Culprits, Culprits).
culprits([Suspect|Suspects], Search, Fires, Needed, Culprits) :-
    append(Suspects, Needed, Others),
    failures(Others, Failures),
    (   witness(Search, [Fires|Failures], none)
    ->  culprits(Suspects, Search, Fires, Needed, Culprits)
    ;   culprits(Suspects, Search, Fires, [Suspect|Needed], Culprits)
    ).

% From the last rule up. A rule must be needless both among those kept and in the list as written.
needless_rules([], _, _, Kept, Kept) --> [].
needless_rules([Rule|Earlier], Search, List, Later, Kept) -->
    { Rule = rule(Id, _, _, _),
      once(append(_, [rule(Id, _, _, _)|Written], List)),
      effect(class, Search, Rule, Earlier, [Later, Written], Answer)
    },
    (   { Answer \== none }
    ->  if_open(Answer, Id, no_effect),
        needless_rules(Earlier, Search, List, [Rule|Later], Kept)
    ;   { effect(odds, Search, Rule, Earlier, [Later, Written], none) }
    ->  [no_effect(Id)],
        needless_rules(Earlier, Search, List, Later, Kept)
    ;   [other_odds(Id)],
        needless_rules(Earlier, Search, List, [Rule|Later], Kept)
    ).

% Whether one of the Lists would give another class, or other odds, to a case that Rule decides.
effect(_, _, _, _, [], none).
effect(Aspect, Search, Rule, Earlier, [List|Lists], Answer) :-
    Rule = rule(_, Fires, _, Class-Odds),
    (   Aspect == class
    ->  Wanted = not(Class-_)
    ;   Wanted = not(Class-Odds)
    ),
    failures(Earlier, Failures),
    gives(List, Wanted, Differs),
    plain_witness(Search, [Fires, Differs|Failures], Found),
    (   Found == none
    ->  effect(Aspect, Search, Rule, Earlier, Lists, Answer)
    ;   Answer = Found
    ).

redundant_tests([], _, _, _) --> [].
redundant_tests([rule(Id, Fires, Fails, _)|Rules], Search, Tests, Failures) -->
    { Position is Id + 1,
      arg(Position, Tests, Paths)
    },
    redundant_paths(Paths, Search, Id, Fires, Failures),
    redundant_tests(Rules, Search, Tests, [Fails|Failures]).

redundant_paths([], _, _, _, _) --> [].
redundant_paths([Path|Paths], Search, Id, Body, Failures) -->
    (   { without(Path, Body, Shorter, Decisive) }
    ->  { plain_witness(Search, [and(Decisive)|Failures], Answer) }
    ;   { Answer = already_gone }
    ),
    (   { Answer == none }
    ->  [redundant(Id, Path)],
        redundant_paths(Paths, Search, Id, Shorter, Failures)
    ;   if_open(Answer, Id, redundant),
        redundant_paths(Paths, Search, Id, Body, Failures)
    ).

%   without(+Path, +Formula, -Shorter, -Decisive) is semidet.
%
%   Shorter is Formula with the part at Path made neutral. They differ just where all of
%   Decisive hold.

without([Position|Path], Formula, Shorter, [Beside|Decisive]) :-
    Formula =.. [Join, Parts],
    nth0(Position, Parts, Part, Siblings),
    Others =.. [Join, Siblings],
    neutral(Join, Others, Beside),
    (   Path == []
    ->  Smaller =.. [Join, []],
        neutral(Join, Part, Idle),
        negation(Idle, Acts),
        Decisive = [Acts]
    ;   without(Path, Part, Smaller, Decisive)
    ),
    nth0(Position, NewParts, Smaller, Siblings),
    Shorter =.. [Join, NewParts].

% A part has no effect on an `and` where it holds, and none on an `or` where it fails.
neutral(and, Formula, Formula).
neutral(or, Formula, Negation) :-
    negation(Formula, Negation).
