package facts

import (
	"cmp"
	"runtime"
	"strconv"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

func hardware(_ *kit.Task, facts kit.Result) {
	processors(facts)
	memory(facts)
	facts["mounts"] = mounts()
	if uptime, _, ok := strings.Cut(read("/proc/uptime"), "."); ok {
		facts["uptime_seconds"], _ = strconv.Atoi(uptime)
	}
	for name := range strings.FieldsSeq("bios_date bios_vendor bios_version board_name board_vendor product_name product_serial product_uuid product_version") {
		facts[name] = cmp.Or(read("/sys/devices/virtual/dmi/id/"+name), "NA")
	}
	facts["system_vendor"] = cmp.Or(read("/sys/devices/virtual/dmi/id/sys_vendor"), "NA")
	facts["devices"] = devices()
}

func processors(facts kit.Result) {
	described, sockets, logical, cores := []string{}, map[string]bool{}, 0, 1
	for block := range strings.SplitSeq(read("/proc/cpuinfo"), "\n\n") {
		cpu := settings(block, ":")
		if cpu["processor"] == "" {
			continue
		}
		for _, name := range []string{"processor", "vendor_id", "model name"} {
			if cpu[name] != "" {
				described = append(described, cpu[name])
			}
		}
		logical++
		sockets[cmp.Or(cpu["physical id"], "cpu"+cpu["processor"])] = true
		if count, _ := strconv.Atoi(cpu["cpu cores"]); count > 0 {
			cores = count
		}
	}
	logical = cmp.Or(logical, runtime.NumCPU())
	count := cmp.Or(len(sockets), logical)
	facts.With(kit.Result{
		"processor": described, "processor_count": count, "processor_cores": cores, "processor_vcpus": logical,
		"processor_threads_per_core": max(1, logical/count/cores), "processor_nproc": runtime.NumCPU(),
	})
}

func memory(facts kit.Result) {
	info := settings(read("/proc/meminfo"), ":")
	if len(info) == 0 {
		return
	}
	megabytes := func(name string) int {
		kilobytes, _ := strconv.Atoi(strings.TrimSuffix(info[name], " kB"))
		return kilobytes / 1024
	}
	total, free, swap, swapFree := megabytes("MemTotal"), megabytes("MemFree"), megabytes("SwapTotal"), megabytes("SwapFree")
	reclaimable := free + megabytes("Cached") + megabytes("Buffers")
	facts.With(kit.Result{
		"memtotal_mb": total, "memfree_mb": free, "swaptotal_mb": swap, "swapfree_mb": swapFree,
		"memory_mb": kit.Result{
			"real":    kit.Result{"total": total, "free": free, "used": total - free},
			"nocache": kit.Result{"free": reclaimable, "used": total - reclaimable},
			"swap":    kit.Result{"total": swap, "free": swapFree, "used": swap - swapFree, "cached": megabytes("SwapCached")},
		},
	})
}

func mounts() []kit.Result {
	found := []kit.Result{}
	for line := range strings.Lines(read("/proc/mounts")) {
		f := strings.Fields(line)
		if len(f) < 4 || f[2] == "none" || !strings.HasPrefix(f[0], "/") && !strings.Contains(f[0], ":/") {
			continue
		}
		path := strings.ReplaceAll(f[1], `\040`, " ")
		mount := kit.Result{"device": f[0], "mount": path, "fstype": f[2], "options": f[3], "dump": 0, "passno": 0, "uuid": "N/A"}
		found = append(found, mount.With(usage(path)))
	}
	return found
}

func devices() kit.Result {
	found := kit.Result{}
	for _, path := range python.Glob("", "/sys/block/*") {
		device, partitions := blockDevice(path), kit.Result{}
		name := strings.TrimPrefix(path, "/sys/block/")
		for _, part := range python.Glob(path, name+"*") {
			partitions[part[len(path)+1:]] = blockDevice(part)
		}
		found[name] = device.With(kit.Result{"partitions": partitions, "removable": read(path + "/removable")})
	}
	return found
}

func blockDevice(path string) kit.Result {
	sectors, _ := strconv.Atoi(read(path + "/size"))
	size, units := float64(sectors)*512, []string{"Bytes", "KB", "MB", "GB", "TB", "PB"}
	for ; size >= 1024 && len(units) > 1; units = units[1:] {
		size /= 1024
	}
	return kit.Result{"sectors": sectors, "size": strconv.FormatFloat(size, 'f', 2, 64) + " " + units[0]}
}

func loadAverage(_ *kit.Task, facts kit.Result) {
	if fields := strings.Fields(read("/proc/loadavg")); len(fields) > 2 {
		loads := kit.Result{}
		for i, span := range []string{"1m", "5m", "15m"} {
			load, _ := strconv.ParseFloat(fields[i], 64)
			loads[span] = kit.Real(load)
		}
		facts["loadavg"] = loads
	}
}
