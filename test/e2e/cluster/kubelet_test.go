//go:build linux && (amd64 || arm64)

package cluster

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/durableclause/durableclause/activities/tools/sandbox/podtest"
	"github.com/durableclause/durableclause/deploy/charttest"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

// kubelet runs the chart's pods as they are rendered, with their mounts at their own paths.
// Only the listening addresses are changed, to free ports on loopback.
type kubelet struct {
	*e2e.World
	release charttest.Release
	// program is the image's dcctl.
	program string
	secrets map[string]map[string]string
	// claim is the folder for a persistent volume.
	claim string
	// console is where that role serves its pages.
	console string
}

type pod struct {
	*e2e.World
	name, address, logFile string
	spec                   corev1.PodSpec
	container              podtest.Container
	process                podtest.Process
	exited                 chan struct{}
}

func (k kubelet) secret(name, key string) string {
	value, found := k.secrets[name][key]
	if !found {
		k.Fatalf("the pod needs %s of the Secret %s", key, name)
	}
	return value
}

func (k kubelet) environment(container corev1.Container) (env []string) {
	for _, source := range container.EnvFrom {
		for name, value := range k.secrets[source.SecretRef.Name] {
			env = append(env, name+"="+value)
		}
	}
	for _, variable := range container.Env {
		if from := variable.ValueFrom; from != nil {
			variable.Value = k.secret(from.SecretKeyRef.Name, from.SecretKeyRef.Key)
		}
		env = append(env, variable.Name+"="+variable.Value)
	}
	return env
}

// fill returns a new folder with a volume's files.
func (k kubelet) fill(volume corev1.Volume) string {
	folder, files := k.TempDir(), map[string]string{}
	project := func(secret string, items []corev1.KeyToPath) {
		for _, item := range items {
			files[item.Path] = k.secret(secret, item.Key)
		}
	}
	switch {
	case volume.ConfigMap != nil:
		files = charttest.Get[corev1.ConfigMap](k, k.release, "ConfigMap/"+volume.ConfigMap.Name).Data
	case volume.Secret != nil:
		project(volume.Secret.SecretName, volume.Secret.Items)
	case volume.Projected != nil:
		for _, source := range volume.Projected.Sources {
			project(source.Secret.Name, source.Secret.Items)
		}
	}
	for name, content := range files {
		k.Must(os.WriteFile(filepath.Join(folder, name), []byte(content), 0o440))
	}
	return folder
}

func (k kubelet) mounts(spec corev1.PodSpec) []podtest.Mount {
	users := filepath.Join(k.TempDir(), "passwd")
	k.Must(os.WriteFile(users, []byte("dcctl:x:"+charttest.Instruction(k, "runtime", "USER")+"::/var/lib/dcctl:/bin/sh\n"), 0o444))
	mounts := []podtest.Mount{{Source: k.program, At: podtest.Programs + "/dcctl"}, {Source: users, At: "/etc/passwd"}}
	for _, mount := range spec.Containers[0].VolumeMounts {
		folder := k.claim
		if i := slices.IndexFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name }); i >= 0 {
			folder = k.fill(spec.Volumes[i])
		}
		mounts = append(mounts, podtest.Mount{Source: filepath.Join(folder, mount.SubPath), At: mount.MountPath, Writable: !mount.ReadOnly})
	}
	return mounts
}

// start returns once a component's pod passes its three probes.
func (k kubelet) start(component string) *pod {
	k.Helper()
	charttest.Program(k, "tini")
	p := &pod{
		World: k.World, name: component, address: k.UnusedAddress(), logFile: filepath.Join(k.TempDir(), "log"),
		spec: k.release.Pod(k, component).Spec, exited: make(chan struct{}),
	}
	container := p.spec.Containers[0]
	p.container = podtest.Container{
		User: int(*p.spec.SecurityContext.RunAsUser), Mounts: k.mounts(p.spec), UserNamespaces: p.spec.HostUsers != nil,
		Argv: append(charttest.Entrypoint(k), container.Args...),
		Env:  append(k.environment(container), "HOME=/var/lib/dcctl"),
	}
	port := ":" + strconv.Itoa(int(container.Ports[0].ContainerPort))
	if i := slices.Index(p.container.Env, "DCCTL_LISTEN="+port); i >= 0 {
		p.container.Env[i] = "DCCTL_LISTEN=" + p.address
	} else if i := slices.Index(p.container.Argv, port); i >= 0 {
		p.container.Argv[i] = p.address
	} else {
		k.Fatalf("%s does not listen on its port", component)
	}
	if len(container.Ports) > 1 {
		i := slices.Index(p.container.Env, "DCCTL_CONSOLE_LISTEN=:"+strconv.Itoa(int(container.Ports[1].ContainerPort)))
		e2e.Equal(k.World, component+" listens on its second port", i >= 0, true)
		p.container.Env[i] = "DCCTL_CONSOLE_LISTEN=" + k.console
	}

	log, err := os.Create(p.logFile)
	k.Must(err)
	defer log.Close()
	p.process = p.container.Command(k)
	p.process.Stdout = log
	p.process.Stderr = log
	k.Must(p.process.Start())
	go func() {
		defer close(p.exited)
		_ = p.process.Wait() // stopped reads the exit code.
	}()
	k.Cleanup(func() {
		<-p.exited
		if k.Failed() {
			k.Logf("the log of %s:\n%.6000s", component, p.log())
		}
	})
	for _, probe := range []*corev1.Probe{container.StartupProbe, container.LivenessProbe, container.ReadinessProbe} {
		k.Until(component+" to pass "+probe.HTTPGet.Path, func() bool { return p.passes(probe) })
	}
	return p
}

func (p *pod) log() string {
	text, err := os.ReadFile(p.logFile)
	p.Must(err)
	return string(text)
}

func (p *pod) get(path string) (status int, body string) {
	select {
	case <-p.exited:
		p.Fatalf("%s has exited", p.name)
	default:
	}
	response, err := http.Get("http://" + p.address + path)
	if err != nil {
		return 0, ""
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	p.Must(err)
	return response.StatusCode, string(text)
}

func (p *pod) passes(probe *corev1.Probe) bool {
	e2e.Equal(p.World, "the probe's port", probe.HTTPGet.Port.StrVal, p.spec.Containers[0].Ports[0].Name)
	status, _ := p.get(probe.HTTPGet.Path)
	return status == http.StatusOK
}

// stopped requires a pod that was terminated to exit with 0 within its grace period.
func (p *pod) stopped() {
	p.Helper()
	select {
	case <-p.exited:
		e2e.Equal(p.World, "the exit code of "+p.name, p.process.ProcessState.ExitCode(), 0)
	case <-time.After(time.Duration(*p.spec.TerminationGracePeriodSeconds) * time.Second):
		p.Fatalf("%s outlived its grace period", p.name)
	}
}

// exec is kubectl exec: another process with the container's files and environment.
func (p *pod) exec(input string, argv ...string) e2e.Result {
	container := p.container
	container.Argv = argv
	command := container.Command(p)
	command.Stdin = strings.NewReader(input)
	return p.Capture(command.Cmd, argv)
}
