package node

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// address reads --listen, and refuses one that would be reached in the clear.
func (c *Config) address() (address, host string, err error) {
	address = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(c.Listen), "http://"), "/")
	if _, err := strconv.Atoi(address); err == nil {
		address = "127.0.0.1:" + address
	}
	host, _, err = net.SplitHostPort(address)
	if err != nil {
		return "", "", fmt.Errorf("--listen %q is not a host and port; write it like 127.0.0.1:7420", c.Listen)
	}
	if err := checkBase(c.basePath()); err != nil {
		return "", "", err
	}
	// A public URL on loopback is a container's port, published to its host alone.
	public, _ := url.Parse(c.PublicURL) // webURL has checked it
	isLocal := isLoopback(host) || isLoopback(public.Hostname())
	isEncrypted := c.TLSCert != "" || public.Scheme == "https"
	if !isLocal && !isEncrypted {
		return "", "", fmt.Errorf("--listen %s would send tokens and terminals over the network in the clear; "+
			"add --tls-cert and --tls-key, or an https --public-url if a TLS proxy is in front", address)
	}
	return address, host, nil
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// listen opens the node's port. It returns the URL at which this machine reaches it.
func (c *Config) listen() (net.Listener, string, error) {
	address, host, err := c.address()
	if err != nil {
		return nil, "", err
	}
	cert := &certificate{certFile: c.home().Expand(c.TLSCert), keyFile: c.home().Expand(c.TLSKey)}
	if c.TLSCert != "" {
		if _, err := cert.get(nil); err != nil {
			return nil, "", fmt.Errorf("--tls-cert and --tls-key cannot be used: %w", err)
		}
	}

	ln, err := net.Listen("tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, "", fmt.Errorf("the address %s is already in use; "+
			"stop the program that has it, or choose another port with --listen", address)
	}
	if err != nil {
		return nil, "", err
	}
	bound := ln.Addr().(*net.TCPAddr)
	port := strconv.Itoa(bound.Port)
	if c.TLSCert == "" {
		if bound.IP.IsUnspecified() {
			host = "127.0.0.1"
		}
		return ln, "http://" + net.JoinHostPort(host, port), nil
	}
	if bound.IP.IsUnspecified() {
		host = cert.host()
	}
	ln = tls.NewListener(ln, &tls.Config{GetCertificate: cert.get, MinVersion: tls.VersionTLS12})
	return ln, cmp.Or(c.PublicURL, "https://"+net.JoinHostPort(host, port)), nil
}

// certificate follows its files, so that a renewal needs no restart.
type certificate struct {
	certFile, keyFile string

	mu       sync.Mutex
	current  *tls.Certificate
	modified time.Time // of certFile, when current was read from it
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	err := c.refreshLocked()
	if c.current == nil {
		return nil, err
	}
	return c.current, nil // after an error it may be half renewed, and the old one still serves
}

// refreshLocked reads the files, unless the certificate's is as it was.
func (c *certificate) refreshLocked() error {
	info, err := os.Stat(c.certFile)
	if err != nil {
		return err
	}
	if c.current != nil && info.ModTime().Equal(c.modified) {
		return nil
	}
	chain, err := readPEM(c.certFile)
	if err != nil {
		return err
	}
	key, err := readPEM(c.keyFile)
	if err != nil {
		return err
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return err
	}
	c.current, c.modified = &pair, info.ModTime()
	return nil
}

// readPEM drops a file's byte-order mark, behind which [tls.X509KeyPair] would miss the first block.
func readPEM(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// host returns a name that the certificate is good for.
func (c *certificate) host() string {
	for _, name := range c.current.Leaf.DNSNames {
		if !strings.Contains(name, "*") {
			return name
		}
	}
	if addresses := c.current.Leaf.IPAddresses; len(addresses) > 0 {
		return addresses[0].String()
	}
	return "localhost"
}
