// Command sweep runs grids of learning experiments, and sets their measured rates against theory.
package main

import "github.com/sweep/sweep/commandline"

func main() { commandline.Main() }
