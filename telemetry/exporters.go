package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"

	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetricgrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetrichttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

// The exporters read their own variables. Which of them to use is left to the program.

type protocol string

const (
	noExport protocol = ""
	overHTTP protocol = "http/protobuf"
	overGRPC protocol = "grpc"
)

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// otlpSetting returns the name and value of the variable for one signal, or else of that for all.
func otlpSetting(signal, setting string) (name, value string) {
	name = "OTEL_EXPORTER_OTLP_" + signal + "_" + setting
	if variable(name) == "" {
		name = "OTEL_EXPORTER_OTLP_" + setting
	}
	return name, variable(name)
}

// protocolFor takes TRACES or METRICS. Nothing is sent unless an endpoint or the exporter is named.
func protocolFor(signal string) (protocol, error) {
	exporterName := "OTEL_" + signal + "_EXPORTER"
	exporter := strings.ToLower(variable(exporterName))
	endpointName, endpoint := otlpSetting(signal, "ENDPOINT")
	protocolName, asked := otlpSetting(signal, "PROTOCOL")
	chosen := cmp.Or(protocol(strings.ToLower(asked)), overHTTP)
	switch address, err := url.Parse(endpoint); {
	case strings.EqualFold(variable("OTEL_SDK_DISABLED"), "true"), exporter == "none", exporter == "" && endpoint == "",
		exporter == "prometheus" && signal == "METRICS":
		return noExport, nil
	case exporter != "" && exporter != "otlp":
		return noExport, fmt.Errorf("%s must be otlp or none, not %q", exporterName, exporter)
	case chosen != overHTTP && chosen != overGRPC:
		return noExport, fmt.Errorf("%s must be %s or %s, not %q", protocolName, overHTTP, overGRPC, asked)
	case endpoint != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
		// The exporter would ignore it, and send to its default address.
		return noExport, fmt.Errorf("%s must start with https:// or http://, and name a host", endpointName)
	}
	return chosen, nil
}

func spanExporter(ctx context.Context) (sdktrace.SpanExporter, error) {
	switch chosen, err := protocolFor("TRACES"); chosen {
	case overHTTP:
		return otlptracehttp.New(ctx)
	case overGRPC:
		return otlptracegrpc.New(ctx)
	default:
		return nil, err
	}
}

func metricExporter(ctx context.Context) (sdkmetric.Exporter, error) {
	switch chosen, err := protocolFor("METRICS"); chosen {
	case overHTTP:
		return otlpmetrichttp.New(ctx)
	case overGRPC:
		return otlpmetricgrpc.New(ctx)
	default:
		return nil, err
	}
}
