package facts

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// deviceLinks holds, for each of ids, labels, masters and uuids, the other names of each block device.
type deviceLinks map[string]map[string][]string

func readDeviceLinks(root string) deviceLinks {
	links := deviceLinks{"ids": {}, "labels": {}, "masters": {}, "uuids": {}}
	for _, kind := range []string{"id", "label", "uuid"} {
		for _, path := range python.Glob(root+"/dev/disk/by-"+kind, "*") {
			if target, err := os.Readlink(path); err == nil {
				device := filepath.Base(target)
				links[kind+"s"][device] = append(links[kind+"s"][device], filepath.Base(path))
			}
		}
	}
	for _, path := range python.Glob(root+"/sys/block", "*/slaves/*") {
		device := filepath.Base(path)
		links["masters"][device] = append(links["masters"][device], filepath.Base(filepath.Dir(filepath.Dir(path))))
	}
	return links
}

func (l deviceLinks) of(device string) map[string][]string {
	own := map[string][]string{}
	for kind, devices := range l {
		own[kind] = append([]string{}, devices[device]...)
	}
	return own
}

func (l deviceLinks) uuid(device string) string {
	return append(slices.Clone(l["uuids"][device]), "")[0]
}

// disks describes the block devices of the system whose files are under root.
func disks(root string, links deviceLinks) kit.Result {
	found := kit.Result{}
	for _, path := range python.Glob(root+"/sys/block", "*") {
		name, partitions := filepath.Base(path), kit.Result{}
		sectorSize := cmp.Or(read(path+"/queue/logical_block_size"), "512")
		for _, part := range python.Glob(path, name+"*") {
			bytesPerSector, _ := strconv.Atoi(sectorSize)
			partitions[filepath.Base(part)] = blockDevice(part, links).With(kit.Result{
				"start": cmp.Or(read(part+"/start"), "0"), "sectorsize": bytesPerSector, "uuid": kit.Optional(links.uuid(filepath.Base(part))),
			})
		}
		_, scheduler, _ := strings.Cut(read(path+"/queue/scheduler"), "[")
		scheduler, _, _ = strings.Cut(scheduler, "]")
		disk := blockDevice(path, links).With(kit.Result{
			"partitions": partitions, "sectorsize": sectorSize, "scheduler_mode": scheduler, "host": "", "virtual": 1,
		})
		for key, file := range map[string]string{
			"vendor": "device/vendor", "model": "device/model", "sas_address": "device/sas_address", "sas_device_handle": "device/sas_device_handle",
			"removable": "removable", "rotational": "queue/rotational", "support_discard": "queue/discard_granularity",
		} {
			disk[key] = kit.Optional(read(path + "/" + file))
		}
		if serial := read(path + "/device/serial"); serial != "" {
			disk["serial"] = serial
		}
		for _, id := range links["ids"][name] {
			if wwn, ok := strings.CutPrefix(id, "wwn-"); ok {
				disk["wwn"] = wwn
			}
		}
		found[name] = disk
	}
	return found
}

// blockDevice gives what disks and partitions have in common.
func blockDevice(path string, links deviceLinks) kit.Result {
	sectors, _ := strconv.Atoi(read(path + "/size"))
	size, units := float64(sectors)*512, []string{"Bytes", "KB", "MB", "GB", "TB", "PB"}
	for ; size >= 1024 && len(units) > 1; units = units[1:] {
		size /= 1024
	}
	holders := []string{}
	for _, holder := range python.Glob(path, "holders/*") {
		holders = append(holders, cmp.Or(read(holder+"/dm/name"), filepath.Base(holder)))
	}
	return kit.Result{
		"sectors": sectors, "size": strconv.FormatFloat(size, 'f', 2, 64) + " " + units[0],
		"holders": holders, "links": links.of(filepath.Base(path)),
	}
}

func iscsi(_ *kit.Task, facts kit.Result) {
	facts["iscsi_iqn"] = settings(read("/etc/iscsi/initiatorname.iscsi"), "=")["InitiatorName"]
}

func nvme(_ *kit.Task, facts kit.Result) { facts["hostnqn"] = read("/etc/nvme/hostnqn") }

func fibreChannel(_ *kit.Task, facts kit.Result) {
	ports := []string{}
	for _, path := range python.Glob("/sys/class/fc_host", "*/port_name") {
		ports = append(ports, strings.TrimPrefix(read(path), "0x"))
	}
	facts["fibre_channel_wwn"] = ports
}
