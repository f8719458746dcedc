// Package deploy holds the Helm chart and its tests. Those that run the chart's pods are in test/e2e/cluster.
package deploy
