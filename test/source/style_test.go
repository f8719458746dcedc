package source

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/internal/testkit/checkout"
)

func TestEachChangeOfStateIsAStatementOfItsOwn(t *testing.T) {
	root := checkout.Path(t)
	checked := 0
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), "."):
			return filepath.SkipDir
		case filepath.Ext(path) != ".go":
			return nil
		}
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		checked++
		for _, problem := range findDenseStatements(files, file) {
			t.Error(problem)
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d files: %v", checked, err)
	}
}

func TestDenseStatementsAreFound(t *testing.T) {
	for statement, isDense := range map[string]bool{
		"if n++; n > 1 {}":                    true,
		"if err = f(); err != nil {}":         true,
		"if ok {} else if f(); ok {}":         true,
		"switch n = f(); n {}":                true,
		"switch f(); v := x.(type) {}":        true,
		"a.x, a.y = 1, 2":                     true,
		"a, b = b, c":                         true,
		"if err := f(); err != nil {}":        false,
		"a, err = f()":                        false,
		"a, b := 1, 2":                        false,
		"list[i], list[j] = list[j], list[i]": false,
	} {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, "", "package p; func _() { "+statement+" }", 0)
		if err != nil {
			t.Fatal(err)
		}
		if found := findDenseStatements(files, file); (len(found) > 0) != isDense {
			t.Errorf("%s: found %q", statement, found)
		}
	}
}

func findDenseStatements(files *token.FileSet, file *ast.File) (problems []string) {
	report := func(node ast.Node, problem string) {
		problems = append(problems, fmt.Sprintf("%s: %s", files.Position(node.Pos()), problem))
	}
	ast.Inspect(file, func(node ast.Node) bool {
		if header := headerOf(node); header != nil && !isDeclaration(header) {
			report(header, "the header of a condition changes state; put that on a line before it")
		}
		if assignment, ok := node.(*ast.AssignStmt); ok && len(assignment.Rhs) > 1 && !isDeclaration(assignment) && !isSwap(assignment) {
			report(assignment, "one statement makes several assignments; give each a line")
		}
		return true
	})
	return problems
}

// headerOf returns the statement before the condition of an if or switch, or nil.
func headerOf(node ast.Node) ast.Stmt {
	switch node := node.(type) {
	case *ast.IfStmt:
		return node.Init
	case *ast.SwitchStmt:
		return node.Init
	case *ast.TypeSwitchStmt:
		return node.Init
	}
	return nil
}

func isDeclaration(statement ast.Stmt) bool {
	assignment, ok := statement.(*ast.AssignStmt)
	return ok && assignment.Tok == token.DEFINE
}

func isSwap(assignment *ast.AssignStmt) bool {
	reversed := slices.Clone(assignment.Rhs)
	slices.Reverse(reversed)
	return slices.EqualFunc(assignment.Lhs, reversed, func(a, b ast.Expr) bool { return types.ExprString(a) == types.ExprString(b) })
}
