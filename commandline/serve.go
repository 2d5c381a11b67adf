package commandline

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net"
	"net/url"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/reports"
	"github.com/sweep/sweep/sweep"
)

func serveCommand() *cli.Command {
	return &cli.Command{
		Name:  "serve",
		Usage: "watch sweeps live in a browser",
		Flags: []cli.Flag{
			dbFlag(),
			&cli.StringFlag{Name: "addr", Value: "127.0.0.1:8473", Usage: "listen on `HOST:PORT`; port 0 picks a free one"},
		},
		Description: describe(
			"The pages are read-only, and need the token in the printed address, which SWEEP_TOKEN may set. "+
				"To see a remote machine's, forward the port: ssh -L 8473:localhost:8473 HOST",
			"sweep serve --addr 127.0.0.1:9000",
		),
		Action: withDB(sweep.OpenToRead, func(c *cli.Context, db *sweep.DB) error {
			listener, err := net.Listen("tcp", c.String("addr"))
			if err != nil {
				return fmt.Errorf("%w; choose another address with --addr", err)
			}
			address := listener.Addr().(*net.TCPAddr)
			if !address.IP.IsLoopback() {
				say("warning: the token and the pages cross the network unencrypted; an ssh tunnel protects them")
			}
			token := cmp.Or(os.Getenv("SWEEP_TOKEN"), rand.Text())
			say("serving %s at http://%s/?token=%s until Ctrl-C", databaseName(c), address, url.QueryEscape(token))
			return reports.Serve(c.Context, db, listener.(*net.TCPListener), token)
		}),
	}
}
