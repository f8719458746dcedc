// Package deploy holds the Helm chart and its tests. Those that run the chart's pods are in cmd/dcctl.
package deploy
