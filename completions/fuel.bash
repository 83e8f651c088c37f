# Completion for fuel. Add this to ~/.bashrc:
#   eval "$(fuel completion bash)"

_fuel() {
	local kind value title index values=() titles=()
	{
		IFS= read -r kind
		while IFS=$'\t' read -r value title; do
			values+=("$value")
			titles+=("$title")
		done
	} < <(command fuel __complete -- "${COMP_LINE:0:COMP_POINT}" "${2-}" 2>/dev/null)

	COMPREPLY=()
	case $kind in
	files) return ;;
	folders) compopt +o default -o dirnames 2>/dev/null ;;
	*) compopt +o default 2>/dev/null ;;
	esac
	for index in "${!values[@]}"; do
		# Bash has no descriptions, so a title is added only when the matches are listed, never when one is inserted.
		if [[ ${#values[@]} -gt 1 && ${COMP_TYPE-} =~ ^(33|63|64)$ && -n ${titles[index]} ]]; then
			printf -v value '%-12s  %s' "${values[index]}" "${titles[index]}"
			COMPREPLY+=("$value")
		else
			COMPREPLY+=("${values[index]}")
		fi
	done
}

complete -o default -F _fuel fuel
