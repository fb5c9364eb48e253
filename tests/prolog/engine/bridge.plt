:- use_module('../../../prolog/engine/bridge').

:- begin_tests(bridge).

test(terms_become_json, Reply == "[1,\"a\",true,null,{\"term\":[\"f\",\"x\"]}]") :-
    serve("=([1, a, true, _, f(x)])", Reply).
test(quotes_are_escaped, Reply == "\"a\\\"\\\\\"") :-
    serve("=('a\"\\\\')", Reply).
test(errors_are_replies, Reply == "{\"error\":\"unknown predicate absent/1\"}") :-
    serve("absent", Reply).

:- end_tests(bridge).
