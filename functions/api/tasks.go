package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"sync"

	"github.com/google/uuid"

	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/store"
)

// measuredInList is how many of a list's newest attempts have their diff measured for it, so that a list stays quick.
const measuredInList = 10

func (s *server) taskRoutes() {
	route(s, op{Route: "POST /api/tasks", ID: "createTask", Need: auth.Control, Status: http.StatusCreated,
		Summary: "Start one or more attempts at a prompt, each in a new worktree"}, s.createTask)
	route(s, op{Route: "GET /api/tasks", ID: "listTasks", Need: auth.Watch,
		Summary: "List tasks, newest first"}, s.listTasks)
	route(s, op{Route: "GET /api/tasks/{id}", ID: "getTask", Need: auth.Watch,
		Summary: "Get a task, with the diff, check, time and cost of each attempt"}, s.getTask)
	route(s, op{Route: "PATCH /api/tasks/{id}", ID: "renameTask", Need: auth.Control,
		Summary: "Rename a task"}, s.renameTask)
	route(s, op{Route: "DELETE /api/tasks/{id}", ID: "removeTask", Need: auth.Control,
		Summary: "Forget a task that has no worktree left; its conversations stay"}, s.removeTask)
	route(s, op{Route: "POST /api/attempts/{id}/retry", ID: "retryAttempt", Need: auth.Control,
		Summary: "Prepare a failed attempt again. Its id is that of its session"}, s.retryAttempt)
	route(s, op{Route: "POST /api/attempts/{id}/skip-setup", ID: "skipSetup", Need: auth.Control,
		Summary: "Start an attempt's agent although its setup has failed or is still running"}, s.skipSetup)
	route(s, op{Route: "GET /api/projects/{id}/branches", ID: "listBranches", Need: auth.Watch,
		Summary: "List the branches that a task could start from"}, s.listBranches)

	allowNull(s.component("Attempt"), "check")
}

func (s *server) createTask(ctx context.Context, in *struct {
	Key  string `header:"Idempotency-Key" maxLength:"255" doc:"A repeat of the request with this key and token starts nothing, and gives the first answer"`
	Body model.NewTask
}) (*body[model.Task], error) {
	req := in.Body
	key, err := startKey(ctx, in.Key, req)
	if err != nil {
		return nil, err
	}
	if key != nil { // the node checks again, but this way a repeat is answered while the node is down
		first, err := s.Store.TaskStartedWith(ctx, *key)
		if err != nil {
			return nil, err
		}
		if first != nil {
			return reply(asCreated(*first), nil)
		}
	}
	project, err := s.Store.Project(ctx, req.ProjectID)
	if err != nil {
		return nil, err
	}
	req.Key = key
	if req.Attempts, err = s.completeAttempts(ctx, req, project.Defaults); err != nil {
		return nil, err
	}
	return reply(onNode(ctx, s, project.Node, func(n *live.Node) (model.Task, error) {
		for _, a := range req.Attempts {
			there := s.inProcess(cmp.Or(a.Node, n.Name))
			if there == nil { // Start refuses such an attempt, and says why
				continue
			}
			if err := s.checkOnNode(ctx, there, a.Options); err != nil {
				return model.Task{}, err
			}
		}
		task, err := n.Tasks.Start(ctx, project, req)
		return asCreated(task), err
	}))
}

// completeAttempts fills in what a request's attempts leave out, and refuses those that no node could start.
func (s *server) completeAttempts(
	ctx context.Context,
	req model.NewTask,
	defaults model.Defaults,
) ([]model.NewAttempt, error) {
	if err := checkStoredPrompt("task", req.Prompt); err != nil {
		return nil, err
	}
	asked := req.Attempts
	if len(asked) == 0 {
		asked = []model.NewAttempt{{}}
	}
	attempts := make([]model.NewAttempt, len(asked))
	for i, a := range asked {
		session, err := s.completeUnattended(ctx, a.Options, req.Prompt, defaults)
		if err != nil {
			return nil, err
		}
		if session.Agent == "shell" {
			return nil, fault.Invalid("a shell cannot attempt a task; choose an agent")
		}
		if err := checkNewSession(session); err != nil {
			return nil, err
		}
		attempts[i] = model.NewAttempt{Options: session.Options, Node: strings.TrimSpace(a.Node)}
	}
	return attempts, nil
}

// asCreated returns a task as it was when it had just been recorded, so that every repeat gets the same answer.
func asCreated(task model.Task) model.Task {
	for i, a := range task.Attempts {
		task.Attempts[i] = model.Attempt{
			SessionID:     a.SessionID,
			ProjectID:     a.ProjectID,
			TaskID:        a.TaskID,
			Node:          a.Node,
			Branch:        a.Branch,
			Options:       a.Options,
			State:         model.Preparing,
			Step:          model.StepCheckout,
			Warnings:      []string{},
			CostUSD:       new(0.0),
			Conversations: []uuid.UUID{},
		}
	}
	return task
}

type taskList struct {
	Tasks []model.Task `json:"tasks"`
	Paged
}

func (s *server) listTasks(ctx context.Context, in *struct {
	Project uuid.UUID `query:"project" doc:"The project that they were started in, or an attempt's worktree"`
	Open    bool      `query:"open" doc:"Only those that still have a worktree"`
	Quick   bool      `query:"quick" doc:"Give each diff's size as it was after the last turn. Otherwise the ten newest on the node that is asked are measured now."`
	Paging
}) (*body[taskList], error) {
	fetch := func(page store.Page) ([]model.Task, error) {
		filter := store.TaskFilter{Project: in.Project, Open: in.Open, Page: page}
		tasks, err := s.Store.Tasks(ctx, filter)
		if err != nil {
			return nil, err
		}
		if !in.Quick && s.measureNewest(ctx, tasks) {
			if tasks, err = s.Store.Tasks(ctx, filter); err != nil { // they have new sizes now
				return nil, err
			}
		}
		return tasks, s.completeTasks(ctx, tasks...)
	}
	position := func(t model.Task) store.Position { return store.Position{Time: t.CreatedAt, ID: t.ID} }
	tasks, next, err := listPage(in.Paging, fetch, position)
	return reply(taskList{tasks, next}, err)
}

// measureNewest measures the newest ready attempts whose nodes are in this process. It reports whether there were any.
func (s *server) measureNewest(ctx context.Context, tasks []model.Task) bool {
	var newest []model.Attempt
	for _, task := range tasks {
		for _, a := range task.Attempts {
			if s.inProcess(a.Node) != nil && a.State == model.Ready && len(newest) < measuredInList {
				newest = append(newest, a)
			}
		}
	}
	s.measureAttempts(ctx, newest)
	return len(newest) > 0
}

// measureAttempts measures those of the attempts whose nodes are in this process.
func (s *server) measureAttempts(ctx context.Context, attempts []model.Attempt) {
	byNode := map[string][]model.Attempt{}
	for _, a := range attempts {
		byNode[a.Node] = append(byNode[a.Node], a)
	}
	var measuring sync.WaitGroup
	for name, there := range byNode {
		if n := s.inProcess(name); n != nil {
			measuring.Go(func() { n.Tasks.Measure(ctx, there) })
		}
	}
	measuring.Wait()
}

func (s *server) getTask(ctx context.Context, in *ByID) (*body[model.Task], error) {
	recorded, err := s.Store.Task(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	task, err := onNode(ctx, s, recorded.Node, func(*live.Node) (model.Task, error) {
		s.measureAttempts(ctx, recorded.Attempts)
		return s.task(ctx, in.ID)
	})
	if isNodeDown(err) {
		return reply(s.task(ctx, in.ID))
	}
	return reply(task, err)
}

// task returns a task as the caller is to see it.
func (s *server) task(ctx context.Context, id uuid.UUID) (model.Task, error) {
	task, err := s.Store.Task(ctx, id)
	if err != nil {
		return task, err
	}
	return task, s.completeTasks(ctx, task)
}

// completeTasks gives the attempts their costs and links, in place.
func (s *server) completeTasks(ctx context.Context, tasks ...model.Task) error {
	var conversations []uuid.UUID
	for _, task := range tasks {
		for _, a := range task.Attempts {
			conversations = append(conversations, a.Conversations...)
		}
	}
	spent, err := s.Store.SpentOn(ctx, conversations)
	if err != nil {
		return err
	}
	prices, err := s.Store.Prices(ctx)
	if err != nil {
		return err
	}
	byConversation := map[uuid.UUID][]store.Spending{}
	for _, u := range spent {
		byConversation[u.Conversation] = append(byConversation[u.Conversation], u)
	}
	for _, task := range tasks {
		for i, a := range task.Attempts {
			total := ledger{}
			for _, conversation := range a.Conversations {
				for _, u := range byConversation[conversation] {
					total.add(u)
				}
			}
			task.Attempts[i].CostUSD = total.tally(prices).CostUSD
			if a.Run != nil {
				s.linkRun(ctx, a.Node, a.Run)
			}
		}
	}
	return nil
}

type taskEdit struct {
	Name string `json:"name" maxLength:"200"`
}

func (s *server) renameTask(ctx context.Context, in *struct {
	ByID
	Body taskEdit
}) (*body[model.Task], error) {
	if err := requireName(&in.Body.Name); err != nil {
		return nil, err
	}
	if err := s.Store.RenameTask(ctx, in.ID, in.Body.Name); err != nil {
		return nil, err
	}
	return reply(s.task(ctx, in.ID))
}

func (s *server) removeTask(ctx context.Context, in *ByID) (*empty, error) {
	return nil, s.Store.RemoveTask(ctx, in.ID)
}

func (s *server) retryAttempt(ctx context.Context, in *ByID) (*body[model.Task], error) {
	return s.changeAttempt(ctx, in.ID, live.Tasks.Retry)
}

func (s *server) skipSetup(ctx context.Context, in *ByID) (*body[model.Task], error) {
	return s.changeAttempt(ctx, in.ID, live.Tasks.SkipSetup)
}

// changeAttempt has an attempt's node change it, and returns its task.
func (s *server) changeAttempt(
	ctx context.Context,
	id uuid.UUID,
	change func(live.Tasks, context.Context, uuid.UUID) error,
) (*body[model.Task], error) {
	attempt, err := s.Store.Attempt(ctx, id)
	if err != nil {
		return nil, err
	}
	task, err := s.Store.Task(ctx, attempt.TaskID)
	if err != nil {
		return nil, err
	}
	return reply(onNode(ctx, s, cmp.Or(attempt.Node, task.Node), func(n *live.Node) (model.Task, error) {
		if err := change(n.Tasks, ctx, id); err != nil {
			return model.Task{}, err
		}
		return s.task(ctx, task.ID)
	}))
}

type branchList struct {
	Branches []model.Branch `json:"branches"`
}

func (s *server) listBranches(ctx context.Context, in *ByID) (*body[branchList], error) {
	return reply(onProjectNode(ctx, s, in.ID, func(n *live.Node, p model.Project) (branchList, error) {
		branches, err := n.Workspaces.Branches(ctx, p)
		return branchList{branches}, err
	}))
}
