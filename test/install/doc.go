// Package install holds the tests of what people get: the installed command, the release archive, and the module as a dependency.
package install
