% Each call names its run and its step, so that the recorder can tell an attempt at one step from another step.

model(Step, Order, Result) :-
    param(run, Run),
    task("Step {Run}/{Step}: {Order}", string(Result)).

% command(+Kind, +Step) tells the recorder that it has started, and adds a line to a file. Its PATH names its worker.
% The run's rules allow sh and deny env. Its person is asked about bash.
command(Kind, Step) :- command(Kind, Step, "log.txt").

command(Kind, Step, File) :-
    param(run, Run),
    param(recorder, Recorder),
    format(string(Line), "curl -sSf ~w/command/~w/~w/~w -A \"$PATH\" && echo ~w >>~w", [Recorder, Kind, Run, Step, Step, File]),
    shell_for(Kind, Program, Flags),
    append(Flags, [Line], Args),
    exec(pi_bash(Program, Args), Result),
    get_dict(exitCode, Result, 0).

shell_for(allowed, "sh", ["-c"]).
shell_for(approved, "bash", ["-c"]).
shell_for(refused, "bash", ["-c"]).
shell_for(forbidden, "env", ["sh", "-c"]).

words_of(File, Words) :-
    read_file(File, Text),
    normalize_space(string(Words), Text).
