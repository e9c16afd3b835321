# shellcheck shell=sh disable=SC2154

# Calls `program`, a checker or an interactor in the protocol `from`, and answers in the protocol
# `to`. The lines above define those, with `role`, `scored`, `crash_signs` and `settings_of_case`.

verdict=error
# The credit that the program gives, as points or as a share of the case's points.
points='' share=''
# The points that mean full credit, and what the case is worth. `whole` refuses partial credit.
full='' worth='' whole=''

value() {
  awk -v points="$points" -v share="$share" -v full="$full" -v worth="$worth" \
    "BEGIN { printf \"%.17g\", ($1) }"
}
holds() { [ "$(value "$1")" = 1 ]; }

from_testlib() {
  if [ "$role" = checker ]; then
    program "$input" "$output" "$answer" "$@" >"$work/printed" 2>"$work/said"
    status=$?
    [ -s "$work/said" ] || cp "$work/printed" "$work/said"
  else
    program "$input" "$output" "$answer" 2>"$work/said"
    status=$?
  fi
  words=$(head -n 1 "$work/said")
  case $status:$words in
  *:'partially correct ('*)
    share=${words#*\(}
    share=${share%%\)*}
    verdict=wrong share=$(value 'share < 100 ? share / 100 : 1')
    ;;
  0:* | 7:'points points_info='*) verdict=right ;;
  [12]:*) grep -qF "$crash_signs" "$work/said" || verdict=wrong ;;
  [48]:*) verdict=wrong ;;
  7:*)
    points=${words#points }
    points=${points%% *}
    if holds 'points + 0 == points'; then verdict=wrong; fi
    if holds 'points + 0 > 0'; then verdict=right; fi
    ;;
  esac
}

from_oj() {
  verdict=wrong
  if program "$input" "$output" "$answer" "$@" >"$work/said" 2>&1; then verdict=right; fi
}

from_cms() {
  program "$input" "$answer" "$output" "$@" >"$work/printed" 2>"$work/said" || return
  read -r share <"$work/printed"
  if holds 'share + 0 == share && share >= 0 && share < 1'; then verdict=wrong; fi
  if holds 'share == 1'; then verdict=right; fi
}

from_kattis() {
  if [ "$role" = checker ]; then
    program "$input" "$answer" "$work/" "$@" <"$output" >/dev/null 2>"$work/said"
  else
    program "$input" "$answer" "$work/" "$@" 2>"$work/said"
  fi
  case $? in
  42) verdict=right ;;
  43) verdict=wrong ;;
  esac
  [ ! -f "$work/score.txt" ] || read -r points <"$work/score.txt"
  [ ! -f "$work/score_multiplier.txt" ] || read -r share <"$work/score_multiplier.txt"
  rm -f "$work/score.txt" "$work/score_multiplier.txt"
  [ "$to" = kattis ] || [ ! -s "$work/judgemessage.txt" ] || cp "$work/judgemessage.txt" "$work/said"
}

to_testlib() {
  if [ "$verdict" = error ]; then
    status=3
  elif [ -n "$points" ]; then
    printf 'points %s ' "$points" >&2
    status=7
  elif [ "$verdict" = right ]; then
    status=0
  else
    [ -z "$share" ] || printf 'partially correct (%s) ' "$(value 'share * 100')" >&2
    status=1
  fi
  cat "$work/said" >&2
  exit "$status"
}

to_cms() {
  cat "$work/said" >&2
  [ "$verdict" != error ] || exit 1
  if [ -n "$points" ] && holds 'worth > 0'; then
    share=$(value 'points < worth ? points / worth : 1')
  fi
  if [ "$verdict" = right ]; then echo "${share:-1}"; else echo "${share:-0}"; fi
}

# Only an accepted output can score here, so one that is partly right is accepted.
to_kattis() {
  cat "$work/said" >>"$work/judgemessage.txt"
  rm -f "$work/said" "$work/printed" "$output"
  [ "$verdict" != error ] || exit 1
  if [ -n "$whole" ]; then points='' share=''; fi
  [ "$verdict" = right ] || holds 'share + points > 0' || exit 43
  if [ -n "$worth" ] && [ ! -f "$work/nextpass.in" ]; then
    echo "${points:-$(value "worth * ${share:+share * }1")}" >"$work/score.txt"
  fi
  exit 42
}

case $to in
kattis) input=$1 answer=$2 work=${3%/} output=${3%/}/output ;;
testlib) input=$1 output=$2 answer=$3 ;;
cms) input=$1 answer=$2 output=$3 ;;
esac
shift 3
if [ "$to" != kattis ]; then
  work=$(mktemp -d) || exit 3
  trap 'rm -rf "$work"' EXIT
else
  [ "$role" != checker ] || cat >"$output"
  # A group's first flag is what each of its cases is worth: `30` or `whole:30`. With a bare
  # `whole:`, no score is written.
  if [ "$scored" = yes ]; then
    flag=$1 worth=${1#whole:}
    [ "$flag" = "$worth" ] || whole=yes
    shift
  fi
fi

settings_of_case "from_$from" "$@"

if [ "$verdict" = right ] && [ -d "$here/checker" ]; then
  mv "$output" "$work/interaction"
  exec "$here/checker/run" "$input" "$answer" "$work/" ${flag:+"$flag"} "$@" <"$work/interaction"
fi
if [ -n "$points" ] && [ -n "$full" ]; then
  holds 'points >= full - 1e-9' || [ "$verdict" = error ] || verdict=wrong
  share=$(value 'points < full ? points / full : 1') points=''
fi
if [ "$scored" != yes ]; then points='' share=''; fi
"to_$to"
