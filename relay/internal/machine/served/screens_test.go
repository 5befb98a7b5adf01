package served

import (
	"slices"
	"testing"
	"time"
)

func TestAScreenIsReportedAtRestAndNowAndThenWhileItChanges(t *testing.T) {
	var state screenState
	var reportedAt []int
	for status, lastOutput := range []int64{1, 1, 1, 2, 3, 4, 5, 6, 7, 8, 8, 8} {
		var isDue bool
		if state, isDue = state.next(time.Unix(lastOutput, 0)); isDue {
			reportedAt = append(reportedAt, status)
		}
	}
	if !slices.Equal(reportedAt, []int{1, 5, 8, 10}) {
		t.Errorf("it was reported at %v", reportedAt)
	}
}
