package main

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

type toolCall struct{ name, arguments string }

var (
	orderPattern = regexp.MustCompile(`Step (\S+): (\w+) (.*)`)
	foundPattern = regexp.MustCompile(`\w+-of-[\w@-]+`)
)

// replyTo returns the step that a request belongs to, and the model's answer, which depends on the request alone.
func replyTo(request modeltest.Request) (step string, reply toolCall) {
	order := orderPattern.FindStringSubmatch(request.Task)
	if order == nil {
		return request.Task, giveUp
	}
	step = fmt.Sprint(order[1], "#", len(request.Results)+1)
	verb := order[2]
	text := order[3]
	words := strings.Fields(text)
	number, _ := strconv.Atoi(words[0])
	switch verb {
	case "square":
		return step, finish(strconv.Itoa(number * number))
	case "shout":
		return step, finishWithText(strings.ToUpper(text))
	case "repeat":
		return step, finishWithText(strings.Repeat(words[1], number))
	case "measure":
		return step, finishWithText(strconv.Itoa(len(text)))
	case "count":
		return step, finishWithText(strconv.Itoa(countInstructions(request)))
	case "look_up":
		if done := len(request.Results); done < len(words) {
			return step, toolCall{name: verb, arguments: `{"Word":` + modeltest.Quote(words[done]) + `}`}
		}
		return step, finishWithText(strings.Join(foundPattern.FindAllString(strings.Join(request.Results, " "), -1), " "))
	}
	return step, giveUp
}

var giveUp = toolCall{name: "finish", arguments: `{"success":false,"reason":"the order is not understood"}`}

func finish(result string) toolCall {
	return toolCall{name: "finish", arguments: `{"success":true,"Result":` + result + `}`}
}

func finishWithText(text string) toolCall { return finish(modeltest.Quote(text)) }

func countInstructions(request modeltest.Request) (count int) {
	for _, message := range request.Messages {
		if message.Role == "user" && orderPattern.MatchString(message.Content) {
			count++
		}
	}
	return count
}

var (
	rateLimited = modeltest.Fail(http.StatusTooManyRequests, "rate_limit_exceeded", "Slow down.", "Retry-After", "1")
	serverError = modeltest.Fail(http.StatusInternalServerError, "server_error", "Something broke.")
	// The call in these frames is whole and wrong, so only the missing end tells that the reply is not.
	unfinished = modeltest.Frames(modeltest.Delta(`{"content":"half a"}`), modeltest.Delta(
		`{"tool_calls":[{"index":0,"id":"cut","type":"function","function":{"name":"finish","arguments":`+modeltest.Quote(finishWithText("cut").arguments)+`}}]}`))
)

// cutStream ends a reply early: in good order for about half of all requests, and for the rest by breaking the connection.
func cutStream(w http.ResponseWriter, r *http.Request) {
	unfinished(w, r)
	if r.ContentLength%2 == 0 {
		_ = http.NewResponseController(w).Flush() // The client may have gone.
		panic(http.ErrAbortHandler)
	}
}
