:- module(symrules_answers,
          [ answer/5,                   % +Module, +AsText, +Bindings, +Shown, -Answer
            is_too_deep/1               % +Term
          ]).

/** <module> One solution of a query, as values or as text that reads back

    ?- X = (a, Y), dif(Y, b), length(L, 2).
    X = (a, Y), L = [_, _], dif(Y, b)
*/

:- use_module(library(apply), [exclude/3, foldl/6, maplist/2, maplist/3]).
:- use_module(library(lists), [append/3]).

% Prolog's writer and compiler recurse on the C stack, which a deeper term could overflow.
max_depth(2000).

%!  answer(+Module, +AsText, +Bindings, +Shown, -Answer) is det.
%
%   Bindings has Name=Value for all of a query's variables, and Shown for
%   those to report. With AsText true, Answer is one line in the syntax of
%   Module. Otherwise it is a list of [Name, Value], with any constraints on
%   the values as text under the name `_constraints`.

answer(Module, AsText, Bindings, Shown, Answer) :-
    copy_term(Shown, Equations, Constraints),
    (   AsText == true
    ->  written(Equations, Constraints, Bindings, Module, Texts, Conditions),
        append(Texts, Conditions, Parts),
        atomic_list_concat(Parts, ', ', Line),
        atom_string(Line, Answer)
    ;   maplist(name_and_value, Equations, Values),
        (   Constraints == []
        ->  Answer = Values
        ;   written(Equations, Constraints, Bindings, Module, _, Conditions),
            append(Values, [['_constraints', Conditions]], Answer)
        )
    ).

name_and_value(Name=Value, [Name, Value]).

written(Equations, Constraints, Bindings, Module, Texts, Conditions) :-
    must_be_writable(Equations-Constraints),
    variable_names(Equations, Constraints, Bindings, Names),
    exclude(is_trivial(Names), Equations, Telling),
    Options = [quoted(true), spacing(next_argument), module(Module), variable_names(Names)],
    maplist(equation_text(Module, Options), Telling, Texts),
    maplist(term_text([priority(999)|Options]), Constraints, Conditions).

must_be_writable(Term) :-
    max_depth(Max),
    (   cyclic_term(Term)
    ->  throw(format("an answer is a cyclic term", []))
    ;   is_too_deep(Term)
    ->  throw(format("an answer is nested more than ~D deep", [Max]))
    ;   true
    ).

%!  is_too_deep(+Term) is semidet.

is_too_deep(Term) :-
    max_depth(Max),
    term_size(Term, Size),
    Size > Max,
    once(is_deeper(Term, Max)).

is_deeper(_, 0).
is_deeper(Term, Depth) :-
    compound(Term),
    Less is Depth - 1,
    part(Term, Part),
    is_deeper(Part, Less).

% The items of a list are all at one depth.
part(Term, Part) :-
    (   Term = [Head|Tail]
    ->  (   Part = Head
        ;   (   nonvar(Tail),
                Tail = [_|_]
            ->  part(Tail, Part)
            ;   Part = Tail
            )
        )
    ;   arg(_, Term, Part)
    ).

%   variable_names(+Equations, +Constraints, +Bindings, -Names) is det.
%
%   A variable that occurs once is `_`. Any other has the query's own name
%   for it, or else a name such as _1 that the query does not use.

variable_names(Equations, Constraints, Bindings, Names) :-
    term_singletons(Equations-Constraints, Singletons),
    copy_term(Equations-Constraints-Singletons, Copies-MoreCopies-Anonymous),
    term_variables(Equations-Constraints, Variables),
    term_variables(Copies-MoreCopies, Labels),
    maplist(=('_'), Anonymous),
    maplist(own_label, Equations, Copies),
    foldl(name_variable(Bindings), Variables, Labels, Names, 1, _).

own_label(Name=Value, _=Label) :-
    (   var(Value),
        var(Label)
    ->  Label = Name
    ;   true
    ).

name_variable(Bindings, Variable, Label, Label=Variable, First, Next) :-
    (   var(Label)
    ->  once(( between(First, inf, Number),
               atom_concat('_', Number, Label),
               \+ memberchk(Label=_, Bindings)
             )),
        Next is Number + 1
    ;   Next = First
    ).

is_trivial(Names, Name=Value) :-
    var(Value),
    memberchk(Name=Named, Names),
    Named == Value.

equation_text(Module, Options, Name=Value, Text) :-
    (   atom(Value),
        current_op(_, _, Module:Value)
    ->  format(string(Text), "~w = (~q)", [Name, Value])
    ;   format(string(Text), "~w = ~W", [Name, Value, [priority(699)|Options]])
    ).

term_text(Options, Term, Text) :-
    format(string(Text), "~W", [Term, Options]).
