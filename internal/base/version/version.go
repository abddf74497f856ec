// Package version names this build of labctl.
package version

import "runtime/debug"

// release is set by the linker in a packaged build.
var release string

// String is the release, else the version that Go recorded, else "devel".
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
