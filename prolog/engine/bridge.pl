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
:- use_module(json).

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

%!  start_engine(-Thread:integer) is det.
%
%   Set the flags of a new engine, whatever other users of pyswip have chosen.

start_engine(Thread) :-
    nb_setval(symrules_engine, true),
    set_prolog_flag(stack_limit, 536870912),            % 512 MB: room for a large model
    set_prolog_flag(max_integer_size, 16777216),        % arithmetic cannot be interrupted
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
