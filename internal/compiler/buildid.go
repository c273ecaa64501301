package compiler

// redactedBuildID is the GNU build ID that the linker derives from -buildid=redacted. Bazel and
// other reproducible builds pass that flag, so all their executables have this ID.
const redactedBuildID = "498919aff001d8366249403a2544fba2d833084f"

// IdentifiesBuild reports whether two executables with this build ID have the same code.
func IdentifiesBuild(id string) bool {
	return id != "" && id != "redacted" && id != redactedBuildID
}
