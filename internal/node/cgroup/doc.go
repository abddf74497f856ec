// Package cgroup gives a sandbox's server node the control group that systemd needs, and caps its memory.
package cgroup
