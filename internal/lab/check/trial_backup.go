package check

import (
	"maps"
	"slices"
	"strings"
)

// backupCommands copy the paths of Restore aside, and put them back. A path that was absent is removed again.
// Each node has one command of each kind, which starts few programs: they would be most of a trial's time.
func (t *trial) backupCommands() (save, restore []trialCommand) {
	for _, node := range slices.Sorted(maps.Keys(t.Restore)) {
		paths := "backup=/tmp/.labctl-trial- paths=("
		for _, name := range t.Restore[node] {
			paths += " '" + strings.ReplaceAll(resolve(name), "'", `'\''`) + "'"
		}
		save = append(save, trialCommand{node, paths + ")" + saveScript})
		restore = append(restore, trialCommand{node, paths + ")" + restoreScript})
	}
	return save, restore
}

const saveScript = `
for i in "${!paths[@]}"; do
  if [[ -e $backup$i || -L $backup$i ]]; then rm -rf "$backup$i"; fi
  if [[ -e ${paths[i]} || -L ${paths[i]} ]]; then cp -a "${paths[i]}" "$backup$i"; fi
done`

// restoreScript removes what is new or of another kind, and writes the rest back in place, so that a
// service keeps its open files.
const restoreScript = `
shopt -s dotglob nullglob
kind_of() {
  if [[ -L $1 ]]; then kind=link; elif [[ -d $1 ]]; then kind=folder; elif [[ -f $1 ]]; then kind=file; elif [[ -e $1 ]]; then kind=other; else kind=; fi
}
find_new() {
  kind_of "$2"; local was=$kind entry
  kind_of "$1"
  if [[ $kind && $kind != "$was" ]]; then
    new+=("$1")
  elif [[ $kind == folder ]]; then
    for entry in "$1"/*; do find_new "$entry" "$2/${entry##*/}"; done
  fi
}
new=()
for i in "${!paths[@]}"; do find_new "${paths[i]}" "$backup$i"; done
while ((${#new[@]})); do rm -rf "${new[@]:0:200}"; new=("${new[@]:200}"); done
for i in "${!paths[@]}"; do
  [[ -e $backup$i || -L $backup$i ]] || continue
  [[ -d ${paths[i]%/*}/ ]] || mkdir -p "${paths[i]%/*}"
  cp -afT "$backup$i" "${paths[i]}"
done
rm -rf "$backup"*`
