#!/bin/sh
# The first program in a sandbox: launch.sh PROCESSES RELAY_PORT PROXY_PORT COMMAND...

# Leads a port of the sandbox's own loopback to one of the runner's sockets.
bridge() {
    [ -S "$2" ] || return 0
    socat -lf/dev/null "TCP4-LISTEN:$1,bind=127.0.0.1,fork,backlog=128,nodelay" "UNIX-CONNECT:$2" \
        </dev/null >/dev/null &
    until grep -q "$(printf ':%04X 00000000:0000 0A' "$1")" /proc/net/tcp; do
        kill -0 $! 2>/dev/null || exit 127
        sleep 0.002
    done
}

prlimit --pid $$ --core=0 --nproc="$1" 2>/dev/null
echo 1000 2>/dev/null >/proc/self/oom_score_adj
bridge "$2" /ship/relay.sock
bridge "$3" /ship/proxy.sock
shift 3

# Tells the runner that the sandbox stands. It fails if the runner died too early for bubblewrap
# to notice.
printf . || exit
exec "$@"
