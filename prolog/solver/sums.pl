:- module(symrules_sums,
          [ opposite_sum/2,             % +Sum, -Opposite
            opposite_terms/2,           % +Terms, -Opposites
            normal_sum/3,               % +Least, +Terms, -Sum
            cancelled/3,                % +Sum, +Other, -Implied
            upper_bound/3,              % +Terms, +Box, -Most
            upper_bound_near/6          % +Terms, +Box, +Origin, +Free, +Changes, -Most
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3]).
:- use_module(library(lists), [append/3, member/2, sum_list/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).

/** <module> Sums of points, and their bounds on a box

at_least(Least, Terms) is a pseudo-Boolean constraint. Terms are Formula-Points pairs, and it
holds where the Points of the Formulas that hold come to Least or more. All are whole numbers.
*/

%!  opposite_sum(+Sum, -Opposite) is det.
%
%   Opposite holds just where Sum fails.

opposite_sum(at_least(Least, Terms), at_least(Other, Opposites)) :-
    Other is 1 - Least,
    opposite_terms(Terms, Opposites).

%!  opposite_terms(+Terms:list, -Opposites:list) is det.

opposite_terms([], []).
opposite_terms([Formula-Points|Terms], [Formula-Opposite|Opposites]) :-
    Opposite is -Points,
    opposite_terms(Terms, Opposites).

%!  normal_sum(+Least, +Terms:list, -Sum) is det.
%
%   Sum has each formula once. Where all points are multiples of 5, a Least of 11 becomes 15.

normal_sum(Least, Terms, at_least(Rounded, Merged)) :-
    keysort(Terms, Sorted),
    merged(Sorted, Merged, 0, Divisor),
    Rounded is Least + (-Least) mod max(1, Divisor).

merged([], [], Divisor, Divisor).
merged([Formula-Points|Terms], Merged, Divisor0, Divisor) :-
    (   Terms = [Formula-More|Others]
    ->  Both is Points + More,
        merged([Formula-Both|Others], Merged, Divisor0, Divisor)
    ;   Points =:= 0
    ->  merged(Terms, Merged, Divisor0, Divisor)
    ;   Merged = [Formula-Points|Rest],
        Divisor1 is gcd(Divisor0, Points),
        merged(Terms, Rest, Divisor1, Divisor)
    ).

%!  cancelled(+Sum, +Other, -Implied) is semidet.
%
%   Implied is the two sums added, if that is shorter than either. So a case that passes the cut
%   of one score and fails that of its edited copy must get its points from the edit.

cancelled(at_least(A, As), at_least(B, Bs), Implied) :-
    Least is A + B,
    append(As, Bs, Terms),
    normal_sum(Least, Terms, Implied),
    Implied = at_least(_, Left),
    maplist(length, [As, Bs, Left], [LengthA, LengthB, Length]),
    Length < min(LengthA, LengthB).

%!  upper_bound(+Terms:list, +Box, -Most) is det.
%
%   No case in Box gets more than Most. This is exact if each term tests one axis.

upper_bound(Terms, Box, Most) :-
    by_axis(Terms, none, Constant, Groups),
    foldl(add_best(Box), Groups, Constant, Most).

add_best(Box, Index-Steps, Sum0, Sum) :-
    arg(Index, Box, Cells),
    best(Steps, Cells, Best),
    Sum is Sum0 + Best.

%!  upper_bound_near(+Terms:list, +Box, +Origin, +Free:list, +Changes, -Most) is det.
%
%   As upper_bound/3, if only so many more axes may leave their cells in Origin. The Free axes,
%   and those that Box has moved already, are not counted.

upper_bound_near(Terms, Box, Origin, Free, Changes, Most) :-
    by_axis(Terms, Origin, Constant, Groups),
    foldl(add_staying(Box, Origin, Free), Groups, Gains, Constant, Staying),
    sort(0, @>=, Gains, Descending),
    (   length(Largest, Changes),
        append(Largest, _, Descending)
    ->  true
    ;   Largest = Descending
    ),
    sum_list([Staying|Largest], Most).

add_staying(Box, Origin, Free, Index-Steps, Gain, Sum0, Sum) :-
    arg(Index, Box, Cells),
    arg(Index, Origin, Cell),
    best(Steps, Cells, Best),
    (   ( Cell /\ Cells =:= 0 ; memberchk(Index, Free) )
    ->  Staying = Best
    ;   best(Steps, Cell, Staying)
    ),
    Gain is Best - Staying,
    Sum is Sum0 + Staying.

% The most that one of Cells gets from Steps, which are Mask-Points pairs.
best([], _, 0).
best([Mask-Points|Steps], Cells, Best) :-
    Inside is Cells /\ Mask,
    (   Inside =:= 0
    ->  best(Steps, Cells, Best)
    ;   best(Steps, Inside, Within),
        (   Inside =:= Cells
        ->  Best is Within + Points
        ;   Outside is Cells xor Inside,
            best(Steps, Outside, Without),
            Best is max(Within + Points, Without)
        )
    ).

% Constant and the steps of each axis together never give less than Terms do.
by_axis(Terms, Origin, Constant, Groups) :-
    foldl(relaxed(Origin), Terms, 0-Steps, Constant-[]),
    keysort(Steps, Sorted),
    group_pairs_by_key(Sorted, Groups).

% A gain for several tests is granted for one of them. A loss for several is waived, unless Origin
% suffers it: then it is refunded for each test that fails.
relaxed(Origin, Formula-Points, Constant0-Steps, Constant-Rest) :-
    (   Formula = in(Index, Mask)
    ->  Constant = Constant0,
        Steps = [Index-(Mask-Points)|Rest]
    ;   Points > 0,
        Formula = and(Parts),
        (   member(in(Index, Mask), Parts),
            \+ is_met(Origin, in(Index, Mask))
        ;   member(in(Index, Mask), Parts)
        )
    ->  Constant = Constant0,
        Steps = [Index-(Mask-Points)|Rest]
    ;   Formula = and(Parts),
        forall(member(Part, Parts), is_met(Origin, Part))
    ->  Constant is Constant0 + Points,
        foldl(refund(Points), Parts, Steps, Rest)
    ;   Constant is Constant0 + max(0, Points),
        Steps = Rest
    ).

is_met(Origin, in(Index, Mask)) :-
    Origin \== none,
    arg(Index, Origin, Cell),
    Cell /\ Mask =\= 0.

refund(Points, in(Index, Mask), [Index-(Others-Refund)|Rest], Rest) :-
    Others is \Mask,
    Refund is -Points.
