package pgofile

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// Content of up to trustedSize bytes is decompressed in one pass. So is content of the size that
// the gzip trailer claims, if that is at most trustedRatio times the size of the file. That covers
// real profiles. Anything larger is decompressed twice: once to measure it, and once to keep it.
const (
	trustedSize  = 8 << 20
	trustedRatio = 32
)

func isGzip(data []byte) bool { return bytes.HasPrefix(data, []byte("\x1f\x8b")) }

// decompress measures large content before keeping it, so that refusing a
// gzip bomb takes little memory.
func decompress(data []byte) ([]byte, error) {
	z, err := gzip.NewReader(bytes.NewReader(data))
	if errors.Is(err, gzip.ErrHeader) {
		return nil, damaged(err)
	} else if err != nil {
		return nil, gzipError(err)
	}
	claimed := int64(binary.LittleEndian.Uint32(data[len(data)-4:])) // A gzip stream ends with its size.
	trusted := int64(trustedSize)
	if claimed <= min(MaxSize, trustedRatio*int64(len(data))) {
		trusted = max(trusted, claimed)
	}
	head := bytes.NewBuffer(make([]byte, 0, min(claimed, trusted)+bytes.MinRead))
	if _, err := head.ReadFrom(io.LimitReader(z, trusted)); err != nil {
		return nil, gzipError(err)
	}
	rest, err := io.Copy(io.Discard, io.LimitReader(z, MaxSize-trusted+1))
	switch {
	case err != nil:
		return nil, gzipError(err)
	case rest == 0:
		return head.Bytes(), nil
	case trusted+rest > MaxSize:
		return nil, errTooLarge
	}
	all := make([]byte, trusted+rest)
	if err = z.Reset(bytes.NewReader(data)); err == nil {
		_, err = io.ReadFull(z, all)
	}
	return all, err
}

// gzipError explains a failure to read past the first gzip header.
func gzipError(err error) error {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errTruncated
	case errors.Is(err, gzip.ErrHeader):
		return errConcatenated
	}
	return fmt.Errorf("the profile is damaged (%w), perhaps by line-ending conversion; mark it binary in .gitattributes and %s", err, restoreAdvice)
}
