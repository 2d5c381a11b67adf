//go:build !linux && !darwin

package store

import "strings"

func networkFileSystem(dir string) string {
	if strings.HasPrefix(dir, `\\`) {
		return "SMB"
	}
	return ""
}
