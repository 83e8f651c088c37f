#compdef fuel
# Completion for fuel. Add this to ~/.zshrc, after compinit:
#   eval "$(fuel completion zsh)"
# or save it as _fuel in a folder of $fpath.

_fuel() {
	local line value title
	local -a lines matches
	lines=("${(@f)$(command fuel __complete -- "${(j: :)words[1,CURRENT-1]} $PREFIX" 2>/dev/null)}")
	case $lines[1] in
	files | folders)
		compset -P '--[a-z-]#='
		if [[ $lines[1] == files ]]; then _files; else _files -/; fi
		;;
	*)
		for line in "${(@)lines[2,-1]}"; do
			value=${line%%$'\t'*}
			title=${line#*$'\t'}
			matches+=("${value//:/\\:}${title:+:${title//\\/\\\\}}")
		done
		_describe -V fuel matches
		;;
	esac
}

if [[ $funcstack[1] == _fuel ]]; then
	_fuel "$@"
else
	(($+functions[compdef])) || { autoload -Uz compinit && compinit; }
	compdef _fuel fuel
fi
