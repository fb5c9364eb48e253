:- module(symrules_bans,
          [ breaches/4,                 % +Columns, +Rules, +Bans, -Breaches
            amendments/5,               % +Columns, +Rules, +Bans, +First, -Breaches
            idle_rules/4,               % +Columns, +Rules, +Ids, -Idle
            gaps/3                      % +Columns, +Bans, -Gaps
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module('../solver/decisions').
:- use_module('../solver/search').
:- use_module('../solver/spaces').

/** <module> Whether rules keep their bans

A ban has the form of a rule, with the class that it forbids. A breach is
breach(RuleId, BanId, Answer): the rule may give that class to a case that meets the ban's
condition, and Answer, as in plain_witness/3, is not `none`.
*/

% An open question can cost a learned rule its coverage, so bans get the largest budget.
ban_search(Space, Search) :-
    search(Space, 5_000_000, 200_000_000, Search).

%!  breaches(+Columns, +Rules, +Bans, -Breaches:list) is det.

breaches(Columns, Rules, Bans, Breaches) :-
    scan(as_written, Columns, Rules, Bans, Breaches).

%!  amendments(+Columns, +Rules, +Bans, +First, -Breaches:list) is det.
%
%   As breaches/4, for the rules from the id First on. A rule with a breach is taken to be
%   amended so that it skips the banned cases, which then reach the rules after it.

amendments(Columns, Rules, Bans, First, Breaches) :-
    scan(amended(First), Columns, Rules, Bans, Breaches).

scan(Mode, Columns, Rules, Bans, Breaches) :-
    encode_lists(Columns, [Rules, Bans], [], Space, [List, Banned], []),
    ban_search(Space, Search),
    phrase(breaches(List, Banned, Mode, Search, []), Breaches).

breaches([], _, _, _, _) --> [].
breaches([Rule|Rules], Bans, Mode, Search, Earlier) -->
    rule_breaches(Bans, Mode, Search, Earlier, Rule, rule(_, _, Fails, _)),
    breaches(Rules, Bans, Mode, Search, [Fails|Earlier]).

rule_breaches([], _, _, _, Rule, Rule) --> [].
rule_breaches([Ban|Bans], Mode, Search, Earlier, Rule0, Rule) -->
    (   { is_examined(Mode, Rule0),
          breach(Search, Earlier, Rule0, Ban, Breach)
        }
    ->  [Breach],
        { amend(Mode, Ban, Rule0, Rule1) }
    ;   { Rule1 = Rule0 }
    ),
    rule_breaches(Bans, Mode, Search, Earlier, Rule1, Rule).

is_examined(as_written, _).
is_examined(amended(First), rule(Id, _, _, _)) :-
    Id >= First.

breach(Search, Earlier, rule(Id, Fires, _, Class), rule(BanId, Holds, Lifted, Class), Breach) :-
    \+ is_stated(Lifted, and([Fires|Earlier])),
    plain_witness(Search, [Holds, Fires|Earlier], Plain),
    Plain \== none,
    (   Plain \== open(rounding),
        ordinary_witness(Search, [Holds, Fires|Earlier], case(Case))
    ->  Answer = case(Case)
    ;   Answer = Plain
    ),
    Breach = breach(Id, BanId, Answer).

% A rule that says `and not (Condition)` keeps the ban on Condition, with no need to search.
is_stated(Formula, Formula) :- !.
is_stated(Formula, and(Formulas)) :-
    member(Part, Formulas),
    is_stated(Formula, Part),
    !.

amend(as_written, _, Rule, Rule).
amend(amended(_), rule(_, Holds, Lifted, _), rule(Id, Fires, Fails, Class), Amended) :-
    Amended = rule(Id, and([Fires, Lifted]), or([Fails, Holds]), Class).

%!  idle_rules(+Columns, +Rules, +Ids:list, -Idle:list) is det.
%
%   Idle are those of Ids whose rules are proved to decide no case.

idle_rules(Columns, Rules, Ids, Idle) :-
    encode_lists(Columns, [Rules], [], Space, [List], []),
    ban_search(Space, Search),
    findall(Id,
            ( rule_reached(List, rule(Id, Fires, _, _), Earlier),
              memberchk(Id, Ids),
              witness(Search, [Fires|Earlier], none)
            ),
            Idle).

%!  gaps(+Columns, +Bans, -Gaps:list) is det.
%
%   Gaps has a list for each ban, of the columns that lift it by being missing.

gaps(Columns, Bans, Gaps) :-
    maplist(ban_gaps(Columns), Bans, Gaps).

ban_gaps(Columns, rule(_, Condition, _), Names) :-
    encode(Columns, [Condition], Space, [Holds]),
    ban_search(Space, Search),
    findall(Text,
            ( axis(Space, Index, col(Name), _),
              witness(Search, [in(Index, 1), Holds], none),
              atom_string(Name, Text)
            ),
            Names).
