package worker

import (
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/activities/jobs"
	"github.com/durableclause/durableclause/activities/tools/egress"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/ordered"
	"github.com/durableclause/durableclause/workflows/batch"
	"github.com/durableclause/durableclause/workflows/gate"
	"github.com/durableclause/durableclause/workflows/notify"
	"github.com/durableclause/durableclause/workflows/run"
	"github.com/durableclause/durableclause/workflows/schedule"
	"github.com/durableclause/durableclause/workflows/wave"
)

// registry is what a Temporal worker and its plugins have in common.
type registry interface {
	RegisterWorkflowWithOptions(function any, options workflow.RegisterOptions)
	RegisterActivityWithOptions(function any, options activity.RegisterOptions)
}

// register adds all that the runs' own task queue can hold.
func (w *Worker) register(r registry) {
	workflows := w.workflows()
	for _, name := range ordered.Keys(workflows) {
		r.RegisterWorkflowWithOptions(workflows[name], workflow.RegisterOptions{Name: name})
	}
	registerActivities(r, w.commonActivities())
	for _, role := range api.Roles {
		functions := w.activitiesOf(role)
		if !w.has(role) {
			for name := range functions {
				functions[name] = passOn
			}
		}
		registerActivities(r, functions)
	}
}

func registerActivities(r registry, functions map[string]any) {
	for _, name := range ordered.Keys(functions) {
		r.RegisterActivityWithOptions(functions[name], activity.RegisterOptions{Name: name})
	}
}

func (w *Worker) workflows() map[string]any {
	console := w.client.Options().Console
	runs := &run.Workflow{
		Roles:            w.options.Roles,
		HeartbeatTimeout: w.options.HeartbeatTimeout,
		Console:          console,
		NewLease:         func() run.Lease { return w.journal.Machines.Lease("") },
	}
	if w.options.Telemetry != nil {
		runs.Observer = w.options.Telemetry
	}
	waves := wave.Workflow{Roles: w.options.Roles, HeartbeatTimeout: w.options.HeartbeatTimeout}
	return map[string]any{
		api.WaveName:          waves.Wave,
		api.CheckDeferralName: waves.CheckDeferral,
		api.RunName:           runs.Start,
		api.ListToolsName:     runs.ListTools,
		api.RetryLinkName:     run.RetryLink,
		api.GateName:          gate.Workflow{HeartbeatTimeout: w.options.HeartbeatTimeout}.Gate,
		api.BatchName:         batch.Workflow{Console: console}.Batch,
		api.FireName:          schedule.Workflow{Console: console}.Fire,
		api.NotifyName:        notify.Notify,
	}
}

// activitiesOf returns those that only a worker of the role may run.
func (w *Worker) activitiesOf(role Role) map[string]any {
	switch role {
	case api.ModelRole:
		return map[string]any{
			api.ModelTurnName:     w.model.ModelTurn,
			api.ServeLineName:     w.model.ServeLine,
			api.CheckDeferralName: w.model.CheckDeferral,
			api.PlanWaveName:      w.model.PlanWave,
			api.SendJobName:       w.model.SendJob,
			api.PollJobName:       w.model.PollJob,
			api.CancelJobName:     w.model.CancelJob,
			api.CollectJobName:    w.model.CollectJob,
			api.ClearJobName:      w.model.ClearJob,
		}
	case api.ToolsRole:
		return map[string]any{
			api.RunToolName:         w.tools.RunTool,
			api.CollectCallName:     w.tools.CollectCall,
			api.ListToolsName:       w.tools.ListTools,
			api.DescribeSandboxName: w.tools.DescribeSandbox,
		}
	}
	return nil
}

// commonActivities returns those that need no role.
func (w *Worker) commonActivities() map[string]any {
	batches := jobs.Batches{Client: w.client, Machines: w.journal.Machines, Attempts: w.attempts}
	schedules := jobs.Schedules{Client: w.client}
	webhooks := jobs.Webhooks{
		Home:  w.client.Options().Home,
		Guard: egress.Guard{AllowPrivate: w.options.Tools.AllowPrivate},
		Links: jobs.NewNoticeLinks(w.client),
	}
	if w.options.NotifyAnywhere {
		webhooks.Guard.AllowPrivate = []string{"*"}
	}
	tryTool := w.tools.DeclineTool
	if w.has(api.ToolsRole) {
		tryTool = w.tools.TryToolLocally
	}
	return map[string]any{
		api.TryToolLocallyName:  tryTool,
		api.AdvanceName:         w.journal.Advance,
		api.SealJournalName:     w.journal.SealJournal,
		api.PublishName:         w.events.Publish,
		api.StoreMessagesName:   w.model.StoreMessages,
		api.BilledUsageName:     w.model.BilledUsage,
		api.DeferCallName:       w.model.DeferCall,
		api.TakeReplyName:       w.model.TakeReply,
		api.UseFileName:         w.files.UseFile,
		api.MergeFilesName:      w.files.MergeFiles,
		api.PlaceScriptsName:    w.files.PlaceScripts,
		api.ReturnFilesName:     w.files.ReturnFiles,
		api.PrepareRowsName:     batches.PrepareRows,
		api.CopyRowsName:        batches.CopyRows,
		api.FindEndedRowsName:   batches.FindEndedRows,
		api.StoreResultsName:    batches.StoreResults,
		api.StoreSnapshotName:   batches.StoreSnapshot,
		api.PrepareLastStepName: batches.PrepareLastStep,
		api.WriteResultsName:    batches.WriteResults,
		api.WriteAnswerName:     schedules.WriteAnswer,
		api.ConfirmFiringName:   schedules.ConfirmFiring,
		api.PrepareFiringName:   schedules.PrepareFiring,
		api.FindChangesName:     schedules.FindChanges,
		api.RememberAnswersName: schedules.RememberAnswers,
		api.CheckStartName:      jobs.Starts{Client: w.client}.CheckStart,
		api.SendWebhookName:     webhooks.SendWebhook,
	}
}
