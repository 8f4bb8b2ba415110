#!/bin/sh
# Stands on PATH as node, go and cargo. Adds the options that make a test run name each test, and starts the real one.
name=${0##*/}
folder=${0%/*}
folder=${folder%/bin}

program=${BEE_TEAM_PROGRAM:-$name}
unset BEE_TEAM_PROGRAM
# A version manager looks the program up again, and must not find this script. preload.cjs puts the folder back.
while case :$PATH: in *":$folder/bin:"*) true ;; *) false ;; esac do
    PATH=:$PATH:
    PATH=${PATH%%":$folder/bin:"*}:${PATH#*":$folder/bin:"}
    PATH=${PATH#:}
    PATH=${PATH%:}
done
# A runner clears this variable, so that a runner which one of its tests starts is left alone.
[ "$BEE_TEAM_REPORTERS" = "$folder" ] || exec "$program" "$@"

start() {
    echo "$name" >>"$folder/starts"
    unset BEE_TEAM_REPORTERS
}

case $name in
go)
    if [ "$1" = test ]; then
        start
        shift
        set -- test -json "$@"
    fi
    ;;
cargo)
    # Some build scripts run again whenever this changes.
    PYTHONPATH=${PYTHONPATH#"$folder/python"}
    PYTHONPATH=${PYTHONPATH#:}
    [ -n "$PYTHONPATH" ] || unset PYTHONPATH
    testing= skip=
    for word; do
        shift
        case $skip$testing:$word in
        1*) skip= ;;
        :test | :t) testing=yes; set -- "$@" "$word" --no-fail-fast ;;
        yes:--format) skip=1 ;;
        yes:-q | yes:--quiet | yes:-v | yes:-vv | yes:--verbose | yes:--format=*) ;;
        yes:--no-fail-fast | yes:--nocapture | yes:--no-capture) ;;
        *) set -- "$@" "$word" ;;
        esac
    done
    if [ -n "$testing" ]; then
        start
        unset RUST_TEST_NOCAPTURE CARGO_TERM_QUIET CARGO_TERM_VERBOSE
    fi
    ;;
node)
    case $NODE_OPTIONS in
    *"$folder/preload.cjs"*) ;;
    *) export NODE_OPTIONS="--require \"$folder/preload.cjs\" $NODE_OPTIONS" ;;
    esac
    testing= reporters=0 destinations=0
    set -f
    for word in $NODE_OPTIONS "$@"; do
        case $word in
        --test) testing=yes ;;
        --test-reporter | --test-reporter=*) reporters=$((reporters + 1)) ;;
        --test-reporter-destination*) destinations=$((destinations + 1)) ;;
        esac
    done
    if [ -n "$testing" ]; then
        start
        # Node wants a destination for each reporter as soon as there are two.
        [ "$reporters" -gt 0 ] || set -- --test-reporter=spec "$@"
        [ "$destinations" -gt 0 ] || set -- --test-reporter-destination=stdout "$@"
        set -- "--test-reporter=$folder/node.cjs" --test-reporter-destination=stdout "$@"
    fi
    ;;
esac
exec "$program" "$@"
