package cli

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/machine/datadir"
	"commander/shared/model"
)

// Start is how `up` came by a server.
type Start struct {
	Dir        datadir.Dir
	IsFirst    bool
	WasRunning bool
	// IgnoredFlags says that settings were given, which a server that was running has not taken.
	IgnoredFlags bool
}

const (
	// answerLimit is how long a server that something else has just started is given to answer.
	answerLimit = 30 * time.Second
	// firstScanLimit is how long a first start waits to say how many conversations there are.
	firstScanLimit = 10 * time.Second
	startPoll      = 100 * time.Millisecond
)

var logMessage = regexp.MustCompile(`msg="([^"]*)"(?: progress="?([^"\n]*))?`)

// ShowStarting shows the last thing that a starting server has logged, until done is called.
func ShowStarting(dir datadir.Dir) (done func()) {
	return progress(func() string {
		log, _ := dir.Read(datadir.ServerLog) // it may not be there yet
		messages := logMessage.FindAllStringSubmatch(log, -1)
		if len(messages) == 0 {
			return "Starting Commander…"
		}
		last := messages[len(messages)-1]
		message, howFar := last[1], last[2]
		return "Starting Commander: " + strings.TrimSpace(message+" "+howFar) + "…"
	})
}

// Welcome prints a link that signs a browser in and, at a first start, what the server has found.
func Welcome(ctx context.Context, start Start) error {
	api, link, err := awaitLink(ctx, start.Dir)
	if err != nil {
		return err
	}
	state := "running"
	if start.WasRunning {
		state = "already running"
	}
	tell("Commander is %s. Open this link to sign in. It works once, and `commander open` makes another.", state)
	stdout.line("%s", inline(link.URL))
	if err := stdout.flush(); err != nil {
		return err
	}
	if start.IgnoredFlags {
		tell("It keeps the settings that it started with. To change them, add --restart.")
	}
	if !start.IsFirst {
		return nil
	}
	if err := tellAgents(ctx, api); err != nil {
		return err
	}
	return tellConversations(ctx, api)
}

func awaitLink(ctx context.Context, dir datadir.Dir) (api *client.Client, link signInLink, err error) {
	deadline := time.Now().Add(answerLimit)
	for {
		if api, err = client.Find(client.Settings{DataDir: string(dir)}, os.Environ()); err == nil {
			link, err = newLink(ctx, api, "")
		}
		if !client.Passing(err) || !dir.InUse() || time.Now().After(deadline) {
			return api, link, err
		}
		if err := client.Sleep(ctx, startPoll); err != nil {
			return nil, link, err
		}
	}
}

func tellAgents(ctx context.Context, api *client.Client) error {
	agents, err := listAgents(ctx, api, api.Node)
	if err != nil {
		return err
	}
	var titles []string
	for _, a := range agents {
		if a.Installed && a.Can.Prompt {
			titles = append(titles, a.Title)
		}
	}
	if len(titles) == 0 {
		tell("No coding agent is installed yet. `commander agents` says how to get each one.")
	} else {
		tell("Agents: %s.", inline(strings.Join(titles, ", ")))
	}
	return nil
}

func tellConversations(ctx context.Context, api *client.Client) error {
	done := busy("Reading your agents' history")
	isComplete, err := awaitFirstScan(ctx, api)
	done()
	if err != nil {
		return err
	}
	stats, err := readHistoryStats(ctx, api)
	if err != nil {
		return err
	}
	found := counted(stats.Kinds.Primary, "conversation")
	if !isComplete {
		found += " so far. The rest is read in the background"
	}
	tell("History: %s.", found)
	tell("To begin, run this in a git repository: commander task \"what you want done\"")
	return nil
}

func awaitFirstScan(ctx context.Context, api *client.Client) (isComplete bool, err error) {
	isUnscanned := func(root model.Root) bool { return root.Status == model.RootUnscanned }
	isScanning := func(n model.Node) bool {
		isIndexing := n.Indexing.Done < n.Indexing.Total
		return n.Name == api.Node && (isIndexing || slices.ContainsFunc(n.Roots, isUnscanned))
	}
	for deadline := time.Now().Add(firstScanLimit); time.Now().Before(deadline); {
		nodes, err := listNodes(ctx, api)
		if err != nil || !slices.ContainsFunc(nodes, isScanning) {
			return true, err
		}
		if err := client.Sleep(ctx, startPoll); err != nil {
			return false, err
		}
	}
	return false, nil
}
