/* What rules with relations need besides runtime.pl, and copied like it.

Each key has one spelling in the facts: symrules_spelling(Key, Cell) gives it.
A gap in a table is '$gap'(N), with a number of its own, so it joins to no other cell.
symrules_edge(Closure, From, To) gives the steps of each closure. */

%!  symrules_key(+Case, +Column, -Cell) is semidet.
%
%   As value/3, but Cell is spelt as the facts spell it.

symrules_key(Case, Column, Cell) :-
    symrules_check_facts,
    value(Case, Column, Given),
    (   symrules_spelling(_, Given)
    ->  Cell = Given
    ;   symrules_category_key(Given, Key),
        (   symrules_spelling(Key, Found)
        ->  Cell = Found
        ;   number(Given)
        ->  Cell = Given
        ;   symrules_numeral(Key, Number)
        ->  Cell = Number
        ;   Cell = Key
        )
    ).

% Only a number's own spelling is that number: 007 is a code, and so is a very long one.
symrules_numeral(Text, Number) :-
    atom_number(Text, Number),
    (   integer(Number)
    ->  abs(Number) < 10**15
    ;   float(Number),
        \+ sub_atom(Text, _, _, _, e)
    ),
    atom_concat('', Number, Text).

%!  symrules_known(+Cell) is semidet.

symrules_known(Cell) :-
    Cell \= '$gap'(_).

%!  symrules_same(+Cell, +Other) is semidet.
%
%   As ==/2, but 1 equals 1.0.

symrules_same(Cell, Other) :-
    (   number(Cell),
        number(Other)
    ->  Cell =:= Other
    ;   Cell == Other
    ).

%!  symrules_among(+Cell, +Values) is semidet.

symrules_among(Cell, Values) :-
    member(Value, Values),
    symrules_same(Cell, Value),
    !.

%!  symrules_aggregate(+Function, +Numbers, -Value) is semidet.
%
%   Adding from the least up gives one sum, whatever the order of the facts.

symrules_aggregate(min, Numbers, Least) :-
    msort(Numbers, [Least|_]).
symrules_aggregate(max, Numbers, Most) :-
    sort(0, @>=, Numbers, [Most|_]).
symrules_aggregate(sum, Numbers, Sum) :-
    msort(Numbers, Sorted),
    catch(symrules_add(Sorted, 0.0, Sum), error(evaluation_error(_), _), fail),
    abs(Sum) < inf.
symrules_aggregate(mean, [First|Rest], Mean) :-
    symrules_aggregate(sum, [First|Rest], Sum),
    length([First|Rest], Count),
    Mean is Sum / Count.

symrules_add([], Sum, Sum).
symrules_add([Number|Numbers], Sum0, Sum) :-
    Next is Sum0 + Number,
    symrules_add(Numbers, Next, Sum).

%!  symrules_path(+Closure, ?From, ?To) is nondet.
%
%   One or more edges lead from From to To. Each pair comes once, even on a cycle.

symrules_path(Closure, From, To) :-
    empty_assoc(Seen),
    (   nonvar(From),
        nonvar(To)
    ->  once(symrules_reach([From], forward(Closure), Seen, To))
    ;   nonvar(From)
    ->  symrules_reach([From], forward(Closure), Seen, To)
    ;   nonvar(To)
    ->  symrules_reach([To], backward(Closure), Seen, From)
    ;   findall(Start, symrules_edge(Closure, Start, _), Starts),
        sort(Starts, Distinct),
        member(From, Distinct),
        symrules_path(Closure, From, To)
    ).

% Breadth first, a level at a time.
symrules_reach([First|Rest], Way, Seen0, End) :-
    findall(Next, ( member(Node, [First|Rest]), symrules_step(Way, Node, Next) ), Found),
    symrules_unseen(Found, Seen0, Seen, Level),
    (   member(End, Level)
    ;   symrules_reach(Level, Way, Seen, End)
    ).

symrules_step(forward(Closure), Node, Next) :-
    symrules_edge(Closure, Node, Next).
symrules_step(backward(Closure), Node, Next) :-
    symrules_edge(Closure, Next, Node).

symrules_unseen([], Seen, Seen, []).
symrules_unseen([Node|Nodes], Seen0, Seen, Level) :-
    (   get_assoc(Node, Seen0, _)
    ->  symrules_unseen(Nodes, Seen0, Seen, Level)
    ;   put_assoc(Node, Seen0, true, Seen1),
        Level = [Node|Others],
        symrules_unseen(Nodes, Seen1, Seen, Others)
    ).
