# shellcheck shell=bash
# Completion for bash. spectax itself knows the words: see src/cli/completion.h.

# Sets `words` to the line up to the cursor, with what bash split at '=' and ':' joined again, and
# `starts` to each one's place in COMP_WORDS.
_spectax_split() {
    local rest=${COMP_LINE:0:COMP_POINT} gap piece i
    for ((i = 0; i <= COMP_CWORD; i++)); do
        gap=${rest%%[![:space:]]*}
        rest=${rest:${#gap}}
        piece=${rest:0:${#COMP_WORDS[i]}}
        rest=${rest:${#piece}}
        if ((i == 0)) || [[ $gap ]]; then
            words+=("$piece") starts+=("$i")
        else
            words[-1]+=$piece
        fi
    done
}

_spectax() {
    local words=() starts=() mode first word
    _spectax_split
    # Bash replaces only $2, the end of the last word.
    local kept=$((${#words[-1]} - ${#2}))

    COMPREPLY=()
    {
        read -r mode first
        while IFS=$'\t' read -r word _; do
            COMPREPLY+=("${word:kept}")
        done
    } < <("${1/#\~\//$HOME/}" --complete "${words[@]:1}" 2>/dev/null)

    [[ $mode == list || ${COMPREPLY[*]} == *= ]] && compopt -o nospace
    case $mode in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    pids) mapfile -t COMPREPLY < <(cd /proc && compgen -d -X '*[!0-9]*' -- "$2") ;;
    command)
        if declare -F _command_offset >/dev/null; then
            _command_offset "${starts[first]}"
        elif ((first == ${#words[@]} - 1)); then
            mapfile -t COMPREPLY < <(compgen -c -- "$2")
        else
            compopt -o default
        fi
        ;;
    esac
}

complete -F _spectax spectax
