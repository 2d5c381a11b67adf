package figure

import (
	"cmp"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"codeberg.org/go-fonts/liberation/liberationsansitalic"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	typeface "github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/fontscan"
	"github.com/mattn/go-runewidth"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/vg"

	"github.com/sweep/sweep/internal/render/table"
)

// fontFiles holds the embedded fonts, by whether they are italic.
var fontFiles = map[bool][]byte{false: liberationsansregular.TTF, true: liberationsansitalic.TTF}

var ownFonts = sync.OnceValue(func() map[bool]*sfnt.Font {
	fonts := map[bool]*sfnt.Font{}
	for italic, file := range fontFiles {
		fonts[italic], _ = sfnt.Parse(file) // they are known to be sound
	}
	return fonts
})

// A letter is a glyph of some font.
type letter struct {
	font  *sfnt.Font
	index sfnt.GlyphIndex
}

func find(f *sfnt.Font, r rune) (letter, bool) {
	index, _ := f.GlyphIndex(nil, r)
	return letter{f, index}, index != 0
}

var installed = struct {
	sync.Mutex
	fonts   []*sfnt.Font
	missing map[rune]bool
}{missing: map[rune]bool{}}

// findInstalled looks among the system's fonts for a letter that the embedded ones lack.
func findInstalled(r rune) (letter, bool) {
	installed.Lock()
	defer installed.Unlock()
	for _, f := range installed.fonts {
		if found, ok := find(f, r); ok {
			return found, true
		}
	}
	if installed.missing[r] {
		return letter{}, false
	}
	for _, candidate := range systemFonts() {
		if !candidate.Runes.Contains(r) {
			continue
		}
		f, err := readFont(candidate.Location)
		if err != nil {
			continue
		}
		if found, ok := find(f, r); ok {
			installed.fonts = append(installed.fonts, f)
			return found, true
		}
	}
	installed.missing[r] = true
	return letter{}, false
}

// systemFonts lists the installed fonts, the plainest first.
var systemFonts = sync.OnceValue(func() []fontscan.Footprint {
	cache, _ := os.UserCacheDir()
	fonts, _ := fontscan.SystemFonts(log.New(io.Discard, "", 0), filepath.Join(cmp.Or(cache, os.TempDir()), "sweep")) // there may be none
	slices.SortStableFunc(fonts, func(a, b fontscan.Footprint) int { return oddness(a) - oddness(b) })
	return fonts
})

// oddness counts the ways in which a font differs from a plain sans serif.
func oddness(f fontscan.Footprint) (count int) {
	for _, odd := range []bool{
		!strings.Contains(f.Family, "sans"),
		strings.Contains(f.Family, "mono"),
		f.Aspect.Style != typeface.StyleNormal,
		f.Aspect.Weight != typeface.WeightNormal,
	} {
		if odd {
			count++
		}
	}
	return count
}

func readFont(location fontscan.Location) (*sfnt.Font, error) {
	file, err := os.ReadFile(location.File)
	if err != nil {
		return nil, err
	}
	collection, err := sfnt.ParseCollection(file)
	if err != nil {
		return nil, err
	}
	return collection.Font(int(location.Index))
}

func (l letter) em() fixed.Int26_6 { return fixed.Int26_6(l.font.UnitsPerEm()) }

func (l letter) advance(size length) length {
	advance, _ := l.font.GlyphAdvance(nil, l.index, l.em(), font.HintingNone)
	return size * length(advance) / length(l.em())
}

// outline returns the letter's contours as polygons, with its baseline starting at the origin.
func (l letter) outline(size length) (path vg.Path) {
	const pieces = 6
	segments, _ := l.font.LoadGlyph(nil, l.index, l.em(), nil)
	var pen point
	for _, segment := range segments {
		controls := []point{pen}
		for _, arg := range segment.Args[:max(1, int(segment.Op))] {
			controls = append(controls, at(length(arg.X), length(arg.Y)).Scale(size/length(l.em())))
		}
		pen = controls[len(controls)-1]
		if segment.Op == sfnt.SegmentOpMoveTo {
			path.Move(pen)
			continue
		}
		for i := 1; i <= pieces; i++ {
			path.Line(bezier(controls, length(i)/pieces))
		}
	}
	return path
}

func bezier(controls []point, t length) point {
	if len(controls) == 1 {
		return controls[0]
	}
	return bezier(controls[:len(controls)-1], t).Scale(1 - t).Add(bezier(controls[1:], t).Scale(t))
}

// lettering measures text as a format will set it.
type lettering struct{ format string }

// letters returns the glyphs of a span. One that no font has is spelt by its code point, so that it still tells labels apart.
func (lettering) letters(s span) (all []letter) {
	own := ownFonts()[s.italic]
	for _, r := range asDrawn(s.text) {
		found, ok := find(own, r)
		if !ok {
			found, ok = findInstalled(r)
		}
		if ok {
			all = append(all, found)
			continue
		}
		for _, r := range fmt.Sprintf("[%U]", r) {
			found, _ = find(own, r)
			all = append(all, found)
		}
	}
	return all
}

func (l lettering) spanWidth(s span, size length) (width length) {
	size = s.size(size)
	if l.format == "png" || l.format == "pdf" {
		for _, each := range l.letters(s) {
			width += each.advance(size)
		}
		return width
	}
	for _, r := range s.text {
		found, ok := find(ownFonts()[s.italic], r)
		switch {
		case l.format == "tex" && strings.HasPrefix(table.LaTeX(string(r)), "{[}U+"):
			width += 4.6 * size
		case ok:
			width += found.advance(size)
		default: // the reader's own font will have it
			width += size * map[int]length{0: 0, 1: 0.75, 2: 1.05}[runewidth.RuneWidth(r)]
		}
	}
	if l.format == "tex" {
		width *= 1.1 // the paper's font may be wider
	}
	return width
}

func (l lettering) widthOf(text string, size length) (width length) {
	for _, s := range spans(text) {
		width += l.spanWidth(s, size)
	}
	return width
}

// eachSpan visits the spans of a label, with the start of each one's baseline, as if the label lay flat about the origin.
func (l lettering) eachSpan(text label, visit func(s span, start point)) {
	x := -text.share * l.widthOf(text.text, text.size)
	for _, s := range spans(text.text) {
		visit(s, at(x, -s.lift(text.size)))
		x += l.spanWidth(s, text.size)
	}
}

// place takes a point of a flat label to the scene.
func (text label) place(p point) point {
	if text.upright {
		p = at(p.Y, -p.X)
	}
	return text.anchor.Add(p)
}
