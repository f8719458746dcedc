package console

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/ordered"
)

// progressEvery is how often a person who settles many requests hears how far that has come.
const progressEvery = 500 * time.Millisecond

var errOnlyReads = &failure{Status: http.StatusForbidden, Title: "This link only reads", Text: "This link was not made to settle requests."}

func settle(v *visit) error {
	ctx, cancel := v.actionContext()
	defer cancel()
	if !v.access().MaySettle {
		return errOnlyReads
	}
	shown, ok := decodeShown(v.r.PostForm["requests"])
	if !ok || len(shown) == 0 {
		return badInput("Select at least one request.")
	}
	response, verb, err := v.response()
	if err != nil {
		return err
	}
	if err := v.mayOpenAll(ctx, shown); err != nil {
		return err
	}
	results := settlements{verb: verb, total: len(shown)}
	reported := time.Now()
	err = v.Client.SettleAll(ctx, shown, response, func(_ durableclause.ShownRequest, err error) {
		results.add(err)
		if time.Since(reported) > progressEvery {
			reported = time.Now()
			v.report(http.StatusOK, outcome{Text: fmt.Sprintf("%s %s of %s so far…", verb, count(results.settled), count(results.total)), Tone: busyTone})
		}
	})
	done := results.outcome()
	if err != nil {
		done = outcome{Text: done.Text + " " + v.explain(err).Text, Tone: badTone}
	}
	v.report(http.StatusOK, done)
	return nil
}

// response also returns the word for having given it.
func (v *visit) response() (_ durableclause.Response, verb string, err error) {
	response := durableclause.Response{By: v.visitor.Name, Reason: strings.TrimSpace(v.param("reason"))}
	switch v.param("response") {
	case "approve":
		response.Approves = true
		return response, "Approved", nil
	case "deny":
		return response, "Denied", nil
	case "decline":
		return response, "Declined", nil
	case "reply":
		reply := strings.ReplaceAll(v.param("reply"), "\r\n", "\n")
		if !utf8.ValidString(reply) {
			return response, "", badInput("The reply is not UTF-8 text.")
		}
		response.Reply = &reply
		return response, "Answered", nil
	}
	return response, "", badInput("Choose whether to approve, deny or reply.")
}

func (v *visit) mayOpenAll(ctx context.Context, shown []durableclause.ShownRequest) error {
	const checksAtOnce = 16
	checks, ctx := errgroup.WithContext(ctx)
	checks.SetLimit(checksAtOnce)
	for _, request := range shown {
		checks.Go(func() error { return v.mayOpen(ctx, request.Run) })
	}
	return checks.Wait()
}

// settlements counts what has come of a response to some requests.
type settlements struct {
	verb           string
	total, settled int
	// others counts the rest, by what had become of them.
	others map[string]int
}

func (s *settlements) add(err error) {
	if err == nil {
		s.settled++
		return
	}
	fate := "no longer open"
	if late, ok := errors.AsType[*durableclause.TooLateError](err); ok {
		fate = "already " + late.Settlement.String()
	}
	if s.others == nil {
		s.others = map[string]int{}
	}
	s.others[fate]++
}

func (s *settlements) outcome() outcome {
	if s.settled == s.total {
		return outcome{Text: fmt.Sprintf("%s %s.", s.verb, plural(s.total, "request")), Tone: goodTone}
	}
	fates := ordered.Keys(s.others)
	if s.total == 1 && len(fates) == 1 {
		return outcome{Text: sentence("your response was not used: the request was " + fates[0]), Tone: warningTone}
	}
	const mostFates = 5
	sentences := []string{fmt.Sprintf("%s %s of %s.", s.verb, count(s.settled), plural(s.total, "request"))}
	for _, fate := range fates[:min(len(fates), mostFates)] {
		verb := "were"
		if s.others[fate] == 1 {
			verb = "was"
		}
		sentences = append(sentences, sentence(fmt.Sprintf("%s %s %s", count(s.others[fate]), verb, fate)))
	}
	if len(fates) > mostFates {
		sentences = append(sentences, "Others had been settled too.")
	}
	return outcome{Text: strings.Join(sentences, " "), Tone: warningTone}
}
