:- meta_predicate
    setup_call_cleanup(0, 0, ^), setup_call_catcher_cleanup(0, 0, ?, ^), call_cleanup(0, ^), call_cleanup(0, ?, ^),
    call_det(0, ?), catch_with_backtrace(0, ?, 0), call_with_inference_limit(0, ?, ?), call_with_time_limit(?, 0),
    time(0), notrace(0), with_mutex(?, 0), assertion(^).

apply(Goal, Arguments) :- must_be(list, Arguments), Call =.. [call, Goal|Arguments], call(Call).

call_cleanup(Goal, Cleanup) :- setup_call_cleanup(true, Goal, Cleanup).
call_cleanup(Goal, Catcher, Cleanup) :- setup_call_catcher_cleanup(true, Goal, Catcher, Cleanup).

setup_call_cleanup(Setup, Goal, Cleanup) :-
    once(Setup),
    must_be(callable, Cleanup),
    '$watch_cleanup'(clean_up_(Settled, Cleanup), Place),
    ( call(Goal) *-> Settled = true ; Settled = true, '$cleanup_if_done'(Place), fail ),
    '$cleanup_if_done'(Place).

% An exception on its way out has undone Settled, and wins over one from the cleanup.
clean_up_(Settled, Cleanup) :- ( Settled == true -> ignore(Cleanup) ; ignore(catch(Cleanup, _, true)) ).

setup_call_catcher_cleanup(Setup, Goal, Catcher, Cleanup) :-
    once(Setup),
    must_be(callable, Cleanup),
    Ending = ending(fail),
    '$watch_cleanup'(clean_up_after_(Ending, Catcher, Cleanup), Place),
    catch(call_det(Goal, Det), Ball, ( nb_setarg(1, Ending, exception(Ball)), throw(Ball) )),
    (   Det == true
    ->  nb_setarg(1, Ending, exit), '$cleanup_if_done'(Place)
    ;   nb_setarg(1, Ending, external_exception(_)), setarg(1, Ending, !)
    ;   nb_setarg(1, Ending, fail), fail
    ).

clean_up_after_(ending(How), Catcher, Cleanup) :-
    (   How = Catcher
    ->  ( compound(How) -> clean_up_(false, Cleanup) ; clean_up_(true, Cleanup) )
    ;   true
    ).

call_det(Goal, Det) :-
    '$watch_cleanup'(Done = true, Place),
    call(Goal),
    '$cleanup_if_done'(Place),
    ( Done == true -> Det = true ; Det = false ).

catch_with_backtrace(Goal, Ball, Recovery) :- catch(Goal, Ball, Recovery).

% The alarm may go off while another exception is being passed on, so there are two catches.
call_with_inference_limit(Goal, Limit, Result) :-
    must_be(nonneg, Limit),
    '$alarm_level'(Outer),
    catch(catch(under_alarm_(Goal, Limit, Outer, Ending), Ball, ( '$restore_alarm'(Outer), throw(Ball) )),
          inference_limit_exceeded,
          ( '$restore_alarm'(Outer), Ending = inference_limit_exceeded )),
    ( Ending == true -> true ; ! ),
    Result = Ending.

under_alarm_(Goal, Limit, Outer, Ending) :-
    '$start_alarm'(Limit, Outer),
    call_det(Goal, Det),
    '$restore_alarm'(Outer),
    (   Det == true
    ->  Ending = !
    ;   Ending = true
    ;   '$start_alarm'(Limit, Outer), fail
    ).
under_alarm_(_, _, Outer, _) :- '$restore_alarm'(Outer), fail.

% A run has no clock that a replay would agree with, so time is counted in gas.
call_with_time_limit(Seconds, Goal) :-
    (   \+ Seconds > 0
    ->  throw(time_limit_exceeded)
    ;   '$has_change'(time_limits)
    ->  '$deadline'(Seconds), call(Goal), !, '$end_deadline'
    ;   once(Goal)
    ).

% A run has no threads.
time(Goal) :- call(Goal).
notrace(Goal) :- once(Goal).
with_mutex(_, Goal) :- once(Goal).

% Processor time is reckoned from gas, at 100 ns each, so that a replay sees the same.
statistics(Key, Value) :-
    must_be(atom, Key),
    '$gas_used'(Gas),
    (   Key == inferences -> Value = Gas
    ;   memberchk(Key, [cputime, process_cputime]) -> Value is Gas / 1.0e7
    ;   Key == runtime -> Now is Gas // 10000, flag('$runtime', Before, Now), Since is Now - Before, Value = [Now, Since]
    ;   domain_error(key, Key)
    ).

:- meta_predicate strip_module(:, ?, ?), apply(:, ?).

strip_module(Qualified, Module, Plain) :-
    (   nonvar(Qualified), Qualified = Name:Inner, atom(Name)
    ->  ( nonvar(Inner), Inner = Next:_, atom(Next) -> strip_module(Inner, Module, Plain) ; Module = Name, Plain = Inner )
    ;   Module = user, Plain = Qualified
    ).

is_lambda(Term) :-
    nonvar(Term),
    Term = (Head>>Body),
    nonvar(Head),
    ( Head = _/Parameters -> true ; Parameters = Head ),
    is_list(Parameters),
    callable(Body).

otherwise.

halt :- halt(0).
halt(Status) :-
    throw(error(permission_error(halt, run, Status), context(halt/1, "a skill ends by calling answer/1, or by failing"))).

assertion(Goal) :-
    (   catch(\+ Goal, Ball, throw(error(assertion_error(Ball, user:Goal), _)))
    ->  throw(error(assertion_error(fail, user:Goal), _))
    ;   true
    ).

% There is no debugger.
garbage_collect.
trace.
notrace.
