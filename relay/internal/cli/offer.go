package cli

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"commander/relay/internal/cli/client"
)

// runOrOffer runs a command. At a terminal, it offers to start the server that the command lacks, and then runs it.
func runOrOffer(ctx context.Context, grammar any, args []string) error {
	err := run(ctx, grammar, args)
	if !canOfferStart(grammar, err) {
		return err
	}
	stopped, _ := errors.AsType[*client.StoppedError](err)
	question := fmt.Sprintf("Commander is not running. Start it in the background, with its data in %s?",
		inline(string(stopped.Dir)))
	if isWanted, failure := confirm(ctx, question); failure != nil || !isWanted {
		return errors.Join(failure, err)
	}
	if err := run(ctx, grammar, []string{"up", "--data-dir", string(stopped.Dir)}); err != nil {
		return err
	}
	return run(ctx, grammar, args)
}

// canOfferStart reports whether err is that of a stopped server, which a person is there to have started.
func canOfferStart(grammar any, err error) bool {
	_, isStopped := errors.AsType[*client.StoppedError](err)
	canStart := reflect.ValueOf(grammar).Elem().FieldByName("Up").IsValid()
	return isStopped && canStart && atTerminal() && stderr.terminal()
}
