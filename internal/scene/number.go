package scene

import (
	"errors"
	"fmt"
	"image"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

var (
	errNotANumber = errors.New("want a number such as 0.25 or 1.5e30")
	// typographicMinus comes with numbers that are copied from web pages.
	typographicMinus = strings.NewReplacer("−", "-")
)

// ParseDecimal reads a number such as -0.75, +.5 or 1.00E014 and loses no digit. It refuses at once any number with
// more than MaxDigits digits, decimal places or zeros.
func ParseDecimal(text string) (decimal.Decimal, error) {
	mantissa, exponent := strings.ToLower(typographicMinus.Replace(strings.TrimSpace(text))), "0"
	if before, after, found := strings.Cut(mantissa, "e"); found {
		mantissa, exponent = before, after
	}
	mantissa, negative := strings.CutPrefix(mantissa, "-")
	if !negative {
		mantissa = strings.TrimPrefix(mantissa, "+")
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := whole + fraction
	if digits == "" || strings.Trim(digits, "0123456789") != "" {
		return decimal.Zero, errNotANumber
	}
	tens, err := strconv.ParseInt(exponent, 10, 32)
	if errors.Is(err, strconv.ErrSyntax) {
		return decimal.Zero, errors.New("want a whole number after the e, as in 1.5e30")
	}
	digits = strings.TrimLeft(digits, "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return decimal.Zero, nil
	}
	tens += int64(len(digits) - len(significant) - len(fraction))
	if len(significant) > MaxDigits || tens < -MaxDigits || tens > MaxDigits {
		return decimal.Zero, fmt.Errorf("a number may have at most %d digits when written out", MaxDigits)
	}
	n := parseDigits(significant)
	if negative {
		n.Neg(n)
	}
	return decimal.NewFromBigInt(n, int32(tens)), nil
}

// parseDigits reads a long number in halves, since the time that math/big takes grows with the square of its length.
func parseDigits(digits string) *big.Int {
	const short = 4000
	if len(digits) <= short {
		n, _ := new(big.Int).SetString(digits, 10)
		return n
	}
	half := len(digits) / 2
	n := parseDigits(digits[:len(digits)-half])
	return n.Add(n.Mul(n, powerOfTen(half)), parseDigits(digits[len(digits)-half:]))
}

func powerOfTen(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// ParseFloat reads a finite number, written as for ParseDecimal.
func ParseFloat(text string) (float64, error) {
	d, err := ParseDecimal(text)
	if err != nil {
		return 0, err
	}
	x, err := strconv.ParseFloat(Scientific(d), 64)
	if err != nil {
		return 0, errors.New("the number is too large")
	}
	return x, nil
}

// ParseInt reads a whole number such as 5000, 5_000 or 5e3. One beyond int64 becomes the nearest int64.
func ParseInt(text string) (int64, error) {
	d, err := ParseDecimal(strings.ReplaceAll(text, "_", ""))
	switch {
	case err != nil || !d.IsZero() && d.Exponent() < 0:
		return 0, errors.New("want a whole number")
	case math.Abs(scaled(d, 0)) >= math.MaxInt64:
		return int64(d.Sign()) * math.MaxInt64, nil
	}
	return d.IntPart(), nil
}

// Scientific returns every digit of d in the form 1.5e30, or without the exponent if that is 0.
func Scientific(d decimal.Decimal) string {
	if d.IsZero() {
		return "0"
	}
	digits := d.Abs().Coefficient().String()
	text := strings.TrimSuffix(strings.TrimRight(digits[:1]+"."+digits[1:], "0"), ".")
	if tens := int(d.Exponent()) + len(digits) - 1; tens != 0 {
		text += "e" + strconv.Itoa(tens)
	}
	if d.IsNegative() {
		return "-" + text
	}
	return text
}

// ParsePoint reads RE,IM.
func ParsePoint(text string) (p Point, err error) {
	re, im, found := strings.Cut(text, ",")
	if !found || strings.Contains(im, ",") {
		return p, errors.New("want two numbers with a comma between them, such as -0.75,0.1")
	}
	if p.Re, err = ParseDecimal(re); err == nil {
		p.Im, err = ParseDecimal(im)
	}
	return p, err
}

// String returns RE,IM with every digit.
func (p Point) String() string { return p.Re.String() + "," + p.Im.String() }

// ParseSize reads a picture's size, such as 1920x1080.
func ParseSize(text string) (image.Point, error) {
	w, h, _ := strings.Cut(strings.NewReplacer("X", "x", "×", "x").Replace(text), "x")
	width, errWidth := ParseInt(w)
	height, errHeight := ParseInt(h)
	if errWidth != nil || errHeight != nil || min(width, height) < 1 || max(width, height) > MaxSide {
		return image.Point{}, fmt.Errorf("size %s: want WIDTHxHEIGHT, each from 1 to %d, such as 1920x1080", Quote(text), MaxSide)
	}
	return image.Pt(int(width), int(height)), nil
}

// Quote makes a user's text fit for a message: quoted, on one line, and short.
func Quote(text string) string {
	const longest = 48
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return strconv.Quote(text)
}

func parseFloats(text string) ([]float64, error) {
	var numbers []float64
	for part := range strings.SplitSeq(text, ",") {
		x, err := ParseFloat(part)
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, x)
	}
	return numbers, nil
}

func formatFloats(numbers ...float64) string {
	parts := make([]string, len(numbers))
	for i, x := range numbers {
		parts[i] = strconv.FormatFloat(x, 'g', -1, 64)
	}
	return strings.Join(parts, ",")
}
