package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// workerRoles give each role two workers.
var workerRoles = [][]string{{"workflows", "model", "tools"}, {"workflows"}, {"model", "tools"}}

func (c *Cluster) addWorker(roles []string, modelURL string) (*Process, error) {
	name := "worker-" + strings.Join(roles, "-")
	home, err := c.folder(name)
	if err != nil {
		return nil, err
	}
	port, err := c.ports.one()
	if err != nil {
		return nil, err
	}
	env := append(slices.Clone(c.Env), "PATH="+os.Getenv("PATH"), "HOME="+home, "TMPDIR="+home, "DCCTL_HOME="+home+"/dcctl",
		"DCCTL_ROLES="+strings.Join(roles, ","), "DCCTL_LISTEN="+address(port))
	if slices.Contains(roles, "model") {
		env = append(env, "OPENAI_BASE_URL="+modelURL, "OPENAI_API_KEY=scripted")
	}
	worker := c.add(&Process{Name: name, probe: isReady(port), command: func() *exec.Cmd {
		command := exec.Command(c.programs.Dcctl, "worker")
		command.Dir, command.Env = home, env
		return command
	}})
	c.Workers = append(c.Workers, worker)
	return worker, nil
}

func isReady(port int) func(context.Context) error {
	return func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("http://%s/readyz", address(port)), nil)
		if err != nil {
			return err
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return errors.New(response.Status)
		}
		return nil
	}
}
