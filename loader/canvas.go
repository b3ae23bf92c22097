package loader

import (
	"strconv"

	"go.yaml.in/yaml/v3"
)

// Point is a place on the canvas.
type Point struct{ X, Y int }

// Note is a remark on the canvas.
type Note struct {
	Text string
	At   *Point
}

func (r *documentReader) point(node *yaml.Node) *Point {
	if parts := r.list(node, "at"); len(parts) == 2 {
		x, badX := strconv.Atoi(parts[0])
		y, badY := strconv.Atoi(parts[1])
		if badX == nil && badY == nil {
			return &Point{x, y}
		}
	}
	_ = r.failf(node, "at takes a place on the canvas, as in [120, 80]")
	return nil
}

func (r *documentReader) notes(node *yaml.Node) (notes []Note) {
	if node.Kind != yaml.SequenceNode {
		_ = r.failf(node, "notes must be a list").Hintf("Write each as `- {text: Runs nightly, at: [120, 80]}`.")
		return nil
	}
	for _, item := range node.Content {
		var note Note
		for _, e := range r.entries(r.follow(item), "a note", 0) {
			switch e.key.Value {
			case "text":
				note.Text = r.scalar(e.value, "text")
			case "at":
				note.At = r.point(e.value)
			default:
				_ = r.failf(e.key, "a note has text and at, and no %s", Show(e.key.Value))
			}
		}
		notes = append(notes, note)
	}
	return notes
}
