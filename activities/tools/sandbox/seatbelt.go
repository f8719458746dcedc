package sandbox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const seatbeltProgram = "/usr/bin/sandbox-exec"

// seatbeltSystem leaves out /System/Volumes, below which the whole data volume appears again.
var seatbeltSystem = []string{
	"/usr", "/bin", "/sbin", "/opt/homebrew", "/opt/local", "/nix/store",
	"/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes",
	"/Library/Apple", "/Library/Developer/CommandLineTools", "/Library/Frameworks", "/Library/Java", "/Applications/Xcode.app",
	"/private/var/db/dyld", "/private/var/db/timezone", "/private/var/db/xcode_select_link", "/private/var/select",
	"/etc/passwd", "/etc/group", "/etc/hosts", "/etc/resolv.conf", "/etc/protocols", "/etc/services", "/etc/localtime",
	"/etc/ssl/cert.pem", "/etc/ssl/certs", "/etc/ssl/openssl.cnf",
}

// seatbeltHidden is where package managers keep the data of their services.
var seatbeltHidden = []string{"/usr/local/var", "/opt/homebrew/var", "/opt/local/var"}

// seatbeltBase allows sysctls by name, since kern.procargs2 gives away another process's environment.
// Its second denial names what the default leaves open.
const seatbeltBase = `(version 1)
(deny default)
(deny process-info* nvram* iokit-get-properties)
(allow process-fork process-exec)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw." "machdep.cpu." "kern.os")
  (sysctl-name "kern.argmax" "kern.hostname" "kern.maxfilesperproc" "kern.ngroups" "kern.usrstack64" "kern.version" "vm.loadavg"))
(allow ipc-posix-sem)
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/" "/dev/random" "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null" "/dev/zero") (subpath "/dev/fd"))
`

// seatbeltNetwork allows IP, names and certificate checks, but no other socket of the host.
const seatbeltNetwork = `(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder") (control-name "com.apple.netsrc"))
(allow network-bind network-inbound (local ip "*:*"))
(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))
(allow sysctl-read (sysctl-name-prefix "net.routetable."))
(allow mach-lookup (global-name "com.apple.SystemConfiguration.DNSConfiguration" "com.apple.SystemConfiguration.configd"
  "com.apple.networkd" "com.apple.ocspd" "com.apple.trustd" "com.apple.trustd.agent"))
`

// seatbeltOptions passes paths as parameters, so that none can be read as part of the profile.
func seatbeltOptions(visible view, writable []string, noNetwork bool) []string {
	type rule struct{ action, path string }
	var rules []rule
	for _, p := range visible.shown {
		rules = append(rules, rule{action: "allow file-read* file-map-executable", path: p.real})
	}
	for _, path := range visible.hidden {
		rules = append(rules, rule{action: "deny file-read* file-write*", path: path})
	}
	for _, path := range writable {
		rules = append(rules, rule{action: "allow file-read* file-map-executable file-write*", path: path})
	}
	// The last rule that matches decides, so deeper paths go later.
	slices.SortStableFunc(rules, func(a, b rule) int { return cmp.Compare(len(a.path), len(b.path)) })

	var options []string
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	if !noNetwork {
		profile.WriteString(seatbeltNetwork)
	}
	for i, r := range rules {
		fmt.Fprintf(&profile, "(%s (subpath (param \"PATH%d\")))\n", r.action, i)
		options = append(options, "-D", fmt.Sprintf("PATH%d=%s", i, r.path))
	}
	// Resolving a path needs the metadata of its parents, hidden ones too.
	profile.WriteString("(allow file-read-metadata)\n")
	return append(options, "-p", profile.String(), "--")
}
