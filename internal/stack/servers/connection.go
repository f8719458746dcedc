package servers

import (
	"errors"
	"net/url"
	"reflect"

	"github.com/jmoiron/sqlx"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/metrics"
	temporalsql "go.temporal.io/server/common/persistence/sql"
	"go.temporal.io/server/common/persistence/sql/sqlplugin"
	"go.temporal.io/server/common/resolver"

	"github.com/durableclause/durableclause/internal/ordered"
	"github.com/durableclause/durableclause/internal/stack/servers/prepared"
)

// sharedConnection returns the single connection that Temporal has for all who give the same settings. Closing it leaves it open for the others.
func sharedConnection(settings *config.SQL) (sqlplugin.AdminDB, error) {
	return temporalsql.NewSQLAdminDB(sqlplugin.DbKindUnknown, settings, resolver.NewNoopResolver(), log.NewNoopLogger(), metrics.NoopMetricsHandler)
}

// keepStatementsCompiled replaces that connection with one of package prepared. It comes before the server starts.
func keepStatementsCompiled(settings *config.SQL) error {
	shared, err := sharedConnection(settings)
	if err != nil {
		return err
	}
	defer shared.Close()
	handle, err := handleOf(shared)
	if err != nil || prepared.IsOpened(handle.DB) {
		return err
	}
	if err := handle.Close(); err != nil {
		return err
	}
	handle.DB = prepared.Open(dataSourceName(settings))
	handle.SetMaxOpenConns(1)
	return handle.Ping()
}

// handleOf reads a private field, since Temporal's plugin takes neither a driver nor a connection from outside.
func handleOf(shared sqlplugin.AdminDB) (*sqlx.DB, error) {
	field := reflect.ValueOf(shared).Elem().FieldByName("db")
	if !field.IsValid() || field.Type() != reflect.TypeFor[*sqlx.DB]() {
		return nil, errUnknownPlugin
	}
	return (*sqlx.DB)(field.UnsafePointer()), nil
}

var errUnknownPlugin = errors.New("this version of Temporal keeps its connection to SQLite elsewhere")

// dataSourceName returns the one that Temporal's plugin makes of the settings.
func dataSourceName(settings *config.SQL) string {
	query := url.Values{"_time_format": {"sqlite"}}
	for _, name := range ordered.Keys(settings.ConnectAttributes) {
		value := settings.ConnectAttributes[name]
		if name == "mode" {
			query.Set(name, value)
		} else {
			query.Add("_pragma", name+"="+value)
		}
	}
	return "file:" + settings.DatabaseName + "?" + query.Encode()
}
