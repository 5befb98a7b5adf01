// Package cli is the command line: the commands that are clients of a server,
// and the parsing, help, completion and exit codes that all commands share.
//
//	type commands struct {
//		cli.Commands
//		Serve serveCommand `cmd:""`
//	}
//	os.Exit(cli.Main(&commands{}, os.Args[1:]))
//
// Results go to standard output, and all else to standard error. Text that came
// from a server is made inert before it is written to either.
package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
)

// Commands is the part of a kong grammar that this package provides.
type Commands struct {
	Ls        lsCommand        `cmd:"" group:"Sessions" aliases:"list" help:"List the sessions."`
	Inbox     inboxCommand     `cmd:"" group:"Sessions" help:"List the sessions that need you."`
	Top       topCommand       `cmd:"" group:"Sessions" help:"Show the dashboard: every session, live."`
	New       newCommand       `cmd:"" group:"Sessions" help:"Start a session in this directory."`
	Attach    attachCommand    `cmd:"" group:"Sessions" help:"Show a session in this terminal."`
	Send      sendCommand      `cmd:"" group:"Sessions" help:"Give a session a prompt, or press keys."`
	Queue     queueCommand     `cmd:"" group:"Sessions" help:"List and change the prompts that are lined up for a session."`
	Answer    answerCommand    `cmd:"" group:"Sessions" help:"Show or answer what a session is waiting at."`
	Wait      waitCommand      `cmd:"" group:"Sessions" help:"Wait until a session is idle or needs you."`
	Screen    screenCommand    `cmd:"" group:"Sessions" help:"Print a session's screen as text."`
	Forward   forwardCommand   `cmd:"" group:"Sessions" help:"Reach a dev server on a session's machine from a local port."`
	Review    reviewCommand    `cmd:"" group:"Sessions" help:"Comment on a session's changes, and send the comments to its agent."`
	Revert    revertCommand    `cmd:"" group:"Sessions" help:"Take back the changes to a file, or bring it back with --undo."`
	Stop      stopCommand      `cmd:"" group:"Sessions" help:"End sessions' processes."`
	Tree      treeCommand      `cmd:"" group:"Sessions" help:"Show which session started which, and what they have cost."`
	Restart   restartCommand   `cmd:"" group:"Sessions" help:"Give sessions a new process on the same conversation."`
	ResumeAll resumeAllCommand `cmd:"" group:"Sessions" help:"Tell the agents that a restart interrupted to carry on."`
	CarryOn   carryOnCommand   `cmd:"" group:"Sessions" help:"Go on after a usage limit or another failed turn."`
	Switch    switchCommand    `cmd:"" group:"Sessions" help:"Move a session between a terminal and a chat."`
	Carry     carryCommand     `cmd:"" group:"Sessions" aliases:"move" help:"Go on with a session on another machine, with its branch and its changes."`
	Rename    renameCommand    `cmd:"" group:"Sessions" help:"Rename a session."`
	Archive   archiveCommand   `cmd:"" group:"Sessions" help:"Put sessions away, or back with --undo."`
	Rm        rmCommand        `cmd:"" group:"Sessions" help:"Move sessions to the trash, or back with --undo."`

	Task    taskCommand    `cmd:"" group:"Tasks" help:"Start one or more attempts at a prompt, each in a worktree of its own."`
	Tasks   tasksCommand   `cmd:"" group:"Tasks" help:"List the tasks, and compare their attempts."`
	Retry   retryCommand   `cmd:"" group:"Tasks" help:"Prepare a failed attempt again, or skip its setup."`
	Check   checkCommand   `cmd:"" group:"Tasks" help:"Run the project's check in a worktree."`
	Scripts scriptsCommand `cmd:"" group:"Tasks" help:"Accept, set and run a project's scripts."`
	Diff    diffCommand    `cmd:"" group:"Tasks" help:"Show what has changed in a worktree."`
	Commit  commitCommand  `cmd:"" group:"Tasks" help:"Commit all that is uncommitted in a worktree."`
	Merge   mergeCommand   `cmd:"" group:"Tasks" help:"Merge a worktree's work into its base."`
	Pr      prCommand      `cmd:"" group:"Tasks" help:"Open a pull request for a worktree, or show its checks."`
	Discard discardCommand `cmd:"" group:"Tasks" help:"Remove a worktree with its branch, or bring it back with --undo."`

	Schedule scheduleCommand `cmd:"" group:"Tasks" aliases:"schedules" help:"List, make and change prompts that run at set times."`

	History historyCommand    `cmd:"" group:"Conversations" help:"List conversations, newest first."`
	Search  searchCommand     `cmd:"" group:"Conversations" help:"Search every conversation, and the output of its tools."`
	Show    showCommand       `cmd:"" group:"Conversations" help:"Print a conversation."`
	Output  toolOutputCommand `cmd:"" group:"Conversations" help:"Print all that a tool returned, however long."`
	Blame   blameCommand      `cmd:"" group:"Conversations" help:"Say which conversation wrote each line of a file."`
	Files   filesCommand      `cmd:"" group:"Conversations" help:"List the files that agents edited last."`
	Brief   briefCommand      `cmd:"" group:"Conversations" help:"Print a brief, from which any agent can start afresh."`
	Export  exportCommand     `cmd:"" group:"Conversations" help:"Save transcripts as a zip."`
	Share   shareCommand      `cmd:"" group:"Conversations" help:"Share a conversation by a link or as one HTML file, with its secrets masked."`
	Secrets secretsCommand    `cmd:"" group:"Conversations" help:"List where conversations hold keys and tokens."`
	Usage   usageCommand      `cmd:"" group:"Conversations" help:"Sum tokens and cost."`

	Open  openCommand  `cmd:"" group:"Access" help:"Open the console in a browser, signed in."`
	Pair  pairCommand  `cmd:"" group:"Access" help:"Show a QR code that signs a phone in."`
	Token tokenCommand `cmd:"" group:"Access" help:"List, make and revoke tokens."`

	Node       nodeCommand       `cmd:"" group:"Setup" aliases:"nodes" help:"List, add and remove machines."`
	Agents     agentsCommand     `cmd:"" group:"Setup" help:"List the agents, and what each can do."`
	Accounts   accountsCommand   `cmd:"" group:"Setup" help:"List the accounts, and what is left of their limits."`
	Persona    personaCommand    `cmd:"" group:"Setup" aliases:"personas" help:"List, make and change named ways to run an agent."`
	Mcp        mcpCommand        `cmd:"" group:"Setup" help:"Offer history and sessions to an agent, as an MCP server."`
	Doctor     doctorCommand     `cmd:"" group:"Setup" help:"Check the server, its agents and HTTPS from outside."`
	Version    versionCommand    `cmd:"" group:"Setup" help:"Print the version."`
	Completion completionCommand `cmd:"" group:"Setup" help:"Print the script that completes commands in bash, zsh or fish."`

	Reference referenceCommand `cmd:"" hidden:"" help:"Print every command and flag, as markdown or man."`
}

// Main runs the command that args name in a grammar that embeds [Commands], and returns the exit code.
// A command's Run method may ask for a context, which a signal ends.
func Main(grammar any, args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	err := errors.Join(runOrOffer(ctx, grammar, args), stdout.flush())
	if err == nil {
		return 0
	}
	isCancelled := errors.Is(err, context.Canceled) || errors.Is(err, context.Cause(ctx))
	if ctx.Err() != nil && isCancelled {
		return exitInterrupted
	}
	tell("%s %s", stderr.paint(red, "commander:"), inert(err.Error()))
	return exitCode(err)
}
