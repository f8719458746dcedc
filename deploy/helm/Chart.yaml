apiVersion: v2
name: dcctl
description: Durable Clause's workers, which run DML skills as Temporal workflows
type: application
version: 0.1.0
kubeVersion: ">=1.30.0-0"
