package facts

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
)

func hardware(t *kit.Task, facts kit.Result) {
	processors(facts)
	memory(facts)
	links := readDeviceLinks("")
	facts["mounts"] = mounts(links)
	if uptime, _, ok := strings.Cut(read("/proc/uptime"), "."); ok {
		facts["uptime_seconds"], _ = strconv.Atoi(uptime)
	}
	for name := range strings.FieldsSeq("bios_date bios_vendor bios_version board_asset_tag board_name board_serial board_vendor board_version " +
		"chassis_asset_tag chassis_serial chassis_vendor chassis_version product_name product_serial product_uuid product_version") {
		facts[name] = cmp.Or(read("/sys/devices/virtual/dmi/id/"+name), "NA")
	}
	facts["system_vendor"] = cmp.Or(read("/sys/devices/virtual/dmi/id/sys_vendor"), "NA")
	facts["form_factor"] = formFactor(read("/sys/devices/virtual/dmi/id/chassis_type"))
	facts["devices"], facts["device_links"] = disks("", links), links
	if t.Tool("vgs") == "" || os.Getuid() != 0 {
		facts["lvm"] = "N/A"
	}
}

// formFactor names a chassis type of the SMBIOS specification.
func formFactor(code string) string {
	names := strings.Split("Unknown,Other,Unknown,Desktop,Low Profile Desktop,Pizza Box,Mini Tower,Tower,Portable,Laptop,Notebook,Hand Held,"+
		"Docking Station,All In One,Sub Notebook,Space-saving,Lunch Box,Main Server Chassis,Expansion Chassis,Sub Chassis,Bus Expansion Chassis,"+
		"Peripheral Chassis,RAID Chassis,Rack Mount Chassis,Sealed-case PC,Multi-system,CompactPCI,AdvancedTCA,Blade,Blade Enclosure,Tablet,"+
		"Convertible,Detachable,IoT Gateway,Embedded PC,Mini PC,Stick PC", ",")
	n, err := strconv.Atoi(code)
	switch {
	case err != nil:
		return "NA"
	case n < 0 || n >= len(names):
		return "unknown (" + code + ")"
	}
	return names[n]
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
		if flags, ok := cpu["flags"]; ok {
			facts["flags"] = strings.Fields(flags)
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

func mounts(links deviceLinks) []kit.Result {
	found := []kit.Result{}
	for line := range strings.Lines(read("/proc/mounts")) {
		f := strings.Fields(line)
		if len(f) < 4 || f[2] == "none" || !strings.HasPrefix(f[0], "/") && !strings.Contains(f[0], ":/") {
			continue
		}
		path := strings.ReplaceAll(f[1], `\040`, " ")
		mount := kit.Result{"device": f[0], "mount": path, "fstype": f[2], "options": f[3], "dump": 0, "passno": 0, "uuid": cmp.Or(links.uuid(filepath.Base(f[0])), "N/A")}
		found = append(found, mount.With(usage(path)))
	}
	return found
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
