package store

import (
	"strings"
	"testing"
)

func TestNetworkFileSystemsEarnAWarning(t *testing.T) {
	for magic, name := range map[uint32]string{0x6969: "NFS", 0x0bd00bd0: "Lustre"} {
		if warning := networkWarning("a.db", networkMagic[magic]); !strings.Contains(warning, name) ||
			!strings.Contains(warning, "corrupt") || !strings.Contains(warning, "sweep shard") {
			t.Errorf("%s: %q", name, warning)
		}
	}
	if warning := networkWarning("a.db", networkFileSystem("/proc")); warning != "" {
		t.Errorf("a local file system: %q", warning)
	}
}
