# shellcheck shell=sh
# Leads the process group of one command. ridgebook sends the command's process id, and a second
# line once that has ended. If the pipe closes before, ridgebook was interrupted or killed.
trap '' HUP INT TERM

# The group, and the descendants that have left it, as those of `timeout` do.
family() {
    ps -A -o pid= -o ppid= -o pgid= | awk -v group=$$ -v command="$command" '
        { parent[$1] = $2; if ($1 != group && ($3 == group || $1 == command)) member[$1] = 1 }
        END {
            for (pid in parent) {
                for (up = pid; up + 0 > 1 && !(up in member); up = parent[up]) {}
                if (up in member) print pid
            }
        }'
}

any_alive() {
    for pid; do kill -0 "$pid" && return; done
}

read -r command
if ! read -r _; then
    # shellcheck disable=SC2046 # one argument for each process
    set -- $(family)
    kill -s TERM 0 "$@"
    # They get a second to tidy up.
    for _ in 1 2 3 4 5 6 7 8 9 10; do
        any_alive "$@" && sleep 0.1
    done
    kill -s KILL "$@"
fi
kill -s KILL 0
