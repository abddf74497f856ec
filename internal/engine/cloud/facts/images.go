package facts

import "strings"

// Image is a machine image that every region offers.
type Image struct {
	Name, Owner, Architecture, Created, RootDevice string
	Gigabytes                                      int
}

// The accounts that publish images.
const (
	amazon    = "137112412989"
	canonical = "099720109477"
	debian    = "136693071363"
	redHat    = "309956199498"
)

// Images lists the images. They are named as their publishers name theirs, so that a course's filters find them.
func Images() []Image {
	var images []Image
	for _, family := range []struct{ name, owner, intel, created, root string }{
		{"amzn-ami-hvm-2018.03.0.20231218.0-ARCH-gp2", amazon, "x86_64", "2023-12-18T09", "/dev/xvda"},
		{"amzn2-ami-hvm-2.0.20250915.0-ARCH-gp2", amazon, "x86_64", "2025-09-15T09", "/dev/xvda"},
		{"amzn2-ami-hvm-2.0.20260216.0-ARCH-ebs", amazon, "x86_64", "2026-02-16T07", "/dev/xvda"},
		{"amzn2-ami-hvm-2.0.20260216.0-ARCH-gp2", amazon, "x86_64", "2026-02-16T08", "/dev/xvda"},
		{"amzn2-ami-kernel-5.10-hvm-2.0.20260216.0-ARCH-gp2", amazon, "x86_64", "2026-02-16T09", "/dev/xvda"},
		{"al2023-ami-2023.8.20250915.0-kernel-6.1-ARCH", amazon, "x86_64", "2025-09-15T10", "/dev/xvda"},
		{"al2023-ami-minimal-2023.10.20260216.1-kernel-6.1-ARCH", amazon, "x86_64", "2026-02-16T10", "/dev/xvda"},
		{"al2023-ami-2023.10.20260216.1-kernel-6.12-ARCH", amazon, "x86_64", "2026-02-16T11", "/dev/xvda"},
		{"al2023-ami-2023.10.20260216.1-kernel-6.1-ARCH", amazon, "x86_64", "2026-02-16T12", "/dev/xvda"},
		{"ubuntu/images/hvm-ssd/ubuntu-trusty-14.04-ARCH-server-20170727", canonical, "amd64", "2017-07-27T09", "/dev/sda1"},
		{"ubuntu/images/hvm-ssd/ubuntu-xenial-16.04-ARCH-server-20170721", canonical, "amd64", "2017-07-28T09", "/dev/sda1"},
		{"ubuntu/images/hvm-ssd/ubuntu-bionic-18.04-ARCH-server-20230531", canonical, "amd64", "2023-05-31T09", "/dev/sda1"},
		{"ubuntu/images/hvm-ssd/ubuntu-focal-20.04-ARCH-server-20250624", canonical, "amd64", "2025-06-24T09", "/dev/sda1"},
		{"ubuntu/images/hvm-ssd/ubuntu-jammy-22.04-ARCH-server-20260210", canonical, "amd64", "2026-02-10T09", "/dev/sda1"},
		{"ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-ARCH-server-20260212", canonical, "amd64", "2026-02-12T09", "/dev/sda1"},
		{"debian-12-ARCH-20260112-2355", debian, "amd64", "2026-01-12T09", "/dev/xvda"},
		{"RHEL-9.6.0_HVM-20250910-ARCH-0-Hourly2-GP3", redHat, "x86_64", "2025-09-10T09", "/dev/sda1"},
	} {
		image := Image{Owner: family.owner, RootDevice: family.root, Gigabytes: 8}
		image.Name, image.Architecture, image.Created = strings.Replace(family.name, "ARCH", "arm64", 1), "arm64", family.created+":00:00.000Z"
		images = append(images, image)
		image.Name, image.Architecture, image.Created = strings.Replace(family.name, "ARCH", family.intel, 1), "x86_64", family.created+":30:00.000Z"
		images = append(images, image)
	}
	return images
}
