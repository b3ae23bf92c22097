package aggregate

import (
	"cmp"
	"math"
	"strconv"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
	"github.com/ladle-etl/ladle/loader/expr"
)

type counts struct{ perSlot[int64] }

func (c *counts) Add(slots []int32, rows *loader.Batch) error {
	for row, slot := range slots {
		if slot != Skip && (len(rows.Columns) == 0 || rows.Columns[0].Spans[row].Start <= rows.Columns[0].Spans[row].End) {
			c.at[slot]++
		}
	}
	return nil
}

func (c *counts) Result(slot int32, out *loader.Vector) error {
	out.Extend(strconv.AppendInt(out.Data, c.at[slot], 10))
	return nil
}

type sum struct {
	total expr.Total
	count int64
}

type sums struct {
	perSlot[sum]
	mean, whole bool
}

func (s *sums) Add(slots []int32, rows *loader.Batch) error {
	for row, slot := range slots {
		if value, ok := rows.Columns[0].At(row); ok && slot != Skip {
			s.at[slot].total.Add(expr.ReadExact(value))
			s.at[slot].count++
		}
	}
	return nil
}

func (s *sums) Result(slot int32, out *loader.Vector) (err error) {
	if s.at[slot].count == 0 {
		out.AppendNull()
		return nil
	}
	result := s.at[slot].total.Sum()
	if s.mean {
		result, err = result.Over(expr.ExactOf(s.at[slot].count))
	}
	if s.mean && s.whole {
		whole, _ := result.Split()
		result = expr.ExactOf(whole)
	}
	out.Extend(result.AppendTo(out.Data))
	const sureDigits = 18
	if digits, _ := out.At(out.Len() - 1); s.whole && len(digits) > sureDigits {
		if _, err := strconv.ParseInt(string(digits), 10, 64); err != nil {
			return loader.Errorf("the sum %s is too large for an integer", digits).Hintf("Write sum(cast(x as decimal)).")
		}
	}
	return err
}

type floatSum struct {
	total float64
	count int64
}

type floatSums struct {
	perSlot[floatSum]
	mean bool
}

func (s *floatSums) Add(slots []int32, rows *loader.Batch) error {
	for row, slot := range slots {
		if value, ok := rows.Columns[0].At(row); ok && slot != Skip {
			f, _ := strconv.ParseFloat(string(value), 64)
			s.at[slot].total += f
			s.at[slot].count++
		}
	}
	return nil
}

func (s *floatSums) Result(slot int32, out *loader.Vector) error {
	switch sum := s.at[slot]; {
	case sum.count == 0:
		out.AppendNull()
	case s.mean:
		out.Extend(convert.AppendFloat(out.Data, sum.total/float64(sum.count), 64))
	default:
		out.Extend(convert.AppendFloat(out.Data, sum.total, 64))
	}
	return nil
}

type spread struct {
	sum
	squares expr.Total
}

// spreads keeps exact sums, so that large numbers that lie close together lose no digits.
type spreads struct {
	perSlot[spread]
	root, sample bool
}

func (s *spreads) Add(slots []int32, rows *loader.Batch) error {
	for row, slot := range slots {
		if value, ok := rows.Columns[0].At(row); ok && slot != Skip {
			n, at := expr.ReadExact(value), &s.at[slot]
			square, err := n.Times(n)
			if err != nil {
				return loader.Errorf("%w", err).At(rows.Place(row))
			}
			at.total.Add(n)
			at.squares.Add(square)
			at.count++
		}
	}
	return nil
}

func (s *spreads) Result(slot int32, out *loader.Vector) error {
	at := &s.at[slot]
	freedom := at.count
	if s.sample {
		freedom--
	}
	if freedom <= 0 {
		out.AppendNull()
		return nil
	}
	count, total := expr.ExactOf(at.count), at.total.Sum()
	squares, squaresErr := at.squares.Sum().Times(count)
	square, squareErr := total.Times(total)
	divisor, _ := count.Times(expr.ExactOf(freedom))
	variance, err := squares.Minus(square).Over(divisor)
	data := variance.AppendTo(out.Data)
	if s.root {
		f, _ := strconv.ParseFloat(string(data[len(out.Data):]), 64)
		data = convert.AppendFloat(out.Data, math.Sqrt(f), 64)
	}
	out.Extend(data)
	return cmp.Or(squaresErr, squareErr, err)
}
