//go:build linux

package dialog

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"
)

// privateBus starts a session bus that knows no services, and makes it the process's own.
func privateBus(t *testing.T) *dbus.Conn {
	folder := t.TempDir()
	config := filepath.Join(folder, "bus.conf")
	rules := `<busconfig><listen>unix:dir=%s</listen><policy context="default">
		<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`
	if err := os.WriteFile(config, fmt.Appendf(nil, rules, folder), 0o666); err != nil {
		t.Fatal(err)
	}
	daemon := exec.CommandContext(t.Context(), "dbus-daemon", "--config-file", config, "--print-address", "--nofork")
	out, _ := daemon.StdoutPipe()
	if err := daemon.Start(); err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { _ = daemon.Wait() })
	address, _ := bufio.NewReader(out).ReadString('\n')
	address = strings.TrimSpace(address)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", address)
	bus, err := dbus.Connect(address, dbus.WithContext(t.Context()))
	if err != nil {
		t.Fatal(err)
	}
	return bus
}

func TestPortal(t *testing.T) {
	const request = dbus.ObjectPath("/org/freedesktop/portal/desktop/request/1")
	bus := privateBus(t)
	if _, err := (System{}).Open(t.Context()); err == nil {
		t.Error("no error without a portal")
	}

	// This portal answers before its call returns. It declines to open, and saves under the suggested name.
	respond := func(status uint32, results map[string]any) dbus.ObjectPath {
		_ = bus.Emit(request, "org.freedesktop.portal.Request.Response", status, results)
		return request
	}
	err := bus.ExportMethodTable(map[string]any{
		"OpenFile": func(_, _ string, _ map[string]dbus.Variant) (dbus.ObjectPath, *dbus.Error) {
			return respond(1, map[string]any{}), nil
		},
		"SaveFile": func(_, _ string, options map[string]dbus.Variant) (dbus.ObjectPath, *dbus.Error) {
			return respond(0, map[string]any{"uris": []string{"file:///my%20art/" + options["current_name"].Value().(string)}}), nil
		},
	}, "/org/freedesktop/portal/desktop", "org.freedesktop.portal.FileChooser")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := bus.RequestName("org.freedesktop.portal.Desktop", 0); err != nil {
		t.Fatal(err)
	}
	if path, err := (System{}).Open(t.Context()); path != "" || err != nil {
		t.Errorf("declining gives %q, %v", path, err)
	}
	if path, err := (System{}).Save(t.Context(), "/pictures/z+c.png"); path != "/my art/z+c.png" || err != nil {
		t.Errorf("saving gives %q, %v", path, err)
	}
}
