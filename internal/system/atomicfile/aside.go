package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// SetAside gives a folder a number, lest its files be taken for those of a later one of that name. It need not exist.
func SetAside(folder string) error {
	for i := 1; ; i++ {
		aside := fmt.Sprintf("%s.%d", folder, i)
		if _, err := os.Lstat(aside); err == nil {
			continue
		}
		if err := os.Rename(folder, aside); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
}
