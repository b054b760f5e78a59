// A device plugin that offers a node's Soft-RoCE devices as rdmabench.io/rxe.
//
// The usual RDMA plugins find devices through PCI, and so never see a software one. Like the shared-device plugin,
// this one offers interchangeable slots and hands all of /dev/infiniband to each. The messages are those of
// k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1/api.proto.
package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"time"
)

const (
	resourceName  = "rdmabench.io/rxe"
	slotsPerNode  = 8
	kubeletSocket = "/var/lib/kubelet/device-plugins/kubelet.sock"
	pluginSocket  = "/var/lib/kubelet/device-plugins/rxe.sock"
	pollInterval  = 2 * time.Second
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

// listAndWatch reports the slots, and again whenever the node loses its last RDMA device or gets one back.
func listAndWatch(call *http.Request, send func(message)) error {
	reported := ""
	for {
		if current := health(); current != reported {
			send(slotList(current))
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

func slotList(slotHealth string) message {
	const devices = 1
	const id, health = 1, 2
	var list message
	for slot := range slotsPerNode {
		list = list.with(devices, message{}.withString(id, fmt.Sprint("slot", slot)).withString(health, slotHealth))
	}
	return list
}

// allocate answers for one container, since the kubelet asks for one at a time. Which slots it chose does not matter.
func allocate(call *http.Request, send func(message)) error {
	const containerResponses = 1
	const devices = 3
	const containerPath, hostPath, permissions = 1, 2, 3
	if _, err := io.Copy(io.Discard, call.Body); err != nil {
		return err
	}
	files, err := os.ReadDir("/dev/infiniband")
	if err != nil {
		return err
	}
	var container message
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
