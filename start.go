package durableclause

import (
	"cmp"
	"context"
)

// SubmitSource starts a run of DML text.
func (c *Client) SubmitSource(ctx context.Context, source string, options RunOptions) (*Run, error) {
	return c.SubmitSkill(ctx, Source(source), options)
}

// SubmitFile starts a run of a skill's file, as it and the files that it consults or links are now.
// Those are looked for beside it, and then in the workspace.
func (c *Client) SubmitFile(ctx context.Context, file string, options RunOptions) (*Run, error) {
	skill, err := readSkillWith(file, cmp.Or(options.Workspace, c.options.Defaults.Workspace))
	if err != nil {
		return nil, err
	}
	return c.SubmitSkill(ctx, skill, options)
}

// SubmitSkill checks a skill and starts a run of it, with the client's Defaults for what the options leave out.
// The run outlives ctx and this process. What keeps it from starting is ErrRefused, and wraps engine.Problems if the skill has them.
func (c *Client) SubmitSkill(ctx context.Context, skill Skill, options RunOptions) (*Run, error) {
	input, err := c.NewInput(skill, options)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(checkBeforeRunning(input), Validate(options.ID, input)); err != nil {
		return nil, err
	}
	id := cmp.Or(options.ID, NewID(skill.Name))
	if dir := cmp.Or(options.Workspace, c.options.Defaults.Workspace); dir != "" {
		var notes []string
		input.Workspace, notes, err = c.CaptureWorkspace(ctx, id, dir)
		if err != nil {
			return nil, err
		}
		for _, note := range notes {
			c.options.Temporal.Logger.Warn(note, "run", id)
		}
	}
	return c.Submit(ctx, id, input)
}

// NewInput is RunOptions.Input with the client's Defaults, such as for the Run of BatchSettings.
func (c *Client) NewInput(skill Skill, options RunOptions) (Input, error) {
	return options.WithDefaults(c.options.Defaults).Input(skill)
}
