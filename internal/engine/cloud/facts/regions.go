package facts

import "strings"

// FirstRegion is the oldest region. It is the default, and S3 and host names treat it unlike the others.
const FirstRegion = "us-east-1"

// Region is a region of the partition aws.
type Region struct {
	Name, Description string
	Zones             []Zone
}

// Zone is an availability zone.
type Zone struct{ Name, ID string }

// RegionNamed finds a region.
func RegionNamed(name string) (Region, bool) {
	words, found := Regions.Find(name)
	if !found {
		return Region{}, false
	}
	region := Region{Name: name, Description: strings.Join(words[1:], " ")}
	for zone := range strings.SplitSeq(words[0], ",") {
		letter, id, _ := strings.Cut(zone, "=")
		region.Zones = append(region.Zones, Zone{Name: name + letter, ID: id})
	}
	return region, true
}
