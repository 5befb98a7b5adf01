package cli

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// duration is a flag such as 90s or 5m. A bare number is seconds, as it is for timeout(1).
type duration time.Duration

// longUnit is a unit that is spelt out. Its first letter is the one that Go knows.
var longUnit = regexp.MustCompile(`(?:(s)ec(?:ond)?|(m)in(?:ute)?|(h)(?:ou)?r)s?`)

func (d *duration) UnmarshalText(text []byte) error {
	typed := strings.ToLower(strings.Join(strings.Fields(string(text)), ""))
	if _, err := strconv.ParseFloat(typed, 64); err == nil {
		typed += "s"
	}
	value, err := time.ParseDuration(longUnit.ReplaceAllString(typed, "$1$2$3"))
	if err != nil || value < 0 {
		return fmt.Errorf("%q is not a length of time; write it like 90s, 5m or 2h", text)
	}
	*d = duration(value)
	return nil
}
