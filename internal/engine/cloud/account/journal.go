package account

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/rogpeppe/go-internal/lockedfile"

	"labctl/internal/base/atomicfile"
	"labctl/internal/protocol/tool"
)

// Memory returns an empty journal that lasts as long as the process.
func Memory() tool.Journal {
	var mu sync.Mutex
	var lines []byte
	var generation string
	return func(_ context.Context, request tool.JournalRequest) (reply tool.JournalReply, _ error) {
		mu.Lock()
		defer mu.Unlock()
		switch end := (tool.JournalPlace{Generation: generation, Offset: len(lines)}); {
		case request.Seen != end:
			reply.Unseen = slices.Clip(lines[unseenFrom(request.Seen, end):])
		case len(request.Write) == 0:
		case request.Rewrite && len(request.Write) <= MaxSize:
			lines, generation, reply.Written = request.Write, newGeneration(), true
		case len(lines)+len(request.Write) <= MaxSize+1:
			lines, reply.Written = append(lines, request.Write...), true
		default:
			return reply, errors.New("the practice account is full")
		}
		reply.End = tool.JournalPlace{Generation: generation, Offset: len(lines)}
		return reply, nil
	}
}

func unseenFrom(seen, end tool.JournalPlace) int {
	if seen.Generation != end.Generation || seen.Offset < 0 || seen.Offset > end.Offset {
		return 0
	}
	return seen.Offset
}

const (
	fileName   = "account.jsonl"
	fileFormat = 1
)

// header is the first line of a journal's file. Offsets count from its end.
type header struct {
	Format     int    `json:"format"`
	Generation string `json:"generation"`
}

// Folder returns the journal in a folder, which is made if need be. Any number of processes may share it.
func Folder(dir string) tool.Journal {
	dir, err := filepath.Abs(dir)
	return func(_ context.Context, request tool.JournalRequest) (tool.JournalReply, error) {
		if err != nil {
			return tool.JournalReply{}, err
		}
		reply, err := exchangeInFolder(dir, request)
		if err != nil {
			return reply, fmt.Errorf("the practice account in %s=%s cannot be used: %w", Variable, dir, err)
		}
		return reply, nil
	}
}

func exchangeInFolder(dir string, request tool.JournalRequest) (tool.JournalReply, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return tool.JournalReply{}, err
	}
	unlock, err := lockedfile.MutexAt(filepath.Join(dir, "account.lock")).Lock()
	if err != nil {
		return tool.JournalReply{}, err
	}
	defer unlock()
	path := filepath.Join(dir, fileName)
	reply, err := readOrAppend(path, request)
	if err != nil || !request.Rewrite || reply.End != request.Seen {
		return reply, err
	}
	head := header{fileFormat, newGeneration()}
	line, _ := json.Marshal(head)
	reply = tool.JournalReply{End: tool.JournalPlace{Generation: head.Generation, Offset: len(request.Write)}, Written: true}
	return reply, atomicfile.Swap(path, slices.Concat(line, []byte("\n"), request.Write), 0o644)
}

func readOrAppend(path string, request tool.JournalRequest) (reply tool.JournalReply, err error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return reply, nil
	} else if err != nil {
		return reply, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return reply, err
	}
	first := make([]byte, 128)
	n, _ := file.Read(first)
	first, _, _ = bytes.Cut(first[:n], []byte("\n"))
	var head header
	switch start := int64(len(first) + 1); {
	case json.Unmarshal(first, &head) != nil || head.Format < 1 || info.Size() < start || info.Size() > 2*MaxSize:
		return reply, errors.New(fileName + " is damaged. To begin again, delete it")
	case head.Format > fileFormat:
		return reply, fmt.Errorf("%s has format %d, and this labctl reads up to %d: upgrade labctl", fileName, head.Format, fileFormat)
	default:
		from := unseenFrom(request.Seen, tool.JournalPlace{Generation: head.Generation, Offset: int(info.Size() - start)})
		unseen, err := io.ReadAll(io.NewSectionReader(file, start+int64(from), info.Size()))
		// A writer that was killed may have left part of a line, which never counted.
		reply.Unseen = unseen[:bytes.LastIndexByte(unseen, '\n')+1]
		reply.End = tool.JournalPlace{Generation: head.Generation, Offset: from + len(reply.Unseen)}
		if err != nil || reply.End != request.Seen || len(request.Write) == 0 || request.Rewrite {
			return reply, err
		}
		_, err = file.WriteAt(request.Write, start+int64(from))
		reply.End.Offset, reply.Written = from+len(request.Write), err == nil
		return reply, err
	}
}
