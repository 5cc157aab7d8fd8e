# Completion for fish. spectax itself knows the words: see src/cli/completion.h.

function __spectax_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l program (string replace -r '^~/' "$HOME/" -- $words[1])
    set -e words[1]
    command -q $program; or test -x $program; or return

    set -l answer ($program --complete $words "$typed" 2>/dev/null)
    set -l mode (string split ' ' -- "$answer[1]")
    string join \n -- $answer[2..]

    set -l option (string match -r -- '^--[a-z-]+=' "$typed")
    set -l value (string replace -r -- '^--[a-z-]+=' '' "$typed")
    switch $mode[1]
        case files
            printf '%s\n' "$option"(__fish_complete_path "$value")
        case folders
            printf '%s\n' "$option"(__fish_complete_directories "$value")
        case pids
            __fish_complete_pids
        case command
            complete -C (string join ' ' -- (string escape -- $words[$mode[2]..]) "$typed")
    end
end

complete -c spectax -f -a '(__spectax_complete)'
