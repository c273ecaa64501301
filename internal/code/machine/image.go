package machine

import (
	"bytes"
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

var le = binary.LittleEndian

type format uint8

const (
	formatELF format = iota
	formatMachO
	formatPE
)

// An image is an executable as it would lie in memory at its link address.
type image struct {
	format   format
	arch     string
	base     uint64 // Mach-O and PE: the address of the file header
	segments []segment
	buildID  string // ELF: the GNU build ID
	goID     string // ELF: the Go build ID
}

type segment struct {
	addr, offset uint64
	data         []byte
	writable     bool
	executable   bool
}

var errTruncated = errors.New("the executable is truncated or damaged; copy it again")

func unsupported(arch string) error {
	return fmt.Errorf("unsupported architecture %s; only amd64 and arm64 executables can be read", arch)
}

// loadImage parses an executable. It keeps file and applies relocations to it.
func loadImage(file []byte) (m *image, err error) {
	// The debug packages say that malformed input may make them panic.
	defer func() {
		if r := recover(); r != nil {
			m, err = nil, fmt.Errorf("%w (%v)", errTruncated, r)
		}
	}()
	m = &image{}
	switch head := string(file[:min(4, len(file))]); {
	case head == elf.ELFMAG:
		err = m.loadELF(file)
	case head == "\xcf\xfa\xed\xfe" || head == "\xce\xfa\xed\xfe":
		err = m.loadMachO(file)
	case head == "\xca\xfe\xba\xbe":
		err = errors.New("a universal Mach-O file holds several executables; take one out with lipo -thin")
	case strings.HasPrefix(head, "MZ"):
		err = m.loadPE(file)
	default:
		err = errors.New("not an ELF, Mach-O or PE executable; name a file that go build wrote")
	}
	return m, err
}

func (m *image) add(file []byte, addr, offset, size uint64, writable, executable bool) error {
	if size == 0 {
		return nil
	}
	if offset > uint64(len(file)) || size > uint64(len(file))-offset {
		return errTruncated
	}
	m.segments = append(m.segments, segment{addr, offset, file[offset : offset+size], writable, executable})
	return nil
}

func (m *image) loadELF(file []byte) error {
	f, err := elf.NewFile(bytes.NewReader(file))
	if err != nil {
		return fmt.Errorf("%w (%w)", errTruncated, err)
	}
	var relative uint64
	switch wide := f.Class == elf.ELFCLASS64 && f.Data == elf.ELFDATA2LSB; {
	case wide && f.Machine == elf.EM_X86_64:
		m.arch, relative = "amd64", uint64(elf.R_X86_64_RELATIVE)
	case wide && f.Machine == elf.EM_AARCH64:
		m.arch, relative = "arm64", uint64(elf.R_AARCH64_RELATIVE)
	default:
		return unsupported(strings.ToLower(strings.TrimPrefix(f.Machine.String(), "EM_")))
	}
	for _, p := range f.Progs {
		if p.Type == elf.PT_LOAD {
			if err := m.add(file, p.Vaddr, p.Off, p.Filesz, p.Flags&elf.PF_W != 0, p.Flags&elf.PF_X != 0); err != nil {
				return err
			}
		}
	}
	for _, s := range f.Sections {
		data := m.at(s.Addr)
		if s.Flags&elf.SHF_ALLOC == 0 || s.Size > uint64(len(data)) {
			continue
		}
		data = data[:s.Size]
		switch {
		case s.Name == ".note.gnu.build-id":
			m.buildID = hex.EncodeToString(noteText(data))
		case s.Name == ".note.go.buildid":
			m.goID = string(noteText(data))
		case s.Type == elf.SHT_RELA: //nolint:misspell // the name is ELF's
			// Some linkers leave the pointers of a PIE zero until it is loaded.
			const relaSize = 24 // address, type, addend
			for ; len(data) >= relaSize; data = data[relaSize:] {
				if to := m.at(le.Uint64(data)); le.Uint64(data[8:]) == relative && len(to) >= 8 {
					copy(to, data[16:relaSize])
				}
			}
		}
	}
	return nil
}

// noteText returns the content of an ELF note whose name takes four bytes.
func noteText(note []byte) []byte {
	const header = 16
	if len(note) < header || uint64(le.Uint32(note[4:])) > uint64(len(note)-header) {
		return nil
	}
	return note[header:][:le.Uint32(note[4:])]
}

func (m *image) loadMachO(file []byte) error {
	f, err := macho.NewFile(bytes.NewReader(file))
	if err != nil {
		return fmt.Errorf("%w (%w)", errTruncated, err)
	}
	m.format, m.arch = formatMachO, strings.ToLower(strings.TrimPrefix(f.Cpu.String(), "Cpu"))
	if f.Cpu != macho.CpuAmd64 && f.Cpu != macho.CpuArm64 {
		return unsupported(m.arch)
	}
	const protWrite, protExecute = 2, 4
	for _, l := range f.Loads {
		s, ok := l.(*macho.Segment)
		if !ok || s.Memsz == 0 {
			continue
		}
		if s.Name == "__TEXT" {
			m.base = s.Addr
		}
		if err := m.add(file, s.Addr, s.Offset, s.Filesz, s.Prot&protWrite != 0, s.Prot&protExecute != 0); err != nil {
			return err
		}
	}
	return nil
}

func (m *image) loadPE(file []byte) error {
	f, err := pe.NewFile(bytes.NewReader(file))
	if err != nil {
		return fmt.Errorf("%w (%w)", errTruncated, err)
	}
	header, wide := f.OptionalHeader.(*pe.OptionalHeader64)
	switch {
	case wide && f.Machine == pe.IMAGE_FILE_MACHINE_AMD64:
		m.arch = "amd64"
	case wide && f.Machine == pe.IMAGE_FILE_MACHINE_ARM64:
		m.arch = "arm64"
	case f.Machine == pe.IMAGE_FILE_MACHINE_I386:
		return unsupported("386")
	default:
		return unsupported(fmt.Sprintf("%#x", f.Machine))
	}
	m.format, m.base = formatPE, header.ImageBase
	for _, s := range f.Sections {
		writable, executable := s.Characteristics&pe.IMAGE_SCN_MEM_WRITE != 0, s.Characteristics&pe.IMAGE_SCN_MEM_EXECUTE != 0
		if err := m.add(file, m.base+uint64(s.VirtualAddress), uint64(s.Offset), uint64(min(s.Size, s.VirtualSize)), writable, executable); err != nil {
			return err
		}
	}
	return nil
}

// at returns the memory from addr to the end of its segment, or nil.
func (m *image) at(addr uint64) []byte {
	for _, s := range m.segments {
		if addr >= s.addr && addr-s.addr < uint64(len(s.data)) {
			return s.data[addr-s.addr:]
		}
	}
	return nil
}

// isCode reports whether addr is in a segment that can be run.
func (m *image) isCode(addr uint64) bool {
	return slices.ContainsFunc(m.segments, func(s segment) bool {
		return s.executable && addr >= s.addr && addr-s.addr < uint64(len(s.data))
	})
}

// pointer returns the address stored in the i'th word of data, or 0.
func (m *image) pointer(data []byte, i int) uint64 {
	if len(data) < 8*(i+1) {
		return 0
	}
	p := le.Uint64(data[8*i:])
	if m.format == formatMachO && p != 0 {
		// Apple's linker chains pointers through their high bits, and may
		// store them relative to the header.
		const targetBits = 36
		p &= 1<<targetBits - 1
		if p < m.base {
			p += m.base
		}
	}
	return p
}

// ReadAt reads memory by link address.
func (m *image) ReadAt(p []byte, addr int64) (int, error) {
	return bytes.NewReader(m.at(uint64(addr))).ReadAt(p, 0)
}
