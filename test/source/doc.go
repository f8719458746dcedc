// Package source holds the tests of the rules of style that no linter has.
package source
