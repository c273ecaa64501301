//go:build !unix && !windows

package main

// hasOtherNames reports false, since this system does not count hard links.
func hasOtherNames(string) bool { return false }
