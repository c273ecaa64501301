// Server links net/http, and with it much of the standard library's assembly.
// The tests read it and never run it.
package main

import "net/http"

func main() {
	panic(http.ListenAndServeTLS("localhost:0", "cert.pem", "key.pem", http.FileServer(http.Dir("."))))
}
