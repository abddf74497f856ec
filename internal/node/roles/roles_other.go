//go:build !linux

package roles

func nodeRoles() []role { return nil }
