package stack

import (
	"fmt"
	"os"
	"os/user"
)

// UserName is recorded with what this user settles.
func UserName() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return fmt.Sprint("uid ", os.Getuid())
}
