package project

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/sweep/sweep/internal/system/atomicfile"
	"github.com/sweep/sweep/internal/system/private"
)

// These are what each Python of a run loads at its start.
var (
	//go:embed sitecustomize.py
	pythonHook string
	//go:embed _sweep_truth.py
	truthHook string
)

// placePythonHook returns the hook's folder: in the user's cache, or else among the runs' folders.
func (p *Project) placePythonHook() string {
	name := fmt.Sprintf("python-%.4x", sha256.Sum256([]byte(pythonHook+truthHook)))
	if cache, err := os.UserCacheDir(); err == nil {
		if folder := writePythonHook(filepath.Join(cache, "sweep", name)); folder != "" {
			return folder
		}
	}
	return writePythonHook(filepath.Join(realPath(p.RunsDir), "."+name))
}

// writePythonHook returns the folder, or "" if that cannot be written.
func writePythonHook(folder string) string {
	for _, file := range [][2]string{{"_sweep_truth.py", truthHook}, {"sitecustomize.py", pythonHook}} {
		path, source := filepath.Join(folder, file[0]), file[1]
		if text, _ := os.ReadFile(path); string(text) == source {
			continue
		}
		write := func(w io.Writer) error {
			_, err := io.WriteString(w, source)
			return err
		}
		if private.MkdirAll(folder) != nil || atomicfile.Write(path, 0o644, write) != nil {
			return ""
		}
	}
	return folder
}

// hookPython puts the hook last on a command's PYTHONPATH.
func (p *Project) hookPython(cmd *exec.Cmd) {
	folders := p.pythonHook()
	if folders == "" || strings.ContainsRune(folders, os.PathListSeparator) {
		return
	}
	own := ""
	for _, variable := range cmd.Env {
		if value, is := strings.CutPrefix(variable, "PYTHONPATH="); is {
			own = value
		}
	}
	if own != "" {
		folders = own + string(os.PathListSeparator) + folders
	}
	cmd.Env = append(cmd.Env, "PYTHONPATH="+folders)
	if p.Frozen != "" {
		cmd.Env = append(cmd.Env, "SWEEP_FROZEN_FROM="+p.originalTop, "SWEEP_FROZEN_TO="+p.frozenTop)
	}
}
