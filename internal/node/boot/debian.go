package boot

import (
	"io/fs"
	"strings"
)

// This is what a node with no image has of the default image's own files, so that a task such as
// `owner: www-data`, or a line added to a new user's .bashrc, does the same on every runtime.

const (
	folders = `boot etc/cron.d etc/cron.daily etc/default etc/init.d etc/logrotate.d etc/opt etc/pam.d etc/profile.d
		etc/security/limits.d etc/skel etc/systemd/system etc/update-motd.d home media mnt opt proc root run/lock srv sys tmp
		usr/local/bin usr/local/etc usr/local/include usr/local/lib usr/local/sbin usr/local/share usr/local/src
		usr/share/doc usr/src var/backups var/cache var/lib var/local var/log var/mail var/opt var/spool var/tmp`

	users = `root:x:0:0:root:/root:/bin/bash
daemon:x:1:1:daemon:/usr/sbin:/usr/sbin/nologin
bin:x:2:2:bin:/bin:/usr/sbin/nologin
sys:x:3:3:sys:/dev:/usr/sbin/nologin
sync:x:4:65534:sync:/bin:/bin/sync
games:x:5:60:games:/usr/games:/usr/sbin/nologin
man:x:6:12:man:/var/cache/man:/usr/sbin/nologin
lp:x:7:7:lp:/var/spool/lpd:/usr/sbin/nologin
mail:x:8:8:mail:/var/mail:/usr/sbin/nologin
news:x:9:9:news:/var/spool/news:/usr/sbin/nologin
uucp:x:10:10:uucp:/var/spool/uucp:/usr/sbin/nologin
proxy:x:13:13:proxy:/bin:/usr/sbin/nologin
www-data:x:33:33:www-data:/var/www:/usr/sbin/nologin
backup:x:34:34:backup:/var/backups:/usr/sbin/nologin
list:x:38:38:Mailing List Manager:/var/list:/usr/sbin/nologin
irc:x:39:39:ircd:/run/ircd:/usr/sbin/nologin
_apt:x:42:65534::/nonexistent:/usr/sbin/nologin
nobody:x:65534:65534:nobody:/nonexistent:/usr/sbin/nologin
`
	groupIDs = `root:0 daemon:1 bin:2 sys:3 adm:4 tty:5 disk:6 lp:7 mail:8 news:9 uucp:10 man:12 proxy:13 kmem:15 dialout:20
		fax:21 voice:22 cdrom:24 floppy:25 tape:26 sudo:27 audio:29 dip:30 www-data:33 backup:34 operator:37 list:38 irc:39
		src:40 shadow:42 utmp:43 video:44 sasl:45 plugdev:46 staff:50 games:60 users:100 nogroup:65534`

	release = `PRETTY_NAME="Debian GNU/Linux 12 (bookworm)"
NAME="Debian GNU/Linux"
VERSION_ID="12"
VERSION="12 (bookworm)"
VERSION_CODENAME=bookworm
ID=debian
`
	loginDefaults = `MAIL_DIR /var/mail
UMASK 022
PASS_MAX_DAYS 99999
PASS_MIN_DAYS 0
PASS_WARN_AGE 7
UID_MIN 1000
UID_MAX 60000
GID_MIN 1000
GID_MAX 60000
USERGROUPS_ENAB yes
ENCRYPT_METHOD SHA512
`
	// pamRules serve chpasswd, and on some hosts the other account tools too.
	pamRules = "auth sufficient pam_rootok.so\naccount required pam_permit.so\npassword required pam_unix.so yescrypt\n"
	bashrc   = "# For interactive shells only.\n[[ $- == *i* ]] || return\n"
	profile  = "# For login shells.\nif [ -n \"$BASH_VERSION\" ] && [ -f ~/.bashrc ]; then . ~/.bashrc; fi\n"
)

// files gives the text of each file, by its path.
func files(hostname string) map[string]string {
	var shadow, groups, gshadow strings.Builder
	for line := range strings.Lines(users) {
		name, _, _ := strings.Cut(line, ":")
		shadow.WriteString(name + ":*:20000:0:99999:7:::\n")
	}
	for group := range strings.FieldsSeq(groupIDs) {
		name, id, _ := strings.Cut(group, ":")
		groups.WriteString(name + ":x:" + id + ":\n")
		gshadow.WriteString(name + ":*::\n")
	}
	return map[string]string{
		"etc/passwd": users, "etc/shadow": shadow.String(), "etc/group": groups.String(), "etc/gshadow": gshadow.String(),
		"etc/login.defs": loginDefaults, "etc/default/useradd": "SHELL=/bin/sh\n", "etc/pam.d/other": pamRules,
		"etc/hostname": hostname + "\n", "etc/timezone": "Etc/UTC\n",
		"etc/os-release": release, "etc/debian_version": "12.0\n",
		"etc/issue": "Debian GNU/Linux 12 \\n \\l\n\n", "etc/issue.net": "Debian GNU/Linux 12\n",
		"etc/shells":        "/bin/sh\n/bin/bash\n/bin/dash\n/usr/bin/sh\n/usr/bin/bash\n/usr/bin/dash\n",
		"etc/nsswitch.conf": "passwd: files\ngroup: files\nshadow: files\ngshadow: files\nhosts: files\n",
		"etc/skel/.bashrc":  bashrc, "etc/skel/.profile": profile, "etc/skel/.bash_logout": "", "root/.bashrc": "", "root/.profile": profile,
		"etc/bash.bashrc": "", "etc/environment": "", "etc/fstab": "", "etc/motd": "", "etc/profile": "", "etc/resolv.conf": "",
		"etc/security/limits.conf": "",
	}
}

// specialModes are the paths that have another mode than usual. A group of -1 stays root.
var specialModes = []struct {
	path  string
	mode  fs.FileMode
	group int
}{
	{"tmp", fs.ModeSticky | 0o777, -1}, {"var/tmp", fs.ModeSticky | 0o777, -1}, {"run/lock", fs.ModeSticky | 0o777, -1},
	{"root", 0o700, -1}, {"etc/shadow", 0o640, 42}, {"etc/gshadow", 0o640, 42},
	{"var/mail", fs.ModeSetgid | 0o775, 8}, {"var/local", fs.ModeSetgid | 0o775, 50},
}
