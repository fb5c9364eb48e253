:- module(symrules_bridge,
          [ serve/2,                    % +Request, -Reply
            start_engine/1,             % -Thread
            interrupt/2,                % +Thread, -Done
            load_library/2,             % +Path, -Done
            error_text/2                % +Error, -Text
          ]).

/** <module> The one way in from Python

A request is the text of a goal that lacks its last argument. The reply is
that argument as JSON, so no term is converted on the Python side:

    ?- serve("lists:append([1], [a, f(x)])", Reply).
    Reply = "[1,\"a\",{\"term\":[\"f\",\"x\"]}]".
*/

:- use_module(library(prolog_wrap), [wrap_predicate/4]).

% A collector thread would not survive a fork.
:- set_prolog_gc_thread(false).

% Trusted code may call halt/1, which would end Python without a word.
:- wrap_predicate(system:halt(_), symrules, Halt,
                  ( symrules_bridge:refuse_halt, Halt )).

refuse_halt :-
    (   nb_current(symrules_engine, true)
    ->  throw(error(permission_error(call, procedure, halt/1), _))
    ;   true
    ).

%!  serve(+Request:string, -Reply:string) is det.
%
%   An error or a failure gives {"error": Message}.

serve(Request, Reply) :-
    (   catch(answer(Request, Reply), Error, error_reply(Error, Reply))
    ->  true
    ;   error_reply(format("an internal goal failed", []), Reply)
    ).

answer(Request, Reply) :-
    term_string(Closure, Request),
    call(Closure, Result),
    (   integer(Result)
    ->  number_string(Result, Reply)
    ;   acyclic_term(Result)
    ->  with_output_to(string(Reply), write_json(Result))
    ;   throw(format("an answer is a cyclic term", []))
    ).

error_reply(Error, Reply) :-
    error_text(Error, Text),
    with_output_to(string(Reply), write_tagged(error, Text)).

%!  error_text(+Error, -Text:string) is det.
%
%   A one-line message, without the context that names private modules.

error_text(error(resource_error(_), _), "it ran out of memory; does it recurse without end?") :-
    !.
error_text(error(Formal, _), Text) :-
    !,
    (   Formal = existence_error(procedure, _:Predicate)
    ->  format(string(Text), "unknown predicate ~q", [Predicate])
    ;   Formal = permission_error(give, banned_class, Class)
    ->  format(string(Text), "a rule gives ~q where a \"never\" line bans it", [Class])
    ;   message_text(error(Formal, _), Text)
    ).
error_text(format(Format, Arguments), Text) :-
    !,
    format(string(Text), Format, Arguments).
error_text(Ball, Text) :-
    format(string(Text), "it threw ~W", [Ball, [quoted(true), max_depth(8)]]).

message_text(Message, Text) :-
    phrase(prolog:translate_message(Message), Lines),
    with_output_to(string(Whole), print_message_lines(current_output, '', Lines)),
    split_string(Whole, "\n", " ", [Text|_]).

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

%!  start_engine(-Thread:integer) is det.
%
%   Set the flags of a new engine, whatever other users of pyswip have chosen.

start_engine(Thread) :-
    nb_setval(symrules_engine, true),
    set_prolog_flag(stack_limit, 536870912),
    set_prolog_flag(max_integer_size, 16777216),
    set_prolog_flag(debug_on_error, false),
    set_prolog_flag(prefer_rationals, false),
    thread_self(Self),
    thread_property(Self, id(Thread)).

%!  interrupt(+Thread, -Done) is det.
%
%   Stop the goal of another engine, even one that catches every error.

interrupt(Thread, true) :-
    thread_signal(Thread, abort).

%!  load_library(+Path, -Done) is det.

load_library(Path, true) :-
    load_files(Path, [if(not_loaded), imports([]), encoding(utf8), optimise(true)]).
