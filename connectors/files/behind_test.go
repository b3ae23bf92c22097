package files

import (
	"bytes"
	"errors"
	"io"
	"testing"
)

func TestBehindKeepsOrderAndReportsALateFailure(t *testing.T) {
	var got, want bytes.Buffer
	writer := &behind{to: packer{&got, func() error { return nil }}}
	for i := range 100 {
		if _, err := io.MultiWriter(writer, &want).Write(bytes.Repeat([]byte{byte(i)}, 1000*i)); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil || !bytes.Equal(got.Bytes(), want.Bytes()) {
		t.Errorf("%d bytes differ from the %d written: %v", got.Len(), want.Len(), err)
	}
	reader, broken := io.Pipe()
	_ = reader.Close()
	writer = &behind{to: broken}
	_, err := writer.Write(want.Bytes())
	if err = errors.Join(err, writer.Close()); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
