package machine

import (
	"bytes"
	"errors"

	"github.com/pgorefresh/pgorefresh/internal/code/machine/pclntab"
)

// This file finds the function table by way of the runtime's moduledata.

// Word offsets in the runtime's moduledata.
const (
	moduleHeader = 0
	moduleNames  = 1
	moduleMaxPC  = 21
	moduleText   = 22
)

// functions finds the function table. Its section differs by format, release
// and build mode, so it is sought as a header to which a moduledata points.
// That also passes over the tables of embedded executables.
func (m *image) functions(gofunc int) (*pclntab.Table, error) {
	for _, s := range m.segments {
		for at := 0; ; at++ {
			i := bytes.Index(s.data[at:], []byte(pclntab.Magic))
			if i < 0 {
				break
			}
			at += i
			names, ok := pclntab.NamesOffset(s.data[at:])
			if !ok {
				continue
			}
			if module := m.module(s.addr+uint64(at), names); module != nil {
				return m.readTable(s.data[at:], module, gofunc)
			}
		}
	}
	return nil, errors.New("it has no function table")
}

// module returns the memory from the moduledata on, given the address of the function
// table's header and the offset of its names. It returns nil if none points to them.
func (m *image) module(header, names uint64) []byte {
	for _, s := range m.segments {
		for data := s.data; s.writable && len(data) >= 8; data = data[8:] {
			if m.pointer(data, moduleHeader) == header && m.pointer(data, moduleNames) == header+names {
				return data
			}
		}
	}
	return nil
}

func (m *image) readTable(tab, module []byte, gofunc int) (*pclntab.Table, error) {
	data := m.at(m.pointer(module, gofunc))
	if data == nil {
		return nil, errors.New("its inline trees are out of bounds")
	}
	t, err := pclntab.New(tab, m.pointer(module, moduleText), data)
	if err != nil {
		return nil, err
	}
	if t.Funcs[len(t.Funcs)-1].End != m.pointer(module, moduleMaxPC) {
		return nil, errors.New("its function table does not cover its code in one piece")
	}
	return t, nil
}
