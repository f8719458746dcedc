package cluster

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

const (
	databaseUser = "temporal"
	// nobody runs PostgreSQL in place of root, which it refuses.
	nobody = 65534
)

// startPostgres returns the port of a server that has Temporal's databases.
func (c *Cluster) startPostgres(ctx context.Context) (port int, err error) {
	port, err = c.ports.one()
	if err != nil {
		return 0, err
	}
	command, err := c.postgresCommands()
	if err != nil {
		return 0, err
	}
	if err := run(command("initdb", "--username="+databaseUser, "--auth=trust", "--no-sync", "--no-locale", "--encoding=UTF8")); err != nil {
		return 0, err
	}
	c.Postgres = c.add(&Process{
		Name: "postgres", includesChildren: true,
		// After SIGTERM it takes no new client and waits for the old ones, which never leave.
		grace: 2 * time.Second,
		command: func() *exec.Cmd {
			// What a killed process wrote stays in the kernel's cache, so syncs (-F) would only cost time.
			// Shared memory in its own folder goes with that.
			return command("postgres", "-F", "-h", loopback, "-p", strconv.Itoa(port), "-k", "", "-N", "200", "-c", "dynamic_shared_memory_type=mmap")
		},
		probe: func(context.Context) error {
			return run(command("pg_isready", "-h", loopback, "-p", strconv.Itoa(port), "-U", databaseUser, "-d", "postgres"))
		},
	})
	c.psql = func(statement string) *exec.Cmd {
		return command("psql", "-X", "-h", loopback, "-p", strconv.Itoa(port), "-U", databaseUser, "-d", "temporal", "-c", statement)
	}
	if err := c.Postgres.Start(ctx); err != nil {
		return 0, err
	}
	return port, run(c.server("schema", port))
}

// LockDatabase holds up every write to a history for so long, since each first locks its shard's row. Reads go on.
func (c *Cluster) LockDatabase(length time.Duration) error {
	return run(c.psql(fmt.Sprintf("BEGIN; LOCK TABLE shards IN EXCLUSIVE MODE; SELECT pg_sleep(%f); COMMIT", length.Seconds())))
}

// postgresCommands makes a data folder, and returns what makes commands of PostgreSQL's programs for it.
func (c *Cluster) postgresCommands() (func(program string, args ...string) *exec.Cmd, error) {
	server, err := exec.LookPath("postgres")
	if err != nil {
		return nil, err
	}
	server, err = filepath.EvalSymlinks(server)
	if err != nil {
		return nil, err
	}
	dir, err := c.folder("postgres")
	if err != nil {
		return nil, err
	}
	var user *syscall.Credential
	if os.Geteuid() == 0 {
		user = &syscall.Credential{Uid: nobody, Gid: nobody}
		err = os.Chmod(c.dir, 0o711)
		if err == nil {
			err = os.Chown(dir, nobody, nobody)
		}
	}
	return func(program string, args ...string) *exec.Cmd {
		command := exec.Command(filepath.Join(filepath.Dir(server), program), args...)
		command.Dir = dir
		command.Env = []string{"PGDATA=" + dir}
		command.SysProcAttr = &syscall.SysProcAttr{Credential: user}
		return command
	}, err
}

func run(command *exec.Cmd) error {
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return nil
}
