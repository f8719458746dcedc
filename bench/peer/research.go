package peer

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

// This file is a research job as a team would write it by hand. Only its bill is measured, so it uses local
// activities, which take less time and send the same requests.

// Prompts are the job's words. {Name} stands for a row's cell or an earlier answer.
type Prompts struct{ System, ReadPage, Profile, Event, Rating string }

// Row is the input of Research.
type Row struct {
	Company, Website string
	Prompts          Prompts
}

// Answer is its result.
type Answer struct {
	Profile json.RawMessage `json:"profile"`
	Event   json.RawMessage `json:"event"`
	Rating  json.RawMessage `json:"rating"`
}

const (
	quoteFields = `"quote":{"type":"string","description":"The source's own words."},` +
		`"source":{"type":"string","description":"The page's address."}},"required":["value","quote","source"]}`
	citedNumber = `{"type":"object","properties":{"value":{"type":"integer"},` + quoteFields
	citedText   = `{"type":"object","properties":{"value":{"type":"string"},` + quoteFields

	profileSchema = `{"type":"object","properties":{"summary":{"type":"string"},"revenue":` + citedNumber + `,"employees":` + citedNumber +
		`,"news_page":{"type":"string"}},"required":["summary","revenue","employees","news_page"]}`
	eventSchema  = `{"type":"object","properties":{"headline":` + citedText + `,"meaning":{"type":"string"}},"required":["headline","meaning"]}`
	ratingSchema = `{"type":"object","properties":{"score":{"type":"integer"},"reason":{"type":"string"}},"required":["score","reason"]}`
	pageSchema   = `{"type":"object","properties":{"Url":{"type":"string"},"Offset":{"type":"integer"}},"required":["Url","Offset"]}`

	mostTurns = 50
)

// StartResearch starts a worker of Research on a task queue.
func StartResearch(temporal client.Client, taskQueue string, claude *Claude, reader *Reader) (worker.Worker, error) {
	w := worker.New(temporal, taskQueue, worker.Options{})
	w.RegisterWorkflowWithOptions(researcher{claude: claude, reader: reader}.research, workflow.RegisterOptions{Name: ResearchName})
	return w, w.Start()
}

// ResearchName is the workflow that takes a Row to its Answer.
const ResearchName = "Research"

type researcher struct {
	claude *Claude
	reader *Reader
}

// research gives the steps that read pages the same tools. With the system text they are then long enough to be cached for all rows.
func (r researcher) research(ctx workflow.Context, row Row) (answer Answer, err error) {
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{ScheduleToCloseTimeout: 5 * time.Minute})
	prompts := row.Prompts
	readPage := tool{Name: "read_page", Description: prompts.ReadPage, Schema: json.RawMessage(pageSchema)}
	tools := []tool{readPage, finishWith(`"Profile":` + profileSchema + `,"Event":` + eventSchema)}

	cells := strings.NewReplacer("{Company}", row.Company, "{Website}", row.Website)
	answer.Profile, err = r.ask(ctx, prompts.System, cells.Replace(prompts.Profile), "Profile", tools...)
	if err != nil {
		return answer, err
	}
	var profile struct {
		NewsPage string `json:"news_page"`
	}
	if err := json.Unmarshal(answer.Profile, &profile); err != nil {
		return answer, err
	}

	// What an event means depends on the profile, which a skill's second task has in its memory.
	question := strings.NewReplacer("{Company}", row.Company, "{Profile.news_page}", profile.NewsPage).Replace(prompts.Event)
	answer.Event, err = r.ask(ctx, prompts.System, fmt.Sprintf("Profile: %s\n%s", answer.Profile, question), "Event", tools...)
	if err != nil {
		return answer, err
	}

	question = strings.NewReplacer("{Profile}", string(answer.Profile), "{Event}", string(answer.Event)).Replace(prompts.Rating)
	answer.Rating, err = r.ask(ctx, "", question, "Rating", finishWith(`"Rating":`+ratingSchema))
	return answer, err
}

func finishWith(outputs string) tool {
	return tool{
		Name:        "finish",
		Description: "Give the output that the user has named, and no other.",
		Schema:      json.RawMessage(`{"type":"object","properties":{` + outputs + `}}`),
	}
}

// ask lets the model read pages until it calls finish, and returns the output that it gives there.
func (r researcher) ask(ctx workflow.Context, system, question, output string, tools ...tool) (json.RawMessage, error) {
	asked := turn{
		System:   system,
		Tools:    tools,
		Messages: []message{{Role: "user", Content: []block{{Type: "text", Text: question}}}},
		MayGoOn:  len(tools) > 1,
	}
	for range mostTurns {
		var reply message
		if err := workflow.ExecuteLocalActivity(ctx, r.claude.reply, asked).Get(ctx, &reply); err != nil {
			return nil, err
		}
		results := message{Role: "user"}
		for _, call := range reply.Content {
			if call.Type != "tool_use" {
				continue
			}
			if call.Name == "finish" {
				var outputs map[string]json.RawMessage
				err := json.Unmarshal(call.Input, &outputs)
				return outputs[output], err
			}
			result := block{Type: "tool_result", CallID: call.ID}
			if err := workflow.ExecuteLocalActivity(ctx, r.reader.readPage, call.Input).Get(ctx, &result.Content); err != nil {
				return nil, err
			}
			results.Content = append(results.Content, result)
		}
		asked.Messages = append(asked.Messages, reply, results)
	}
	return nil, fmt.Errorf("the model gave no %s in %d turns", output, mostTurns)
}
