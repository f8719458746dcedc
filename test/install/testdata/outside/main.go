// Command outside uses the SDK from another module. With "start" it submits a run and hangs in its tool, to be killed.
// With "attach" it takes the run up again.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/config"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/tool"
	"github.com/durableclause/durableclause/worker"
)

const skill = `agent_main :-
    output("writing"),
    task("Report on tidal power. Store it in Report.", string(Report)),
    exec(send(Report), Receipt),
    answer("{Report} {Receipt}").`

type letter struct {
	Text string `json:"text"`
}

func send(ctx context.Context, _ letter) (string, error) {
	call := tool.CallOf(ctx)
	if os.Args[1] == "start" {
		fmt.Println(call.IdempotencyKey)
		<-ctx.Done()
	}
	return fmt.Sprintf("Sent on attempt %d with the key %s", call.Attempt, call.IdempotencyKey), ctx.Err()
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	settings, err := config.Load()
	if err != nil {
		return err
	}
	settings.Client.TaskQueue = "letters"
	settings.Worker.GoTools = []tool.Tool{tool.New("send", "Send a letter.", send, tool.Options{})}
	client, err := durableclause.Dial(ctx, settings.Client)
	if err != nil {
		return err
	}
	defer client.Close()
	w, err := worker.Start(ctx, client, settings.Worker)
	if err != nil {
		return err
	}
	defer w.Stop()

	const id = "letter-1"
	var follow durableclause.FollowOptions
	if os.Args[1] == "start" {
		if _, err := client.SubmitSource(ctx, skill, durableclause.RunOptions{ID: id}); err != nil {
			return err
		}
	} else {
		follow.OnEvent = func(e durableclause.Event) {
			if e.Type == event.Output {
				fmt.Println("output:", e.Content)
			}
		}
	}
	answer, err := client.Run(id).Follow(ctx, follow)
	fmt.Println(answer)
	return err
}
