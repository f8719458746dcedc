package main

import (
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// withTasksAnswered scripts the model for work that does so many runs of twentyTasks, and checks that it did.
func withTasksAnswered[T any](model *modeltest.Server, runs int, callTakes time.Duration, work func() T) T {
	reply := modeltest.Finish(`"R":"r"`)
	model.Use(func(modeltest.Request) http.HandlerFunc {
		time.Sleep(callTakes)
		return reply
	})
	result := work()
	if calls := len(model.Requests("")); calls != runs*twentyTasks.Tasks {
		panic(fmt.Sprint("the model was called ", calls, " times"))
	}
	return result
}

func runAtOnce(count int, run func()) {
	var runs sync.WaitGroup
	for range count {
		runs.Go(run)
	}
	runs.Wait()
}
