:- module(symrules_query,
          [ solutions/4,                % +Module, +Text, +Options, -Solutions
            send_solutions/5,           % +Module, +Text, +Options, +Queue, -Done
            open_queue/2,               % +Queue, -Done
            take_solutions/2,           % +Queue, -Solutions
            close_queue/2,              % +Queue, -Done
            goal_state/3                % +Module, +Text, -State
          ]).

/** <module> A user's goal, put to a model and its data */

:- use_module(library(apply), [exclude/3, maplist/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../engine/bridge', [error_text/2]).
:- use_module('../engine/data', [data_column/1]).
:- use_module('../engine/rows', [within_limit/2]).
:- use_module('../runtime', [must_be_among/3, nearest_name/3]).
:- use_module(answers).
:- use_module(case_access, [columns_read/2]).
:- use_module(instrumentation, [instrumented_query/4]).
:- use_module(purity).

%!  solutions(+Module, +Text, +Options, -Solutions) is det.
%
%   Solutions has an answer, as answers.pl gives it, for each solution of the
%   goal in Text, without the names that start with an underscore. Options is
%   options(Trust, MaxSolutions, MaxInferences, AsText).

solutions(Module, Text, Options, Solutions) :-
    solve(Module, Text, Options, Solution, Goal, findall(Solution, Goal, Solutions)).

%!  send_solutions(+Module, +Text, +Options, +Queue, -Done) is det.
%
%   As solutions/4, but each answer goes to Queue as soon as it is found.

send_solutions(Module, Text, Options, Queue, true) :-
    solve(Module, Text, Options, Solution, Goal,
          forall(Goal, thread_send_message(Queue, Solution))).

%!  open_queue(+Queue:atom, -Done) is det.
%!  close_queue(+Queue, -Done) is det.
%
%   The queue is short, so that a goal waits for a slow reader.

open_queue(Queue, true) :-
    message_queue_create(_, [alias(Queue), max_size(1000)]).

close_queue(Queue, true) :-
    message_queue_destroy(Queue).

%!  take_solutions(+Queue, -Solutions) is det.
%
%   Solutions are those in Queue. If it is empty, wait a moment for one.

take_solutions(Queue, Solutions) :-
    (   thread_get_message(Queue, First, [timeout(0.01)])
    ->  message_queue_property(Queue, size(Size)),
        length(Others, Size),
        maplist(thread_get_message(Queue), Others),
        Solutions = [First|Others]
    ;   Solutions = []
    ).

%!  goal_state(+Module, +Text, -State) is det.
%
%   State is [Ending, Reading]. Ending is `stopped` if Text has a full stop, and else `open`.
%   Reading is `goal`, `invalid`, or `blank` if Text has only comments.

goal_state(Module, Text, [Ending, Reading]) :-
    catch(first_term(Module, Text, Term, _, _), error(Formal, _), true),
    (   (   Term == end_of_file
        ;   nonvar(Formal),
            Formal = syntax_error(Fault),
            functor(Fault, Name, _),
            sub_atom(Name, 0, _, _, end_of_file)
        )
    ->  Ending = open
    ;   Ending = stopped
    ),
    (   Term == end_of_file
    ->  Reading = blank
    ;   string_concat(Text, "\n.", Ended),
        catch(first_term(Module, Ended, _, _, _), error(_, _), fail)
    ->  Reading = goal
    ;   Reading = invalid
    ).

%   solve(+Module, +Text, +Options, -Solution, -Goal, +Gather) is det.
%
%   Call Gather, once Goal is a goal that binds Solution to each answer in turn.

solve(Module, Text, Options, Solution, Goal, Gather) :-
    Options = options(_, _, Limit, _),
    catch(( answering_goal(Module, Text, Options, Solution, Goal),
            within_limit(Gather, Limit)
          ),
          Error,
          throw_plainly(Module, Error)).

answering_goal(Module, Text, options(Trust, Most, _, AsText), Solution, Answering) :-
    read_goal(Module, Text, Written, Bindings),
    (   Trust == true
    ->  true
    ;   must_be_pure(Module, Written),
        must_be_safe(Module, Written)
    ),
    check_columns(Written),
    mapsubterms(with_known_names(Module), Written, Goal),
    instrumented_query(Module, Trust, Goal, Checked),
    exclude(is_hidden, Bindings, Shown),
    Answering = ( limit(Most, Module:Checked), answer(Module, AsText, Bindings, Shown, Solution) ).

is_hidden(Name=_) :-
    sub_atom(Name, 0, _, _, '_').

read_goal(Module, Text, Goal, Bindings) :-
    string_concat(Text, "\n.", Ended),
    first_term(Module, Ended, Term, Bindings, Rest),
    (   split_string(Rest, "", " \t\n.", [""])
    ->  true
    ;   throw(format("there is more after its full stop; join goals with commas", []))
    ),
    (   nonvar(Term),
        Term = (?- Goal)
    ->  true
    ;   Goal = Term
    ).

first_term(Module, Text, Term, Bindings, Rest) :-
    setup_call_cleanup(
        open_string(Text, Stream),
        ( read_term(Stream, Term,
                    [module(Module), variable_names(Bindings), quasi_quotations([])]),
          read_string(Stream, _, Rest)
        ),
        close(Stream)).

check_columns(Goal) :-
    (   findall(Known, data_column(Known), Columns),
        Columns \== []
    ->  columns_read(Goal, Read),
        forall(( member(named(Text), Read), atom_string(Column, Text) ),
               must_be_among(column, Column, Columns))
    ;   true
    ).

%   with_known_names(+Module, +Goal, -Checked) is semidet.
%
%   These predicates only unify, so a misspelt name would make them fail.

with_known_names(Module, fires(Rule, Case, Class), fires(Rule, Case, Class)) :-
    Module:symrules_check_name(rule, Rule),
    Module:symrules_check_name(class, Class).
with_known_names(Module, never(Case, Class), never(Case, Class)) :-
    Module:symrules_check_name(class, Class).
with_known_names(Module, value(Case, Column, Given), value(Case, Column, Value)) :-
    atom(Column),
    ground(Given),
    Module:symrules_typed_value(Column, Given, Value).

%   throw_plainly(+Module, +Error)
%
%   Throw Error again, with its hint or the nearest name in the message.

throw_plainly(Module, Error) :-
    (   plain_message(Module, Error, Format, Arguments)
    ->  throw(format(Format, Arguments))
    ;   throw(Error)
    ).

plain_message(Module, undefined(Name/Arity), Format, Arguments) :-
    findall(Other/Count, offered(Module, Other/Count), All),
    sort(All, Predicates),
    findall(Other, member(Other/_, Predicates), Names),
    (   nearest_name(Name, Names, Nearest)
    ->  (   memberchk(Nearest/Arity, Predicates)
        ->  Count = Arity
        ;   memberchk(Nearest/Count, Predicates)
        ),
        Format-Arguments = "unknown predicate ~q; did you mean ~q?"-[Name/Arity, Nearest/Count]
    ;   Format-Arguments = "unknown predicate ~q"-[Name/Arity]
    ).
plain_message(Module, error(existence_error(procedure, Missing), _), Format, Arguments) :-
    strip_module(Missing, _, Predicate),
    plain_message(Module, undefined(Predicate), Format, Arguments).
plain_message(_, error(existence_error(Kind, Name), Context), Format, Arguments) :-
    Kind \== procedure,
    (   hint(Context, Hint)
    ->  Format-Arguments = "no ~w ~q; ~w"-[Kind, Name, Hint]
    ;   Format-Arguments = "no ~w ~q"-[Kind, Name]
    ).
plain_message(_, error(Formal, Context), "~w (~w)", [Text, Hint]) :-
    hint(Context, Hint),
    error_text(error(Formal, _), Text).

hint(context(_, Hint), Hint) :-
    atom(Hint).

% What a goal may have meant: the model's predicates, or a common one of Prolog's.
offered(Module, Name/Arity) :-
    (   member(Home, [Module, system]),
        current_predicate(Home:Name/Arity),
        \+ sub_atom(Name, 0, _, _, symrules_),
        \+ sub_atom(Name, 0, _, _, $)
    ;   member(Library, [aggregate, apply, lists, solution_sequences]),
        module_property(Library, exports(Predicates)),
        member(Name/Arity, Predicates)
    ).
