// Package data reads episodes of agent societies, audits them, splits them and
// shows them as gota frames.
//
// [Read] takes any supported file. [Open] also finds the file, and keeps a
// binary copy that reopens in milliseconds. The forms and their limits are in
// docs/data.md.
package data

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/parallel"
	"github.com/agentdyn/agentdyn/internal/textfile"
	"github.com/agentdyn/agentdyn/pkg/data/internal/format"
)

// Read reads episodes from records (a JSON array or JSON Lines), Parquet, a
// raw folder or a tidy CSV, gzipped or not. It goes by content, not by name.
//
// The edge list of a tidy NAME.csv is NAME.edges.csv, NAME_edges.csv,
// NAME-edges.csv or edges.csv beside it, the first that exists; see [ReadTidy].
// Parquet needs package parquet to be imported.
func Read(path string) (*Dataset, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		b, err := readFolder(path)
		return finish(path, b, err)
	}
	f, err := textfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	head, err := f.Peek(textfile.Window)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, textfile.PathError(path, err)
	}
	var b *batch
	switch head = trimLeft(head); {
	case len(head) == 0:
		err = errors.New("the file is empty; give a file of episodes")
	case head[0] == '[' || head[0] == '{':
		b, err = decodeRecords(f)
	case head[0] == '<':
		err = errors.New("this is a web page; download the raw file of episodes")
	case bytes.HasPrefix(head, []byte("version https://git-lfs")):
		err = errors.New("this is a Git LFS pointer; run 'git lfs pull' to get the file")
	case bytes.HasPrefix(head, []byte("PAR1")):
		b, err = readParquet(path)
	default:
		return readTidy(f, path, edgesBeside(path))
	}
	return finish(path, b, err)
}

func readParquet(path string) (*batch, error) {
	if format.Parquet == nil {
		return nil, fmt.Errorf("this program has no Parquet reader; run 'agentdyn data audit %s' once, after which Open has it in the cache, "+
			`or add: import _ "github.com/agentdyn/agentdyn/pkg/data/parquet"`, filepath.Base(path))
	}
	r, w := io.Pipe()
	defer func() { _ = r.Close() }()
	go func() { _ = w.CloseWithError(format.Parquet(path, w)) }()
	return decodeRecords(r)
}

// episodeFiles lists the JSON files under a folder, without manifests,
// embeddings and hidden files.
func episodeFiles(dir string) (files []string, err error) {
	root := dir + string(filepath.Separator) // follows a link to a folder
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		name := strings.TrimSuffix(strings.ToLower(entry.Name()), ".gz")
		switch hidden := strings.HasPrefix(name, "."); {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && strings.HasSuffix(name, ".json") && name != "manifest.json" && name != personaFile:
			files = append(files, path)
		}
		return nil
	})
	return files, err
}

var rawName = regexp.MustCompile(`__rep(\d{1,9})\.`)

func readFolder(dir string) (*batch, error) {
	files, err := episodeFiles(dir)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, errors.New("the folder has no .json episodes; give the file itself, or the folder that holds the models' folders")
	}
	batches := make([]*batch, len(files))
	err = parallel.With(len(files), func(w *rawWorker, i int) (err error) {
		if batches[i], err = w.read(files[i]); err != nil {
			name, _ := filepath.Rel(dir, files[i]) // it was found under dir
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return join(batches), nil
}

type rawWorker struct {
	decoder decoder
	chunk   chunk
}

func (w *rawWorker) read(path string) (*batch, error) {
	f, err := textfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	stream, b := objectStream{r: f}, new(batch)
	for more := true; more; more = len(w.chunk.objects) > 0 {
		if err := stream.next(&w.chunk); err != nil {
			return nil, err
		}
		if err := w.decoder.chunk(&w.chunk, b); err != nil {
			return nil, err
		}
	}
	if len(b.episodes) == 0 {
		return nil, errors.New("the file has no episode; remove it")
	}
	if match := rawName.FindStringSubmatch(filepath.Base(path)); match != nil && b.episodes[0].Replica == noReplica {
		b.episodes[0].Replica, _ = strconv.Atoi(match[1]) // nine digits at most
	}
	return b, nil
}

// finish turns what a reader gave into a data set, or its failure into bad input.
func finish(path string, b *batch, err error) (*Dataset, error) {
	if err == nil && len(b.episodes) == 0 {
		err = errors.New("the file has no episodes; give one or more")
	}
	if err == nil {
		shareGraphs(b.episodes)
		recodeZeroOne(b.episodes, b.signed)
		numberReplicas(b.episodes)
		err = assignIDs(b.episodes)
	}
	if err != nil {
		return nil, input.Errorf("%s: %w", path, err)
	}
	return &Dataset{Episodes: b.episodes, Source: sourceOf(b)}, nil
}

func shareGraphs(episodes []Episode) {
	graphs := map[string]*Graph{}
	for i := range episodes {
		e := &episodes[i]
		e.Graph = cmp.Or(graphs[e.Graph.ID()], e.Graph)
		graphs[e.Graph.ID()] = e.Graph
	}
}

// recodeZeroOne reads 0 as -1 in a file in which no state or vote is -1, unless
// the file is known to be signed, and turns what is absent into 0.
func recodeZeroOne(episodes []Episode, signed bool) {
	signed = signed || slices.ContainsFunc(episodes, func(e Episode) bool {
		return slices.Contains(e.States, -1) || slices.Contains(e.Votes, -1)
	})
	for i := range episodes {
		for _, values := range [][]int8{episodes[i].States, episodes[i].Votes} {
			if signed && bytes.IndexByte(asBytes(values), byte(absent)) < 0 {
				continue
			}
			for k, v := range values {
				if v == absent {
					values[k] = 0
				} else if v == 0 && !signed {
					values[k] = -1
				}
			}
		}
	}
}

// absent stands for a null, empty or neutral opinion until [recodeZeroOne] has
// settled what 0 means.
const absent int8 = 2

// configuration is what replicas have in common.
type configuration struct {
	model, mode, question string
	graph                 *Graph
	agents, rounds        int
}

func (e *Episode) configuration() configuration {
	return configuration{e.Model, e.Mode, e.Question, e.Graph, e.Agents, e.Rounds}
}

// numberReplicas gives episodes without a replica the free numbers of their
// configuration, in the order of their content and not of the file.
func numberReplicas(episodes []Episode) {
	var open []*Episode
	for i := range episodes {
		if episodes[i].Replica == noReplica {
			open = append(open, &episodes[i])
		}
	}
	if len(open) == 0 {
		return
	}
	free := map[configuration]int{}
	for i := range episodes {
		c := episodes[i].configuration()
		free[c] = max(free[c], episodes[i].Replica+1)
	}
	slices.SortFunc(open, func(a, b *Episode) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), slices.Compare(a.States, b.States), slices.Compare(a.Votes, b.Votes))
	})
	for _, e := range open {
		e.Replica = free[e.configuration()]
		free[e.configuration()]++
	}
}

// assignIDs names each episode that has no ID by a hash of its configuration
// and its replica, and refuses duplicates.
func assignIDs(episodes []Episode) error {
	names := map[configuration]string{}
	seen := make(map[string]int, len(episodes))
	for i := range episodes {
		e := &episodes[i]
		if e.ID == "" {
			c := e.configuration()
			if names[c] == "" {
				names[c] = shortHash(appendTexts(nil, e.Model, e.Mode, e.Question, e.Graph.ID(), strconv.Itoa(e.Agents), strconv.Itoa(e.Rounds)))
			}
			e.ID = names[c] + "-" + strconv.Itoa(e.Replica)
		}
		if first, twice := seen[e.ID]; twice {
			return fmt.Errorf(`episode %d is a duplicate of episode %d (%s: model %q, statement %.60q, replica %d); `+
				`remove it, or give it its own "replica" or "episode" field`, i+1, first+1, e.ID, e.Model, e.Question, e.Replica)
		}
		seen[e.ID] = i
	}
	return nil
}
