// Package source holds the tests of the rules of style that no linter has, and of the links in the docs.
package source
