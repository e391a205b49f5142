//go:build !windows

package dialog

import (
	"context"
	"errors"
	"net/url"
	"path/filepath"

	"github.com/godbus/dbus/v5"
)

// ask calls the FileChooser of the XDG desktop portal, which answers with a signal.
func ask(ctx context.Context, title, suggestion string) (string, error) {
	bus, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithContext(ctx))
	if err != nil {
		return "", err
	}
	defer func() { _ = bus.Close() }()
	if err := bus.Auth(nil); err != nil {
		return "", err
	}
	if err := bus.Hello(); err != nil {
		return "", err
	}
	// Listening starts before the call, so that a quick answer is not missed.
	signals := make(chan *dbus.Signal, 8)
	bus.Signal(signals)
	if err := bus.AddMatchSignal(dbus.WithMatchInterface("org.freedesktop.portal.Request"), dbus.WithMatchMember("Response")); err != nil {
		return "", err
	}
	method, options := "OpenFile", map[string]any{}
	if suggestion != "" {
		method = "SaveFile"
		options["current_name"], options["current_folder"] = filepath.Base(suggestion), []byte(filepath.Dir(suggestion)+"\x00")
	}
	var request dbus.ObjectPath
	portal := bus.Object("org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop")
	if err := portal.Call("org.freedesktop.portal.FileChooser."+method, 0, "", title, options).Store(&request); err != nil {
		return "", err
	}
	for signal := range signals {
		if signal.Path == request {
			return chosen(signal)
		}
	}
	return "", errors.New("the session bus went away")
}

func chosen(signal *dbus.Signal) (string, error) {
	var declined uint32
	var results map[string]dbus.Variant
	if err := dbus.Store(signal.Body, &declined, &results); err != nil || declined != 0 {
		return "", err
	}
	uris, _ := results["uris"].Value().([]string)
	if len(uris) == 0 {
		return "", nil
	}
	uri, err := url.Parse(uris[0])
	if err != nil {
		return "", err
	}
	return uri.Path, nil
}
