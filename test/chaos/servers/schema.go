package main

import (
	"io/fs"

	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/persistence/sql"
	"go.temporal.io/server/common/persistence/sql/sqlplugin"
	"go.temporal.io/server/common/persistence/sql/sqlplugin/postgresql"
	"go.temporal.io/server/common/resolver"
	"go.temporal.io/server/schema"
	versions "go.temporal.io/server/schema/postgresql/v12"
)

// Each database has the name of its schema's folder.
const (
	mainDatabase       = "temporal"
	visibilityDatabase = "visibility"
)

func database(port int, name string) *config.SQL {
	return &config.SQL{
		PluginName: postgresql.PluginName, DatabaseName: name, User: "temporal",
		ConnectAddr: address(port), ConnectProtocol: "tcp", MaxConns: 8, MaxIdleConns: 8,
	}
}

func administer(port int, name string) (sqlplugin.AdminDB, error) {
	return sql.NewSQLAdminDB(sqlplugin.DbKindUnknown, database(port, name), resolver.NewNoopResolver(), log.NewCLILogger(), metrics.NoopMetricsHandler)
}

func createDatabases(port int) error {
	server, err := administer(port, "postgres")
	if err != nil {
		return err
	}
	defer server.Close()
	for name, version := range map[string]string{mainDatabase: versions.Version, visibilityDatabase: versions.VisibilityVersion} {
		if err := server.CreateDatabase(name); err != nil {
			return err
		}
		if err := loadSchema(port, name, version); err != nil {
			return err
		}
	}
	return nil
}

func loadSchema(port int, name, version string) error {
	statements, err := fs.ReadFile(schema.Assets(), "postgresql/v12/"+name+"/schema.sql")
	if err != nil {
		return err
	}
	db, err := administer(port, name)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := db.Exec(string(statements)); err != nil {
		return err
	}
	if err := db.CreateSchemaVersionTables(); err != nil {
		return err
	}
	return db.UpdateSchemaVersion(name, version, version)
}
