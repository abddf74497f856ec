package machine

import "strings"

// Commands lists what a node's PATH offers on a runtime that borrows the host's programs. The default
// image has each of them too, so that a grade does not depend on what else the host has installed.
func Commands() []string {
	return strings.Fields(`
		[ arch awk b2sum base32 base64 basename bash cat chage chgrp chmod chown chpasswd cksum clear cmp comm cp csplit
		cut date dd df diff dirname du echo egrep env expand expr false fgrep find flock fmt fold getconf getent getopt
		gpasswd grep groupadd groupdel groupmod groups gunzip gzip head hostname id install join link ln locale ls md5sum
		mkdir mkfifo mktemp more mv nice nl nohup nproc numfmt od paste printenv printf pwd readlink realpath rev rm rmdir
		sed seq setsid sh sha1sum sha256sum sha512sum shuf sleep sort split stat stty sum sync tac tail tar tee test
		timeout touch tput tr true truncate tsort tty uname unexpand uniq unlink useradd userdel usermod wc which whoami
		xargs yes zcat`)
}
