package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"
)

type report struct {
	Members  int       `json:"members"`
	Runs     int       `json:"runs"`
	Machine  string    `json:"machine"`
	Findings []finding `json:"findings"`
}

// A finding is one measured value beside its target: a row of the table.
type finding struct {
	Scenario      string  `json:"scenario"`
	Title         string  `json:"title"`
	LadleSeconds  float64 `json:"ladle_seconds,omitempty"`
	ExpertSeconds float64 `json:"expert_seconds,omitempty"`
	PeakMB        float64 `json:"peak_mb,omitempty"`
	Value         float64 `json:"value"`
	Target        target  `json:"target"`
	Met           bool    `json:"met"`
}

type target struct {
	Direction string  `json:"direction"`
	Bound     float64 `json:"bound"`
	Unit      string  `json:"unit"`
}

const lowerBound, upperBound = "at least", "at most"

func atLeast(bound float64, unit string) target { return target{lowerBound, bound, unit} }

func atMost(bound float64, unit string) target { return target{upperBound, bound, unit} }

func (t target) metBy(value float64) bool {
	if t.Direction == lowerBound {
		return value >= t.Bound
	}
	return value <= t.Bound
}

func ratio(a, b time.Duration) float64 { return a.Seconds() / b.Seconds() }

func (o outcome) peakMB() float64 { return float64(o.peakBytes) / 1e6 }

func (o outcome) judge(title string, value float64, t target) finding {
	return finding{
		Title: title, LadleSeconds: o.ladle.Seconds(), ExpertSeconds: o.expert.Seconds(), PeakMB: o.peakMB(),
		Value: value, Target: t, Met: t.metBy(value),
	}
}

func (r report) writeJSON(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

func (r report) writeMarkdown(out io.Writer) error {
	var text strings.Builder
	text.WriteString("| Scenario | Ladle | Rival | Ladle's memory | Measured | Target | Result |\n")
	text.WriteString("|---|--:|--:|--:|---|---|---|\n")
	for _, f := range r.Findings {
		memory, verdict := "", "MISSED"
		if f.PeakMB > 0 {
			memory = fmt.Sprintf("%.0f MB", f.PeakMB)
		}
		if f.Met {
			verdict = "met"
		}
		fmt.Fprintf(&text, "| %s | %s | %s | %s | %s%s | %s %g%s | %s |\n",
			f.Title, formatSeconds(f.LadleSeconds), formatSeconds(f.ExpertSeconds), memory,
			formatValue(f.Value), f.Target.Unit, f.Target.Direction, f.Target.Bound, f.Target.Unit, verdict)
	}
	fmt.Fprintf(&text, "\n%d members; whole processes, median of %d. %s.\n", r.Members, r.Runs, r.Machine)
	if r.Members != referenceMembers {
		fmt.Fprintf(&text, "The targets are stated for %d members.\n", referenceMembers)
	}
	_, err := io.WriteString(out, text.String())
	return err
}

// formatSeconds leaves a time that was not measured blank.
func formatSeconds(seconds float64) string {
	switch {
	case seconds == 0:
		return ""
	case seconds < 1:
		return fmt.Sprintf("%.0f ms", 1000*seconds)
	default:
		return fmt.Sprintf("%.2f s", seconds)
	}
}

func formatValue(value float64) string {
	if value < 100 {
		return fmt.Sprintf("%.2f", value)
	}
	return fmt.Sprintf("%.0f", value)
}
