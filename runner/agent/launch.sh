#!/bin/sh
# The first program in a sandbox: launch.sh PROCESSES RELAY_PORT PROXY_PORT LOCAL_HOSTS COMMAND...

# A bridge left behind would keep the sandbox alive.
end_bridges() {
    for pid in $bridges; do kill -KILL "$pid" 2>/dev/null; done
}

bridges=
trap end_bridges EXIT
trap 'exit 127' PIPE

# Leads a port of the sandbox's own loopback to a socat address.
bridge() {
    socat -lf/dev/null "TCP4-LISTEN:$1,bind=127.0.0.1,fork,backlog=128,nodelay" "$2" \
        </dev/null >/dev/null 4<&- &
    bridges="$bridges $!"
    until grep -q "$(printf ':%04X 00000000:0000 0A' "$1")" /proc/net/tcp; do
        kill -0 $! 2>/dev/null || exit 127
        sleep 0.002
    done
}

prlimit --pid $$ --core=0 --nproc="$1" 2>/dev/null
echo 1000 2>/dev/null >/proc/self/oom_score_adj
[ ! -S /ship/relay.sock ] || bridge "$2" UNIX-CONNECT:/ship/relay.sock
[ ! -S /ship/proxy.sock ] || bridge "$3" UNIX-CONNECT:/ship/proxy.sock
for host in $4; do
    bridge "${host#*:}" "PROXY:127.0.0.1:$host,proxyport=$3"
done
shift 4

# Bubblewrap misses a runner's death until the sandbox stands. So say that it does, and go on only
# if the runner answers.
printf . || exit
read -r _ <&4 || exit
exec "$@" 4<&-
