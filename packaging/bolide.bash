# The words come from the program's own help, so they keep up with it.
_bolide() {
  local words
  if [[ $2 == -* ]]; then
    words=$("$1" "${COMP_WORDS[@]:1:COMP_CWORD>1}" --help 2>/dev/null | grep -oE -- '--[a-z]+')
  else
    words=$("$1" presets | cut -d' ' -f1)
    ((COMP_CWORD > 1)) || words+=" $("$1" --help | sed '1,/^Subcommands/d' | awk '/^  [a-z]/ { print $1 }')"
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}
complete -o default -F _bolide bolide
