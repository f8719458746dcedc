package deploy

import (
	"net/netip"
	"slices"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/durableclause/durableclause/deploy/charttest"
)

// These tests read the policy by the API's rules. They connect to nothing.

// destination is an address outside the cluster, or else a namespace with a pod whose k8s-app label is app.
type destination struct {
	where, app string
	port       int32
}

func selects(t *testing.T, selector *metav1.LabelSelector, set labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	must(t, err)
	return parsed.Matches(set)
}

func (d destination) isPeer(t *testing.T, peer networkingv1.NetworkPolicyPeer) bool {
	address, err := netip.ParseAddr(d.where)
	if isPod := err != nil; isPod != (peer.IPBlock == nil) {
		return false
	}
	if block := peer.IPBlock; block != nil {
		holds := func(cidr string) bool { return netip.MustParsePrefix(cidr).Contains(address) }
		return holds(block.CIDR) && !slices.ContainsFunc(block.Except, holds)
	}
	inNamespace := d.where == charttest.Namespace
	if peer.NamespaceSelector != nil {
		inNamespace = selects(t, peer.NamespaceSelector, labels.Set{"kubernetes.io/metadata.name": d.where})
	}
	return inNamespace && (peer.PodSelector == nil || selects(t, peer.PodSelector, labels.Set{"k8s-app": d.app}))
}

func (d destination) isOpen(t *testing.T, policy networkingv1.NetworkPolicySpec) bool {
	return slices.ContainsFunc(policy.Egress, func(rule networkingv1.NetworkPolicyEgressRule) bool {
		toPort := slices.ContainsFunc(rule.Ports, func(p networkingv1.NetworkPolicyPort) bool { return p.Port.IntVal == d.port })
		toPeer := slices.ContainsFunc(rule.To, func(peer networkingv1.NetworkPolicyPeer) bool { return d.isPeer(t, peer) })
		return (toPort || len(rule.Ports) == 0) && (toPeer || len(rule.To) == 0)
	})
}

func TestWhereCommandsMayConnect(t *testing.T) {
	t.Parallel()
	at := func(where string, port int32) destination { return destination{where: where, port: port} }
	dns := destination{where: "kube-system", app: "kube-dns", port: 53}
	public := at("198.51.100.7", 443)
	publicIPv6 := at("2001:db8:2::7", 443)
	neverOpen := []destination{
		at("169.254.169.254", 80), at("169.254.170.23", 80), at("100.100.100.200", 80), at("168.63.129.16", 80), at("fd00:ec2::254", 80),
		at("64:ff9b::a9fe:a9fe", 80), at("fe80::1", 80), at("10.96.0.1", 443), at("172.20.0.1", 443), at("192.168.1.5", 10250),
		at("default", 443), at("kube-system", 53), at("temporal", 5432), at(charttest.Namespace, 8080),
	}
	cluster := charttest.Example(t, "cluster")
	for name, c := range map[string]struct {
		component    string
		values       []charttest.Values
		open, closed []destination
	}{
		"by default": {"tools", []charttest.Values{cluster}, []destination{dns, public, at("temporal", 7233), at("nats", 4222)}, []destination{publicIPv6}},
		"with IPv6 and the cluster's ranges": {
			"tools", []charttest.Values{cluster, everything},
			[]destination{public, publicIPv6, at("monitoring", 4318)}, []destination{at("203.0.113.9", 443), at("2001:db8:1::9", 443)},
		},
		"with other forms of address": {
			"tools", []charttest.Values{cluster, `
temporal: {address: "10.1.2.3:7233"}
nats: {url: "nats://nats-0.nats.bus.svc.cluster.local,tls://[fd12::5]:4223"}
blobs: {endpoint: "http://minio:9000/"}
telemetry: {endpoint: "https://otel.watch.svc"}`},
			[]destination{at("10.1.2.3", 7233), at("bus", 4222), at("fd12::5", 4223), at(charttest.Namespace, 9000), at("watch", 443)},
			[]destination{at("10.1.2.4", 7233), at("10.1.2.3", 22), at("other", 9000)},
		},
		"with rules of one's own": {
			"tools", []charttest.Values{cluster, `
networkPolicy:
  internet: {ipv4: false}
  servers: {temporal: [{to: [{ipBlock: {cidr: 10.9.0.0/24}}]}]}
  egress: [{to: [{podSelector: {matchLabels: {k8s-app: searxng}}}], ports: [{port: 8888}]}]`},
			[]destination{at("10.9.0.4", 7233), {where: charttest.Namespace, app: "searxng", port: 8888}}, []destination{public, at("temporal", 7233)},
		},
		"in one pod": {"one-pod", []charttest.Values{charttest.Example(t, "one-pod")}, []destination{dns, public}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			release := charttest.Render(t, c.values...)
			policy := charttest.Get[networkingv1.NetworkPolicy](t, release, "NetworkPolicy/dcctl-commands").Spec
			equal(t, "the policy selects the pod", selects(t, &policy.PodSelector, release.Pod(t, c.component).Labels), true)
			for _, d := range slices.Concat(c.open, c.closed, neverOpen) {
				if got := d.isOpen(t, policy); got != slices.Contains(c.open, d) {
					t.Errorf("%+v is open: %v", d, got)
				}
			}
		})
	}
}
