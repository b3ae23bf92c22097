package files

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"sync"

	"github.com/ladle-etl/ladle/loader"
)

// Joint is a file that several steps may fill, such as a workbook. It keeps what they give it.
type Joint interface {
	// Save writes the file, once the encoders of all steps are closed.
	Save(to io.Writer) error
	// Close releases what was kept. It may be called more than once.
	Close() error
}

// JointFormat is a kind of file that is a Joint.
type JointFormat[J Joint] struct {
	// New begins the file of that name.
	New func(name string) (J, error)
	// Writer checks the fields of a step, and gives what adds the step's share to a file.
	Writer func(scope *loader.Scope, fields []loader.Field) (func(J) (Encoder, error), error)
}

// NewJointOutput is NewOutput for steps that may name the same file. Under split or
// path_field, a step's files are its own.
func NewJointOutput[J Joint](options *loader.Options, format JointFormat[J]) (loader.Step, error) {
	step, err := NewOutput(options, format.alone)
	if err != nil || options.Has("path_field") || options.Int("split") > 0 {
		return step, err
	}
	return &jointOutput[J]{output: step.(*output), format: format}, nil
}

func (f JointFormat[J]) alone(scope *loader.Scope, fields []loader.Field) (Begin, error) {
	join, err := f.Writer(scope, fields)
	return func(part *Part) (Encoder, error) {
		file, err := f.New(part.Name)
		if err != nil {
			return nil, err
		}
		share, err := join(file)
		return saver{share, file, part}, err
	}, err
}

// saver saves a file when it is closed.
type saver struct {
	Encoder // nil where the steps have closed their own
	file    Joint
	to      io.Writer
}

func (s saver) Close() (err error) {
	if s.Encoder != nil {
		err = s.Encoder.Close()
	}
	if err == nil {
		err = s.file.Save(s.to)
	}
	return errors.Join(err, s.file.Close())
}

func (s saver) Discard() { _ = s.file.Close() }

// jointFiles holds a run's joint files by their paths.
type jointFiles[J Joint] map[string]*jointFile[J]

// jointFile belongs to the first step that names it, and is saved by the last to end: one
// step may read the rows of another, so none can wait.
type jointFile[J Joint] struct {
	file   J
	target *target

	mu     sync.Mutex
	open   int // steps whose rows have not ended
	wanted bool
}

type jointOutput[J Joint] struct {
	*output
	format JointFormat[J]
	joint  *jointFile[J]
	share  *target
}

func (o *jointOutput[J]) Describe(_ context.Context, scope *loader.Scope) (loader.Rows, error) {
	o.scope = scope
	fields, err := o.pickFields(scope.Input())
	if err != nil {
		return loader.Rows{}, err
	}
	join, err := o.format.Writer(scope, fields)
	if err = errors.Join(err, o.findFile()); err != nil {
		return loader.Rows{}, err
	}
	o.joint.open++
	o.share = &target{output: o.output}
	o.share.encoder, err = join(o.joint.file)
	return loader.Rows{Fields: scope.Input().Fields()}, err
}

func (o *jointOutput[J]) findFile() error {
	name, all := o.path(), loader.Shared[jointFiles[J]](o.scope)
	path, _ := filepath.Abs(Resolve(o.options.Dir(), name))
	if o.joint = (*all)[path]; o.joint != nil {
		return nil
	}
	t, err := o.addTarget(name)
	if err != nil {
		return err
	}
	file, err := o.format.New(name)
	if err != nil {
		return err
	}
	if *all == nil {
		*all = jointFiles[J]{}
	}
	o.joint = &jointFile[J]{file: file, target: t}
	(*all)[path] = o.joint
	o.begin = func(part *Part) (Encoder, error) { return saver{file: file, to: part}, nil }
	return nil
}

func (o *jointOutput[J]) Stream(ctx context.Context, scope *loader.Scope) error {
	for batch, err := range scope.Input().Batches(ctx) {
		if err == nil {
			err = o.write(ctx, o.share, batch, func(rows *loader.Batch) error { return scope.Send(ctx, rows) })
		}
		if err != nil {
			return err
		}
	}
	if err := o.share.encoder.Close(); err != nil {
		return err
	}
	joint := o.joint
	joint.mu.Lock()
	defer joint.mu.Unlock()
	joint.wanted = joint.wanted || o.share.rows > 0 || !o.options.Bool("skip_empty")
	if joint.open--; joint.open > 0 || !joint.wanted {
		return nil
	}
	if err := joint.target.nextPart(ctx); err != nil {
		return err
	}
	return joint.target.endPart()
}

func (o *jointOutput[J]) Close() error {
	if o.joint == nil {
		return o.output.Close()
	}
	return errors.Join(o.joint.file.Close(), o.output.Close())
}
