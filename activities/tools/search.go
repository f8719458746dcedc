package tools

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/durableclause/durableclause/activities/attempt"
	"github.com/durableclause/durableclause/activities/tools/web"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/tool"
)

func init() {
	implement(hosttool.WebSearch, search)
	implement(hosttool.NewsSearch, search)
}

type searchArgs struct {
	Query     string `json:"query"`
	Count     int    `json:"count"`
	Freshness string `json:"freshness"`
}

func search(ctx context.Context, call *Call, args searchArgs) (json.RawMessage, error) {
	service := web.Search{SearXNG: call.Toolbox.settings.SearXNG, BraveKey: call.Toolbox.settings.BraveKey}
	find := service.Web
	if call.invocation.Name == hosttool.NewsSearch {
		find = service.News
	}
	results, err := find(ctx, web.Query{Text: args.Query, Count: args.Count, Freshness: args.Freshness})
	return jsonterm.Quote(results), searchError(call, err)
}

func searchError(call *Call, err error) error {
	_, isRefusal := errors.AsType[*web.Refusal](err)
	busy, isBusy := errors.AsType[*web.Busy](err)
	switch {
	case isRefusal, errors.Is(err, web.ErrNotSetUp):
		// A service that is missing or refuses the key is the operator's to mend, and no fallback clause should hide that.
		return tool.Throw(err)
	case !isBusy, call.isLastNetworkAttempt():
		return err
	case busy.RetryAfter > time.Hour:
		// A wait of days is a quota that is spent.
		return tool.Throw(err)
	}
	return tool.RetryAfter(err, attempt.RetryDelay(call.Try, busy.RetryAfter))
}
