:- module(symrules_json,
          [ write_json/1,               % +Term
            write_tagged/2              % +Tag, +Term
          ]).

/** <module> Terms written as JSON

A compound is {"term": [Name|Arguments]}, and a rational is {"fraction": [Numerator, Denominator]}.
*/

write_json(Term) :-
    var(Term),
    !,
    write(null).
write_json(Number) :-
    number(Number),
    !,
    write_number(Number).
write_json(List) :-
    is_list(List),
    !,
    write('['),
    write_items(List),
    write(']').
write_json(Atomic) :-
    atomic(Atomic),
    !,
    (   ( Atomic == true ; Atomic == false )
    ->  write(Atomic)
    ;   write_text(Atomic)
    ).
write_json(Compound) :-
    compound_name_arguments(Compound, Name, Arguments),
    format(string(Text), "~w", [Name]),
    write_tagged(term, [Text|Arguments]).

write_tagged(Tag, Term) :-
    format("{\"~w\":", [Tag]),
    write_json(Term),
    write('}').

write_items([]).
write_items([Item|Items]) :-
    write_json(Item),
    (   Items == []
    ->  true
    ;   write(','),
        write_items(Items)
    ).

write_number(Number) :-
    (   integer(Number)
    ->  write(Number)
    ;   rational(Number, Numerator, Denominator)
    ->  write_tagged(fraction, [Numerator, Denominator])
    ;   float_class(Number, nan)
    ->  write('NaN')
    ;   float_class(Number, infinite)
    ->  ( Number > 0 -> write('Infinity') ; write('-Infinity') )
    ;   write(Number)
    ).

% The reader takes control characters as they are, so two escapes suffice.
write_text(Atomic) :-
    format(string(Text), "~w", [Atomic]),
    put_char('"'),
    (   split_string(Text, "\"\\", "", [_])
    ->  write(Text)
    ;   forall(sub_atom(Text, _, 1, _, Char), put_escaped(Char))
    ),
    put_char('"').

put_escaped(Char) :-
    (   ( Char == '"' ; Char == (\) )
    ->  put_char(\)
    ;   true
    ),
    put_char(Char).
