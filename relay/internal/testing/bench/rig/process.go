package rig

import (
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// Process returns the running process that has a pid.
func Process(pid int) *process.Process { return Must(process.NewProcess(int32(pid))) }

// ResidentMiB returns the memory that the processes have together.
func ResidentMiB(processes ...*process.Process) (total float64) {
	for _, p := range processes {
		total += float64(Must(p.MemoryInfo()).RSS) / (1 << 20)
	}
	return total
}

// CPUShare waits for span, and returns the share of a core that the processes took meanwhile, in percent.
func CPUShare(span time.Duration, processes ...*process.Process) float64 {
	before := cpuSeconds(processes)
	time.Sleep(span)
	return 100 * (cpuSeconds(processes) - before) / span.Seconds()
}

func cpuSeconds(processes []*process.Process) (total float64) {
	for _, p := range processes {
		times := Must(p.Times())
		total += times.User + times.System
	}
	return total
}
