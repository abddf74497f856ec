# shellcheck shell=bash disable=SC2154,SC2016
# The start-up file of `labctl shell`, after lines that set __commands and __steps.
[[ -t 0 ]] || exec 2>&3 3>&-

# The node's own editors and pager, which a replay does not offer; in place of a missing editor, the learner's.
__bin=/run/labctl/shell/bin
EDITOR=$__bin/edit
if [[ ! -e $__bin/vi ]]; then
	for __name in less nano vim vi; do
		__found=$(PATH=$PATH:/usr/bin:/bin type -P "$__name")
		[[ $__name == vim && -z $__found ]] && __found=$(PATH=$PATH:/usr/bin:/bin type -P vi)
		[[ $__name == less && -z $__found ]] && __found=$(type -P more)
		ln -s "${__found:-$EDITOR}" "$__bin/$__name" 2>/dev/null
	done
fi
export PATH=$PATH:$__bin EDITOR LANG=${LANG:-C.UTF-8}
if [[ -t 0 ]] && type -P tput >/dev/null && ! tput longname &>/dev/null; then
	export TERM=xterm-256color
fi

for __name in "${__commands[@]}"; do
	eval "$__name() { labctl $__name \"\$@\"; }"
done
complete -W "${__commands[*]} explain" labctl
complete -W "${__steps[*]}" restart guide solution
complete -W "$(labctl __questions)" answer
complete -W "$(labctl __nodes)" ssh

# labctl learns each command line from the history, so every one must get there, and whole.
unset HISTFILE HISTCONTROL HISTIGNORE HISTTIMEFORMAT
shopt -s cmdhist lithist checkwinsize
while IFS= read -r -d '' __name; do
	history -s -- "$__name"
done < <(labctl __history)
unset __name __found __bin __commands __steps

PS0='$(labctl __begin $? "$(HISTTIMEFORMAT= history 1)")'
PROMPT_COMMAND='labctl __end $?'
if [[ ! -t 0 ]]; then
	# Without readline, bash would take in lines that are meant for a command, or for the next shell.
	PS1='$ ' COLUMNS=4096
	set +H
	bind 'set disable-completion on'
elif [[ -n $NO_COLOR ]]; then
	PS1='[$LABCTL_STEP] \h:\w\$ '
else
	PS1='\[\e[33m\][$LABCTL_STEP]\[\e[0m\] \[\e[1;32m\]\h\[\e[0m\]:\[\e[1;34m\]\w\[\e[0m\]\$ '
fi
