package project

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/digest"
	"github.com/sweep/sweep/internal/system/private"
	"github.com/sweep/sweep/internal/system/secret"
)

// Limits on the content that is stored, which serves only to show how two versions differ.
const (
	largestKept = 1 << 20
	mostKept    = 32 << 20 // by one process, of one project
)

// KeptContent says which files' content is stored.
const KeptContent = "the source and configuration files that runs read, up to 1 MiB each, " +
	"but none that git ignores, that only its owner may read, or that holds a key or a token"

// A keeper chooses the files whose content is stored. It looks at each version of a file once.
type keeper struct {
	mu   sync.Mutex
	seen map[[2]string]bool
	size int

	searched sync.Map // the versions in which secrets have been looked for
}

// learnSecrets has those of a small file of code or settings hidden, before a run that reads it can print them.
func (k *keeper) learnSecrets(path, state string) {
	const largest = 64 << 10
	if _, known := k.searched.Load(state); known || len(state) != len(byContent) {
		return
	}
	isNamedSo := secret.IsFileName(filepath.Base(path))
	if !configName.MatchString(path) && !IsSource(path) && !isNamedSo {
		return
	}
	if info, err := os.Stat(path); err == nil && info.Size() <= largest {
		text, _ := os.ReadFile(path) // the run cannot read it either
		secret.Learn(string(text), IsSource(path))
		if isNamedSo && !IsSource(path) {
			secret.LearnAlone(string(text))
		}
	}
	k.searched.Store(state, true)
}

// mayHoldSecrets picks the few files outside the project that are searched, among the thousands of libraries that a run opens.
func mayHoldSecrets(path string) bool {
	name := filepath.Base(path)
	ending := filepath.Ext(name)
	return strings.HasPrefix(name, ".env") || (ending == "" || ending == name || ending == ".txt") && secret.IsFileName(name)
}

func (k *keeper) contents(p *Project, files run.Files) map[string][]byte {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.seen == nil {
		k.seen = map[[2]string]bool{}
	}
	contents := map[string][]byte{}
	digests := map[string]string{} // by path
	for name, sum := range files {
		if len(sum) != len(byContent) || k.seen[[2]string{name, sum}] {
			continue
		}
		k.seen[[2]string{name, sum}] = true
		if content, fit := keepable(p.pathOf(name), sum); fit && k.size+len(content) <= mostKept && !p.inPrivateFolder(name) {
			k.size += len(content)
			contents[sum] = content
			digests[p.originalOf(name)] = sum
		}
	}
	for _, path := range ignoredByGit(p.originalTop, slices.Collect(maps.Keys(digests))) {
		delete(contents, digests[path])
	}
	return contents
}

// originalOf returns where a file lies in the user's own folder, rather than in a frozen copy.
func (p *Project) originalOf(name string) string {
	return realPath(digest.Path(realPath(p.Dir), filepath.FromSlash(name)))
}

// inPrivateFolder reports whether a file lies in a folder of the project that only its owner may enter.
func (p *Project) inPrivateFolder(name string) bool {
	for folder := filepath.Dir(p.originalOf(name)); len(folder) > len(p.originalTop); folder = filepath.Dir(folder) {
		if info, err := os.Stat(folder); err != nil || private.Is(info) {
			return true
		}
	}
	return false
}

// keepable returns the content of a file of code that others may read, that holds no secret, and that still has the digest.
func keepable(path, sum string) (content []byte, fit bool) {
	info, err := os.Stat(path)
	if err != nil || info.Size() > largestKept || private.Is(info) || secret.IsFileName(filepath.Base(path)) {
		return nil, false
	}
	if !IsSource(path) && !configName.MatchString(path) && (filepath.Ext(path) != "" || info.Mode()&0o100 == 0) {
		return nil, false
	}
	content, err = os.ReadFile(path)
	return content, err == nil && fmt.Sprintf("%x", sha256.Sum256(content)) == sum && utf8.Valid(content) && !secret.IsIn(content)
}

// ignoredByGit returns the paths that git ignores, and those of which it cannot be asked: any outside the project.
func ignoredByGit(top string, paths []string) (ignored []string) {
	var asked []string
	for _, path := range paths {
		if _, inside := below(path, top); inside {
			asked = append(asked, path)
		} else {
			ignored = append(ignored, path)
		}
	}
	inRepository := exists(filepath.Join(top, ".git"))
	if len(asked) == 0 || !inRepository && !slices.ContainsFunc(asked, func(path string) bool { return hasIgnoreFile(path, top) }) {
		return ignored
	}

	args := []string{"-C", top}
	if !inRepository { // an empty one lets git read the folder's rules
		empty, err := os.MkdirTemp("", "sweep-git-")
		defer os.RemoveAll(empty)
		if err != nil || exec.Command("git", "init", "--quiet", "--bare", "--template=", empty).Run() != nil {
			return paths
		}
		args = append(args, "--git-dir="+empty, "--work-tree=.")
	}
	cmd := exec.Command("git", append(args, "check-ignore", "--stdin", "-z")...)
	cmd.Stdin = strings.NewReader(strings.Join(asked, "\x00"))
	out, err := cmd.Output()
	if err != nil && (cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != 1) { // 1 means that none is ignored
		return paths
	}
	return append(ignored, strings.Split(string(out), "\x00")...)
}

func hasIgnoreFile(path, top string) bool {
	for ; len(path) > len(top); path = filepath.Dir(path) {
		if exists(filepath.Join(filepath.Dir(path), ".gitignore")) {
			return true
		}
	}
	return false
}
