package modules

import (
	"slices"
	"strings"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/plugin"
	"labctl/internal/protocol/event"
)

// Find returns the module with that short or full name, or nil.
func Find(name string) *Module {
	short := plugin.Short(name)
	for _, m := range Table {
		if short == m.Name || slices.Contains(m.Aliases, short) || m.Collection != "" && name == m.FullName() {
			return m
		}
	}
	return nil
}

// Elsewhere reports whether Ansible, or a well-known collection, has a module of that name which Table lacks.
func Elsewhere(name string) bool {
	if Find(name) != nil {
		return false
	}
	short := plugin.Short(name)
	if slices.Contains(strings.Fields(lackingNames), short) {
		return true
	}
	if parts := strings.Split(short, "."); len(parts) >= 3 {
		var ours []string
		for _, m := range Table {
			ours = append(ours, m.FullName())
		}
		// The collections are too large to list, so only a slip in the name of one of ours is a mistake.
		near := suggest.Closest(name, ours)
		slip := near != "" && suggest.Closest(parts[2], []string{near[strings.LastIndex(near, ".")+1:]}) != ""
		return !slip && (slices.Contains(strings.Fields(knownNamespaces), parts[0]) ||
			parts[0] == "ansible" && slices.Contains(strings.Fields(ansibleCollections), parts[1]))
	}
	return slices.ContainsFunc(strings.Fields(lackingFamilies), func(family string) bool { return strings.HasPrefix(short, family) })
}

// Unknown returns the error for a name that Find does not know: a refusal if the module exists
// Elsewhere, and else the learner's mistake. The executor's own actions are candidates for a suggestion too.
func Unknown(at event.Position, name string, actions []string) *diag.Error {
	if Elsewhere(name) {
		return diag.Unsupportedf(at, "The module %q", name)
	}
	candidates := append(strings.Fields(lackingNames), actions...)
	for _, m := range Table {
		candidates = append(append(candidates, m.Name), m.Aliases...)
	}
	cure := "Check its spelling and the task's indentation."
	last := name[strings.LastIndex(name, ".")+1:]
	if !slices.Contains(candidates, last) {
		last = suggest.Closest(last, candidates)
	}
	if last != "" {
		if m := Find(last); m != nil && strings.Contains(name, ".") {
			last = m.FullName()
		}
		cure = `Did you mean "` + last + `"?`
	}
	return diag.Parsef(at, "couldn't resolve module/action '%s'.", name).WithCure("%s", cure)
}

// Refuse returns an error if the untemplated arguments use an option that Ansible has and the module
// lacks. It lets an executor refuse a task before the run. What is still a template is left to Run.
func Refuse(at event.Position, m *Module, args *jinja.Dict) error {
	for key, value := range args.All() {
		if _, template := value.(jinja.Trusted); template {
			continue
		}
		if option, ok := optionNamed(m.OwnOptions(), jinja.Str(key)); ok && isRefused(option, value) {
			return diag.Unsupportedf(at, "The option %q of the module %q", option.Name, m.Name)
		}
	}
	return nil
}

// lackingNames are ansible-core's other modules, then those of collections that courses call by short name.
const lackingNames = `apt_key debconf expect iptables
mount_facts rpm_key subversion
acl alternatives apache2_module apk at capabilities composer cpanm cronvar crypttab dconf django_manage easy_install
filesize filesystem flatpak gem git_config haproxy hg homebrew homebrew_cask htpasswd iso_extract java_cert jenkins_job
jenkins_plugin jenkins_script kernel_blacklist listen_ports_facts locale_gen logrotate lvg lvol mail make maven_artifact modprobe monit
mount nagios nmcli npm open_iscsi opkg pacman pam_limits pamd parted patch pear pids pipx pkgng portage puppet
read_csv redhat_subscription redis rhsm_repository seboolean sefcontext selinux seport slack snap ssh_config supervisorctl
synchronize syslogger terraform x509_certificate xattr xml yarn zfs zypper zypper_repository
ec2 k8s helm route53 cloudformation cli_command cli_config`

// lackingFamilies start the short names of whole collections of modules.
const lackingFamilies = `aws_ azure_rm_ digital_ocean_ docker_ ec2_ elb_ eos_ gcp_ grafana_ iam_ ios_ iosxr_ junos_ k8s_ ldap_
mongodb_ mysql_ nxos_ openssl_ os_ podman_ postgresql_ proxmox rabbitmq_ rds_ s3_ virt vmware_ vyos_ win_ zabbix_`

const knownNamespaces = `amazon arista awx azure check_point chocolatey cisco cloud community containers dellemc f5networks
fedora fortinet google grafana hetzner ibm infoblox junipernetworks kubernetes kubevirt microsoft netapp netbox openstack ovirt
purestorage redhat splunk theforeman vmware vultr vyos`

const ansibleCollections = `controller eda netcommon platform posix utils windows`
