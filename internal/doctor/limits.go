package doctor

// limitsOf says which limits the kernel does not hold a node to.
func limitsOf(runtime string) string {
	if runtime == "sandbox" {
		return "memory is watched, not capped by the kernel"
	}
	return "disk is watched, not capped by the kernel"
}
