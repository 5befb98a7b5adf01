package look

import (
	"fmt"
	"math"
	"strconv"
	"time"
)

// Ago says briefly how long ago t was.
func Ago(t time.Time) string {
	switch age := time.Since(t); {
	case age < -time.Minute || age >= 14*24*time.Hour:
		return t.Local().Format(time.DateOnly)
	case age < time.Minute:
		return "now"
	case age < time.Hour:
		return fmt.Sprintf("%dm ago", age/time.Minute)
	case age < 48*time.Hour:
		return fmt.Sprintf("%dh ago", age/time.Hour)
	default:
		return fmt.Sprintf("%dd ago", age/(24*time.Hour))
	}
}

// Moment gives a time to the minute, in the local zone.
func Moment(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// Counted gives a number with its noun, such as "1 file" or "3 files".
func Counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Grouped gives a count with a comma before each three digits.
func Grouped(count int64) string {
	const group = 3
	digits := strconv.FormatInt(count, 10)
	for i := len(digits) - group; i > 0; i -= group {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Cost gives an amount of dollars, which is nil if the model has no price.
func Cost(dollars *float64) string {
	if dollars == nil {
		return "no price"
	}
	cents := int64(math.Round(*dollars * 100))
	if cents == 0 && *dollars > 0 {
		return "<$0.01"
	}
	return fmt.Sprintf("$%s.%02d", Grouped(cents/100), cents%100)
}
