package expr

// Exact is a number that is calculated with as in an expression. The zero value is zero.
type Exact struct{ n number }

// ReadExact takes a canonical integer or decimal.
func ReadExact(value []byte) Exact { return Exact{readNumber(value)} }

// ExactOf gives a count as an exact number.
func ExactOf(count int64) Exact { return Exact{number{small: count}} }

// Plus gives the sum.
func (a Exact) Plus(b Exact) Exact {
	sum, _ := add(a.n, b.n)
	return Exact{sum}
}

// Minus gives the difference.
func (a Exact) Minus(b Exact) Exact { return a.Plus(Exact{b.n.negated()}) }

// Times gives the product, unless it has too many digits.
func (a Exact) Times(b Exact) (Exact, error) {
	product, err := multiply(a.n, b.n)
	return Exact{product}, err
}

// Over gives the quotient, rounded as that of the operator.
func (a Exact) Over(b Exact) (Exact, error) {
	quotient, err := divide(a.n, b.n)
	return Exact{quotient}, err
}

// Split gives the whole part of a number that is not negative and fits 64 bits, and the rest.
func (a Exact) Split() (whole int64, rest Exact) {
	whole = a.n.rounded(0, roundings["down"]).small
	return whole, a.Minus(ExactOf(whole))
}

// Sign gives -1, 0 or 1.
func (a Exact) Sign() int { return int(a.n.sign()) }

// AppendTo appends the canonical form.
func (a Exact) AppendTo(dst []byte) []byte { return a.n.appendTo(dst) }

// Total is a sum that stays quick to add to after it has outgrown 64 bits.
type Total struct {
	recent  Exact
	earlier *Exact
}

// Add adds a number.
func (t *Total) Add(n Exact) {
	if r := &t.recent.n; r.scale == n.n.scale && n.n.large == nil && (magnitude(r.small)+magnitude(n.n.small))>>63 == 0 {
		r.small += n.n.small
	} else if t.recent = t.recent.Plus(n); t.recent.n.large != nil {
		*t = Total{earlier: new(t.Sum())}
	}
}

// Sum gives what was added.
func (t *Total) Sum() Exact {
	if t.earlier == nil {
		return t.recent
	}
	return t.earlier.Plus(t.recent)
}
