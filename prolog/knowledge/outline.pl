:- module(symrules_outline,
          [ outline/3                   % +Module, +Texts, -Files
          ]).

/** <module> The logic of knowledge files, apart from their data

Nothing runs here but declarations of operators and loading of pure libraries.
*/

:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(loading, [harmless/1, run_directive/2]).

%!  outline(+Module, +Texts, -Files) is det.
%
%   Files has a list for each text, of fact(Predicate) and of
%   clause(From, To, Edits). Edits are edit(From, To, Text), and take out the
%   comments and the lists of values. A list may lie within another.

outline(Module, Texts, Files) :-
    findall(Parts,
            ( member(Text, Texts),
              setup_call_cleanup(
                  open_string(Text, Stream),
                  findall(Part, part(Stream, Module, Text, Part), Parts),
                  close(Stream))
            ),
            Files).

part(Stream, Module, Text, Part) :-
    repeat,
    read_term(Stream, Term,
              [ module(Module), subterm_positions(Layout), comments(Comments), syntax_errors(quiet)
              ]),
    (   Term == end_of_file
    ->  !,
        fail
    ;   ( Term = (:- Directive) ; Term = (?- Directive) )
    ->  memberchk(Directive, [op(_, _, _), use_module(_), use_module(_, _)]),
        catch(( harmless(Directive), run_directive(Module, Directive) ), _, true),
        fail
    ;   fact(Term, Head)
    ->  functor(Head, Name, Arity),
        format(string(Predicate), "~q", [Name/Arity]),
        Part = fact(Predicate)
    ;   arg(1, Layout, From),
        arg(2, Layout, To),
        findall(Edit, edit(Module, Text, Layout, Comments, Edit), Edits),
        Part = clause(From, To, Edits)
    ).

% A rule without variables, such as `vip(ann) :- rich(ann)`, is data too.
fact(Term, Head) :-
    (   Term =.. [Neck, Left, Body],
        memberchk(Neck, [:-, =>])
    ->  ( Body == true ; ground(Term), compound(Left) ),
        ( Left = (Head, _) -> true ; Head = Left )
    ;   \+ memberchk(Term, [(_ --> _), concept(_), feature(_)]),
        Head = Term
    ).

edit(_, _, _, Comments, edit(From, To, "")) :-
    member(Position-Comment, Comments),
    stream_position_data(char_count, Position, From),
    string_length(Comment, Length),
    To is From + Length.
edit(Module, Text, Layout, _, edit(From, To, "[...]")) :-
    sub_term(list_position(From, To, _, _), Layout),
    Length is To - From,
    sub_string(Text, From, Length, _, Written),
    term_string(List, Written, [module(Module)]),
    ground(List).
