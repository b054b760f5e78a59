// As much of gRPC and protobuf as a device plugin needs, so that it builds from the standard library alone.

package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
)

const (
	grpcContentType = "application/grpc"
	grpcOK          = "0"
	grpcInternal    = "13"
)

// A message is an encoded protobuf message whose fields are strings and other messages.
type message []byte

func (m message) with(field uint64, value message) message {
	const lengthDelimited = 2
	m = binary.AppendUvarint(m, field<<3|lengthDelimited)
	m = binary.AppendUvarint(m, uint64(len(value)))
	return append(m, value...)
}

func (m message) withString(field uint64, value string) message {
	return m.with(field, message(value))
}

func (m message) framed() []byte {
	const uncompressed = 0
	return append(binary.BigEndian.AppendUint32([]byte{uncompressed}, uint32(len(m))), m...)
}

// A grpcMethod answers a call with one message, or with a stream of them.
type grpcMethod func(call *http.Request, send func(message)) error

func (method grpcMethod) ServeHTTP(response http.ResponseWriter, call *http.Request) {
	response.Header().Set("Content-Type", grpcContentType)
	err := method(call, func(reply message) {
		// A caller that has gone cancels the call's context, so a failed write needs no handling.
		response.Write(reply.framed())
		http.NewResponseController(response).Flush()
	})
	status := grpcOK
	if err != nil {
		status = grpcInternal
		response.Header().Set(http.TrailerPrefix+"Grpc-Message", err.Error())
	}
	response.Header().Set(http.TrailerPrefix+"Grpc-Status", status)
}

// serveGrpc returns once the socket listens.
func serveGrpc(socket string, service http.Handler) error {
	os.Remove(socket)
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	server := http.Server{Handler: service, Protocols: plainHTTP2()}
	go func() { log.Fatal(server.Serve(listener)) }()
	return nil
}

// callGrpc calls a method whose answer is empty.
func callGrpc(socket, method string, request message) error {
	client := http.Client{Transport: &http.Transport{
		Protocols:   plainHTTP2(),
		DialContext: func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", socket) },
	}}
	response, err := client.Post("http://localhost"+method, grpcContentType, bytes.NewReader(request.framed()))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		return err
	}
	if response.Trailer.Get("Grpc-Status") != grpcOK {
		// A call that fails at once has its status in the header.
		return fmt.Errorf("%s: %s%s", method, response.Header.Get("Grpc-Message"), response.Trailer.Get("Grpc-Message"))
	}
	return nil
}

func plainHTTP2() *http.Protocols {
	var protocols http.Protocols
	protocols.SetUnencryptedHTTP2(true)
	return &protocols
}
