#!/bin/sh
# Stands on PATH as node, go, cargo and the like. Adds the options that make a test run name each test, and go on
# after one that fails, and starts the real program.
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

# remove VARIABLE PART SEPARATOR
remove() {
    eval "value=\${$1:+\$$1\$3}"
    case $value in *"$2$3"*) ;; *) return ;; esac
    while case $value in *"$2$3"*) true ;; *) false ;; esac do
        value=${value%%"$2$3"*}${value#*"$2$3"}
    done
    if [ -n "$value" ]; then export "$1=${value%"$3"}"; else unset "$1"; fi
}

# Takes the reporters out of the environment that the runner's tests will see.
start() {
    echo "$1" >>"$folder/starts"
    remove PYTHONPATH "$folder/python" :
    remove NODE_OPTIONS "--require \"$folder/preload.cjs\"" " "
    [ -z "$BEE_TEAM_PYTEST_OPTIONS" ] || remove PYTEST_ADDOPTS "$BEE_TEAM_PYTEST_OPTIONS" " "
    unset BEE_TEAM_REPORTERS BEE_TEAM_PYTEST_OPTIONS
}

relay() {
    start "$1"
    exec "$folder/interpreter" -I -S "$folder/relay.py" "$@"
}

case $name in
go)
    [ "$1" != test ] || relay go "$program" "$@"
    ;;
mvn | mvnw)
    case " $* " in
    *" deploy "* | *" release:"*) start maven ;; # A test that fails must still stop these.
    *) relay maven "$program" "$@" ;;
    esac
    ;;
gradle | gradlew)
    start gradle
    set -- --continue "$@"
    ;;
ctest)
    start ctest
    export CTEST_OUTPUT_ON_FAILURE=1
    ;;
cargo)
    # Some build scripts run again whenever this changes.
    remove PYTHONPATH "$folder/python" :
    testing= skip=
    for word; do
        shift
        case $skip$testing:$word in
        1*) skip= ;;
        :test | :t) testing=yes; set -- "$@" "$word" --no-fail-fast ;;
        :nextest) testing=maybe; set -- "$@" "$word" ;;
        maybe:run | maybe:r)
            testing=nextest
            printf "[profile.default.junit]\npath = '%s'\n" "$folder/nextest-$$.xml" >"$folder/nextest-$$.toml"
            set -- "$@" "$word" --no-fail-fast --tool-config-file "bee-team:$folder/nextest-$$.toml"
            ;;
        nextest:--no-fail-fast | nextest:--fail-fast | nextest:--nff | nextest:--ff | nextest:--max-fail=*) ;;
        yes:--format | nextest:--max-fail) skip=1 ;;
        yes:-q | yes:--quiet | yes:-v | yes:-vv | yes:--verbose | yes:--format=*) ;;
        yes:--no-fail-fast | yes:--nocapture | yes:--no-capture) ;;
        *) set -- "$@" "$word" ;;
        esac
    done
    if [ "$testing" = yes ] || [ "$testing" = nextest ]; then
        start cargo
        unset RUST_TEST_NOCAPTURE CARGO_TERM_QUIET CARGO_TERM_VERBOSE
    fi
    ;;
node)
    case $NODE_OPTIONS in
    *"$folder/preload.cjs"*) ;;
    *) export NODE_OPTIONS="--require \"$folder/preload.cjs\"${NODE_OPTIONS:+ $NODE_OPTIONS}" ;;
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
        start node
        # Node wants a destination for each reporter as soon as there are two.
        [ "$reporters" -gt 0 ] || set -- --test-reporter=spec "$@"
        [ "$destinations" -gt 0 ] || set -- --test-reporter-destination=stdout "$@"
        set -- "--test-reporter=$folder/node.cjs" --test-reporter-destination=stdout "$@"
    fi
    ;;
esac
exec "$program" "$@"
