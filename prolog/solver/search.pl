:- module(symrules_search,
          [ search/4,                   % +Space, +Each, +Total, -Search
            search_space/2,             % +Search, -Space
            with_preference/3,          % +Search, +Preference, -Other
            over_reals/2,               % +Search, -RealSearch
            witness/3,                  % +Search, +Formulas, -Answer
            plain_witness/3,            % +Search, +Formulas, -Answer
            ordinary_witness/3,         % +Search, +Formulas, -Answer
            is_plainly_false/2,         % +Search, +Formulas
            region/3,                   % +Space, +Formulas, -Box
            satisfies/3                 % +Space, +Case, +Formulas
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3, partition/4]).
:- use_module(library(lists), [append/3, max_member/2, member/2, select/3, selectchk/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module(arithmetic, [load_constraints/0]).
:- use_module(domains, [ordinary_mask/2]).
:- use_module(operands, [is_predicate/1]).
:- use_module(preferences).
:- use_module(propagation).
:- use_module(spaces).
:- use_module(witnesses).

/** <module> The inputs that satisfy some formulas

Every question about a model comes down to this one. The search is that of Davis, Logemann and
Loveland, on masks in place of truth values: narrow a box by what the formulas force, then split
on a disjunction. It splits first on one that the preferred case of the box violates, and stops
as soon as that case violates none. witnesses.pl then finds values for it.

An answer is case(Case), `none`, or open(Reason), where Reason is `budget`, `knowledge`,
`related`, `arithmetic` or `rounding`. The last means that exact arithmetic would have no such
case. `none` is a proof about the floats that run.
*/

% A question is left open once this many relaxations were feasible but gave no case. A higher
% limit settles a few more questions, and makes each open one slower.
max_failed_relaxations(12).

% Each further axis multiplies the boxes to go through, in place of sums that may cancel.
max_tangled_axes(5).

%!  search(+Space, +Each, +Total, -Search) is det.
%
%   Search may spend Each inferences on a question, and Total on all of them. Where no number is
%   derived from others, the reals stand for the floats exactly.

search(Space, Each, Total, search(Space, Preference, budget(Each, Total), Arithmetic)) :-
    anywhere(Space, Preference),
    (   axis(Space, _, Operand, ordered(_, _)),
        Operand \= col(_)
    ->  load_constraints,
        Arithmetic = floats
    ;   Arithmetic = reals
    ).

%!  search_space(+Search, -Space) is det.

search_space(search(Space, _, _, _), Space).

%!  with_preference(+Search, +Preference, -Other) is det.
%
%   Other is Search with another Preference. The two share one budget.

with_preference(search(Space, _, Budget, Arithmetic), Preference,
                search(Space, Preference, Budget, Arithmetic)).

%!  over_reals(+Search, -RealSearch) is det.
%
%   RealSearch shares the budget of Search, and ignores rounding. Its cases are true ones, but its
%   `none` is no proof.

over_reals(search(Space, Preference, Budget, _), search(Space, Preference, Budget, reals)).

%!  witness(+Search, +Formulas:list, -Answer) is det.
%
%   Answer says whether a case satisfies all of Formulas.

witness(Search, Formulas, Answer) :-
    answers(Search, Formulas, _, Found),
    Answer = Found.

%!  plain_witness(+Search, +Formulas:list, -Answer) is det.
%
%   As witness/3, but open(rounding) in place of a case that exact arithmetic would not have.

plain_witness(Search, Formulas, Answer) :-
    answers(Search, Formulas, OverReals, Found),
    search_space(Search, Space),
    (   OverReals == none,
        Found = case(_),
        has_calculation(Space)
    ->  Answer = open(rounding)
    ;   Answer = Found
    ).

% The reals go first, since they are quicker and lead to rounder cases.
answers(Search, Formulas, OverReals, Answer) :-
    over_reals(Search, RealSearch),
    answer(RealSearch, Formulas, OverReals),
    (   OverReals == none,
        Search = search(Space, _, _, floats)
    ->  answer(Search, Formulas, OverFloats),
        (   OverFloats = open(_),
            has_calculation(Space)
        ->  Answer = open(rounding)
        ;   Answer = OverFloats
        )
    ;   Answer = OverReals
    ).

answer(Search, Formulas, Answer) :-
    Search = search(_, _, Budget, _),
    Budget = budget(Each, Left),
    Limit is max(1, min(Each, Left)),
    statistics(inferences, Before),
    findall(Found, limited(Search, Formulas, Limit, Found), [Result]),
    statistics(inferences, After),
    Remaining is Left - (After - Before),
    nb_setarg(2, Budget, Remaining),
    Answer = Result.

limited(Search, Formulas, Limit, Answer) :-
    Failures = failures(0, budget),
    Goal = call_with_inference_limit(case(Search, Failures, Formulas, Case), Limit, Ending),
    (   catch(catch(Goal, undecided(Reason), true),
              error(evaluation_error(_), _),
              Reason = arithmetic)
    ->  (   nonvar(Reason)
        ->  Answer = open(Reason)
        ;   Ending == inference_limit_exceeded
        ->  arg(2, Failures, Likeliest),
            Answer = open(Likeliest)
        ;   Answer = case(Case)
        )
    ;   Failures = failures(0, _)
    ->  Answer = none
    ;   arg(2, Failures, Reason),
        Answer = open(Reason)
    ).

% The first point that is found will do, unless its derived values turn out otherwise.
case(Search, Failures, Formulas, Case) :-
    Search = search(Space, Preference, _, Arithmetic),
    whole_box(Space, Box),
    once(satisfy(Formulas, point, Search, Box)),
    (   narrow_to_preferred(Space, Preference, Box),
        once(relaxation(Arithmetic, Space, Preference, Box, Relaxation)),
        relaxation_case(Space, Preference, Box, Relaxation, Case),
        (   derived_axes(Space, [])
        ;   satisfies(Space, Case, Formulas)
        )
    ->  true
    ;   case_in_any_box(Search, Failures, Formulas, Case)
    ).

case_in_any_box(Search, Failures, Formulas, Case) :-
    Search = search(Space, Preference, _, Arithmetic),
    whole_box(Space, Box),
    satisfy(Formulas, box, Search, Box),
    relaxation(Arithmetic, Space, Preference, Box, Relaxation),
    (   relaxation_case(Space, Preference, Box, Relaxation, Case)
    ->  !
    ;   count_failure(Failures, Relaxation),
        fail
    ).

count_failure(Failures, Relaxation) :-
    why_inconclusive(Relaxation, Reason),
    arg(1, Failures, Earlier),
    Count is Earlier + 1,
    nb_setarg(1, Failures, Count),
    nb_setarg(2, Failures, Reason),
    (   max_failed_relaxations(Count)
    ->  throw(undecided(Reason))
    ;   true
    ).

%!  ordinary_witness(+Search, +Formulas:list, -Answer) is det.
%
%   As witness/3, for a case that people will read: it has a missing value, an unseen category
%   or a fraction in an integer column only if no case was found without.

ordinary_witness(Search, Formulas, Answer) :-
    witness(Search, Formulas, Any),
    search_space(Search, Space),
    (   Any \== none,
        findall(in(Index, Mask),
                ( axis(Space, Index, Operand, Domain),
                  \+ is_predicate(Operand),
                  ordinary_mask(Domain, Mask)
                ),
                Ordinary),
        anywhere_ordinary(Space, Preference),
        over_reals(Search, RealSearch),
        with_preference(RealSearch, Preference, Restricted),
        witness(Restricted, [and(Ordinary)|Formulas], case(Case))
    ->  Answer = case(Case)
    ;   Answer = Any
    ).

%!  is_plainly_false(+Search, +Formulas:list) is semidet.
%
%   Formulas contradict each other with no need to search. This is cheap, and costs no budget.

is_plainly_false(search(Space, Preference, _, _), Formulas) :-
    whole_box(Space, Box),
    \+ propagate(Formulas, Space, Preference, Box, _).

%!  region(+Space, +Formulas:list, -Box) is nondet.
%
%   The cases that satisfy Formulas are those of the Boxes, no two of which overlap.

region(Space, Formulas, Box) :-
    search(Space, 0, 0, Search),
    whole_box(Space, Box),
    satisfy(Formulas, box, Search, Box),
    may_hold_case(Search, Box).

may_hold_case(search(Space, Preference, _, Arithmetic), Box) :-
    \+ \+ relaxation(Arithmetic, Space, Preference, Box, _).

%!  satisfies(+Space, +Case, +Formulas:list) is semidet.

satisfies(Space, Case, Formulas) :-
    catch(near(Space, Case, none, Preference), undecided(_), fail),
    whole_box(Space, Box),
    holds(and(Formulas), Preference, Box).

%   satisfy(+Formulas, +Goal, +Search, +Box) is nondet.
%
%   Narrows Box until Formulas hold throughout it or, if Goal is `point`, at its preferred case.

satisfy(Formulas, Goal, Search, Box) :-
    Search = search(Space, Preference, _, _),
    propagate(Formulas, Space, Preference, Box, Clauses),
    (   violated(Clauses, Preference, Box, Violated),
        keysort(Violated, [_-Clause|_])
    ->  split(Clause, Clauses, Goal, Search, Box)
    ;   Goal == box,
        Clauses = [Clause|_]
    ->  split(Clause, Clauses, Goal, Search, Box)
    ;   true
    ).

split(Clause, Clauses, Goal, Search, Box) :-
    is_tangled(Clause),
    !,
    split_on_test(Clause, Clauses, Goal, Search, Box).
split(or(Alternatives), Clauses, Goal, Search, Box) :-
    Search = search(_, Preference, _, _),
    selectchk(or(Alternatives), Clauses, Rest),
    partition(holds_at(Preference, Box), Alternatives, Holding, Failing),
    append(Holding, Failing, [First|Others]),
    (   satisfy([First|Rest], Goal, Search, Box)
    ;   may_hold_case(Search, Box),
        negation(First, NotFirst),
        satisfy([NotFirst, or(Others)|Rest], Goal, Search, Box)
    ).
split(held(_), Clauses, Goal, Search, Box) :-
    member(Clause, Clauses),
    Clause = or(_),
    brings_sum(Clause),
    !,
    split(Clause, Clauses, Goal, Search, Box).
split(held(Violated), Clauses, Goal, Search, Box) :-
    (   member(held(Sum), Clauses),
        brings_sum(held(Sum))
    ->  true
    ;   Sum = Violated
    ),
    Search = search(_, Preference, _, _),
    selectchk(held(Sum), Clauses, Rest),
    (   indispensable(Sum, Needed, Smaller)
    ->  satisfy([Needed, Smaller|Rest], Goal, Search, Box)
    ;   Sum = at_least(_, Terms),
        maplist(ranked(Preference, Box), Terms, Ranked),
        max_member(_-Wanted, Ranked),
        split_on_test(Wanted, Clauses, Goal, Search, Box)
    ).

split_on_test(Formula, Clauses, Goal, Search, Box) :-
    Search = search(_, Preference, _, _),
    test_in(Formula, Preference, Box, Test),
    (   satisfy([Test|Clauses], Goal, Search, Box)
    ;   may_hold_case(Search, Box),
        negation(Test, Fails),
        satisfy([Fails|Clauses], Goal, Search, Box)
    ).

% A choice among several scores of a few axes is settled sooner by those axes than sum by sum.
is_tangled(or(Alternatives)) :-
    findall(Formulas,
            ( sum_in(or(Alternatives), Terms), pairs_keys(Terms, Formulas) ),
            Found),
    sort(Found, Scores),
    Scores = [_, _|_],
    setof(Index, Mask^sub_term(in(Index, Mask), Scores), Axes),
    length(Axes, Count),
    max_tangled_axes(Most),
    Count =< Most.

sum_in(at_least(_, Terms), Found) :-
    (   Found = Terms
    ;   member(Formula-_, Terms),
        sum_in(Formula, Found)
    ).
sum_in(and(Formulas), Terms) :-
    member(Formula, Formulas),
    sum_in(Formula, Terms).
sum_in(or(Formulas), Terms) :-
    sum_in(and(Formulas), Terms).

% Splitting on Clause makes another sum held. That comes first, since the two may cancel.
brings_sum(or(Alternatives)) :-
    once(sum_in(or(Alternatives), _)).
brings_sum(held(Sum)) :-
    indispensable(Sum, Needed, _),
    once(sum_in(Needed, _)).

% The sum falls short unless Needed holds, whatever its other terms do.
indispensable(at_least(Least, Terms), Needed, held(at_least(Smaller, Others))) :-
    foldl(add_gain, Terms, 0, Most),
    select(Formula-Points, Terms, Others),
    Most - abs(Points) < Least,
    !,
    helpful(Formula-Points, Needed),
    Smaller is Least - max(0, Points).

add_gain(_-Points, Sum0, Sum) :-
    Sum is Sum0 + max(0, Points).

helpful(Formula-Points, Helpful) :-
    (   Points > 0
    ->  Helpful = Formula
    ;   negation(Formula, Helpful)
    ).

% Terms on several axes go first, since the bounds are exact without them. Near a given case, those
% go first that a change would gain. Then the heaviest does.
ranked(Preference, Box, Formula-Points, rank(Urgency, Weight)-Helpful) :-
    helpful(Formula-Points, Helpful),
    Weight is abs(Points),
    (   (   Preference = preference(_, [], _)
        ->  Formula = in(_, _)
        ;   holds(Helpful, Preference, Box)
        )
    ->  Urgency = 0
    ;   Urgency = 1
    ).

% A test within a formula; if possible, one that the preferred case fails.
test_in(in(Index, Mask), _, _, in(Index, Mask)) :- !.
test_in(at_least(_, [Term|_]), Preference, Box, Test) :-
    !,
    helpful(Term, Helpful),
    test_in(Helpful, Preference, Box, Test).
test_in(Formula, Preference, Box, Test) :-
    arg(1, Formula, Parts),
    partition(holds_at(Preference, Box), Parts, Holding, Failing),
    append(Failing, Holding, [Part|_]),
    test_in(Part, Preference, Box, Test).

% Each clause is keyed by its length, since the shortest gives the fewest branches.
violated([], _, _, []).
violated([Clause|Clauses], Preference, Box, Violated) :-
    (   holds(Clause, Preference, Box)
    ->  Violated = Rest
    ;   once(( Clause = or(Parts) ; Clause = held(at_least(_, Parts)) )),
        length(Parts, Length),
        Violated = [Length-Clause|Rest]
    ),
    violated(Clauses, Preference, Box, Rest).

holds_at(Preference, Box, Formula) :-
    holds(Formula, Preference, Box).

holds(in(Index, Mask), Preference, Box) :-
    preferred_cell(Preference, Box, Index, Cell),
    Cell /\ Mask =\= 0.
holds(held(Sum), Preference, Box) :-
    holds(Sum, Preference, Box).
holds(at_least(Least, Terms), Preference, Box) :-
    foldl(add_if_holds(Preference, Box), Terms, 0, Points),
    Points >= Least.
holds(and(Formulas), Preference, Box) :-
    maplist(holds_at(Preference, Box), Formulas).
holds(or(Formulas), Preference, Box) :-
    member(Formula, Formulas),
    holds(Formula, Preference, Box),
    !.

add_if_holds(Preference, Box, Formula-Points, Sum0, Sum) :-
    (   holds(Formula, Preference, Box)
    ->  Sum is Sum0 + Points
    ;   Sum = Sum0
    ).
