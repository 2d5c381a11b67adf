package execute

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/gob"
	"errors"
	"fmt"
	"io"

	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// responseMark starts a child's answer. A solver may print what it likes on the same stdout.
const responseMark = "\x00sweep-response "

// A response carries metrics as JSON, since gob would need each of their types registered.
type response struct {
	Result         solver.Result
	Metrics, Error string
	Member         int  // its place among the requests
	Last           bool // it holds no result, and ends the answers to a group
}

func newResponse(member int, result solver.Result, err error) response {
	r := response{Result: result, Metrics: value.JSON(map[string]any(result.Metrics)), Member: member}
	if r.Result.Metrics = nil; err != nil {
		r.Error = err.Error()
	}
	return r
}

func (r response) result() (result solver.Result, err error) {
	r.Result.Metrics, err = value.ParseObject(r.Metrics)
	if r.Error != "" {
		err = errors.New(r.Error)
	}
	return r.Result, err
}

func (r response) write(w io.Writer) {
	var encoded bytes.Buffer
	_ = gob.NewEncoder(&encoded).Encode(r)
	fmt.Fprintf(
		w,
		"\n%s%s\n",
		responseMark,
		base64.StdEncoding.EncodeToString(encoded.Bytes()),
	) // if the parent is gone, the requests end too
}

func (r *response) read(output *bufio.Reader) error {
	for {
		line, err := output.ReadBytes('\n')
		if err != nil {
			return err
		}
		if encoded, marked := bytes.CutPrefix(line, []byte(responseMark)); marked {
			return gob.NewDecoder(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(encoded))).Decode(r)
		}
	}
}
