// A device plugin that offers a node's Soft-RoCE devices as rdmabench.io/rxe.
//
// The usual RDMA plugins find devices through PCI, and so never see a software one. Like the shared-device plugin,
// this one offers interchangeable slots and hands all of /dev/infiniband to each. While /run/rxe-pool exists it is
// like the SR-IOV plugin: each device is a unit, and a variable names those that a pod was granted. The messages are
// those of k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1/api.proto.
package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	resourceName  = "rdmabench.io/rxe"
	slotsPerNode  = 8
	kubeletSocket = "/var/lib/kubelet/device-plugins/kubelet.sock"
	pluginSocket  = "/var/lib/kubelet/device-plugins/rxe.sock"
	pollInterval  = 2 * time.Second
	poolSwitch    = "/run/rxe-pool"
	grantVariable = "PCIDEVICE_RDMABENCH_IO_RXE"
)

func main() {
	for !exists(kubeletSocket) {
		time.Sleep(pollInterval / 4)
	}
	service := http.NewServeMux()
	service.Handle("/v1beta1.DevicePlugin/GetDevicePluginOptions", grpcMethod(getOptions))
	service.Handle("/v1beta1.DevicePlugin/ListAndWatch", grpcMethod(listAndWatch))
	service.Handle("/v1beta1.DevicePlugin/Allocate", grpcMethod(allocate))
	if err := serveGrpc(pluginSocket, service); err != nil {
		log.Fatal(err)
	}
	if err := callGrpc(kubeletSocket, "/v1beta1.Registration/Register", registerRequest()); err != nil {
		log.Fatal(err)
	}
	log.Print("registered ", resourceName)

	// A kubelet that restarts removes the plugins' sockets. Init then starts us again.
	for exists(pluginSocket) {
		time.Sleep(pollInterval)
	}
}

func registerRequest() message {
	const version, endpoint, resource = 1, 2, 3
	return message{}.
		withString(version, "v1beta1").
		withString(endpoint, filepath.Base(pluginSocket)).
		withString(resource, resourceName)
}

func getOptions(_ *http.Request, send func(message)) error {
	send(message{})
	return nil
}

// listAndWatch reports the units, and again whenever they or their health change.
func listAndWatch(call *http.Request, send func(message)) error {
	var reported message
	for {
		if current := unitList(); !slices.Equal(current, reported) {
			send(current)
			reported = current
		}
		select {
		case <-call.Context().Done():
			return nil
		case <-time.After(pollInterval):
		}
	}
}

func health() string {
	if devices, _ := filepath.Glob("/dev/infiniband/uverbs*"); len(devices) == 0 {
		return "Unhealthy"
	}
	return "Healthy"
}

func unitNames() (names []string) {
	if exists(poolSwitch) {
		devices, _ := os.ReadDir("/sys/class/infiniband")
		for _, device := range devices {
			names = append(names, device.Name())
		}
		return names
	}
	for slot := range slotsPerNode {
		names = append(names, fmt.Sprint("slot", slot))
	}
	return names
}

func unitList() message {
	const devices = 1
	const idField, healthField = 1, 2
	var list message
	for _, name := range unitNames() {
		list = list.with(devices, message{}.withString(idField, name).withString(healthField, health()))
	}
	return list
}

// allocate answers for one container, since the kubelet asks for one at a time.
func allocate(call *http.Request, send func(message)) error {
	const containerResponses = 1
	const envs, devices = 1, 3
	const key, value = 1, 2
	const containerPath, hostPath, permissions = 1, 2, 3
	request, err := io.ReadAll(call.Body)
	if err != nil {
		return err
	}
	files, err := os.ReadDir("/dev/infiniband")
	if err != nil {
		return err
	}
	var container message
	// The request holds nothing but the names of its units.
	if granted := regexp.MustCompile("rxe[0-9]+").FindAllString(string(request), -1); len(granted) > 0 {
		container = container.with(envs,
			message{}.withString(key, grantVariable).withString(value, strings.Join(granted, ",")))
	}
	for _, file := range files {
		path := "/dev/infiniband/" + file.Name()
		container = container.with(devices,
			message{}.withString(containerPath, path).withString(hostPath, path).withString(permissions, "rwm"))
	}
	send(message{}.with(containerResponses, container))
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
