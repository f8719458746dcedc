package durableclause_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"go.temporal.io/sdk/client"
	temporalworker "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/config"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/tool"
	"github.com/durableclause/durableclause/worker"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

// After 'dcctl up', a program submits a skill and waits for its answer.
func Example() {
	ctx := context.Background()
	dc := must(config.Dial(ctx))
	defer dc.Close()

	run := must(dc.SubmitSource(ctx, `
		agent_main(Topic) :-
		    param(words, Words),
		    task("Explain {Topic} in {Words} words. Store it in Text.", string(Text)),
		    answer(Text).`,
		durableclause.RunOptions{Args: []any{"tides"}, Params: map[string]any{"words": 50}}))
	fmt.Println(must(run.Result(ctx)))
	// Output: done: Explain tides in 50 words
}

func ExampleRun_Events() {
	ctx := context.Background()
	dc := must(config.Dial(ctx))
	defer dc.Close()

	run := must(dc.SubmitSource(ctx, `agent_main :- output("working"), answer(42).`, durableclause.RunOptions{}))
	for e, err := range run.Events(ctx) {
		if err != nil {
			log.Panic(err)
		}
		fmt.Printf("%d %s %q\n", e.Seq, e.Type, e.Content)
	}
	// Output:
	// 1 output "working"
	// 2 answer "42"
	// 3 finished ""
}

// Any process can attach to a run by its id, and answer it.
func ExampleRun_Follow() {
	ctx := context.Background()
	first := must(config.Dial(ctx))
	id := must(first.SubmitSource(ctx, `agent_main :- input("Your name?", Name), answer("Hello, {Name}").`, durableclause.RunOptions{})).ID
	first.Close()

	second := must(config.Dial(ctx))
	defer second.Close()
	fmt.Println(must(second.Run(id).Follow(ctx, durableclause.FollowOptions{
		OnInput: func(_ context.Context, request durableclause.Request) (string, error) {
			fmt.Println(request.Prompt)
			return "Ada", nil
		},
	})))
	// Output:
	// Your name?
	// Hello, Ada
}

func ExampleRun_Memory() {
	ctx := context.Background()
	dc := must(config.Dial(ctx))
	defer dc.Close()

	run := must(dc.SubmitSource(ctx, `agent_main :- ( user("Forget this."), fail ; user("Keep this.") ), answer(ok).`,
		durableclause.RunOptions{Messages: []durableclause.Message{{Role: "system", Content: "Be brief."}}}))
	must(run.Result(ctx))
	for _, message := range must(run.Memory(ctx)) {
		fmt.Println(message.Role, message.Content)
	}
	// Output:
	// system Be brief.
	// user Keep this.
}

// A program with tools runs a worker, on a task queue of its own.
func Example_tools() {
	type forecast struct {
		City string `json:"city" jsonschema:"the city's name"`
	}
	weather := tool.New("weather", "Say what the sky does.", func(_ context.Context, args forecast) (string, error) {
		if args.City != "Bergen" {
			return "", tool.Fail(errors.New("no such city"))
		}
		return "rain", nil
	}, tool.Options{Timeout: 10 * time.Second})

	ctx := context.Background()
	settings := must(config.Load())
	settings.Client.TaskQueue = "forecasts"
	settings.Worker.GoTools = []tool.Tool{weather}
	dc := must(durableclause.Dial(ctx, settings.Client))
	defer dc.Close()
	w := must(worker.Start(ctx, dc, settings.Worker))
	defer w.Stop()

	const skill = `
		agent_main :- member(City, ["Atlantis", "Bergen"]), exec(weather(City), Sky), answer("{Sky} in {City}").
		agent_main :- answer("no forecast").`
	fmt.Println(must(must(dc.SubmitSource(ctx, skill, durableclause.RunOptions{})).Result(ctx)))

	if err := w.SetToolPolicy(worker.ToolPolicy{Deny: []string{"weath*"}}); err != nil {
		log.Panic(err)
	}
	fmt.Println(must(must(dc.SubmitSource(ctx, skill, durableclause.RunOptions{})).Result(ctx)))
	// Output:
	// rain in Bergen
	// no forecast
}

func ExampleClient_SubmitBatch() {
	ctx := context.Background()
	dc := must(config.Dial(ctx))
	defer dc.Close()

	input := must(dc.NewInput(durableclause.Source(`agent_main(Side) :- Area is Side * Side, answer(Area).`), durableclause.RunOptions{}))
	rows := must(durableclause.NewRows([]string{"side"}, []any{3}, []any{4}))
	batch := must(dc.SubmitBatch(ctx, "", durableclause.BatchSettings{Run: input}, rows))
	must(batch.Wait(ctx))
	_, results, err := batch.Results(ctx)
	if err != nil {
		log.Panic(err)
	}
	for _, result := range results {
		if result.Status == event.Completed {
			fmt.Println(result.Row, *result.Answer)
		}
	}
	// Output:
	// 1 9
	// 2 16
}

func ExampleSchedule_Create() {
	ctx := context.Background()
	dc := must(config.Dial(ctx))
	defer dc.Close()

	input := must(dc.NewInput(durableclause.Source(`agent_main :- answer("Good morning").`), durableclause.RunOptions{}))
	schedule := dc.Schedule("morning")
	if err := schedule.Create(ctx, durableclause.ScheduleSettings{
		Timing: durableclause.Timing{Cron: "0 7 * * *", TimeZone: "Europe/Oslo"},
		Job:    durableclause.BatchSettings{Run: input},
	}, false); err != nil {
		log.Panic(err)
	}
	defer func() { _ = schedule.Delete(ctx) }()
	fmt.Println(must(schedule.State(ctx)).Next[0].Format("15:04"))
	// Output: 07:00
}

// Skills are added to a Temporal client and worker of your own, and your workflow starts one as its child.
func ExampleStartChild() {
	greet := func(ctx workflow.Context, name string) (string, error) {
		skill := durableclause.Source(`agent_main(Name) :- answer("Hello, {Name}").`)
		child, err := durableclause.StartChild(ctx, skill, durableclause.RunOptions{Args: []any{name}})
		if err != nil {
			return "", err
		}
		return child.Result(ctx)
	}

	ctx := context.Background()
	settings := must(config.Load())
	settings.Client.TaskQueue = "greetings"
	yourOptions := must(durableclause.TemporalOptions(ctx, settings.Client))
	yourOptions.Logger = quiet
	yourClient := must(client.Dial(yourOptions))
	defer yourClient.Close()

	dc := must(durableclause.Wrap(ctx, yourClient, settings.Client))
	defer dc.Close()
	skills := must(worker.New(ctx, dc, settings.Worker))
	yourWorker := temporalworker.New(yourClient, "greetings", temporalworker.Options{Plugins: []temporalworker.Plugin{skills.Plugin()}})
	yourWorker.RegisterWorkflowWithOptions(greet, workflow.RegisterOptions{Name: "Greet"})
	if err := yourWorker.Start(); err != nil {
		log.Panic(err)
	}
	defer yourWorker.Stop()

	var greeting string
	if err := must(yourClient.ExecuteWorkflow(ctx, client.StartWorkflowOptions{TaskQueue: "greetings"}, "Greet", "Ada")).Get(ctx, &greeting); err != nil {
		log.Panic(err)
	}
	fmt.Println(greeting)
	// Output: Hello, Ada
}
