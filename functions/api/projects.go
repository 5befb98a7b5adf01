package api

import (
	"cmp"
	"context"
	"net/http"
	"path"
	"strings"

	"github.com/google/uuid"

	"commander/shared/auth"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/store"
)

func (s *server) projectRoutes() {
	route(s, op{Route: "GET /api/projects", ID: "listProjects", Need: auth.AnyToken,
		Summary: "List the projects, oldest first"}, s.listProjects)
	route(s, op{Route: "POST /api/projects", ID: "addProject", Need: auth.Admin, Status: http.StatusCreated,
		Summary: "Add a folder as a project, or return the project that it already is"}, s.addProject)
	route(s, op{Route: "PATCH /api/projects/{id}", ID: "editProject", Need: auth.Admin,
		Summary: "Rename a project, move it to another path or node, mute it, or set its defaults"}, s.editProject)
	route(s, op{
		Route:   "DELETE /api/projects/{id}",
		ID:      "removeProject",
		Need:    auth.Admin,
		Summary: "Remove a project whose sessions are all in the trash; its folder and conversations stay",
	}, s.removeProject)
	route(s, op{Route: "GET /api/projects/{id}/birth", ID: "previewBirth", Need: auth.AnyToken,
		Summary: "Say whether a new session would fork, resume or start blank"}, s.previewBirth)
}

type projectList struct {
	Projects []model.Project `json:"projects"`
	Paged
}

func (s *server) listProjects(ctx context.Context, in *Paging) (*body[projectList], error) {
	projects, next, err := listPage(*in,
		func(p store.Page) ([]model.Project, error) { return s.Store.Projects(ctx, p) },
		func(p model.Project) store.Position { return store.Position{Time: p.CreatedAt, ID: p.ID} })
	return reply(projectList{projects, next}, err)
}

type projectRequest struct {
	Path     string         `json:"path" maxLength:"4096" doc:"Absolute, or starting with ~"`
	Name     string         `json:"name,omitempty" maxLength:"200" doc:"Defaults to the folder's name"`
	Node     string         `json:"node,omitempty" maxLength:"200" doc:"Defaults to the node that is asked, or the only one"`
	Defaults model.Defaults `json:"defaults,omitempty"`
}

func (s *server) addProject(ctx context.Context, in *body[projectRequest]) (*body[model.Project], error) {
	req := in.Body
	return reply(onChosenNode(ctx, s, req.Node, func(n *live.Node) (model.Project, error) {
		dir, err := n.Folders.Resolve(req.Path)
		if err != nil {
			return model.Project{}, err
		}
		if err := s.checkDefaults(ctx, n, &req.Defaults); err != nil {
			return model.Project{}, err
		}
		name := cmp.Or(strings.TrimSpace(req.Name), path.Base(dir))
		project := model.Project{Name: name, Node: n.Name, Path: dir, Defaults: req.Defaults}
		project, err = s.Store.AddProject(ctx, project)
		if err != nil {
			return project, err
		}
		return adoptFolder(ctx, n, project)
	}))
}

func (s *server) editProject(ctx context.Context, in *struct {
	ByID
	Body store.ProjectEdit
}) (*body[model.Project], error) {
	edit := in.Body
	if err := requireName(edit.Name); err != nil {
		return nil, err
	}
	if edit.Path == nil && edit.Node == nil {
		return reply(s.editInPlace(ctx, in.ID, edit))
	}

	// Only the node that it moves to can say whether the folder is there.
	project, err := s.Store.Project(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	node := *cmp.Or(edit.Node, &project.Node)
	return reply(onChosenNode(ctx, s, node, func(n *live.Node) (model.Project, error) {
		dir, err := n.Folders.Resolve(*cmp.Or(edit.Path, &project.Path))
		if err != nil {
			return model.Project{}, err
		}
		if err := s.checkDefaults(ctx, n, edit.Defaults); err != nil {
			return model.Project{}, err
		}
		edit.Node, edit.Path = &n.Name, &dir
		if project, err = s.Store.EditProject(ctx, in.ID, edit); err != nil {
			return project, err
		}
		return adoptFolder(ctx, n, project)
	}))
}

// adoptFolder takes note of the folder that the user has named for a project, and of its place in a repository.
func adoptFolder(ctx context.Context, n *live.Node, project model.Project) (model.Project, error) {
	if n.Starts != nil {
		if err := n.Starts.AcceptFolder(ctx, project); err != nil {
			return project, err
		}
	}
	return n.Workspaces.Relate(ctx, project)
}

// editInPlace has the project's node check new defaults. While that is down, they are checked at each start instead.
func (s *server) editInPlace(ctx context.Context, id uuid.UUID, edit store.ProjectEdit) (model.Project, error) {
	if edit.Defaults == nil {
		return s.Store.EditProject(ctx, id, edit)
	}
	project, err := s.Store.Project(ctx, id)
	if err != nil {
		return project, err
	}
	if err := checkOptions(edit.Defaults.Options); err != nil {
		return project, err
	}
	if _, err := s.withPersona(ctx, edit.Defaults.Options); err != nil {
		return project, err
	}
	project, err = onNode(ctx, s, project.Node, func(n *live.Node) (model.Project, error) {
		if err := s.checkDefaults(ctx, n, edit.Defaults); err != nil {
			return model.Project{}, err
		}
		return s.Store.EditProject(ctx, id, edit)
	})
	if isNodeDown(err) {
		return s.Store.EditProject(ctx, id, edit)
	}
	return project, err
}

func (s *server) removeProject(ctx context.Context, in *ByID) (*empty, error) {
	return nil, s.Store.RemoveProject(ctx, in.ID)
}

func (s *server) previewBirth(ctx context.Context, in *struct {
	ByID
	Agent   string `query:"agent" doc:"Defaults to the project's"`
	Account string `query:"account" maxLength:"100" doc:"Consider only this account's conversations"`
	Persona string `query:"persona" maxLength:"100" doc:"Defaults to the project's"`
}) (*body[model.Birth], error) {
	project, err := s.Store.Project(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	asked := model.Options{Agent: in.Agent, Account: in.Account, Persona: in.Persona}
	req, err := s.completeSession(ctx, model.NewSession{Options: asked}, project.Defaults)
	if err != nil {
		return nil, err
	}
	return reply(onNode(ctx, s, project.Node, func(n *live.Node) (model.Birth, error) {
		return n.Sessions.Birth(ctx, project, req)
	}))
}
