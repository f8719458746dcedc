package web

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"
)

const dialTimeout = 8 * time.Second

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour  = netip.MustParsePrefix("2002::/16")

	// reserved is what netip counts as global unicast though it is not on the public internet.
	reserved = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),
		netip.MustParsePrefix("100.64.0.0/10"),    // carrier-grade NAT
		netip.MustParsePrefix("168.63.129.16/32"), // Azure's host agent
		netip.MustParsePrefix("192.0.0.0/24"),     // protocol assignments
		netip.MustParsePrefix("198.18.0.0/15"),    // benchmarking
		netip.MustParsePrefix("240.0.0.0/4"),
		netip.MustParsePrefix("2001::/32"), // Teredo
	}
)

type systemNetwork struct {
	net.Resolver
	net.Dialer
}

// dial connects to the very address that it checked, so that a name cannot change its answer in between.
func (f Fetcher) dial(ctx context.Context, protocol, hostPort string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, refuse("bad URL: %v", err)
	}
	if f.network == nil {
		f.network = &systemNetwork{}
	}
	addresses, err := f.resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	err = refuse("%s is a private or local address, which this worker does not let skills fetch", host)
	for _, address := range addresses {
		if !f.allows(host, address) {
			continue
		}
		limited, stop := context.WithTimeout(ctx, dialTimeout)
		var conn net.Conn
		conn, err = f.network.DialContext(limited, protocol, net.JoinHostPort(address.Unmap().String(), port))
		stop()
		if err == nil {
			return conn, nil
		}
	}
	return nil, err
}

func (f Fetcher) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if address, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{address}, nil
	}
	return f.network.LookupNetIP(ctx, "ip", host)
}

func (f Fetcher) allows(host string, address netip.Addr) bool {
	// No prefix contains an address that has a zone.
	address = address.Unmap().WithZone("")
	return isPublic(address) || slices.ContainsFunc(f.AllowPrivate, func(exception string) bool {
		if prefix, err := netip.ParsePrefix(exception); err == nil {
			return prefix.Contains(address)
		}
		if allowed, err := netip.ParseAddr(exception); err == nil {
			return allowed.Unmap().WithZone("") == address
		}
		return exception == "*" || strings.EqualFold(strings.TrimSuffix(exception, "."), strings.TrimSuffix(host, "."))
	})
}

func isPublic(address netip.Addr) bool {
	bytes := address.As16()
	switch {
	case nat64.Contains(address):
		return isPublic(netip.AddrFrom4([4]byte(bytes[12:])))
	case sixToFour.Contains(address):
		return isPublic(netip.AddrFrom4([4]byte(bytes[2:6])))
	case address.Is6() && !globalIPv6.Contains(address):
		return false
	}
	return address.IsGlobalUnicast() && !address.IsPrivate() &&
		!slices.ContainsFunc(reserved, func(prefix netip.Prefix) bool { return prefix.Contains(address) })
}
