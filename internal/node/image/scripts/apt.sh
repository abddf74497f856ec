# shellcheck shell=bash
# What prepare.sh needs of Debian's family.

apt_get() {
  DEBIAN_FRONTEND=noninteractive apt-get -qy -o Acquire::Retries=3 -o Acquire::Languages=none \
    -o APT::Install-Recommends=false -o APT::Sandbox::User=root -o APT::Update::Error-Mode=any "$@"
}

apt_needs() {
  case $1 in
  server) echo systemd systemd-sysv dbus openssh-server sudo python3 python3-apt netbase iproute2 procps ;;
  client) echo openssh-client curl ;;
  esac
}

apt_versions() {
  dpkg-query -W -f '${db:Status-Status} ${Package} ${Version}\n' | sed -n 's/^installed //p'
}

apt_install() {
  echo "labctl: reading the package lists"
  apt_get update
  # A node is thrown away, so nothing is gained by waiting for its disk.
  echo force-unsafe-io >/etc/dpkg/dpkg.cfg.d/labctl
  (($#)) || return 0
  echo "labctl: installing $*"
  # No service may start while the image is built.
  local policy=/usr/sbin/policy-rc.d ours=
  [[ -e $policy ]] || { ours=yes && printf '#!/bin/sh\nexit 101\n' >$policy && chmod +x $policy; }
  apt_get install -- "$@"
  [[ -z $ours ]] || rm $policy
}

# apt_offer fills the current folder with a repository of the offers, and prints their versions.
apt_offer() {
  local offer plan wanted=() file
  for offer; do
    # Each is resolved by itself, because two offers may exclude each other.
    plan=$(apt_get --simulate --reinstall install -- "$offer") || { echo "$plan" >&2 && return 1; }
    mapfile -t -O ${#wanted[@]} wanted < <(sed -nE 's/^Inst ([^ ]+) (\[[^]]*\] )?\(([^ ]+) .*/\1=\3/p' <<<"$plan")
  done
  # One at a time where versions differ: apt-get takes one version of a name in each call.
  local rest
  while ((${#wanted[@]})); do
    rest=$(printf '%s\n' "${wanted[@]}" | sort -u)
    awk -F= '!seen[$1]++' <<<"$rest" | xargs bash -c "$(declare -f apt_get)"'; apt_get download "$@"' download >&2
    mapfile -t wanted < <(awk -F= 'seen[$1]++' <<<"$rest")
  done
  : >Packages
  while read -r file; do
    [[ $file != *%* ]] || { mv "$file" "${file//%/_}" && file=${file//%/_}; }
    dpkg-deb -W --showformat '${Package} ${Version}\n' "$file"
    printf '%s\nFilename: %s\nSize: %s\nSHA256: %s\n\n' "$(dpkg-deb -f "$file")" "$file" "$(stat -c %s "$file")" \
      "$(sha256sum <"$file" | cut -d' ' -f1)" >>Packages
  done < <(find . -name '*.deb' | sort)
  printf 'Origin: labctl\nDate: Sat, 01 Jan 2000 00:00:00 UTC\nSHA256:\n %s %s Packages\n' \
    "$(sha256sum <Packages | cut -d' ' -f1)" "$(stat -c %s Packages)" >Release
}

# apt_cut_off leaves the offers as the only source, so that updating the lists works with no route out.
apt_cut_off() {
  apt_get clean
  # Without apt-utils this hook starts Perl before each install, only to say that it can do nothing.
  command -v apt-extracttemplates >/dev/null || rm -f /etc/apt/apt.conf.d/70debconf
  find /etc/apt/sources.list.d /var/lib/apt/lists -type f -delete
  rm -f /etc/apt/sources.list
  echo "deb [trusted=yes] file:$1 ./" >/etc/apt/sources.list.d/labctl.list
  apt_get update
}
