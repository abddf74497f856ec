# shellcheck shell=bash
# What prepare.sh needs of Red Hat's family. Options follow the verb, which suits dnf 4 and dnf 5.

dnf_program() { command -v dnf || command -v dnf5; }

dnf_do() {
  "$(dnf_program)" "$1" -y --setopt=install_weak_deps=0 --setopt=skip_if_unavailable=0 \
    --setopt=cachedir=/tmp/dnf --setopt=system_cachedir=/tmp/dnf "${@:2}"
}

dnf_needs() {
  case $1 in
  server) echo systemd dbus openssh-server sudo python3 iproute procps-ng hostname ;;
  client) echo openssh-clients /usr/bin/curl ;;
  esac
}

dnf_format='%{NAME} %{VERSION}-%{RELEASE}\n'

dnf_versions() { rpm -qa --qf "$dnf_format"; }

dnf_install() {
  echo "labctl: reading the package lists"
  dnf_do makecache
  (($#)) || return 0
  echo "labctl: installing $*"
  dnf_do install "$@"
}

# dnf_offer fills the current folder with a repository of the offers, and prints their versions.
dnf_offer() {
  local offer verb
  for offer; do
    verb=install
    if rpm -q --quiet "$offer"; then verb=reinstall; fi
    dnf_do $verb --downloadonly --setopt=keepcache=1 "$offer" >&2
  done
  find /tmp/dnf -name '*.rpm' -exec mv -t . {} +
  find . -name '*.rpm' -exec rpm -qp --nosignature --qf "$dnf_format" {} +
  if command -v createrepo_c >/dev/null; then
    createrepo_c . >&2
  else
    { dnf_do install createrepo_c && createrepo_c . && dnf_do remove createrepo_c; } >&2
  fi
}

# dnf_cut_off leaves the offers as the only source. A repository within the image stays: dnf does not copy from it.
dnf_cut_off() {
  local repository
  while read -r repository; do
    if grep -qE '^\s*(baseurl|metalink|mirrorlist)\s*=\s*(http|ftp)' "$repository"; then rm "$repository"; fi
  done < <(find /etc/yum.repos.d -name '*.repo')
  printf '[labctl]\nname=What the lab offers\nbaseurl=file://%s\ngpgcheck=0\n' "$1" >/etc/yum.repos.d/labctl.repo
}
