package node

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"time"

	"commander/relay/internal/machine/datadir"
	"commander/shared/archive"
	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/version"
)

// register publishes the node, and writes what local clients need.
func (n *Node) register(ctx context.Context) (err error) {
	if n.identity, err = n.Dir.Identity(); err != nil {
		return err
	}
	host, _ := os.Hostname()
	n.Name = cmp.Or(strings.TrimSpace(n.cfg.Node), n.identity.Name, host, "local")
	// First, so that a start which is killed now is known as the same node next time.
	if n.identity.Name == "" {
		if err := n.Dir.Remember(n.identity); err != nil {
			return err
		}
	}

	if err := n.checkBlobs(ctx); err != nil {
		return err
	}

	registered, err := n.Store.RegisterNode(ctx, n.row(version.Version), n.identity.Instance)
	if err != nil {
		return err
	}
	n.onClose(n.markDown)
	n.setRoots(registered)
	n.identity.Name = n.Name
	return errors.Join(n.Dir.Remember(n.identity), n.ensureOwner(ctx), n.Dir.Write(datadir.URL, n.LocalURL))
}

// row returns the node as the database is to have it.
func (n *Node) row(version string) model.Node {
	row := model.Node{Name: n.Name, URL: n.URL, Version: version}
	for _, root := range n.roots {
		row.Roots = append(row.Roots, root.Root)
	}
	return row
}

// setRoots takes the node's roots back from the database, which has given them their ids.
func (n *Node) setRoots(registered []model.Root) {
	for i := range n.roots {
		n.roots[i].Root = registered[i]
	}
}

// ensureOwner makes the owner's token, unless the one in the data directory still works.
func (n *Node) ensureOwner(ctx context.Context) error {
	_, err := n.ownerToken(ctx)
	return err
}

func (n *Node) ownerToken(ctx context.Context) (model.Token, error) {
	n.renewing.Lock()
	defer n.renewing.Unlock()
	secret, err := n.Dir.Read(datadir.Token)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return model.Token{}, err
	}
	owner, err := n.Store.Authenticate(ctx, secret)
	if err == nil || fault.From(err).Status != http.StatusUnauthorized {
		return owner, err
	}
	made, err := n.Store.CreateToken(ctx, "Owner of "+n.Name, auth.Owner())
	if err != nil {
		return model.Token{}, err
	}
	return made.Token, n.Dir.Write(datadir.Token, made.Secret)
}

// SignInLink returns a link that signs one browser in as the owner.
func (n *Node) SignInLink(ctx context.Context) (string, error) {
	owner, err := n.ownerToken(ctx)
	if err != nil {
		return "", err
	}
	link, _, err := n.Store.SignInLink(ctx, owner.ID, n.URL)
	return link, err
}

// blobCheckLimit keeps a blob store that is away from holding up the start.
const blobCheckLimit = 10 * time.Second

// checkBlobs refuses a blob store that is not the other nodes'. One that cannot be asked is no reason to stay down.
func (n *Node) checkBlobs(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, blobCheckLimit)
	defer cancel()
	err := archive.New(n.Store, n.Blobs).Join(ctx, n.Name, n.identity.Instance)
	if err == nil || fault.From(err).Code == archive.CodeOtherBlobs {
		return err
	}
	n.cfg.Log.Warn("cannot check that the blob store is the installation's", "err", err)
	return nil
}
