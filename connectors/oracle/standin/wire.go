package standin

import (
	"bufio"
	"context"
	"database/sql/driver"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/sijms/go-ora/v2/network"
)

// wire is a connection to the server. A message is a count and that many texts, each
// after its size; an empty text is NULL. A request is a verb, its subject, and any
// values, each of which starts with t for text or b for hexadecimal bytes. A reply is
// "ok" and its content, or H2's error code and message.
type wire struct {
	net.Conn
	reader *bufio.Reader
	broken bool
}

func dial(ctx context.Context, address string) (*wire, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return &wire{Conn: conn, reader: bufio.NewReader(conn)}, nil
}

func (w *wire) ask(request ...string) ([]string, error) {
	reply, err := w.exchange(request)
	if err != nil {
		w.broken = true
		return nil, driver.ErrBadConn
	}
	if reply[0] == "ok" {
		return reply[1:], nil
	}
	message, _, _ := strings.Cut(reply[1], "; SQL statement:")
	code, known := oracleCodes[reply[0]]
	switch {
	case strings.Contains(message, byteLimit):
		code = 12899
	case strings.Contains(message, `.NEXTVAL" not found`):
		code = 2289
	case !known:
		code = 900
	}
	return nil, refusal(code, "%s", message)
}

func (w *wire) exchange(request []string) ([]string, error) {
	message := binary.BigEndian.AppendUint32(nil, uint32(len(request)))
	for _, text := range request {
		message = append(binary.BigEndian.AppendUint32(message, uint32(len(text))), text...)
	}
	if _, err := w.Write(message); err != nil {
		return nil, err
	}
	var count, size uint32
	if err := binary.Read(w.reader, binary.BigEndian, &count); err != nil {
		return nil, err
	}
	reply := make([]string, count)
	for i := range reply {
		if err := binary.Read(w.reader, binary.BigEndian, &size); err != nil {
			return nil, err
		}
		text := make([]byte, size)
		if _, err := io.ReadFull(w.reader, text); err != nil {
			return nil, err
		}
		reply[i] = string(text)
	}
	return reply, nil
}

// oracleCodes are by H2's.
var oracleCodes = map[string]int{
	"23505": 1, "23502": 1400, "23506": 2291, "23503": 2292, "23513": 2290, "22001": 12899, "22003": 1438, "22018": 1722, "22007": 1861,
	"42102": 942, "42103": 942, "42104": 942, "90037": 942, "90079": 942, "42122": 904, "90036": 2289, "42112": 1418,
	"42101": 955, "42111": 955, "90035": 955, "90038": 955, "42121": 1430, "90059": 918, "90154": 32795,
	"50200": 54, "40001": 60,
}

func refusal(code int, format string, args ...any) error {
	err := network.NewOracleError(code)
	err.ErrMsg = fmt.Sprintf("ORA-%05d: %s\n", code, fmt.Sprintf(format, args...))
	return err
}
