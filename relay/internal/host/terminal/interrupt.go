package terminal

import "golang.org/x/sys/unix"

// sendKeys gives the child keys, as they were typed.
//
// Where Ctrl-C is a signal, a terminal throws away the input that has not been read. But the key only takes effect once
// it gets to the front, which behind a long paste it never does. So here the paste is thrown away first.
func (t *terminal) sendKeys(keys string) error {
	const ctrlC = "\x03"
	if keys != ctrlC {
		return t.inbox.Send([]byte(keys))
	}
	t.hub.Hurry()
	if !t.interruptsOn(keys[0]) {
		return t.inbox.Send([]byte(keys))
	}
	t.inbox.Overtake([]byte(keys), func() { control(t.master, discardInput) })
	return nil
}

// interruptsOn reports whether the child has asked for a key to be a signal that throws away unread input.
func (t *terminal) interruptsOn(key byte) (interrupts bool) {
	control(t.master, func(master int) {
		modes, err := unix.IoctlGetTermios(master, getTermios)
		if err != nil {
			return
		}
		isSignal := modes.Lflag&unix.ISIG != 0 && modes.Cc[unix.VINTR] == key
		flushes := modes.Lflag&unix.NOFLSH == 0
		interrupts = isSignal && flushes
	})
	return interrupts
}
