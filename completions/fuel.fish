# Completion for fuel. Save it with:
#   fuel completion fish > ~/.config/fish/completions/fuel.fish

function __fuel_complete
    set -l current (commandline --current-token --cut-at-cursor)
    set -l before (commandline --current-process --tokenize --cut-at-cursor | string escape)
    set -l lines (command fuel __complete -- "$before $current" 2>/dev/null)
    set -l lead (string match --regex -- '^--[a-z-]+=' "$current")
    set -l path (string replace --regex -- '^--[a-z-]+=' '' "$current")
    switch "$lines[1]"
        case files
            string join \n -- "$lead"(__fish_complete_path "$path")
        case folders
            string join \n -- "$lead"(__fish_complete_directories "$path" '')
        case words
            string join \n -- $lines[2..]
    end
end

complete --command fuel --erase
complete --command fuel --no-files --keep-order --arguments '(__fuel_complete)'
