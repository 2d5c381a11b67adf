//go:build !linux || !(amd64 || arm64)

package watch

import "os/exec"

// A Post starts processes and watches them. This system has none.
type Post struct{}

// Take returns nil, since nothing can be watched here.
func Take() *Post {
	_ = disabled()
	return nil
}

// Start starts a command.
func (*Post) Start(cmd *exec.Cmd, _ Observer) error { return cmd.Start() }

// Release gives the post back.
func (*Post) Release() {}

// Hinders reports whether a program would lack its privileges under this post.
func (*Post) Hinders(string) bool { return false }
