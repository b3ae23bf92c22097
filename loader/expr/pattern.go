package expr

// Pattern is a regular expression as expressions take them, for scripts that are written for Java's.
type Pattern struct{ compiled *pattern }

// CompilePattern reads a regular expression.
func CompilePattern(text string) (Pattern, error) {
	compiled, err := compilePattern(text, "")
	return Pattern{compiled}, err
}

// Find gives the bounds of each group of each match, or -1 for one that took no part. A limit of -1 is none.
func (p Pattern) Find(text string, limit int) ([][]int, error) {
	return p.compiled.find([]byte(text), limit)
}
